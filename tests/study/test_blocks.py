"""Blocks in a study, and on the command line."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import csv, same
from layered import BLOCKS, columns_of, layered_people

from bacalc_bench import InputError, Study, load_study, run_study

PEOPLE = layered_people(markers=20)
OPTIONS = ["--block", "strong=S::*", "--block", "rest=W::*", "--block", "rest=N::*"]


@pytest.fixture
def run(tmp_path):
    def run_on(people=PEOPLE, **keys):
        people.to_csv(tmp_path / "people.csv", index=False)
        settings = {"blocks": BLOCKS, "set": {"folds": 3}, "analyses": [], **keys}
        return run_study(Study(data=[tmp_path / "people.csv"], **settings))

    return run_on


def test_other_methods_keep_their_panel_and_their_imputer(run):
    keys = {"markers": ["S::m0", "S::m1", "W::m0"], "impute": "mean"}
    both = run(methods=["stack", "pca-dubina"], **keys).scored
    alone = run(methods=["pca-dubina"], blocks={}, set={}, **keys).scored
    same(both["pca-dubina"].values, alone["pca-dubina"].values)
    same(both["stack"].values, run().scored["stack"].values)


def test_a_glob_passes_over_the_columns_to_which_the_study_gives_a_role(run):
    people = PEOPLE.rename(columns={"id": "who", "age": "years", "N::m0": "smokes"})
    people = people.assign(until=np.arange(200) % 9 + 1, ill=np.arange(200) % 2)
    roles = {"id": "who", "age": "years", "time": "until", "time_unit": "years", "event": "ill", "adjust": ["smokes"]}
    results = run(people, blocks={"all": "*"}, **roles)
    assert list(results.scored["stack"].model.panel()) == columns_of(people, "S", "W", "N")


def test_a_glob_passes_over_the_column_of_the_period(run):
    people = PEOPLE.assign(recruited=2000 + np.arange(200) % 9)
    results = run(people, blocks={"all": "*"}, period=("recruited", 2005))
    assert "recruited" not in results.scored["stack"].model.panel()


def test_training_people_are_scored_out_of_fold_among_others_too(run):
    women = PEOPLE["sex"] == 2
    among_all = run(train_where={"sex": 2}).scored["stack"]
    by_themselves = run(PEOPLE[women]).scored["stack"]
    same(among_all.values[women], by_themselves.values)
    same(among_all.values[~women], among_all.model.predict(PEOPLE[~women]))


@pytest.mark.parametrize("by", [None, "sex"])
def test_training_people_are_known_by_their_ids_when_older_and_rounded(run, tmp_path, by):
    PEOPLE.to_csv(tmp_path / "baseline.csv", index=False)
    later = PEOPLE.round(2).assign(age=PEOPLE["age"] + 5)
    score = run(later, train=[tmp_path / "baseline.csv"], by=by).scored["stack"]
    same(score.values, run(by=by).scored["stack"].values, 0.2)


def test_a_second_wave_is_scored_out_of_fold_when_the_first_trains(cli):
    second = PEOPLE.round(2).assign(wave=2)
    pd.concat([PEOPLE.assign(wave=1), second]).to_csv("waves.csv", index=False)
    assert cli("score", "waves.csv", *OPTIONS, "--train-where", "wave=1", "--out", "scores.csv").status == 0
    scores = pd.read_csv("scores.csv")["stack"].to_numpy()
    same(scores[len(PEOPLE) :], scores[: len(PEOPLE)], 0.2)


def test_strangers_with_the_same_ids_are_new_people(run, tmp_path):
    layered_people(markers=20, seed=1).to_csv(tmp_path / "others.csv", index=False)
    score = run(train=[tmp_path / "others.csv"]).scored["stack"]
    same(score.values, score.model.predict(PEOPLE))


def test_a_later_visit_is_scored_by_the_model_that_never_saw_the_person(run):
    visits = pd.concat([PEOPLE.assign(visit=0), PEOPLE.assign(visit=1, age=PEOPLE["age"] + 1)])
    first, later = run(visits, visit="visit", time_unit="years").scores["stack"].to_numpy().reshape(2, -1)
    same(later, first)


def test_the_test_of_imputers_says_why_blocks_give_it_nothing_to_do(run):
    assert any("No imputer is tested" in note for note in run(analyses=["imputers"]).notes)


def test_blocks_need_stack(run):
    with pytest.raises(InputError, match="Add --method stack"):
        run(methods=["kdm"], markers=["S::m0", "S::m1"], set={})


def test_options_that_have_nothing_to_act_on_are_pointed_out(run):
    assert any("--impute had no effect" in note for note in run(impute="knn").notes)


def test_the_study_file_keeps_the_blocks(tmp_path):
    study = Study(data=["demo"], blocks={"a": "sbp", "b": ["bun", "creat*"]})
    (tmp_path / "study.toml").write_text(study.to_toml())
    assert load_study(tmp_path / "study.toml").blocks == {"a": ["sbp"], "b": ["bun", "creat*"]}


def test_joined_files_are_scored_and_a_saved_model_needs_only_some(cli):
    PEOPLE[["id", "age"]].to_csv("people.csv", index=False)
    PEOPLE[["id", *columns_of(PEOPLE, "S")]][20:].to_csv("strong.csv", index=False)
    PEOPLE[["id", *columns_of(PEOPLE, "W", "N")]].to_csv("rest.csv", index=False)
    joins = ["--join", "strong.csv", "--join", "rest.csv"]
    trained = cli("score", "people.csv", *joins, *OPTIONS, "--set", "folds=3", "--save-model", "stack.json")
    assert "20 of 200 rows, scored without: strong" in trained.err
    assert Path("stack.json").exists()

    again = cli("score", "people.csv", "--join", "rest.csv", "--model", "stack.json", *OPTIONS)
    assert "no column of the block 'strong'" in again.err
    assert csv(again.out)["stack"].notna().all()

    other = cli("score", "people.csv", *joins, "--model", "stack.json", "--block", "strong=S::*")
    assert other.status == 2
    assert "--block cannot change it" in other.err
