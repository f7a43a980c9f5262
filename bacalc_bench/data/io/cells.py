"""Text cells to numbers: decimal marks, thousands, the spellings of missing and detection limits."""

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bacalc_bench.support.arrays import Floats, Mask

MISSING = ("", "na", "n/a", "n.a.", "nan", "null", "none", "missing", "#n/a", "<na>", ".", "-", "--", "–", "—", "?")
# What a result such as "<0.2" is multiplied by, for each choice of --below-limit.
LIMIT_FACTORS = {"limit": 1.0, "half": 0.5, "sqrt2": 0.5**0.5, "missing": np.nan}

# A file's decimal mark is judged by this many rows.
ROWS_FOR_DECIMAL_MARK = 1000
# The search of a wide table ends with the first columns that hold a proof.
COLUMNS_AT_ONCE = 50

NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
# In the next three patterns, MARK stands for a decimal mark and GROUP for the thousands mark that goes with it.
# 1,234 or 1.234: a thousand or one, depending on who wrote it.
AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}MARK\d{3}$"
GROUPED = r"^[+-]?[1-9]\d{0,2}(GROUP\d{3})+(MARK\d*)?$"
DECIMAL = r"^[+-]?(\d{1,3}(GROUP\d{3})+|\d*)MARK\d+(e[+-]?\d+)?$"

# Thousands set off by an apostrophe, or by a plain, unbreakable or thin space.
SPACED_THOUSANDS = r"(\d)[ '’\x{a0}\x{202f}\x{2009}](\d{3})"
# Excel's leading apostrophe, and a closing per cent sign.
DECORATION = r"^'|\s*%$"
FULL_WIDTH = r"[\x{ff01}-\x{ff5e}]"
BELOW_LIMIT = r"^[<≤]"
ABOVE_LIMIT = r"^[>≥]"
LIMIT_SIGN = r"^[<>≤≥]=?\s*"
# Other ways to write ≥90, as top-coded ages are: "90+", "85 and over", "90 years or older" and "over 89".
YEARS = r"\s*(?:y|yrs?|years?)?(?: of age| old)?\s*"
AND_OVER = rf"(?i)^(\d[\d.,]*){YEARS}(?:\+|plus|(?:and|or|&) (?:over|older|above|more|up|higher|greater)){YEARS}$"
OVER = rf"(?i)^(?:over|above|older than|more than|greater than|[>≥]=?)\s*(\d[\d.,]*){YEARS}$"
# What a spreadsheet shows for a formula that failed, in any language: #DIV/0!, #¡VALOR!, #NAME?, #N/A or Err:502.
SPREADSHEET_ERROR = r"^\s*(#[¡¿]?[\pL/0_.]+[!?]|#(N/A|NV|N/D|N/B|Н/Д|GETTING_DATA)|Err:\d{3})\s*$"

# A column in Arrow's memory, in one piece or in several.
Cells: TypeAlias = pa.Array | pa.ChunkedArray


@dataclass(frozen=True)
class NumberStyle:
    """How one file writes numbers. `decimal` is None where the file does not settle it."""

    decimal: str | None = "."
    below_limit: str | None = None


def decimal_mark(columns: Sequence[pa.ChunkedArray], default: str | None) -> str | None:
    """Give the decimal mark that a file's first rows prove: `default` if they prove neither, and None if both."""
    batches = []
    for start in range(0, len(columns), COLUMNS_AT_ONCE):
        some = columns[start : start + COLUMNS_AT_ONCE]
        chunks = [chunk for column in some for chunk in column[:ROWS_FOR_DECIMAL_MARK].chunks]
        batches.append(pa.chunked_array(chunks, pa.string()))
    return _proven_mark(batches, default)


def is_missing(cells: Cells) -> Cells:
    """Mark the cells that are null, or that hold a usual spelling of missing."""
    return pc.or_(pc.is_null(cells), is_spelled(cells, MISSING))


def is_spelled(cells: Cells, words: Sequence[str]) -> Cells:
    """Mark the cells that hold one of the words, in any letter case."""
    spellings = pa.array([word.strip().lower() for word in words], cells.type)
    return pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(cells)), spellings)


def is_spreadsheet_error(cells: Cells) -> Cells:
    """Mark the cells such as #DIV/0!."""
    return pc.match_substring_regex(cells, SPREADSHEET_ERROR).fill_null(False)


def is_limit(cells: Cells) -> Cells:
    """Mark the cells such as <0.2, >90 and 90+."""
    text = _with_limit_signs(_plain_typography(cells.fill_null("")))
    return _matches(text, LIMIT_SIGN)


def rows_marked(cells: Cells, mark: Callable[[Cells], Cells]) -> Mask:
    """Apply one of the tests above to each distinct spelling, and give the rows of those that pass."""
    spellings = pc.unique(cells)
    marked = spellings.filter(mark(spellings))
    if not len(marked):
        return np.zeros(len(cells), bool)
    return _as_mask(pc.is_in(cells, marked))


def upper_limit(cell: str) -> str | None:
    """Give the number in a cell such as >90 or 90+, and None for any other cell."""
    match = re.match(AND_OVER, cell) or re.match(OVER, cell)
    return match[1] if match else None


def number_in(text: str) -> float | None:
    """Give the value of a plain number, such as -999, and None for any other text."""
    plain = text.strip().replace("−", "-")
    return float(plain) if re.match(NUMBER, plain, re.IGNORECASE) else None


