"""`verify` and `compare`."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import PANEL, csv

from bacalc_bench import get_method

AGAINST_KDM = ("--against", "kdm", "--markers", ",".join(PANEL))


@pytest.fixture
def scored(people):
    """Writes scored.csv, with a column for each of two variants of KDM."""
    for name in ("kdm", "kdm-bacalc"):
        people[name] = get_method(name, markers=PANEL, impute="median", max_missing=0.25).fit(people).predict(people)
    people.to_csv("scored.csv", index=False)


def test_verify_passes_a_column_that_matches(cli, scored):
    done = cli("verify", "scored.csv", "--column", "kdm", *AGAINST_KDM)
    assert done.status == 0
    assert done.out.startswith("PASS")


def test_verify_explains_a_failure_in_json_and_in_a_report(cli, scored):
    done = cli("verify", "scored.csv", "--column", "kdm-bacalc", *AGAINST_KDM, "--json", "--out", "why")
    found = json.loads(done.out)
    assert done.status == 1
    assert found["passed"] is False
    assert found["causes"][0]["id"] == "signed-r-char"
    assert found["worst_rows"][0]["row"] in Path("why/report.html").read_text()


def test_verify_follows_a_given_tolerance(cli, scored):
    assert cli("verify", "scored.csv", "--column", "kdm-bacalc", *AGAINST_KDM, "--tolerance", 50).status == 0


def test_compare_in_json_and_in_a_report(cli, people):
    done = cli("compare", "people.csv", "true_age", "age", "--json", "--margin", 2, "--out", "both")
    statistics = json.loads(done.out)["statistics"]
    assert statistics["bias"]["estimate"] == pytest.approx(np.mean(people["true_age"] - people["age"]))
    assert statistics["equivalence_p"]["estimate"] < 0.05
    assert "Passing-Bablok slope" in Path("both/report.html").read_text()


def test_compare_a_column_with_itself(cli, people):
    assert "agree exactly" in cli("compare", "people.csv", "age", "age", "--out", "both").out


def test_verify_finds_the_method_and_shows_the_formula(cli, demo):
    people = demo.dropna()
    model = get_method("kdm", markers=["sbp", "bun", "hba1c"], s2_ba=40).fit(people)
    people.assign(mine=model.predict(people)).to_csv("scored.csv", index=False)
    shown = cli("verify", "scored.csv", "--column", "mine", "--out", "why")
    assert shown.status == 1
    assert "comes from kdm, on the markers sbp, bun and hba1c" in shown.out
    assert "Your coefficient" in shown.out
    assert "beside the reference" in Path("why/report.html").read_text("utf-8")
    result = json.loads(cli("verify", "scored.csv", "--column", "mine", "--json").out)
    assert (result["method"], result["explained"]) == ("kdm", pytest.approx(1))
    assert result["formula"]["terms"][0]["coefficient"] == pytest.approx(1 / (1 + 40 * model.fits_["All"].w.sum()))


def test_verify_holds_a_column_to_a_papers_parameters(cli, demo):
    people = demo.dropna()
    lines = "markers.sbp = { k = 0.5, q = 100, s = 15 }\nmarkers.bun = { k = 0.1, q = 8, s = 4 }"
    Path("paper.toml").write_text(f'version = 1\nmethod = "kdm"\ns2_ba = 100\n{lines}')
    for name, bun_sd in [("right", 4), ("mistyped", 2)]:
        numerator = (people.sbp - 100) * 0.5 / 15**2 + (people.bun - 8) * 0.1 / bun_sd**2 + people.age / 100
        people = people.assign(**{name: numerator / ((0.5 / 15) ** 2 + (0.1 / bun_sd) ** 2 + 1 / 100)})
    people.to_csv("scored.csv", index=False)
    assert cli("verify", "scored.csv", "--column", "right", "--model", "paper.toml").status == 0
    result = json.loads(cli("verify", "scored.csv", "--column", "mistyped", "--model", "paper.toml", "--json").out)
    assert [(cause["id"], cause["marker"]) for cause in result["causes"]] == [("other-weight", "bun")]
    assert result["causes"][0]["value"] == pytest.approx(4)


def test_verify_passes_the_scores_of_later_visits(cli, demo):
    first = demo.dropna()[:300].assign(years=0)
    visits = pd.concat([first, first.assign(years=3, sbp=first.sbp + 5)], ignore_index=True)
    visits.to_csv("visits.csv", index=False)
    options = ("--visit", "years", "--markers", "sbp,bun,hba1c")
    scores = csv(cli("score", "visits.csv", "--method", "kdm", *options).out)
    visits.assign(mine=scores["kdm"]).to_csv("scored.csv", index=False)
    assert cli("verify", "scored.csv", "--column", "mine", "--against", "kdm", *options).status == 0
