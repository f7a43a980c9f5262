"""The figure of the leaderboard."""

import numpy as np

from bacalc_bench.analyses.leaderboard.computation import LeaderboardResult
from bacalc_bench.report import marks
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.identical import shared_rows_in, sharing_note, without_repeats
from bacalc_bench.report.names import (
    display_names,
)
from bacalc_bench.report.row_plots import page_of_methods
from bacalc_bench.report.style import FAINT, Plate, figure, look
from bacalc_bench.support.words import listed


@figure
def leaderboard(result: LeaderboardResult, width: str) -> Plate:
    """Each method's gain in C-index out of sample."""
    table = result.table
    rows = shared_rows_in(table, result.methods)
    names = [row.name for row in rows]
    schemes = list(table["scheme"].unique())
    page = page_of_methods(rows, width, schemes)
    limits = marks.span(marks.with_interval(table, "gain").ravel(), np.zeros(1))
    for axes, scheme in zip(page.axes, schemes, strict=True):
        for name, row in without_repeats(table[table["scheme"] == scheme], rows).groupby("method"):
            place = np.array([names.index(name)])
            marks.intervals(axes, place, marks.with_interval(row, "gain"), look(name, result.methods))
        axes.set_xlim(limits)
        axes.axvline(0, color=FAINT, linewidth=0.6, zorder=0)
        page.label(axes, "Gain in Harrell's C")
    marked = display_names(result.methods, table.loc[table["in_sample"], "method"].unique())
    exception = f" but the published coefficients of {listed(marked)}" if marked else ""
    caption = (
        f"What each method's capped score adds to the C-index of {result.adjustment} for {result.event}, among people "
        f"on whom nothing was trained{exception} ({marks.people_counted(table['n'])}), with paired 95% intervals. "
        f"{weighting(table)}{sharing_note(rows)}"
    )
    return page.plate.described(caption, table)
