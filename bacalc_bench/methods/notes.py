"""The note beside each person's score."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from bacalc_bench.data.sample import Sample
from bacalc_bench.support.arrays import Floats, Mask

LONGEST_LIFE = 122
OUTSIDE_TRAINING_AGES = "age is outside the training ages"

# One kind of note for every row; or None, if no row has it.
Notes: TypeAlias = pd.Categorical | None


def extreme_ages(score: Floats) -> dict[str, Mask]:
    """The note for an age that nobody has reached, and the rows that get it."""
    return {f"extreme: outside 0 to {LONGEST_LIFE} years": (score < 0) | (score > LONGEST_LIFE)}


def first_that_applies(notes: dict[str, Mask]) -> pd.Categorical:
    """For each row, the first of the notes that applies to it."""
    codes = np.select(list(notes.values()), np.arange(len(notes), dtype=np.int16), default=-1)
    return pd.Categorical.from_codes(codes, list(notes))


def note_on_markers(heading: str, cells: Mask | None, names: Sequence[str], several: str = "markers") -> Notes:
    """After the heading, each row's marked marker by its name, or their number if there are several."""
    if cells is None or not cells.any():
        return None
    counts = cells.sum(axis=1, dtype=np.int32)
    codes = np.full(len(cells), -1, np.int32)
    for position, marked in enumerate(cells.T):
        codes[np.flatnonzero(marked)] = position
    codes = np.where(counts > 1, len(names) + counts - 2, codes)
    numbers = [f"{count} {several}" for count in range(2, len(names) + 1)]
    return pd.Categorical.from_codes(codes, [f"{heading}: {what}" for what in (*names, *numbers)])


def screened_note(sample: Sample) -> Notes:
    return note_on_markers("impossible value set to missing", sample.screened, sample.names)


def imputed_note(score: Floats, sample: Sample) -> Notes:
    if sample.imputed is None:
        return None
    return note_on_markers("imputed", sample.imputed & ~np.isnan(score)[:, None], sample.names)


def joined_notes(kinds: Sequence[Notes]) -> pd.Categorical:
    """Each row's notes as one text. Each combination is worded once, however many rows have it."""
    first, *others = [notes for notes in kinds if notes is not None]
    for notes in others:
        width = len(notes.categories) + 1
        pairs = (first.codes.astype(np.int64) + 1) * width + notes.codes + 1
        noted = pairs > 0
        codes = np.full(len(pairs), -1)
        codes[noted], combinations = pd.factorize(pairs[noted], sort=True)
        earlier = ["", *first.categories]
        later = ["", *notes.categories]
        texts = ["; ".join(filter(None, (earlier[pair // width], later[pair % width]))) for pair in combinations]
        first = pd.Categorical.from_codes(codes, texts)
    return first
