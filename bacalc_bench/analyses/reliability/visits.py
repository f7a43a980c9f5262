"""The visits of a cohort's people: whose each row is, in which order they came, and how far apart they were."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import Cohort, read_age
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.time_units import stated_time_unit
from bacalc_bench.data.variable import Variable
from bacalc_bench.data.visits import number_persons
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError

DAYS_PER_YEAR = 365.25
YEARS_PER = {
    "hours": 1 / 24 / DAYS_PER_YEAR,
    "days": 1 / DAYS_PER_YEAR,
    "weeks": 7 / DAYS_PER_YEAR,
    "months": 1 / 12,
    "years": 1.0,
}
# Visits are far apart if more than a quarter of the people have this many years between theirs.
LONG_GAP = 0.5


def are_far_apart(years: Floats) -> bool:
    """Whether people have had the time to age between their visits."""
    return bool(np.count_nonzero(years > LONG_GAP) > len(years) / 4)


@dataclass(frozen=True, eq=False)
class Visits:
    """The first and the later rows of a cohort, in the order of the file. Arrays have one value for each.

    `in_order` lists the rows by person and then by visit. `years` is the time since the person's first visit, or None
    if the column of visits does not tell it. `age` is the age at the visit. It is the age at entry plus that time where
    it is blank; and for everyone, `is_derived`, where the data repeat the age at entry and the visits are far apart.
    """

    people: Dataset
    person: Integers
    is_first: Mask
    in_order: Integers
    years: Floats | None
    age: Floats
    is_derived: bool

    @classmethod
    def of(cls, cohort: Cohort) -> "Visits":
        assert cohort.person is not None and cohort.roles.age is not None
        visit = cohort.roles.visit
        rows = cohort.included | cohort.later
        people = cohort.everyone.take(rows)
        person = number_persons(people.variable(cohort.person.header))
        moments = people.variable(visit).moments if visit else np.arange(len(people), dtype=float)
        in_order = np.lexsort((moments, person))
        # Each row's person's first row.
        first = in_order[np.searchsorted(person[in_order], person)]
        is_first = cohort.included[rows]

        years = None
        unit = _unit_of_visits(people.variable(visit), is_first, cohort.roles.time_unit) if visit else None
        if unit:
            # Someone who came once needs no date.
            years = np.nan_to_num(moments - moments[first]) * YEARS_PER[unit]
        age = read_age(people.variable(cohort.roles.age))
        is_derived = False
        if years is not None:
            is_age_at_entry = not (np.abs(age - age[first]) > 0).any()
            is_derived = is_age_at_entry and are_far_apart(years[~is_first])
            age = np.where(np.isnan(age) | is_derived, age[first] + years, age)
        return cls(people, person, is_first, in_order, years, age, is_derived)

    def earliest(self, usable: Mask) -> Integers:
        """The row of each person's first usable visit."""
        rows = self.in_order[usable[self.in_order]]
        _, starts = np.unique(self.person[rows], return_index=True)
        return rows[starts]

    def repeats(self, usable: Mask) -> Integers:
        """The rows to compare, as a table of people by visits.

        It has everyone with at least two usable visits, and of those the earliest, as many as all of them have.
        """
        rows = self.in_order[usable[self.in_order]]
        _, starts, counts = np.unique(self.person[rows], return_index=True, return_counts=True)
        came_again = counts > 1
        if not came_again.any():
            return np.empty((0, 2), int)
        return rows[starts[came_again, np.newaxis] + np.arange(counts[came_again].min())]

    def years_apart(self, repeats: Integers) -> Floats | None:
        """Each person's time from the first to the last of these visits: by their dates, or else by their ages."""
        if self.years is not None:
            return self.years[repeats[:, -1]] - self.years[repeats[:, 0]]
        aged = self.age[repeats[:, -1]] - self.age[repeats[:, 0]]
        return aged if aged.any() else None


def _unit_of_visits(visit: Variable, is_first: Mask, time_unit: str | None) -> str | None:
    """The unit of the visits' moments, or None if they may only number the visits."""
    if _holds_dates(visit):
        return "days"
    stated = stated_time_unit(visit.header)
    if stated:
        return stated
    distinct = np.unique(visit.moments[~np.isnan(visit.moments)])
    are_numbered = (np.diff(distinct) == 1).all()
    counts_from_entry = np.count_nonzero(visit.moments[is_first] == 0) > np.count_nonzero(is_first) / 2
    return time_unit if counts_from_entry and not are_numbered else None


def _holds_dates(visit: Variable) -> bool:
    if pd.api.types.is_datetime64_any_dtype(visit.cells) or pd.api.types.is_timedelta64_dtype(visit.cells):
        return True
    try:
        visit.numbers  # noqa: B018
    except InputError:
        # Its moments have been read, so what is no number is a date.
        return True
    return False
