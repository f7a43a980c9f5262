"""A marker as the normal score of its rank, and the spline terms of such a score.

Every marker has the same distribution on that scale, so one table of terms serves them all, and no value has leverage.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.normal_scores import NORMAL, lower_shares, normal_scale

# Too few people lie beyond this share at either end to show where a curve goes, so it is flat there.
TAIL = 0.005
HIGHEST_SCORE = -NORMAL.inv_cdf(TAIL)
# In fitting, a normal score is rounded to one of these levels, which moves it by 0.01 SD at most.
LEVELS = np.linspace(-HIGHEST_SCORE, HIGHEST_SCORE, 257)
KNOT_SHARES = lower_shares(HIGHEST_SCORE, steps=24)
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


@dataclass(frozen=True)
class Knots:
    """A marker's distinct quantiles, which are `values` in its own unit, and the position in `LEVELS` of each."""

    values: Floats
    levels: Integers

    @classmethod
    def of(cls, marker: Floats) -> "Knots":
        scale = normal_scale(marker, KNOT_SHARES)
        values = np.unique(scale.quantiles)
        if len(values) == 1:
            # A constant has no curve, but a line needs two ends.
            values = np.append(values, values[0] + max(abs(values[0]), 1))
        positions = np.interp(np.interp(values, *scale), LEVELS, np.arange(len(LEVELS)))
        return cls(values, np.rint(positions).astype(int))

    def level_of(self, marker: Floats) -> Integers:
        """The position in `LEVELS` of each of a marker's values."""
        positions = np.interp(marker, self.values, self.levels)
        # A value that lies midway between two levels, as whole numbers can, must not be left to rounding error.
        return np.rint(positions.round(6)).astype(int)
