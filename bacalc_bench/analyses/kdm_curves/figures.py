"""The figure of the curves that `kdm-spline` fitted."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.analyses.kdm_curves.computation import CurvesResult, MethodCurves
from bacalc_bench.report import marks
from bacalc_bench.report.names import display_name, marker_label, marker_name
from bacalc_bench.report.style import Page, Plate, figure, look

MOST_MARKERS = 20
MOST_GROUPS = 4


class Panel(NamedTuple):
    """One marker of one method, with its position in that method's panel."""

    method: MethodCurves
    position: int
    marker: str


@figure
def kdm_curves(result: CurvesResult, width: str) -> Plate:
    """Each marker's fitted curve on age."""
    panels = [panel for method in result.methods for panel in _panels(method)]
    all_groups = list(dict.fromkeys(result.table["group"]))
    groups = all_groups[:MOST_GROUPS]
    key = [(group, look(group, groups)) for group in groups] if len(groups) > 1 else []
    titles = [_title(panel, len(result.methods)) for panel in panels]
    labels = [
        ("Age (years)", marker_label(panel.marker, panel.method.score.training.units[panel.marker])) for panel in panels
    ]
    page = Page(width, titles, columns=4, height=1.1, key=key, axis_labels=labels)
    drawn = []
    for axes, panel in zip(page.axes, panels, strict=True):
        for curves in panel.method.groups:
            if curves.group not in groups:
                continue
            style = look(curves.group, groups)
            curve = curves.fit.curves[panel.position]
            means = curves.means[panel.position]
            axes.plot(curves.fit.knots, curve, color=style["color"], linestyle=style["linestyle"])
            axes.plot(curves.mean_ages, means, style["marker"], color=style["color"], markersize=2.2)
            names = {"method": panel.method.score.name, "group": curves.group, "marker": panel.marker}
            drawn.append(pd.DataFrame({**names, "drawn_as": "curve", "age": curves.fit.knots, "value": curve}))
            drawn.append(pd.DataFrame({**names, "drawn_as": "mean", "age": curves.mean_ages, "value": means}))

    people = [sum(curves.people for curves in method.groups) for method in result.methods]
    caption = (
        f"Each marker's fitted curve on age, with its mean in each tenth of the training people by age "
        f"({marks.people_counted(people)})."
    )
    if any(len(method.score.training.names) > MOST_MARKERS for method in result.methods):
        caption += f" Only the {MOST_MARKERS} markers that say most about age are shown."
    if len(all_groups) > MOST_GROUPS:
        caption += f" Only the first {MOST_GROUPS} groups are shown."
    return page.plate.described(caption, pd.concat(drawn, ignore_index=True).dropna())


def _panels(method: MethodCurves) -> list[Panel]:
    """A panel for each of the markers that carry most weight, in their own order."""
    weights = np.sum([(curves.fit.slopes**2).mean(axis=1) for curves in method.groups], axis=0)
    positions = np.sort(np.argsort(-weights)[:MOST_MARKERS])
    return [Panel(method, position, method.score.training.names[position]) for position in positions]


def _title(panel: Panel, methods: int) -> str:
    if methods == 1:
        return marker_name(panel.marker)
    return f"{display_name(panel.method.score)}: {marker_name(panel.marker)}"
