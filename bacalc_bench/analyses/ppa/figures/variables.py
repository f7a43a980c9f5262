"""Figures of each variable's SHAP values."""

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize

from bacalc_bench.analyses.ppa.computation import PPAResult
from bacalc_bench.analyses.ppa.figures.shading import BAR_ROOM, RISING, SIGNED, colour_bar, dots
from bacalc_bench.report import marks
from bacalc_bench.report.names import (
    marker_label,
    marker_names,
)
from bacalc_bench.report.style import DASHES, INK, Page, Plate, figure, row_labels
from bacalc_bench.support.arrays import Floats, midranks

MOST_VARIABLES = 20
MOST_DOTS = 6000


@figure
def shap_summary(result: PPAResult, width: str = "double") -> Plate:
    """Global SHAP values of the leading variables."""
    values = result.global_values
    inputs = result.explanation.inputs.iloc[values.index]
    names = list(values.abs().mean().nlargest(MOST_VARIABLES).index)
    labels, room = row_labels(marker_names(names).values(), width)
    jitter = np.random.default_rng(0).uniform(-0.42, 0.42, len(values))

    page = Page(width, [""], height=0.17 * len(names) + 0.2, first_left=room, right=BAR_ROOM)
    (axes,) = page.axes
    for row, name in enumerate(names):
        shap = values[name].to_numpy()
        height = row + jitter * _crowding(shap)
        known = inputs[name].notna().to_numpy()
        percentile = 100 * midranks(inputs[name].to_numpy()[known]) / known.sum()
        axes.plot(shap[~known], height[~known], ".", color="0.75", markersize=1, rasterized=True)
        drawn = dots(axes, shap[known], height[known], percentile, scale=Normalize(0, 100))
    marks.rows_axis(page, labels, null=0)
    colour_bar(page, axes, drawn, "Percentile of the variable")
    page.label(axes, "SHAP value (years)")
    caption = (
        "Global SHAP values, against people of all ages, for a random sample that the booster never saw"
        f" (n = {len(values):,}). Grey marks a missing value."
    )
    return page.plate.described(caption, _beside_inputs(values[names], inputs[names]))


@figure
def importance_by_age(result: PPAResult, width: str = "double") -> Plate:
    """Each variable's mean absolute contextualised SHAP value by age."""
    table = result.explanation.importance_by_age().iloc[:, :MOST_VARIABLES]
    youngest = table.index.min()
    oldest = table.index.max()
    # A year of age that nobody has stays blank.
    table = table.reindex(range(youngest, oldest + 1))
    labels, room = row_labels(marker_names(table.columns).values(), width)

    page = Page(width, [""], height=0.14 * len(labels) + 0.3, first_left=room, right=BAR_ROOM)
    (axes,) = page.axes
    extent = (youngest - 0.5, oldest + 0.5, -0.5, len(labels) - 0.5)
    drawn = marks.raster(axes, table.to_numpy().T, extent, cmap=RISING, vmin=0)
    marks.rows_axis(page, labels)
    colour_bar(page, axes, drawn, "Mean |SHAP| (years)")
    page.label(axes, "Age (years)")
    caption = (
        "How far each variable moves people from others of their age: the mean absolute contextualised SHAP"
        f" value (n = {result.people:,})."
    )
    return page.plate.described(caption, table.rename_axis("age").reset_index())


@figure
def dependence(result: PPAResult, width: str = "double") -> Plate:
    """Contextualised SHAP values against each leading variable."""
    names = list(result.dependence)
    rows = np.random.default_rng(0).permutation(result.people)[:MOST_DOTS]
    values = result.explanation.values[names].iloc[rows]
    inputs = result.explanation.inputs[names].iloc[rows]
    age = result.explanation.age[rows]

    page = Page(width, [""] * len(names), columns=3 if width == "double" else 1, height=1.25, right=0.42)
    for axes, name in zip(page.axes, names, strict=True):
        drawn = dots(axes, inputs[name], values[name], age)
        axes.axhline(0, color=INK, linewidth=0.6, linestyle=DASHES[2])
        axes.set_xlim(marks.span(inputs[name].quantile([0.005, 0.99]).to_numpy()))
        page.label(axes, marker_label(name, result.units.get(name)), "SHAP value (years)")
        colour_bar(page, axes, drawn, "Age (years)")
    caption = (
        "Contextualised SHAP values against the leading variables, without their far tails, for a random"
        f" sample (n = {len(rows):,})."
    )
    return page.plate.described(caption, _beside_inputs(values, inputs).assign(age=age))


@figure
def dependence_by_age(result: PPAResult, width: str = "double") -> Plate:
    """Mean contextualised SHAP value by each leading variable and age, with its zero crossing."""
    page = Page(width, [""] * len(result.dependence), columns=3 if width == "double" else 1, height=1.25, right=0.44)
    cells = {}
    for axes, (name, table) in zip(page.axes, result.dependence.items(), strict=True):
        means = table.to_numpy()
        largest = np.nanmax(np.abs(means), initial=0.01)
        scale = Normalize(-largest, largest)
        drawn = axes.pcolormesh(
            table.columns, table.index, means, cmap=SIGNED, norm=scale, shading="nearest", rasterized=True
        )
        thresholds = result.thresholds[result.thresholds["variable"] == name]
        axes.plot(thresholds["threshold"], thresholds["age"], color="white", linewidth=1.1)
        page.label(axes, marker_label(name, result.units.get(name)), "Age (years)")
        colour_bar(page, axes, drawn)
        cells[name] = table.rename_axis(index="age", columns="value").melt(value_name="mean_shap", ignore_index=False)
    caption = (
        "The mean contextualised SHAP value in years, by twenty classes of each variable and by age ± 2"
        f" years (n = {result.people:,}). The white line is each age's threshold, where the value"
        " crosses zero. Cells of fewer than five people are blank."
    )
    return page.plate.described(caption, pd.concat(cells, names=["variable"]).reset_index())


def _crowding(values: Floats) -> Floats:
    """How many others lie near each value, as a share of the most. It gives a row of dots the shape of a violin."""
    counts, edges = np.histogram(values, bins=40)
    bin_of_value = np.searchsorted(edges[1:-1], values, side="right")
    return counts[bin_of_value] / counts.max()


def _beside_inputs(values: pd.DataFrame, inputs: pd.DataFrame) -> pd.DataFrame:
    """Source data: each variable's SHAP values under its name, and the variable itself as NAME_value."""
    return values.join(inputs.add_suffix("_value"))
