"""The figure of one person's SHAP values."""

import numpy as np
import pandas as pd

from bacalc_bench.methods.ppa.explanation import Explanation
from bacalc_bench.report import marks
from bacalc_bench.report.names import (
    marker_name,
)
from bacalc_bench.report.style import Page, Plate, figure, row_labels

YOUNGER = "#88CCEE"
OLDER = "#882255"
MOST_VARIABLES = 10


@figure
def waterfall(explanation: Explanation, width: str = "double", person: int | None = None) -> Plate:
    """One person's way from the mean score of their age to their own.

    `person` is a row's position. By default it is the person at the 90th percentile of the deviation.
    """
    if person is None:
        distance = np.abs(explanation.deviation - np.nanquantile(explanation.deviation, 0.9))
        person = int(np.nanargmin(distance))
    baseline = explanation.baseline[person]
    steps = _steps(explanation.values.iloc[person], explanation.inputs.iloc[person])
    shap = steps["shap"].to_numpy()
    from_the_bottom = np.cumsum(shap[::-1])[::-1]
    ends = baseline + from_the_bottom
    labels, room = row_labels(steps.pop("label"), width, lines=2)

    title = f"Aged {explanation.age[person]:.0f}: from {baseline:.1f} to {explanation.score[person]:.1f} years"
    page = Page(width, [title], height=0.26 * len(steps) + 0.1, first_left=room, right=0.45)
    (axes,) = page.axes
    colours = [OLDER if years > 0 else YOUNGER for years in shap]
    axes.barh(range(len(shap)), width=shap, height=0.7, left=ends - shap, color=colours)
    for row, years in enumerate(shap):
        axes.text(1.02, row, f"{years:+.1f}".replace("-", "−"), transform=axes.get_yaxis_transform(), va="center")
    marks.rows_axis(page, labels, null=baseline)
    axes.set_xlim(marks.span(ends, np.array([baseline])))
    page.label(axes, "Predicted age (years)")
    caption = (
        "One person (n = 1). From the mean score at their age, the grey line, their contextualised SHAP"
        " values add up from the bottom to their own score."
    )
    return page.plate.described(caption, steps.assign(running_total=ends))


def _steps(values: pd.Series, inputs: pd.Series) -> pd.DataFrame:
    """The person's largest SHAP values one by one, and then all the others together."""
    largest = values[values.abs().nlargest(MOST_VARIABLES).index]
    rows = []
    for name, shap in largest.items():
        rows.append((_with_value(name, inputs[name]), shap, _with_value(marker_name(name), inputs[name])))
    others = len(values) - len(largest)
    if others:
        rows.append((f"{others} others", values.sum() - largest.sum(), f"{others} others"))
    return pd.DataFrame(rows, columns=["variable", "shap", "label"])


def _with_value(name: str, value: float) -> str:
    if name == "sex":
        # Its value is only our own code for it.
        return name
    if np.isnan(value):
        return f"{name} missing"
    return f"{name} = {value:.4g}"
