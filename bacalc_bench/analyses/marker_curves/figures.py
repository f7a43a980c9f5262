"""The figure of each marker's curve in years."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bacalc_bench.analyses.marker_curves.computation import ClockCurves
from bacalc_bench.methods.gam_age.clock import EITHER_SEX
from bacalc_bench.report import marks
from bacalc_bench.report.names import display_name, marker_label
from bacalc_bench.report.section import Picture
from bacalc_bench.report.style import FAINT, INK, LineOptions, Page, Plate, figure, look
from bacalc_bench.support.arrays import Z95, Floats
from bacalc_bench.support.words import listed

PANELS_ON_A_SHEET = 16
MOST_GROUPS = 4
# A marker gets a log axis if its upper half is this many times as wide as its lower half.
SKEWED = 3


@dataclass(frozen=True)
class Sheet:
    """As many of a clock's markers as fit on a page."""

    clock: ClockCurves
    markers: list[str]


@dataclass(frozen=True, eq=False)
class NumberedPicture(Picture):
    """One of several figures that the same function draws. The first keeps the function's name."""

    number: int

    @property
    def name(self) -> str:
        return super().name if self.number == 1 else f"{super().name}_{self.number}"


def pictures(clocks: list[ClockCurves]) -> list[Picture]:
    sheets = []
    for clock in clocks:
        markers = list(clock.markers["marker"])
        for first in range(0, len(markers), PANELS_ON_A_SHEET):
            sheets.append(Sheet(clock, markers[first : first + PANELS_ON_A_SHEET]))
    return [NumberedPicture(marker_curves, sheet, number) for number, sheet in enumerate(sheets, start=1)]


@figure
def marker_curves(sheet: Sheet, width: str) -> Plate:
    """The years that each value of each marker adds to a person's age."""
    clock = sheet.clock
    curves, styles = _lines(clock.curves)
    units = clock.score.training.units
    labels = [(marker_label(marker, units[marker]), "Years added") for marker in sheet.markers]
    key = list(styles.items()) if len(styles) > 1 else []
    page = Page(width, [""] * len(labels), columns=4, height=1.05, key=key, axis_labels=labels)
    # All sheets share one scale, so that a weak marker looks weak.
    limits = marks.span(curves["years"].to_numpy(), least=0.5)
    for axes, marker in zip(page.axes, sheet.markers, strict=True):
        of_marker = curves[curves["marker"] == marker]
        axes.axhline(0, color=FAINT, linewidth=0.6, zorder=0)
        for label, style in styles.items():
            _draw_curve(axes, of_marker[of_marker["line"] == label], style)
        axes.set_ylim(limits)
        _log_axis_if_skewed(axes, of_marker["value"].to_numpy())
    drawn = curves[curves["marker"].isin(sheet.markers)].drop(columns="line")
    return page.plate.described(_caption(sheet, curves), drawn)


def _lines(curves: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, LineOptions]]:
    """The curves to draw, each named in the column `line`, and their styles: one for each group, or else each sex."""
    groups = list(curves["group"].unique())
    if len(groups) > 1:
        shown = curves[(curves["sex"] == EITHER_SEX) & curves["group"].isin(groups[:MOST_GROUPS])]
        curves = shown.assign(line=shown["group"])
    else:
        curves = curves.assign(line=curves["sex"].replace(EITHER_SEX, "either sex"))
    names = list(curves["line"].unique())
    styles = {name: look(name, names) | {"marker": ""} for name in names}
    if len(groups) == 1:
        styles = {name: style | {"linestyle": (0, (3, 1.5)), "linewidth": 0.8} for name, style in styles.items()}
        styles["either sex"] = {"color": INK}
    return curves, styles


def _draw_curve(axes: Axes, curve: pd.DataFrame, style: LineOptions) -> None:
    values, years, errors = curve[["value", "years", "se"]].to_numpy().T
    axes.plot(values, years, **style)
    if not np.isnan(errors).any():
        axes.fill_between(values, years - Z95 * errors, years + Z95 * errors, color=style["color"], alpha=0.15, lw=0)


def _log_axis_if_skewed(axes: Axes, knots: Floats) -> None:
    lowest, middle, highest = np.quantile(knots, [0, 0.5, 1])
    if lowest > 0 and highest - middle > SKEWED * (middle - lowest):
        marks.log_axis(axes, "x", knots)


def _caption(sheet: Sheet, drawn: pd.DataFrame) -> str:
    clock = sheet.clock
    ages = listed(f"{age:.0f}" for age in np.unique(drawn["age"]))
    caption = (
        f"The years that each marker adds to {display_name(clock.score)}, with the others held fixed, against the mean "
        f"of people of the same age and sex (trained on n = {clock.trained_on:,}). The curves are those at age {ages}, "
        "the mean age at entry of those with the event, and the bands are 95% intervals."
    )
    if not clock.straight:
        caption += " A curve spans the middle 99% of its marker's values, and is flat beyond."
    if len(sheet.markers) < len(clock.markers):
        caption += f" This figure has {len(sheet.markers)} of the {len(clock.markers)} markers."
    if clock.curves["group"].nunique() > MOST_GROUPS:
        caption += f" Only the first {MOST_GROUPS} groups are shown."
    return caption
