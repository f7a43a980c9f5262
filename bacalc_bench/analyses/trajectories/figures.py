"""The figure of people's paths."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection

from bacalc_bench.analyses.trajectories.computation import TrajectoriesResult, Trajectory
from bacalc_bench.report import marks
from bacalc_bench.report.identical import sharing_note
from bacalc_bench.report.names import (
    score_label,
)
from bacalc_bench.report.style import FAINT, INK, LineOptions, Page, Plate, figure, look

MOST_PATHS = 60
MEAN: LineOptions = {"color": INK, "linewidth": 1.6}
CALENDAR: LineOptions = {"color": INK, "linewidth": 0.8, "linestyle": (0, (3, 2))}


@figure
def trajectories(result: TrajectoriesResult, width: str) -> Plate:
    """People's scores over time, and the cohort's mean path."""
    distinct = result.distinct
    rows = [row for row, _ in distinct]
    found = [one for _, one in distinct]
    key: list[tuple[str, LineOptions]] = [("One person", {"color": FAINT, "linewidth": 0.6}), ("Mean path", MEAN)]
    if any(one.unit == "years" for one in found):
        key.append(("A year per year", CALENDAR))
    labels = [("Time since entry (years)", score_label(row.score)) for row in rows]
    page = Page(width, [row.label for row in rows], key=key, axis_labels=labels)
    drawn = [_paths_to_draw(one) for one in found]
    for axes, one, paths in zip(page.axes, found, drawn, strict=True):
        lines = [own[["years", "score"]].to_numpy() for _, own in paths.groupby("path")]
        colour = look(one.name, result.methods)["color"]
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.6, alpha=0.4))
        fit = one.capped.fit
        ends = np.array([paths["years"].min(), paths["years"].max()])
        mean_path = fit.intercept + fit.slope * ends
        axes.plot(ends, mean_path, **MEAN)
        if one.unit == "years":
            axes.plot(ends, fit.intercept + ends, **CALENDAR)
        axes.set(xlim=marks.span(ends), ylim=marks.span(paths["score"].to_numpy(), mean_path))

    people = marks.people_counted([len(one.capped.series.members) for one in found])
    caption = (
        f"The scores of up to {MOST_PATHS} people who came again, chosen evenly from the lowest first score to the "
        f"highest, and the mixed model's mean path for everyone ({people})."
    )
    if any(one.capped.series.visits_capped for one in found):
        caption += " Extreme scores are capped."
    source = pd.concat(map(_paths_to_draw, result.trajectories.found), ignore_index=True)
    return page.plate.described(caption + sharing_note(rows), source)


def _paths_to_draw(trajectory: Trajectory) -> pd.DataFrame:
    """The visits of some people, who are numbered anew so that source data carry no IDs."""
    series = trajectory.capped.series
    came_again = np.flatnonzero(series.visit_counts > 1)
    by_first_score = came_again[np.argsort(series.values[series.first[came_again]], kind="stable")]
    count = min(MOST_PATHS, len(came_again))
    chosen = by_first_score[((np.arange(count) + 0.5) * len(came_again) / count).astype(int)]
    rows = np.isin(series.person, chosen)
    columns = {
        "method": trajectory.name,
        "path": pd.factorize(series.person[rows])[0] + 1,
        "years": series.years[rows],
        "score": series.values[rows],
    }
    return pd.DataFrame(columns)
