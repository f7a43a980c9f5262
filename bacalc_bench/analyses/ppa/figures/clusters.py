"""Figures of the profiles of ageing."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from bacalc_bench.analyses.ppa.computation import PPAResult
from bacalc_bench.analyses.ppa.figures.shading import BAR_ROOM, DOT_SIZE, SIGNED, colour_bar, dots
from bacalc_bench.report import marks
from bacalc_bench.report.names import (
    marker_names,
)
from bacalc_bench.report.style import COLOURS, Page, Plate, figure, look, row_labels
from bacalc_bench.support.arrays import Floats

MOST_IN_A_SIGNATURE = 40
MOST_IN_A_DECISION_PLOT = 15
# Two clusters' numbers must lie this share of the map apart, across or up.
LABEL_SPACING = 0.11


@figure
def cluster_map(result: PPAResult, width: str = "double") -> Plate:
    """A UMAP of the contextualised SHAP values, by age, cluster and deviation."""
    people = result.profiles.map
    x = people["umap_1"]
    y = people["umap_2"]
    titles = ["Age (years)", "Cluster", "PPA deviation (years)"]
    page = Page(width, titles, columns=3 if width == "double" else 1, height=1.75, left=0.24, right=0.38)
    by_age, by_cluster, by_deviation = page.axes

    colour_bar(page, by_age, dots(by_age, x, y, people["age"]))

    colours = [COLOURS[(number - 1) % len(COLOURS)] for number in people["cluster"]]
    by_cluster.scatter(x, y, s=DOT_SIZE, c=colours, linewidths=0, rasterized=True)
    _number_clusters(by_cluster, people)

    largest = people["deviation"].abs().quantile(0.98)
    drawn = dots(by_deviation, x, y, people["deviation"], SIGNED, Normalize(-largest, largest))
    colour_bar(page, by_deviation, drawn)

    for axes in page.axes:
        axes.set(xticks=[], yticks=[], xlabel="UMAP 1", ylabel="UMAP 2")
    caption = (
        f"A UMAP of the contextualised SHAP values (n = {len(people):,}). The clusters are Ward's, of all"
        f" {result.people:,} people."
    )
    return page.plate.described(caption, people)


def _number_clusters(axes: Axes, people: pd.DataFrame) -> None:
    """Write each cluster's number on the map."""
    places = people[["umap_1", "umap_2"]]
    map_size = np.ptp(places.to_numpy(), axis=0)
    box = {"facecolor": "white", "linewidth": 0, "pad": 0.8}
    taken: list[Floats] = []
    for number, members in places.groupby(people["cluster"]):
        place = _free_place(members.to_numpy(), taken, map_size)
        taken.append(place)
        axes.text(place[0], place[1], str(number), ha="center", va="center", bbox=box)


def _free_place(members: Floats, taken: list[Floats], map_size: Floats) -> Floats:
    """The place of the member nearest the cluster's middle that is clear of other numbers, if any is."""
    from_middle = np.abs(members - np.median(members, axis=0)).sum(axis=1)
    nearest_first = members[np.argsort(from_middle)]
    for place in nearest_first:
        distances = [np.max(np.abs(place - other) / map_size) for other in taken]
        if all(distance > LABEL_SPACING for distance in distances):
            return place
    return nearest_first[0]


@figure
def cluster_signatures(result: PPAResult, width: str = "double") -> Plate:
    """Each cluster's mean contextualised SHAP values."""
    means = result.profiles.means[result.profiles.signature[:MOST_IN_A_SIGNATURE]]
    largest = np.abs(means.to_numpy()).max()
    labels, room = row_labels(marker_names(means.columns).values(), width)

    page = Page(width, [""], height=0.135 * len(labels) + 0.5, first_left=room, right=BAR_ROOM)
    (axes,) = page.axes
    extent = (0.5, len(means) + 0.5, -0.5, len(labels) - 0.5)
    drawn = marks.raster(axes, means.to_numpy().T, extent, cmap=SIGNED, vmin=-largest, vmax=largest)
    marks.rows_axis(page, labels)
    axes.set_xticks(means.index)
    colour_bar(page, axes, drawn, "SHAP (years)")
    page.label(axes, "Cluster")
    caption = (
        f"Each cluster's signature (n = {result.people:,}): its mean contextualised SHAP value for the variables that"
        " tell at least two clusters apart (Mann-Whitney r ≥ 0.3, Benjamini-Hochberg p < 0.05)."
    )
    return page.plate.described(caption, means.rename_axis("cluster").reset_index())


@figure
def cluster_decisions(result: PPAResult, width: str = "double") -> Plate:
    """Decision plots: how each cluster's mean deviation builds up."""
    means = result.profiles.means
    steps = means.iloc[:, :MOST_IN_A_DECISION_PLOT].copy()
    others = means.iloc[:, MOST_IN_A_DECISION_PLOT:]
    if not others.empty:
        steps["all others"] = others.sum(axis="columns")
    labels, room = row_labels(marker_names(steps.columns).values(), width)
    names = [f"Cluster {number}" for number in steps.index]
    key = [(name, look(name, names)) for name in names]

    page = Page(width, [""], height=0.17 * len(labels) + 0.3, first_left=room, key=key)
    (axes,) = page.axes
    edges_of_rows = np.arange(len(labels) + 1) - 0.5
    for name, cluster_steps in zip(names, steps.to_numpy(), strict=True):
        from_the_bottom = np.cumsum(cluster_steps[::-1])[::-1]
        axes.plot([*from_the_bottom, 0], edges_of_rows, **look(name, names), markevery=[0], clip_on=False)
    marks.rows_axis(page, labels, null=0)
    page.label(axes, "PPA deviation (years)")
    caption = (
        f"Decision plots (n = {result.people:,}): from the bottom up, each cluster's mean"
        " contextualised SHAP values add up to its mean deviation."
    )
    return page.plate.described(caption, steps.rename_axis("cluster").reset_index())
