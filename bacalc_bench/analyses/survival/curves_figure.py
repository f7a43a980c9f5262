"""The figure of survival, or of cumulative incidence, by quartile."""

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

DEPTHS = {1: 0.45, 2: 0.62, 3: 0.8, 4: 1.0}
LINE_STYLES = {1: DASHES[2], 2: DASHES[3], 3: DASHES[1], 4: DASHES[0]}
# By the figure's width: the most panels that fit a page with their numbers at risk, and the most that fit without.
MOST_WITH_NUMBERS = {"single": 3, "double": 9}
MOST_PANELS = {"single": 21, "double": 36}
PANEL_HEIGHT = 1.35
# With more rows than this, small panels stand three abreast in each column of a journal, and not two.
MOST_ROWS_OF_TWO = 5
# In a panel of fewer inches, only every other year is named.
ROOM_FOR_ALL_TICKS = 1.1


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
    rows = every_row[: MOST_PANELS.get(width)]
    has_numbers = len(rows) <= MOST_WITH_NUMBERS.get(width, 0)
    page = _page(rows, width, has_numbers)
    bottom, top = shown.y_limits
    remarks_height = 0.96 if shown.remarks_at == "top" else 0.04
    for place, (axes, row) in enumerate(zip(page.axes, rows, strict=True)):
        name = row.name
        own = curves[curves["method"] == name]
        _draw_curves(axes, own, shown.column, look(name, result.methods)["color"])
        longest = own["months"].max()
        years = round_times(longest) / 12
        if page.room < ROOM_FOR_ALL_TICKS:
            years = years[::2]
        axes.set(ylim=shown.y_limits, xlim=(0, longest / 12 or 1), xticks=years)
        if has_numbers:
            _write_numbers_at_risk(page, axes, own)
        remarks = "\n".join(_remarks(result, name))
        axes.text(0.04, remarks_height, remarks, transform=axes.transAxes, va=shown.remarks_at)
        axes.set_yticks([tick for tick in axes.get_yticks() if max(bottom, 0) <= tick <= min(top, 100)])
        # Small panels share the labels of the first column and of the last row.
        has_x_label = has_numbers or place >= len(rows) - page.columns
        has_y_label = has_numbers or place % page.columns == 0
        axes.tick_params(labelleft=has_y_label)
        page.label(axes, "Follow-up (years)" if has_x_label else "", shown.y_label if has_y_label else "")
    counted = marks.people_counted(curves[curves["months"] == 0].groupby("method")["at_risk"].sum())
    test = result.log_rank["test"].iloc[0] if len(result.log_rank) else "log-rank"
    if result.competing:
        test = f"cause-specific {test}"
    caption = (
        f"{shown.title} by quartile of the score's residual from age ({counted}), with 95% bands, the {test} "
        "test, and the adjusted hazard ratio (HR) of the highest quartile, Q4, against the lowest. The numbers at risk "
        f"are {'below each panel' if has_numbers else 'in the source data'}. {weighting(curves)}{sharing_note(rows)}"
    )
    if len(rows) < len(every_row):
        caption += f" A page holds the {len(rows)} best of the {len(every_row)} scores; the source data have them all."
    return page.plate.described(caption, curves)


def _page(rows: list[SharedRow], width: str, has_numbers: bool) -> Page:
    """Large panels with room for the numbers at risk, or else as large as lets them all fit one page."""
    titles = [row.label for row in rows]
    key: list[tuple[str, LineOptions]] = [
        (f"Q{quartile}", {"color": _tint(INK, quartile), "linestyle": LINE_STYLES[quartile]}) for quartile in DEPTHS
    ]
    if has_numbers:
        columns = 3 if width == "double" else 1
        return Page(width, titles, columns, PANEL_HEIGHT, left=0.62, below=4.6 * LINE, right=0.24, key=key)
    two_abreast = 4 if width == "double" else 2
    columns = 4 if len(rows) <= MOST_ROWS_OF_TWO * two_abreast else 6
    return Page(width, titles, columns, PANEL_HEIGHT, left=0.22, first_left=0.52, right=0.08, key=key, compact=True)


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
