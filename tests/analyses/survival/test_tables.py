from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import same
from survey_data import R_DESIGN, people_of, read_design, simulate_survey, with_causes

from bacalc_bench.analyses.survival.tables import survival_tables
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People


@pytest.fixture
def people():
    survey = simulate_survey()
    age = survey.age.to_numpy()
    return People(age, {"age": age}, survey.time.to_numpy(), survey.event.to_numpy(), subgroups={"old": age > 50})


@pytest.fixture
def true_risk_factor():
    return Measure(simulate_survey().x.to_numpy())


def test_quartiles_are_of_the_residual_from_age(people):
    """A score that only restates age must not part the curves."""
    values = 0.5 * people.age + np.random.default_rng(1).normal(size=len(people.age))
    tables, _ = survival_tables({"echo": Measure(values)}, people)
    assert tables["log_rank"]["p"].item() > 0.05
    assert tables["hazard_ratios"]["p"][0] < 1e-9


def test_equal_counts_are_not_parted_by_age(people):
    count = np.random.default_rng(1).poisson(1, len(people.age)).astype(float)
    tables, _ = survival_tables({"count": Measure(count, in_years=False)}, people, tables=["quartiles", "log_rank"])
    assert tables["quartiles"]["n"].iloc[0] == np.count_nonzero(count == 0)
    assert tables["log_rank"]["p"].item() > 0.05


def test_risk_is_calibrated_where_the_model_holds(people, true_risk_factor):
    tables, _ = survival_tables({"x": true_risk_factor}, people, horizon=6)
    deciles = tables["risk_calibration"]
    assert deciles["predicted"].between(deciles["observed_low"], deciles["observed_high"]).sum() >= 8


def test_each_failure_is_a_message_and_the_rest_goes_on(people, true_risk_factor):
    measures = {
        "flat": Measure(np.ones(len(people.age))),
        "oracle": Measure(-people.months + people.event / 2),
        "x": true_risk_factor,
    }
    tables, messages = survival_tables(measures, people)
    assert set(tables["hazard_ratios"]["method"]) == {"x"}
    assert not tables["hazard_ratios"]["weighted"].any()
    assert any("flat" in text and "one group" in text for text in messages)
    assert any("oracle" in text and "did not converge" in text for text in messages)


def test_without_deaths_there_is_one_message_and_no_table(people, true_risk_factor):
    survivors = replace(people, event=np.zeros(len(people.age)))
    tables, messages = survival_tables({"x": true_risk_factor, "y": true_risk_factor}, survivors)
    assert tables == {}
    assert len(messages) == 1
    assert "nobody" in messages[0]


def test_a_few_wild_scores_decide_nothing_but_the_plain_rows(people, true_risk_factor):
    wild = true_risk_factor.values.copy()
    wild[np.argsort(people.months)[-3:]] = 60
    tables, _ = survival_tables({"clean": true_risk_factor, "wild": Measure(wild)}, people, horizon=6)

    def gap(table, column):
        by_method = table.groupby("method")[column]
        return np.abs(by_method.get_group("wild").to_numpy() - by_method.get_group("clean").to_numpy()).max()

    ratios = tables["hazard_ratios"]
    assert gap(ratios[ratios["model"] == "adjusted"], "hr_per_year") > 0.4
    assert gap(ratios[ratios["model"] == "capped"], "hr_per_year") < 0.15
    assert gap(tables["subgroup_hazard_ratios"], "capped_hr_per_year") < 0.15
    assert gap(tables["concordance"], "c_index") < 0.01 < gap(tables["concordance"], "c_index_plain")
    assert gap(tables["auc"], "auc") < 0.01
    assert gap(tables["risk_calibration"], "predicted") < 0.05
    assert ratios["capped"].tolist() == [0, 0, 0, 0, 0, 3]


def test_infinite_scores_are_in_the_capped_row_alone(people, true_risk_factor):
    values = np.concatenate([[np.inf, np.inf], true_risk_factor.values[2:]])
    tables, messages = survival_tables({"x": Measure(values)}, people)
    assert tables["hazard_ratios"]["n"].tolist() == [1498, 1498, 1500]
    assert messages == []


