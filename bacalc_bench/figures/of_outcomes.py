"""The figures of scores against outcomes and exposures."""

from bacalc_bench.figures.widths import Width
from bacalc_bench.report.style import Plate
from bacalc_bench.study.results import Results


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


def exposure_classes(results: Results, width: Width = "double") -> Plate:
    """Each score's acceleration by the classes or quartiles of each exposure.

    Parameters
    ----------
    results : Results
        Of a study with `exposures`.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["kdm"], exposures=["true_age"], analyses=[]))
    >>> figures.exposure_classes(results).savefig("exposure_classes.pdf")
    """
    return results.figure("exposure_classes", width)


def exposure_curves(results: Results, width: Width = "double") -> Plate:
    """Each score's acceleration along each measured exposure, as a spline with its band.

    Parameters
    ----------
    results : Results
        Of a study with `exposures`, of which one is a measurement.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> results = run_study(Study(data=["demo"], methods=["kdm"], exposures=["true_age"], analyses=[]))
    >>> figures.exposure_curves(results).savefig("exposure_curves.pdf")
    """
    return results.figure("exposure_curves", width)
