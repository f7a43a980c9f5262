"""The figures of scores under each imputer, and of the imputers on hidden values."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bacalc_bench.analyses.imputers.computation import ImputersResult
from bacalc_bench.analyses.imputers.hiding import BASELINE, HiddenValues
from bacalc_bench.data.impute.names import IN_WORDS, OWN_IMPUTERS, imputer_label
from bacalc_bench.report import marks
from bacalc_bench.report.names import acceleration_label, display_name, score_label
from bacalc_bench.report.style import DASHES, FAINT, INK, LineOptions, Page, Plate, figure, look, row_labels
from bacalc_bench.support.arrays import Floats

LOOKS: dict[str, LineOptions] = {
    imputer: {"color": shade, "linestyle": dashes}
    for imputer, shade, dashes in zip(OWN_IMPUTERS, (INK, FAINT, INK, FAINT, INK), DASHES, strict=True)
}
PEOPLE_LABEL = "People (% per year)"


@figure
def imputers(result: ImputersResult, width: str) -> Plate:
    """Scores under each imputer."""
    least_alike = {name: pairs.loc[pairs["pearson"].idxmin()] for name, pairs in result.table.groupby("method")}
    titles = []
    labels = []
    for name in result.ages:
        score = result.methods[name]
        titles += [f"{display_name(score)}: {panel}" for panel in ("scores", "accelerations", "the least alike")]
        first, second = least_alike[name][["first", "second"]]
        labels.append((score_label(score), PEOPLE_LABEL))
        labels.append((acceleration_label(score), PEOPLE_LABEL))
        labels.append((f"Score with {IN_WORDS[first]} (years)", f"Score with {IN_WORDS[second]} (years)"))
    source = {f"{name}_{imputer}": values for name, ages in result.ages.items() for imputer, values in ages.items()}
    used = {*result.table["first"], *result.table["second"]}
    key = [(imputer_label(imputer), style) for imputer, style in LOOKS.items() if imputer in used]
    page = Page(width, titles, columns=3 if width == "double" else 1, height=1.4, key=key, axis_labels=labels)
    for place, (name, ages) in enumerate(result.ages.items()):
        of_scores, of_accelerations, of_pair = page.axes[3 * place : 3 * place + 3]
        _distributions(of_scores, ages)
        _distributions(of_accelerations, {imputer: values - result.age for imputer, values in ages.items()})
        first, second, pearson = least_alike[name][["first", "second", "pearson"]]
        limits = marks.span(ages[first], ages[second])
        marks.identity(of_pair)
        marks.cloud(of_pair, ages[first], ages[second], look(name, result.methods)["color"], (limits, limits))
        marks.corner(of_pair, f"r = {pearson:.4f}")
    caption = (
        f"Each method under each imputer ({marks.people_counted(result.table['n'])}): its scores, its accelerations, "
        "and the two imputers whose scores have the lowest Pearson r."
    )
    return page.plate.described(caption, pd.DataFrame({"age": result.age, **source}, copy=False))


def _distributions(axes: Axes, by_imputer: dict[str, Floats]) -> None:
    limits = marks.span(np.nanquantile(next(iter(by_imputer.values())), [0.002, 0.998]))
    for imputer, values in by_imputer.items():
        marks.outline(axes, values, limits, LOOKS[imputer])


@figure
def hidden_values(hidden: HiddenValues, width: str) -> Plate:
    """How much less than the median each imputer errs on hidden values."""
    table = hidden.table[hidden.table["imputer"] != BASELINE]
    names = list(table["imputer"].unique())
    ways = list(table["hidden"].unique())
    labels, label_room = row_labels(map(imputer_label, names), width)
    titles = [f"Hiding {how}" for how in ways]
    page = Page(width, titles, columns=2, height=0.24 * len(names) + 0.1, left=0.35, first_left=label_room)
    limits = marks.span(100 * marks.with_interval(table, "gain"), np.zeros(1), least=1)
    for axes, how in zip(page.axes, ways, strict=True):
        rows = table[table["hidden"] == how]
        heights = rows["imputer"].map(names.index).to_numpy()
        marks.intervals(axes, heights, 100 * marks.with_interval(rows, "gain"), {"color": INK, "marker": "o"})
        axes.set_xlim(limits)
        page.label(axes, "Error saved against the median (%)")
    marks.rows_axis(page, labels, null=0)
    caption = (
        "How much of the median's mean absolute error each imputer saves on values that were hidden from it, with 95% "
        f"confidence intervals ({marks.people_counted(table['n'])})."
    )
    return page.plate.described(caption, hidden.table)
