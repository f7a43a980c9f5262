"""The figures of people who were measured more than once."""

from bacalc_bench.figures.widths import Width
from bacalc_bench.report.style import Plate
from bacalc_bench.study.results import Results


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


def trial_effects(results: Results, width: Width = "double") -> Plate:
    """The effect of each arm on each score at each visit.

    Parameters
    ----------
    results : Results
        Of a study with an `arm` and a `control`.
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Scenario, Study, figures, run_study, simulate_cohort
    >>> simulate_cohort(Scenario(people=200, visits=3, arms=2, effect=-2)).to_csv("trial.csv", index=False)
    >>> results = run_study(Study(data=["trial.csv"], visit="month", arm="arm", control="control", scores=["clock"]))
    >>> figures.trial_effects(results).savefig("trial_effects.pdf")
    """
    return results.figure("trial_effects", width)


def trajectories(results: Results, width: Width = "double") -> Plate:
    """People's scores over time, and the cohort's mean path.

    Parameters
    ----------
    results : Results
        Of a study with the analysis "trajectories".
    width : {"double", "single"}
        183 mm or 89 mm.

    Returns
    -------
    Plate

    Examples
    --------
    >>> from bacalc_bench import Scenario, Study, figures, run_study, simulate_cohort
    >>> simulate_cohort(Scenario(people=200, visits=4)).to_csv("visits.csv", index=False)
    >>> results = run_study(Study(data=["visits.csv"], visit="month", scores=["clock"], analyses=["trajectories"]))
    >>> figures.trajectories(results).savefig("trajectories.pdf")
    """
    return results.figure("trajectories", width)
