"""KDM with curved markers."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import PANEL, same
from scipy.interpolate import make_interp_spline
from scipy.stats import norm

from bacalc_bench import InputError, Scenario, get_method, load_model, simulate_cohort, simulation_study


def spline(**options):
    return get_method("kdm-spline", **{"markers": PANEL, **options})


def rmse_against_kdm(scenario):
    table = simulation_study(scenario, ["kdm", "kdm-spline"], replicates=10, departures=False).table
    rmse = table.set_index("method")["rmse"]
    return rmse["kdm-spline"] / rmse["kdm"]


@pytest.fixture(scope="module")
def bent():
    return simulate_cohort(Scenario(curvature=2))


@pytest.fixture(scope="module")
def model(bent):
    return spline().fit(bent)


def test_with_lines_the_score_is_klemera_and_doubals_closed_form(bent):
    x = bent[PANEL].to_numpy()
    age = bent["age"].to_numpy()
    k, q = np.polyfit(age, x, 1)
    s = np.std(x - q - np.outer(age, k), axis=0, ddof=1)
    expected = ((x - q) @ (k / s**2) + age / 60) / (((k / s) ** 2).sum() + 1 / 60)
    same(spline(curves="straight", s2_ba=60).fit(bent).predict(bent), expected)


@pytest.mark.filterwarnings("ignore:.*S²_BA came out")
@pytest.mark.parametrize("ages", ["uniform", "bell"])
@pytest.mark.parametrize("options", [{}, {"weights": "time"}, {"by": "sex", "impute": "median"}, {"max_missing": 0.1}])
def test_with_lines_it_is_kdm(ages, options):
    people = simulate_cohort(Scenario(ages=ages, missing=0.05))
    expected = get_method("kdm", markers=PANEL, **options).fit(people).predict(people)
    same(spline(curves="straight", **options).fit(people).predict(people), expected)


def test_with_lines_it_is_kdm_far_from_the_training_people(bent):
    strangers = bent[:3].assign(age=[0, 50, 125], bun=[2, 200, 150])
    expected = get_method("kdm", markers=PANEL).fit(bent).predict(strangers)
    same(spline(curves="straight").fit(bent).predict(strangers), expected)


def test_the_score_is_the_posterior_mean_by_a_fine_sum(bent, model):
    fit = model.fits_["All"]
    people = bent[:20].assign(sbp=np.where(np.arange(20) < 5, np.nan, bent["sbp"][:20]))
    ages = np.linspace(-50, 160, 4001)
    curves = make_interp_spline(fit.knots, fit.curves.T, k=1)(ages)
    expected = []
    for x, age in zip(people[PANEL].to_numpy(), people["age"], strict=True):
        density = np.nanprod(norm.pdf(x, curves, fit.s), axis=1) * norm.pdf(ages, age, np.sqrt(fit.s2_ba))
        expected.append(np.average(ages, weights=density) - np.interp(age, fit.knots, fit.offsets))
    same(model.predict(people), expected, 0.01)


@pytest.mark.parametrize("options", [{}, {"people": 100}, {"markers": 3}, {"ages": "bell"}, {"missing": 0.15}])
def test_on_straight_markers_it_is_as_good_as_kdm(options):
    assert rmse_against_kdm(Scenario(**options)) < 1.02


@pytest.mark.parametrize("options", [{}, {"people": 300}, {"markers": 40}, {"missing": 0.15}])
def test_on_bent_markers_it_is_much_better_than_kdm(options):
    assert rmse_against_kdm(Scenario(curvature=2, **options)) < 0.75


@pytest.mark.parametrize(("markers", "aging_sd"), [(2, 7), (3, 7), (12, 7), (3, 4), (12, 4)])
def test_s2_ba_is_estimated_near_the_truth(markers, aging_sd):
    scenario = Scenario(people=50_000, markers=markers, curvature=2, aging_sd=aging_sd)
    fit = spline(markers=scenario.panel).fit(simulate_cohort(scenario)).fits_["All"]
    assert np.sqrt(fit.s2_ba) == pytest.approx(aging_sd, rel=0.1)


def test_with_one_telling_marker_s2_ba_stays_within_reason(bent):
    people = bent.assign(noise=np.random.default_rng(1).normal(size=len(bent)))
    error = spline(markers=["sbp", "noise"]).fit(people).predict(people) - people["true_age"]
    assert error.std() < (people["age"] - people["true_age"]).std()


def test_it_needs_nobody_with_every_marker(bent):
    people = bent.assign(sbp=bent["sbp"].where(bent["sex"] == 1), bun=bent["bun"].where(bent["sex"] == 2))
    error = spline().fit(people).predict(people) - people["true_age"]
    assert error.notna().all()
    assert error.std() < 0.8 * Scenario().aging_sd


def test_markers_that_are_all_u_shaped_still_tell_biological_age():
    random = np.random.default_rng(0)
    age = random.uniform(20, 80, 3000)
    true_age = age + random.normal(0, 7, 3000)
    markers = {f"u{number}": (true_age - 50) ** 2 / 400 + random.normal(size=3000) for number in range(8)}
    people = pd.DataFrame({"age": age, **markers})
    error = spline(markers=list(markers)).fit(people).predict(people) - true_age
    assert np.sqrt(np.mean(error**2)) < 0.7 * 7


def test_accelerations_average_zero_at_every_age(bent, model):
    by_age = model.acceleration(bent).groupby(pd.qcut(bent["age"], 4), observed=True)
    assert (by_age.mean().abs() < 2.5 * by_age.sem()).all()


def test_an_extreme_value_is_held_and_noted(bent, model):
    details = model.details(bent.loc[[0, 0]].assign(bun=[120, 200]))
    assert details["score"].iloc[0] == pytest.approx(details["score"].iloc[1], abs=1e-9)
    assert set(details["note"]) == {"held at 5 SD from its curve: bun"}


def test_an_age_beyond_the_training_ages_is_scored_and_noted(bent, model):
    person = bent.nlargest(1, "age").assign(age=95)
    details = model.details(person).iloc[0]
    assert 75 < details["score"] < 110
    assert details["note"] == "age is outside the training ages"


def test_a_score_is_the_same_beside_people_who_need_a_longer_sum(bent, model):
    batch = pd.concat([bent[:5], bent[:2].assign(age=[0, 130])])
    same(model.predict(batch)[:5], model.predict(bent[:5]))


def test_people_of_almost_no_weight_do_not_shape_the_curves(bent):
    others = bent[:500].assign(sbp=200 - bent["age"][:500], w=1e-9)
    weighted = spline(weights="w").fit(pd.concat([bent.assign(w=1), others]))
    same(weighted.predict(bent), spline().fit(bent).predict(bent), 0.2)


@pytest.mark.parametrize("options", [{"s2_ba": 0}, {"s2_ba": -5}, {"s2_ba": np.inf}, {"curves": "wavy"}])
def test_a_bad_option_is_refused(bent, options):
    with pytest.raises(InputError, match=f"{next(iter(options))} must be"):
        spline(**options).fit(bent)


def test_a_constant_marker_is_refused_by_name(bent):
    with pytest.raises(InputError, match="'flat' is the same for everyone"):
        spline(markers=["sbp", "flat"]).fit(bent.assign(flat=1.0))


@pytest.mark.parametrize(
    ("part", "name"),
    [
        ("fits", "knots"),
        ("fits", "curves"),
        ("fits", "offsets"),
        ("imputation", "quantiles"),
        ("imputation", "loadings"),
    ],
)
def test_a_damaged_file_is_refused(bent, tmp_path, part, name):
    path = tmp_path / "model.json"
    spline(impute="lowrank").fit(bent).save(path)
    content = json.loads(path.read_text("utf-8"))
    del content["sha256"]
    content[part]["All"][name].pop()
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match=name):
        load_model(path)


@pytest.mark.filterwarnings("ignore:.*S²_BA came out")
def test_on_a_small_clinical_cohort_with_skewed_markers_it_stays_close_to_kdm(data_file):
    markers = ["bili", "albumin", "alk.phos", "ast", "platelet", "protime", "chol"]
    people = pd.read_csv(data_file("cohorts/pbc.csv")).dropna(subset=markers)
    accelerations = spline(markers=markers).fit(people).acceleration(people)
    assert accelerations.corr(get_method("kdm", markers=markers).fit(people).acceleration(people)) > 0.98
