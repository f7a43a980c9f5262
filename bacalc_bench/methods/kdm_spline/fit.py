"""The fitted numbers of KDM with curved markers, and the mean of biological age that follows from them."""

from dataclasses import dataclass

import numpy as np

from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.broken_lines import Places

# The integral runs this many prior SDs past the furthest age at which a person's posterior can peak.
REACH = 7
# With steps of this share of a normal density's SD, a sum gives its mean to twelve digits.
STEP_PER_SD = 0.8
SHORTEST_STEP = 0.01
# So many people by biological ages stay within the processor's cache.
CELLS_AT_ONCE = 200_000
PEOPLE_AT_ONCE = 20_000


@dataclass(frozen=True)
class KDMSplineFit:
    """Each marker's curve on age, its residual SD `s` and its degrees of freedom, and S²_BA.

    `curves` has a row for each marker and a column for each of the `knots`, which span the training ages. `offsets`
    is what is taken from a score at those ages, so that the training people's accelerations average 0 at every age.
    """

    knots: Floats
    curves: Floats
    s: Floats
    degrees: Floats
    s2_ba: float
    offsets: Floats

    @property
    def slopes(self) -> Floats:
        """Each marker's slope at the knots, in residual SDs a year."""
        return np.gradient(self.curves, self.knots[1] - self.knots[0], axis=1) / self.s[:, None]

    def expected(self, age: Floats) -> Floats:
        """Each marker's curve at these ages, as people by markers. Past the training ages it goes straight on."""
        return Places.of(age, self.knots).read(self.curves).T

    def beyond_limit(self, x: Floats, age: Floats, limit: float) -> Mask:
        """For each person and marker, whether the value is over `limit` SDs from the curve at the person's age."""
        places = Places.of(age, self.knots)
        beyond = np.empty(x.shape, bool)
        for position, curve in enumerate(self.curves):
            beyond[:, position] = np.abs(x[:, position] - places.read(curve)) > limit * self.s[position]
        return beyond

    def score(self, x: Floats, age: Floats, limit: float) -> Floats:
        """Each person's score from the markers that they have, each held within `limit` SDs of its curve."""
        scores = np.empty(len(age))
        for start in range(0, len(age), PEOPLE_AT_ONCE):
            rows = slice(start, start + PEOPLE_AT_ONCE)
            expected = self.expected(age[rows])
            held = np.clip(x[rows], expected - limit * self.s, expected + limit * self.s)
            scores[rows] = self._posterior_mean(held, age[rows])
        return scores - np.interp(age, self.knots, self.offsets)

    def _standardised(self, x: Floats) -> Floats:
        """In residual SDs about the middle of each curve, so that no unit costs any precision."""
        return (x - self.curves.mean(axis=1)) / self.s

    def _posterior_mean(self, x: Floats, age: Floats) -> Floats:
        """The mean of biological age B, if B is normal about age and each marker is normal about its curve at B."""
        known = ~np.isnan(x)
        values = np.where(known, self._standardised(x), 0)
        grid = self._grid(values, known, age)
        curves = self._standardised(self.expected(grid))
        # Age enters as one more marker, whose curve is B itself. Terms without B drop out of the posterior.
        middle = self.knots.mean()
        years = grid - middle
        of_people = np.column_stack([values, known, age - middle, np.ones(len(age))])
        of_grid = np.vstack([curves.T, -(curves.T**2) / 2, years / self.s2_ba, -(years**2) / (2 * self.s2_ba)])

        means = np.empty(len(age))
        at_once = max(CELLS_AT_ONCE // len(grid), 1)
        for start in range(0, len(age), at_once):
            rows = slice(start, start + at_once)
            log_density = of_grid.T @ of_people[rows].T
            log_density -= log_density.max(axis=0)
            density = np.exp(log_density, out=log_density)
            means[rows] = grid @ density / density.sum(axis=0)
        return means

    def _grid(self, values: Floats, known: Mask, age: Floats) -> Floats:
        """The biological ages to sum over.

        They are multiples of one step, and reach as far as any of these people needs. Whoever needs less has no
        density out there, and so gets the same score in any batch.
        """
        greatest_precision = (self.slopes**2).sum(axis=0).max() + 1 / self.s2_ba
        knot_spacing = self.knots[1] - self.knots[0]
        step = max(min(STEP_PER_SD / np.sqrt(greatest_precision), knot_spacing), SHORTEST_STEP)
        margin = REACH * np.sqrt(self.s2_ba)
        lowest = min(self._peaks_past(0, values, known, age).min(), self.knots[0]) - margin
        highest = max(self._peaks_past(-1, values, known, age).max(), self.knots[-1]) + margin
        return step * np.arange(np.floor(lowest / step), np.ceil(highest / step) + 1)

    def _peaks_past(self, end: int, values: Floats, known: Mask, age: Floats) -> Floats:
        """Where each posterior peaks past the first or last knot. The curves are lines there, so it is KDM's BA_EC."""
        slopes = self.slopes[:, end]
        at_end = self._standardised(self.curves[:, end])
        pull = values @ slopes - known @ (at_end * slopes) + (age - self.knots[end]) / self.s2_ba
        return self.knots[end] + pull / (known @ slopes**2 + 1 / self.s2_ba)
