"""Multiple imputation."""

import numpy as np
import pytest
from helpers import FOLLOW_UP, PANEL

from bacalc_bench import Scenario, Study, run_study, simulate_cohort
from bacalc_bench.outcomes.adjusted import adjusted_cox
from bacalc_bench.outcomes.capping import cap_extremes
from bacalc_bench.outcomes.people import People


def test_a_study_with_bootstrap_and_imputations(tmp_path):
    whole = simulate_cohort(Scenario(people=3000), 3)
    whole.to_csv(tmp_path / "whole.csv")
    whole.assign(
        **{name: whole[name].mask(np.random.default_rng(n).random(3000) < 0.3) for n, name in enumerate(PANEL)}
    ).to_csv(tmp_path / "gaps.csv")
    study = Study(
        data=[tmp_path / "whole.csv"],
        markers=PANEL,
        methods=["kdm", "pca-dubina"],
        time="time",
        time_unit="months",
        event="death",
        max_missing=1,
        imputations=10,
    )
    complete, gaps = (
        run_study(study).tables,
        run_study(study.updated(data=[tmp_path / "gaps.csv"], bootstrap=30)).tables,
    )
    truth = complete["hazard_ratios"].query("model == 'adjusted'")["hr_per_sd"].to_numpy()
    assert complete["multiple_imputation"]["hr_per_sd"].to_numpy() == pytest.approx(truth)
    pooled = gaps["multiple_imputation"]
    assert ((pooled["hr_per_sd_low"] < truth) & (truth < pooled["hr_per_sd_high"])).all() and (
        pooled["missing_information"] > 0.1
    ).all()
    row = gaps["bootstrap_differences"].set_index("statistic").loc["MAE"]
    assert row["estimate_low"] < row["estimate"] < row["estimate_high"] and row["resamples"] == 30


def test_with_nothing_missing_the_capped_ratio_is_that_of_the_capped_score(tmp_path):
    people = simulate_cohort(Scenario(people=800), 3)
    people.loc[:3, "bun"] = 120
    people.to_csv(tmp_path / "people.csv")
    keys = {"methods": ["kdm"], "markers": PANEL, "train": ["demo"], "analyses": [], "imputations": 2, "jobs": 1}
    results = run_study(Study(data=[tmp_path / "people.csv"], **keys, **FOLLOW_UP))
    capped = cap_extremes(results.scored["kdm"].measure, results.cohort.age)
    fit = adjusted_cox({"capped": capped.values}, People.of(results.cohort))
    row = results.tables["multiple_imputation"].iloc[0]
    assert row["capped"] == capped.people_capped > 0
    assert row["capped_hr_per_year"] == pytest.approx(np.exp(fit.coefficients[0]))


@pytest.mark.parametrize("method", ["phenoage", "gam-age"])
def test_a_clock_is_pooled_only_if_its_training_file_holds_other_people(tmp_path, method):
    simulate_cohort(Scenario(people=600), 0).to_csv(tmp_path / "people.csv")
    simulate_cohort(Scenario(people=600), 1).to_csv(tmp_path / "others.csv")
    keys = {"methods": ["kdm", method], "markers": PANEL, "analyses": [], "imputations": 2, "jobs": 1}
    study = Study(data=[tmp_path / "people.csv"], **keys, **FOLLOW_UP)
    on_others = run_study(study.updated(train=[tmp_path / "others.csv"]))
    on_the_same = run_study(study.updated(train=[tmp_path / "people.csv"]))
    assert list(on_others.tables["multiple_imputation"]["method"]) == ["kdm", method]
    assert list(on_the_same.tables["multiple_imputation"]["method"]) == ["kdm"]
