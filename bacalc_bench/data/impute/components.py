"""The principal components of a completed table of normal scores, and how many of them are more than noise."""

from typing import NamedTuple

import numpy as np

from bacalc_bench.support.arrays import Floats

MOST_COMPONENTS = 100
# So many made-up people with unrelated markers keep the noise above 0, where markers add up to one another.
PRIOR_PEOPLE = 2


class Components(NamedTuple):
    """The normal scores' means, and their covariance as `loadings @ loadings.T` plus `noise` on the diagonal."""

    mean: Floats
    loadings: Floats
    noise: float


class Spectrum(NamedTuple):
    """The variance along every principal axis, largest first, and at least as many axes as can become components."""

    people: int
    mean: Floats
    variances: Floats
    axes: Floats

    @classmethod
    def of(cls, completed: Floats, errors: Floats) -> "Spectrum":
        """`errors` is the variation that the filled values lack: a matrix of products, or only its diagonal."""
        people = len(completed)
        mean = completed.mean(axis=0)
        if errors.ndim == 2:
            squares, axes = np.linalg.eigh(completed.T @ completed - people * np.outer(mean, mean) + errors)
        else:
            squares, axes = _principal_axes(completed - mean)
            squares += errors.mean()
        variances = (squares + PRIOR_PEOPLE) / (people + PRIOR_PEOPLE)
        return cls(people, mean, variances[::-1], axes[:, ::-1])

    @property
    def highest_rank(self) -> int:
        return min(len(self.variances) - 1, self.people // 2, MOST_COMPONENTS)

    def evident_rank(self, known_share: float) -> int:
        """Count the axes beyond what unrelated markers give (Marchenko and Pastur's edge), with the gaps still at 0.

        Gaps weaken all correlations, so in a sparse table Akaike's criterion alone would never get started.
        """
        edge = (np.sqrt(self.people) + np.sqrt(len(self.variances)) + 1) ** 2 / self.people
        evident = self.variances > known_share * edge + 1 - known_share
        return min(int(evident.sum()), self.highest_rank)

    def components(self, penalty: float, least_rank: int) -> Components:
        """Choose the rank at this penalty for each parameter, and take the noise off each component's variance."""
        markers = len(self.variances)
        ranks = np.arange(least_rank, self.highest_rank + 1)
        noises = np.cumsum(self.variances[::-1])[::-1][ranks] / (markers - ranks)
        of_components = np.append(0, np.cumsum(np.log(self.variances)))[ranks]
        misfit = self.people * (of_components + (markers - ranks) * np.log(noises))
        parameters = markers * ranks - ranks * (ranks - 1) / 2
        best = np.argmin(misfit + penalty * parameters)
        rank = ranks[best]
        noise = float(noises[best])
        loadings = self.axes[:, :rank] * np.sqrt(np.maximum(self.variances[:rank] - noise, 0))
        return Components(self.mean, np.ascontiguousarray(loadings), noise)


def _principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """The sums of squares along every principal axis, rising, and the largest axes themselves.

    With more markers than people they come from the people's products, so no markers-by-markers matrix is formed.
    """
    people, markers = centred.shape
    if markers <= people:
        return np.linalg.eigh(centred.T @ centred)
    squares, of_people = np.linalg.eigh(centred @ centred.T)
    lengths = np.sqrt(np.maximum(squares[-MOST_COMPONENTS:], np.finfo(float).eps))
    axes = centred.T @ of_people[:, -MOST_COMPONENTS:] / lengths
    return np.append(np.zeros(markers - people), squares), axes
