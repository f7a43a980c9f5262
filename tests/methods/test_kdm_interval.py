"""KDM's personal interval covers the true age, widens with gaps, or is withheld with a reason."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from helpers import PANEL, same

from bacalc_bench import BacalcWarning, Scenario, get_method, load_model, simulate_cohort, simulation_study
from bacalc_bench.methods import kdm_interval

ENDS = ["low", "high"]


def widths(model, people):
    details = model.details(people)
    return details["high"] - details["low"]


def coverage(scenario, replicates=20):
    table = simulation_study(scenario, ["kdm"], replicates, seed=11, departures=False).table
    return table.set_index("method").loc["kdm", "coverage"]


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(correlation=0.1),
        Scenario(correlation=0.9),
        Scenario(curvature=2),
        Scenario(curvature=2, markers=50),
        Scenario(markers=2),
        Scenario(people=50),
        Scenario(people=100, correlation=0.3),
        Scenario(aging_sd=2),
        Scenario(missing=0.3, mechanism="age"),
        Scenario(missing=0.3, mechanism="value"),
    ],
)
def test_it_covers_nine_in_ten(scenario):
    assert coverage(scenario) > 0.9


@pytest.mark.parametrize("scenario", [Scenario(aging_sd=4), Scenario(aging_sd=15), Scenario(people=20_000)])
def test_it_is_not_too_wide_where_the_model_holds(scenario):
    assert 0.93 < coverage(scenario) < 0.97


@pytest.mark.parametrize("impute", ["none", "median", "mean", "knn", "mice", "lowrank"])
def test_each_further_gap_widens_it(demo, impute):
    model = get_method("kdm", markers=PANEL, impute=impute, max_missing=0.5).fit(demo)
    complete = demo.dropna(subset=PANEL)
    one_gap = complete.assign(sbp=np.nan)
    three_gaps = one_gap.assign(bun=np.nan, hba1c=np.nan)
    assert (widths(model, one_gap) > widths(model, complete)).all()
    assert widths(model, three_gaps).mean() > widths(model, one_gap).mean()


def test_it_allows_for_a_medians_pull_on_the_old():
    model = get_method("kdm", markers=PANEL, impute="median", max_missing=1).fit(simulate_cohort())
    old = simulate_cohort(Scenario(people=20_000), seed=3).query("age > 78").assign(**dict.fromkeys(PANEL, np.nan))
    details = model.details(old)
    assert old["true_age"].between(details["low"], details["high"]).mean() > 0.95


def test_a_thinned_cohort_gives_the_same_in_any_order_and_units():
    people = simulate_cohort(Scenario(people=20_000, missing=0.05))
    expected = get_method("kdm", markers=PANEL, impute="median").fit(people).details(people)
    changed = people.sample(frac=1, random_state=0).assign(bun=lambda rows: 273 - rows["bun"] * 0.357)
    changed = changed.rename(columns={"bun": "other"})
    markers = [name.replace("bun", "other") for name in reversed(PANEL)]
    found = get_method("kdm", markers=markers, impute="median").fit(changed).details(changed)
    same(found[ENDS].sort_index(), expected[ENDS], 1e-7)


def test_predict_does_not_work_it_out(demo, monkeypatch):
    monkeypatch.delattr(kdm_interval, "fit_error_model")
    assert get_method("kdm", markers=PANEL).fit(demo).predict(demo).notna().any()


def test_changing_the_table_after_the_fit_does_not_change_it():
    people = simulate_cohort()
    expected = get_method("kdm", markers=PANEL).fit(people).details(people)
    edited = people.copy()
    model = get_method("kdm", markers=PANEL).fit(edited)
    edited.loc[:, ["age", "sbp"]] = 50.0
    same(model.details(people)[ENDS], expected[ENDS])


def test_a_pickle_holds_the_interval_and_no_rows(demo):
    model = get_method("kdm", markers=PANEL).fit(demo)
    pickled = pickle.dumps(model)
    assert len(pickled) < demo["age"].nbytes
    assert pickle.loads(pickled).details(demo).equals(model.details(demo))


@pytest.mark.parametrize(
    ("people", "markers", "reason"),
    [(2000, ["sbp"], "one marker"), (30, PANEL, "35 people"), (60, ["noise_1", "noise_2"], "sampling error")],
)
def test_it_is_withheld_with_the_reason(tmp_path, people, markers, reason):
    cohort = simulate_cohort().head(people)
    # What is left of a marker once nearly all of its slope on age is taken out.
    for name, marker in (("noise_1", "sbp"), ("noise_2", "bun")):
        cohort[name] = cohort[marker] - 0.9 * np.polyfit(cohort["age"], cohort[marker], 1)[0] * cohort["age"]
    with pytest.warns(BacalcWarning, match=f"no personal interval.*{reason}"):
        model = get_method("kdm", markers=markers, s2_ba=49).fit(cohort)
    model.save(tmp_path / "model.json")
    opened = load_model(tmp_path / "model.json")
    assert opened.notes_ == model.notes_
    assert opened.details(cohort)["score"].notna().all()
    assert opened.details(cohort)[ENDS].isna().all(axis=None)


def test_it_is_withheld_for_people_close_in_age():
    cohort = simulate_cohort().query("40 < age < 50").head(100)
    with pytest.warns(BacalcWarning, match="too close in age"):
        model = get_method("kdm", markers=PANEL, s2_ba=49).fit(cohort)
    assert model.details(cohort)[ENDS].isna().all(axis=None)


def test_a_model_without_the_numbers_gives_none_and_says_so(demo):
    model = load_model(Path(__file__).parent / "stored" / "kdm.v1.json")
    assert model.details(demo)[ENDS].isna().all(axis=None)
    assert "no personal interval" in " ".join(model.notes_)
