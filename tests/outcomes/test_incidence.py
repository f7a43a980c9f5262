from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import same
from hypothesis import given
from hypothesis import strategies as st
from survey_data import R_DESIGN, people_of, read_design, with_causes

from bacalc_bench.outcomes import incidence
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.incidence import aalen_johansen, predicted_risk
from bacalc_bench.outcomes.kaplan_meier import kaplan_meier

TIMES = np.array([0, 1, 4.5, 10, 18])


def few(times, causes):
    return people_of(pd.DataFrame({"time": np.array(times, float), "cause": causes, "age": 50.0}))


def test_a_case_by_hand():
    """Of five, one has each event at time 1, one is censored at 2, and one of the last two has the event at 3."""
    curve = aalen_johansen(few([1, 1, 2, 3, 4], [1, 2, 0, 1, 0]), np.array([0.5, 1, 3]))
    same(curve["risk"], [0, 1 / 5, 1 / 5 + 3 / 5 / 2])
    assert curve["at_risk"].tolist() == [5, 5, 2]


@pytest.mark.parametrize("weighted", [False, True])
def test_risks_errors_and_bands_against_survfit(r, survey, weighted):
    survey = with_causes(survey if weighted else survey.assign(w=1.0))
    expected = r(
        """function(d, at) { fit <- survival::survfit(survival::Surv(time, factor(cause)) ~ 1, d, weights = w,
                                                      conf.type = "log-log")
        s <- summary(fit, times = at); lapply(2:3, function(k) cbind(s$pstate[, k], s$std.err[, k], s$lower[, k],
                                                                     s$upper[, k])) }""",
        survey,
        TIMES,
    )
    people = people_of(survey, Design(survey.w.to_numpy()) if weighted else None)
    for of_event, in_r in zip(people.for_each_event(), expected, strict=True):
        same(aalen_johansen(of_event, TIMES)[["risk", "se", "risk_low", "risk_high"]], in_r)


def test_design_based_errors_of_a_domain_against_r(r, survey):
    survey = with_causes(survey)
    expected = r(
        f"""function(d, at) {{ library(survival)
        fit <- do.call(survfit, list(Surv(time, factor(cause)) ~ 1, d[d$domain, ], weights = d$w[d$domain]))
        influence <- matrix(0, nrow(d), length(at))
        influence[d$domain, ] <- residuals(fit, times = at, weighted = FALSE)[, 2, ]
        unname(survey::SE(survey::svytotal(influence, {R_DESIGN}))) }}""",
        survey,
        TIMES,
    )
    domain = people_of(survey, read_design(survey)).take(survey.domain.to_numpy())
    same(aalen_johansen(domain, TIMES)["se"], expected)


def test_a_domain_in_one_psu_has_no_band(survey):
    people = people_of(with_causes(survey), read_design(survey))
    curve = aalen_johansen(people.take(people.design.psu == 0), TIMES)
    assert curve["risk"].iloc[-1] > 0
    assert curve["risk_low"].isna().all()


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2)), min_size=1, max_size=25))
def test_the_risks_of_all_events_sum_to_that_of_any(rows):
    people = few(*zip(*rows, strict=True))
    at = np.arange(8.0)
    curves = [aalen_johansen(of_event, at) for of_event in people.for_each_event()]
    any_event = kaplan_meier(people.months, people.event + people.any_competing, at)
    same(curves[0]["risk"] + curves[1]["risk"], 1 - any_event["survival"])
    assert curves[0]["risk"].between(curves[0]["risk_low"], curves[0]["risk_high"]).all()


@pytest.mark.parametrize(("most_work", "tolerance"), [(incidence.MOST_WORK, 1e-7), (0, 2e-3)])
def test_predicted_risks_against_rs_multi_state_model(r, survey, monkeypatch, most_work, tolerance):
    monkeypatch.setattr(incidence, "MOST_WORK", most_work)
    untied = survey.time + np.random.default_rng(2).uniform(size=len(survey))
    survey = with_causes(survey.assign(time=untied))
    expected = r(
        """function(d) { fit <- survival::coxph(survival::Surv(time, factor(cause)) ~ x + age, d, id = seq_len(nrow(d)))
        summary(survival::survfit(fit, newdata = d[1:8, ]), times = 10)$pstate[1, , 2] }""",
        survey,
    )
    terms = {"x": survey.x.to_numpy()[:8], "age": survey.age.to_numpy()[:8]}
    same(predicted_risk({"x": survey.x.to_numpy()}, people_of(survey), terms, horizon=10), expected, tolerance)


def test_one_competing_event_lowers_the_prediction_though_it_has_no_model(survey):
    alone = people_of(survey.assign(cause=survey.event))
    oldest_first = survey.assign(
        age=survey.age.mask(survey.index == 0, 81), time=survey.time.mask(survey.index == 0, 0)
    )
    people = people_of(oldest_first.assign(cause=survey.event.mask(survey.index == 0, 2)))
    score = {"x": survey.x.to_numpy()}
    terms = score | alone.covariates
    ratio = predicted_risk(score, people, terms, 10) / predicted_risk(score, replace(people, competing={}), terms, 10)
    assert ((ratio > 0.99) & (ratio < 1)).all()
