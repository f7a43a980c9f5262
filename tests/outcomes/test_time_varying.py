"""The time-varying Cox model, with tied deaths, late entry, and visits on the day of a death."""

import numpy as np
import pandas as pd
import pytest
from helpers import same
from survey_data import people_of, read_design

from bacalc_bench.outcomes.time_varying import fit_time_varying, split_follow_up

SPLIT_IN_R = """library(survival); d$id <- seq_len(nrow(d)) - 1
  long <- tmerge(d[c("id", "age", "w", "stratum", "psu")], d, id = id, death = event(time, event))
  long <- tmerge(long, visits, id = person, x = tdc(t, x))"""


@pytest.fixture
def people(survey):
    return survey[survey["time"] > 0].reset_index(drop=True)


@pytest.fixture
def visits(people):
    random = np.random.default_rng(3)
    table = pd.DataFrame({"person": np.repeat(people.index, 4), "t": np.tile([0.0, 2, 5, 9], len(people))})
    table["x"] = people["x"].to_numpy()[table["person"]] + random.normal(size=len(table))
    return table.sample(frac=0.8, random_state=0)


def intervals_of(people, visits):
    return split_follow_up(visits["person"].to_numpy(), visits["t"].to_numpy(), people["time"].to_numpy())


def fit(people, visits, design=None):
    return fit_time_varying(visits["x"].to_numpy(), intervals_of(people, visits), people_of(people, design))


def test_against_coxph_with_tmerge(r, people, visits):
    expected = r(
        f"""function(d, visits) {{ {SPLIT_IN_R}
        m <- coxph(Surv(tstart, tstop, death) ~ x + age, long)
        list(b = coef(m), se = sqrt(diag(vcov(m)))) }}""",
        people,
        visits,
    )
    ours = fit(people, visits)
    same(ours.coefficients, expected["b"], 1e-7)
    same(ours.errors, expected["se"], 1e-7)


def test_against_svycoxph(r, people, visits):
    expected = r(
        f"""function(d, visits) {{ {SPLIT_IN_R}
        design <- survey::svydesign(~psu, strata = ~stratum, weights = ~w, nest = TRUE, data = long[!is.na(long$x), ])
        m <- survey::svycoxph(Surv(tstart, tstop, death) ~ x + age, design)
        list(b = coef(m), se = sqrt(diag(vcov(m)))) }}""",
        people,
        visits,
    )
    ours = fit(people, visits, read_design(people))
    same(ours.coefficients, expected["b"], 1e-7)
    same(ours.errors, expected["se"], 1e-7)


def test_against_lifelines(people, visits):
    from lifelines import CoxTimeVaryingFitter

    intervals = intervals_of(people, visits)
    table = pd.DataFrame(
        {"start": intervals.start, "stop": intervals.stop, "x": visits["x"].to_numpy()[intervals.visit]}
    )
    table["age"] = people["age"].to_numpy()[intervals.person]
    table["event"] = people["event"].to_numpy()[intervals.person] * intervals.is_last
    same(fit(people, visits).coefficients, CoxTimeVaryingFitter().fit(table, "event").params_, 1e-6)
