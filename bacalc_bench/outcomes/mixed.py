"""The mixed model of a value over time, with a random intercept and slope for each person, by REML.

Written here because statsmodels' MixedLM takes minutes on a few thousand people, and has no survey weights. The tests
hold it to R's nlme and lme4. Under a design, each person's part of the likelihood is weighted.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.mixed_likelihood import Likelihood, OwnLines, Root
from bacalc_bench.outcomes.mixed_search import Profile, most_likely, neighbours, starting_root
from bacalc_bench.support.arrays import Z95, Floats, Integers
from bacalc_bench.support.errors import InputError

FEWEST_PEOPLE = 5
# A line passes through any two visits, so only further ones can tell people's slopes from noise.
FEWEST_FURTHER_VISITS = 3
# A random term whose SD is below this share of the residual SD has none: the fit is on the boundary.
SINGULAR = 1e-3
# A share of a standard error over which fitted values change in a straight line.
SMALL_STEP = 0.01
# The search for the upper limit of the slopes' SD doubles it at most this often.
MOST_DOUBLINGS = 30


class Scale(NamedTuple):
    """The means and SDs by which time and the values were standardised."""

    time_mean: float
    time_sd: float
    value_mean: float
    value_sd: float

    @property
    def of_slopes(self) -> float:
        return self.value_sd / self.time_sd

    def terms_at(self, time: float) -> Floats:
        """What turns a standardised intercept and slope into the distance from the mean value at a time."""
        return self.value_sd * np.array([1, (time - self.time_mean) / self.time_sd])


class SlopeSpread(NamedTuple):
    """The 95% interval of the slopes' SD, the p-value for any spread, and each slope's error if `high` is true."""

    low: float
    high: float
    p: float
    errors_at_high: Floats


@dataclass(frozen=True)
class MixedFit:
    """A fitted model, in the units of the data. Arrays have one value for each person.

    Without `has_slopes`, the visits could not tell people's slopes from noise, and only the intercept is random.
    """

    likelihood: Likelihood
    scale: Scale
    has_slopes: bool
    design: Design | None

    @property
    def intercept(self) -> float:
        """The mean value at time 0."""
        return float(self.scale.value_mean + self.scale.terms_at(0) @ self.likelihood.fixed)

    @property
    def slope(self) -> float:
        return float(self.scale.of_slopes * self.likelihood.fixed[1])

    @property
    def slope_error(self) -> float:
        """The mean slope's standard error: design-based, or else robust if slopes that may differ are not modelled."""
        likelihood = self.likelihood
        influence = likelihood.fixed_covariance[1] @ likelihood.residuals * likelihood.lines.weights
        if self.design is not None:
            variance = self.design.covariance(influence[np.newaxis])[0, 0]
        elif self.has_slopes:
            variance = likelihood.best_variance * likelihood.fixed_covariance[1, 1]
        else:
            variance = influence @ influence * self.seen_again / (self.seen_again - 1)
        return float(self.scale.of_slopes * np.sqrt(variance))

    @property
    def seen_again(self) -> int:
        return int(np.count_nonzero(self.likelihood.lines.visits > 1))

    @property
    def degrees_of_freedom(self) -> int:
        """Those of the mean slope."""
        if self.design is None:
            return self.seen_again - 1
        return min(self.seen_again - 1, self.design.degrees_of_freedom)

    @property
    def residual_sd(self) -> float:
        return float(self.scale.value_sd * np.sqrt(self.likelihood.best_variance))

    @property
    def covariance(self) -> Floats:
        """That of people's values at time 0 and their slopes."""
        to_own_units = np.array([self.scale.terms_at(0), [0, self.scale.of_slopes]])
        return self.likelihood.best_variance * to_own_units @ self.likelihood.root.covariance @ to_own_units.T

    @property
    def intercept_sd(self) -> float:
        return float(np.sqrt(self.covariance[0, 0]))

    @property
    def slope_sd(self) -> float:
        return float(np.sqrt(self.covariance[1, 1])) if self.has_slopes else np.nan

    @property
    def correlation(self) -> float:
        """That of intercepts and slopes, or NaN if either does not vary."""
        product = self.intercept_sd * self.slope_sd
        return float(np.clip(self.covariance[0, 1] / product, -1, 1)) if product > 0 else np.nan

    @property
    def is_singular(self) -> bool:
        """Whether the fit is on the boundary: the slopes do not vary, or follow wholly from the intercepts."""
        return self.has_slopes and bool(np.linalg.svd(self.likelihood.root.factor, compute_uv=False)[-1] < SINGULAR)

    @cached_property
    def _own_terms(self) -> Floats:
        likelihood = self.likelihood
        return likelihood.fixed[:, np.newaxis] + likelihood.root.covariance @ likelihood.residuals

    @property
    def slopes(self) -> Floats:
        """Each person's slope, shrunken towards the mean as far as their visits leave it uncertain."""
        return self.scale.of_slopes * self._own_terms[1]

    @property
    def slope_errors(self) -> Floats:
        """The standard error of each of the `slopes`."""
        return _slope_errors(self.likelihood, self.likelihood.best_variance, self.scale)

    @property
    def seen_slopes(self) -> Floats:
        """The least-squares slope through each person's own visits, or NaN for someone seen once."""
        lines = self.likelihood.lines
        return np.where(lines.time_squares > 0, self.scale.of_slopes * lines.terms[1], np.nan)

    def values_at(self, time: float) -> Floats:
        """Each person's fitted value at a time."""
        return self.scale.value_mean + self.scale.terms_at(time) @ self._own_terms

    def doubts_about_values_at(self, time: float) -> Floats:
        """How the fitted values move with one standard error of the estimated covariance, in three independent ways."""
        values = self.values_at(time)
        nearby = [replace(self, likelihood=likelihood) for likelihood in neighbours(self.likelihood, SMALL_STEP)]
        return np.array([fit.values_at(time) - values for fit in nearby]) / SMALL_STEP

    def slope_spread(self) -> SlopeSpread:
        """Profile the likelihood, which unlike a standard error stays valid near an SD of 0."""
        profile = Profile(self.likelihood)
        estimate = profile.estimate
        against_none = profile.rise(0.0)
        # On the boundary the statistic is an even mixture of chi-squares (Stram and Lee, 1994).
        p = float(np.mean(special.chdtrc([1, 2], against_none)))
        low = profile.limit_between(0.0, estimate) if p < 0.05 else 0.0
        beyond = estimate + (estimate - low if low else self.slope_error / self.scale.of_slopes)
        for _ in range(MOST_DOUBLINGS):
            if profile.rise(beyond) > Z95**2:
                high = profile.limit_between(estimate, beyond)
                errors = _slope_errors(*profile.fit_at(high), self.scale)
                return SlopeSpread(low * self.scale.of_slopes, high * self.scale.of_slopes, p, errors)
            beyond += beyond - estimate
        return SlopeSpread(low * self.scale.of_slopes, np.inf, p, np.full(len(self.slopes), np.nan))


