"""The figure of survival, or of cumulative incidence, by quartile."""

import math
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from bacalc_bench.analyses.survival.computation import SurvivalResult
from bacalc_bench.analyses.survival.curves import round_times
from bacalc_bench.data.event_names import DEATH
from bacalc_bench.report import marks
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.identical import SharedRow, shared_rows_in, sharing_note
from bacalc_bench.report.style import DASHES, INK, LINE, LineOptions, Page, Plate, figure, look
from bacalc_bench.support.words import listed

LABELS = {1: "Q1, lowest", 2: "Q2", 3: "Q3", 4: "Q4, highest"}
DEPTHS = {1: 0.45, 2: 0.62, 3: 0.8, 4: 1.0}
LINE_STYLES = {1: DASHES[2], 2: DASHES[3], 3: DASHES[1], 4: DASHES[0]}
# By the figure's width: the most panels that fit a page with their numbers at risk, and the most that fit without.
MOST_WITH_NUMBERS = {"single": 3, "double": 9}
MOST_PANELS = {"single": 12, "double": 20}
FULL_HEIGHT = 1.35
# The inches of a page that are left for rows of panels, and those that a small panel's title and x axis may take.
ALL_ROWS = 8.8
AROUND_A_SMALL_PANEL = 0.82


def _tint(colour: str, quartile: int) -> tuple[float, ...]:
    """The colour, paler for a lower quartile."""
    return tuple(1 - DEPTHS[quartile] * (1 - np.array(to_rgb(colour))))


class _Shown(NamedTuple):
    """The curves to draw and the column that has their heights, the y axis, and where a panel's remarks stand."""

    curves: pd.DataFrame
    column: str
    title: str
    y_label: str
    y_limits: tuple[float, float]
    remarks_at: Literal["top", "bottom"]


def _kaplan_meier(result: SurvivalResult) -> _Shown:
    curves = result.survival_curves
    lowest = curves.loc[curves["at_risk"] > 0, ["survival", "survival_low"]].min().min()
    return _Shown(
        curves,
        column="survival",
        title=f"Kaplan-Meier curves of {result.event}",
        y_label="Surviving (%)" if result.event == DEATH else "Event-free (%)",
        y_limits=(min(100 - 125 * (1 - lowest), 95), 100.5),
        remarks_at="bottom",
    )


def _aalen_johansen(result: SurvivalResult) -> _Shown:
    curves = result.cumulative_incidence[result.cumulative_incidence["event"] == result.event]
    highest = curves.loc[curves["at_risk"] > 0, ["risk", "risk_high"]].max().max()
    return _Shown(
        curves,
        column="risk",
        title=f"Aalen-Johansen curves of the risk of {result.event}, with {listed(result.competing)} as competing,",
        y_label="Risk (%)",
        y_limits=(0, max(125 * highest, 1)),
        remarks_at="top",
    )


