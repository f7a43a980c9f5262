"""The terms of the additive model. They are looked up in small tables, and never held for everybody at once."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from bacalc_bench.methods.gam_age.splines import BENDS, LEVELS, Knots, spline_terms
from bacalc_bench.support.arrays import Floats, Integers

# A curve may tilt and bow with age and with sex. Its finer bends are the same for everybody.
VARYING = 2
# Where each part of one marker's effect lies among that marker's terms.
CURVE = slice(0, 1 + BENDS)
BY_SEX = slice(CURVE.stop, CURVE.stop + VARYING)
BY_AGE = slice(BY_SEX.stop, BY_SEX.stop + VARYING)
WITHOUT_AGE = slice(0, BY_SEX.stop)
PER_MARKER = BY_AGE.stop
# The model begins with age, sex, and their product.
FIRST_TERMS = 3
# The contrast of each side: the first sex, neither, and the second.
CONTRASTS = np.array([-0.5, 0.0, 0.5])


class Part(IntEnum):
    """What a penalised term belongs to. The same part of every marker is expected to be of a similar size."""

    LINE = 0
    BENDS = 1
    BY_SEX = 2
    BY_AGE = 3


PART_OF_TERM = np.repeat(list(Part), [1, BENDS, VARYING, VARYING])


class Terms:
    """For each person: age, sex, their product, and then each marker's `PER_MARKER` terms.

    `age` is centred and in decades, and `side` is each person's position in `CONTRASTS`. Only the people of `rows`
    are kept, in that order.
    """

    def __init__(self, x: Floats, knots: Sequence[Knots], age: Floats, side: Integers, rows: Integers) -> None:
        self.markers = len(knots)
        self.count = FIRST_TERMS + self.markers * PER_MARKER
        self._age = age[rows]
        contrast = CONTRASTS[side[rows]]
        self._first = np.array([self._age, contrast, self._age * contrast])
        # A cell is a pair of a side and a level, and has a row in each of the two tables below.
        self._cells = np.empty((self.markers, len(rows)), np.uint16)
        for marker, own in enumerate(knots):
            self._cells[marker] = (side * len(LEVELS) + own.level_of(x[:, marker]))[rows]
        splines = np.tile(spline_terms(), (len(CONTRASTS), 1))
        self._times_age = splines[:, :VARYING]
        by_sex = self._times_age * np.repeat(CONTRASTS, len(LEVELS))[:, np.newaxis]
        self._without_age = np.column_stack([splines, by_sex])

    def linear_predictor(self, coefficients: Floats) -> Floats:
        """Each person's log hazard."""
        of_markers = by_marker(coefficients)
        fixed = of_markers[:, WITHOUT_AGE] @ self._without_age.T
        per_decade = of_markers[:, BY_AGE] @ self._times_age.T
        total = coefficients[:FIRST_TERMS] @ self._first
        total_per_decade = np.zeros(len(total))
        for marker in range(self.markers):
            cells = self._cells[marker].astype(np.intp)
            total += fixed[marker].take(cells)
            total_per_decade += per_decade[marker].take(cells)
        return total + total_per_decade * self._age

    def sums(self, weights: Floats) -> Floats:
        """Each term's weighted sum over the people."""
        sums = np.empty(self.count)
        sums[:FIRST_TERMS] = self._first @ weights
        weights_times_age = weights * self._age
        cell_count = len(self._without_age)
        for marker, own in enumerate(by_marker(sums)):
            cells = self._cells[marker].astype(np.intp)
            own[WITHOUT_AGE] = np.bincount(cells, weights, cell_count) @ self._without_age
            own[BY_AGE] = np.bincount(cells, weights_times_age, cell_count) @ self._times_age
        return sums

    def matrix(self, people: slice) -> Floats:
        """A row for each term and a column for each of some people."""
        age = self._age[people]
        matrix = np.empty((self.count, len(age)))
        matrix[:FIRST_TERMS] = self._first[:, people]
        of_markers = matrix[FIRST_TERMS:].reshape(self.markers, PER_MARKER, len(age))
        cells = self._cells[:, people].astype(np.intp)
        for term, column in enumerate(self._without_age.T):
            of_markers[:, term] = column.take(cells)
        np.multiply(of_markers[:, :VARYING], age, out=of_markers[:, BY_AGE])
        return matrix


def by_marker(of_terms: Floats) -> Floats:
    """A view of one number for each term, with a row for each marker."""
    return of_terms[FIRST_TERMS:].reshape(-1, PER_MARKER)
