"""Combining whichever blocks a person has into one age.

Out of fold, each block's reading is a straight line in age plus noise, and the blocks' noises are correlated. Those
few numbers give the best weights for any set of blocks, even for one that no training person had, which a
regression of age on the readings could not. The weighted readings are then set against the training people's ages,
by Bayes's rule.
"""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bacalc_bench.methods.stack.block import Readings
from bacalc_bench.support.arrays import Floats, Mask, correlation, straight_line

# The level, before Bonferroni's correction, at which a block must follow age to count.
LEVEL = 0.001
FEWEST_READINGS = 10
# The correlation of two blocks' noises is drawn towards 0, as if by this many more people.
PEOPLE_OF_PRIOR = 10
SMALLEST_EIGENVALUE = 0.01
SMALLEST_SD = 1e-6
# The training ages are kept as this many normal curves, each with this share of their SD.
AGE_CURVES = 40
CURVE_WIDTH = 0.15
POINTS_OF_AN_AVERAGE = 15


class Evidence(NamedTuple):
    """What each person's blocks say together: an age of `signal` / `precision`, whose variance is 1 / `precision`.

    It is kept in this form so that no evidence at all is simply two zeros.
    """

    signal: Floats
    precision: Floats


@dataclass(frozen=True)
class AgeDistribution:
    """The training people's ages, as an even mixture of normal curves with these `centres` and one `width`."""

    centres: Floats
    width: float

    @classmethod
    def of(cls, age: Floats) -> "AgeDistribution":
        centres = np.quantile(age, (np.arange(AGE_CURVES) + 0.5) / AGE_CURVES)
        return cls(centres, CURVE_WIDTH * float(age.std()))

    @property
    def variance(self) -> float:
        return float(self.centres.var() + self.width**2)

    def mean_given(self, evidence: Evidence) -> Floats:
        """The mean age of people with such evidence, which is the score."""
        signal = evidence.signal[:, None]
        precision = evidence.precision[:, None]
        damping = 1 + precision * self.width**2
        log_shares = (signal * self.centres - precision * self.centres**2 / 2) / damping
        shares = np.exp(log_shares - log_shares.max(axis=1, keepdims=True))
        mean_in_curve = (self.centres + signal * self.width**2) / damping
        return (shares * mean_in_curve).sum(axis=1) / shares.sum(axis=1)

    def excess(self, score: Floats, precision: Floats, age: Floats) -> Floats:
        """How far each score lies above the mean of those that people of that age get from equally good blocks."""
        points, weights = np.polynomial.hermite_e.hermegauss(POINTS_OF_AN_AVERAGE)
        excess = np.zeros(len(score))
        for point, weight in zip(points, weights / weights.sum(), strict=True):
            of_a_peer = Evidence(precision * age + point * np.sqrt(precision), precision)
            excess += weight * (score - self.mean_given(of_a_peer))
        return excess


@dataclass(frozen=True)
class Combiner:
    """Each block's line on age, the `covariance` of their noises, and how much of that is the `usual_gap_variance`."""

    intercepts: Floats
    slopes: Floats
    covariance: Floats
    usual_gap_variance: Floats

    @classmethod
    def fit(cls, readings: Readings, age: Floats) -> "Combiner":
        """From out-of-fold readings, with a column for each block. Each must follow age."""
        blocks = readings.age.shape[1]
        intercepts = np.empty(blocks)
        slopes = np.empty(blocks)
        usual_gap_variance = np.empty(blocks)
        for block, reading in enumerate(readings.age.T):
            rows = ~np.isnan(reading)
            intercepts[block], slopes[block] = straight_line(age[rows], reading[rows])
            usual_gap_variance[block] = np.median(readings.gap_variance[rows, block])
        residuals = readings.age - intercepts - slopes * age[:, None]
        return cls(intercepts, slopes, _covariance_with_gaps(residuals), usual_gap_variance)

    def weights(self, has_block: Mask, extra_variance: Floats) -> Floats:
        """The weights, none negative, that give the blocks which one person has the most precise sum."""
        from scipy.optimize import nnls

        weights = np.zeros(len(self.slopes))
        if has_block.any():
            covariance = (self.covariance + np.diag(extra_variance))[np.ix_(has_block, has_block)]
            root = np.linalg.cholesky(covariance)
            weights[has_block] = nnls(root.T, np.linalg.solve(root, self.slopes[has_block]))[0]
        return weights

    def evidence(self, readings: Readings) -> Evidence:
        """Weigh each person's readings. The weights are found once for all who have the same blocks and gaps."""
        has_block = ~np.isnan(readings.age)
        extra_variance = np.maximum(readings.gap_variance - self.usual_gap_variance, 0)
        variances = np.where(has_block, extra_variance, np.inf)
        cases, case_of_row = np.unique(variances, axis=0, return_inverse=True)
        weights_of_case = [self.weights(np.isfinite(case), np.nan_to_num(case, posinf=0)) for case in cases]
        weights = np.array(weights_of_case)[case_of_row.ravel()]
        signal = np.nansum(weights * (readings.age - self.intercepts), axis=1)
        return Evidence(signal, precision=(weights * self.slopes).sum(axis=1))


def follows_age(reading: Floats, age: Floats, markers: int) -> bool:
    """Whether a block's out-of-fold readings rise with age beyond chance.

    A marker that follows age by luck can be selected in every fold, and then seems to predict it. So the readings
    must do better than the luckiest of so many `markers` could.
    """
    rows = ~np.isnan(reading)
    people = np.count_nonzero(rows)
    if people < FEWEST_READINGS:
        return False
    r = correlation(reading[rows], age[rows])
    standard_errors = -NormalDist().inv_cdf(LEVEL / 2 / markers)
    return bool(r * np.sqrt(people - 2) > standard_errors * np.sqrt(1 - r**2))


def _covariance_with_gaps(residuals: Floats) -> Floats:
    """Each pair of blocks is judged by the people who have both."""
    is_known = (~np.isnan(residuals)).astype(float)
    sds = np.maximum(np.sqrt(np.nanmean(residuals**2, axis=0)), SMALLEST_SD)
    standardised = np.nan_to_num(residuals / sds)
    correlations = standardised.T @ standardised / (is_known.T @ is_known + PEOPLE_OF_PRIOR)
    np.fill_diagonal(correlations, 1)
    # Correlations from different people can contradict one another, and would then give a negative variance.
    eigenvalues, vectors = np.linalg.eigh(correlations)
    correlations = (vectors * np.maximum(eigenvalues, SMALLEST_EIGENVALUE)) @ vectors.T
    return correlations * np.outer(sds, sds)
