"""`score`, `init` and `run`."""

from pathlib import Path

import pandas as pd
import pytest
from helpers import PANEL, P, csv, same

from bacalc_bench import get_method, load_study

MARKERS = ("--markers", ",".join(PANEL))
FOLLOW_UP = ("--time", "time", "--time-unit", "months", "--event", "death")
PHENOAGE_OF_P = 41.83811
P_IN_US_UNITS = (
    "ID,Age,Albumin (g/dL),Creatinine (mg/dL),Glucose (mg/dL),CRP (mg/L),Lymphocytes (%),MCV (fL),RDW (%),"
    "ALP (U/L),WBC (10^9/L)\n"
    "P,50,4.5,0.905,90.08,1,30,90,13,70,6\n"
)


def test_score_keeps_rows_order_and_ids(cli, people):
    done = cli("score", "people.csv", "--method", "kdm", "--method", "hd", *MARKERS)
    table = csv(done.out, dtype={"id": str})
    assert [name for name in table if not name.endswith("note")] == ["id", "kdm", "kdm_accel", "hd", "hd_log"]
    assert list(table["id"]) == list(people["id"])
    same(table["kdm"], get_method("kdm", markers=PANEL, impute="median").fit(people).predict(people), 0)
    same(table["kdm_accel"], table["kdm"] - people["age"])


def test_a_preset_keeps_its_own_rule_for_missing_markers(cli, people):
    table = csv(cli("score", "people.csv", "--method", "kdm-bioage,kdm-bacalc", *MARKERS).out)
    for name in ("kdm-bioage", "kdm-bacalc"):
        same(table[name], get_method(name, markers=PANEL).fit(people).predict(people), 0)


@pytest.mark.parametrize("name", ["kdm", "pca-dubina", "phenoage", "hd"])
def test_a_saved_model_scores_as_its_training_file_does(cli, people, demo, name):
    new = demo.tail(3).drop(columns=["time", "death"])
    new["sex"] = new["sex"].map({1: "M", 2: "F"})
    new.to_csv("new.csv", index=False)
    training = ("--train", "people.csv", "--by", "sex", *MARKERS, *FOLLOW_UP)
    trained = cli("score", "new.csv", "--method", name, *training, "--save-model", "m.json")
    assert trained.status == 0
    assert csv(trained.out)[name].notna().all()
    assert cli("score", "new.csv", "--model", "m.json").out == trained.out


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--impute mean", "already fitted, so --impute cannot change it"),
        ("--set r_char=signed", "already fitted, so --set r_char cannot change it"),
        ("--by sex", "already fitted, so --by cannot change it"),
        ("--method hd", "m.json is a model of kdm, not of hd"),
    ],
)
def test_a_saved_model_refuses_what_would_need_a_new_fit(cli, people, option, message):
    cli("score", "people.csv", "--method", "kdm", "--save-model", "m.json")
    done = cli("score", "people.csv", "--model", "m.json", *option.split())
    assert done.status == 2
    assert message in done.err


def test_the_published_clock_with_a_unit_from_an_option(cli):
    pd.DataFrame([P]).to_csv("p.csv", index=False)
    done = cli("score", "p.csv", "--method", "phenoage-levine", "--unit", "crp=mg/dl")
    same(csv(done.out)["phenoage-levine"], [PHENOAGE_OF_P], 5e-6)


def test_the_published_clock_with_units_from_headers(cli):
    Path("us.csv").write_text(P_IN_US_UNITS)
    done = cli("score", "us.csv", "--method", "phenoage-levine")
    same(csv(done.out)["phenoage-levine"], [PHENOAGE_OF_P], 0.01)


def test_the_published_clock_asks_for_a_unit_that_is_open(cli):
    pd.DataFrame([P]).to_csv("p.csv", index=False)
    assert "--unit crp=mg/L" in cli("score", "p.csv", "--method", "phenoage-levine").err


def test_a_unit_that_contradicts_the_header_is_refused(cli):
    Path("us.csv").write_text(P_IN_US_UNITS)
    done = cli("score", "us.csv", "--method", "phenoage-levine", "--unit", "crp=mg/dL")
    assert "the data themselves say mg/L" in done.err


def test_init_guesses_the_columns(cli, people):
    assert cli("init", "people.csv", "--out", "studies/mine.toml").status == 0
    study = load_study("studies/mine.toml")
    assert study.id == "id"
    assert study.sex == "sex"
    assert study.markers == [*PANEL, "crp"]


def test_init_writes_a_study_that_runs_from_anywhere(cli, people):
    cli("init", "people.csv", "--out", "studies/mine.toml")
    done = cli("run", "studies/mine.toml")
    assert done.status == 0
    assert "KDM (BioAge in R) is missing" in done.err
    assert Path("reports/mine/report.html").exists()


def test_init_overwrites_nothing(cli, people):
    cli("init", "people.csv", "--out", "studies/mine.toml")
    assert "will not be overwritten" in cli("init", "people.csv", "--out", "studies/mine.toml").err
