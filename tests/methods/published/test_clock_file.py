"""A user's own clock, as a TOML file."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import csv, same, saved
from hypothesis import given
from hypothesis import strategies as st

from bacalc_bench import InputError, Study, get_method, load_model, register_method, run_study
from bacalc_bench.methods.published.clock import Clock, ClockTerm

CLOCK = """version = 1
add_age = true
intercept = 1.5
multiplier = 2

[terms]
albumin = { coefficient = -0.5, unit = "g/L", mean = 43, sd = 2 }
crp = { coefficient = 1.2, unit = "mg/L", transform = "log", mean = 0.3, floor = 0.5, cap = 20 }
glucose = { coefficient = 3, unit = "mg/dL", transform = "log1p" }
mcv = 0.25
"""


def by_hand(people):
    crp = np.clip(people["crp"] * 10, 0.5, 20)
    terms = -0.5 * (people["albumin"] * 10 - 43) / 2 + 1.2 * (np.log(crp) - 0.3)
    terms += 3 * np.log(1 + people["glucose"]) + 0.25 * people["mcv"]
    return people["age"] + 1.5 + 2 * terms


@pytest.fixture
def file(tmp_path):
    return saved(tmp_path, CLOCK, "my_clock.toml")


def test_a_file_scores_as_its_formula_says(file, demo):
    scores = get_method(file).predict(demo)
    same(scores, by_hand(demo))
    assert scores.name == "my_clock"


def test_score_and_verify_take_a_file(cli, file, demo):
    same(csv(cli("score", "demo", "--method", "my_clock.toml").out)["my_clock"], by_hand(demo))
    declared = demo.assign(mine=by_hand(demo)).rename(columns={"crp": "crp (mg/dL)", "albumin": "albumin (g/dL)"})
    declared.to_csv("people.csv", index=False)
    assert cli("verify", "people.csv", "--column", "mine", "--against", "my_clock.toml").status == 0


def test_a_registered_file_has_the_registered_name(file, demo):
    register_method("mine", file)
    results = run_study(Study(data=["demo"], methods=["mine", "kdm"]))
    same(results.scores["mine"], by_hand(demo))
    assert "mine" in set(results.tables["hazard_ratios"]["method"])


def test_a_study_file_finds_the_clock_beside_it(file, demo):
    study = saved(file.parent, 'data = ["demo"]\nmethods = ["my_clock.toml"]\nanalyses = []', "study.toml")
    same(run_study(study).scores["my_clock"], by_hand(demo))


def test_a_saved_model_needs_no_file(cli, file, demo):
    cli("score", "demo", "--method", "my_clock.toml", "--impute", "median", "--save-model", "model.json")
    expected = get_method(file, impute="median").fit(demo).predict(demo)
    file.unlink()
    same(csv(cli("score", "demo", "--model", "model.json").out)["my_clock"], expected, 0)
    assert cli("score", "demo", "--model", "model.json", "--method", "gold").status == 2


def test_a_saved_model_without_its_definition_is_refused(file, tmp_path):
    get_method(file).save(tmp_path / "model.json")
    text = (tmp_path / "model.json").read_text().replace('"definition"', '"name"').replace("sha256", "no")
    with pytest.raises(InputError):
        load_model(saved(tmp_path, text, "model.json"))


@pytest.mark.parametrize(
    "content",
    [
        CLOCK.replace("\n", "\r\n").encode("utf-8-sig"),
        CLOCK.encode("utf-16"),
        f"# Für Müller\n{CLOCK}".encode("cp1252"),
        CLOCK.replace("add_age", "Add-Age").replace("coefficient", "Coefficient").replace('"log"', '"LOG"').encode(),
        CLOCK.replace("albumin =", '"Albumin (g/L)" =').replace(' unit = "g/L",', "").replace("mg/L", "mg/l").encode(),
    ],
)
def test_a_file_as_people_save_it(tmp_path, demo, content):
    same(get_method(saved(tmp_path, content, "Clock.TOML")).predict(demo), by_hand(demo))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "", "starts with the line: version = 1"),
        ("version = 1", "version = 2", "reads version 1"),
        ("intercept", "intercpt", "Did you mean 'intercept'"),
        ("1.5", "1,5", "decimal point"),
        ("-0.5", "−0.5", "minus sign"),
        ("-0.5", '"-0.5"', "'terms.albumin.coefficient' must be a number"),
        ("-0.5", "nan", "must be a number"),
        ("-0.5", "inf", "finite"),
        ("coefficient = -0.5, ", "", "'terms.albumin.coefficient' is missing"),
        ('"g/L"', '"stone"', "not a unit of albumin"),
        ('unit = "g/L", ', "", "'terms.albumin.unit' is missing"),
        ('"g/L"', '"g/dL"', "no living person"),
        ('"log"', '"cube"', "one of none, log, log1p, log10"),
        ("floor = 0.5", "floor = 50", "below its cap"),
        ("sd = 2", "sd = 0", "above 0"),
        ("sd = 2", "fitted = [40, 30, 50]", "in that order"),
        ("mcv = 0.25", "mcv = { coefficient = 1, optional = true }", "needs a mean"),
        ("mcv = 0.25", 'ALB = { coefficient = 1, unit = "g/L" }', "one marker"),
        ("mcv = 0.25", '"log(mcv)" = 1', "give it a transform"),
        ("mcv = 0.25", "sex = 1", "column of 0 and 1"),
        ("mcv = 0.25", "intercept = 1", r"above \[terms\]"),
        ("mcv = 0.25", 'age = { coefficient = 1, unit = "months" }', "in years"),
        ("mcv = 0.25", 'age = { coefficient = 1, transform = "log" }', "add_age"),
        ("mcv = 0.25", '[fitted_on]\nstudy = "Framingham"', "one of NHANES III"),
        ("multiplier = 2", 'name = "gold"', "taken or reserved"),
        (CLOCK, "version = 1\n[terms]\nage = 1", "at least one marker"),
        (CLOCK, 'version = 1\ndata = ["demo"]', "looks like a study"),
    ],
)
def test_a_faulty_file_is_refused_by_its_name(tmp_path, old, new, message):
    with pytest.raises(InputError, match=f"faulty.toml.*{message}"):
        get_method(saved(tmp_path, CLOCK.replace(old, new), "faulty.toml"))


def test_the_command_line_refuses_a_missing_file(cli):
    done = cli("score", "demo", "--method", "absent.toml")
    assert done.status == 2
    assert "absent.toml does not exist" in done.err


def test_the_scores_never_replace_the_clocks_file(cli, file):
    assert cli("score", "demo", "--method", "my_clock.toml", "--out", "my_clock.toml").status == 2
    assert Path("my_clock.toml").read_text() == CLOCK


@pytest.fixture
def proteins(tmp_path):
    text = 'version = 1\nkind = "score"\n[terms]\nGDF15 = { coefficient = 2, unit = "pg/mL", transform = "log10" }'
    return get_method(saved(tmp_path, text, "proteins.toml"))


def test_a_marker_outside_the_catalogue_is_taken_as_it_stands(proteins):
    table = proteins.details(pd.DataFrame({"age": 50, "gdf-15": [1000, 0]}))
    same(table["score"], [6, np.nan])
    assert table["note"][1] == "no score: GDF15 is too low to have a logarithm"
    assert "accel" not in table


def test_a_marker_outside_the_catalogue_cannot_be_converted(proteins):
    with pytest.raises(InputError, match="is in ng/mL, but pg/mL is needed"):
        proteins.predict(pd.DataFrame({"age": [50], "GDF15 (ng/mL)": [1]}))


@given(
    transform=st.sampled_from(["none", "log", "log1p", "log10"]),
    mean=st.floats(-3, 3),
    sd=st.floats(0.1, 10),
    multiplier=st.floats(0.1, 10),
)
def test_a_term_is_0_at_its_mean(transform, mean, sd, multiplier):
    term = ClockTerm(coefficient=1.7, transform=transform, mean=mean, sd=sd)
    formula = Clock(version=1, terms={"x": term}, intercept=4, multiplier=multiplier).formula
    (score,) = formula.scores({"age": np.array([50.0]), "x": np.array([term.value_at_mean])})
    assert math.isclose(score, 4, abs_tol=1e-9)
