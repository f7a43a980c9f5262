"""Who is at risk at each time of death, arranged so that a sum over every risk set takes one pass."""

import numpy as np

from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.errors import InputError


def check_follow_up(time: Floats, event: Floats) -> None:
    """Refuse follow-up from which no hazard can be estimated."""
    if (time < 0).any():
        raise InputError("a follow-up time is negative.")
    if not event.any():
        raise InputError("nobody among these people has the event.")


class RiskSets:
    """People in order of follow-up time, in blocks that each start at a time of death.

    The risk set of a time is its own block and all later ones. The methods work along the last axis of an
    array, which has one entry for each person in `rows`, for each death, or for each distinct time of death.

    Attributes
    ----------
    people
        The number of people in the input.
    rows
        The people's places in the input, in order of time. Those who leave before the first death are left out.
    selection
        The same as an index. It is a slice, which copies nothing, if the input is in order of time already.
    weights
        Each person's sampling weight, or 1.
    deaths
        The places within `rows` of those who died.
    times, tied
        The distinct times of death, and the number of deaths at each.
    block_sizes
        For each time of death, the number of people whose follow-up ends then or before the next.
    death_weights
        For each death, the mean weight of those who died at that time.
    """

    def __init__(self, time: Floats, event: Floats, weights: Floats | None) -> None:
        check_follow_up(time, event)
        order = np.argsort(time, kind="stable")
        first_at_risk = np.searchsorted(time[order], time[event > 0].min())
        self.people = len(time)
        self.rows = order[first_at_risk:]
        is_in_order = (np.diff(time) >= 0).all()
        self.selection = slice(first_at_risk, None) if is_in_order else self.rows
        self.weights = np.ones(len(self.rows)) if weights is None else weights[self.rows]
        self.deaths = np.flatnonzero(event[self.rows] != 0)

        sorted_time = time[self.rows]
        self.times, self._first_deaths, self.tied = np.unique(
            sorted_time[self.deaths], return_index=True, return_counts=True
        )
        self._block_starts = np.searchsorted(sorted_time, self.times)
        self.block_sizes = np.diff(self._block_starts, append=len(sorted_time))

        # Efron's rule: the k-th of d tied deaths, counted from 0, sees all d with k / d of their risk gone.
        place_among_tied = np.arange(len(self.deaths)) - self.for_each_death(self._first_deaths)
        self._share_gone = place_among_tied / self.for_each_death(self.tied)
        self.death_weights = self.mean_of_tied(self.weights[self.deaths])

    def for_each_death(self, per_time: Floats | Integers) -> Floats:
        """Give each death the value of its time."""
        return np.repeat(np.asarray(per_time, dtype=float), self.tied, axis=-1)

    def sum_by_time(self, per_death: Floats) -> Floats:
        """Sum over the deaths at each time of death."""
        return np.add.reduceat(per_death, self._first_deaths, axis=-1)

    def cumulative_until(self, per_death: Floats, at: Floats) -> Floats:
        """Sum over the deaths up to each of the times `at`."""
        by_step = np.insert(np.cumsum(self.sum_by_time(per_death)), 0, 0)
        return by_step[np.searchsorted(self.times, at, side="right")]

    def mean_of_tied(self, per_death: Floats) -> Floats:
        """Give each death the mean over the deaths at its time."""
        return self.for_each_death(self.sum_by_time(per_death) / self.tied)

    def at_risk(self, per_person: Floats) -> Floats:
        """Sum over the risk set of each time of death."""
        per_block = np.add.reduceat(per_person, self._block_starts, axis=-1)
        from_the_last = per_block[..., ::-1].cumsum(axis=-1)
        return from_the_last[..., ::-1]

    def efron_sums(self, per_person: Floats) -> Floats:
        """Sum over the risk set of each death, in which tied deaths count in part by Efron's rule."""
        dying = self.sum_by_time(per_person.take(self.deaths, axis=-1))
        sums = self.for_each_death(self.at_risk(per_person))
        sums -= self._share_gone * self.for_each_death(dying)
        return sums

    def accumulated(self, per_death: Floats) -> Floats:
        """For each person, sum over the deaths at which they were at risk, again by Efron's rule."""
        cumulative = self.sum_by_time(per_death).cumsum(axis=-1)
        per_person = np.repeat(cumulative, self.block_sizes, axis=-1)
        already_gone = self.sum_by_time(per_death * self._share_gone)
        per_person[..., self.deaths] -= self.for_each_death(already_gone)
        return per_person
