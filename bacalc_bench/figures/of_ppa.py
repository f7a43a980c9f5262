"""The figures of PPA's models and explanations."""

from bacalc_bench.analyses.ppa import PPAExplanations
from bacalc_bench.analyses.ppa.figures import person as person_figure
from bacalc_bench.figures.widths import Width
from bacalc_bench.methods.ppa.explanation import Explanation
from bacalc_bench.report.style import Plate
from bacalc_bench.study.results import Results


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
