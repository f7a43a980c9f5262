"""Curves that are straight between knots, as the spline methods store theirs."""

from typing import NamedTuple

import numpy as np

from bacalc_bench.support.arrays import Floats, Integers


class Places(NamedTuple):
    """Where values lie among knots: the knot before each, and the share of the way from there to the next.

    Finding them once serves any number of curves on the same knots.
    """

    knot: Integers
    share: Floats

    @classmethod
    def of(cls, values: Floats, knots: Floats) -> "Places":
        """Beyond the outer knots the share leaves 0 to 1, so that a curve goes straight on."""
        knot = np.searchsorted(knots[1:-1], values)
        return cls(knot, (values - knots.take(knot)) / np.diff(knots).take(knot))

    def read(self, at_knots: Floats) -> Floats:
        """Interpolate one curve, or one in each row of `at_knots`."""
        rises = np.diff(at_knots)
        return at_knots.take(self.knot, axis=-1) + self.share * rises.take(self.knot, axis=-1)

    def totals(self, weights: Floats, knots: int) -> Floats:
        """Share each weight between the knots on either side of its value, and add up what each knot gets."""
        to_next = weights * self.share
        return np.bincount(self.knot, weights - to_next, knots) + np.bincount(self.knot + 1, to_next, knots)
