"""The figure of the leaderboard."""

import numpy as np

from bacalc_bench.analyses.leaderboard.computation import LeaderboardResult
from bacalc_bench.report import marks
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.style import Page, Plate, figure, look, row_labels
from bacalc_bench.support.words import listed


@figure
def leaderboard(result: LeaderboardResult, width: str) -> Plate:
    """Each method's gain in C-index out of sample."""
    table = result.table
    names = list(table["method"].unique())
    schemes = list(table["scheme"].unique())
    labels, room = row_labels(names, width)
    page = Page(width, schemes, columns=2, height=0.19 * len(names) + 0.1, left=0.35, first_left=room, right=0.2)
    limits = marks.span(marks.with_interval(table, "gain").ravel(), np.zeros(1))
    for axes, scheme in zip(page.axes, schemes, strict=True):
        for name, row in table[table["scheme"] == scheme].groupby("method"):
            place = np.array([names.index(name)])
            marks.intervals(axes, place, marks.with_interval(row, "gain"), look(name, result.methods))
        axes.set_xlim(limits)
        page.label(axes, "Gain in Harrell's C")
    marks.rows_axis(page, labels, null=0)
    marked = list(table.loc[table["in_sample"], "method"].unique())
    exception = f" but the published coefficients of {listed(marked)}" if marked else ""
    caption = (
        f"What each method's capped score adds to the C-index of {result.adjustment} for {result.event}, among people "
        f"on whom nothing was trained{exception} ({marks.people_counted(table['n'])}), with paired 95% intervals. "
        f"{weighting(table)}"
    )
    return page.plate.described(caption, table)
