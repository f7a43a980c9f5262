"""Which scores can be compared, and on whom."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bacalc_bench.data.event_names import counted_events
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People
from bacalc_bench.support.arrays import Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import briefly_listed

# With fewer events, the normal intervals and tests of a comparison cannot be trusted.
FEWEST_EVENTS = 20


class Entrants(NamedTuple):
    """The scores that are compared, the people who have them all, and notes on who and what was left out."""

    names: list[str]
    rows: Mask
    notes: list[str]


def choose_entrants(measures: Mapping[str, Measure], people: People, shown_as: Mapping[str, str]) -> Entrants:
    """All scores on the people who have them all, less any score that would leave too few events.

    `shown_as` has the names that notes use.
    """
    if len(measures) < 2:
        raise InputError("it needs at least two scores. Name more with --method or --score.")
    scored = {name: people.scored(measure.values) for name, measure in measures.items()}
    names = _sharing_enough_events(scored, people)
    rows = np.logical_and.reduce([scored[name] for name in names])
    notes = [
        f"{shown_as[name]} is not compared head to head: fewer than {FEWEST_EVENTS} people with the event have both it "
        "and the other scores."
        for name in measures
        if name not in names
    ]
    return Entrants(names, rows, notes + _note_on_people({shown_as[name]: scored[name] for name in names}, rows))


def _sharing_enough_events(scored: Mapping[str, Mask], people: People) -> list[str]:
    """Start from the pair that shares the most events, and add every score that leaves enough of them."""
    names = list(scored)
    had_event = people.event == 1
    has_score = np.array([rows[had_event] for rows in scored.values()], dtype=float)
    shared = np.triu(has_score @ has_score.T, k=1)
    if shared.max() < FEWEST_EVENTS:
        raise InputError(
            f"it needs {FEWEST_EVENTS} events among people who have two of the scores, and there are at most "
            f"{counted_events(int(shared.max()), people.event_name)}."
        )
    first, second = np.unravel_index(shared.argmax(), shared.shape)
    in_common = has_score[first] * has_score[second]
    chosen = set()
    for place in np.argsort(-(has_score @ in_common), kind="stable"):
        if has_score[place] @ in_common >= FEWEST_EVENTS:
            in_common = in_common * has_score[place]
            chosen.add(names[place])
    return [name for name in names if name in chosen]


def _note_on_people(scored: Mapping[str, Mask], rows: Mask) -> list[str]:
    """Where the scores cover different people, say how many are lost, and which scores cover the fewest."""
    counts = {name: np.count_nonzero(own_rows) for name, own_rows in scored.items()}
    most = max(counts.values())
    if most == np.count_nonzero(rows):
        return []
    fewest = min(counts.values())
    rarest = [name for name in scored if counts[name] == fewest]
    return [
        f"Head to head, scores are compared on the {np.count_nonzero(rows):,} followed people who have them all. "
        f"One score alone has up to {most:,}, but only {fewest:,} have {briefly_listed(rarest, 'or')}."
    ]
