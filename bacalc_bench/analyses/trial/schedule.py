"""A trial's schedule: each person's baseline, and the later visits that people share."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from bacalc_bench.data.all_visits import Visits
from bacalc_bench.data.io.text import code_text
from bacalc_bench.data.time_units import DAYS_PER
from bacalc_bench.data.timeline import CALENDAR_YEARS, first_rows
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError

NOT_SEEN = -1
# A time is on the schedule if this share of those who came back were seen at it. As large a share of the later visits
# may be unscheduled.
SHARED = 0.05
# Two times are one visit in disguise if less than this share of the smaller group came to both.
OVERLAP = 0.1
# On a calendar, a trial has one start if this share of the people began on it.
COMMON_START = 0.8
# Whole calendar months differ from their mean length by up to this many days.
CALENDAR_SLACK = 3
WAY_ON = (
    'Add a column with the visit that each row was scheduled as, such as "baseline" and "month 12", and name it with '
    "--visit. For visits without a schedule, use the analysis 'trajectories'."
)


@dataclass(frozen=True, eq=False)
class Occasion:
    """One visit of the schedule. `positions` has each person's place among the cohort's visits, or NOT_SEEN.

    `years` is the time since baseline, or NaN if the visits are only numbered.
    """

    label: str
    years: float
    positions: Integers

    @property
    def attended(self) -> Mask:
        return self.positions != NOT_SEEN

    def pick(self, at_visits: Floats) -> Floats:
        """Each person's value at this visit, or NaN."""
        return np.where(self.attended, at_visits[self.positions], np.nan)


@dataclass(frozen=True, eq=False)
class Schedule:
    """The baseline, the later visits in order, and how many rows are `unscheduled` and so left out."""

    baseline: Occasion
    later: list[Occasion]
    unscheduled: int


def read_schedule(visits: Visits, people: int) -> Schedule:
    """The baseline is each person's last visit up to the trial's start. Visits that are not shared are refused."""
    assert visits.column is not None
    first = first_rows(visits.person, visits.moments)
    start = _common_start(visits)
    if start is None:
        # Someone who came once needs no date.
        elapsed = np.round(np.nan_to_num(visits.moments - visits.moments[first]), 6)
    else:
        elapsed = visits.moments - start
    times = _in_calendar_months(elapsed, visits.person) if visits.column.holds_dates else elapsed

    baseline = np.full(people, NOT_SEEN)
    up_to_start = visits.in_order[times[visits.in_order] <= 0]
    is_last = np.diff(visits.person[up_to_start], append=-1) != 0
    baseline[visits.person[up_to_start[is_last]]] = up_to_start[is_last]
    is_later = (times > 0) & (baseline[visits.person] != NOT_SEEN)
    shared = _shared_times(times[is_later], visits.person[is_later], visits.column.header)

    later = []
    for time in shared:
        rows = np.flatnonzero(is_later & (times == time))
        positions = np.full(people, NOT_SEEN)
        positions[visits.person[rows]] = rows
        label = _label(visits, rows, elapsed[rows], is_staggered=start is None)
        later.append(Occasion(label, _years(visits, rows, baseline), positions))
    _refuse_visits_in_disguise(later)
    unscheduled = int(np.count_nonzero(is_later & ~np.isin(times, shared)))
    return Schedule(Occasion("baseline", 0.0, baseline), later, unscheduled)


def _common_start(visits: Visits) -> float | None:
    """The moment at which the trial starts for everyone, or None if people enter at moments of their own.

    With a common start, someone whose first row comes later has missed the baseline.
    """
    assert visits.column is not None
    at_first = visits.moments[visits.is_first]
    commonest = float(pd.Series(at_first).mode().iloc[0])
    began_then = at_first == commonest
    if visits.column.holds_dates or commonest >= CALENDAR_YEARS[0]:
        of_starters = np.isin(visits.person, visits.person[visits.is_first][began_then])
        keep_same_dates = np.isin(visits.moments, visits.moments[of_starters]).all()
        return commonest if began_then.mean() >= COMMON_START and keep_same_dates else None
    # However many lack the baseline, a later visit must never stand in for it.
    if np.mean(at_first <= 0) >= SHARED:
        return 0.0
    if began_then.mean() <= 0.5 and visits.years is not None:
        return None
    moments, counts = np.unique(at_first[~np.isnan(at_first)], return_counts=True)
    return float(moments[np.argmax(counts >= SHARED * len(at_first))])


def _in_calendar_months(days: Floats, person: Integers) -> Floats:
    """A year is 365 days for one person and 366 for another, so times of whole months are made equal."""
    whole_months = np.round(days / DAYS_PER["months"]) * DAYS_PER["months"]
    is_near = (np.abs(days - whole_months) <= CALENDAR_SLACK) & (whole_months > 0)
    times = np.where(is_near, whole_months, days)
    merges_visits = pd.DataFrame({"person": person, "time": times}).duplicated().any()
    return days if merges_visits else times


def _shared_times(times: Floats, person: Integers, header: str) -> Floats:
    """Of the later visits' times, those that are on the schedule."""
    if len(times) == 0:
        raise InputError(f"A trial needs visits after the baseline, and by '{header}' nobody has both.")
    distinct, counts = np.unique(times, return_counts=True)
    is_shared = counts >= max(2, SHARED * len(np.unique(person)))
    unshared = counts[~is_shared].sum()
    if unshared > SHARED * len(times):
        raise InputError(
            f"A trial needs scheduled visits that people share, but by '{header}' {unshared:,} of the {len(times):,} "
            f"later visits fall at {np.count_nonzero(~is_shared):,} times at which few others were seen. {WAY_ON}"
        )
    return distinct[is_shared]


def _refuse_visits_in_disguise(later: list[Occasion]) -> None:
    """Days 364 and 366, each with people of its own, are not two visits."""
    for earlier, following in pairwise(later):
        both = np.count_nonzero(earlier.attended & following.attended)
        smaller = min(np.count_nonzero(earlier.attended), np.count_nonzero(following.attended))
        if both < OVERLAP * smaller:
            raise InputError(
                f"A trial needs scheduled visits that people share, but some were seen at {earlier.label} and others "
                f"at {following.label}, with {both:,} at both. {WAY_ON}"
            )


def _label(visits: Visits, rows: Integers, elapsed: Floats, is_staggered: bool) -> str:
    """The user's own label, or else the time since baseline."""
    assert visits.column is not None
    if visits.column.holds_dates:
        if np.ptp(elapsed) == 0:
            return f"day {code_text(float(elapsed[0]))}"
        return f"month {round(elapsed[0] / DAYS_PER['months'])}"
    if is_staggered and visits.column.holds_numbers:
        return f"{visits.column.header} +{code_text(float(elapsed[0]))}"
    label = visits.occasions.labels[visits.occasions.codes[rows[0]]]
    return f"{visits.column.header} {label}" if label == code_text(float(visits.moments[rows[0]])) else label


def _years(visits: Visits, rows: Integers, baseline: Integers) -> float:
    """The usual time from baseline to these visits."""
    if visits.years is None:
        return np.nan
    return float(pd.Series(visits.years[rows] - visits.years[baseline[visits.person[rows]]]).median())
