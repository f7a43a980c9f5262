"""Restricted cubic splines: curves that are straight beyond their outer knots.

Written here because scikit-learn's B-splines are not natural ones, and because this basis keeps the straight line as a
term of its own, so that the other terms test for a bend.
"""

from itertools import pairwise

import numpy as np

from bacalc_bench.support.arrays import Floats

# Harrell's places for four knots.
KNOT_QUANTILES = (0.05, 0.35, 0.65, 0.95)
FEWEST_KNOTS = 3
LINE = "the straight line"


def spline_terms(values: Floats, knots: Floats) -> dict[str, Floats]:
    """The values themselves under `LINE`, and a term for each knot but the last two. They span R's splines::ns."""
    next_to_last, last = knots[-2:]
    width = last - knots[0]

    def cubed_beyond(knot: float) -> Floats:
        # Beyond the last knot the cubes cancel, so that part is added as the straight line that it is.
        inside = np.maximum(np.minimum(values, last) - knot, 0) / width
        outside = np.maximum(values - last, 0) / width
        return inside * inside * (inside + 3 * outside)

    of_next_to_last = cubed_beyond(next_to_last)
    bends = [cubed_beyond(knot) - of_next_to_last * (last - knot) / (last - next_to_last) for knot in knots[:-1]]
    terms = {LINE: values}
    # Two close knots have nearly the same bend, and a regression tells only their difference apart.
    for number, (bend, following) in enumerate(pairwise(bends), start=1):
        terms[f"bend {number}"] = bend - following
    return terms
