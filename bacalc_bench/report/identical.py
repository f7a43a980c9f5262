"""Methods that give identical scores, which share one row of a table or figure."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.methods.entries import EXACT
from bacalc_bench.report.names import display_name
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.words import listed

# Most pairs differ within their first few people, which spares comparing the others.
FIRST_PEOPLE = 50
# Results of identical scores differ by no more than this share, which lies below the digits that a page shows.
SAME_RESULT = 1e-5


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
        return self.label_with("")

    def label_with(self, ending: str) -> str:
        """The same, for something that is derived from the scores, as "HD, log [+1 identical]"."""
        name = display_name(self.score) + ending
        return f"{name} [+{len(self.others)} identical]" if self.others else name

    @property
    def display_names(self) -> list[str]:
        """All the methods, for a sentence."""
        return [display_name(score) for score in (self.score, *self.others)]


def shared_rows(scores: Scores, names: Iterable[str] | None = None) -> list[SharedRow]:
    """One row for each set of identical methods, among those named or else all, and in that order.

    Of a set, the one that the study names first stands for it.
    """
    return _gathered(scores, scores if names is None else names, _are_identical)


def shared_rows_in(table: pd.DataFrame, scores: Scores, column: str = "method") -> list[SharedRow]:
    """The same for a table's methods. Identical ones stay apart if their results differ, as refitting can make them."""
    results = table.drop(columns=[column, "rank"], errors="ignore")

    def can_share(first: Score, second: Score) -> bool:
        if not _are_identical(first, second):
            return False
        return _same_results(results[table[column] == first.name], results[table[column] == second.name])

    return _gathered(scores, table[column], can_share)


def without_repeats(table: pd.DataFrame, rows: Iterable[SharedRow]) -> pd.DataFrame:
    """The part of a table that concerns the methods which stand for these rows."""
    return table[table["method"].isin([row.name for row in rows])]


def _gathered(scores: Scores, names: Iterable[str], can_share: Callable[[Score, Score], bool]) -> list[SharedRow]:
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    groups: list[list[Score]] = []
    for score in scores.values():
        if score.name not in places:
            continue
        group = next((group for group in groups if can_share(group[0], score)), None)
        if group is None:
            groups.append([score])
        else:
            group.append(score)
    groups.sort(key=lambda group: places[group[0].name])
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


def _same_results(first: pd.DataFrame, second: pd.DataFrame) -> bool:
    """Whether two methods' rows agree wherever both have a value. A leader has no test against itself, for one."""
    if len(first) != len(second):
        return False
    numeric = first.select_dtypes("number").columns
    ours = first[numeric].to_numpy(float, na_value=np.nan)
    theirs = second[numeric].to_numpy(float, na_value=np.nan)
    agree = np.isclose(ours, theirs, rtol=SAME_RESULT, atol=EXACT) | np.isnan(ours) | np.isnan(theirs)
    our_text = first.drop(columns=numeric).to_numpy(str)
    their_text = second.drop(columns=numeric).to_numpy(str)
    return bool(agree.all()) and np.array_equal(our_text, their_text)


def _agree(first: Floats, second: Floats) -> bool:
    return np.allclose(first, second, rtol=0, atol=EXACT, equal_nan=True)
