"""A small survey with follow-up, which the tests of the outcome models share."""

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import build_cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.roles import Roles
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.people import People

# The design of a simulated survey `d`, in R.
R_DESIGN = "survey::svydesign(ids = ~psu, strata = ~stratum, weights = ~w, nest = TRUE, data = d)"


def simulate_survey():
    """It has heavy ties, deaths at time 0, and a domain that misses whole PSUs."""
    random = np.random.default_rng(0)
    n = 1500
    survey = pd.DataFrame(
        {
            "x": random.normal(size=n),
            "age": random.uniform(20, 80, n).round(),
            "w": random.uniform(1, 9, n),
            "stratum": random.integers(0, 12, n),
            "psu": random.integers(1, 4, n),
        }
    )
    lifetime = random.exponential(np.exp(-0.5 * survey.x - 0.03 * (survey.age - 50) - 0.2 * survey.psu) * 20)
    watched = random.uniform(0, 20, n)
    survey["time"] = np.floor(np.minimum(lifetime, watched))
    survey["event"] = (lifetime < watched).astype(float)
    in_missed_psu = (survey.stratum < 3) & (survey.psu == 1)
    survey["domain"] = (survey.age > 35) & ~in_missed_psu
    return survey


def with_causes(survey):
    """`cause` is 0 for the censored, 1 for the event of interest, and 2 for one that competes with it."""
    is_other = np.random.default_rng(1).uniform(size=len(survey)) < survey.age / 150
    return survey.assign(cause=survey.event * (1 + is_other))


def people_of(survey, design=None):
    """A survey's people, adjusted for age. If it has causes, the second competes with the first."""
    age = survey.age.to_numpy()
    time = survey.time.to_numpy()
    if "cause" not in survey:
        return People(age, {"age": age}, time, survey.event.to_numpy(), design)
    first = (survey.cause == 1).to_numpy(float)
    second = (survey.cause == 2).to_numpy(float)
    return People(age, {"age": age}, time, first, design, event_name="first", competing={"second": second})


def read_design(frame, weights="w", strata="stratum", psu="psu"):
    """The design that three columns of a table describe."""
    cohort = build_cohort(Dataset(frame), Roles(weights=weights, strata=strata, psu=psu))
    return Design.of(cohort.survey)
