"""One column of a file as an ID, numbers, classes or text, with a record of each cell that was changed."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bacalc_bench.data import changes
from bacalc_bench.data.answers import is_non_answer
from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.io import cells as text_cells
from bacalc_bench.data.io.cells import Cells, NumberStyle, number_in, rows_marked
from bacalc_bench.data.io.labels import are_classes, as_classes, distinct_labels
from bacalc_bench.data.io.missing import ColumnCodes
from bacalc_bench.data.io.options import ReadOptions
from bacalc_bench.data.io.sheets import Coded, Column, typed_column
from bacalc_bench.data.io.text import as_text, code_text
from bacalc_bench.data.names import plays_role, same_variable
from bacalc_bench.data.sexes import names_sex
from bacalc_bench.support.arrays import Floats, Integers, Mask

Values: TypeAlias = Floats | pd.api.extensions.ExtensionArray
# A leading zero marks a code, such as a site number, and no float holds 16 digits. Both must come out as they went in.
VERBATIM_NUMBER = r"^(0\d+|\d{16,})$"
ROWS_FOR_VERBATIM_NUMBERS = 1000
LARGEST_EXACT_FLOAT = 2**53
# A factor with more numbers among its levels is a measurement that was stored as a factor.
MOST_NUMBERED_LEVELS = 10
# Beside 0 and 1, a column of yes and no may have a few codes for no answer, which are negative or at least this.
LOWEST_NON_ANSWER = 7
MOST_NON_ANSWERS = 3


class Change(NamedTuple):
    """Cells that were changed for one reason, by their positions in the column, and what they held."""

    positions: Integers
    values: list[str]
    reason: str


@dataclass
class ColumnReader:
    """Reads one column. Afterwards `changes` has the changed cells, and `label_codes` each value label's code."""

    header: str
    options: ReadOptions
    missing: ColumnCodes
    style: NumberStyle
    changes: list[Change] = field(default_factory=list)
    label_codes: dict[str, str] = field(default_factory=dict)

    def read(self, column: Column) -> Values:
        """The column's values. They are numbers only if every cell is a number or missing."""
        if isinstance(column, Coded):
            return self._read_coded(column)
        if self._is("id", self.options.id):
            return self._read_ids(column)
        if not isinstance(column, pd.Series):
            return self._read_text(column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            return self._read_factor(column)
        if pd.api.types.is_integer_dtype(column) and (column.abs() > LARGEST_EXACT_FLOAT).any():
            return self._read_ids(column)
        return self._without_named_numbers(column.to_numpy(float, copy=True, na_value=np.nan))

    def _is(self, role: str, name: str | None) -> bool:
        """Whether this is the column that the user named for a role or, if none was named, is called like it."""
        return same_variable(self.header, name) if name else plays_role(self.header, role)

    @property
    def _is_measured(self) -> bool:
        """Whether the header alone tells that the values are measurements."""
        is_marker = parse_header(self.header).marker is not None
        return is_marker or plays_role(self.header, "age") or plays_role(self.header, "time")

    def _record(self, rows: Mask, cells: Cells | str, reason: str) -> None:
        """Record the change to some rows, which held their `cells` or else all the same text."""
        positions = np.flatnonzero(rows)
        if not len(positions):
            return
        values = [cells] * len(positions) if isinstance(cells, str) else cells.take(positions).to_pylist()
        self.changes.append(Change(positions, values, reason))

    def _blanked(self, cells: Cells, rows: Mask, reason: str) -> Cells:
        self._record(rows, cells, reason)
        return pc.if_else(pa.array(rows), None, cells) if rows.any() else cells

    def _read_ids(self, column: pd.Series | Cells) -> Values:
        """IDs stay as typed. Only a code that names their column is missing there."""
        cells = as_text(column) if isinstance(column, pd.Series) else pc.utf8_trim_whitespace(column)
        if pc.any(pc.starts_with(cells, "#")).as_py():
            errors = text_cells.is_spreadsheet_error(cells).to_numpy(zero_copy_only=False)
            cells = self._blanked(cells, errors, changes.SPREADSHEET_ERROR)
        return pd.array(self._without_words(cells, self.missing.own), "string[pyarrow]")

    def _without_words(self, cells: Cells, words: tuple[str, ...]) -> Cells:
        if not words:
            return cells
        named = rows_marked(cells, lambda spellings: text_cells.is_spelled(spellings, words))
        return self._blanked(cells, named, changes.NAMED_MISSING)

    @property
    def _named_words(self) -> tuple[str, ...]:
        """The user's codes for missing that are no numbers, and that are not missing anyway."""
        codes = (*self.missing.bare, *self.missing.own)
        return tuple(code for code in codes if number_in(code) is None and code.lower() not in text_cells.MISSING)

    def _read_text(self, cells: Cells) -> Values:
        first_cells = cells[:ROWS_FOR_VERBATIM_NUMBERS]
        is_verbatim = pc.any(pc.match_substring_regex(first_cells, VERBATIM_NUMBER)).as_py()
        values = None if is_verbatim else text_cells.parse_plain(cells, self.style)
        if values is not None:
            return self._without_named_numbers(np.require(values, requirements="W"))
        return self._read_spellings(cells, is_verbatim)

    def _read_spellings(self, cells: Cells, is_verbatim: bool) -> Values:
        """Read a column that is not all plain numbers. Values repeat, so each spelling is worked out once."""
        spellings = pc.unique(cells)
        spelling_of_row = pc.index_in(cells, spellings).to_numpy(zero_copy_only=False)
        is_error = text_cells.is_spreadsheet_error(spellings).to_numpy(zero_copy_only=False)
        is_named = text_cells.is_spelled(spellings, self._named_words).to_numpy(zero_copy_only=False) & ~is_error
        self._record(is_error[spelling_of_row], cells, changes.SPREADSHEET_ERROR)
        self._record(is_named[spelling_of_row], cells, changes.NAMED_MISSING)
        spellings = pc.if_else(pa.array(is_error | is_named), None, spellings)
        numbers, unreadable = text_cells.parse_numbers(spellings, self.style)
        values = numbers[spelling_of_row]

        is_numeric = unreadable is None and not is_verbatim
        if self.style.below_limit and (is_numeric or self._is_measured):
            is_limit = text_cells.is_limit(spellings).to_numpy(zero_copy_only=False)
            self._record(is_limit[spelling_of_row], cells, f"{changes.BEYOND_LIMIT} {self.style.below_limit}")
        if is_numeric:
            return self._without_named_numbers(values)
        is_missing = text_cells.is_missing(spellings)
        if self._has_none_as_answer(spellings, numbers):
            is_missing = pc.and_not(is_missing, text_cells.is_spelled(spellings, ("none",)))
        spellings = pc.utf8_trim_whitespace(pc.if_else(is_missing, None, spellings))
        text = spellings.take(spelling_of_row)
        if self.missing.bare or self.missing.own:
            text = self._blanked(text, self._named_rows(values), changes.NAMED_MISSING)
        return pd.array(text, "string[pyarrow]")

    def _has_none_as_answer(self, spellings: Cells, numbers: Floats) -> bool:
        """Among a few words, as in "None, Light, Heavy", it is a class. Beside yes and no, or sexes, it is a gap."""
        if self._is_measured or names_sex(self.header) or self._is("event", self.options.event):
            return False
        has_no = pc.any(text_cells.is_spelled(spellings, ("no", "false", "never"))).as_py()
        is_named = any(code.lower() == "none" for code in (*self.missing.bare, *self.missing.own))
        return len(spellings) <= MOST_NUMBERED_LEVELS and bool(np.isnan(numbers).all()) and not (has_no or is_named)

    def _without_named_numbers(self, values: Floats) -> Floats:
        if not (self.missing.bare or self.missing.own):
            return values
        positions = np.flatnonzero(self._named_rows(values))
        if len(positions):
            held = as_text(pd.Series(values[positions])).to_pylist()
            self.changes.append(Change(positions, held, changes.NAMED_MISSING))
            values[positions] = np.nan
        return values

    def _named_rows(self, values: Floats) -> Mask:
        """The rows whose numbers the user has named as missing. A bare 0 or 1 spares a column where it is an answer."""
        bare = {number_in(code) for code in self.missing.bare}
        if bare & {0, 1} and self._answers_with_0_and_1(values):
            bare -= {0, 1}
        own = {number_in(code) for code in self.missing.own}
        return np.isin(values, [code for code in bare | own if code is not None])

    def _answers_with_0_and_1(self, values: Floats) -> bool:
        """Whether this is an event, a sex coded 0 and 1, labelled classes, or a column of yes and no."""
        if self._is("event", self.options.event):
            return True
        if names_sex(self.header) or self._is("sex", self.options.sex):
            return bool(np.count_nonzero(values == 0) >= np.count_nonzero(values == 2))
        if self._is_measured:
            return False
        if {"0", "1"} <= set(self.label_codes.values()):
            return True
        others = pd.unique(values[(values != 0) & (values != 1) & ~np.isnan(values)])
        could_be_non_answers = (others == np.round(others)) & ((others < 0) | (others >= LOWEST_NON_ANSWER))
        is_mostly_answers = np.count_nonzero(np.isin(values, others)) <= np.count_nonzero(np.isin(values, (0, 1)))
        return len(others) <= MOST_NON_ANSWERS and bool(could_be_non_answers.all() and is_mostly_answers)

    def _read_coded(self, column: Coded) -> Values:
        """Blank what the file calls missing. Then read classes under their labels, and measurements as numbers."""
        values = column.values
        for code, rows in column.declared_missing.items():
            label = f' ("{column.labels[code]}")' if code in column.labels else ""
            self._record(rows, code, changes.DECLARED_MISSING + label)
            values = values.mask(rows)

        answers = {}
        for code, label in column.labels.items():
            if code in column.declared_missing or not label.strip():
                continue
            reason = self._reason_to_blank(label)
            if reason is None:
                answers[code] = label.strip()
                continue
            rows = _rows_of_code(values, code)
            self._record(rows, code, reason)
            values = values.mask(rows)

        if self._is("id", self.options.id):
            return self._read_ids(values)
        labels = distinct_labels(answers)
        self.label_codes = {label: code for code, label in labels.items()}
        plain = self.read(typed_column(values))
        if labels and not self._is_measured and are_classes(pd.Series(plain), labels):
            return as_classes(pd.Series(plain), labels)
        return plain

    def _reason_to_blank(self, label: str) -> str | None:
        if is_non_answer(label):
            return f'{changes.NON_ANSWER} ("{label}")'
        if label.strip().casefold() in (word.casefold() for word in self._named_words):
            return f'{changes.NAMED_MISSING} ("{label}")'
        return None

    def _read_factor(self, column: pd.Series) -> Values:
        """Keep a factor's levels as classes in their order, unless they are measurements."""
        levels = [level.strip() for level in as_text(pd.Series(column.cat.categories)).to_pylist()]
        positions = column.cat.codes.to_numpy()
        kept: list[str | None] = []
        for position, level in enumerate(levels):
            # "None" is an answer, as in "None, Some, Much".
            is_blank = level.lower() in text_cells.MISSING and level.lower() not in ("none", "missing", "#n/a")
            is_refusal = not is_blank and is_non_answer(level)
            if is_refusal:
                self._record(positions == position, level, f'{changes.NON_ANSWER} ("{level}")')
            kept.append(None if is_blank or is_refusal else level)
        cells = pa.array(kept, pa.string()).take(pa.array(positions, mask=positions < 0))

        if self._is_measured or sum(number_in(level) is not None for level in levels) > MOST_NUMBERED_LEVELS:
            return self._read_text(cells)
        cells = self._blanked(cells, rows_marked(cells, text_cells.is_spreadsheet_error), changes.SPREADSHEET_ERROR)
        cells = self._without_words(cells, self._named_words)
        numbers, _ = text_cells.parse_numbers(cells, NumberStyle())
        cells = self._blanked(cells, self._named_rows(numbers), changes.NAMED_MISSING)
        order = [level for level in dict.fromkeys(kept) if level is not None]
        return pd.Categorical(cells.to_pandas(), order, ordered=column.cat.ordered).remove_unused_categories()


def _rows_of_code(values: pd.Series, code: str) -> Mask:
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(float, na_value=np.nan) == number_in(code)
    return values.map(code_text).to_numpy() == code
