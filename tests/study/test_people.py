"""A person is an ID: a second row is no second person."""

import numpy as np
import pandas as pd
import pytest
from helpers import CLEAN_PANEL, FOLLOW_UP, csv, same

from bacalc_bench import InputError, Study, bootstrap, get_method, run_study

KEYS = {"markers": CLEAN_PANEL, "methods": ["kdm", "phenoage"], **FOLLOW_UP}


@pytest.fixture
def visits(clean, tmp_path):
    """Each person twice, in no order, and older and worse at the second visit."""
    # Nobody may have died by then.
    clean = clean.assign(time=clean["time"] + 15)
    second = clean.assign(visit="2021-03-01", age=clean["age"] + 2, sbp=clean["sbp"] + 9)
    both = pd.concat([clean.assign(visit="2019-12-31"), second]).sample(frac=1, random_state=0)
    both.to_csv(tmp_path / "visits.csv", index=False)
    clean.to_csv(tmp_path / "first.csv", index=False)
    return both.reset_index(drop=True)


def test_outcome_models_ask_for_the_visit_and_then_take_the_first(visits, tmp_path):
    study = Study(data=[tmp_path / "visits.csv"], **KEYS)
    with pytest.raises(InputError, match="--visit"):
        run_study(study)
    found = run_study(study.updated(visit="visit", methods=["kdm"]))
    expected = run_study(Study(data=[tmp_path / "first.csv"], **KEYS).updated(methods=["kdm"]))
    columns = ["n", "deaths", "coefficient", "p"]
    same(found.tables["hazard_ratios"][columns], expected.tables["hazard_ratios"][columns])
    assert found.scores["id"].astype(int).tolist() == visits["id"].tolist()
    same(found.scores["kdm"], expected.scored["kdm"].model.predict(visits))


def test_pbcseq_has_312_people_and_140_deaths(data_file):
    keys = {"time": "futime", "time_unit": "days", "event": "status", "event_value": "2", "methods": ["pca-dubina"]}
    study = Study(data=[data_file("cohorts/pbcseq.csv")], markers=["bili", "albumin", "ast", "protime"], **keys)
    with pytest.raises(InputError, match="--visit"):
        run_study(study)
    results = run_study(study.updated(visit="day"))
    assert results.tables["hazard_ratios"].loc[0, ["n", "deaths"]].tolist() == [312, 140]
    assert results.scores["pca-dubina"].count() == 1945


@pytest.mark.parametrize("visit", [[], ["--visit", "visit"]])
def test_score_gives_one_row_for_each_row(cli, visits, visit):
    follow_up = ["--time", "time", "--time-unit", "months", "--event", "death"]
    scored = cli("score", "visits.csv", "--method", "phenoage", "--markers", ",".join(CLEAN_PANEL), *follow_up, *visit)
    assert csv(scored.out).dropna(subset="phenoage")["id"].tolist() == visits["id"].tolist()
    assert ("add --visit" in scored.err) == (not visit)


@pytest.mark.parametrize(
    ("change", "keys", "message"),
    [
        (lambda rows: rows.assign(visit=1), {"visit": "visit"}, "already has"),
        (
            lambda rows: rows.assign(visit=rows["visit"].where(rows.index > 0)),
            {"visit": "visit"},
            "which of the visits of person",
        ),
        (lambda rows: rows.drop(columns="id"), {"visit": "visit"}, "--id"),
        (lambda rows: pd.concat([rows, rows]).drop(columns="id"), {}, "more than once"),
    ],
)
def test_visits_that_cannot_be_told_apart_are_refused(visits, tmp_path, change, keys, message):
    change(visits).to_csv(tmp_path / "changed.csv", index=False)
    with pytest.raises(InputError, match=message):
        run_study(Study(data=[tmp_path / "changed.csv"], **KEYS, **keys))


def test_without_outcomes_people_are_still_counted_once(visits, clean, tmp_path):
    results = run_study(Study(data=[tmp_path / "visits.csv"], markers=CLEAN_PANEL, methods=["kdm", "pca-dubina"]))
    assert set(results.tables["agreement"]["n"]) == {len(clean)} and results.scores["kdm"].count() == len(visits)


def test_copies_of_people_do_not_narrow_the_bootstrap(clean):
    def slope_interval(people):
        table = bootstrap(get_method("kdm", markers=CLEAN_PANEL), people, resamples=40).parameters
        return table.set_index("parameter").loc["k: sbp", ["estimate_low", "estimate_high"]]

    same(slope_interval(pd.concat([clean] * 4)), slope_interval(clean))


def test_ppa_keeps_a_persons_rows_in_one_fold(ml, visits):
    folds = get_method("ppa", markers=CLEAN_PANEL, trees=3, folds=3).fit(visits).fits_["All"].folds
    assert pd.Series(folds).groupby(visits["id"]).nunique().max() == 1


