"""One scale for every marker of a block: the normal score of its rank among the training people."""

from dataclasses import dataclass

import numpy as np

from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.normal_scores import lower_shares, normal_scale

SHARES = lower_shares(farthest=2.5, steps=5)
QUANTILES = 2 * len(SHARES)
FEWEST_VALUES = 10


@dataclass(frozen=True)
class Scaling:
    """For some `columns` of a sample: a row of `quantiles` each, and their normal `scores`, standardised."""

    columns: Integers
    quantiles: Floats
    scores: Floats

    @classmethod
    def fit(cls, x: Floats, columns: Integers) -> "Scaling":
        """The scales of those `columns` of `x` that vary. Nobody's age is looked at."""
        varying = []
        quantiles = []
        scores = []
        for column in columns:
            values = x[:, column]
            in_order = np.sort(values[~np.isnan(values)])
            if len(in_order) < FEWEST_VALUES:
                continue
            scale = normal_scale(in_order, SHARES)
            if scale.quantiles[0] == scale.quantiles[-1]:
                continue
            of_people = np.interp(in_order, *scale)
            varying.append(column)
            quantiles.append(scale.quantiles)
            scores.append((scale.scores - of_people.mean()) / of_people.std())
        shape = (len(varying), QUANTILES)
        return cls(np.array(varying, int), np.reshape(quantiles, shape), np.reshape(scores, shape))

    def take(self, positions: Integers) -> "Scaling":
        """The scales of some of the markers."""
        return Scaling(self.columns[positions], self.quantiles[positions], self.scores[positions])

    def apply(self, x: Floats) -> Floats:
        """People by these markers, in SDs from the training mean. A gap stays NaN."""
        scaled = np.empty((len(x), len(self.columns)), order="F")
        for position, column in enumerate(self.columns):
            scaled[:, position] = np.interp(x[:, column], self.quantiles[position], self.scores[position])
        return scaled
