"""The figures of what fitted models have learnt."""

from bacalc_bench.figures.widths import Width
from bacalc_bench.report.style import Plate
from bacalc_bench.study.results import Results


def marker_curves(results: Results, width: Width = "double") -> Plate:
    """The years that each marker adds to GAM age.

    Parameters
    ----------
    results : Results
        Of a study with the method "gam-age". Further sheets are ``results.figure("marker_curves_2")`` and so on.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> study = Study(data=["demo"], methods=["gam-age"], markers=["sbp", "bun", "hba1c"], analyses=[])
    >>> figures.marker_curves(run_study(study)).savefig("marker_curves.pdf")
    """
    return results.figure("marker_curves", width)


def kdm_curves(results: Results, width: Width = "double") -> Plate:
    """Each marker's curve on age in Spline KDM.

    Parameters
    ----------
    results : Results
        Of a study with the method "kdm-spline".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> study = Study(data=["demo"], methods=["kdm-spline"], markers=["sbp", "bun", "hba1c"], analyses=[])
    >>> figures.kdm_curves(run_study(study)).savefig("kdm_curves.pdf")
    """
    return results.figure("kdm_curves", width)


def blocks(results: Results, width: Width = "double") -> Plate:
    """What each block of markers tells of age.

    Parameters
    ----------
    results : Results
        Of a study with blocks.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> study = Study(data=["demo"], blocks={"kidney": ["bun", "creatinine"], "heart": ["sbp"]}, analyses=[])
    >>> figures.blocks(run_study(study)).savefig("blocks.pdf")
    """
    return results.figure("blocks", width)


def block_markers(results: Results, width: Width = "double") -> Plate:
    """The markers that the blocks' models select.

    Parameters
    ----------
    results : Results
        Of a study with blocks.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Study, figures, run_study
    >>> study = Study(data=["demo"], blocks={"kidney": ["bun", "creatinine"], "heart": ["sbp"]}, analyses=[])
    >>> figures.block_markers(run_study(study)).savefig("block_markers.pdf")
    """
    return results.figure("block_markers", width)


def hidden_values(results: Results, width: Width = "double") -> Plate:
    """How well each imputer recovers values that were hidden from it.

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
    >>> study = Study(data=["demo"], methods=["kdm"], analyses=["imputers"])
    >>> figures.hidden_values(run_study(study)).savefig("hidden_values.pdf")
    """
    return results.figure("hidden_values", width)
