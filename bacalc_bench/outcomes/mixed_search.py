"""Finding the mixed model's most likely covariance, freely or with the slopes' SD held at a value."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize

from bacalc_bench.outcomes.mixed_likelihood import Likelihood, OwnLines, Root
from bacalc_bench.support.arrays import Z95, Floats, straight_line
from bacalc_bench.support.errors import InputError

# Standardised values that vary by less than this vary by rounding alone.
ROUNDING = 1e-6
# A search ends at this gradient for each person; or, where rounding hides that, when a fresh one gains next to nothing.
FLAT = 3e-7
NO_GAIN = 1e-6
MOST_SEARCHES = 30
# No element of a root starts nearer to 0, where its gradient vanishes.
SMALLEST_START = 0.3


def starting_root(lines: OwnLines, has_slopes: bool) -> Root:
    """A rough start, from the spread about people's own lines and about parallel ones."""
    intercepts, slopes = lines.terms
    common_slope = np.average(slopes, weights=lines.time_squares)
    of_slopes = lines.time_squares @ (slopes - common_slope) ** 2
    if has_slopes:
        noise = lines.residual_squares.sum() / np.maximum(lines.visits - 2, 0).sum()
    else:
        noise = (lines.residual_squares.sum() + of_slopes) / (lines.visits - 1).sum()
    if noise < ROUNDING**2:
        raise InputError("everyone's values lie on a straight line in time, so they hold no noise to model.")
    levels = intercepts + (slopes - common_slope) * lines.mean_time
    if not has_slopes:
        return Root(slope=0.0, shared=0.0, own=max(levels.std() / np.sqrt(noise), SMALLEST_START))
    slope = max(np.sqrt(of_slopes / lines.time_squares.sum() / noise), SMALLEST_START)
    _, level_per_slope = straight_line(slopes, intercepts, lines.time_squares)
    own_parts = intercepts - level_per_slope * slopes
    own = np.sqrt(np.cov(own_parts, aweights=lines.time_squares) / noise)
    return Root(slope=slope, shared=level_per_slope * slope, own=max(own, SMALLEST_START))


def most_likely(lines: OwnLines, start: Root) -> Likelihood:
    """The REML fit. If the slopes' two elements start at 0, so does their gradient, and they stay there."""

    def deviance(elements: Floats) -> tuple[float, Floats]:
        likelihood = Likelihood(lines, Root(*elements))
        variance = likelihood.best_variance
        return likelihood.deviance(variance), likelihood.gradient(variance)

    return Likelihood(lines, Root(*_minimise(deviance, np.array(start), len(lines.visits), FLAT)))


def neighbours(best: Likelihood, step: float) -> list[Likelihood]:
    """The fits that lie `step` standard errors from the best, along each principal axis of the root's uncertainty."""
    centre = np.array(best.root)

    def gradient(elements: Floats) -> Floats:
        likelihood = Likelihood(best.lines, Root(*elements))
        return likelihood.gradient(likelihood.best_variance)

    hessian = optimize.approx_fprime(centre, gradient, 1e-6 * np.maximum(np.abs(centre), 1))
    # The deviance is twice the log likelihood.
    informations, axes = np.linalg.eigh((hessian + hessian.T) / 4)
    shifts = step * axes / np.sqrt(np.abs(informations))
    return [Likelihood(best.lines, Root(*(centre + shift))) for shift in shifts.T]


class HeldFit(NamedTuple):
    """The best fit with the slopes' SD held at some value, and its residual variance."""

    likelihood: Likelihood
    variance: float


class Profile:
    """The likelihood as a function of the slopes' SD, in standardised units."""

    def __init__(self, best: Likelihood) -> None:
        self.lines = best.lines
        self.lowest = best.deviance(best.best_variance)
        self.estimate = abs(best.root.slope) * np.sqrt(best.best_variance)
        without_slopes = most_likely(self.lines, starting_root(self.lines, has_slopes=False))
        self._fits = {
            0.0: HeldFit(without_slopes, without_slopes.best_variance),
            self.estimate: HeldFit(best, best.best_variance),
        }

    def fit_at(self, sd: float) -> HeldFit:
        if sd not in self._fits:
            nearest = min(self._fits, key=lambda known: abs(known - sd))
            self._fits[sd] = self._search(sd, self._fits[nearest])
        return self._fits[sd]

    def rise(self, sd: float) -> float:
        """How far the deviance lies above its lowest."""
        likelihood, variance = self.fit_at(sd)
        return max(likelihood.deviance(variance) - self.lowest, 0.0)

    def limit_between(self, one: float, other: float) -> float:
        """The SD that is just rejected at 5%. The root of the rise is nearly straight, so few steps find it."""
        tolerance = 1e-3 * abs(other - one) / max(np.sqrt(max(self.rise(one), self.rise(other))), 1)
        return optimize.brentq(lambda sd: np.sqrt(self.rise(sd)) - Z95, one, other, xtol=tolerance)

    def _search(self, sd: float, near: HeldFit) -> HeldFit:
        def fit_of(free: Floats) -> HeldFit:
            slope, _, _ = free
            return HeldFit(Likelihood(self.lines, Root(*free)), variance=(sd / slope) ** 2)

        def deviance(free: Floats) -> tuple[float, Floats]:
            """With the SD held, the root's slope settles the residual variance too."""
            likelihood, variance = fit_of(free)
            gradient = likelihood.gradient(variance)
            gradient[0] += 2 * (likelihood.sum_of_squares / variance - self.lines.degrees_of_freedom) / free[0]
            return likelihood.deviance(variance), gradient

        root = near.likelihood.root
        start = [sd / np.sqrt(near.variance), np.sign(root.slope) * root.shared, max(abs(root.own), SMALLEST_START)]
        people = len(self.lines.visits)
        # This leaves the deviance within about 0.001 of its minimum.
        return fit_of(_minimise(deviance, np.array(start), people, flat=min(0.003 / np.sqrt(people), 1e-4)))


def _minimise(deviance: Callable[[Floats], tuple[float, Floats]], start: Floats, people: int, flat: float) -> Floats:
    """BFGS on the inverse hyperbolic sines, which pass through 0 and yet span orders of magnitude like logarithms."""

    def per_person(position: Floats) -> tuple[float, Floats]:
        try:
            value, gradient = deviance(np.sinh(position))
        except np.linalg.LinAlgError:
            # The step went too far, and is shortened.
            value = np.inf
        if not np.isfinite(value):
            return np.inf, np.zeros(len(position))
        return value / people, gradient * np.cosh(position) / people

    position = np.arcsinh(start)
    lowest = np.inf
    with np.errstate(all="ignore"):
        for _ in range(MOST_SEARCHES):
            found = optimize.minimize(per_person, position, jac=True, method="BFGS", options={"gtol": flat})
            if np.isfinite(found.fun) and (found.success or people * (lowest - found.fun) < NO_GAIN):
                return np.sinh(found.x)
            position = found.x
            lowest = found.fun
    raise InputError("the mixed model did not converge.")
