"""A marker on a normal scale by its ranks, so that skew, outliers and units do not matter.

scikit-learn's QuantileTransformer does much the same, but it sends the extremes, and zeros that many share, to
±5.2 SD, where they would outweigh everyone else. `score` would also have to import it.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bacalc_bench.support.arrays import Floats

NORMAL = NormalDist()


class NormalScale(NamedTuple):
    """Some `quantiles` of a marker, and their normal `scores`. Between them the scale is straight, and beyond, flat."""

    quantiles: Floats
    scores: Floats


def lower_shares(farthest: float, steps: int) -> Floats:
    """The shares of a normal distribution below evenly spaced scores, from `farthest` SDs below its mean up to it."""
    return np.array([NORMAL.cdf(score) for score in np.linspace(-farthest, 0, steps + 1)])


def normal_scale(values: Floats, shares: Floats) -> NormalScale:
    """The scale of the known values, fixed at these `shares` of them from the bottom, and at the same from the top.

    So it is the same if the marker's sign is turned. Each quantile lies midway between two neighbouring values, short
    of the most extreme. Equal values share their middle rank, so a marker may be coarse, or a yes or no.
    """
    ordered = np.sort(values[~np.isnan(values)])
    last = len(ordered) - 1
    inner = np.minimum(np.ceil(shares * last).astype(int) + 1, (last + 1) // 2)
    outer = np.maximum(inner - 1, 0)
    from_bottom = (ordered[outer] + ordered[inner]) / 2
    from_top = (ordered[last - outer] + ordered[last - inner]) / 2
    quantiles = np.append(from_bottom, from_top[::-1])
    below = np.searchsorted(ordered, quantiles, side="left")
    up_to = np.searchsorted(ordered, quantiles, side="right")
    middle_ranks = (below + up_to) / (2 * len(ordered))
    return NormalScale(quantiles, np.array([NORMAL.inv_cdf(share) for share in middle_ranks.tolist()]))


def rescaled(x: Floats, source: Floats, target: Floats) -> Floats:
    """Take each column from one scale to the other, which have a row for each. A gap stays one."""
    result = np.empty(x.shape)
    for position, column in enumerate(x.T):
        result[:, position] = np.interp(column, source[position], target[position])
    return result