def fit_mixed(person: Integers, time: Floats, values: Floats, design: Design | None = None) -> MixedFit:
    """Fit the model to finite values. People are numbered from 0 without a gap, and a design has a row for each."""
    visits = np.bincount(person)
    seen_again = np.count_nonzero(visits > 1)
    if seen_again < FEWEST_PEOPLE:
        raise InputError(f"{seen_again} people have a score at two visits, and it takes {FEWEST_PEOPLE}.")
    if not _varies_within_people(person, time):
        raise InputError("no time passes between anyone's visits.")
    if not _varies_within_people(person, values):
        raise InputError("nobody's value differs between their visits, so it seems to have been measured only once.")

    weights = np.ones(len(visits)) if design is None else design.weights / design.weights.mean()
    scale = Scale(time.mean(), time.std(), values.mean(), values.std())
    standard_time = (time - scale.time_mean) / scale.time_sd
    lines = OwnLines.of(person, standard_time, (values - scale.value_mean) / scale.value_sd, weights)
    has_slopes = bool(np.maximum(visits - 2, 0).sum() >= FEWEST_FURTHER_VISITS)
    likelihood = most_likely(lines, starting_root(lines, has_slopes))
    root = likelihood.root
    if has_slopes and abs(root.slope) < SINGULAR:
        likelihood = Likelihood(lines, Root(slope=0.0, shared=0.0, own=np.hypot(root.shared, root.own)))
    return MixedFit(likelihood, scale, has_slopes, design)


def _varies_within_people(person: Integers, values: Floats) -> bool:
    one_of_each = np.empty(person.max() + 1)
    one_of_each[person] = values
    return bool((values != one_of_each[person]).any())


def _slope_errors(likelihood: Likelihood, variance: float, scale: Scale) -> Floats:
    return scale.of_slopes * np.sqrt(variance * likelihood.slope_variances())
