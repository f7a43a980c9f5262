"""Every figure of every report, as a function from results to a matplotlib Figure.

Each gives a `Plate`, which also carries the figure's `caption` and its `source` data. The drawing itself is in the
folder of the analysis that the figure belongs to.
"""

from typing import Literal

from bacalc_bench.analyses.comparison.figures import two_columns
from bacalc_bench.analyses.ppa import PPAExplanations
from bacalc_bench.analyses.ppa.figures import person as person_figure
from bacalc_bench.analyses.simulation.figures import simulation_errors
from bacalc_bench.evidence.timing_figure import timings
from bacalc_bench.methods.ppa.explanation import Explanation
from bacalc_bench.report.style import Plate
from bacalc_bench.study.results import Results

__all__ = [
    "Plate",
    "accelerations",
    "against_age",
    "against_reference",
    "bland_altman",
    "cluster_decisions",
    "cluster_map",
    "cluster_signatures",
    "correlation_matrix",
    "deciles",
    "dependence",
    "dependence_by_age",
    "elimination",
    "forest",
    "head_to_head",
    "importance_by_age",
    "imputers",
    "leaderboard",
    "model_comparison",
    "noise_shares",
    "reliability",
    "risk_calibration",
    "sensitivity",
    "shap_summary",
    "simulation_errors",
    "subgroup_bias",
    "survival_curves",
    "timings",
    "two_columns",
    "waterfall",
]

Width = Literal["double", "single"]


def against_age(results: Results, width: Width = "double") -> Plate:
    """Each method's score against chronological age.

    Parameters
    ----------
    results : Results
        Any study's results.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.against_age(results).savefig("against_age.pdf")
    """
    return results.figure("against_age", width)


def accelerations(results: Results, width: Width = "double") -> Plate:
    """The distribution of each method's acceleration, and its mean by age.

    Parameters
    ----------
    results : Results
        Any study's results.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.accelerations(results).savefig("accelerations.pdf")
    """
    return results.figure("accelerations", width)


def against_reference(results: Results, width: Width = "double") -> Plate:
    """Each method against its reference, on ages and on accelerations.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "agreement".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.against_reference(results).savefig("against_reference.pdf")
    """
    return results.figure("against_reference", width)


def bland_altman(results: Results, width: Width = "double") -> Plate:
    """Each pair's differences against their means, and the distribution of the differences.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "agreement".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.bland_altman(results).savefig("bland_altman.pdf")
    """
    return results.figure("bland_altman", width)


def subgroup_bias(results: Results, width: Width = "double") -> Plate:
    """Each pair's mean difference by sex and age.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "agreement".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.subgroup_bias(results).savefig("subgroup_bias.pdf")
    """
    return results.figure("subgroup_bias", width)


def imputers(results: Results, width: Width = "double") -> Plate:
    """Scores under four imputers.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "imputers".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["pca-dubina", "kdm"], analyses=["imputers"]))
    >>> figures.imputers(results).savefig("imputers.pdf")
    """
    return results.figure("imputers", width)


def correlation_matrix(results: Results, width: Width = "double") -> Plate:
    """Every pair of measures: the people, and Pearson's r.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "bioage-tables".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("nhanes-bioage")
    >>> figures.correlation_matrix(results).savefig("correlation_matrix.pdf")
    """
    return results.figure("correlation_matrix", width)


def forest(results: Results, width: Width = "double") -> Plate:
    """Hazard ratios per SD, and the gain in Harrell's C.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "survival".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.forest(results).savefig("forest.pdf")
    """
    return results.figure("forest", width)


def survival_curves(results: Results, width: Width = "double") -> Plate:
    """Kaplan-Meier curves by quartile, or Aalen-Johansen's where events compete, with bands and numbers at risk.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "survival".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.survival_curves(results).savefig("survival_curves.pdf")
    """
    return results.figure("survival_curves", width)


def deciles(results: Results, width: Width = "double") -> Plate:
    """Hazard ratios by decile against the fifth.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "survival".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.deciles(results).savefig("deciles.pdf")
    """
    return results.figure("deciles", width)


def risk_calibration(results: Results, width: Width = "double") -> Plate:
    """Observed against predicted risk at the horizon.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "survival".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import figures, run_study
    >>> results = run_study("demo")
    >>> figures.risk_calibration(results).savefig("risk_calibration.pdf")
    """
    return results.figure("risk_calibration", width)


def leaderboard(results: Results, width: Width = "double") -> Plate:
    """Each method's gain in C-index out of sample.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "leaderboard".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["pca-dubina", "kdm"], analyses=["leaderboard"]))
    >>> figures.leaderboard(results).savefig("leaderboard.pdf")
    """
    return results.figure("leaderboard", width)


def head_to_head(results: Results, width: Width = "double") -> Plate:
    """Each score's C against the leader's, and its hazard ratio alone and given the leader.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "head-to-head".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["pca-dubina", "kdm"], analyses=["head-to-head"]))
    >>> figures.head_to_head(results).savefig("head_to_head.pdf")
    """
    return results.figure("head_to_head", width)


