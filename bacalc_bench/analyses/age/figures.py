"""Figures of scores against age."""

import numpy as np
import pandas as pd

from bacalc_bench.analyses.age.computation import AgeResult
from bacalc_bench.report import marks
from bacalc_bench.report.formats import number
from bacalc_bench.report.identical import shared_rows, sharing_note, without_repeats
from bacalc_bench.report.names import (
    score_label,
)
from bacalc_bench.report.pair_plots import LINES, panels_in_a_row
from bacalc_bench.report.style import FAINT, Page, Plate, figure, look

# The mean of fewer people would be the figure's most striking point, and mean nothing.
FEWEST_IN_A_BAND = 5


@figure
def against_age(result: AgeResult, width: str) -> Plate:
    """Each method's score against chronological age."""
    rows = shared_rows(result.scores, result.table["method"])
    labels = [("Age (years)", score_label(row.score)) for row in rows]
    page = Page(width, [row.label for row in rows], panels_in_a_row(len(rows)), axis_labels=labels)
    for axes, row in zip(page.axes, without_repeats(result.table, rows).itertuples(), strict=True):
        score = result.scores[row.method]
        remark = f"r = {number(row.pearson, 3)}"
        if score.in_years:
            marks.identity(axes)
            remark += f"\nR² = {number(row.r_squared, 3)}"
        marks.fitted_line(axes, result.lines[row.method])
        marks.cloud(axes, result.age, score.values, look(row.method, result.scores)["color"])
        marks.corner(axes, remark)
    counted = marks.people_counted(result.table["n"])
    caption = f"Each method's score against chronological age ({counted}). {LINES} {marks.CLOUD_NOTE}"
    caption += sharing_note(rows)
    source = {"age": result.age, **{name: result.scores[name].values for name in result.table["method"]}}
    return page.plate.described(caption, pd.DataFrame(source, copy=False))


@figure
def accelerations(result: AgeResult, width: str) -> Plate:
    """The distribution of each method's acceleration, and its mean by age."""
    values = {name: score.measure for name, score in result.scores.in_years.items()}
    rows = shared_rows(result.scores, values)
    looks = {row.name: look(row.name, result.scores) for row in rows}
    key = [(row.label, looks[row.name]) for row in rows]
    page = Page(width, ["Distribution", "Mean by age"], columns=2, height=1.7, key=key)
    distribution, by_age = page.axes
    finite = [column[np.isfinite(column)] for column in values.values()]
    # The far tails would squeeze the part that holds nearly everyone.
    limits = marks.span(*(np.quantile(column, [0.002, 0.998]) for column in finite if len(column)))
    bands = result.acceleration_by_age
    for name, style in looks.items():
        marks.outline(distribution, values[name], limits, style)
        own = bands[bands["method"] == name]
        own = own[own["n"] >= min(FEWEST_IN_A_BAND, own["n"].max())]
        by_age.plot(own["age"].to_numpy(), own["mean"].to_numpy(), **style, markersize=2.5)
    by_age.axhline(0, color=FAINT, linewidth=0.6, zorder=0)
    page.label(distribution, "Age acceleration (years)", "People (% per year)")
    page.label(by_age, "Age (years)", "Age acceleration (years)")
    caption = (
        f"Age acceleration ({marks.people_counted(bands.groupby('method')['n'].sum())}): the middle 99.6% of its "
        f"distribution, and its mean in five-year bands of age, but for bands of very few people."
        f"{sharing_note(rows)}"
    )
    return page.plate.described(caption, pd.DataFrame({"age": result.age, **values}, copy=False))
