"""Matrix completion: a few components that the markers share, plus noise, on the markers' normal scores.

This is probabilistic principal component analysis (Tipping and Bishop, 1999), fitted by EM. As in soft-impute, each
round fills the gaps, takes the components of the completed matrix, and shrinks them by a threshold. Here the
threshold is the variance of the noise, and Akaike's criterion sets the rank, so nothing is left to tune.

Written here because scikit-learn's PCA takes no gaps, and soft-impute cannot fill a row that it was not fitted on.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bacalc_bench.data.impute.components import Components, Spectrum
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.normal_scores import lower_shares, normal_scale, rescaled

# The normal scales stop short of the extremes, or a merely high count would be filled in as somebody's leukaemia.
SHARES = lower_shares(farthest=3, steps=6)
QUANTILES = 2 * len(SHARES)
# Up to this many markers, the fit allows for how the errors of a person's filled values go together.
NARROW = 100
# What each parameter costs in Akaike's criterion.
AKAIKE = 2.0
MOST_ROUNDS = 30
# The fit has settled when a round moves the filled values by less than this, as a root mean square in SDs.
SETTLED = 0.01
CELLS_AT_ONCE = 250_000


@dataclass(frozen=True)
class LowRank:
    """Each marker's `quantiles` with their normal `scores`, and the components of those scores.

    A gap gets its median given the person's other markers, and so lies within the marker's training values.
    """

    quantiles: Floats
    scores: Floats
    mean: Floats
    loadings: Floats
    noise: float

    @classmethod
    def fit(cls, x: Floats) -> "LowRank":
        """Fill the gaps and find the components by turns, until the filled values settle."""
        scales = [normal_scale(values, SHARES) for values in x.T]
        quantiles = np.array([scale.quantiles for scale in scales])
        scores = np.array([scale.scores for scale in scales])
        absent = np.isnan(x)
        completed = rescaled(x, quantiles, scores)
        completed[absent] = 0
        gaps = Gaps.of(absent)
        known_share = 1 - float(absent.mean())
        # At first nothing is known of a gap, so its error has the whole variance of a normal score.
        errors = absent.sum(axis=0, dtype=float)
        penalty = AKAIKE
        if x.shape[1] <= NARROW:
            errors = np.diag(errors)
        else:
            # Filled values that are taken at face value bear out the very components that filled them.
            penalty = AKAIKE / known_share
        spectrum = Spectrum.of(completed, errors)
        least_rank = spectrum.evident_rank(known_share)
        for _ in range(MOST_ROUNDS):
            components = spectrum.components(penalty, least_rank)
            before = completed[absent]
            errors = _complete(completed, gaps, components)
            if np.linalg.norm(completed[absent] - before) <= SETTLED * np.sqrt(len(before)):
                break
            spectrum = Spectrum.of(completed, errors)
        return cls(quantiles, scores, *components)

    def fill(self, x: Floats) -> Floats:
        """Give a copy of `x` with each row's gaps filled from that row alone."""
        absent = np.isnan(x)
        completed = rescaled(x, self.quantiles, self.scores)
        _complete(completed, Gaps.of(absent), Components(self.mean, self.loadings, self.noise))
        return np.asfortranarray(np.where(absent, rescaled(completed, self.scores, self.quantiles), x))


class Block(NamedTuple):
    """Rows with equally many gaps. `patterns` lists each set of markers that they lack, and `pattern` is each row's."""

    rows: Integers
    patterns: Integers
    pattern: Integers


class Gaps(NamedTuple):
    """The cells that are missing, and the incomplete rows by their number of gaps, with like patterns together."""

    absent: Mask
    rows_by_count: dict[int, Integers]

    @classmethod
    def of(cls, absent: Mask) -> "Gaps":
        counts = absent.sum(axis=1)
        order = np.lexsort(np.packbits(absent, axis=1).T)
        ordered_counts = counts[order]
        return cls(absent, {int(count): order[ordered_counts == count] for count in np.unique(counts[counts > 0])})

    def blocks(self, rank: int) -> Iterator[Block]:
        """Cut the rows into blocks whose small systems of equations fit into the processor's cache together."""
        for count, all_rows in self.rows_by_count.items():
            at_once = max(CELLS_AT_ONCE // (count * max(rank, min(count, NARROW)) + self.absent.shape[1]), 1)
            for start in range(0, len(all_rows), at_once):
                rows = all_rows[start : start + at_once]
                lacking = np.nonzero(self.absent[rows])[1].reshape(len(rows), count)
                is_new = np.append(True, (lacking[1:] != lacking[:-1]).any(axis=1))
                yield Block(rows, patterns=lacking[is_new], pattern=np.cumsum(is_new) - 1)


def _complete(completed: Floats, gaps: Gaps, components: Components) -> Floats:
    """Put each gap's expected value into `completed`, and give the covariance of their errors, summed over people.

    For a wide panel, only the diagonal of that is given, and only the noise's part.
    """
    markers, rank = components.loadings.shape
    # The inverse of the covariance is (identity − directions @ directions.T) / noise.
    directions = components.loadings / np.sqrt((components.loadings**2).sum(axis=0) + components.noise)
    errors = np.zeros(markers * markers if markers <= NARROW else 0)
    for block in gaps.blocks(rank):
        deviations = np.where(gaps.absent[block.rows], 0, completed[block.rows] - components.mean)
        of_gaps = directions[block.patterns]
        gains = _gains(of_gaps)
        lacking = block.patterns[block.pattern]
        expected = gains[block.pattern] @ (deviations @ directions)[:, :, None]
        completed[block.rows[:, None], lacking] = components.mean[lacking] + expected[:, :, 0]
        if markers <= NARROW:
            shared = gains @ of_gaps.transpose(0, 2, 1) * np.bincount(block.pattern)[:, None, None]
            cells = block.patterns[:, :, None] * markers + block.patterns[:, None, :]
            errors += np.bincount(cells.ravel(), shared.ravel(), len(errors))
    own: Floats = gaps.absent.sum(axis=0, dtype=float)
    if markers > NARROW:
        return components.noise * own
    return components.noise * (errors.reshape(markers, markers) + np.diag(own))


def _gains(of_gaps: Floats) -> Floats:
    """For each pattern, what turns the known markers' sums along the directions into the gaps' expected values.

    The two forms are equal, by Woodbury's identity, and the one with the smaller inverse is taken.
    """
    _, count, rank = of_gaps.shape
    transposed = of_gaps.transpose(0, 2, 1)
    if count <= rank:
        return np.linalg.inv(np.eye(count) - of_gaps @ transposed) @ of_gaps
    return of_gaps @ np.linalg.inv(np.eye(rank) - transposed @ of_gaps)
