"""A marker as the normal score of its rank, and the spline terms of such a score.

Every marker has the same distribution on that scale, so one table of terms serves them all, and no value has leverage.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import special

from bacalc_bench.support.arrays import Floats, Integers

# Too few people lie beyond this share at either end to show where a curve goes, so it is flat there.
TAIL = 0.005
HIGHEST_SCORE = float(-special.ndtri(TAIL))
# In fitting, a normal score is rounded to one of these levels, which moves it by 0.01 SD at most.
LEVELS = np.linspace(-HIGHEST_SCORE, HIGHEST_SCORE, 257)
LEVELS_PER_KNOT = 4
BENDS = 6
# The bends are independent of one another among people whose scores have this SD. It is above 1 because the people
# who die lie farther out than the rest.
SPREAD = 1.5


@cache
def spline_terms() -> Floats:
    """A row for each of `LEVELS`: the score itself, and then the bends of a cubic smoothing spline, smoothest first.

    The bends are the leading eigenfunctions of the spline's kernel, as in Wood's thin plate regression splines. They
    are scaled so that the sum of their squared coefficients measures a curve's roughness.
    """
    weights = np.exp(-((LEVELS / SPREAD) ** 2) / 2)
    root_weights = np.sqrt(weights / weights.sum())[:, np.newaxis]
    lines, _ = np.linalg.qr(root_weights * np.vander(LEVELS, 2))
    without_lines = np.eye(len(LEVELS)) - lines @ lines.T
    kernel = root_weights * np.abs(LEVELS[:, np.newaxis] - LEVELS) ** 3 * root_weights.T
    variances, shapes = np.linalg.eigh(without_lines @ kernel @ without_lines)
    largest = np.argsort(-variances)[:BENDS]
    bends = shapes[:, largest] / root_weights * np.sqrt(variances[largest] / variances.max())
    return np.column_stack([LEVELS, bends])


class Places(NamedTuple):
    """Where values lie among knots: the knot below each, and the share of the way from there to the next."""

    below: Integers
    share: Floats

    @classmethod
    def of(cls, values: Floats, knots: Floats, flat_beyond: bool) -> "Places":
        if flat_beyond:
            values = np.clip(values, knots[0], knots[-1])
        below = np.searchsorted(knots[1:-1], values)
        return cls(below, (values - knots.take(below)) / np.diff(knots).take(below))

    def read(self, at_knots: Floats) -> Floats:
        """Each value's height on the broken line that has these heights at the knots."""
        return at_knots.take(self.below) + self.share * np.diff(at_knots).take(self.below)

    def gather(self, weights: Floats, knots: int) -> Floats:
        """Share each value's weight between the knots on either side of it."""
        upwards = weights * self.share
        return np.bincount(self.below, weights - upwards, knots) + np.bincount(self.below + 1, upwards, knots)


@dataclass(frozen=True)
class NormalScale:
    """A marker's `knots`, which are quantiles in its own unit, and the position in `LEVELS` of each."""

    knots: Floats
    levels: Integers

    @classmethod
    def of(cls, values: Floats) -> "NormalScale":
        """Equal values share their middle rank, so a marker may be coarse, or a yes or no."""
        distinct, counts = np.unique(values, return_counts=True)
        scores = special.ndtri((np.cumsum(counts) - counts / 2) / len(values))
        knots = np.unique(np.interp(LEVELS[::LEVELS_PER_KNOT], scores, distinct))
        if len(knots) == 1:
            # A constant has no curve, but a line needs two ends.
            knots = np.append(knots, knots[0] + max(abs(knots[0]), 1))
        positions = np.interp(np.interp(knots, distinct, scores), LEVELS, np.arange(len(LEVELS)))
        return cls(knots, np.rint(positions).astype(int))

    def level_of(self, values: Floats) -> Integers:
        """The position in `LEVELS` of each value."""
        positions = np.interp(values, self.knots, self.levels)
        # A value that lies midway between two levels, as whole numbers can, must not be left to rounding error.
        return np.rint(positions.round(6)).astype(int)
