"""The figures of reliability."""

import numpy as np

from bacalc_bench.analyses.reliability.computation import ReliabilityResult
from bacalc_bench.report import marks
from bacalc_bench.report.identical import shared_rows_in, sharing_note, without_repeats
from bacalc_bench.report.names import (
    marker_names,
)
from bacalc_bench.report.row_plots import page_of_methods
from bacalc_bench.report.style import FAINT, Page, Plate, figure, look, row_labels

# How far above and below its row each ICC stands.
OFFSETS = {"icc": -0.17, "icc_score": 0.17}
MOST_MARKERS = 10
MOST_IN_ONE_COLUMN = 5


@figure
def reliability(result: ReliabilityResult, width: str) -> Plate:
    """Each score's ICC, and its smallest detectable change."""
    rows = shared_rows_in(result.table, result.methods)
    table = without_repeats(result.table, rows).reset_index(drop=True)
    in_years = table[table["unit"] == "years"]
    titles = ["Agreement between visits", "Smallest detectable change"] if len(in_years) else [""]
    page = page_of_methods(rows, width, titles, marks.filled_and_hollow_key("Beyond age", "The score itself"))
    for row, name in enumerate(table["method"]):
        style = look(name, result.methods)
        own = table.iloc[[row]]
        for column, offset in OFFSETS.items():
            values = marks.with_interval(own, column)
            marks.intervals(page.axes[0], np.array([row + offset]), values, style, hollow=column == "icc_score")
        if row in in_years.index:
            marks.intervals(page.axes[1], np.array([row]), marks.with_interval(own, "smallest_change"), style)
        elif len(in_years):
            page.axes[1].text(
                0.02, row, "not in years", color=FAINT, va="center", transform=page.axes[1].get_yaxis_transform()
            )
    iccs = [marks.with_interval(table, column).ravel() for column in OFFSETS]
    page.axes[0].set_xlim(marks.span(*iccs, np.array([0.5, 1])))
    page.label(page.axes[0], "Intraclass correlation")
    if len(in_years):
        page.axes[1].set_xlim(0, 1.05 * in_years["smallest_change_high"].max())
        page.label(page.axes[1], "Change (years)")
    caption = (
        f"The intraclass correlation for absolute agreement between visits ({marks.people_counted(table['n'])}), of "
        "the residual from age and of the score itself; and, for scores in years, the change that noise alone exceeds "
        f"in 5% of people. With 95% intervals. Unweighted.{sharing_note(rows)}"
    )
    return page.plate.described(caption, result.table)


@figure
def noise_shares(result: ReliabilityResult, width: str) -> Plate:
    """Which markers bring each method's noise."""
    table = result.shares
    most_markers = MOST_IN_ONE_COLUMN if width == "single" else MOST_MARKERS
    methods = shared_rows_in(table, result.methods)
    distinct = without_repeats(table, methods)
    shown = distinct.groupby("method", sort=False).head(most_markers)
    labels, room = row_labels(shown["marker"].map(marker_names(shown["marker"])), "single")
    shown = shown.assign(label=labels, per_cent=100 * shown["share"])
    by_method = dict(list(shown.groupby("method", sort=False)))
    rows = max(len(own) for own in by_method.values())
    page = Page(width, [row.label for row in methods], columns=2, height=0.14 * rows + 0.1, left=room)
    limits = (1.05 * min(shown["per_cent"].min(), 0), 1.05 * shown["per_cent"].max())
    for axes, (name, own) in zip(page.axes, by_method.items(), strict=True):
        axes.tick_params(axis="y", length=0)
        axes.barh(range(len(own)), own["per_cent"], height=0.7, color=look(name, result.methods)["color"])
        axes.set_yticks(range(len(own)), own["label"])
        axes.set(xlim=limits, ylim=(rows - 0.5, -0.5))
        page.label(axes, "Share of the noise (%)")
    people = [retest.people for retest in result.retests if retest.shares]
    caption = f"Each marker's share of the within-person variance ({marks.people_counted(people)})."
    caption += sharing_note(methods)
    if len(shown) < len(distinct):
        caption += f" Only a method's {most_markers} largest are shown."
    return page.plate.described(caption, table)
