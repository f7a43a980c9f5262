"""Cohorts drawn from Klemera and Doubal's model, so that each person's true biological age is known."""

import numpy as np
import pandas as pd

from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.data.cohorts.synthetic_model import Scenario, draw_ages, draw_crp, draw_follow_up, draw_markers
from bacalc_bench.data.cohorts.synthetic_visits import draw_visits

DEMO = Scenario(missing=0.03)
DEMO_SEED = 2027


def simulate_cohort(scenario: Scenario | None = None, seed: int | list[int] = 0) -> pd.DataFrame:
    """Draw a synthetic cohort in which each person's true biological age is known.

    Parameters
    ----------
    scenario : Scenario, optional
        How the cohort is drawn. The default is ``Scenario()``: 2,000 people and 12 markers, with none missing.
    seed : int or list of int, default 0
        The seed of NumPy's random generator. The same scenario and seed give the same cohort.

    Returns
    -------
    pandas.DataFrame
        One row for each person, with the columns ``id``, ``age``, ``sex`` (1 or 2, without any effect), the markers
        of ``scenario.panel``, ``crp`` (log-normal), ``time`` (months of follow-up), ``death`` (1 or 0) and
        ``true_age``. The markers' units are in ``attrs["units"]``. A value that no living person could have is
        replaced by the nearest one that is possible.

        With several visits there is a row for each, and ``age`` and ``true_age`` are those at the visit. The further
        columns are ``month`` (since entry), ``clock`` (a ready-made score: true age plus noise), ``true_rate`` and,
        in a trial, ``arm``. Nobody has a visit after their death.

    Examples
    --------
    >>> from bacalc_bench import Scenario, simulate_cohort
    >>> cohort = simulate_cohort(Scenario(people=200, markers=2), seed=1)
    >>> len(cohort)
    200
    >>> list(cohort.columns)
    ['id', 'age', 'sex', 'sbp', 'bun', 'crp', 'time', 'death', 'true_age']
    >>> cohort.attrs["units"]["sbp"]
    'mmHg'
    >>> trial = simulate_cohort(Scenario(people=200, visits=3, arms=2, effect=-2))
    >>> trial["month"].unique().tolist(), sorted(trial["arm"].unique())
    ([0.0, 12.0, 24.0], ['control', 'treatment'])
    """
    if scenario is None:
        scenario = Scenario()
    # The order of the draws decides which cohort a seed gives, the demo included.
    random = np.random.default_rng(seed)
    cohort = _draw_one_visit(scenario, random) if scenario.visits == 1 else draw_visits(scenario, random)
    cohort.attrs["units"] = {name: catalogue()[name].unit for name in cohort.columns if name in catalogue()}
    cohort.attrs["roles"] = {"time": "time", "time_unit": "months", "event": "death"}
    return cohort


def _draw_one_visit(scenario: Scenario, random: np.random.Generator) -> pd.DataFrame:
    age = draw_ages(scenario.people, scenario, random)
    true_age = age + random.normal(0, scenario.aging_sd, scenario.people)
    years_past_50 = true_age - 50
    sex = random.integers(1, 3, scenario.people)
    markers = draw_markers(age, years_past_50, scenario, random)
    crp = draw_crp(age, years_past_50, scenario, random)
    months, died = draw_follow_up(years_past_50, scenario, random)

    columns = {
        "id": np.arange(1, scenario.people + 1),
        "age": age,
        "sex": sex,
        **markers,
        "crp": crp,
        "time": months,
        "death": died.astype(int),
        "true_age": np.round(true_age, 3),
    }
    return pd.DataFrame(columns)
