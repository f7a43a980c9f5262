"""Figures of a stack's blocks and of its markers."""

import numpy as np
import pandas as pd

from bacalc_bench.analyses.blocks.computation import BlocksResult
from bacalc_bench.data.sample import EVERYONE
from bacalc_bench.report import marks
from bacalc_bench.report.names import display_name, marker_name
from bacalc_bench.report.style import FAINT, INK, LineOptions, Page, Plate, figure, look, row_labels

MARKERS_DRAWN = 25
ROW_HEIGHT = 0.17


@figure
def blocks(result: BlocksResult, width: str) -> Plate:
    """The error of each block alone, and what each adds to the others."""
    table = _with_rows_for_all_blocks(result)
    names = [_with_method(result, row.method, row.block) for row in table.itertuples()]
    labels, room = row_labels(names, width)
    titles = ["Error, alone and together", "What each adds to the others"]
    page = Page(width, titles, columns=2, height=ROW_HEIGHT * len(table) + 0.2, left=0.35, first_left=room, right=0.2)
    alone, added = page.axes
    for place in range(len(table)):
        row = table.iloc[[place]]
        style = _block_look(result, row["block"].item()) if row["is_block"].item() else {"color": INK, "marker": "o"}
        marks.intervals(alone, np.array([place]), marks.with_interval(row, "mae_alone"), style)
        marks.intervals(added, np.array([place]), marks.with_interval(row, "adds"), style)
    guessing = result.overall["mae_of_mean_age"].to_numpy()
    alone.axvline(guessing[0], color=FAINT, linestyle=(0, (4, 2)), linewidth=0.8)
    added.axvline(0, color=FAINT, linewidth=0.6, zorder=0)
    alone.set_xlim(marks.span(marks.with_interval(table, "mae_alone").ravel(), guessing))
    added.set_xlim(marks.span(marks.with_interval(table, "adds").ravel(), np.zeros(1), least=0.05))
    page.label(alone, "Mean absolute error (years)")
    page.label(added, "Fall in that error (years)")
    marks.rows_axis(page, labels)
    caption = (
        f"Errors in predicting age, out of fold, with 95% intervals ({marks.people_counted(table['n'])}). Each block "
        "is judged among the people who have it. The dashed line is the error of giving everyone the mean age."
    )
    return page.plate.described(caption, table.drop(columns="is_block"))


def _with_rows_for_all_blocks(result: BlocksResult) -> pd.DataFrame:
    together = result.overall[["method", "n", "mae", "mae_low", "mae_high"]]
    together = together.rename(columns=lambda name: name.replace("mae", "mae_alone"))
    parts = [result.blocks.assign(is_block=True), together.assign(block="All blocks", is_block=False)]
    return pd.concat(parts).sort_values("method", kind="stable", ignore_index=True)


@figure
def block_markers(result: BlocksResult, width: str) -> Plate:
    """The selected markers that move the score most."""
    table = result.features.sort_values("years_per_sd", key=abs, ascending=False, kind="stable").head(MARKERS_DRAWN)
    labels, room = row_labels([_marker_label(result, row) for _, row in table.iterrows()], width)
    looks: dict[str, LineOptions] = {
        block: _block_look(result, block) | {"linestyle": "none"} for block in table["block"]
    }
    key = list(looks.items()) if len(result.blocks) > 1 else []
    page = Page(width, [""], columns=1, height=ROW_HEIGHT * len(table) + 0.1, first_left=room, key=key)
    (axes,) = page.axes
    places = np.arange(len(table))
    years = table["years_per_sd"].to_numpy()
    for block, style in looks.items():
        rows = (table["block"] == block).to_numpy()
        axes.hlines(places[rows], 0, years[rows], color=style["color"], linewidth=0.9)
        axes.plot(years[rows], places[rows], **style, markersize=3.5)
    axes.set_xlim(marks.span(years, np.zeros(1)))
    page.label(axes, "Years of score per SD of the marker")
    marks.rows_axis(page, labels, null=0)
    caption = (
        f"The {len(table)} most influential of {len(result.features):,} selected markers, in the fit on everyone "
        f"({marks.people_counted(result.overall['n'])}). Markers that go together share their weight, so these are no "
        "tests of single markers."
    )
    return page.plate.described(caption, table)


def _block_look(result: BlocksResult, block: str) -> LineOptions:
    return look(block, result.blocks["block"].unique())


def _marker_label(result: BlocksResult, feature: pd.Series) -> str:
    uses_catalogue = result.stacks[feature["method"]].training.uses_catalogue
    label = marker_name(feature["marker"]) if uses_catalogue else feature["marker"]
    if feature["group"] != EVERYONE:
        label += f", {feature['group']}"
    return _with_method(result, feature["method"], label)


def _with_method(result: BlocksResult, method: str, label: str) -> str:
    return label if len(result.stacks) == 1 else f"{label}, {display_name(result.stacks[method])}"
