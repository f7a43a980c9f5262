"""The column that is to be explained, and how closely other scores come to it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bacalc_bench.agreement.differences import differs, gaps_between
from bacalc_bench.agreement.rounding import rounding_of
from bacalc_bench.support.arrays import Floats

# What a row adds to the distance if only one side scores it: as much as a difference of 25 years.
ONE_SIDED_PENALTY = 5


class Closeness(NamedTuple):
    """The `distance` ranks near misses; `matches` says that nothing is left to explain."""

    distance: float
    matches: bool


NOT_COMPARABLE = Closeness(distance=np.inf, matches=False)


class Target:
    """The column that is to be explained.

    `rounding` says in words how its values were evidently rounded, and is empty if they were not.
    `allowed` is how far another score may lie from each value: its rounding error plus the tolerance.
    """

    def __init__(self, column: Floats, tolerance: float) -> None:
        self.column = column
        self.tolerance = tolerance
        self.rounding_errors, self.rounding = rounding_of(column)
        self.allowed = self.rounding_errors + tolerance

    @cached_property
    def _in_order(self) -> tuple[Floats, Floats]:
        order = np.argsort(self.column)
        return self.column[order], self.allowed[order]

    def closeness(self, scores: Floats | None, *, any_order: bool = False) -> Closeness:
        """Compare scores with the column: row by row, or with `any_order` after sorting both."""
        if scores is None:
            return NOT_COMPARABLE
        if any_order:
            return closeness_of(np.sort(scores), *self._in_order)
        return closeness_of(scores, self.column, self.allowed)

    def in_its_order(self, scores: Floats) -> Floats:
        """The scores, dealt to the rows so that their ranks are the column's."""
        dealt = np.empty(len(scores))
        dealt[np.argsort(self.column)] = np.sort(scores)
        return dealt


def closeness_of(scores: Floats, column: Floats, allowed: Floats) -> Closeness:
    gaps = gaps_between(scores, column)
    if len(gaps) == 0:
        return NOT_COMPARABLE
    one_sided = np.count_nonzero(np.isnan(scores) != np.isnan(column))
    # Square roots let scores that are exact for most people beat scores that are roughly right for all.
    distance = float(np.sqrt(gaps).mean() + ONE_SIDED_PENALTY * one_sided / len(column))
    # This cheap test rules out nearly all scores, and spares them the comparison row by row.
    if one_sided or gaps.max() > allowed.max():
        return Closeness(distance, matches=False)
    return Closeness(distance, matches=not differs(scores, column, allowed).any())
