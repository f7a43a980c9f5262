"""Figures of pairs of methods."""

import numpy as np
import pandas as pd

from bacalc_bench.agreement.tables import line_with_band
from bacalc_bench.analyses.agreement.computation import AgreementResult
from bacalc_bench.report import marks
from bacalc_bench.report.names import (
    acceleration_label,
    display_names,
    score_label,
)
from bacalc_bench.report.pair_plots import LINES, SMALLEST_DIFFERENCE, differences, panels_in_a_row, scatter_pair
from bacalc_bench.report.style import Page, Plate, figure, look, row_labels

MOST_DISTRIBUTIONS = 3


def _source(result: AgreementResult) -> pd.DataFrame:
    names = dict.fromkeys(name for pair in result.drawn for name in pair)
    scores = {name: result.scores[name].values for name in names}
    accelerations = {f"{name}_accel": result.scores[name].measure for name in names}
    return pd.DataFrame(scores | accelerations, copy=False)


def _counted(result: AgreementResult) -> str:
    return marks.people_counted([result.pair(first, second)["n"] for first, second in result.drawn])


def _in_a_row(pairs: int) -> int:
    """So many panels that the scores fill one row, and their accelerations the row beneath, where that can be."""
    return max(2, pairs) if pairs <= 4 else 4


def _minus(result: AgreementResult, first: str, second: str) -> str:
    return " minus ".join(display_names(result.scores, [first, second]))


@figure
def against_reference(result: AgreementResult, width: str) -> Plate:
    """Each method against its reference, on ages and on accelerations."""
    scores = result.scores
    panels = [(scale, first, second) for scale in ("age", "acceleration") for first, second in result.drawn]
    label_of = {"age": score_label, "acceleration": acceleration_label}
    labels = [(label_of[scale](scores[second]), label_of[scale](scores[first])) for scale, first, second in panels]
    page = Page(width, [""] * len(panels), _in_a_row(len(result.drawn)), square=True, axis_labels=labels)
    for axes, (scale, first, second) in zip(page.axes, panels, strict=True):
        if scale == "age":
            x = scores[second].values
            y = scores[first].values
        else:
            x = scores[second].measure
            y = scores[first].measure
        scatter_pair(axes, x, y, look(first, scores)["color"], line_with_band(x, y))
        statistics = result.pair(first, second, scale)
        marks.corner(axes, f"r = {statistics['pearson']:.4f}\nMAE {statistics['mae']:.2f}")
    caption = (
        f"Pairs of methods, person by person ({_counted(result)}): first the scores, then the accelerations, which "
        f"are free of the age that both share. r is Pearson's, and MAE is in years. {LINES}"
    )
    return page.plate.described(caption, _source(result))


@figure
def bland_altman(result: AgreementResult, width: str) -> Plate:
    """Each pair's differences against their means, and the distribution of the differences."""
    scores = result.scores
    statistics = {pair: result.pair(*pair) for pair in result.drawn}
    differing = [pair for pair in result.drawn if statistics[pair]["largest_difference"] > SMALLEST_DIFFERENCE]
    differing = differing[:MOST_DISTRIBUTIONS]
    titles = [_minus(result, first, second) for first, second in [*result.drawn, *differing]]
    page = Page(width, titles, panels_in_a_row(len(titles)), square=True)
    for axes, (first, second) in zip(page.axes, result.drawn, strict=False):
        levels = list(statistics[first, second][["bias", "lower_limit", "upper_limit"]])
        differences(page, axes, scores[first].values, scores[second].values, look(first, scores)["color"], levels)
    for axes, (first, second) in zip(page.axes[len(result.drawn) :], differing, strict=True):
        difference = scores[first].values - scores[second].values
        marks.outline(axes, difference, marks.span(difference), {**look(first, scores), "linestyle": "-"})
        page.label(axes, "Difference (years)", "People (% per year)")
    caption = f"Bland-Altman plots ({_counted(result)}), with the bias (solid) and the 95% limits of agreement (dashed)"
    caption += ", followed by the distributions of differences." if differing else "."
    return page.plate.described(caption, _source(result))


@figure
def subgroup_bias(result: AgreementResult, width: str) -> Plate:
    """Each pair's mean difference by sex and age."""
    biases = {pair: result.subgroup_bias(*pair) for pair in result.drawn}
    subgroups = list(dict.fromkeys(subgroup for bias in biases.values() for subgroup in bias))
    labels, room = row_labels(subgroups, width)
    page = Page(
        width,
        [_minus(result, first, second) for first, second in biases],
        columns=3 if width == "double" else 1,
        height=0.15 * len(labels) + 0.1,
        left=0.3,
        first_left=room,
    )
    source = []
    for axes, ((first, second), bias) in zip(page.axes, biases.items(), strict=True):
        values = np.array([bias.get(subgroup, (np.nan, np.nan, np.nan)) for subgroup in subgroups])
        marks.intervals(axes, np.arange(len(subgroups)), values, look(first, result.scores))
        axes.set_xlim(marks.span(values.ravel(), np.zeros(1), least=0.1))
        page.label(axes, "Mean difference (years)")
        source += [(first, second, subgroup, *interval) for subgroup, interval in bias.items()]
    marks.rows_axis(page, labels, null=0)
    caption = f"Mean difference between methods in each subgroup, with its 95% t interval ({_counted(result)} in all)."
    columns = ["first", "second", "subgroup", "bias", "bias_low", "bias_high"]
    return page.plate.described(caption, pd.DataFrame(source, columns=columns))
