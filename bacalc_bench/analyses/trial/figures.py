"""The figure of a trial."""

import numpy as np

from bacalc_bench.analyses.differences import reported_column, reported_unit
from bacalc_bench.analyses.trial.computation import TrialResult
from bacalc_bench.report import marks
from bacalc_bench.report.formats import weighting
from bacalc_bench.report.identical import shared_rows_in, sharing_note
from bacalc_bench.report.style import Page, Plate, figure, look, row_labels

ROW_HEIGHT = 0.24
HEIGHT_PER_ARM = 0.11
# The share of its row over which a visit's arms are spread.
SPREAD = 0.7


@figure
def trial_effects(result: TrialResult, width: str) -> Plate:
    """The effect of each arm on each score at each visit."""
    source = result.effects
    methods = shared_rows_in(source, result.methods)
    arms = [arm for arm in result.dropout["arm"].unique() if arm in set(source["arm"])]
    labels, room = row_labels(result.visits, width)
    page = Page(
        width,
        [method.label for method in methods],
        columns=3 if width == "double" else 1,
        height=max(ROW_HEIGHT, HEIGHT_PER_ARM * (len(arms) + 1)) * len(labels) + 0.2,
        left=0.2,
        first_left=room,
        key=[(arm, look(arm, arms) | {"linestyle": "-"}) for arm in arms],
    )
    for axes, method in zip(page.axes, methods, strict=True):
        own = source[source["method"] == method.name]
        unit = own["unit"].iloc[0]
        column = reported_column("effect", unit)
        for place, arm in enumerate(arms):
            rows = own[own["arm"] == arm]
            offset = SPREAD * ((place + 0.5) / len(arms) - 0.5)
            heights = rows["visit"].map(result.visits.index).to_numpy(float) + offset
            marks.intervals(axes, heights, marks.with_interval(rows, column), look(arm, arms))
        axes.set_xlim(marks.span(marks.with_interval(own, column).ravel(), np.zeros(1)))
        page.label(axes, f"Difference from control ({reported_unit(unit)})")
    marks.rows_axis(page, labels, null=0)
    caption = (
        f"Each arm's difference from {result.control} at each visit, allowing for the baseline score, "
        f"{result.adjustment}, with 95% intervals ({marks.people_counted(source['n'])}). {weighting(source)}"
        f"{sharing_note(methods)}"
    )
    return page.plate.described(caption, source)
