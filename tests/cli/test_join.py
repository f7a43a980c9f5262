"""--join in each command and in a study file."""

import hashlib
import json
from pathlib import Path

import pytest
from helpers import csv, same

from bacalc_bench import load_study, run_study

MATCHED = "clocks.csv was joined by 'id' (there 'SEQN'): 300 of the data's 800 rows matched"


@pytest.fixture
def clocks(cli, demo):
    """A clock for 300 of the 800 people of people.csv, which clocks.csv has in reverse order."""
    people = demo.head(800)
    people.to_csv("people.csv", index=False)
    clocks = people.head(300).rename(columns={"id": "SEQN", "true_age": "clock"})[["SEQN", "clock"]]
    clocks[::-1].to_csv("clocks.csv", index=False)
    return clocks


def test_score_takes_a_column_that_only_a_subsample_has(cli, clocks):
    done = cli("score", "people.csv", "--join", "clocks.csv", "--score", "clock")
    assert MATCHED in done.err
    same(csv(done.out)["clock"], clocks["clock"].reindex(range(800)))


def test_a_report_says_who_matched_and_hashes_the_file(cli, clocks):
    path = Path("clocks.csv").resolve()
    done = cli("run", "demo", "--join", path, "--score", "clock", "--analyses", "agreement", "--out", "out")
    assert "300 of the data's 2,000 rows matched" in done.err
    page = Path("out/report.html").read_text("utf-8")
    assert "Rows that matched in clocks.csv" in page
    assert str(path.parent) not in page
    sources = json.loads(Path("out/results.json").read_text("utf-8"))["provenance"]["data"]
    assert list(sources) == ["demo", "clocks.csv"]
    assert hashlib.sha256(path.read_bytes()).hexdigest() in sources["clocks.csv"]


def test_compare_takes_a_column_from_each_file(cli, clocks):
    done = cli("compare", "people.csv", "true_age", "clock", "--join", "clocks.csv", "--json")
    assert done.status == 0
    assert MATCHED in done.err


def test_verify_checks_a_joined_column(cli, clocks):
    method = ["--markers", "sbp,bun,hba1c"]
    cli("score", "people.csv", "--method", "kdm", *method, "--out", "mine.csv")
    assert cli("verify", "people.csv", "--join", "mine.csv", "--column", "kdm", "--against", "kdm", *method).status == 0


def test_init_writes_the_path_as_the_study_file_sees_it(cli, clocks):
    done = cli("init", "people.csv", "--join", "clocks.csv", "--id", "id", "--out", "studies/study.toml")
    assert MATCHED in done.err
    assert 'join = ["../clocks.csv"]' in Path("studies/study.toml").read_text()
    study = load_study("studies/study.toml").updated(methods=[], scores=["clock"], analyses=[])
    assert run_study(study).scores["clock"].count() == 300


def test_a_joined_file_is_never_replaced(cli, clocks):
    Path("clocks.csv").rename("scores.csv")
    before = Path("scores.csv").read_bytes()
    arguments = ["people.csv", "--join", "scores.csv", "--score", "clock"]
    assert cli("score", *arguments, "--out", "scores.csv").status == 2
    assert cli("run", *arguments, "--out", ".", "--force").status == 2
    assert Path("scores.csv").read_bytes() == before


def test_a_score_that_both_files_have_must_be_told_apart(cli, clocks):
    other = clocks.assign(true_age=clocks["clock"] + 1)
    other.to_csv("clocks.csv", index=False)
    arguments = ["score", "people.csv", "--join", "clocks.csv", "--score"]
    assert '--score "true_age (clocks.csv)"' in cli(*arguments, "true_age").err
    theirs = csv(cli(*arguments, "true_age (clocks.csv)").out)
    same(theirs["true_age (clocks.csv)"][:300], other["true_age"])
    ours = csv(cli(*arguments, "true_age", "--rename", "true_age (clocks.csv)=theirs").out)
    same(ours["true_age"][:300], clocks["clock"])
