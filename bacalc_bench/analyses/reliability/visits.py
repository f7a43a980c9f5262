"""Which of the cohort's visits are compared, how far apart they were, and at what age they are scored."""

import numpy as np

from bacalc_bench.data.all_visits import Visits
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.support.arrays import Floats, Integers, Mask

# Visits are far apart if more than a quarter of the people have this many years between theirs.
LONG_GAP = 0.5


def are_far_apart(years: Floats) -> bool:
    """Whether people have had the time to age between their visits."""
    return bool(np.count_nonzero(years > LONG_GAP) > len(years) / 4)


def holds_age_fixed(visits: Visits) -> bool:
    """A retest that repeats the age at entry is scored at that age, so that a few days do not count as noise."""
    return visits.years is not None and visits.age_is_derived and not are_far_apart(visits.years[~visits.is_first])


def ages_to_score_at(cohort: Cohort) -> Floats:
    """The age of each of the cohort's visits."""
    visits = cohort.visits
    return cohort.age[visits.person] if holds_age_fixed(visits) else visits.age


def repeats_of(visits: Visits, usable: Mask) -> Integers:
    """The rows to compare, as a table of people by visits.

    It has everyone with at least two usable visits, and of those the earliest, as many as all of them have.
    """
    rows = visits.in_order[usable[visits.in_order]]
    _, starts, counts = np.unique(visits.person[rows], return_index=True, return_counts=True)
    came_again = counts > 1
    if not came_again.any():
        return np.empty((0, 2), int)
    return rows[starts[came_again, np.newaxis] + np.arange(counts[came_again].min())]


def years_apart(visits: Visits, repeats: Integers) -> Floats | None:
    """Each person's time from the first to the last of these visits: by their dates, or else by their ages."""
    if visits.years is not None:
        return visits.years[repeats[:, -1]] - visits.years[repeats[:, 0]]
    aged = visits.age[repeats[:, -1]] - visits.age[repeats[:, 0]]
    return aged if aged.any() else None
