"""When each row's visit took place, and how old its person then was."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.time_units import DAYS_PER, DAYS_PER_YEAR, stated_time_unit
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.arrays import Floats, Integers, Mask

TimeSource = Literal["dates", "times", "ages"]
CALENDAR_YEARS = (1900, 2100)
# After this many years, even an age in whole years must have changed.
YEARS_THAT_CHANGE_AN_AGE = 1.5
# A unit is not the visits' if, by it, people age more than this many times too fast.
MOST_AGEING_PER_YEAR = 2.0


@dataclass(frozen=True, eq=False)
class Timeline:
    """Arrays have one value for each row of a table.

    `moments` put one person's visits in order. `years` is the time since entry, which the visits' dates or times give
    or else their ages, as `source` says; both are None if nothing tells it. `age_is_derived` says that the data
    repeat the age at entry, so that the age at a visit is that plus the time since.
    """

    moments: Floats
    years: Floats | None = None
    source: TimeSource | None = None
    age_is_derived: bool = False

    def take(self, rows: Mask) -> "Timeline":
        return replace(self, moments=self.moments[rows], years=None if self.years is None else self.years[rows])


def first_rows(persons: Integers, moments: Floats) -> Integers:
    """For each row, the row of its person's earliest visit."""
    in_order = np.lexsort((moments, persons))
    starts = np.flatnonzero(np.diff(persons[in_order], prepend=-1))
    return in_order[starts][persons]


def read_timeline(visit: Variable, persons: Integers, age: Floats, time_unit: str | None, is_shared: bool) -> Timeline:
    """Read the column of visits. `time_unit` is the study's, and `is_shared` if it is that of a follow-up too."""
    moments = visit.moments
    first = first_rows(persons, moments)
    aged = age - age[first]
    years = _years_since_entry(visit, first, aged, time_unit, is_shared)
    if years is not None:
        source: TimeSource = "dates" if visit.holds_dates else "times"
        return Timeline(moments, years, source, _repeats_entry_age(aged, years - years[first]))
    if (aged > 0).any():
        return Timeline(moments, np.where(first == np.arange(len(age)), 0.0, aged), "ages")
    return Timeline(moments)


def ages_at_visits(age: Floats, persons: Integers, timeline: Timeline) -> Floats:
    """The age column where it changes within people, and else the age at entry plus the time since."""
    if timeline.years is None:
        return age
    first = first_rows(persons, timeline.moments)
    if timeline.age_is_derived:
        return np.where(np.isnan(age), age[first], age) + timeline.years
    return np.where(np.isnan(age), age[first] + timeline.years - timeline.years[first], age)


def carried_forward(column: pd.Series, is_known: Mask, persons: Integers, moments: Floats) -> pd.Series:
    """The column with each gap filled from the person's first visit. Nothing is ever taken from a later one."""
    sources = np.where(is_known, np.arange(len(column)), first_rows(persons, moments))
    return column.iloc[sources].set_axis(column.index)


def with_column(data: Dataset, header: str, values: Floats | pd.Series) -> Dataset:
    """The table with other values in one of its columns."""
    frame = data.frame.copy(deep=False)
    frame.isetitem(data.headers.index(header), values)
    return replace(data, frame=frame)


def _years_since_entry(
    visit: Variable, first: Integers, aged: Floats, time_unit: str | None, is_shared: bool
) -> Floats | None:
    """None if the column may only number the visits."""
    moments = visit.moments
    at_first = moments[np.unique(first)]
    # Entry is at 0 if most people were seen by then, and else at each person's own first visit.
    counts_from_entry = not visit.holds_dates and np.count_nonzero(at_first <= 0) > len(at_first) / 2
    elapsed = moments if counts_from_entry else moments - moments[first]
    # Someone who came once needs no date.
    elapsed = np.nan_to_num(elapsed)
    unit = _own_unit(visit)
    if unit:
        return elapsed * DAYS_PER[unit] / DAYS_PER_YEAR
    if time_unit is None or not visit.holds_numbers or _may_only_count(moments, time_unit, is_shared):
        return None
    years = elapsed * DAYS_PER[time_unit] / DAYS_PER_YEAR
    return None if _ages_contradict(aged, years - years[first]) else years


def _own_unit(visit: Variable) -> str | None:
    """The unit that the column's values or its header state."""
    if visit.holds_dates or pd.api.types.is_timedelta64_dtype(visit.cells):
        return "days"
    if visit.schedule and visit.schedule.are_days:
        return "days"
    if not visit.holds_numbers:
        return None
    known = visit.moments[~np.isnan(visit.moments)]
    are_calendar_years = len(known) and CALENDAR_YEARS[0] <= known.min() and known.max() <= CALENDAR_YEARS[1]
    is_age = visit.header.casefold() == "age"
    return stated_time_unit(visit.header) or ("years" if are_calendar_years or is_age else None)


def _may_only_count(moments: Floats, time_unit: str, is_shared: bool) -> bool:
    """1, 2, 3 count visits. So may 0, 1, 2, where days or months may have been given for the follow-up alone."""
    distinct = np.unique(moments[~np.isnan(moments)])
    if not len(distinct) or (np.diff(distinct) != 1).any():
        return False
    are_few = len(distinct) <= 20
    return bool(are_few and (distinct[0] > 0 or (is_shared and time_unit != "years")))


def _ages_contradict(aged: Floats, elapsed: Floats) -> bool:
    """Whether people age far faster than the visits' times allow, if those are taken in the study's unit."""
    known = (elapsed > 0) & ~np.isnan(aged)
    return bool(known.any() and np.median(aged[known] - MOST_AGEING_PER_YEAR * elapsed[known]) > 1)


def _repeats_entry_age(aged: Floats, elapsed: Floats) -> bool:
    """Where there are visits by which age must have changed, most of them decide, so that one slip does not."""
    must_change = (elapsed >= YEARS_THAT_CHANGE_AN_AGE) & ~np.isnan(aged)
    if must_change.any():
        return bool(np.mean(aged[must_change] == 0) > 0.5)
    repeated = aged[(elapsed > 0) & ~np.isnan(aged)]
    return len(repeated) > 0 and not repeated.any()
