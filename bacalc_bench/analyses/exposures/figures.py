"""The figures of the exposures."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bacalc_bench.analyses.differences import reported_column, reported_unit
from bacalc_bench.analyses.exposures.computation import ADJUSTED, BASIC, CAPPED, ExposuresResult
from bacalc_bench.analyses.exposures.division import Division
from bacalc_bench.report import marks
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.identical import shared_rows_in, sharing_note, without_repeats
from bacalc_bench.report.names import (
    marker_label,
    marker_names,
)
from bacalc_bench.report.style import FAINT, INK, Page, Plate, figure, look, row_labels

MOST_ROWS = 40
MOST_PANELS = 18
ROW_HEIGHT = 0.19


@figure
def exposure_classes(result: ExposuresResult, width: str) -> Plate:
    """Each score's acceleration by the classes or quartiles of each exposure."""
    source = result.classes[result.classes["model"] != CAPPED]
    classes = source[["exposure", "class"]].drop_duplicates()
    shown = classes.head(MOST_ROWS).assign(row=lambda table: np.arange(len(table)))
    labels, room = row_labels(shown["exposure"].map(marker_names(shown["exposure"])) + ", " + shown["class"], width)
    method_rows = shared_rows_in(source, result.methods)
    methods = [row.name for row in method_rows]
    has_two_models = (source["model"] == ADJUSTED).any()
    page = Page(
        width,
        [row.label for row in method_rows],
        columns=3 if width == "double" else 1,
        height=ROW_HEIGHT * len(shown) + 0.1,
        left=0.2,
        first_left=room,
        key=marks.filled_and_hollow_key("Adjusted model", "Basic model") if has_two_models else (),
    )
    placed = source.merge(shown)
    for axes, method in zip(page.axes, methods, strict=True):
        own = placed[placed["method"] == method]
        unit = source.loc[source["method"] == method, "unit"].iloc[0]
        column = reported_column("difference", unit)
        for model, rows in own.groupby("model"):
            is_hollow = has_two_models and model == BASIC
            heights = rows["row"].to_numpy(float)
            if has_two_models:
                heights += marks.PAIR_OFFSET if is_hollow else -marks.PAIR_OFFSET
            marks.intervals(axes, heights, marks.with_interval(rows, column), look(method, result.methods), is_hollow)
        for first_row in shown.drop_duplicates("exposure")["row"].iloc[1:]:
            axes.axhline(first_row - 0.5, color=FAINT, linewidth=0.3)
        axes.set_xlim(marks.span(marks.with_interval(own, column).ravel()))
        page.label(axes, _axis_label(unit))
    marks.rows_axis(page, labels, null=0)
    caption = (
        f"Differences from each exposure's reference class, with 95% intervals ({_people_and_model(result, source)}). "
        f"{weighting(source)}{sharing_note(method_rows)}"
    )
    if len(classes) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {len(classes)} classes are shown."
    return page.plate.described(caption, source)


@figure
def exposure_curves(result: ExposuresResult, width: str) -> Plate:
    """Each score's acceleration along each measured exposure, as a spline with its band."""
    keys = ["exposure", "method", "model"]
    source = result.curves.merge(result.tests.loc[result.tests["main"], keys])
    methods = shared_rows_in(source, result.methods)
    panels = [curve for _, curve in without_repeats(source, methods).groupby(keys, sort=False)]
    shown = panels[:MOST_PANELS]
    divisions = {exposure.name: exposure.division for exposure in result.exposures}
    labels = {exposure.name: marker_label(exposure.name, exposure.unit) for exposure in result.exposures}
    titles = {row.name: row.label for row in methods}
    columns = 2 if len(methods) in (2, 4) else 3
    page = Page(width, [titles[curve["method"].iloc[0]] for curve in shown], columns, height=1.5)
    for axes, curve in zip(page.axes, shown, strict=True):
        first = curve.iloc[0]
        _draw_curve(axes, curve, divisions[first["exposure"]], look(first["method"], result.methods)["color"])
        page.label(axes, labels[first["exposure"]], _axis_label(first["unit"]))
    caption = (
        "Restricted cubic splines with pointwise 95% bands, as differences from the exposure's median, from its 1st to "
        f"its 99th percentile ({_people_and_model(result, source)}). Ticks mark the knots. A log axis shows a spline "
        f"of the logarithm. {weighting(source)}{sharing_note(methods)}"
    )
    if len(panels) > MOST_PANELS:
        caption += f" The first {MOST_PANELS} of {len(panels)} curves are shown."
    return page.plate.described(caption, source)


def _draw_curve(axes: Axes, curve: pd.DataFrame, division: Division, colour: str) -> None:
    assert division.curve is not None
    values = curve["value"].to_numpy()
    differences = marks.with_interval(curve, reported_column("difference", curve["unit"].iloc[0]))
    fitted, low, high = differences.T
    axes.axhline(0, color=FAINT, linewidth=0.6, zorder=0)
    axes.fill_between(values, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.plot(values, fitted, color=colour)
    knots = division.curve.knots
    axes.plot(knots, np.full(len(knots), 0.025), "|", color=INK, transform=axes.get_xaxis_transform())
    axes.set_ylim(marks.span(differences.ravel()))
    if division.curve.is_log:
        marks.log_axis(axes, "x", values)
    else:
        axes.set_xlim(marks.span(values, least=0))


def _axis_label(unit: str) -> str:
    return f"Difference ({reported_unit(unit)})"


def _people_and_model(result: ExposuresResult, shown: pd.DataFrame) -> str:
    main = result.tests[result.tests["main"] & result.tests["exposure"].isin(shown["exposure"])]
    return f"{marks.people_counted(main['n'])}; the fullest model allows for {max(main['adjusted_for'], key=len)}"
