"""The figure of the head-to-head."""

import numpy as np
import pandas as pd

from bacalc_bench.analyses.head_to_head.computation import HeadToHeadResult
from bacalc_bench.analyses.in_sample import in_sample_sentences
from bacalc_bench.report import marks
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.identical import shared_rows_in, sharing_note, without_repeats
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.report.row_plots import page_of_methods
from bacalc_bench.report.style import FAINT, Plate, figure, look

ENDS = ("", "_low", "_high")


@figure
def head_to_head(result: HeadToHeadResult, width: str) -> Plate:
    """Each score's C against the leader's, and its hazard ratio alone and given the leader."""
    source = _against_leader(result)
    rows = shared_rows_in(result.scores, result.methods)
    key = marks.filled_and_hollow_key("Given the other score", "Alone")
    page = page_of_methods(rows, width, ["Discrimination", f"Hazard of {result.event}"], key)
    shown = without_repeats(source, rows)
    names = [row.name for row in rows]
    discrimination, hazard = page.axes
    differences = marks.with_interval(shown, "difference")
    given = marks.with_interval(shown, "hr_given")
    alone = marks.with_interval(shown, "hr_alone")
    for row, name in enumerate(names):
        style = look(name, result.methods)
        marks.intervals(discrimination, np.array([row]), differences[row], style)
        marks.intervals(hazard, np.array([row - marks.PAIR_OFFSET]), given[row], style)
        marks.intervals(hazard, np.array([row + marks.PAIR_OFFSET]), alone[row], style, hollow=True)
    discrimination.set_xlim(marks.span(differences.ravel()))
    marks.ratio_axis(hazard, "x", np.vstack([given, alone]))
    discrimination.axvline(0, color=FAINT, linewidth=0.6, zorder=0)
    hazard.axvline(1, color=FAINT, linewidth=0.6, zorder=0)
    page.label(discrimination, "Harrell's C minus the leader's")
    page.label(hazard, "Hazard ratio per residual SD")
    caption = (
        f"Cox models of {result.event} on the capped scores, adjusted for {result.adjustment}, among the same "
        f"people ({marks.people_counted(result.scores['n'])}), with 95% intervals that are not corrected for the "
        f"number of pairs. The other score is the leader, {display_name(rows[0].score)}; for the leader it is the best "
        f"that differs from it.{sharing_note(rows)}"
    )
    sentences = [caption, *in_sample_sentences(result.in_sample, result.methods), weighting(result.scores)]
    return page.plate.described(" ".join(sentences), source)


def _against_leader(result: HeadToHeadResult) -> pd.DataFrame:
    """A row for each score, best first, with what the figure shows of it."""
    scores = result.scores.set_index("method")
    leader = scores.index[0]
    behind = result.pairs[result.pairs["first"] == leader].set_index("second")
    # Pairs stand in the order of the ranking, so a score's first row is with the best of the others.
    given = result.given[(result.given["given"] == leader) | (result.given["method"] == leader)]
    given = given.drop_duplicates("method").set_index("method")

    source = pd.DataFrame({"given": given["given"]}, index=scores.index)
    source["difference"] = -behind["difference"]
    source["difference_low"] = -behind["difference_high"]
    source["difference_high"] = -behind["difference_low"]
    source.loc[leader, "difference"] = 0.0
    for end in ENDS:
        source[f"hr_alone{end}"] = scores[f"capped_hr_per_residual_sd{end}"]
        source[f"hr_given{end}"] = given.get(f"capped_hr_per_residual_sd{end}", np.nan)
    return source.reset_index()
