"""Any column as text, and any file's bytes as text."""

import pandas as pd
import pyarrow as pa

from bacalc_bench.support.arrays import Integers

USUAL_ENCODINGS = ("utf_8", "utf_16", "cp1252")
BYTE_ORDER_MARK = "\ufeff"


def is_utf_8(content: bytes) -> bool:
    """Whether the bytes are text in UTF-8, found without a copy of them. UTF-16 has zeros, and no other text does."""
    ends = pa.array([0, len(content)], pa.int64()).buffers()[1]
    text = pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(content)])
    try:
        text.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return b"\0" not in content


def decoded(content: bytes, encodings: tuple[str, ...] = USUAL_ENCODINGS) -> str | None:
    """The text in one of the encodings, or None if none fits."""
    from charset_normalizer import from_bytes

    readings = from_bytes(content, cp_isolation=list(encodings), threshold=float("inf"))
    # The library's own ranking can prefer "â‰¥" to "≥", but valid UTF-8 is no accident.
    best = min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset, default=None)
    return None if best is None else str(best).removeprefix(BYTE_ORDER_MARK)


def as_text(column: pd.Series) -> pa.Array:
    """The column as Arrow text, with whole numbers free of a decimal point."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        positions = column.cat.codes.to_numpy()
        return as_text(pd.Series(column.cat.categories)).take(pa.array(positions, mask=positions < 0))
    if pd.api.types.is_float_dtype(column):
        values = pa.array(column, from_pandas=True)
        known = column.dropna()
        if (known.abs() < 2**63).all() and (known.round() == known).all():
            values = values.cast(pa.int64(), safe=False)
        text = values.cast(pa.string())
    elif pd.api.types.is_integer_dtype(column):
        text = pa.array(column, from_pandas=True).cast(pa.string())
    else:
        text = pa.array(column.astype("string[pyarrow]")).cast(pa.string())
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def code_text(code: object) -> str:
    """One value as text, in which 2.0 is "2"."""
    if isinstance(code, float):
        return repr(float(code) + 0.0).removesuffix(".0")
    return str(code).strip()


def distinct_spellings(column: pd.Series) -> tuple[Integers, list[str]]:
    """Each row's position among the column's distinct values, or -1 if it is missing, and those values as text.

    The values of a categorical column come in its own order.
    """
    positions, distinct = pd.factorize(column, sort=isinstance(column.dtype, pd.CategoricalDtype))
    return positions, [text.strip() for text in as_text(pd.Series(distinct)).to_pylist()]
