"""Whole studies on real data, against figures from R's survival package."""

import pytest
from helpers import same

from bacalc_bench import Study, run_study


def verdicts(results):
    return [verdict for section in results.sections for verdict in section.verdicts]


@pytest.fixture(scope="module")
def raw_nhanes(real):
    real("nhanes-cdc-raw")
    return Study(data=["nhanes-cdc-raw"], methods=["phenoage-levine"], where={"age": (20, 79)}, analyses=["survival"])


def test_the_plain_and_capped_figures_of_levines_clock(raw_nhanes):
    results = run_study(raw_nhanes)
    ratios = results.tables["hazard_ratios"].set_index("model").loc[["adjusted", "capped"]]
    same(ratios[["n", "deaths", "capped"]], [[35_712, 4661, 0], [35_712, 4661, 358]])
    same(ratios["hr_per_year"], [1.026661, 1.058042], 1e-6)
    same(results.tables["concordance"][["c_index_plain", "c_index"]], [[0.837391, 0.844171]], 1e-6)
    (verdict,) = verdicts(results)
    assert f"hazard ratio {ratios.loc['capped', 'hr_per_sd']:.2f}" in verdict.text
    assert "capped for 358" in verdict.text


@pytest.fixture(scope="module")
def heart(raw_nhanes):
    analyses = ["survival", "leaderboard", "head-to-head"]
    changes = {"methods": ["kdm", "gold"], "markers": ["albumin", "bun", "hba1c"], "where": {"year": 2005}}
    return run_study(raw_nhanes.updated(event="death_heart", analyses=analyses, folds=2, **changes))


def test_a_cause_of_death_is_never_called_death(heart):
    for verdict in verdicts(heart):
        assert "death_heart" in verdict.question
        assert "death" not in verdict.text.replace("death_heart", "").replace("other death", "")
    assert "Aalen-Johansen" in heart.figure("survival_curves").caption


@pytest.mark.parametrize("table", ["hazard_ratios", "concordance", "leaderboard", "head_to_head_scores"])
def test_a_clock_that_was_fitted_on_these_people_is_marked_in_tables(heart, table):
    rows = heart.tables[table]
    assert rows["in_sample"].tolist() == (rows["method"] == "gold").tolist()


def test_it_is_marked_in_every_verdict_that_names_it(heart):
    naming_it = [verdict.text for verdict in verdicts(heart) if "GOLD BioAge" in verdict.text]
    assert len(naming_it) == 3
    assert all("GOLD BioAge is in sample" in text for text in naming_it)


def test_the_absolute_risks_in_pbc(data_file):
    study = Study(
        data=[data_file("cohorts/pbc.csv")],
        scores=["bili:score"],
        time="time",
        time_unit="days",
        event="status",
        event_value="2=death",
        competing=["1=transplant"],
    )
    risks = run_study(study).tables["absolute_risks"].query("years == 10").set_index("event")["risk"]
    same(risks[["death", "transplant"]], [0.5269538, 0.0838298], 1e-7)