def parse_numbers(cells: Cells, style: NumberStyle) -> tuple[Floats, Mask | None]:
    """Give the values of a text column, and a mask of the cells that are neither number nor missing, if any are."""
    values = parse_plain(cells, style)
    if values is not None:
        return values, None
    # Laboratory values repeat, so each spelling is worked out once.
    spellings = pc.unique(cells)
    values, unreadable = _parse_spellings(spellings, style)
    spelling_of_row = pc.index_in(cells, spellings).to_numpy(zero_copy_only=False)
    if unreadable.any():
        return values[spelling_of_row], unreadable[spelling_of_row]
    return values[spelling_of_row], None


def parse_plain(cells: Cells, style: NumberStyle) -> Floats | None:
    """Quickly read a column of plain numbers and R's NA. The result is None if it holds anything else."""
    if style.decimal != ".":
        return None
    is_na = pc.equal(cells, "NA")
    if _any(is_na):
        cells = pc.if_else(is_na, None, cells)
    with contextlib.suppress(pa.ArrowInvalid):
        return _as_floats(cells)
    return None


def _parse_spellings(cells: Cells, style: NumberStyle) -> tuple[Floats, Mask]:
    """Give each cell's value, and a mask of the cells that are neither number nor missing."""
    absent = _as_mask(is_missing(cells))
    text = _with_limit_signs(_plain_typography(cells.fill_null("")))
    factors = _limit_factors(text, style.below_limit)
    if style.below_limit:
        text = pc.replace_substring_regex(text, LIMIT_SIGN, "")
    text = _with_decimal_points(text, style.decimal)

    readable = _matches(text, NUMBER)
    values = _as_floats(pc.if_else(readable, text, None)) * factors
    values[absent] = np.nan
    return values, ~(_as_mask(readable) | absent)


def _plain_typography(text: Cells) -> Cells:
    """Undo the ways of typing a number that do not change its value."""
    # East Asian keyboards type full-width digits and marks.
    is_wide = pc.match_substring_regex(text, FULL_WIDTH)
    if _any(is_wide):
        text = pc.if_else(is_wide, pc.utf8_normalize(text, "NFKC"), text)
    text = pc.utf8_trim_whitespace(text)
    text = pc.replace_substring(text, "−", "-")
    text = pc.replace_substring_regex(text, SPACED_THOUSANDS, r"\1\2")
    return pc.replace_substring_regex(text, DECORATION, "")


def _with_limit_signs(text: Cells) -> Cells:
    """Rewrite "90+" and "over 89" with the sign of an upper limit."""
    text = pc.replace_substring_regex(text, AND_OVER, r">\1")
    return pc.replace_substring_regex(text, OVER, r">\1")


def _limit_factors(text: Cells, below_limit: str | None) -> Floats:
    """Give what each cell's number is multiplied by, which is 1 unless it is a detection limit."""
    factors = np.ones(len(text))
    if below_limit:
        factors[_as_mask(_matches(text, BELOW_LIMIT))] = LIMIT_FACTORS[below_limit]
    if below_limit == "missing":
        factors[_as_mask(_matches(text, ABOVE_LIMIT))] = np.nan
    return factors


def _with_decimal_points(text: Cells, file_mark: str | None) -> Cells:
    """Rewrite numbers with a decimal point and no thousands marks. What a column proves overrules its file."""
    mark = _proven_mark([text], default=file_mark)
    if mark is None:
        # Nothing settles what 1,234 means, so it is made unreadable.
        is_ambiguous = pc.or_(_matches(text, AMBIGUOUS, "."), _matches(text, AMBIGUOUS, ","))
        text = pc.if_else(is_ambiguous, "", text)
    else:
        ungrouped = pc.replace_substring(text, _thousands_mark(mark), "")
        text = pc.if_else(_matches(text, GROUPED, mark), ungrouped, text)
    return pc.replace_substring(text, ",", ".")


def _proven_mark(batches: Sequence[Cells], default: str | None) -> str | None:
    """Give the decimal mark that the cells prove: `default` if they prove neither, and None if both."""
    proven = [mark for mark in (".", ",") if any(_proves(cells, mark) for cells in batches)]
    if not proven:
        return default
    return proven[0] if len(proven) == 1 else None


def _proves(cells: Cells, mark: str) -> bool:
    """Tell whether some cell is a number only if `mark` is the decimal mark."""
    with_mark = pc.utf8_trim_whitespace(cells.filter(pc.match_substring(cells, mark)))
    return _any(pc.and_not(_matches(with_mark, DECIMAL, mark), _matches(with_mark, AMBIGUOUS, mark)))


def _matches(cells: Cells, pattern: str, mark: str = ".") -> Cells:
    """Mark the cells that match one of the patterns above, with `mark` as the decimal mark."""
    pattern = pattern.replace("MARK", f"[{mark}]").replace("GROUP", f"[{_thousands_mark(mark)}]")
    return pc.match_substring_regex(cells, pattern, ignore_case=True)


def _thousands_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def _any(flags: Cells) -> bool:
    return bool(pc.any(flags).as_py())


def _as_mask(flags: Cells) -> Mask:
    return flags.to_numpy(zero_copy_only=False)


def _as_floats(text: Cells) -> Floats:
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
