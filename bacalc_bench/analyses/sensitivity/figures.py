"""The figure of the sensitivity to each marker."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bacalc_bench.analyses.in_sample import in_sample_sentences
from bacalc_bench.analyses.sensitivity.computation import SensitivityResult
from bacalc_bench.report import marks
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.identical import sharing_note
from bacalc_bench.report.names import (
    marker_names,
)
from bacalc_bench.report.style import FAINT, INK, LineOptions, Page, Plate, figure, look, row_labels

MOST_MARKERS = 12
RATIO = "hr_per_residual_sd"


@figure
def sensitivity(result: SensitivityResult, width: str) -> Plate:
    """How each method's scores and hazard ratio move without each marker."""
    by_method = result.by_method
    methods = result.rows
    shown = {method.name: _largest_changes(by_method[method.name]) for method in methods}
    most_rows = max(len(rows) for rows in shown.values())
    _, room = row_labels(pd.concat(shown.values())["label"], "single")
    panels = ["scores", f"hazard of {result.event}"] if result.has_outcome else ["scores"]
    titles = [f"{method.label}: {panel}" for method in methods for panel in panels]
    page = Page(width, titles, columns=2, height=0.14 * most_rows + 0.1, left=room, right=0.2)

    panel = iter(page.axes)
    for name, rows in shown.items():
        style = look(name, result.methods)
        axes = _with_rows(next(panel), rows, most_rows)
        axes.barh(range(len(rows)), rows["mean_absolute_change"], height=0.7, color=style["color"])
        page.label(axes, f"Mean absolute change ({rows['unit'].iloc[0]})")
        if result.has_outcome:
            axes = _with_rows(next(panel), rows, most_rows)
            _draw_ratios(axes, by_method[name].iloc[:1], rows, style)
            page.label(axes, "Hazard ratio per SD of the residual")
    return page.plate.described(_caption(result, most_rows) + sharing_note(methods), result.table)


def _largest_changes(rows: pd.DataFrame) -> pd.DataFrame:
    """A method's rows without that of the whole method, each with its marker's name."""
    rows = rows.assign(label=rows["left_out"].map(marker_names(rows["left_out"])))
    return rows.iloc[1:].sort_values("mean_absolute_change", ascending=False, kind="stable").head(MOST_MARKERS)


def _with_rows(axes: Axes, rows: pd.DataFrame, most_rows: int) -> Axes:
    labels, _ = row_labels(rows["label"], "single")
    axes.tick_params(axis="y", length=0)
    axes.set_yticks(range(len(rows)), labels)
    axes.set_ylim(most_rows - 0.5, -0.5)
    return axes


def _draw_ratios(axes: Axes, whole: pd.DataFrame, rows: pd.DataFrame, style: LineOptions) -> None:
    ratios = marks.with_interval(rows, RATIO)
    marks.intervals(axes, np.arange(len(rows)), ratios, style)
    of_whole = marks.with_interval(whole, RATIO)
    if np.isfinite(of_whole[0, 0]):
        axes.axvline(of_whole[0, 0], color=INK, linewidth=0.6, linestyle=(0, (4, 2)), zorder=0)
    axes.axvline(1, color=FAINT, linewidth=0.6, zorder=0)
    marks.log_axis(axes, "x", np.append(np.clip(np.append(ratios, of_whole), 0.01, 100), 1))


def _caption(result: SensitivityResult, most_rows: int) -> str:
    table = result.table
    sentences = [f"How far scores move when each marker is left out ({marks.people_counted(table['n'])})."]
    if result.has_outcome:
        sentences.append(
            f"Hazard ratios are of the capped score, adjusted for {result.adjustment}, with 95% intervals; the dashed "
            "line is that of the whole method."
        )
    if any(len(rows) - 1 > most_rows for rows in result.by_method.values()):
        sentences.append(f"Only the {most_rows} markers that move a method most are shown.")
    return " ".join([*sentences, weighting(table), *in_sample_sentences(result.in_sample, result.methods)])
