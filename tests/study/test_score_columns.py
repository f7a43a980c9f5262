"""Ready-made columns as members of a study."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import FOLLOW_UP, csv, same

from bacalc_bench import InputError, Study, load_cohort, load_study, run_study, write_results

MARKERS = ["sbp", "bun", "hba1c", "albumin"]
AWKWARD_NAME = "<b>$clock$: v2, =1+1"


@pytest.fixture
def people():
    """Synthetic people with an age, `clock`, and a rate, `pace`."""
    people = load_cohort("demo").head(600).rename(columns={"true_age": "clock"})
    return people.assign(pace=1 + (people["clock"] - people["age"]) / 70)


@pytest.fixture
def run(tmp_path):
    """Runs a study of a table with follow-up, and with no analysis unless some are named."""

    def run_on(table, **keys):
        table.to_csv(tmp_path / "people.csv", index=False)
        return run_study(Study(**{"data": [tmp_path / "people.csv"], "analyses": [], **FOLLOW_UP, **keys}))

    return run_on


def test_a_column_alone_needs_no_markers_and_runs_no_method(run, people):
    results = run(people[["id", "age", "time", "death", "clock"]], scores=["clock"])
    assert list(results.scores) == ["id", "clock", "clock_accel"]
    same(results.scores["clock_accel"], people["clock"] - people["age"])


def test_a_copy_of_kdm_gives_its_outcome_tables(run, people):
    keys = {"analyses": ["survival"], "associations": ["sex"]}
    computed = run(people, methods=["kdm"], markers=MARKERS, **keys)
    copied = run(people.assign(kdm=computed.scores["kdm"]), scores=["kdm"], **keys)
    for name in ("hazard_ratios", "concordance", "auc", "quartiles", "subgroup_hazard_ratios", "associations"):
        pd.testing.assert_frame_equal(copied.tables[name], computed.tables[name], check_exact=True)


def test_a_column_called_like_a_method_is_not_described_as_that_method(run, people):
    results = run(people.rename(columns={"clock": "kdm"}), scores=["kdm"])
    paragraph = " ".join(sentence for section in results.sections for sentence in section.methods)
    assert "kdm was taken ready-made as an age" in paragraph
    assert "Klemera" not in paragraph


def test_a_column_and_a_method_of_one_name_both_stay(run, people):
    results = run(people.rename(columns={"clock": "kdm"}), scores=["kdm"], methods=["kdm"], markers=MARKERS)
    assert list(results.scored) == ["kdm", "kdm (column)"]
    same(results.scores["kdm (column)"], people["clock"])


def test_a_column_called_like_an_output_does_not_replace_it(run, people):
    results = run(people.rename(columns={"pace": "clock_accel"}), scores=["clock_accel:rate", "clock"])
    same(results.scores["clock_accel"], people["clock"] - people["age"])
    same(results.scores["clock_accel (column)"], people["pace"])


def test_a_rate_is_centred_and_reported_per_sd(run, people):
    results = run(people, scores=["pace:rate", "clock"], analyses=["survival", "agreement"])
    same(results.scored.measures["pace"].values, people["pace"] - people["pace"].mean())
    assert "pace_accel" not in results.scores
    assert "agreement" not in results.tables
    ratios = results.tables["hazard_ratios"].set_index("method")
    assert ratios.loc["pace", "hr_per_year"].isna().all()
    # The rate is the clock's acceleration on another scale.
    same(ratios.loc["pace", "hr_per_sd"], ratios.loc["clock", "hr_per_sd"], 1e-7)


@pytest.mark.parametrize(("factor", "shift"), [(1e-6, 0), (1e6, 1e9)])
def test_the_scale_of_a_plain_score_does_not_matter(run, people, factor, shift):
    table = people.assign(scaled=people["pace"] * factor + shift)
    tables = run(table, scores=["pace:score", "scaled:score"], analyses=["survival", "leaderboard"]).tables
    ratios = tables["hazard_ratios"].set_index("method")["hr_per_sd"]
    same(ratios["scaled"], ratios["pace"], 1e-7)
    same(tables["leaderboard"]["c_index"][0], tables["leaderboard"]["c_index"][1], 1e-7)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda people: people["pace"], r"does not look like an age.*clock:rate.*clock:score"),
        (lambda people: people["clock"] + 30, "does not look like an age"),
        (
            lambda people: np.where(people["clock"] > 50, "old", "young"),
            r"row 2, column 'clock': 'young' is not a number",
        ),
        (lambda people: 50.0, "is constant"),
        (lambda people: np.nan, "is empty"),
        (lambda people: people["clock"].head(100), r'mostly empty: 100 of 600.*--where "clock=-inf:inf"'),
        (lambda people: people["clock"].head(4), "too few"),
        (lambda people: people["clock"].mask(people.index == 3, 1e200), "row 5.*too large"),
    ],
)
def test_what_cannot_be_a_score_is_refused(run, people, change, message):
    with pytest.raises(InputError, match=message):
        run(people.assign(clock=change(people)), scores=["clock"])


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (["clock:years"], "must be :age, :rate or :score"),
        (["clock", "Clock:score"], "two kinds"),
        (["age"], "is the study's age"),
        (["clok"], "Did you mean 'clock'"),
    ],
)
def test_a_wrong_request_is_refused(run, people, scores, message):
    with pytest.raises(InputError, match=message):
        run(people, scores=scores)


def test_among_the_young_a_rate_is_not_guessed_to_be_an_age(run, people):
    with pytest.raises(InputError, match="does not look like an age"):
        run(people.assign(age=people["age"] / 3), scores=["pace"])


def test_an_age_that_is_far_off_is_taken_if_the_user_says_so(run, people):
    results = run(people.assign(clock=people["clock"] + 30), scores=["clock:age"])
    assert any("as asked, although" in note for note in results.notes)


def test_a_subsample_is_judged_as_the_refusal_advises(run, people):
    table = people.assign(clock=people["clock"].head(100))
    assert len(run(table, scores=["clock"], where={"clock": (-np.inf, np.inf)}).cohort) == 100


@pytest.mark.parametrize(
    ("score", "code"),
    [("clock", -999), ("clock", -9), ("clock", 0), ("pace:rate", 0), ("gap:score", -999), ("gap:score", 888)],
)
def test_a_code_for_missing_is_refused_until_it_is_named(run, people, score, code):
    header = score.partition(":")[0]
    table = people.assign(gap=people["clock"] - people["age"], clock=people["clock"] + 10)
    table.loc[[3, 8], header] = code
    with pytest.raises(InputError, match=f'row 5.*--missing "{header}={code}"'):
        run(table, scores=[score])
    assert run(table, scores=[score], missing=[f"{header}={code}"]).scores[header].isna().sum() == 2
    assert run(table, scores=[score], real=[header]).scores[header][3] == code


def test_a_count_with_many_zeros_is_an_ordinary_score(run, people):
    table = people.assign(count=np.random.default_rng(0).poisson(1.2, len(people)))
    same(run(table, scores=["count:score"]).scores["count"], table["count"])


def test_infinite_and_empty_cells_get_notes(run, people):
    people.loc[[0, 1], "clock"] = [np.inf, np.nan]
    results = run(people, scores=["clock"], details=True)
    assert list(results.scores["clock_note"][:2]) == ["extreme: infinite", "no score: the column has no value"]
    assert np.isfinite(results.scores["clock_resid"][2:]).all()


def test_the_residual_is_from_a_line_on_first_visits(run, people):
    later = people.assign(day=20, age=people["age"] + 1, clock=people["clock"] + 5)
    visits = pd.concat([later, people.assign(day=0)])
    results = run(visits, scores=["clock"], visit="day", details=True)
    line = np.polynomial.Polynomial.fit(people["age"], people["clock"], deg=1)
    same(results.scores["clock"], visits["clock"])
    same(results.scores["clock_resid"], visits["clock"] - line(visits["age"]))


def test_options_of_fitting_leave_a_column_as_it_is(run, people, tmp_path):
    load_cohort("demo").tail(400).drop(columns="true_age").to_csv(tmp_path / "train.csv", index=False)
    people.loc[0, "clock"] = np.nan
    fitting = {"train": [tmp_path / "train.csv"], "by": "sex", "impute": "mean", "train_where": {"age": (30, 70)}}
    results = run(people, scores=["clock"], methods=["kdm"], markers=MARKERS, **fitting)
    same(results.scores["clock"], people["clock"])
    same(results.scored["clock"].refit().values, people["clock"])


def test_a_column_cannot_be_refitted_on_markers(run, people):
    with pytest.raises(InputError, match="ready-made"):
        run(people, scores=["clock"]).scored["clock"].refit(markers=["sbp"])


@pytest.mark.parametrize("train", [[], ["demo"]])
def test_the_bootstrap_resamples_a_column_with_its_people(run, people, train):
    keys = {"methods": ["kdm"], "markers": MARKERS, "train": train, "jobs": 1}
    table = people.assign(copy=run(people, **keys).scores["kdm"])
    results = run(table, scores=["copy", "pace:rate"], bootstrap=20, **keys)
    differences = results.tables["bootstrap_differences"].set_index("statistic")
    assert differences.loc["MAE", "estimate"] == pytest.approx(0, abs=1e-9)
    assert differences.loc["r of accelerations", "estimate_low"] > 0.9
    assert set(results.tables["bootstrap_parameters"]["method"]) == {"kdm"}


def test_the_bootstrap_passes_over_a_pair_without_common_people(run, people):
    table = people.assign(early=people["clock"].head(300), late=people["clock"].tail(300))
    differences = run(table, scores=["clock", "early", "late"], bootstrap=20, jobs=1).tables["bootstrap_differences"]
    assert set(differences["first"]) == {"clock"}


def test_imputation_leaves_a_column_out_and_says_so(run, people):
    keys = {"methods": ["kdm"], "markers": MARKERS, "analyses": ["imputers"], "imputations": 2, "jobs": 1}
    results = run(people, scores=["clock"], **keys)
    assert list(results.tables["multiple_imputation"]["method"]) == ["kdm"]
    assert set(results.tables["imputers"]["method"]) == {"kdm"}
    assert any("Multiple imputation leaves out clock" in note for note in results.notes)


def test_a_name_may_hold_colons_and_stays_text(run, people, tmp_path):
    table = people.rename(columns={"clock": AWKWARD_NAME, "pace": "pace:age"})
    results = run(table, scores=[AWKWARD_NAME, "pace:age:rate"])
    assert [score.kind for score in results.scored.values()] == ["age", "rate"]
    assert "<b>$clock" not in write_results(results, tmp_path / "report").read_text("utf-8")


def test_a_study_of_columns_survives_its_own_file(tmp_path):
    study = Study(data=["demo"], scores=["true_age"])
    (tmp_path / "study.toml").write_text(study.to_toml())
    assert load_study(tmp_path / "study.toml").methods == study.methods == []


def test_score_gives_a_column_beside_a_saved_model(cli, people):
    people.to_csv("people.csv", index=False)
    cli("score", "people.csv", "--method", "kdm", "--markers", ",".join(MARKERS), "--save-model", "kdm.json")
    done = cli("score", "people.csv", "--model", "kdm.json", "--score", "pace:rate")
    assert "kdm" in csv(done.out)
    same(csv(done.out)["pace"], people["pace"])


def test_a_rate_is_scored_without_an_age(cli, people):
    people[["id", "pace"]].to_csv("people.csv", index=False)
    same(csv(cli("score", "people.csv", "--score", "pace:rate").out)["pace"], people["pace"])


@pytest.mark.parametrize(("what", "methods"), [("demo", []), ("study.toml", ["hd"])])
def test_score_alone_runs_only_the_methods_of_a_study_file(cli, what, methods):
    Path("study.toml").write_text('data = ["demo"]\nmethods = ["hd"]')
    assert cli("run", what, "--score", "true_age", "--analyses", "agreement", "--out", "out").status == 0
    assert json.loads(Path("out/results.json").read_text("utf-8"))["study"]["methods"] == methods