@figure
def survival_curves(result: SurvivalResult, width: str) -> Plate:
    """Kaplan-Meier curves by quartile, or Aalen-Johansen's where events compete, with bands and numbers at risk."""
    shown = _aalen_johansen(result) if result.competing else _kaplan_meier(result)
    curves = shown.curves
    every_row = shared_rows_in(result.best_first(curves), result.methods)
    rows = every_row[: MOST_PANELS[width]]
    has_numbers = len(rows) <= MOST_WITH_NUMBERS[width]
    page = _page(rows, width, has_numbers)
    bottom, top = shown.y_limits
    remarks_height = 0.96 if shown.remarks_at == "top" else 0.04
    for axes, row in zip(page.axes, rows, strict=True):
        name = row.name
        own = curves[curves["method"] == name]
        _draw_curves(axes, own, shown.column, look(name, result.methods)["color"])
        longest = own["months"].max()
        axes.set(ylim=shown.y_limits, xlim=(0, longest / 12 or 1), xticks=round_times(longest) / 12)
        if has_numbers:
            _write_numbers_at_risk(page, axes, own)
        remarks = "\n".join(_remarks(result, name))
        axes.text(0.04, remarks_height, remarks, transform=axes.transAxes, va=shown.remarks_at)
        axes.set_yticks([tick for tick in axes.get_yticks() if max(bottom, 0) <= tick <= min(top, 100)])
        page.label(axes, "Follow-up (years)", shown.y_label)
    counted = marks.people_counted(curves[curves["months"] == 0].groupby("method")["at_risk"].sum())
    test = result.log_rank["test"].iloc[0] if len(result.log_rank) else "log-rank"
    if result.competing:
        test = f"cause-specific {test}"
    caption = (
        f"{shown.title} by quartile of the score's residual from age ({counted}), with 95% bands, the {test} "
        "test, and the adjusted hazard ratio (HR) of the highest quartile against the lowest. The numbers at risk are "
        f"{'below each panel' if has_numbers else 'in the source data'}. {weighting(curves)}{sharing_note(rows)}"
    )
    if len(rows) < len(every_row):
        caption += f" A page holds the {len(rows)} best of the {len(every_row)} scores; the source data have them all."
    return page.plate.described(caption, curves)


def _page(rows: list[SharedRow], width: str, has_numbers: bool) -> Page:
    """Large panels with room for the numbers at risk, or else as large as lets them all fit one page."""
    titles = [row.label for row in rows]
    key: list[tuple[str, LineOptions]] = [
        (label, {"color": _tint(INK, quartile), "linestyle": LINE_STYLES[quartile]})
        for quartile, label in LABELS.items()
    ]
    if has_numbers:
        columns = 3 if width == "double" else 1
        return Page(width, titles, columns, FULL_HEIGHT, left=0.62, below=4.6 * LINE, right=0.24, key=key)
    in_a_row = 4 if width == "double" else 2
    height = min(FULL_HEIGHT, ALL_ROWS / math.ceil(len(rows) / in_a_row) - AROUND_A_SMALL_PANEL)
    return Page(width, titles, columns=4, height=height, right=0.1, key=key)


def _draw_curves(axes: Axes, curves: pd.DataFrame, column: str, colour: str) -> None:
    for quartile, curve in curves[curves["at_risk"] > 0].groupby("quartile"):
        tint = _tint(colour, quartile)
        years = curve["months"].to_numpy() / 12
        estimate, low, high = 100 * marks.with_interval(curve, column).T
        axes.fill_between(years, low, high, step="post", color=tint, alpha=0.2, linewidth=0)
        axes.step(years, estimate, where="post", color=tint, linestyle=LINE_STYLES[quartile])


def _write_numbers_at_risk(page: Page, axes: Axes, curves: pd.DataFrame) -> None:
    """Beneath each tick, a line for each quartile."""
    ticks = round_times(curves["months"].max())
    at_risk = curves.pivot(index="quartile", columns="months", values="at_risk").reindex(columns=ticks)
    top = -0.46 / page.height
    labels = "\n".join(f"Q{quartile}" for quartile in at_risk.index)
    axes.text(-0.58 / page.room, top, labels, transform=axes.transAxes, va="top")
    for months, counts in at_risk.fillna(0).astype(int).items():
        column = "\n".join(map(str, counts))
        axes.text(months / 12, top, column, transform=axes.get_xaxis_transform(), ha="center", va="top")


def _remarks(result: SurvivalResult, name: str) -> list[str]:
    remarks = []
    for test in result.log_rank.to_dict("records"):
        if test["method"] == name:
            remarks.append("p < 0.001" if test["p"] < 0.001 else f"p = {test['p']:.3f}")
    for row in result.quartiles.to_dict("records"):
        if row["method"] == name and row["class"] == 4 and not np.isnan(row["hr"]):
            remarks.append(f"HR {row['hr']:.2f}")
    return remarks
