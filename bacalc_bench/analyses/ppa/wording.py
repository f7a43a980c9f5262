"""PPA's explanations as a section of the report."""

from functools import partial

import pandas as pd

from bacalc_bench.analyses.ppa.computation import PPAResult
from bacalc_bench.analyses.ppa.figures.clusters import cluster_decisions, cluster_map, cluster_signatures
from bacalc_bench.analyses.ppa.figures.person import waterfall
from bacalc_bench.analyses.ppa.figures.variables import dependence, dependence_by_age, importance_by_age, shap_summary
from bacalc_bench.analyses.ppa.profiles import three_largest
from bacalc_bench.analyses.ppa_model.wording import COLUMNS, HEADING, QUESTION, VERDICT_RANK
from bacalc_bench.report.cells import across, estimates
from bacalc_bench.report.formats import number
from bacalc_bench.report.names import (
    marker_in_sentence,
    marker_names,
)
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict
from bacalc_bench.support.words import listed


def section(result: PPAResult) -> Section:
    """The variables first, then one person, and then the clusters."""
    blocks: list[Block] = [
        Table("ppa_importance", result.importance),
        Picture(shap_summary, result),
        Picture(importance_by_age, result),
    ]
    if result.dependence:
        blocks += [Picture(dependence, result), Picture(dependence_by_age, result)]
    blocks += [
        Table(
            "ppa_thresholds",
            result.thresholds,
            "Where each variable turns from younger to older",
            "The value at which its mean contextualised SHAP value crosses zero. tables/ppa_thresholds.csv has every"
            " year of age.",
            columns=COLUMNS,
            shape=_middle_of_each_decade,
        ),
        Picture(waterfall, result.explanation),
        Picture(cluster_map, result),
        Picture(cluster_signatures, result),
        Picture(cluster_decisions, result),
        Table(
            "ppa_clusters",
            result.profiles.clusters,
            "Profiles of ageing",
            "Ward's clusters of everyone's contextualised SHAP values.",
            columns=COLUMNS,
            shape=partial(_markers_in_words, means=result.profiles.means),
        ),
        Table("ppa_signatures", result.profiles.tests),
    ]
    return Section(
        "PPA: explanations", blocks, verdicts=[_verdict(result)], counts={"explained": result.people}, rank=32
    )


def _markers_in_words(clusters: pd.DataFrame, means: pd.DataFrame) -> pd.DataFrame:
    largest = means.rename(columns=marker_names(means.columns)).apply(three_largest, axis="columns")
    return clusters.assign(largest_mean_values=clusters["cluster"].map(largest))


def _middle_of_each_decade(thresholds: pd.DataFrame) -> pd.DataFrame:
    """Variables down, and the ages 25, 35 and so on across."""
    shown = thresholds[thresholds["age"] % 10 == 5]
    return across(shown, ["variable"], estimates(shown, "threshold"), spread="age")


def _verdict(result: PPAResult) -> Verdict:
    leading = result.explanation.importance().head(3)
    with_years = ", ".join(f"{marker_in_sentence(name)} ({number(years, format=2)})" for name, years in leading.items())
    text = f"Among people of one age, the PPA deviation is moved most, in years on average, by {with_years}."
    headline = f"Among people of one age, PPA is moved most by {listed(map(marker_in_sentence, leading.index))}."
    return Verdict(QUESTION, text, rank=VERDICT_RANK, headline=headline, heading=HEADING)
