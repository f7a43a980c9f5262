"""Figures of how PPA's model was chosen."""

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from bacalc_bench.analyses.ppa_model.computation import PPAModelResult
from bacalc_bench.report import marks
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.report.style import COLOURS, DASHES, FAINT, Page, Plate, figure

# Years of empty space above the predictions, for the text in the corner.
ROOM_FOR_TEXT = 25


def _colours(result: PPAModelResult) -> dict[str, str]:
    """The clocks are a study's first two methods, and so have the first two colours in all of its figures."""
    return {result.full.name: COLOURS[0], result.minimal.name: COLOURS[1]}


@figure
def model_comparison(result: PPAModelResult, width: str = "double") -> Plate:
    """Predicted against true age on the test fifth, for each kind of model."""
    age = result.full.test_age
    of_clocks = {clock.name: clock.test_scores for clock in result.clocks}
    source = pd.DataFrame({"age": age, **result.comparison.predictions, **of_clocks})
    accuracy = pd.concat([result.comparison.table.set_index("model"), result.accuracy.set_index("method")])
    lowest, highest = np.quantile(source, [0.0005, 0.9995])
    limits = (marks.span(age), marks.span(np.array([lowest, highest + ROOM_FOR_TEXT])))

    titles = [*result.comparison.table["model"], *(display_name(clock.score) for clock in result.clocks)]
    page = Page(width, titles, columns=4, square=True)
    for axes, (name, row) in zip(page.axes, accuracy.iterrows(), strict=True):
        colour = _colours(result).get(name, COLOURS[-1])
        marks.identity(axes)
        marks.cloud(axes, age, source[name].to_numpy(), colour, limits)
        marks.corner(axes, f"R² {row['r_squared']:.3f}\nMAE {row['mae']:.2f}")
        page.label(axes, "Age (years)", "Predicted age (years)")
    caption = (
        f"Predicted against true age among people whom no training or tuning saw (n = {len(age):,}). The"
        " dashed line is identity; MAE is in years."
    )
    return page.plate.described(caption, source)


@figure
def elimination(result: PPAModelResult, width: str = "double") -> Plate:
    """Accuracy as variables are removed."""
    table = result.elimination.table
    minimal_size = len(result.minimal.markers)
    colour = _colours(result)[result.full.name]
    labels = {"r_squared": "R²", "mae": "MAE (years)"}

    page = Page(width, ["Variance explained", "Error"], columns=2, height=1.5)
    for axes, column in zip(page.axes, labels, strict=True):
        axes.plot(table["variables"], table[column], color=colour, marker="o", markersize=2)
        axes.axvline(minimal_size, color=FAINT, linestyle=DASHES[1], linewidth=0.8)
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        page.label(axes, "Number of variables", labels[column])
    caption = (
        f"Recursive feature elimination within the training part (n = {len(result.full.score.training):,}), judged on"
        f" a held-out fifth of it. The dashed line marks the {minimal_size} variables of the smallest model within 1%"
        " of the full R²."
    )
    return page.plate.described(caption, table)
