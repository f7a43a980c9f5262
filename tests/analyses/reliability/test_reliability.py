"""The reliability of scores, held to textbook values, to pingouin, to algebra and to simulations of known noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pingouin
import pytest
from helpers import CLEAN_PANEL, same, saved

from bacalc_bench import InputError, Method, Study, register_method, run_study, write_results
from bacalc_bench.analyses.reliability import Reliability

SHROUT_AND_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


@pytest.fixture
def run(tmp_path):
    def run_on(people, **keys):
        people.to_csv(tmp_path / "visits.csv", index=False)
        return run_study(
            Study(**{"data": [tmp_path / "visits.csv"], "visit": "day", "analyses": ["reliability"]} | keys)
        )

    return run_on


def remeasured(people, noise, days=(0, 14), seed=0):
    """Each person on each day, with normal noise of the given SDs in some columns."""
    random = np.random.default_rng(seed)
    visits = []
    for day in days:
        noisy = {name: people[name] + random.normal(0, sd, len(people)) for name, sd in noise.items()}
        visits.append(people.assign(id=range(len(people)), day=day, **noisy))
    return pd.concat(visits, ignore_index=True)


@pytest.fixture
def markers(clean):
    return remeasured(clean[["age", "sex", *CLEAN_PANEL]], {"sbp": 8, "hba1c": 0.1, "rdw": 0.2})


def with_column(days=(0, 14), people=400):
    random = np.random.default_rng(1)
    age = random.uniform(30, 80, people)
    return remeasured(pd.DataFrame({"age": age, "clock": age + random.normal(0, 4, people)}), {"clock": 2}, days)


def only(results):
    (retest,) = results.findings.of(Reliability).retests
    return retest


def said(results):
    (section,) = [section for section in results.sections if section.title == "Reliability"]
    return " ".join([*(verdict.text for verdict in section.verdicts), *section.notes])


def test_levines_clock_on_the_second_day_examinations(real):
    real("nhanes-retest")
    keys = {"visit": "day", "where": {"age": (20, 85)}, "methods": ["phenoage-levine"], "analyses": ["reliability"]}
    row = run_study(Study(data=["nhanes-retest"], **keys)).tables["reliability"].iloc[0]
    assert (row["n"], row["days_apart"]) == (439, pytest.approx(17))
    assert row["icc"] == pytest.approx(0.9234, abs=5e-5)
    assert row["icc_score"] == pytest.approx(0.9761, abs=5e-5)
    assert row["within_sd"] == pytest.approx(2.793, abs=5e-4)
    assert row["smallest_change"] == pytest.approx(7.74, abs=5e-3)


def test_four_visits_give_shrout_and_fleisss_icc(run):
    people = pd.DataFrame(
        {"id": np.repeat(range(6), 4), "day": [0, 1, 2, 3] * 6, "rating": np.ravel(SHROUT_AND_FLEISS)}
    )
    retest = only(run(people.assign(age=50), scores=["rating:score"]))
    same(retest.icc, [0.2897638, 0.0187865, 0.7610844], 1e-6)


def test_a_trained_method_is_frozen_at_first_visits(run, markers):
    results = run(markers, methods=["kdm"])
    table = markers.assign(kdm=results.scored["kdm"].model.predict(markers))
    first = table[table["day"] == 0]
    table["residual"] = table["kdm"] - np.polyval(np.polyfit(first["age"], first["kdm"], 1), table["age"])
    expected = pingouin.intraclass_corr(table, "id", "day", "residual").set_index("Type").loc["ICC(A,1)", "ICC"]
    change = table.pivot(index="id", columns="day", values="residual").diff(axis=1)[14]
    assert only(results).icc.estimate == pytest.approx(expected, abs=1e-9)
    assert only(results).within_sd.estimate == pytest.approx(np.sqrt((change**2).mean() / 2), abs=1e-9)


def test_known_noise_is_recovered(run):
    retest = only(run(with_column(people=2000), scores=["clock"]))
    assert retest.icc.low < 4**2 / (4**2 + 2**2) < retest.icc.high
    assert retest.within_sd.low < 2 < retest.within_sd.high


def test_a_clock_of_age_and_noise_does_not_repeat(run):
    people = remeasured(
        pd.DataFrame({"age": np.linspace(20, 80, 500), "clock": np.linspace(35, 65, 500)}), {"clock": 2}
    )
    results = run(people, scores=["clock"])
    assert only(results).icc.low < 0 < only(results).icc.high
    assert only(results).icc_of_score.low > 0.9
    assert "poor" in said(results)


def test_the_order_of_rows_and_markers_changes_nothing(run, markers):
    keys = {"methods": ["kdm", "hd"], "reference": "20-40"}
    expected = run(markers, markers=CLEAN_PANEL, **keys).tables
    found = run(markers.sample(frac=1, random_state=0), markers=CLEAN_PANEL[::-1], **keys).tables
    same(found["reliability"]["icc"], expected["reliability"]["icc"])
    same(found["noise_shares"]["share"], expected["noise_shares"]["share"])


def test_a_linear_clocks_shares_are_its_terms_covariances_with_the_change(run, markers, tmp_path):
    text = 'version = 1\n[terms]\nsbp = { coefficient = 0.1, unit = "mmHg" }\nrdw = { coefficient = 3, unit = "%" }'
    shares = only(run(markers, methods=[saved(tmp_path, text, "two.toml")])).shares
    first, second = (markers[markers["day"] == day].set_index("id") for day in (0, 14))
    steps = (second - first)[["sbp", "rdw"]] * [0.1, 3]
    change = steps.sum(axis=1)
    assert shares == pytest.approx((steps.T @ change / (change @ change)).to_dict(), abs=1e-9)


def test_hds_shares_add_up_and_spare_the_markers_without_noise(run, markers):
    shares = only(run(markers, methods=["hd"], reference="20-40")).shares
    assert sum(shares.values()) == pytest.approx(1, abs=1e-9)
    assert {name for name, share in shares.items() if share} == {"sbp", "hba1c", "rdw"}


def test_people_with_one_visit_or_three(run):
    people = with_column(days=(0, 14, 28))
    dropped = ((people["id"] < 50) & (people["day"] > 0)) | ((people["id"] < 200) & (people["day"] == 28))
    results = run(people[~dropped], scores=["clock"])
    assert (only(results).people, only(results).visits, only(results).further_visits) == (350, 2, 200)
    assert results.findings.of(Reliability).measured_once == 50


def test_an_imputed_visit_is_left_out(run, markers):
    markers.loc[(markers["day"] == 14) & (markers["id"] < 100), "sbp"] = np.nan
    results = run(markers, methods=["kdm"])
    assert only(results).people == 400
    assert "leaves out 100 visits" in said(results)


def test_a_marker_that_was_measured_once_gives_no_icc(run, markers):
    markers.loc[markers["day"] == 14, "sbp"] = np.nan
    results = run(markers, methods=["kdm"])
    assert "reliability" not in results.tables
    assert "Name only the markers that were measured again" in said(results)


def test_a_value_that_stands_at_every_visit_gives_no_icc(run):
    people = with_column()
    results = run(people.assign(clock=people.groupby("id")["clock"].transform("first")), scores=["clock"])
    assert "measured only once" in said(results)


@pytest.mark.parametrize(
    ("visit", "values", "keys", "expected"),
    [
        ("date", ["2020-01-01", "2020-01-15"], {}, "a median of 14 days apart"),
        ("date", ["2010-01-01", "2014-01-01"], {}, "ageing"),
        ("months", [0, 48], {}, "the median is 4.0 years"),
        ("when", [0, 4], {"time_unit": "years"}, "too far apart"),
        ("when", [1, 2], {"time_unit": "years"}, "do not tell how far apart"),
    ],
)
def test_the_time_between_visits(run, visit, values, keys, expected):
    people = with_column()
    people[visit] = people.pop("day").map(dict(zip([0, 14], values, strict=True)))
    assert expected in said(run(people, scores=["clock"], visit=visit, **keys))


def test_ages_tell_of_numbered_visits_that_are_far_apart(run):
    people = with_column(days=(1, 2)).rename(columns={"day": "wave"})
    people["age"] += 5 * (people["wave"] - 1)
    assert "too far apart" in said(run(people, scores=["clock"], visit="wave"))


def test_age_at_entry_gives_the_same_as_age_at_the_visit(run, markers):
    markers["day"] *= 100
    at_entry = run(markers, methods=["kdm"])
    at_visit = run(markers.assign(age=markers["age"] + markers["day"] / 365.25), methods=["kdm"])
    same(only(at_entry).icc, only(at_visit).icc)
    assert sum(only(at_entry).shares.values()) == pytest.approx(1)
    assert "age" in only(at_entry).shares


def test_an_age_that_stands_only_in_the_first_row(run, markers):
    blank = run(markers.assign(age=markers["age"].where(markers["day"] == 0)), methods=["kdm"])
    given = run(markers.assign(age=markers["age"] + markers["day"] / 365.25), methods=["kdm"])
    same(only(blank).icc, only(given).icc)


@dataclass(kw_only=True)
class NearestAge(Method):
    """The age of the most similar training row, which for a training row is its own."""

    def fit_group(self, sample):
        return {"x": sample.x, "age": sample.age}

    def score_group(self, fit, sample):
        distances = np.abs((sample.x[:, None] - fit["x"]) / fit["x"].std(axis=0)).sum(axis=2)
        return {"score": fit["age"][distances.argmin(axis=1)]}


@pytest.mark.parametrize("has_training_file", [False, True])
def test_a_model_that_remembers_first_visits_is_refitted(run, markers, tmp_path, has_training_file):
    register_method("nearest", NearestAge)
    people = markers[markers["id"] < 200]
    people[people["day"] == 0].to_csv(tmp_path / "baseline.csv", index=False)
    results = run(people, methods=["nearest"], train=[tmp_path / "baseline.csv"] if has_training_file else [])
    same(results.scored["nearest"].measure, np.zeros(200))
    assert only(results).is_out_of_fold
    assert only(results).icc.low > 0.3


def test_hd_on_few_people_is_refitted_so_that_the_first_visit_is_not_nearer(run):
    names = [f"m{number}" for number in range(20)]
    true = pd.DataFrame(np.random.default_rng(2).normal(size=(100, 20)), columns=names).assign(age=25)
    retest = only(run(remeasured(true, dict.fromkeys(names, 0.5)), methods=["hd"], markers=names))
    assert retest.is_out_of_fold
    assert retest.mean_change.low < 0 < retest.mean_change.high


def test_without_repeats_the_study_stops(run):
    with pytest.raises(InputError, match="measured twice"):
        run(with_column(days=[0]), scores=["clock"])


def test_the_report_keeps_a_users_names_as_text(run, markers, tmp_path):
    people = markers.assign(**{"<b>$x$": markers["sbp"] / 100}).rename(columns={"rdw": "<i>$y$"})
    results = run(people, methods=["kdm"], markers=["sbp", "hba1c", "<i>$y$"], scores=["<b>$x$:rate"])
    page = write_results(results, tmp_path / "report").read_text("utf-8")
    assert "&lt;b&gt;$x$ has an ICC" in page
    assert "<i>$y$" not in page
    assert len(results.figure("noise_shares", "single").source) == 3
