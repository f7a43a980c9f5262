"""Harrell's C and the time-dependent AUC, with each person's influence, from which paired intervals follow.

Written here because no Python library gives the influences, or takes sampling weights, in O(n log n).

Both are a share of comparable pairs, and both describe each person's outcome by an *exit rank*. Deaths have even
ranks, in order of time. Someone last seen alive has the odd rank after the latest death that they outlived. A pair
is comparable when the lower of two different ranks is even, and concordant when that person has the higher risk.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.outcomes.design import Design, standard_error
from bacalc_bench.outcomes.risk_sets import RiskSets
from bacalc_bench.support.arrays import Z95, Floats, Integers, Mask
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True)
class Estimate:
    """A statistic and each person's weighted influence on it. Subtracting two gives their paired difference."""

    value: float
    influence: Floats

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.influence - other.influence)

    def columns(self, name: str, design: Design | None, widen: float = 1.0) -> dict[str, float]:
        """The value and its 95% interval as columns of a table. `widen` multiplies the standard error."""
        margin = Z95 * widen * standard_error(self.influence, design)
        return {name: self.value, f"{name}_low": self.value - margin, f"{name}_high": self.value + margin}


def concordance(risk: Floats, time: Floats, event: Floats, weights: Floats | None = None) -> Estimate:
    """The share of comparable pairs in which the one who died first had the higher risk, as R's concordance."""
    risk_sets = RiskSets(time, event, weights)
    ranks_of_deaths = 2 * np.arange(len(risk_sets.times), dtype=np.int32)
    exit_rank = np.repeat(ranks_of_deaths, risk_sets.block_sizes) + 1
    exit_rank[risk_sets.deaths] -= 1
    return _concordant_share(risk, risk_sets.rows, exit_rank, risk_sets.weights)


def auc(
    risk: Floats,
    time: Floats,
    event: Floats,
    horizon: float,
    weights: Floats | None = None,
    competing: Floats | None = None,
) -> Estimate:
    """The AUC for the event by `horizon` against no event until then, weighted for censoring by Kaplan-Meier.

    Those whom a `competing` event took before the horizon are in neither group, but they are not censored.
    """
    if weights is None:
        weights = np.ones(len(time))
    cases = (time <= horizon) & (event > 0)
    controls = time > horizon
    if not cases.any() or not controls.any():
        raise InputError("the horizon must have events before it and people still followed after it.")
    any_event = event if competing is None else event + competing
    # The controls all have the same chance of being followed to the horizon, which cancels.
    chance_observed = np.where(cases, _chance_uncensored(time, any_event, weights), 1)
    rows = np.flatnonzero(cases | controls)
    exit_rank = controls[rows].astype(np.int32)
    return _concordant_share(risk, rows, exit_rank, weights[rows] / chance_observed[rows])


def _chance_uncensored(time: Floats, event: Floats, weights: Floats) -> Floats:
    """Each person's Kaplan-Meier chance of not being censored before their own time. At a tie, deaths come first."""
    time_number, _ = pd.factorize(time, sort=True)
    leaving = np.bincount(time_number, weights)
    censored = np.bincount(time_number, np.where(event == 0, weights, 0))
    at_risk = leaving[::-1].cumsum()[::-1]
    staying = at_risk - leaving
    uncensored_after = np.cumprod(staying[:-1] / (staying + censored)[:-1])
    uncensored_before = np.concatenate([[1], uncensored_after])
    return uncensored_before[time_number]


def _concordant_share(risk: Floats, rows: Integers, exit_rank: Integers, weights: Floats) -> Estimate:
    """The weighted share of comparable pairs that are concordant, a tie in risk counting as half.

    `risk` is everyone's. `exit_rank` and `weights` are those of the people in `rows`; the others have no influence.
    """
    order = np.argsort(risk[rows])
    sorted_risk = risk[rows[order]]
    risk_level = np.cumsum(np.diff(sorted_risk, prepend=sorted_risk[0]) > 0)
    has_ties = risk_level[-1] < len(rows) - 1
    if has_ties:
        # Among equal risks the earlier exit goes first, so that no tied pair looks concordant.
        order = order[np.argsort(_combined_key(risk_level, exit_rank[order]), kind="stable")]
    exit_rank = exit_rank[order]
    weights = weights[order]

    comparable = _comparable_weight(exit_rank, weights)
    concordant = _concordant_weight(exit_rank, weights)
    if has_ties:
        concordant += _comparable_within_groups(risk_level, exit_rank, weights) / 2
    total = weights @ comparable
    if total == 0:
        raise InputError("no two people can be compared.")
    share = weights @ concordant / total
    influence = np.zeros(len(risk))
    # The total counts each pair from both of its ends, hence the 2.
    influence[rows[order]] = 2 * weights * (concordant - share * comparable) / total
    return Estimate(float(share), influence)


def _died(exit_rank: Integers) -> Mask:
    return (exit_rank & 1) == 0


def _combined_key(group: Integers, exit_rank: Integers) -> Integers:
    """One number that sorts by group, and within a group by exit rank."""
    return group * (int(exit_rank.max()) + 1) + exit_rank


