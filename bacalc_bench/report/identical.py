"""Methods that give identical scores, which share one row of a table or figure."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from bacalc_bench.methods.entries import EXACT
from bacalc_bench.report.names import display_name
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.words import listed

# Most pairs differ within their first few people, which spares comparing the others.
FIRST_PEOPLE = 50


@dataclass(frozen=True)
class SharedRow:
    """A method, and the `others` whose scores are the same for every person."""

    score: Score
    others: tuple[Score, ...] = ()

    @property
    def name(self) -> str:
        """The code name of the method that stands for them all."""
        return self.score.name

    @property
    def label(self) -> str:
        """What a row or a legend calls them, as "KDM [+2 identical]"."""
        if self.others:
            return f"{display_name(self.score)} [+{len(self.others)} identical]"
        return display_name(self.score)


def shared_rows(scores: Scores, names: Iterable[str] | None = None) -> list[SharedRow]:
    """One row for each set of identical methods, among those named or else all. The first of a set stands for it."""
    groups: list[list[Score]] = []
    for name in dict.fromkeys(scores if names is None else names):
        for group in groups:
            if _are_identical(group[0], scores[name]):
                group.append(scores[name])
                break
        else:
            groups.append([scores[name]])
    return [SharedRow(first, tuple(others)) for first, *others in groups]


def sharing_note(rows: Iterable[SharedRow]) -> str:
    """The end of a caption that says which methods share a row. It starts with a space, or is empty."""
    note = ""
    for row in rows:
        if row.others:
            others = listed(display_name(score) for score in row.others)
            note += f" {display_name(row.score)} also stands for {others}, whose scores are identical."
    return note


def _are_identical(first: Score, second: Score) -> bool:
    if first.kind != second.kind or not _agree(first.values[:FIRST_PEOPLE], second.values[:FIRST_PEOPLE]):
        return False
    # Outcomes are related to other values of a method that was trained on deaths than of a copy of its scores.
    if first.model.uses_outcome != second.model.uses_outcome:
        return False
    return _agree(first.values, second.values) and _agree(first.measure, second.measure)


def _agree(first: Floats, second: Floats) -> bool:
    return np.allclose(first, second, rtol=0, atol=EXACT, equal_nan=True)
