"""Cox's model of a value that changes at visits, and is carried forward from each to the next.

lifelines' CoxTimeVaryingFitter goes through all intervals at every time of death, so its time grows with the square of
the cohort, and it has no robust errors for a survey. Here the package's own Cox model gets risk sets with late entry.
The tests hold it to R's coxph with tmerge, and to lifelines.
"""

from typing import NamedTuple

import numpy as np

from bacalc_bench.outcomes.adjusted import SCORE
from bacalc_bench.outcomes.cox import CoxFit, fit_to_risk_sets
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.people import People
from bacalc_bench.outcomes.risk_sets import RiskSets
from bacalc_bench.support.arrays import Floats, Integers, Mask

# Times are rounded to a third of a second, so that one day is one number in whatever unit it came.
DECIMALS_OF_A_YEAR = 8


class Intervals(NamedTuple):
    """The spans of follow-up, each from after `start` up to `stop`, in which a `person` has the value of one `visit`.

    `is_last` marks the span that ends the person's follow-up.
    """

    person: Integers
    visit: Integers
    start: Floats
    stop: Floats
    is_last: Mask


def split_follow_up(person: Integers, years: Floats, exit_years: Floats) -> Intervals:
    """Cut each person's follow-up at their visits. It starts at the first, and visits from its end on are not used."""
    starts = np.round(years, DECIMALS_OF_A_YEAR)
    exits = np.round(exit_years, DECIMALS_OF_A_YEAR)[person]
    visit = np.lexsort((starts, person))
    visit = visit[starts[visit] < exits[visit]]
    is_last = np.diff(person[visit], append=-1) != 0
    stop = np.where(is_last, exits[visit], np.roll(starts[visit], -1))
    return Intervals(person[visit], visit, starts[visit], stop, is_last)


class LateEntryRiskSets(RiskSets):
    """Risk sets of intervals: each leaves out those that start at or after its time."""

    def __init__(self, start: Floats, stop: Floats, event: Floats, weights: Floats | None) -> None:
        # A screening visit comes before time 0, and only the order of the times matters.
        super().__init__(stop - min(start.min(initial=0), 0), event, weights)
        # For each interval, how many times of death had passed when it started.
        self._missed = np.searchsorted(np.unique(stop[event != 0]), start[self.rows], side="right")

    def at_risk(self, per_person: Floats) -> Floats:
        bins = len(self.times) + 1
        entering = np.array([np.bincount(self._missed, row, bins) for row in np.atleast_2d(per_person)])
        not_yet_entered = entering[:, :0:-1].cumsum(axis=-1)[:, ::-1]
        until_stop = super().at_risk(per_person)
        return until_stop - not_yet_entered.reshape(until_stop.shape)

    def accumulated(self, per_death: Floats) -> Floats:
        until_entry = np.insert(self.sum_by_time(per_death).cumsum(axis=-1), 0, 0, axis=-1)
        return super().accumulated(per_death) - until_entry[..., self._missed]


def fit_time_varying(values: Floats, intervals: Intervals, people: People) -> CoxFit:
    """Fit the visits' `values`, which come first, and the covariates that `people` had at their first visit."""
    person = intervals.person
    event = np.where(intervals.is_last, people.event[person], 0.0)
    design = None if people.design is None else _clustered(people.design).take(person)
    risk_sets = LateEntryRiskSets(intervals.start, intervals.stop, event, None if design is None else design.weights)
    covariates = {name: column[person] for name, column in people.varying_covariates().items()}
    return fit_to_risk_sets({SCORE: values[intervals.visit], **covariates}, risk_sets, design)


def _clustered(design: Design) -> Design:
    """A person's intervals are one unit of sampling, also where the survey has no larger ones."""
    if design.psu is not None:
        return design
    people = len(design.weights)
    return Design(design.weights, psu=np.arange(people), stratum_of_psu=np.zeros(people, int))
