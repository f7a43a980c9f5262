from dataclasses import replace

import numpy as np
import pytest
from helpers import same
from survey_data import people_of, read_design

from bacalc_bench import InputError
from bacalc_bench.outcomes.adjusted import adjusted_cox
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.terms import indicators


def with_a_site_without_events(survey, its_code):
    """Three sites. The one without events is the reference class if its code is 0."""
    others = [code for code in range(3) if code != its_code]
    is_spared = (survey.event == 0) & (survey.index % 25 == 0)
    return survey.assign(site=np.where(is_spared, its_code, np.take(others, survey.index % 2)))


def adjusted_for_site(survey, design=None):
    people = people_of(survey, design)
    sites = indicators("site", ["a", "b", "c"], survey.site.to_numpy())
    return replace(people, covariates=people.covariates | sites)


@pytest.mark.parametrize("its_code", [0, 2])
def test_a_class_without_events_leaves_the_score_as_in_r(r, survey, its_code):
    survey = with_a_site_without_events(survey, its_code)
    expected = r(
        """function(d) { library(survival); control <- coxph.control(eps = 1e-12, toler.chol = 1e-15, iter.max = 50)
        fit <- suppressWarnings(coxph(Surv(time, event) ~ x + age + factor(site), d, control = control))
        unname(c(coef(fit)[1], sqrt(vcov(fit)[1, 1]))) }""",
        survey,
    )
    fit = adjusted_cox({"x": survey.x.to_numpy()}, adjusted_for_site(survey))
    same([fit.coefficients[0], fit.errors[0]], expected, 1e-7)
    assert fit.people == len(survey)


@pytest.mark.parametrize("its_code", [0, 2])
def test_in_a_survey_such_a_class_counts_as_if_it_were_absent(survey, its_code):
    survey = with_a_site_without_events(survey, its_code)
    people = adjusted_for_site(survey, read_design(survey))
    elsewhere = (survey.site != its_code).to_numpy()
    fit = adjusted_cox({"x": survey.x.to_numpy()}, people)
    without = adjusted_cox({"x": survey.x.to_numpy()[elsewhere]}, people.take(elsewhere))
    same([fit.coefficients[0], fit.errors[0]], [without.coefficients[0], without.errors[0]], 1e-7)


def test_a_score_that_separates_the_events_is_still_refused(survey):
    survey = with_a_site_without_events(survey, 2)
    with pytest.raises(InputError, match="did not converge"):
        adjusted_cox({"x": survey.event.to_numpy()}, adjusted_for_site(survey))


def test_equal_weights_give_the_model_errors_of_no_weights(survey):
    score = {"x": survey.x.to_numpy()}
    weighted = adjusted_cox(score, people_of(survey, Design(np.full(len(survey), 700.0))))
    same(weighted.model_errors, adjusted_cox(score, people_of(survey)).errors)
