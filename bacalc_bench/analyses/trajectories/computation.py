"""Each score's mean rate of change and its spread, each person's rate, and how much of the seen change is noise."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from bacalc_bench.agreement.intervals import Interval, t_quantile
from bacalc_bench.analyses.trajectories.outcomes import Association, Followed, latest_score, rate_beyond_level
from bacalc_bench.analyses.trajectories.series import Series
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.timeline import TimeSource
from bacalc_bench.outcomes.mixed import MixedFit
from bacalc_bench.outcomes.people import People
from bacalc_bench.report.identical import SharedRow, shared_rows_in
from bacalc_bench.scoring.at_visits import at_visits, at_visits_for_outcomes
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Z95, Floats
from bacalc_bench.support.errors import BacalcError, InputError

Found = TypeVar("Found")


@dataclass(frozen=True, eq=False)
class Paths:
    """The mixed model of one version of a score: as it is, or capped.

    `rate_sd` is the SD of people's true rates, and `p_spread` tests whether it is above 0; a survey's design leaves it
    without interval or test. `rate_errors` are those of people's own rates.
    """

    series: Series
    fit: MixedFit
    rate_sd: Interval
    p_spread: float
    rate_errors: Floats

    @classmethod
    def of(cls, series: Series, people: People) -> "Paths":
        fit = series.fit(people.design)
        if not fit.has_slopes:
            return cls(series, fit, Interval(np.nan), np.nan, np.full(len(series.members), np.nan))
        spread = fit.slope_spread()
        # Where the rates' SD may be 0, the model's own errors would claim to know everyone's rate almost exactly.
        errors = spread.errors_at_high if fit.is_singular or spread.low == 0 else fit.slope_errors
        if people.weighted:
            return cls(series, fit, Interval(fit.slope_sd), np.nan, errors)
        return cls(series, fit, Interval(fit.slope_sd, spread.low, spread.high), spread.p, errors)

    @property
    def rate(self) -> Interval:
        """The mean change per year."""
        return Interval.around(self.fit.slope, t_quantile(self.fit.degrees_of_freedom) * self.fit.slope_error)

    @property
    def noise_share(self) -> float:
        """The share of noise in how people differ in their change from first visit to last."""
        came_again = self.series.visit_counts > 1
        weights = self.fit.likelihood.lines.weights[came_again]
        true_change = self.fit.slope_sd**2 * np.average(self.series.spans[came_again] ** 2, weights=weights)
        noise = 2 * self.fit.residual_sd**2
        return float(noise / (noise + true_change))

    def columns(self) -> dict[str, float]:
        return {
            **self.rate.columns("rate"),
            "se": self.fit.slope_error,
            **self.rate_sd.columns("rate_sd"),
            "p_spread": self.p_spread,
            "noise_share": self.noise_share,
            "intercept": self.fit.intercept,
            "intercept_sd": self.fit.intercept_sd,
            "correlation": self.fit.correlation,
            "residual_sd": self.fit.residual_sd,
        }


@dataclass(frozen=True, eq=False)
class Trajectory:
    """One score over time. `plain` is `capped` if no value is extreme, and None if such values defeat the model."""

    name: str
    unit: str
    plain: Paths | None
    capped: Paths
    visits_imputed: int
    is_out_of_fold: bool

    def row(self) -> dict[str, object]:
        series = self.capped.series
        capped = self.capped.columns()
        return {
            "method": self.name,
            "n": len(series.members),
            "seen_again": self.capped.fit.seen_again,
            "visits": len(series.values),
            "unit": self.unit,
            **(self.plain.columns() if self.plain else dict.fromkeys(capped, np.nan)),
            **{f"capped_{name}": value for name, value in capped.items()},
            "visits_capped": series.visits_capped,
        }

    def rates(self, ids: pd.Series) -> pd.DataFrame:
        """Each person's rate. `ids` has one for each of the cohort's people."""
        paths = self.capped
        rate = paths.fit.slopes if paths.fit.has_slopes else np.full(len(paths.rate_errors), np.nan)
        columns = {
            "id": ids.array[paths.series.members],
            "method": self.name,
            "visits": paths.series.visit_counts,
            "years": paths.series.spans,
            "seen_rate": paths.fit.seen_slopes,
            "rate": rate,
            "rate_se": paths.rate_errors,
            "rate_low": rate - Z95 * paths.rate_errors,
            "rate_high": rate + Z95 * paths.rate_errors,
        }
        return pd.DataFrame(columns)


@dataclass(frozen=True)
class ByScore(Generic[Found]):
    """What was `found` for each score, and why nothing was for the others."""

    found: list[Found] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def attempt(self, name: str, work: Callable[[], Found]) -> None:
        try:
            self.found.append(work())
        except BacalcError as error:
            self.failures[name] = str(error)


@dataclass(frozen=True, eq=False)
class TrajectoriesResult:
    """`latest` holds the time-varying Cox models, and `beyond_level` the tests from the `landmark`, in years.

    `methods` are all the study's, which settles their colours. `out_of_fold` were trained on the outcome.
    """

    trajectories: ByScore[Trajectory]
    latest: ByScore[Association]
    beyond_level: ByScore[Association]
    landmark: float | None
    methods: Scores
    out_of_fold: list[str]
    ids: pd.Series
    time_source: TimeSource | None
    event_name: str
    adjustment: str
    weighted: bool

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame([one.row() for one in self.trajectories.found]).assign(weighted=self.weighted)

    @property
    def distinct(self) -> list[tuple[SharedRow, Trajectory]]:
        """The trajectories, of which those of identical scores count once."""
        found = {one.name: one for one in self.trajectories.found}
        if not found:
            return []
        return [(row, found[row.name]) for row in shared_rows_in(self.table, self.methods)]

    @property
    def rates(self) -> pd.DataFrame:
        """A row for each person and score."""
        return pd.concat([one.rates(self.ids) for one in self.trajectories.found], ignore_index=True)


def follow_trajectories(cohort: Cohort, scores: Scores, landmark: float | None) -> TrajectoriesResult:
    assert cohort.person is not None
    people = People.of(cohort)
    trajectories: ByScore[Trajectory] = ByScore()
    for name, score in scores.items():
        trajectories.attempt(name, partial(_trajectory, score, people))

    latest: ByScore[Association] = ByScore()
    beyond_level: ByScore[Association] = ByScore()
    out_of_fold = []
    if cohort.follow_up is not None:
        followed = Followed.of(cohort)
        for name, score in scores.items():
            try:
                safe = at_visits_for_outcomes(score)
            except BacalcError as error:
                latest.failures[name] = str(error)
                continue
            if safe.widen > 1:
                out_of_fold.append(name)
            latest.attempt(name, partial(latest_score, name, safe, score.in_years, followed))
            if landmark is not None:
                beyond_level.attempt(name, partial(rate_beyond_level, name, safe, followed, landmark))
    return TrajectoriesResult(
        trajectories=trajectories,
        latest=latest,
        beyond_level=beyond_level,
        landmark=landmark,
        methods=scores,
        out_of_fold=out_of_fold,
        ids=cohort.person.cells,
        time_source=cohort.visits.time_source,
        event_name=people.event_name,
        adjustment=people.adjustment,
        weighted=people.weighted,
    )


def _trajectory(score: Score, everyone: People) -> Trajectory:
    visits = score.cohort.visits
    scored = at_visits(score)
    usable = np.ones(len(visits), bool) if everyone.weights is None else everyone.weights[visits.person] > 0
    series = Series.of(visits, scored.values, usable)
    people = everyone.take(series.members)
    held = series.capped()
    capped = Paths.of(held, people)
    plain: Paths | None = capped
    if held.visits_capped:
        plain = None
        with suppress(InputError):
            plain = Paths.of(series, people)
    imputed = int(np.count_nonzero(scored.imputed & usable))
    return Trajectory(score.name, score.unit, plain, capped, imputed, scored.is_out_of_fold)
