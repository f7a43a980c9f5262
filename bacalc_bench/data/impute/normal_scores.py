"""Each marker on a normal scale by its ranks, so that skew, outliers and units do not matter, and the way back."""

from statistics import NormalDist

import numpy as np

from bacalc_bench.support.arrays import Floats

# The scale is fixed at these shares of the people, and at the same places from the top. It stops short of the most
# extreme values, or a lymphocyte count that is merely high would be filled in as somebody's leukaemia.
LOWER_SHARES = np.array([NormalDist().cdf(z) for z in (-3, -2.5, -2, -1.5, -1, -0.5, 0)])
QUANTILES = 2 * len(LOWER_SHARES)


def quantiles_and_scores(x: Floats) -> tuple[Floats, Floats]:
    """Give some quantiles of each marker's known values, a row for each marker, and their normal scores."""
    quantiles = np.empty((x.shape[1], QUANTILES))
    shares = np.empty_like(quantiles)
    for position, column in enumerate(x.T):
        ordered = np.sort(column[~np.isnan(column)])
        last = len(ordered) - 1
        # Mirrored places give the same scale if the marker's sign is turned.
        lower = np.minimum(np.ceil(LOWER_SHARES * last).astype(int), last // 2)
        values = ordered[np.append(lower, last - lower[::-1])]
        below = np.searchsorted(ordered, values, side="left")
        up_to = np.searchsorted(ordered, values, side="right")
        quantiles[position] = values
        shares[position] = (below + up_to) / (2 * len(ordered))
    return quantiles, np.vectorize(NormalDist().inv_cdf)(shares)


def rescaled(x: Floats, source: Floats, target: Floats) -> Floats:
    """Take each marker from one scale to the other. A value past an end is held at that end, and a gap stays one."""
    result = np.empty(x.shape)
    for position, column in enumerate(x.T):
        result[:, position] = np.interp(column, source[position], target[position])
    return result
