"""A column as classes of people, whatever its letter case."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bacalc_bench.data.io.text import distinct_spellings
from bacalc_bench.data.sexes import SEX_CODES
from bacalc_bench.support.arrays import Integers, Mask
from bacalc_bench.support.errors import InputError

NO_GROUP = -1


@dataclass(frozen=True)
class Groups:
    """Each row's position in `labels`, or -1 where it has no group. `typed` is each label as the file stores it."""

    codes: Integers
    labels: tuple[str, ...]
    typed: tuple[str, ...] = ()

    @classmethod
    def of(cls, column: pd.Series, meanings: Mapping[str, str] | None = None) -> "Groups":
        """The classes of a column, sorted unless it is categorical.

        `meanings` give some spellings another label or, with an empty one, no group.
        """
        spelling_of_row, spellings = distinct_spellings(column)
        label_of_spelling = _labels(spellings, meanings or {})
        labels = [label for label in dict.fromkeys(label_of_spelling) if label]
        if meanings or not isinstance(column.dtype, pd.CategoricalDtype):
            labels.sort(key=_numbers_first)
        positions = {label: code for code, label in enumerate(labels)}
        codes = [positions.get(label, NO_GROUP) for label in label_of_spelling]
        # pandas marks a missing cell with -1, which picks this last code.
        codes.append(NO_GROUP)
        typed = dict(zip(label_of_spelling, spellings, strict=True))
        return cls(np.array(codes)[spelling_of_row], tuple(labels), tuple(typed[label] for label in labels))

    def named_as(self, known: Iterable[str]) -> "Groups":
        """With the labels of a model's groups where they are the same: a lone sex of 1 is 1 to a model of 0 and 1."""
        known_spelling = {label.casefold(): label for label in known}
        # Beside a third class, 1 and 2 keep their codes, but they are still a model's male and female.
        usual_meaning = SEX_CODES if {"1", "2"} <= set(self.labels) and "0" not in self.labels else {}
        labels = []
        for label, typed in zip(self.labels, self.typed or self.labels, strict=True):
            names = (label.casefold(), typed.casefold(), usual_meaning.get(label))
            labels.append(next((known_spelling[name] for name in names if name in known_spelling), label))
        return replace(self, labels=tuple(labels))

    def sex_codes_among(self, known: Sequence[str]) -> Integers:
        """Each row's position among the sexes that a model knows, or -1."""
        labels = self.named_as(known).labels
        for label in labels:
            if label not in known:
                raise InputError(
                    f"Sex is '{label}' here, but the model knows only {', '.join(known)}. Code it as in the training "
                    "data. To score somebody as of unknown sex, leave their cell empty."
                )
        # A row without a class has the code -1, which picks the last entry.
        return np.array([*map(known.index, labels), NO_GROUP])[self.codes]

    def take(self, rows: Mask | Integers) -> "Groups":
        return replace(self, codes=self.codes[rows])

    def masks(self) -> dict[str, Mask]:
        """The members of each group that has any."""
        members = {label: self.codes == code for code, label in enumerate(self.labels)}
        return {label: rows for label, rows in members.items() if rows.any()}


def _labels(spellings: list[str], meanings: Mapping[str, str]) -> list[str]:
    """The label of each spelling. Those that differ only in letter case or spacing take the first one's."""
    first_spelling: dict[str, str] = {}
    for spelling in spellings:
        first_spelling.setdefault(_folded(spelling), spelling)
    return [meanings.get(spelling, first_spelling[_folded(spelling)]) for spelling in spellings]


def _folded(spelling: str) -> str:
    """A spelling without what a reader does not see as a difference: case, spacing, and how letters are encoded."""
    return " ".join(unicodedata.normalize("NFKC", spelling).casefold().split())


def _numbers_first(label: str) -> tuple[float, str]:
    """A sorting key by which 2 comes before 10, and numbers before words."""
    return (len(label) if label.isdigit() else np.inf), label
