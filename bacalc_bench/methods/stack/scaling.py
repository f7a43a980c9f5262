"""One scale for every marker: the normal score of its rank among the training people.

Units, skew and outliers then have no say. scikit-learn's QuantileTransformer does much the same, but it sends tied
zeros and the extremes to ±5.2 SD, where they would outweigh everyone else, and `score` would have to import it.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from bacalc_bench.support.arrays import Floats, Integers

# A marker is described by its quantiles at these normal scores. Between them the scale is straight, and beyond, flat.
NORMAL_SCORES = np.linspace(-2.5, 2.5, 11)
SHARES = np.array([NormalDist().cdf(score) for score in NORMAL_SCORES])
FEWEST_VALUES = 10


@dataclass(frozen=True)
class Scaling:
    """For some `columns` of a sample: a row of `quantiles` each, and the `mean` and `sd` of the normal scores."""

    columns: Integers
    quantiles: Floats
    mean: Floats
    sd: Floats

    @classmethod
    def fit(cls, x: Floats, columns: Integers) -> "Scaling":
        """The scales of those `columns` of `x` that vary. Nobody's age is looked at."""
        varying = []
        quantiles = []
        means = []
        sds = []
        for column in columns:
            values = x[:, column]
            in_order = np.sort(values[~np.isnan(values)])
            if len(in_order) < FEWEST_VALUES:
                continue
            # This is np.quantile, at a fifth of its cost for each of many short columns.
            own_quantiles = np.interp(SHARES * (len(in_order) - 1), np.arange(len(in_order)), in_order)
            if own_quantiles[0] == own_quantiles[-1]:
                continue
            scores = _normal_scores(in_order, own_quantiles)
            varying.append(column)
            quantiles.append(own_quantiles)
            means.append(scores.mean())
            sds.append(scores.std())
        table = np.reshape(quantiles, (len(varying), len(NORMAL_SCORES)))
        return cls(np.array(varying, int), table, np.array(means), np.array(sds))

    def take(self, positions: Integers) -> "Scaling":
        """The scales of some of the markers."""
        return Scaling(self.columns[positions], self.quantiles[positions], self.mean[positions], self.sd[positions])

    def apply(self, x: Floats) -> Floats:
        """People by these markers, in SDs from the training mean. A gap stays NaN."""
        scaled = np.empty((len(x), len(self.columns)), order="F")
        for position, column in enumerate(self.columns):
            scores = _normal_scores(x[:, column], self.quantiles[position])
            scaled[:, position] = (scores - self.mean[position]) / self.sd[position]
        return scaled


def _normal_scores(values: Floats, quantiles: Floats) -> Floats:
    """A value that many share, such as 0, spans several quantiles. It gets the middle of their scores."""
    highest = np.interp(values, quantiles, NORMAL_SCORES)
    if (quantiles[1:] > quantiles[:-1]).all():
        return highest
    lowest = -np.interp(-values, -quantiles[::-1], NORMAL_SCORES)
    return (lowest + highest) / 2