def reliability(results: Results, width: Width = "double") -> Plate:
    """Each score's ICC, and its smallest detectable change.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "reliability".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> import pandas as pd
    >>> from bacalc_bench import Study, figures, load_cohort, run_study
    >>> first = load_cohort("demo").assign(day=0)
    >>> pd.concat([first, first.assign(day=14, sbp=first["sbp"].round(-1))]).to_csv("twice.csv", index=False)
    >>> results = run_study(Study(data=["twice.csv"], visit="day", methods=["kdm"], analyses=["reliability"]))
    >>> figures.reliability(results).savefig("reliability.pdf")
    """
    return results.figure("reliability", width)


def noise_shares(results: Results, width: Width = "double") -> Plate:
    """Which markers bring each method's noise.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "reliability".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> import pandas as pd
    >>> from bacalc_bench import Study, figures, load_cohort, run_study
    >>> first = load_cohort("demo").assign(day=0)
    >>> pd.concat([first, first.assign(day=14, sbp=first["sbp"].round(-1))]).to_csv("twice.csv", index=False)
    >>> results = run_study(Study(data=["twice.csv"], visit="day", methods=["kdm"], analyses=["reliability"]))
    >>> figures.noise_shares(results).savefig("noise_shares.pdf")
    """
    return results.figure("noise_shares", width)


def sensitivity(results: Results, width: Width = "double") -> Plate:
    """How each method's scores and hazard ratio move without each marker.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "sensitivity".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["kdm"], analyses=["sensitivity"]))
    >>> figures.sensitivity(results).savefig("sensitivity.pdf")
    """
    return results.figure("sensitivity", width)


def model_comparison(results: Results, width: Width = "double") -> Plate:
    """Predicted against true age on the test fifth, for each kind of model.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.model_comparison(results).savefig("model_comparison.pdf")
    """
    return results.figure("model_comparison", width)


def elimination(results: Results, width: Width = "double") -> Plate:
    """Accuracy as variables are removed.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.elimination(results).savefig("elimination.pdf")
    """
    return results.figure("elimination", width)


def shap_summary(results: Results, width: Width = "double") -> Plate:
    """Global SHAP values of the leading variables.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.shap_summary(results).savefig("shap_summary.pdf")
    """
    return results.figure("shap_summary", width)


def importance_by_age(results: Results, width: Width = "double") -> Plate:
    """Each variable's mean absolute contextualised SHAP value by age.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.importance_by_age(results).savefig("importance_by_age.pdf")
    """
    return results.figure("importance_by_age", width)


def dependence(results: Results, width: Width = "double") -> Plate:
    """Contextualised SHAP values against each leading variable.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.dependence(results).savefig("dependence.pdf")
    """
    return results.figure("dependence", width)


def dependence_by_age(results: Results, width: Width = "double") -> Plate:
    """Mean contextualised SHAP value by each leading variable and age, with its zero crossing.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.dependence_by_age(results).savefig("dependence_by_age.pdf")
    """
    return results.figure("dependence_by_age", width)


def cluster_map(results: Results, width: Width = "double") -> Plate:
    """A UMAP of the contextualised SHAP values, by age, cluster and deviation.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.cluster_map(results).savefig("cluster_map.pdf")
    """
    return results.figure("cluster_map", width)


def cluster_signatures(results: Results, width: Width = "double") -> Plate:
    """Each cluster's mean contextualised SHAP values.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.cluster_signatures(results).savefig("cluster_signatures.pdf")
    """
    return results.figure("cluster_signatures", width)


def cluster_decisions(results: Results, width: Width = "double") -> Plate:
    """Decision plots: how each cluster's mean deviation builds up.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "ppa".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["ppa"], analyses=["ppa"], effort="quick"))
    >>> figures.cluster_decisions(results).savefig("cluster_decisions.pdf")
    """
    return results.figure("cluster_decisions", width)


def waterfall(results: Results | Explanation, width: Width = "double", person: int | None = None) -> Plate:
    """One person's way from the mean score of their age to their own.

    Parameters
    ----------
    results : Results or Explanation
        Of a study with the analysis "ppa", or of `PPA.explain`.
    width : {"double", "single"}
        183 mm or 89 mm.
    person : int, optional
        A row's position. By default it is the person at the 90th percentile of the deviation.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import PPA, figures, load_cohort
    >>> people = load_cohort("demo").dropna()
    >>> model = PPA(["sbp", "bun", "hba1c"], trees=30, folds=2).fit(people[:700])
    >>> figures.waterfall(model.explain(people[700:]), person=0).savefig("person.pdf")
    """
    explanation = results.findings.of(PPAExplanations).explanation if isinstance(results, Results) else results
    return person_figure.waterfall(explanation, width, person)
