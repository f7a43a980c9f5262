"""gam-age as users call it: against planted hazards, and against R."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import same
from planted_hazards import MARKERS, PER_YEAR, bowl_and_line, gam_age, no_effect, planted

from bacalc_bench import BacalcWarning, InputError, load_model


@pytest.fixture(scope="module")
def people():
    return planted(bowl_and_line)


@pytest.fixture(scope="module")
def model(people):
    return gam_age(people)


def rmse(model, people):
    return np.sqrt(np.mean((model.acceleration(people) - people["truth"]) ** 2))


def test_it_finds_a_bowl_that_straight_lines_miss(people, model):
    new = planted(bowl_and_line, seed=1)
    assert rmse(model, new) < 0.4 * rmse(gam_age(people, curves="straight"), new)


def test_the_curves_are_the_planted_ones_in_years(people, model):
    # Two standard errors of an unpenalised line, two SDs from the mean.
    by_chance = 2 * 2 / np.sqrt(people["death"].sum()) / PER_YEAR
    curves = model.marker_curves().query("sex == 'either' and -2 < value < 2")
    bowl = curves.query("marker == 'm0'")
    line = curves.query("marker == 'm1'")
    same(bowl["years"], 0.3 * (bowl["value"] ** 2 - 1) / PER_YEAR, by_chance)
    same(line["years"], 0.4 * line["value"] / PER_YEAR, by_chance)
    same(curves.query("marker == 'm2'")["years"], 0, by_chance)


def test_noise_is_given_few_years():
    people = planted(no_effect)
    assert gam_age(people).acceleration(people).std() < 0.7


def test_an_effect_may_differ_by_sex_and_by_age():
    def log_hazard(people):
        return np.where(people["sex"] == "male", 0.5, -0.5) * people["m0"] + 0.02 * (people["age"] - 70) * people["m1"]

    new = planted(log_hazard, seed=1)
    assert rmse(gam_age(planted(log_hazard)), new) < 0.3 * new["truth"].std()


def test_the_bands_cover_the_planted_curves():
    covered = []
    for seed in range(12):
        curves = gam_age(planted(bowl_and_line, 3000, seed)).marker_curves().query("sex == 'either' and -2 < value < 2")
        bowl = curves.query("marker == 'm0'")
        covered += list(abs(bowl["years"] - 0.3 * (bowl["value"] ** 2 - 1) / PER_YEAR) < 1.96 * bowl["se"])
    assert 0.85 < np.mean(covered) < 0.995


def test_the_markers_years_add_up_to_the_acceleration(people, model):
    far_out = people.assign(age=people["age"] + 30, m0=people["m0"] * 3)
    for table in (people, far_out):
        years = model.years_by_marker(table)
        assert list(years) == MARKERS
        same(years.sum(axis=1), model.acceleration(table), 1e-10)
        same(model.details(table)[[f"years_{name}" for name in MARKERS]], years)


def test_someone_without_a_score_has_no_years(people, model):
    assert model.years_by_marker(people[:3].assign(m0=np.nan)).isna().all(axis=None)


def test_a_persons_years_can_be_read_off_the_curves(people, model):
    person = people.iloc[[5]]
    curves = model.marker_curves(age=person["age"].item())
    own = curves[(curves["sex"] == person["sex"].item()) & (curves["marker"] == "m0")]
    same(np.interp(person["m0"], own["value"], own["years"]), model.years_by_marker(person)["m0"])


@pytest.mark.parametrize("weights", [None, "weight"])
def test_each_sex_has_a_mean_acceleration_of_zero(people, weights):
    acceleration = gam_age(people, weights=weights).acceleration(people)
    for _, members in people.groupby("sex"):
        mean = np.average(acceleration[members.index], weights=members[weights] if weights else None)
        assert mean == pytest.approx(0, abs=1e-9)


def test_weights_decide_whose_effect_is_learnt():
    def log_hazard(people):
        return np.where(people["weight"] > 1, 0.5, -0.5) * people["m0"]

    people = planted(log_hazard)
    people["weight"] = np.where(people["weight"] > 1, 50_000, 1000)
    years = gam_age(people, weights="weight").years_by_marker(people)["m0"]
    assert np.polyfit(people["m0"], years, 1)[0] == pytest.approx(0.48 / PER_YEAR, rel=0.2)


def test_the_unit_of_the_weights_and_of_time_does_not_matter(people):
    expected = gam_age(people, weights="weight").predict(people)
    rescaled = people.assign(weight=people["weight"] * 1e5, time=people["time"] / 12)
    same(gam_age(rescaled, weights="weight", time_unit="years").predict(people), expected, 1e-8)


def test_one_wild_value_moves_nobody_else(people, model):
    wild = people.copy()
    wild.loc[wild["m1"].idxmax(), "m1"] = 1e9
    same(gam_age(wild).predict(people), model.predict(people), 1e-9)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_yes_or_no_gets_its_planted_years(sign):
    people = planted(lambda people: 0.8 * (people["m0"] > 1), 20_000)
    people["m0"] = sign * (people["m0"] > 1)
    years = gam_age(people).years_by_marker(people)["m0"]
    assert years[people["m0"] != 0].mean() - years[people["m0"] == 0].mean() == pytest.approx(0.8 / PER_YEAR, rel=0.12)


def test_a_constant_marker_adds_nothing(people):
    with pytest.warns(BacalcWarning, match="have the same m3"):
        model = gam_age(people.assign(m3=4.0))
    same(model.years_by_marker(people.assign(m3=4.0))["m3"], 0)


def test_those_without_a_sex_are_compared_with_everybody(people):
    some_unknown = people.assign(sex=people["sex"].mask(people.index < 30))
    with pytest.warns(BacalcWarning, match=r"neither of the two commonest sexes \(30 of"):
        model = gam_age(some_unknown)
    as_each_sex = [model.predict(people[:30].assign(sex=sex)) for sex in ("female", "male")]
    same(model.predict(some_unknown[:30]), np.mean(as_each_sex, axis=0), 0.3)


def test_the_note_says_who_has_no_sex_and_who_is_younger_than_the_training_people(people, model):
    new = people[:3].assign(sex=["male", None, "male"], age=[60, 60, 30], **dict.fromkeys(MARKERS, 0.0))
    notes = model.details(new)["note"]
    assert pd.isna(notes[0])
    assert list(notes[1:]) == ["sex is missing: compared with either sex", "age is outside the training ages"]


@pytest.mark.parametrize("outcome", ["death", "Death", "log(time)"])
def test_the_outcome_is_refused_as_a_marker(people, outcome):
    with pytest.raises(InputError, match="is the outcome that GAM age is trained on"):
        gam_age(people, markers=["m0", outcome])


@pytest.mark.parametrize(("training", "scored"), [("with.csv", "without.csv"), ("without.csv", "with.csv")])
def test_if_one_of_two_files_lacks_sex_it_is_fitted_without_and_says_so(people, cli, training, scored):
    people.to_csv("with.csv", index=False)
    people.drop(columns="sex").to_csv("without.csv", index=False)
    options = "--method gam-age --markers m0,m1,m2,m3 --time time --time-unit months --event death --out scores.csv"
    done = cli("score", scored, "--train", training, *options.split())
    assert "so GAM age was fitted without it" in done.err
    same(pd.read_csv("scores.csv")["gam-age"], gam_age(people, sex=None).predict(people))


def test_the_spelling_of_sex_does_not_matter(people, model):
    recoded = people.assign(sex=people["sex"].map({"female": "F", "male": "M"}))
    same(model.predict(recoded), model.predict(people))


def test_a_sex_that_it_never_saw_is_refused(people):
    with pytest.raises(InputError, match="Sex is 'male' here, but the model knows only female"):
        gam_age(people.query("sex == 'female'")).predict(people)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda people: people[:40], "deaths among complete rows are too few"),
        (lambda people: people.assign(m3=people["time"]), "a marker gives the outcome away"),
        (lambda people: people.assign(age=60), "the same age"),
        (lambda people: people.assign(age=125 - people["age"]), "mortality does not rise with age"),
    ],
)
def test_what_cannot_be_fitted_is_refused(people, spoil, message):
    with pytest.raises(InputError, match=message):
        gam_age(spoil(people))


def test_too_many_markers_are_refused(people):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 301))).add_prefix("x")
    with pytest.raises(InputError, match="301 markers are more than the 300"):
        gam_age(people[:300].join(wide), markers=list(wide))


def test_the_file_holds_nobodys_row_and_does_not_grow(people, model, tmp_path):
    model.save(tmp_path / "model.json")
    (fit,) = json.loads((tmp_path / "model.json").read_text())["fits"].values()
    for name, curve in zip(MARKERS, fit["curves"], strict=True):
        assert len(curve["knots"]) <= 50
        assert not set(curve["knots"]) & set(people[name])
    same(load_model(tmp_path / "model.json").predict(people), model.predict(people), 0)


@pytest.mark.parametrize("weights", [None, "weight"])
def test_with_straight_lines_it_is_coxph(r, people, weights):
    code = """function(d) {
      fit <- survival::coxph(survival::Surv(time, death) ~ m0 + m1 + m2 + m3 + age + sex, d, weights = w,
                             control = survival::coxph.control(eps = 1e-11, toler.chol = 1e-13))
      list(coefficients = unname(coef(fit)), log_hazard = unname(predict(fit)))
    }"""
    in_r = r(code, people.assign(w=people[weights] if weights else 1.0))
    model = gam_age(people, curves="straight", weights=weights)
    parameters = model.parameters(model.fits_["All"])
    same([parameters[f"log hazard ratio: {name}"] for name in [*MARKERS, "age"]], in_r["coefficients"][:5])
    for sex, members in people.groupby("sex"):
        log_hazard = model.predict(members) * np.log(2) / parameters[f"years to double the hazard: {sex}"]
        assert np.ptp(log_hazard - np.asarray(in_r["log_hazard"])[members.index]) < 1e-8


def test_straight_lines_go_on_beyond_the_training_values(people):
    model = gam_age(people, curves="straight")
    scores = model.predict(people.iloc[[0, 0, 0]].assign(m1=[0, 1, 100])).to_numpy()
    assert scores[2] - scores[0] == pytest.approx(100 * (scores[1] - scores[0]))


def test_it_is_as_near_the_truth_as_mgcv(r):
    people = planted(bowl_and_line, 2500)
    code = """function(d) {
      fit <- mgcv::gam(time ~ s(m0) + s(m1) + s(m2) + s(m3) + age + sex, family = mgcv::cox.ph(), data = d,
                       weights = death)
      terms <- predict(fit, type = "terms")
      list(years = unname(rowSums(terms[, grep("^s\\\\(", colnames(terms))])) / coef(fit)[["age"]])
    }"""
    by_mgcv = np.asarray(r(code, people)["years"])
    ours = gam_age(people).acceleration(people)
    inside = (people[MARKERS].abs() < 2.5).all(axis=1)
    assert np.corrcoef(ours[inside], by_mgcv[inside])[0, 1] > 0.97
    assert (ours - people["truth"])[inside].std() < 1.15 * (by_mgcv - people["truth"])[inside].std()
