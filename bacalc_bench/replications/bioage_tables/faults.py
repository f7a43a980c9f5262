"""How many people each of BioAge's faults reaches, and how far it moves them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.agreement.diagnosis.conventions import Convention, method_conventions
from bacalc_bench.agreement.diagnosis.variants import Variants
from bacalc_bench.agreement.differences import differs, gaps_between
from bacalc_bench.methods.entries import EXACT, Entry
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.registry import find_entry, list_methods, python_twin
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Floats

CENSORED_DEATHS = "`status` counts deaths from accidents, influenza and pneumonia, and all other causes as censored."


class Reach(NamedTuple):
    """One fault. The changes are those among the people affected."""

    method: str
    fault: str
    people_affected: int
    mean_change: float = np.nan
    largest_change: float = np.nan
    unit: str | None = None


def reach_of_faults(scores: Scores, died: Floats, status: Floats) -> pd.DataFrame:
    """Apply each of BioAge's conventions by itself to our default, and count the deaths that `status` lacks."""
    rows: list[Reach] = []
    for entry in list_methods():
        if entry.twin and entry.family in scores and not scores[entry.family].is_column:
            rows += _reach_in_method(scores[entry.family], preset=find_entry(entry.twin))
    censored_deaths = (died == 1) & (status == 0)
    rows.append(Reach("outcomes", CENSORED_DEATHS, int(censored_deaths.sum())))
    return pd.DataFrame(rows)


def _reach_in_method(score: Score, preset: Entry) -> Iterator[Reach]:
    variants = Variants(python_twin(score.model), score.cohort.people, score.setup.training_people(score.cohort))
    for convention in _bioages_conventions(score.model, preset):
        changed = variants.scores(frozenset([convention]))
        if changed is None:
            continue
        affected = differs(changed, score.values, tolerance=EXACT)
        changes = gaps_between(changed[affected], score.values[affected])
        yield Reach(
            method=score.name,
            fault=convention.cause.text,
            people_affected=int(affected.sum()),
            mean_change=changes.mean() if len(changes) else np.nan,
            largest_change=changes.max() if len(changes) else np.nan,
            unit=score.unit,
        )


def _bioages_conventions(model: Method, preset: Entry) -> list[Convention]:
    """The conventions in which BioAge, as its `preset` reproduces it, differs from the `model`."""
    # kdm_calc estimates S²_BA anew unless it is told not to. kdm_nhanes tells it, and so does the preset.
    bioages_options = {**preset.options, "s2_ba_on_new_data": "batch"}
    return [
        convention
        for convention in method_conventions(model)
        if convention.options and convention.options.items() <= bioages_options.items()
    ]
