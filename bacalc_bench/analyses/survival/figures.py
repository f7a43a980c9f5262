"""Figures of hazard ratios and of predicted risk."""

import numpy as np

from bacalc_bench.analyses.in_sample import in_sample_sentences
from bacalc_bench.analyses.survival.computation import SurvivalResult
from bacalc_bench.analyses.survival.hazard_ratios import CAPPED
from bacalc_bench.report import marks
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.identical import shared_rows_in, sharing_note
from bacalc_bench.report.row_plots import page_of_methods
from bacalc_bench.report.style import FAINT, Page, Plate, figure, look

# How far above and below its row each model's hazard ratio stands.
MODEL_OFFSETS = {CAPPED: -marks.PAIR_OFFSET, "unadjusted": marks.PAIR_OFFSET}


@figure
def forest(result: SurvivalResult, width: str) -> Plate:
    """Hazard ratios per SD, and the gain in Harrell's C."""
    ratios = result.hazard_ratios
    gains = result.concordance
    rows = shared_rows_in(result.best_first(ratios), result.methods)
    key = marks.filled_and_hollow_key("Capped, adjusted", "Plain, unadjusted")
    page = page_of_methods(rows, width, [f"Hazard of {result.event}", "Discrimination"], key)
    hazard, discrimination = page.axes
    for row, name in enumerate(one.name for one in rows):
        style = look(name, result.methods)
        for model, offset in MODEL_OFFSETS.items():
            own = ratios[(ratios["method"] == name) & (ratios["model"] == model)]
            values = marks.with_interval(own, "hr_per_sd")
            marks.intervals(hazard, np.array([row + offset]), values, style, hollow=model == "unadjusted")
        if len(gains) and name in gains["method"].array:
            gain = marks.with_interval(gains[gains["method"] == name], "gain")
            marks.intervals(discrimination, np.array([row]), gain, style)
    marks.ratio_axis(hazard, "x", marks.with_interval(ratios, "hr_per_sd"))
    hazard.axvline(1, color=FAINT, linewidth=0.6, zorder=0)
    discrimination.axvline(0, color=FAINT, linewidth=0.6, zorder=0)
    page.label(hazard, "Hazard ratio per SD")
    page.label(discrimination, "Gain in Harrell's C")
    kind = "Cause-specific Cox models" if result.competing else "Cox models"
    shown = (
        f"{kind} of {result.event} ({marks.people_counted(ratios['n'])}), with 95% intervals: the hazard ratio for one "
        "SD of acceleration, or of a score that is not an age, and what the capped score adds to the C-index of "
        f"{result.adjustment}."
    )
    caption = " ".join([shown, *in_sample_sentences(result.in_sample, result.methods), weighting(ratios)])
    caption += sharing_note(rows)
    source = ratios.merge(gains.filter(regex="method|gain"), on="method", how="left") if len(gains) else ratios
    return page.plate.described(caption, source)


@figure
def deciles(result: SurvivalResult, width: str) -> Plate:
    """Hazard ratios by decile against the fifth."""
    table = result.deciles
    methods = shared_rows_in(table, result.methods)
    looks = {row.name: look(row.name, result.methods) for row in methods}
    key = [(row.label, looks[row.name]) for row in methods]
    page = Page(width, [""], height=2.0, key=key)
    (axes,) = page.axes
    for place, (name, style) in enumerate(looks.items()):
        rows = table[table["method"] == name]
        side_by_side = rows["class"].to_numpy() + 0.7 * ((place + 0.5) / len(looks) - 0.5)
        axes.vlines(side_by_side, rows["hr_low"], rows["hr_high"], color=style["color"], linewidth=0.8)
        axes.plot(side_by_side, rows["hr"].to_numpy(), **style, linewidth=0.5, markersize=3)
    marks.ratio_axis(axes, "y", marks.with_interval(table, "hr"))
    axes.axhline(1, color=FAINT, linewidth=0.6, zorder=0)
    axes.set_xticks(range(1, 11))
    page.label(axes, "Decile of the residual from age", "Hazard ratio")
    counted = marks.people_counted(table.groupby("method")["n"].sum())
    caption = (
        f"Cox hazard ratios of {result.event} against the fifth decile ({counted}), adjusted for {result.adjustment}, "
        f"with 95% intervals. {weighting(table)}{sharing_note(methods)}"
    )
    return page.plate.described(caption, table)


@figure
def risk_calibration(result: SurvivalResult, width: str) -> Plate:
    """Observed against predicted risk at the horizon."""
    table = result.risk_calibration
    methods = shared_rows_in(table, result.methods)
    looks = {row.name: look(row.name, result.methods) for row in methods}
    key = [(row.label, looks[row.name]) for row in methods]
    page = Page(width, [""], square=True, key=key)
    (axes,) = page.axes
    for name, style in looks.items():
        rows = 100 * table.loc[table["method"] == name, ["predicted", "observed", "observed_low", "observed_high"]]
        axes.vlines(rows["predicted"], rows["observed_low"], rows["observed_high"], color=style["color"], linewidth=0.8)
        axes.plot(rows["predicted"].to_numpy(), rows["observed"].to_numpy(), **style, linewidth=0.5, markersize=3)
    marks.identity(axes)
    limits = marks.span(100 * table[["predicted", "observed_low", "observed_high"]].to_numpy(float).ravel())
    axes.set(xlim=limits, ylim=limits)
    page.label(axes, "Predicted risk (%)", "Observed risk (%)")
    counted = marks.people_counted(table.groupby("method")["n"].sum())
    estimator = "Aalen-Johansen" if result.competing else "Kaplan-Meier"
    model = "cause-specific Cox models" if result.competing else "a Cox model"
    caption = (
        f"Risk of {result.event} within {table['years'].iloc[0]:.3g} years ({counted}), in classes of predicted risk: "
        f"{estimator} with its 95% interval, against {model} of the capped score and {result.adjustment}, "
        f"fitted to the other half of the people. {weighting(table)}{sharing_note(methods)}"
    )
    return page.plate.described(caption, table)
