"""The scores as the table that users get."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.scoring.scores import Score
from bacalc_bench.support.arrays import Floats, straight_line

ALWAYS_SHOWN = ("accel", "log")
NEVER_A_DETAIL = ("score", "note", "weight")
FEWEST_FOR_A_LINE = 3


def scores_table(cohort: Cohort, scores: Mapping[str, Score], details: bool = False) -> pd.DataFrame:
    """One row for each input row, in input order."""
    outputs = {name: _outputs(score, details) for name, score in scores.items()}
    derived_headers = {f"{name}_{output}" for name in outputs for output in outputs[name] if output != "score"}
    columns: dict[str, pd.Series] = {}
    for name, own in outputs.items():
        # A ready-made column may be called like another method's output, such as kdm_accel.
        columns[f"{name} (column)" if name in derived_headers else name] = own.pop("score")
        columns |= {f"{name}_{output}": values for output, values in own.items()}
    table = pd.DataFrame(columns, copy=False)
    if not cohort.included.all():
        rows = np.concatenate([np.flatnonzero(cohort.included), np.flatnonzero(cohort.later)])
        table = table.set_axis(rows).reindex(range(len(cohort.everyone)))
    if cohort.person:
        everyones_id = cohort.everyone.variable(cohort.person.header)
        table.insert(0, everyones_id.header, everyones_id.cells.array, allow_duplicates=True)
    return table


def _outputs(score: Score, details: bool) -> dict[str, pd.Series]:
    """What is shown of one method, for the people's first rows and then their later ones."""
    table = score.model.tabulate(score.outputs, score.sample, details)
    if score.later:
        later = score.model.tabulate(score.later.outputs, score.later.sample, details)
        table = pd.concat([part.astype({"note": object}) for part in (table, later)], ignore_index=True)
    shown = [output for output in ALWAYS_SHOWN if output in table]
    if details:
        table["resid"] = _residuals_from_age(score)
        shown += [output for output in table.columns if output not in NEVER_A_DETAIL]
    if table["note"].notna().any():
        shown.append("note")
    return {output: table[output] for output in ("score", *shown)}


def _residuals_from_age(score: Score) -> Floats:
    """Each row's distance from one least-squares line on age, which is fitted on the people's first rows."""
    has_both = np.isfinite(score.values + score.sample.age)
    intercept = slope = np.nan
    if np.count_nonzero(has_both) >= FEWEST_FOR_A_LINE:
        intercept, slope = straight_line(score.sample.age[has_both], score.values[has_both])
    parts = filter(None, (score, score.later))
    return np.concatenate([part.values - intercept - slope * part.sample.age for part in parts])


def note_counts(scores: Mapping[str, Score]) -> pd.DataFrame:
    """How many rows got each note from each method, other than that on imputed markers."""
    rows = []
    for name, score in scores.items():
        counts: Counter[str] = Counter()
        for part in filter(None, (score, score.later)):
            for notes in score.model.row_notes(part.values, part.sample):
                if notes is not None:
                    counts.update(notes.value_counts().to_dict())
        rows += [{"method": name, "reason": note, "n": count} for note, count in counts.most_common() if count]
    return pd.DataFrame(rows, columns=["method", "reason", "n"])