def test_a_domain_in_one_psu_gets_no_interval_and_the_reason(clean, tmp_path):
    clean.assign(weight=2.0, stratum=clean.index % 2, psu=clean.index % 4 // 2).to_csv(path := tmp_path / "survey.csv")
    design = {"weights": "weight", "strata": "stratum", "psu": "psu", "where": {"stratum": 0, "psu": 1}}
    results = run_study(Study(data=[path], **KEYS, **design, associations=["alp"]))
    for name in ("hazard_ratios", "concordance", "associations", "survival_curves", "risk_calibration"):
        table = results.tables[name]
        assert table.filter(regex="_low$|_high$|^p$").isna().all().all() and table.filter(regex="_low$").size
    assert any("one primary sampling unit" in note for note in results.notes)


def test_a_domain_in_one_psu_gets_no_bootstrap(clean, tmp_path):
    clean.assign(psu=clean.index % 2).to_csv(path := tmp_path / "survey.csv")
    results = run_study(Study(data=[path], **KEYS, psu="psu", where={"psu": 1}, bootstrap=20, jobs=1))
    assert any("bootstrap draws primary sampling units" in note for note in results.notes)


def test_a_domain_in_one_psu_gets_no_verdict_on_death(cli, clean):
    clean.assign(psu=clean.index % 2).to_csv("survey.csv", index=False)
    follow_up = ["--time", "time", "--time-unit", "months", "--event", "death"]
    done = cli("run", "survey.csv", "--method", "kdm", *follow_up, "--psu", "psu", "--where", "psu=1", "--out", "out")
    said = " ".join(done.out.split())
    assert "KDM cannot be tested" in said and "(no interval)" in said
    assert "nan to nan" not in said


@pytest.mark.parametrize("method", ["r:kdm", "r:hd", "hd-bioage"])
def test_a_later_row_with_the_same_values_gets_the_same_score(request, cli, clean, method):
    if method.startswith("r:"):
        request.getfixturevalue("bioage")
    pd.concat([clean.assign(visit=1), clean.head(1).assign(visit=2)]).to_csv("visits.csv", index=False)
    done = cli("score", "visits.csv", "--markers", ",".join(CLEAN_PANEL), "--method", method, "--visit", "visit")
    scores = csv(done.out)[method]
    assert scores.iloc[-1] == pytest.approx(scores.iloc[0], abs=1e-9)


def test_training_on_nhanes_iii_needs_none_of_the_scored_peoples_columns(real, clean, tmp_path):
    real("nhanes3")
    people = clean.assign(weight=1 + clean.index % 3, futime=clean["time"] * 30.4375, status=clean["death"] * 2)
    people.drop(columns=["time", "death"]).to_csv(path := tmp_path / "own.csv")
    follow_up = {"time": "futime", "time_unit": "days", "event": "status", "event_value": "2"}
    markers = ["sbp", "albumin", "hba1c", "rdw"]
    results = run_study(
        Study(
            data=[path], train=["nhanes3"], methods=["kdm", "phenoage"], markers=markers, weights="weight", **follow_up
        )
    )
    for name in ("kdm", "phenoage"):
        unweighted = get_method(name, markers=markers, impute="median").fit(real("nhanes3"))
        same(results.scores[name], unweighted.predict(clean))
    assert np.isfinite(results.tables["hazard_ratios"]["p"]).all() and results.cohort.survey is not None


def test_evident_units_are_converted_to_those_of_a_built_in_training_cohort(clean, tmp_path):
    in_si = clean.assign(creatinine=clean["creatinine"] * 88.4, bun=clean["bun"] / 2.801)
    scores = []
    for people in (clean, in_si):
        people.to_csv(path := tmp_path / "own.csv")
        scores.append(run_study(Study(data=[path], train=["demo"], markers=CLEAN_PANEL, methods=["kdm"])).scores["kdm"])
    same(*scores)


def test_a_later_visit_does_not_take_over_the_first_ones_follow_up(visits, clean, tmp_path):
    study = Study(data=[tmp_path / "visits.csv"], visit="visit", **KEYS).updated(methods=["kdm"])
    results = run_study(study.updated(where={"age": (50, 130)}))
    assert len(results.cohort) == (clean["age"] >= 50).sum()
    assert results.scores["kdm"].count() == (visits["age"] >= 50).sum()
    with pytest.raises(InputError, match="counts from each person's first visit"):
        run_study(study.updated(where={"visit": "2021-03-01"}))


def test_a_slip_in_the_only_later_row_is_a_slip(clean, tmp_path):
    later = clean.head(1).assign(visit=2, creatinine=86.7)
    pd.concat([clean.assign(visit=1), later]).to_csv(path := tmp_path / "one.csv")
    scores = run_study(Study(data=[path], visit="visit", markers=CLEAN_PANEL, methods=["kdm"])).scores
    assert scores["kdm_note"].dropna().to_dict() == {
        500: "impossible value set to missing: creatinine; imputed: creatinine"
    }


def test_an_empty_name_says_that_there_is_no_id_or_sex():
    cohort = run_study(Study(data=["demo"], methods=["kdm"], id="", sex="", analyses=[])).cohort
    assert cohort.person is None
    assert cohort.sex is None
    assert cohort.people.id_header is None
    assert cohort.people.guess("sex") is None