def test_a_score_that_is_not_in_years_has_no_ratio_per_year(people, true_risk_factor):
    tables, _ = survival_tables({"rate": replace(true_risk_factor, in_years=False)}, people)
    for name in ("hazard_ratios", "subgroup_hazard_ratios"):
        assert tables[name].filter(like="per_year").isna().all(axis=None)
        assert tables[name].filter(like="per_sd").notna().all(axis=None)


def test_a_slope_on_age_does_not_change_the_ratio_per_residual_sd(people, true_risk_factor):
    measures = {"x": true_risk_factor, "sloped": Measure(true_risk_factor.values - 0.6 * people.age)}
    tables, _ = survival_tables(measures, people, tables=["hazard_ratios"])
    straight, sloped = tables["hazard_ratios"].query("model == 'capped'")["hr_per_residual_sd"]
    same(sloped, straight)


@pytest.mark.parametrize("in_survey", [False, True])
def test_cause_specific_hazard_ratios_against_r(r, true_risk_factor, in_survey):
    survey = with_causes(simulate_survey())
    model = "survival::Surv(time, cause == k) ~ x + age"
    fit = f"survey::svycoxph({model}, {R_DESIGN})" if in_survey else f"survival::coxph({model}, d)"
    expected = r(
        f"function(d) t(sapply(1:2, function(k) {{ d$k <- k; fit <- {fit}; c(coef(fit)[1], sqrt(vcov(fit)[1, 1])) }}))",
        survey,
    )
    people = people_of(survey, read_design(survey) if in_survey else None)
    tables, _ = survival_tables({"x": true_risk_factor}, people, tables=["cause_specific_hazard_ratios"])
    plain = tables["cause_specific_hazard_ratios"].query("model == 'adjusted'")
    assert plain["event"].tolist() == ["first", "second"]
    same(plain[["coefficient", "se"]], expected, 1e-7)


def test_where_events_compete_risk_is_calibrated_to_the_share_who_have_the_event():
    random = np.random.default_rng(3)
    n = 4000
    x = random.normal(size=n)
    own = random.exponential(np.exp(-0.5 * x) * 10)
    other = random.exponential(np.exp(-0.8 * x) * 5)
    cohort = pd.DataFrame(
        {"age": random.uniform(40, 70, n), "time": np.minimum(own, other), "cause": 1 + (other < own)}
    )
    tables, _ = survival_tables({"x": Measure(x)}, people_of(cohort), horizon=8)
    share = np.mean((cohort.cause == 1) & (cohort.time <= 8))
    same(tables["risk_calibration"]["observed"].mean(), share)
    same(tables["risk_calibration"]["predicted"].mean(), share, 0.01)
    assert "survival_curves" not in tables
    assert set(tables["cumulative_incidence"]["event"]) == {"first", "second"}


def test_the_plain_c_keeps_its_interval_and_gain_where_scores_are_capped(r, people, true_risk_factor):
    wild = true_risk_factor.values.copy()
    wild[:3] = [60, 70, np.inf]
    expected = r(
        """function(x, age, time, event) { library(survival)
        k <- concordance(coxph(Surv(time, event) ~ x + age), coxph(Surv(time, event) ~ age))
        margins <- qnorm(0.975) * sqrt(c(vcov(k)[1, 1], c(1, -1) %*% vcov(k) %*% c(1, -1)))
        unname(c(coef(k)[1] + c(0, margins[1]), -diff(coef(k)) + c(0, margins[2]))) }""",
        *(np.delete(values, 2) for values in (wild, people.age, people.months, people.event)),
    )
    tables, _ = survival_tables({"x": Measure(wild)}, people, tables=["concordance"])
    columns = ["c_index_plain", "c_index_plain_high", "gain_plain", "gain_plain_high"]
    same(tables["concordance"][columns].iloc[0], expected, 1e-7)


def test_before_its_first_event_a_risk_has_no_interval(people, true_risk_factor):
    late = people.event * (people.months > 12)
    competing = replace(people, event=people.event - late, competing={"late": late})
    tables, _ = survival_tables({"x": true_risk_factor}, competing, tables=[])
    risks = tables["absolute_risks"]
    assert risks["risk_high"].isna().tolist() == (risks["events"] == 0).tolist()
    assert risks["risk_high"].isna().any()
