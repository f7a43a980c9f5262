"""Each score's ICC, within-person SD and smallest detectable change, and where its noise comes from."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from bacalc_bench.agreement.correlations import absolute_icc
from bacalc_bench.agreement.intervals import Interval, mean_interval
from bacalc_bench.agreement.statistics import LIMIT_SDS
from bacalc_bench.analyses.reliability.noise import noise_shares
from bacalc_bench.analyses.reliability.visits import (
    ages_to_score_at,
    are_far_apart,
    holds_age_fixed,
    repeats_of,
    years_apart,
)
from bacalc_bench.data.all_visits import Visits
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.time_units import DAYS_PER_YEAR
from bacalc_bench.methods.naming import DISPLAY_NAMES
from bacalc_bench.outcomes.capping import Limits
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.scoring.visit_scorer import Scorer
from bacalc_bench.support.arrays import Floats, Integers, Mask, straight_line
from bacalc_bench.support.errors import BacalcError, InputError
from bacalc_bench.support.words import counted

FEWEST_PEOPLE = 5
# Values that differ by less than this share of their size differ by rounding alone.
ROUNDING = 1e-10


@dataclass(frozen=True)
class Retest:
    """How well one score repeats, among `people` with `visits` visits each.

    All but `icc_of_score` are of the score's residual from age. `days_apart` is the median time from the first to the
    last of the visits, if it is known. `shares` are the markers' shares of the noise, or empty for the reason
    `why_no_shares`. `incomplete_visits` were left out for a missing marker, and `further_visits` because not everyone
    had as many.
    """

    name: str
    unit: str
    people: int
    visits: int
    icc: Interval
    icc_of_score: Interval
    icc_capped: float
    within_sd: Interval
    mean_change: Interval
    days_apart: float
    is_far_apart: bool
    is_out_of_fold: bool
    shares: dict[str, float]
    why_no_shares: str
    incomplete_visits: int
    further_visits: int

    @property
    def smallest_change(self) -> Interval:
        """The change between two visits that noise alone exceeds in 5% of people."""
        factor = LIMIT_SDS * 2**0.5
        sd = self.within_sd
        return Interval(factor * sd.estimate, factor * sd.low, factor * sd.high)

    def row(self) -> dict[str, object]:
        return {
            "method": self.name,
            "n": self.people,
            "visits": self.visits,
            "days_apart": self.days_apart,
            **self.icc.columns("icc"),
            "icc_capped": self.icc_capped,
            **self.icc_of_score.columns("icc_score"),
            "unit": self.unit,
            **self.within_sd.columns("within_sd"),
            **self.smallest_change.columns("smallest_change"),
            **self.mean_change.columns("mean_change"),
        }


@dataclass(frozen=True)
class ReliabilityResult:
    """`failures` say why a score has no `Retest`. `methods` are all the study's, which settles their colours."""

    retests: list[Retest]
    failures: dict[str, str]
    methods: Scores
    measured_again: int
    measured_once: int
    gaps_are_dated: bool
    age_is_derived: bool
    has_survey: bool

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([retest.row() for retest in self.retests])

    @property
    def shares(self) -> pd.DataFrame:
        """Each method's markers, the noisiest first."""
        rows = [(retest.name, *share) for retest in self.retests for share in retest.shares.items()]
        return pd.DataFrame(rows, columns=["method", "marker", "share"])


def measure_reliability(cohort: Cohort, scores: Scores, seed: int) -> ReliabilityResult:
    visits = cohort.visits
    retests = []
    failures = {}
    for name, score in scores.items():
        try:
            retests.append(_retest(score, visits, seed))
        except BacalcError as error:
            failures[name] = str(error)
    visits_by_person = np.bincount(visits.person)
    return ReliabilityResult(
        retests=retests,
        failures=failures,
        methods=scores,
        measured_again=int(np.count_nonzero(visits_by_person > 1)),
        measured_once=int(np.count_nonzero(visits_by_person == 1)),
        gaps_are_dated=visits.time_source in ("dates", "times"),
        age_is_derived=visits.age_is_derived and not holds_age_fixed(visits),
        has_survey=cohort.survey is not None,
    )


