"""One column, as numbers, groups, IDs or moments, with messages that name the cell at fault."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bacalc_bench.data import dates
from bacalc_bench.data.catalogue import Marker, parse_header
from bacalc_bench.data.changes import NEITHER_SEX, changed_at, joined
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.ids import comparable_ids
from bacalc_bench.data.io.cells import NumberStyle, number_in, parse_numbers, upper_limit
from bacalc_bench.data.io.text import as_text, code_text, distinct_spellings
from bacalc_bench.data.sexes import NO_SEX, names_sex, sex_meanings, sex_named
from bacalc_bench.data.visit_labels import Schedule, read_label, read_schedule
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError

# Nothing is measured in numbers this large, and a regression on them overflows.
LARGEST_NUMBER = 1e15
ADVICE_ON_VISITS = (
    'Write dates as in 2024-01-31, or label all visits by their time ("baseline", "week 4", "month 12") '
    'or all by their number ("V1", "V2").'
)


def describe_row(index: pd.Index, position: int) -> str:
    """Where a row stands in the user's file or DataFrame."""
    if list(index.names) == ["file", "row"]:
        file, row = index[position]
        return f"{file}, row {row}"
    return f"row {index[position]}"


@dataclass(frozen=True, eq=False)
class Variable:
    """A column that has been found. `header` is its name in the file; `number_style`, how that file writes numbers.

    `label_codes` give the code that the file stores for each value label. `sex_codes` are what the source says that
    a sex's numbers mean, and `time_unit` is the unit that it gives a follow-up time. If `cells` are some of a table's
    rows, `whole_column` has them all, so that a coding is judged alike whichever rows are taken.
    """

    header: str
    cells: pd.Series
    number_style: NumberStyle = field(default_factory=NumberStyle)
    label_codes: Mapping[str, str] = field(default_factory=dict)
    declared_as_sex: bool = False
    sex_codes: Mapping[str, str] | None = None
    time_unit: str | None = None
    whole_column: pd.Series | None = None

    @property
    def marker(self) -> Marker | None:
        """The catalogue's entry, if it knows the header."""
        return parse_header(self.header).marker

    @property
    def is_sex(self) -> bool:
        """Whether the column is named like sex, or the user has said that it is."""
        return self.declared_as_sex or names_sex(self.header)

    @property
    def is_categorical(self) -> bool:
        """Whether the source says that the values are classes, by value labels or as a factor."""
        return isinstance(self.cells.dtype, pd.CategoricalDtype)

    @cached_property
    def numbers(self) -> Floats:
        """The values as doubles, and labelled classes as their codes.

        Text is never blanked: it is refused, with the option that would handle it.
        """
        values, unreadable = self._parsed
        if unreadable is not None:
            first = str(self.cells.iloc[int(np.argmax(unreadable))])
            self.refuse(unreadable, _advice_on_text(first.strip()))
        return values

    @property
    def holds_only_text(self) -> bool:
        """Whether some cells are text, and none is a number."""
        values, unreadable = self._parsed
        return unreadable is not None and bool(np.isnan(values).all())

    @cached_property
    def _parsed(self) -> tuple[Floats, Mask | None]:
        """The values, and a mask of the cells that are neither number nor missing, if any are."""
        if self.cells.dtype == float:
            return self.cells.to_numpy(), None
        if pd.api.types.is_timedelta64_dtype(self.cells):
            return (self.cells / np.timedelta64(1, "D")).to_numpy(float, na_value=np.nan), None
        if pd.api.types.is_numeric_dtype(self.cells):
            return self.cells.to_numpy(float, na_value=np.nan), None
        if self.label_codes:
            positions, spellings = distinct_spellings(self.cells)
            codes = pa.array([self.label_codes.get(spelling, spelling) for spelling in spellings], pa.string())
            return parse_numbers(codes.take(pa.array(positions, mask=positions < 0)), NumberStyle())
        return parse_numbers(as_text(self.cells), self.number_style)

    @cached_property
    def bounded_numbers(self) -> Floats:
        """The `numbers`, of which none is infinite or too large to compute with."""
        complaint = f'is too large to be real. If it means missing, name it with --missing "{self.header}=CODE".'
        self.refuse(np.abs(self.numbers) >= LARGEST_NUMBER, complaint)
        return self.numbers

    @cached_property
    def groups(self) -> Groups:
        """The values as classes. A column of sex is read as sex."""
        return self.sexes if self.is_sex else self._with_stored_codes(Groups.of(self.cells))

    @cached_property
    def sexes(self) -> Groups:
        """The values as male and female, where their coding tells. A stray code has no sex."""
        return self._with_stored_codes(Groups.of(self.cells, self._sex_meanings))

    @cached_property
    def _sex_meanings(self) -> dict[str, str]:
        rows_of_value = self._all_cells.value_counts(sort=False)
        rows_of_value = rows_of_value[rows_of_value > 0]
        counts: Counter[str] = Counter()
        for spelling, rows in zip(as_text(rows_of_value.index.to_series()).to_pylist(), rows_of_value, strict=True):
            counts[spelling.strip()] += int(rows)
        # Beside value labels, a code without one has no usual meaning.
        codes = {} if self.label_codes and self.is_categorical else self.sex_codes
        return sex_meanings(counts, self.header, codes)

    @cached_property
    def sex_changes(self) -> pd.DataFrame:
        """The record of the cells that hold something, and yet give no sex."""
        if NO_SEX not in self._sex_meanings.values():
            return joined([])
        positions = np.flatnonzero((self.sexes.codes < 0) & self.cells.notna().to_numpy())
        values = as_text(self.cells.iloc[positions]).to_pylist()
        record = changed_at(self.cells.index, positions, self.header, values, NEITHER_SEX)
        return record[[bool(value.strip()) for value in values]] if values else record

    @cached_property
    def ids(self) -> NDArray[np.object_]:
        """Each row's ID as text, or None. " 2", "2.0" and 2.0 are all "2", but "007" is not "7"."""
        return self.id_text.to_numpy(zero_copy_only=False)

    @cached_property
    def id_codes(self) -> Integers:
        """The `ids` numbered from 0 in order of appearance, with -1 for none."""
        if pd.api.types.is_numeric_dtype(self.cells):
            return pd.factorize(self.cells)[0]
        return pc.dictionary_encode(self.id_text).indices.fill_null(-1).to_numpy().astype(np.int64)

    @cached_property
    def id_text(self) -> pa.Array:
        """The `ids` as Arrow text."""
        return comparable_ids(self.cells)

    @cached_property
    def schedule(self) -> Schedule | None:
        """Each row's moment, if the column labels its visits, as with "baseline" and "month 12"."""
        if pd.api.types.is_datetime64_any_dtype(self.cells):
            return None
        values, unreadable = self._parsed
        if unreadable is None and not self.label_codes:
            return None
        is_filled = ~np.isnan(values) if unreadable is None else unreadable | ~np.isnan(values)
        positions, spellings = distinct_spellings(self.cells[is_filled])
        schedule = read_schedule(spellings)
        # Codes put their labels in order as well as the labels do.
        if schedule is None or (unreadable is None and not schedule.are_days):
            return None
        moments = np.full(len(values), np.nan)
        moments[is_filled] = schedule.moments[positions]
        return Schedule(moments, schedule.are_days)

    @cached_property
    def _compact_dates(self) -> Floats | None:
        return dates.compact_dates(self._parsed[0])

    @property
    def holds_dates(self) -> bool:
        """Whether the `moments` are dates."""
        if pd.api.types.is_datetime64_any_dtype(self.cells):
            return True
        _, unreadable = self._parsed
        if unreadable is None:
            return self._compact_dates is not None
        return self.schedule is None

    @property
    def holds_numbers(self) -> bool:
        """Whether the `moments` are the column's own numbers."""
        return self.schedule is None and not self.holds_dates

    @cached_property
    def moments(self) -> Floats:
        """Values that put visits in order: numbers as they are, labels by their `schedule`, dates as days."""
        if pd.api.types.is_datetime64_any_dtype(self.cells):
            return dates.days_of(self.cells)
        if self.schedule:
            return self.schedule.moments
        values, unreadable = self._parsed
        if unreadable is None:
            return values if self._compact_dates is None else self._compact_dates
        positions, spellings = distinct_spellings(self.cells)
        day_first = dates.is_day_first(distinct_spellings(self._all_cells)[1])
        if day_first is None:
            is_open = np.array([*map(dates.could_swap_day_and_month, spellings), False])
            complaint = "could start with the day or the month, and the column does not settle which."
            self.refuse(is_open[positions], f"{complaint} Write dates as in 2024-01-31.")
        # A missing cell has the position -1, which picks the NaN.
        days = np.append(dates.parse_dates(spellings, day_first=bool(day_first)), np.nan)[positions]
        if np.isnan(days).all():
            is_unknown = np.array([*(read_label(spelling) is None for spelling in spellings), False])
            self.refuse(unreadable & is_unknown[positions], f"is neither a number nor a date. {ADVICE_ON_VISITS}")
            self.refuse(unreadable, f"is among labels of another kind, so their order is open. {ADVICE_ON_VISITS}")
        self.refuse(unreadable & np.isnan(days), "is neither a number nor a date. Write dates as in 2024-01-31.")
        self.refuse(~np.isnan(values), "is a number among dates. Write dates as in 2024-01-31.")
        return days

    def rows_with(self, value: float | str) -> Mask:
        """The rows that hold a value, given as a number, a code or a label. Sex may be given in any known coding."""
        text = code_text(value)
        rows = self._rows_spelled(text)
        number = number_in(self._code_of(text))
        if number is not None:
            rows |= self._parsed[0] == number
        sex = sex_named(text) if self.is_sex else None
        if sex is None or text in self.label_codes.values():
            return rows
        if rows.any():
            # Whoever has the same sex in another spelling is meant too.
            sex_of_value = self.sexes.codes[np.argmax(rows)]
            return self.sexes.codes == sex_of_value if sex_of_value >= 0 else rows
        return self.sexes.masks().get(sex, rows)

    def _rows_spelled(self, text: str) -> Mask:
        """The rows of a text column that hold `text` as a label or a code, in any letter case."""
        if self.cells.dtype == float:
            return np.zeros(len(self.cells), bool)
        positions, spellings = distinct_spellings(self.cells)
        is_wanted = [spelling.casefold() == text.casefold() for spelling in spellings]
        if not any(is_wanted):
            code = self._code_of(text).casefold()
            is_wanted = [self.label_codes.get(spelling, "").casefold() == code for spelling in spellings]
        return np.array([*is_wanted, False])[positions]

    def _code_of(self, text: str) -> str:
        """The code of a label, which need not repeat it as "1. Never" does. Any other text is given back."""
        for label, code in self.label_codes.items():
            without_code = label.removeprefix(code).lstrip(" .:=)-")
            if text.casefold() in (label.casefold(), without_code.casefold()):
                return code
        return text

    @property
    def _all_cells(self) -> pd.Series:
        return self.cells if self.whole_column is None else self.whole_column

    def _with_stored_codes(self, groups: Groups) -> Groups:
        return replace(groups, typed=tuple(self.label_codes.get(typed, typed) for typed in groups.typed))

    def refuse(self, wrong: Mask, complaint: str) -> None:
        """Raise for the first wrong cell, if there is one, naming its file, row and column."""
        if not wrong.any():
            return
        position = int(np.argmax(wrong))
        (value,) = as_text(self.cells.iloc[[position]]).to_pylist()
        cell = "a blank cell" if value is None else f"'{value}'"
        message = f"{describe_row(self.cells.index, position)}, column '{self.header}': {cell} {complaint}"
        others = np.count_nonzero(wrong) - 1
        if others:
            message += f" The column has {others:,} more like it."
        raise InputError(message)


def _advice_on_text(cell: str) -> str:
    limit = upper_limit(cell)
    if limit is not None:
        return (
            f"is a limit, not a value. Give it the value {limit} with --below-limit limit, or leave it missing "
            f'with --missing "{cell}". For another value, correct the cell.'
        )
    if cell.startswith(("<", "≤")):
        return "is a detection limit. Say what it stands for with --below-limit limit, half, sqrt2 or missing."
    without_marks = cell.lstrip("+-").replace(",", "", 1).replace(".", "", 1)
    if without_marks.isdigit():
        return "could have a decimal mark or a thousands mark. Give the decimal mark with --decimal."
    return "is not a number. Correct it or, if it means missing, name it with --missing."
