"""The outcome against a score that changes: its latest value, and its rate beyond its level."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bacalc_bench.analyses.trajectories.series import Series
from bacalc_bench.data.all_visits import Visits
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.follow_up import MONTHS_PER
from bacalc_bench.data.visit_follow_up import exit_years
from bacalc_bench.outcomes.adjusted import NO_EFFECT, Effect, Spread, adjusted_cox
from bacalc_bench.outcomes.people import People, spread
from bacalc_bench.outcomes.time_varying import DECIMALS_OF_A_YEAR, fit_time_varying, split_follow_up
from bacalc_bench.scoring.at_visits import VisitScores
from bacalc_bench.support.arrays import Floats, straight_line
from bacalc_bench.support.errors import InputError

RATE = "the rate"
LEVEL = "the level"


class Followed(NamedTuple):
    """A cohort's people and visits, and the time since entry at which each person's follow-up ends."""

    people: People
    visits: Visits
    exits: Floats

    @classmethod
    def of(cls, cohort: Cohort) -> "Followed":
        return cls(People.of(cohort), cohort.visits, np.round(exit_years(cohort), DECIMALS_OF_A_YEAR))

    @property
    def years(self) -> Floats:
        """The visits' times, rounded like the `exits`."""
        assert self.visits.years is not None
        return np.round(self.visits.years, DECIMALS_OF_A_YEAR)


@dataclass(frozen=True)
class Association:
    """An effect on the hazard, with the score as it is and with its extremes capped, and whom it rests on.

    Where wild values keep the model of the plain score from converging, `plain` is blank.
    """

    name: str
    people: int
    visits: int
    events: int
    plain: Effect
    capped: Effect
    visits_capped: int

    def row(self) -> dict[str, object]:
        counts = {"method": self.name, "n": self.people, "visits": self.visits, "deaths": self.events}
        return counts | self.plain.columns() | self.capped.columns("capped_") | {"visits_capped": self.visits_capped}


def landmark_in_years(cohort: Cohort, landmark: float | None) -> float | None:
    """The study's landmark, which is refused if it leaves nothing before it or after it."""
    if landmark is None:
        return None
    unit = cohort.roles.time_unit
    if cohort.follow_up is None or unit is None:
        raise InputError(
            "--landmark tests the rate of ageing against an outcome. Give --time, --time-unit and --event."
        )
    years = round(landmark * MONTHS_PER[unit] / 12, DECIMALS_OF_A_YEAR)
    followed = Followed.of(cohort)
    if not ((followed.years <= years) & ~followed.visits.is_first).any():
        raise InputError(f"Nobody has a second visit by the landmark of {landmark:g} {unit}. Choose a later one.")
    if not ((followed.exits > years) & (followed.people.event == 1)).any():
        raise InputError(f"Nobody has the event after the landmark of {landmark:g} {unit}. Choose an earlier one.")
    return years


def latest_score(name: str, scores: VisitScores, in_years: bool, followed: Followed) -> Association:
    """The time-varying Cox model. It carries the acceleration forward, since an age would go stale between visits."""
    visits = followed.visits
    usable = followed.people.followed()[visits.person] & (followed.years < followed.exits[visits.person])
    series = Series.of(visits, scores.measure, usable)
    people = followed.people.take(series.members)
    intervals = split_follow_up(series.person, series.years, followed.exits[series.members])

    def effect_of(version: Series) -> Effect:
        fit = fit_time_varying(version.values, intervals, people)
        sds = Spread.of(version.values[version.first], people)
        return Effect(fit.coefficients[0], fit.errors[0] * scores.widen, sds, in_years)

    return _plain_and_capped(name, series, people, effect_of)


def rate_beyond_level(name: str, scores: VisitScores, followed: Followed, landmark: float) -> Association:
    """From the landmark on, the effect of the rate before it, among people of one fitted level at the landmark.

    Adjusting for the first visit instead would credit the rate with the level that it has led to.
    """
    visits = followed.visits
    at_risk = followed.people.followed() & (followed.exits > landmark)
    series = Series.of(visits, scores.measure, at_risk[visits.person] & (followed.years <= landmark))
    people = replace(followed.people, months=12 * (followed.exits - landmark)).take(series.members)

    def effect_of(version: Series) -> Effect:
        paths = _beyond_covariates(version, people).fit(people.design)
        if not paths.has_slopes:
            raise InputError("two visits before the landmark cannot tell a person's rate from noise; it takes three.")
        if paths.is_singular:
            raise InputError("the visits before the landmark show no differences in rate beyond those in level.")
        rates = paths.slopes
        levels = paths.values_at(landmark)
        fit = adjusted_cox({RATE: rates, LEVEL: levels}, people)
        _, rate_per_level = straight_line(levels, rates, people.weights)
        sds = Spread(spread(rates, people.weights), spread(rates - rate_per_level * levels, people.weights))
        # An error in the fitted levels that goes with the rates lends them some of the level's effect.
        terms = np.column_stack([rates, levels, np.ones(len(rates))])
        with_rates = np.linalg.lstsq(terms, paths.doubts_about_values_at(landmark).T)[0][0]
        error = np.hypot(fit.errors[0], fit.coefficients[1] * np.linalg.norm(with_rates))
        return Effect(fit.coefficients[0], error * scores.widen, sds, in_years=False)

    return _plain_and_capped(name, series, people, effect_of)


def _beyond_covariates(series: Series, people: People) -> Series:
    """The values less the path that the covariates predict.

    Left in, age would pass for a true difference between people, so that the fitted levels would keep too much noise.
    The rate shares that noise, and in a large cohort would then seem to have an effect where it has none.
    """
    at_entry = np.column_stack([np.ones(len(series.members)), *people.varying_covariates().values()])[series.person]
    predictors = np.hstack([at_entry, at_entry * series.years[:, np.newaxis]])
    root_weights = np.ones(len(predictors)) if people.weights is None else np.sqrt(people.weights[series.person])
    coefficients, *_ = np.linalg.lstsq(predictors * root_weights[:, np.newaxis], series.values * root_weights)
    return replace(series, values=series.values - predictors @ coefficients)


def _plain_and_capped(name: str, series: Series, people: People, effect_of: Callable[[Series], Effect]) -> Association:
    held = series.capped()
    capped = effect_of(held)
    plain = capped
    if held.visits_capped:
        plain = NO_EFFECT
        with suppress(InputError):
            plain = effect_of(series)
    return Association(
        name=name,
        people=len(series.members),
        visits=len(series.values),
        events=int(people.event.sum()),
        plain=plain,
        capped=capped,
        visits_capped=held.visits_capped,
    )