def _retest(score: Score, visits: Visits, seed: int) -> Retest:
    age = ages_to_score_at(score.cohort)
    scorer = Scorer.of(score)
    scorer = replace(scorer, sample=replace(scorer.sample, age=age))
    values = scorer.scores()
    has_score = np.isfinite(values + age)
    incomplete = has_score & scorer.lacks_a_marker()
    usable = has_score & ~incomplete
    repeats = repeats_of(visits, usable)
    _refuse_too_few(len(repeats), int(np.count_nonzero(incomplete)))

    first = repeats[:, 0]
    everyones_first = visits.earliest(has_score)
    intercept, slope = straight_line(age[everyones_first], values[everyones_first])
    residual = values - intercept - slope * age
    _refuse_no_variation(values[repeats], residual[repeats])
    capped = Limits.of(residual[first], age[first]).apply(residual[repeats], age[repeats])

    why_no_shares = _why_no_shares(score)
    shares = {} if why_no_shares else noise_shares(scorer, repeats, residual, seed)
    years = years_apart(visits, repeats)
    return Retest(
        name=score.name,
        unit=score.unit,
        people=len(repeats),
        visits=repeats.shape[1],
        icc=absolute_icc(residual[repeats]),
        icc_of_score=absolute_icc(values[repeats]),
        icc_capped=absolute_icc(capped.values).estimate,
        within_sd=within_person_sd(residual[repeats]),
        mean_change=mean_interval(residual[repeats[:, -1]] - residual[first]),
        days_apart=np.nan if years is None else float(np.median(years)) * DAYS_PER_YEAR,
        is_far_apart=years is not None and are_far_apart(years),
        is_out_of_fold=scorer.is_out_of_fold,
        shares=dict(sorted(shares.items(), key=lambda item: -item[1])),
        why_no_shares=why_no_shares,
        incomplete_visits=int(np.count_nonzero(incomplete & _of_those_who_came_again(visits))),
        further_visits=_further_visits(visits, repeats, usable),
    )


def within_person_sd(table: Floats) -> Interval:
    """The SD of people's visits about their own means, with its chi-squared interval. No library gives it.

    A shift between the visits counts, as it does in the ICC for absolute agreement.
    """
    people, visits = table.shape
    degrees = people * (visits - 1)
    sd = float(np.sqrt(table.var(axis=1, ddof=1).mean()))
    low, high = sd * np.sqrt(degrees / special.chdtri(degrees, [0.025, 0.975]))
    return Interval(sd, float(low), float(high))


def _refuse_too_few(people: int, incomplete_visits: int) -> None:
    if people >= FEWEST_PEOPLE:
        return
    reason = f"it takes {FEWEST_PEOPLE} people with an age and a score at two visits, and the data have {people}."
    if incomplete_visits:
        reason += (
            f" That leaves out {counted(incomplete_visits, 'visit')} at which a marker was not measured. "
            "Name only the markers that were measured again."
        )
    raise InputError(reason)


def _refuse_no_variation(values: Floats, residual: Floats) -> None:
    """Both are tables of people by visits."""
    rounding = ROUNDING * np.abs(values).max()
    if np.ptp(residual) <= rounding:
        raise InputError("it is the same for everyone of an age.")
    if min(np.ptp(values, axis=1).max(), np.ptp(residual, axis=1).max()) <= rounding:
        raise InputError("nobody's value differs between their visits, so it seems to have been measured only once.")


def _why_no_shares(score: Score) -> str:
    """Why the score's noise cannot be traced to markers, or nothing if it can."""
    if score.is_column:
        return "it is a ready-made column, whose markers are not known"
    if score.setup.entry.twin:
        return f"it would take many runs of R, and {DISPLAY_NAMES[score.setup.entry.twin]} gives the same scores"
    if not score.sample.uses_catalogue:
        return "its markers are blocks, which can hold thousands"
    if score.model.scores_by_batch:
        return "each of its scores depends on everyone who is scored with it"
    return ""


def _of_those_who_came_again(visits: Visits) -> Mask:
    return np.bincount(visits.person)[visits.person] > 1


def _further_visits(visits: Visits, repeats: Integers, usable: Mask) -> int:
    """Count the usable visits of the compared people that are not compared."""
    usable_by_person = np.bincount(visits.person[usable])
    return int(usable_by_person[visits.person[repeats[:, 0]]].sum() - repeats.size)
