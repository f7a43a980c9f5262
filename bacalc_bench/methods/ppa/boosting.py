"""XGBoost with the PPA paper's age-balanced objective."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bacalc_bench.methods.age_means import age_windows, mean_by_age, whole_years
from bacalc_bench.support.arrays import Floats

if TYPE_CHECKING:
    from xgboost import Booster

BINS = 64
# Between two neighbouring values, but off the middle, where a new value with one more decimal would fall.
CUT_POSITION = 0.381966
TREES_AT_ONCE = 20

Singles = NDArray[np.float32]
# People by variables, in either precision: XGBoost reads them in single.
Predictors = NDArray[np.floating]
# From the predictions and XGBoost's training matrix to each person's gradient and second derivative of the loss.
Objective = Callable[[np.ndarray, object], tuple[Floats, Singles]]


@dataclass(frozen=True)
class Binning:
    """Each marker turned to rise with age and cut at its quantiles, so that no unit or sign can change a tree."""

    signs: Floats
    cuts: list[Floats]

    @classmethod
    def fit(cls, x: Floats, age: Floats) -> "Binning":
        """Find each marker's direction and cuts from its known values."""
        signs = []
        cuts = []
        for column in x.T:
            known = ~np.isnan(column)
            values = column[known]
            sign = -1.0 if _falls_with_age(values, age[known]) else 1.0
            signs.append(sign)
            cuts.append(_quantile_cuts(sign * values))
        return cls(np.array(signs), cuts)

    def apply(self, x: Floats) -> Singles:
        """Replace each value by the number of its bin. Gaps stay gaps."""
        bins = np.empty(x.shape, np.float32)
        for position, (column, sign, cuts) in enumerate(zip(x.T, self.signs, self.cuts, strict=True)):
            bin_numbers = np.searchsorted(cuts, sign * column)
            bins[:, position] = np.where(np.isnan(column), np.nan, bin_numbers)
        return bins


def _falls_with_age(values: Floats, age: Floats) -> bool:
    if len(values) == 0:
        return False
    return bool((values - values.mean()) @ age < 0)


def _quantile_cuts(values: Floats) -> Floats:
    """Place cuts between distinct values, so that the bins hold about equally many people."""
    distinct, counts = np.unique(values, return_counts=True)
    quantile_ranks = np.arange(1, BINS) * len(values) / BINS
    positions = np.unique(np.searchsorted(np.cumsum(counts), quantile_ranks))
    positions = positions[positions < len(distinct) - 1]  # No cut can follow the largest value.
    below = distinct[positions]
    above = distinct[positions + 1]
    return below + CUT_POSITION * (above - below)


@dataclass(frozen=True)
class Boosting:
    """XGBoost's settings. Those left as None grow with the number of training rows."""

    trees: int | None = None
    depth: int = 8
    learning_rate: float = 0.035
    l2: float | None = None
    column_share: float = 0.25
    balanced: bool = True

    def train(self, x: Predictors, age: Floats, seed: int, threads: int = 1) -> "Booster":
        """Grow trees that predict age.

        `threads` is fixed by the caller, never by the machine, because it moves the last bits of the sums.
        """
        import xgboost

        people = len(age)
        settings = {
            "base_score": float(age.mean()),
            "max_depth": self.depth,
            "eta": self.learning_rate,
            "reg_lambda": people / 300 if self.l2 is None else self.l2,
            "colsample_bynode": self.column_share,
            "min_child_weight": 10,
            "max_bin": BINS + 1,
            "seed": seed,
            "nthread": threads,
        }
        matrix = xgboost.QuantileDMatrix(x, age, max_bin=BINS + 1, nthread=threads)
        trees = self.trees if self.trees else int(np.clip(people / 35, 150, 1200))
        objective = age_balanced(age) if self.balanced else None
        return xgboost.train(settings, matrix, num_boost_round=trees, obj=objective)


def age_balanced(age: Floats) -> Objective:
    """Make the paper's equation 1, in which each residual is weighted by how wrong its age is on average.

    As printed it divides by the overall mean residual, which tends to 0, and so diverges. The divisor here is
    the mean over the ages of their absolute mean residuals.
    """
    years = whole_years(age)
    years_present = np.unique(years)
    windows = age_windows(years).astype(float)
    second_derivatives = np.ones(len(age), np.float32)

    def objective(predicted: np.ndarray, _: object) -> tuple[Floats, Singles]:
        residuals = predicted - age
        bias_by_age = np.abs(mean_by_age(residuals, years, windows))
        mean_bias = bias_by_age[years_present].mean()
        if mean_bias > 1e-12:
            weight_by_age = bias_by_age / mean_bias
            return residuals * weight_by_age[years], second_derivatives
        return residuals, second_derivatives

    return objective


def predict(booster: "Booster", x: Predictors) -> Floats:
    """Predict age by adding up a few trees at a time.

    XGBoost adds in single precision, which over a thousand trees is off by 0.0002 years.
    """
    total = np.zeros(len(x))
    if len(x) == 0:
        return total
    trees = booster.num_boosted_rounds()
    for start in range(0, trees, TREES_AT_ONCE):
        stop = min(start + TREES_AT_ONCE, trees)
        # Without a margin XGBoost starts from the mean age, which must be counted only once.
        margin = None if start == 0 else np.zeros(len(x), np.float32)
        total += booster.inplace_predict(x, iteration_range=(start, stop), base_margin=margin)
    return total
