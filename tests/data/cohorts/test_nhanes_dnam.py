"""The methylation cohort against R's coxph on the CDC's own files."""

import pytest

from bacalc_bench import Study, run_study
from bacalc_bench.data.cohorts import nhanes_dnam
from bacalc_bench.outcomes.adjusted import adjusted_cox
from bacalc_bench.outcomes.people import People


@pytest.fixture(scope="module")
def results(real):
    real("nhanes-dnam")
    scores = ["GrimAge2Mort", "HorvathAge", "DunedinPoAm:rate"]
    return run_study(Study(data=["nhanes-dnam"], scores=scores, analyses=["survival"]))


@pytest.mark.parametrize(
    ("name", "coefficient", "last_digit"),
    [("GrimAge2Mort", 0.0827278, 1e-7), ("HorvathAge", 0.0224707, 1e-7), ("DunedinPoAm", 3.057016, 1e-6)],
)
def test_each_clocks_coefficient_is_that_of_r(results, name, coefficient, last_digit):
    row = results.tables["hazard_ratios"].set_index(["method", "model"]).loc[name, "adjusted"]
    assert (row["n"], row["deaths"]) == (2532, 1361)
    assert row["coefficient"] == pytest.approx(coefficient, abs=last_digit / 2)


def test_two_clocks_in_one_model_are_those_of_r(results):
    both = {name: results.scored.measures[name].values for name in ("GrimAge2Mort", "HorvathAge")}
    fit = adjusted_cox(both, People.of(results.cohort))
    assert fit.coefficients[:2] == pytest.approx([0.0806475, 0.0101531], abs=5e-8)


def test_the_only_weight_is_that_of_the_subsample(results):
    people = results.cohort.people
    assert (people.variable("WTDN4YR").numbers > 0).all()
    assert not people.has("survey_weight")


def test_a_report_says_which_names_are_methylation_clocks():
    (sentence,) = nhanes_dnam.cautions({1999}, {"PhenoAge", "HorvathAge"}, None)
    assert "methylation" in sentence
