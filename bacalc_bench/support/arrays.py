"""Names for the array types, and the small numerical helpers that several stages share."""

import hashlib

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Integers = NDArray[np.integer]

# The normal quantile for a two-sided 95% interval.
Z95 = 1.959963984540054


def fingerprint(*arrays: Floats) -> str:
    """SHA-256 of the shapes and values, whatever the memory layout or the bits of a NaN."""
    digest = hashlib.sha256()
    for array in arrays:
        values = np.asarray(array, dtype="<f8")
        digest.update(repr(values.shape).encode())
        for column in np.atleast_2d(values.T):
            # Adding 0 turns −0 into 0, and every NaN is replaced by the same one.
            canonical = np.where(np.isnan(column), np.nan, column + 0.0)
            digest.update(canonical.tobytes())
    return digest.hexdigest()


def correlation(a: Floats, b: Floats) -> float:
    """Pearson's r for inner loops and for `verify`; NaN where either side is constant.

    The tables of agreement use pingouin. This takes 0.01 ms for 3,000 pairs where pingouin takes 0.1 ms, and it
    needs no import of pingouin and SciPy, which takes longer than a whole verification.
    """
    a_centred = a - a.mean()
    b_centred = b - b.mean()
    scale = np.sqrt((a_centred @ a_centred) * (b_centred @ b_centred))
    if scale > 0:
        return float(np.clip(a_centred @ b_centred / scale, -1, 1))
    return np.nan


def straight_line(x: Floats, y: Floats, weights: Floats | None = None) -> tuple[float, float]:
    """Least-squares intercept and slope of y on x; the slope is 0 where x is constant."""
    x_mean = np.average(x, weights=weights)
    y_mean = np.average(y, weights=weights)
    x_centred = x - x_mean
    x_weighted = x_centred if weights is None else x_centred * weights
    sum_of_squares = x_weighted @ x_centred
    slope = 0.0
    if sum_of_squares > 0:
        slope = float(x_weighted @ (y - y_mean) / sum_of_squares)
    return float(y_mean - slope * x_mean), slope


def midranks(values: Floats) -> Floats:
    """Ranks from 1, tied values sharing their mean. Importing scipy.stats for this would take 0.7 s."""
    _, distinct_number, counts = np.unique(values, return_inverse=True, return_counts=True)
    highest_ranks = np.cumsum(counts)
    mean_ranks = highest_ranks - (counts - 1) / 2
    return mean_ranks[distinct_number]


def quantile_classes(values: Floats, classes: int, weights: Floats | None = None) -> Integers:
    """Each value's quantile class, from 0: its quartile if `classes` is 4. Equal values share a class."""
    shares = np.arange(1, classes) / classes
    if weights is None:
        # NumPy finds several quantiles three times faster in values that are sorted first.
        cut_points = np.quantile(np.sort(values), shares)
    else:
        cut_points = np.quantile(values, shares, weights=weights, method="inverted_cdf")
    # With so few cut points, a pass for each is faster than a binary search for each value.
    class_numbers = np.zeros(len(values), dtype=int)
    for cut_point in cut_points:
        class_numbers += values > cut_point
    return class_numbers


def fold_numbers(rows: int, folds: int, seed: int) -> Integers:
    """Deal rows at random into folds of equal size."""
    return np.random.default_rng(seed).permutation(rows) % folds


def has_two_values(values: Floats) -> bool:
    """Whether the values take no more than two different numbers, as those of yes and no do."""
    return bool(((values == values.min()) | (values == values.max())).all())


def dependent_columns(covariance: Floats, names: tuple[str, ...] | list[str]) -> list[str]:
    """The columns that are constant or that are linear combinations of one another."""
    sds = np.sqrt(np.maximum(np.diag(covariance), 0))
    involved = sds == 0
    if not involved.any():
        # A principal component without variance is a linear relation among the columns that load on it.
        variances, loadings = np.linalg.eigh(covariance / np.outer(sds, sds))
        relations = loadings[:, variances < 1e-10]
        involved = (np.abs(relations) > 1e-4).any(axis=1)
    return [name for name, flagged in zip(names, involved, strict=True) if flagged]


def effective_scale(weights: Floats) -> float:
    """The factor that makes sampling weights add up to the number of equally weighted people that they are worth."""
    return float(weights.sum() / (weights @ weights))
