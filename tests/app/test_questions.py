"""Every question gives the command line's numbers."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from helpers import optional

from bacalc_bench import get_method

expect = optional("playwright.sync_api").expect
PANEL = ["sbp", "bun", "hba1c"]
FOLLOW_UP = "--time time --time-unit months --event death"


@pytest.fixture
def same_as_run(cli):
    """Runs a tab, and holds its scores and every table to those of `run` with some options."""

    def check(tab, options, *, has):
        tab.run()
        numbers = json.loads(tab.download("results.json"))
        done = cli("run", *shlex.split(options), "--out", "cli")
        assert done.status == 0, done.err
        expected = json.loads(Path("cli/results.json").read_text("utf-8"))
        assert numbers["tables"][has]
        assert numbers["tables"] == expected["tables"]
        assert tab.download("scores.csv") == Path("cli/scores.csv").read_bytes()

    return check


@pytest.fixture
def scored(people, save):
    """A file whose column `mine` is KDM, and has no score for the ten people who lack every marker."""
    complete = people.dropna().head(200).copy()
    complete.loc[complete.index[:10], PANEL] = np.nan
    mine = get_method("kdm", markers=PANEL).fit(complete).predict(complete)
    return save(complete.assign(mine=mine, shifted=mine + 1))


def test_agreement_with_its_archive_and_study_file(open_tab, same_as_run, cli, people, save):
    padded = people.assign(id=[f"{number:05d}" for number in range(len(people))])
    tab = open_tab(save(padded, "visit 1.csv", sep=";", decimal=","))
    tab.ask("agreement")
    same_as_run(tab, "'visit 1.csv' --analyses agreement", has="agreement")
    archive = tab.archive()
    assert {"report.html", "tables/agreement.csv", "scores.csv"} <= set(archive)
    assert any(name.endswith(".pdf") for name in archive)
    Path("study.toml").write_bytes(tab.download("study.toml"))
    assert cli("run", "study.toml", "--out", "again").status == 0
    assert Path("again/scores.csv").read_bytes() == archive["scores.csv"]


def test_survival_with_competing_risks_in_some_rows_of_a_survey(open_tab, same_as_run, people, save):
    rows = people.index
    design = {"w": 1 + rows % 3, "stratum": rows % 5, "cluster": rows // 5 % 4}
    tab = open_tab(save(people.assign(death=people["death"] * (1 + rows % 2), **design)))
    tab.ask("survival")
    tab.set(time_unit="months", event_value="1=heart failure", competing="2=other causes", where="age=30:85")
    tab.set(methods=["kdm"], weights="w", strata="stratum", psu="cluster", horizon="5", adjust=["true_age"])
    events = "--event-value '1=heart failure' --competing '2=other causes' --horizon 5 --adjust true_age"
    survey = "--weights w --strata stratum --psu cluster --where age=30:85"
    same_as_run(tab, f"cohort.csv --method kdm --analyses survival {FOLLOW_UP} {events} {survey}", has="absolute_risks")


def test_head_to_head_of_a_joined_column_and_a_method(open_tab, same_as_run, people, save):
    tab = open_tab(save(people.drop(columns="true_age")))
    pace = people["true_age"] / people["age"]
    tab.upload("join", save(people[["id"]].rename(columns={"id": "SEQN"}).assign(pace=pace)[::-1], "clocks.csv"))
    tab.ask("head-to-head")
    tab.set(time_unit="months", scores=["pace"], methods=["kdm"])
    expect(tab.complaint()).to_contain_text("Say what it is with “Kind of score”")
    tab.set(score_kinds={"pace": "rate"})
    options = f"cohort.csv --join clocks.csv --score pace:rate --method kdm --analyses head-to-head {FOLLOW_UP}"
    same_as_run(tab, options, has="head_to_head")


def test_the_leaderboard_with_a_published_clock(open_tab, same_as_run):
    tab = open_tab()
    tab.set(source="demo")
    tab.ask("leaderboard")
    tab.set(methods=["kdm", "phenoage-levine"])
    same_as_run(tab, "demo --method kdm,phenoage-levine --analyses leaderboard", has="leaderboard")


def test_sensitivity_with_separate_training_data(open_tab, same_as_run, people, save):
    tab = open_tab(save(people[:150]))
    tab.ask("sensitivity")
    tab.set(methods=["kdm"], train="upload", train_where="age=25:80", impute="mean")
    tab.upload("train_files", save(people[150:].drop(columns="hba1c"), "training/cohort.csv"))
    assert tab.chips("markers") == ["sbp", "bun"]
    training = "--train training/cohort.csv --train-where age=25:80 --impute mean"
    same_as_run(tab, f"cohort.csv --method kdm --analyses sensitivity {training}", has="sensitivity")


def test_exposures_with_their_classes_in_order(open_tab, same_as_run, people, save):
    tab = open_tab(save(people.assign(drink=np.array(["tea", "beer", "gin"])[people.index % 3])))
    tab.ask("exposures")
    tab.set(scores=["true_age"], exposures=["drink"], classes="drink=tea, beer, gin")
    Path("study.toml").write_text(
        'data = ["cohort.csv"]\nscores = ["true_age"]\nanalysis.exposures.classes = { drink = ["tea", "beer", "gin"] }'
    )
    same_as_run(tab, "study.toml --analyses exposures --exposure drink", has="exposure_tests")


def test_reliability(open_tab, same_as_run, visits, save):
    tab = open_tab(save(visits))
    tab.ask("reliability")
    tab.set(visit="month", methods=["pca-dubina"])
    same_as_run(tab, "cohort.csv --visit month --method pca-dubina --analyses reliability", has="reliability")


def test_trajectories(open_tab, same_as_run, visits, save):
    tab = open_tab(save(visits))
    tab.ask("trajectories")
    tab.set(scores=["clock"])
    expect(tab.complaint()).to_contain_text("Fill in “Visit” first.")
    tab.set(visit="month")
    same_as_run(tab, "cohort.csv --visit month --score clock --analyses trajectories", has="trajectories")


def test_a_trial(open_tab, same_as_run, visits, save):
    tab = open_tab(save(visits))
    tab.ask("trial")
    tab.set(visit="month", scores=["clock"], arm="arm", control="control", effects="1.5, 2.5", power="0.85")
    Path("study.toml").write_text(
        'data = ["cohort.csv"]\nscores = ["clock"]\nanalysis.trial = { effects = [1.5, 2.5], power = 0.85 }'
    )
    same_as_run(tab, "study.toml --visit month --analyses trial --arm arm --control control", has="trial_effects")


def test_blocks_are_the_panel_of_stack(open_tab, cli, people, save):
    layers = {"sbp": "P::a", "bun": "P::b", "hba1c": "Q::c", "true_age": "Q::d"}
    tab = open_tab(save(people.rename(columns=layers)))
    tab.ask("score")
    expect(tab.field("blocks")).to_be_hidden()
    tab.set(methods=["stack"], blocks="plasma=P::*\nurine=Q::*", time_unit="months")
    expect(tab.field("markers")).to_be_hidden()
    tab.run()
    expected = cli(
        "score", "cohort.csv", *shlex.split(f"--method stack --block plasma=P::* --block urine=Q::* {FOLLOW_UP}")
    )
    assert tab.download("scores.csv").decode() == expected.out


def test_a_method_that_takes_sex_gets_the_chosen_column_or_none(open_tab, cli, people, save):
    tab = open_tab(save(people))
    tab.ask("score")
    tab.set(methods=["gam-age"], time_unit="months")
    scores = {}
    for sex in ("sex", ""):
        tab.set(sex=sex)
        tab.run()
        scores[sex] = tab.download("scores.csv").decode()
        assert scores[sex] == cli("score", "cohort.csv", "--method", "gam-age", "--sex", sex, *FOLLOW_UP.split()).out
    assert scores["sex"] != scores[""]


def test_a_live_r_method(bioage, open_tab):
    tab = open_tab()
    tab.set(source="demo")
    tab.ask("agreement")
    tab.set(methods=["kdm", "r:kdm"], bioage="live")
    tab.run()
    provenance = json.loads(tab.download("results.json"))["provenance"]
    assert provenance["bioage"]["r:kdm"]["source"] == "live"
    expect(tab.report).to_contain_text("BioAge in R, live")


def test_a_model_is_saved_and_then_scores_and_verifies_other_people(open_tab, cli, people, save):
    tab = open_tab(save(people[:300]))
    tab.ask("score")
    tab.set(methods=["kdm"], by="sex", details="yes")
    tab.run()
    expected = cli("score", "cohort.csv", "--method", "kdm", "--by", "sex", "--details", "--save-model", "cli.json")
    assert tab.download("scores.csv").decode() == expected.out
    Path("app.json").write_bytes(tab.download("kdm.json"))
    assert Path("app.json").read_bytes() == Path("cli.json").read_bytes()

    tab.upload("data", save(people[300:], "new.csv"))
    tab.upload("model", "app.json")
    expect(tab.field("methods")).to_be_hidden()
    tab.run()
    assert tab.download("scores.csv").decode() == cli("score", "new.csv", "--model", "cli.json", "--details").out

    Path("mine.csv").write_bytes(tab.download("scores.csv"))
    tab.upload("join", "mine.csv")
    tab.ask("verify")
    tab.set(column="kdm")
    tab.run()
    expected = cli("verify", "new.csv", "--join", "mine.csv", "--column", "kdm", "--model", "cli.json", "--json")
    assert tab.verification()["passed"]
    assert tab.verification() == json.loads(expected.out)


def test_verify_finds_the_method_and_reads_the_formula_back(open_tab, cli, scored):
    tab = open_tab(scored)
    tab.ask("verify")
    tab.set(column="mine")
    tab.run()
    expect(tab.report).to_contain_text("in all 190 rows that have a score")
    expect(tab.report).to_contain_text("on the markers sbp, bun and hba1c")
    expect(tab.report).to_contain_text("formula")
    verification = tab.verification()
    assert verification["method"] == "kdm"
    assert [term["marker"] for term in verification["formula"]["terms"]] == ["age", *PANEL]
    assert verification == json.loads(cli("verify", scored, "--column", "mine", "--json").out)


def test_a_failed_verification_counts_scored_rows_names_its_markers_and_can_be_downloaded(open_tab, cli, scored):
    tab = open_tab(scored)
    tab.ask("verify")
    tab.set(column="shifted", against="kdm")
    tab.run()
    expect(tab.report).to_contain_text("in 190 of 190 rows that have a score. Neither side scores the other 10 rows.")
    expect(tab.report).to_contain_text("computed from sbp, bun and hba1c")
    assert b"190 of 190" in tab.download("report.html")
    expected = cli("verify", scored, "--column", "shifted", "--against", "kdm", "--json")
    assert tab.verification() == json.loads(expected.out)