def _sums_before(values: Floats) -> Floats:
    """At each place from 0 to the length, the sum of the values before it."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    return sums


class _Runs(NamedTuple):
    """For each place, where its run of equal labels starts and where the next run does."""

    start: Integers
    end: Integers


def _runs(labels: Integers) -> _Runs:
    changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    edges = np.concatenate([[0], changes, [len(labels)]])
    lengths = np.diff(edges)
    return _Runs(start=np.repeat(edges[:-1], lengths), end=np.repeat(edges[1:], lengths))


def _comparable_weight(exit_rank: Integers, weights: Floats) -> Floats:
    """For each person, the total weight of those with whom they form a comparable pair."""
    weight_of_rank = np.bincount(exit_rank, weights)
    ranks = np.arange(len(weight_of_rank))
    one_group = np.zeros(len(ranks), int)
    return _comparable_within_groups(one_group, ranks, weight_of_rank)[exit_rank]


def _comparable_within_groups(group: Integers, exit_rank: Integers, weights: Floats) -> Floats:
    """The same, counting only partners in the person's own group. People come sorted by group, then exit rank."""
    died = _died(exit_rank)
    same_group = _runs(group)
    same_exit = _runs(_combined_key(group, exit_rank))
    people_before = _sums_before(weights)
    deaths_before = _sums_before(np.where(died, weights, 0))
    later_exits = people_before[same_group.end] - people_before[same_exit.end]
    earlier_deaths = deaths_before[same_exit.start] - deaths_before[same_group.start]
    return np.where(died, later_exits, 0) + earlier_deaths


def _concordant_weight(exit_rank: Integers, weights: Floats) -> Floats:
    """For each person, the total weight of their concordant partners. People come in order of rising risk.

    The range of exit ranks is halved again and again, one binary digit a round, as in a radix sort. A round cuts
    each span of ranks into an early and a late half, and counts the pairs with one person in each. So every pair
    is counted once, in the round that parts it. The people of a span stay together, and in order of risk.
    """
    concordant = np.zeros(len(exit_rank))
    first_place = np.arange(len(exit_rank), dtype=np.int32)
    for digit in reversed(range(int(exit_rank.max()).bit_length())):
        in_late_half = (exit_rank & (1 << digit)) != 0
        early_places = np.flatnonzero(~in_late_half)
        late_places = np.flatnonzero(in_late_half)
        order = np.concatenate([early_places, late_places])
        exit_rank = exit_rank[order]
        weights = weights[order]
        concordant = concordant[order]
        first_place = first_place[order]

        split = len(early_places)
        span = exit_rank >> (digit + 1)
        early_deaths = _Half(early_places, span[:split], weights[:split] * _died(exit_rank[:split]))
        late = _Half(late_places, span[split:], weights[split:])
        span_order = _span_order(int(span.max()) + 1)
        concordant[:split] += _late_with_lower_risk(early_deaths, late, span_order)
        concordant[split:] += _early_deaths_with_higher_risk(early_deaths, late, span_order)

    in_first_order = np.empty(len(concordant))
    in_first_order[first_place] = concordant
    return in_first_order


class _Half(NamedTuple):
    """The people of all early halves, or of all late ones: their places before the cut, spans and weights.

    In the early halves only deaths have weight, since someone last seen alive cannot be the first of a pair.
    """

    places: Integers
    span: Integers
    weights: Floats

    def others_before(self) -> Integers:
        """For each person, how many people of the other half stood before them."""
        return self.places - np.arange(len(self.places))

    def weight_through_span(self, span_order: Integers) -> Floats:
        """For each span, the weight in it and in the spans that stand before it."""
        weight_in_span = np.bincount(self.span, self.weights, minlength=len(span_order))
        cumulative = np.empty(len(span_order))
        cumulative[span_order] = np.cumsum(weight_in_span[span_order])
        return cumulative


def _late_with_lower_risk(early_deaths: _Half, late: _Half, span_order: Integers) -> Floats:
    """For each early death, the weight of the people in the late half of its span who have a lower risk."""
    before_span = np.zeros(len(span_order))
    before_span[span_order[1:]] = late.weight_through_span(span_order)[span_order[:-1]]
    before_person = _sums_before(late.weights)[early_deaths.others_before()]
    return (before_person - before_span[early_deaths.span]) * (early_deaths.weights > 0)


def _early_deaths_with_higher_risk(early_deaths: _Half, late: _Half, span_order: Integers) -> Floats:
    """For each person in a late half, the weight of the early deaths of their span who have a higher risk."""
    through_span = early_deaths.weight_through_span(span_order)[late.span]
    before_person = _sums_before(early_deaths.weights)[late.others_before()]
    return through_span - before_person


def _span_order(count: int) -> Integers:
    """The spans 0 to count − 1 as they stand, given that each round put all early halves before all late ones."""
    order = np.zeros(1, int)
    while len(order) < count:
        order = np.concatenate([2 * order, 2 * order + 1])
    return order[order < count]
