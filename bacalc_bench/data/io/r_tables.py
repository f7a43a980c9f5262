"""R's data frames, tibbles and data.tables, column by column.

rdata parses the file. Its own conversion to pandas loses value labels, dates and repeated names, and fails on
matrix and list columns, so the columns are taken from the parsed objects.
"""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.io.limits import check_shape, unpacked_bytes
from bacalc_bench.data.io.sheets import Coded, Sheet, passed_over, rows_of_codes, typed_sheet
from bacalc_bench.data.io.text import code_text
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

if TYPE_CHECKING:
    from rdata.parser import RData, RObject

NUMERIC_TYPES = ("LGL", "INT", "REAL")
SECONDS_PER = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
# Dates outside this many seconds around 1970, such as R's infinite ones, are missing.
FARTHEST_DATE = 2.5e11


@dataclass(frozen=True)
class RValue:
    """A parsed R object, and the encoding of those of its texts that name none."""

    parsed: "RObject"
    encoding: str

    @property
    def type(self) -> str:
        return self.parsed.info.type.name

    def items(self) -> list[tuple[str, "RValue"]]:
        """The parts of a list or a pairlist, with their names."""
        if self.type == "VEC":
            parts = [RValue(part, self.encoding) for part in self.parsed.value]
            return list(zip(self.texts_of("names") or [""] * len(parts), parts, strict=True))
        items = []
        node = self.parsed
        while node.info.type.name == "LIST" and node.tag is not None:
            symbol = node.tag.referenced_object or node.tag
            items.append((self._text(symbol.value) or "", RValue(node.value[0], self.encoding)))
            node = node.value[1]
        return items

    def attribute(self, name: str) -> "RValue | None":
        if self.parsed.attributes is None:
            return None
        return dict(RValue(self.parsed.attributes, self.encoding).items()).get(name)

    def texts_of(self, attribute: str) -> list[str]:
        """The texts in an attribute, or none if it is absent or holds something else."""
        value = self.attribute(attribute)
        return [] if value is None else value.texts()

    def texts(self) -> list[str]:
        return [self._text(cell) or "" for cell in self.parsed.value] if self.type == "STR" else []

    def _text(self, cell: "RObject") -> str | None:
        from rdata.conversion import convert_char

        text = convert_char(cell, default_encoding=self.encoding)
        return text.decode(errors="replace") if isinstance(text, bytes) else text

    def cells(self) -> pd.Series:
        """The values of a vector of text or numbers, without regard to its class."""
        if self.type == "STR":
            return pd.Series([self._text(cell) for cell in self.parsed.value], dtype="string")
        # R's NA is a signalling NaN, on which NumPy would warn at every step.
        values = np.ma.filled(np.ma.asarray(self.parsed.value).astype(float), np.nan)
        return pd.Series(np.where(np.isnan(values), np.nan, values))


class RTable(NamedTuple):
    """A data frame's columns, its row names if they are text, and the columns that hold no plain values."""

    columns: list[tuple[str, pd.Series | Coded]]
    rows: int
    row_names: pd.Series | None
    others: list[str]


def parse_r_file(path: Path) -> "RData":
    """Parse an .rds or .rda file. No R code is run."""
    import rdata

    content = unpacked_bytes(path)
    suffix = ".rda" if content.startswith((b"RDX", b"RDA")) else ".rds"
    return rdata.parser.parse_file(io.BytesIO(content), extension=suffix)


def read_r_sheet(path: Path, name: str | None, encoding: str | None) -> Sheet:
    """Read the data frame called `name` or, without a name, the only one. Row names become the column `rownames`."""
    table = read_r_columns(path, name, encoding)
    columns = table.columns
    if table.row_names is not None and "rownames" not in dict(columns):
        columns = [("rownames", table.row_names), *columns]
    return typed_sheet(columns, table.rows, passed_over(path.name, table.others))


