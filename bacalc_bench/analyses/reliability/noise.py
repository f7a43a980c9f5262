"""Which markers bring a score's noise.

A person's change between two visits is split among the markers by giving the first visit the second's values, one
marker at a time. The steps add up to the change for any method. Where a marker's step depends on those before it, as
in HD, it is averaged over several orders, which estimates its Shapley value. A marker's share is then
Σ step × change / Σ change², so the shares add up to 1, and two markers that move together each get half of what
they bring jointly. The shap package cannot do this: it has one background for everyone, not one for each person.
"""

import numpy as np

from bacalc_bench.scoring.visit_scorer import Scorer
from bacalc_bench.support.arrays import Floats, Integers

# More pairs of visits than this change no share by much, so a random part of them is taken.
MOST_PAIRS = 50_000
# Each order is also run backwards, which makes it exact for terms in two markers.
ORDERS = 8
# For methods that take long to score.
MOST_PAIRS_IF_SLOW = 5_000
ORDERS_IF_SLOW = 1
# What is left once every marker is swapped: the age term, less the line on age.
AGE = "age"
ROUNDING = 1e-6


def noise_shares(scorer: Scorer, repeats: Integers, residual: Floats, seed: int) -> dict[str, float]:
    """Each marker's share of the within-person variance of `residual`, and that of age if it changes."""
    random = np.random.default_rng(seed)
    is_slow = scorer.models[0].slow_to_refit
    earlier, later = _pairs_of_visits(repeats, MOST_PAIRS_IF_SLOW if is_slow else MOST_PAIRS, random)
    change = residual[later] - residual[earlier]
    steps = _mean_steps(
        scorer.take(earlier), scorer.sample.take(later).x, ORDERS_IF_SLOW if is_slow else ORDERS, random
    )
    # A mixture of two visits can overflow where neither visit does.
    is_finite = np.isfinite(steps).all(axis=0)
    change = change[is_finite]
    shares = steps[:, is_finite] @ change / (change @ change)
    by_marker = dict(zip(scorer.sample.names, shares.tolist(), strict=True))
    left = 1 - shares.sum()
    if abs(left) > ROUNDING:
        by_marker[AGE] = float(left)
    return by_marker


def _pairs_of_visits(repeats: Integers, most: int, random: np.random.Generator) -> tuple[Integers, Integers]:
    """The earlier and the later row of every pair of one person's visits."""
    earlier_visit, later_visit = np.triu_indices(repeats.shape[1], k=1)
    earlier = repeats[:, earlier_visit].ravel()
    later = repeats[:, later_visit].ravel()
    if len(earlier) <= most:
        return earlier, later
    chosen = np.sort(random.choice(len(earlier), most, replace=False))
    return earlier[chosen], later[chosen]


def _mean_steps(earlier: Scorer, later_x: Floats, orders: int, random: np.random.Generator) -> Floats:
    """For each marker and pair, how far the score moves when that marker takes its later value."""
    # From the alphabet, so that the order in which the user named the markers changes nothing.
    alphabetical = np.argsort(earlier.sample.names)
    start = earlier.scores()
    total = np.zeros(later_x.T.shape)
    for _ in range(orders):
        order = random.permutation(alphabetical)
        forwards = _steps(earlier, start, later_x, order)
        backwards = _steps(earlier, start, later_x, order[::-1])
        if np.allclose(forwards, backwards, rtol=0, atol=1e-9):
            # The score is a sum of terms, for which every order gives the same.
            return forwards
        total += forwards + backwards
    return total / (2 * orders)


def _steps(earlier: Scorer, start: Floats, later_x: Floats, order: Integers) -> Floats:
    x = np.array(earlier.sample.x, order="F")
    steps = np.empty(x.T.shape)
    before = start
    for marker in order:
        x[:, marker] = later_x[:, marker]
        after = earlier.scores(x)
        steps[marker] = after - before
        before = after
    return steps
