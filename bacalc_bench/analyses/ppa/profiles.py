"""Profiles of ageing: Ward's clusters of the contextualised SHAP values, and what tells them apart."""

import warnings
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, stats

from bacalc_bench.methods.ppa.explanation import Explanation
from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.progress import announce

CLUSTERS = 10
# A variable distinguishes two clusters if its effect size r reaches the first, at this false discovery rate.
SMALLEST_EFFECT = 0.3
FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True, eq=False)
class Profiles:
    """Clusters of people who age in the same way.

    Attributes
    ----------
    clusters : pandas.DataFrame
        Each cluster's size, mean age and mean deviation, and the three variables that move it most.
    means : pandas.DataFrame
        Each cluster's mean SHAP values, with the most important variable first.
    tests : pandas.DataFrame
        Each variable's test between each pair of clusters.
    map : pandas.DataFrame
        Some people's cluster, age, deviation and UMAP coordinates.
    """

    clusters: pd.DataFrame
    means: pd.DataFrame
    tests: pd.DataFrame
    map: pd.DataFrame

    @property
    def signature(self) -> list[str]:
        """The variables that tell at least two clusters apart, most important first; or all, if none does."""
        distinguishing = set(self.tests.loc[self.tests["distinguishes"], "variable"])
        if not distinguishing:
            return list(self.means.columns)
        return [name for name in self.means.columns if name in distinguishing]


def find_profiles(explanation: Explanation, mapped: Integers, seed: int) -> Profiles:
    """Cluster everyone by their SHAP values, and make a UMAP of the rows `mapped`."""
    values = explanation.values
    labels = ward_clusters(values.to_numpy())
    means = values.groupby(labels).mean()
    people = pd.DataFrame({"cluster": labels, "age": explanation.age, "deviation": explanation.deviation})
    clusters = people.groupby("cluster").agg(
        n=("age", "size"),
        mean_age=("age", "mean"),
        mean_deviation=("deviation", "mean"),
    )
    clusters["largest_mean_values"] = means.apply(three_largest, axis="columns")
    coordinates = embed(values.to_numpy()[mapped], seed)
    return Profiles(
        clusters=clusters.reset_index(),
        means=means[explanation.importance().index],
        tests=signatures(values, labels),
        map=people.iloc[mapped].assign(umap_1=coordinates[:, 0], umap_2=coordinates[:, 1]),
    )


def three_largest(means: pd.Series) -> str:
    """The values that are furthest from zero, as in "sbp +3.1, bun -1.2, mcv +0.8"."""
    return ", ".join(f"{name} {means[name]:+.1f}" for name in means.abs().nlargest(3).index)


def ward_clusters(values: Floats, clusters: int = CLUSTERS) -> Integers:
    """Give each person's exact Ward cluster, numbered from 1 by the clusters' mean sum of values."""
    from bacalc_bench.analyses.ppa.ward import ward_merges  # It needs numba, of the extra `ml`.

    announce("Clustering")
    people = len(values)
    merges = ward_merges(values)
    # Each merge leaves one cluster fewer, so the tree is cut by making only the cheapest ones.
    made = np.argsort(merges.cost, kind="stable")[: max(people - clusters, 0)]
    pairs = (merges.first[made], merges.second[made])
    links = sparse.coo_array((np.ones(len(made)), pairs), shape=(people, people))
    _, labels = sparse.csgraph.connected_components(links, directed=False)

    mean_sums = np.bincount(labels, weights=values.sum(axis=1)) / np.bincount(labels)
    ranks = np.argsort(np.argsort(mean_sums))
    return ranks[labels] + 1


def signatures(values: pd.DataFrame, labels: Integers) -> pd.DataFrame:
    """Test each variable between each pair of clusters, with effect sizes and Benjamini and Hochberg's adjusted p."""
    members = {label: values.to_numpy()[labels == label] for label in np.unique(labels)}
    comparisons = []
    for first, second in combinations(members, 2):
        effect_r, p = _mann_whitney(members[first], members[second])
        comparison = {"variable": values.columns, "first": first, "second": second, "effect_r": effect_r, "p": p}
        comparisons.append(pd.DataFrame(comparison))
    table = pd.concat(comparisons, ignore_index=True)
    table["p_adjusted"] = stats.false_discovery_control(table["p"])
    table["distinguishes"] = (table["effect_r"] >= SMALLEST_EFFECT) & (table["p_adjusted"] < FALSE_DISCOVERIES)
    return table


def _mann_whitney(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Give each column's effect size r = |z| / √n, and its p value, which is 1 where there can be no test."""
    test = stats.mannwhitneyu(first, second, method="asymptotic")
    pairs = len(first) * len(second)
    people = len(first) + len(second)
    z = (test.statistic - pairs / 2) / np.sqrt(pairs * (people + 1) / 12)
    return np.abs(z) / np.sqrt(people), np.nan_to_num(test.pvalue, nan=1)


def embed(values: Floats, seed: int) -> NDArray[np.float32]:
    """Give two UMAP coordinates for each person."""
    announce("Drawing the UMAP")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Tensorflow not installed|n_jobs value|compatibility_layout")
        import umap

        return umap.UMAP(random_state=seed, n_jobs=1, init="pca").fit_transform(values.astype(np.float32))
