"""Holding extreme scores within limits, so that a few people cannot decide a model that is linear in the score."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bacalc_bench.support.arrays import Floats, Mask, has_two_values, straight_line
from bacalc_bench.support.errors import InputError

# The MAD of a normal distribution, times this, is its SD.
SD_PER_MAD = 1.4826
SDS_FROM_MEDIAN = 5
# No limit lies inside these quantiles, so that a lumpy score, whose MAD may be 0, survives.
INNERMOST_QUANTILES = (0.01, 0.99)
# A line is drawn anew if the extreme scores have tilted it so far that it multiplies the residual's MAD by this.
TOO_TILTED = 2
# A residual that passes its limit by less than this share of the score's size does so by rounding alone.
ROUNDING = 1e-11


class Capped(NamedTuple):
    """Scores that are held within limits, and whose scores that changed."""

    values: Floats
    changed: Mask

    @property
    def people_capped(self) -> int:
        return int(np.count_nonzero(self.changed))


@dataclass(frozen=True)
class Limits:
    """A line of the score on age, and the lowest and highest residual from it that a score may have.

    `lowest_finite` and `highest_finite` are the scores that an infinite one takes first. `is_redrawn` says that the
    line was drawn without the extreme scores, because they had tilted it too far.
    """

    intercept: float
    slope: float
    low: float
    high: float
    robust_sd: float
    lowest_finite: float
    highest_finite: float
    is_redrawn: bool = False

    @classmethod
    def of(cls, values: Floats, age: Floats) -> "Limits":
        """The limits that some people give. All have an age and a score.

        They are unweighted, also in a survey: a score's leverage comes from its place in the sample.
        """
        finite = values[np.isfinite(values)]
        if len(finite) == 0:
            raise InputError("nobody among these people has a finite score.")
        values = np.clip(values, finite.min(), finite.max())
        limits = cls._around(straight_line(age, values), values, age)
        if has_two_values(values):
            # Neither yes nor no is extreme, however rare one of them is.
            return replace(limits, low=-np.inf, high=np.inf)
        while True:
            ordinary = ~limits.apply(values, age).changed
            if ordinary.all():
                return limits
            redrawn = cls._around(straight_line(age[ordinary], values[ordinary]), values, age)
            if not 0 < TOO_TILTED * redrawn.robust_sd < limits.robust_sd:
                return limits
            limits = replace(redrawn, is_redrawn=True)

    @classmethod
    def _around(cls, line: tuple[float, float], values: Floats, age: Floats) -> "Limits":
        intercept, slope = line
        # NumPy finds several quantiles faster in values that are sorted first.
        residual = np.sort(values - intercept - slope * age)
        first_percentile, median, last_percentile = np.quantile(residual, np.insert(INNERMOST_QUANTILES, 1, 0.5))
        robust_sd = SD_PER_MAD * float(np.median(np.abs(residual - median)))
        return cls(
            intercept=intercept,
            slope=slope,
            low=min(median - SDS_FROM_MEDIAN * robust_sd, first_percentile),
            high=max(median + SDS_FROM_MEDIAN * robust_sd, last_percentile),
            robust_sd=robust_sd,
            lowest_finite=values.min(),
            highest_finite=values.max(),
        )

    def made_finite(self, values: Floats) -> Floats:
        """The scores, with the highest or lowest finite one in place of an infinite one."""
        return np.nan_to_num(values, nan=np.nan, posinf=self.highest_finite, neginf=self.lowest_finite)

    def apply(self, values: Floats, age: Floats) -> Capped:
        """Hold these or other people's scores within the limits. A missing score stays missing."""
        infinite = np.isinf(values)
        values = self.made_finite(values)
        expected = self.intercept + self.slope * age
        held = np.clip(values, expected + self.low, expected + self.high)
        beyond = np.abs(held - values) > ROUNDING * np.abs(expected)
        return Capped(np.where(beyond, held, values), changed=beyond | infinite)


def cap_extremes(values: Floats, age: Floats) -> Capped:
    """Hold the scores of the people in a model within the limits that those people give."""
    return Limits.of(values, age).apply(values, age)
