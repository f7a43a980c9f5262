"""The figures of scores against age and against one another."""

from bacalc_bench.figures.widths import Width
from bacalc_bench.report.style import Plate
from bacalc_bench.study.results import Results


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
    """Scores under each imputer.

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
