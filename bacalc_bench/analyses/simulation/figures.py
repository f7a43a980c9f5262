"""The figure of the methods against a known biological age."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bacalc_bench.analyses.simulation.computation import HIGHEST_COVERAGE, LOWEST_COVERAGE, Simulation, shown_name
from bacalc_bench.report import marks
from bacalc_bench.report.style import Page, Plate, figure, look, row_labels
from bacalc_bench.support.arrays import Z95

AXIS_LABELS = {
    "rmse": "RMSE (years)",
    "pearson_acceleration": "r with the true acceleration",
    "coverage": "Coverage (share)",
}
LIGHT_GREY = "0.88"
# The share of a scenario's row over which its methods are spread.
SPREAD = 0.8


@figure
def simulation_errors(simulation: Simulation, width: str = "double") -> Plate:
    """Each method's error and interval coverage in each scenario.

    Parameters
    ----------
    simulation : Simulation
        What `simulation_study` gave.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate
        A matplotlib Figure with its `caption` and `source` data.

    Examples
    --------
    >>> from bacalc_bench import figures, simulation_study
    >>> simulation = simulation_study(methods=["kdm"], replicates=3, departures=False)
    >>> figures.simulation_errors(simulation).savefig("simulation_errors.pdf")
    """
    table = simulation.table
    scenarios = list(table["scenario"].unique())
    methods = list(table["method"].unique())
    labels, label_room = row_labels([scenario.capitalize() for scenario in scenarios], width)
    page = Page(
        width,
        titles=["Error", "Ranking of people", "95% intervals"],
        columns=3 if width == "double" else 1,
        height=0.05 * max(len(methods), 7) * len(scenarios) + 0.1,
        left=0.25,
        first_left=label_room,
        key=[(shown_name(name), look(name, methods) | {"linestyle": ""}) for name in methods],
    )
    for axes, (metric, label) in zip(page.axes, AXIS_LABELS.items(), strict=True):
        _draw_metric(axes, table, metric, scenarios, methods)
        page.label(axes, label)

    error_panel, _, coverage_panel = page.axes
    if table["rmse"].max() > 5 * table["rmse"].min():
        marks.log_axis(error_panel, "x", table["rmse"].to_numpy())
    coverage_panel.axvspan(LOWEST_COVERAGE, HIGHEST_COVERAGE, color=LIGHT_GREY, linewidth=0, zorder=0)
    marks.rows_axis(page, labels)
    caption = (
        f"The methods against the true biological age, in {simulation.replicates} cohorts of n ="
        f" {simulation.scenario.people:,} for each scenario, with 95% Monte Carlo intervals. The grey band is"
        f" a coverage of {LOWEST_COVERAGE:.0%} to {HIGHEST_COVERAGE:.0%}."
    )
    return page.plate.described(caption, table)


def _draw_metric(axes: Axes, table: pd.DataFrame, metric: str, scenarios: list[str], methods: list[str]) -> None:
    """Draw a row for each scenario, and in it each method's mean with its Monte Carlo interval."""
    for place, name in enumerate(methods):
        rows = table[table["method"] == name]
        mean = rows[metric].to_numpy()
        margin = Z95 * rows[f"{metric}_mcse"].to_numpy()
        offset = SPREAD * ((place + 0.5) / len(methods) - 0.5)
        heights = rows["scenario"].map(scenarios.index).to_numpy() + offset
        marks.intervals(axes, heights, np.column_stack([mean, mean - margin, mean + margin]), look(name, methods))
    for row in range(1, len(scenarios)):
        axes.axhline(row - 0.5, color=LIGHT_GREY, linewidth=0.5, zorder=0)
