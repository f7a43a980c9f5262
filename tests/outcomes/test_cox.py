import numpy as np
import pytest
from helpers import same
from survey_data import R_DESIGN, read_design

from bacalc_bench import InputError
from bacalc_bench.outcomes.cox import fit_cox, fit_to_risk_sets
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.risk_sets import RiskSets


def fit_x_and_age(survey, design=None):
    columns = {"x": survey.x.to_numpy(), "age": survey.age.to_numpy()}
    return fit_cox(columns, survey.time.to_numpy(), survey.event.to_numpy(), design)


def test_therneaus_validation_data():
    time = np.array([1.0, 1, 6, 6, 8, 9])
    event = np.array([1.0, 0, 1, 1, 0, 1])
    x = np.array([1.0, 1, 1, 0, 0, 0])
    same(fit_cox({"x": x}, time, event).coefficients, [1.676857], 1e-6)


def test_therneaus_weighted_validation_data():
    time = np.array([1.0, 1, 2, 2, 2, 2, 3, 4, 5])
    event = np.array([1.0, 0, 1, 1, 1, 0, 0, 1, 0])
    x = np.array([2.0, 0, 1, 1, 0, 1, 0, 1, 0])
    weights = np.array([1.0, 2, 3, 4, 3, 2, 1, 2, 1])
    fit = fit_cox({"x": x}, time, event, Design(weights))
    assert fit.coefficients[0] == pytest.approx(0.87260425, abs=1e-8)
    assert fit.errors[0] == pytest.approx(1.119, abs=5e-4)


def test_against_lifelines(survey):
    from lifelines import CoxPHFitter

    theirs = CoxPHFitter().fit(survey[["x", "age", "time", "event"]], "time", "event")
    ours = fit_x_and_age(survey)
    same(ours.coefficients, theirs.params_, 1e-6)
    same(ours.errors, theirs.standard_errors_, 1e-6)


def test_against_coxph(r, survey):
    expected = r(
        """function(d) { library(survival); m <- coxph(Surv(time, event) ~ x + age, d)
        list(b = coef(m), se = sqrt(diag(vcov(m))), zph = cox.zph(m)$table[1:2, "p"], aic = AIC(m),
             risk = 1 - summary(survfit(m, d[1:5, ]), times = 6)$surv[1, ]) }""",
        survey,
    )
    fit = fit_x_and_age(survey)
    same(fit.coefficients, expected["b"], 1e-7)
    same(fit.errors, expected["se"], 1e-7)
    same([fit.aic], expected["aic"], 1e-7)
    same([fit.proportional_hazards_p(0), fit.proportional_hazards_p(1)], expected["zph"], 1e-7)
    first_five = {name: survey[name].to_numpy()[:5] for name in ("x", "age")}
    same(fit.risk(first_five, horizon=6), expected["risk"], 1e-7)


def test_a_domain_against_svycoxph(r, survey):
    expected = r(
        f"""function(d) {{ library(survival)
        m <- survey::svycoxph(Surv(time, event) ~ x + age, subset({R_DESIGN}, domain))
        list(b = coef(m), se = survey::SE(m)) }}""",
        survey,
    )
    domain = survey.domain.to_numpy()
    fit = fit_x_and_age(survey[domain], read_design(survey).take(domain))
    same(fit.coefficients, expected["b"], 1e-8)
    np.testing.assert_allclose(fit.errors, expected["se"], rtol=1e-7)


def test_the_survey_weighted_check_on_nhanes(real):
    """R's svycoxph gave these."""
    everyone = real("nhanes-cdc")
    complete = everyone[["rdw", "time", "death"]].notna().all(axis=1)
    rows = (everyone["age"].between(20, 79) & complete & (everyone["survey_weight"] > 0)).to_numpy()
    design = read_design(everyone, weights="survey_weight").take(rows)
    people = everyone[rows]
    columns = {name: people[name].to_numpy() for name in ("rdw", "age", "sex")}
    fit = fit_cox(columns, people["time"].to_numpy(), people["death"].to_numpy(), design)
    assert fit.people == 46_213
    assert fit.events == 5395
    same([fit.coefficients[0], fit.errors[0]], [0.21286731, 0.01294290], 1e-8)


def test_a_negative_time_is_refused(survey):
    with pytest.raises(InputError, match="negative"):
        fit_x_and_age(survey.assign(time=survey.time - 1))


@pytest.mark.parametrize("guess", [0.4, -3.0, 1e6])
def test_no_start_changes_the_result(survey, guess):
    columns = {"x": survey.x.to_numpy(), "age": survey.age.to_numpy()}
    risk_sets = RiskSets(survey.time.to_numpy(), survey.event.to_numpy(), weights=None)
    cold = fit_to_risk_sets(columns, risk_sets, design=None)
    warm = fit_to_risk_sets(columns, risk_sets, design=None, start={"x": guess})
    same([warm.coefficients, warm.errors], [cold.coefficients, cold.errors])