def read_r_columns(path: Path, name: str | None = None, encoding: str | None = None) -> RTable:
    """The columns of a data frame in an R file."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Exception while decoding")
        frame = _choose_table(path.name, RValue(parse_r_file(path).object, encoding or "utf-8"), name)
        row_names = frame.attribute("row.names")
        rows = 0 if row_names is None else _count_rows(row_names.cells())
        check_shape(path.name, rows, len(frame.parsed.value))
        has_text = row_names is not None and row_names.type == "STR"
        table = RTable([], rows, row_names=row_names.cells() if row_names and has_text else None, others=[])
        for header, column in frame.items():
            _add_column(table, header, column)
    return table


def _choose_table(file_name: str, content: RValue, name: str | None) -> RValue:
    """Pick the data frame to read, and refuse to guess among several."""
    if _is_data_frame(content):
        return content  # The one object of an .rds file answers to any name.
    tables = {key: value for key, value in content.items() if _is_data_frame(value)}
    if name is None and len(tables) == 1:
        return next(iter(tables.values()))
    if name in tables:
        return tables[name]
    advice = f"Choose one of {', '.join(tables)} with --sheet." if tables else "It holds no data frame."
    raise InputError(f"{file_name} does not settle which table to read. {advice}")


def _is_data_frame(value: RValue) -> bool:
    return value.type == "VEC" and "data.frame" in value.texts_of("class")


def _count_rows(row_names: pd.Series) -> int:
    """R stores the usual row names, 1 to n, as NA and n or -n."""
    if len(row_names) == 2 and row_names.dtype == float and np.isnan(row_names[0]):
        return abs(int(row_names[1]))
    return len(row_names)


def _add_column(table: RTable, header: str, column: RValue) -> None:
    """Add a column. A matrix or a data frame within it becomes several, named as R's write.csv names them."""
    if _is_data_frame(column):
        for name, inner in column.items():
            _add_column(table, f"{header}.{name}", inner)
    elif column.type not in (*NUMERIC_TYPES, "STR") or np.size(column.parsed.value) % max(table.rows, 1):
        table.others.append(header)
    elif np.size(column.parsed.value) == table.rows:
        table.columns.append((header, _by_class(column)))
    else:
        cells = column.cells()
        for number, name in enumerate(_matrix_names(column, width=len(cells) // table.rows)):
            part = cells[number * table.rows : (number + 1) * table.rows]
            table.columns.append((f"{header}.{name}", part.reset_index(drop=True)))


def _matrix_names(matrix: RValue, width: int) -> list[str]:
    dimensions = matrix.attribute("dimnames")
    names = dimensions.items()[-1][1].texts() if dimensions else []
    return names if len(names) == width else [str(number) for number in range(1, width + 1)]


def _by_class(column: RValue) -> pd.Series | Coded:
    """The values of a vector as its class means them."""
    classes = column.texts_of("class")
    if "integer64" in classes:
        # bit64 keeps whole numbers in the bits of doubles, with the lowest one for NA.
        whole = np.asarray(column.parsed.value, float).view(np.int64)
        return pd.Series(pd.arrays.IntegerArray(whole, mask=whole == np.iinfo(np.int64).min))
    cells = column.cells()
    if "factor" in classes:
        levels = column.texts_of("levels")
        # NA becomes level 0, whose position -1 picks the None.
        text = np.array([*levels, None], object)[cells.fillna(0).to_numpy(int) - 1]
        return pd.Series(pd.Categorical(text, list(dict.fromkeys(levels)), ordered="ordered" in classes))
    if "Date" in classes:
        return _dates(cells.to_numpy() * SECONDS_PER["days"])
    if "POSIXct" in classes:
        return _dates(cells.to_numpy())
    if "difftime" in classes:
        seconds = cells * SECONDS_PER[column.texts_of("units")[0]]
        return pd.to_timedelta(seconds.where(seconds.abs() < pd.Timedelta.max.total_seconds()), unit="s")
    return _with_labels(column, cells)


def _dates(seconds: Floats) -> pd.Series:
    return pd.Series(np.where(np.abs(seconds) < FARTHEST_DATE, seconds, np.nan).astype("datetime64[s]"))


def _with_labels(column: RValue, cells: pd.Series) -> pd.Series | Coded:
    """Add the value labels and the codes for missing that haven or foreign have kept, if there are any."""
    labels = {}
    codes = column.attribute("labels") or column.attribute("value.labels")
    if codes is not None and codes.type in (*NUMERIC_TYPES, "STR"):
        for code, tag, label in zip(codes.cells(), _tags(codes), codes.texts_of("names"), strict=False):
            labels[f".{chr(tag)}" if tag else code_text(code)] = label

    tags = _tags(column)
    declared_missing = {f".{chr(tag)}": tags == tag for tag in np.unique(tags[tags > 0])}
    listed = column.attribute("na_values")
    if listed is not None:
        declared_missing |= rows_of_codes(cells, cells.isin(listed.cells()).to_numpy())
    bounds = column.attribute("na_range")
    if bounds is not None and column.type != "STR":
        low, high = bounds.cells()
        declared_missing |= rows_of_codes(cells, cells.between(low, high).to_numpy())
    return Coded(cells, labels, declared_missing) if labels or declared_missing else cells


def _tags(vector: RValue) -> np.ndarray:
    """The letter, as a number, that haven keeps in the bits of an NA for Stata's .a to .z; 0 for any other value."""
    if vector.type != "REAL":
        return np.zeros(np.size(vector.parsed.value), np.uint8)
    values = np.asarray(vector.parsed.value, float)
    letters = (values.view(np.uint64) >> np.uint64(32)).astype(np.uint8)
    return np.where(np.isnan(values), letters, 0)
