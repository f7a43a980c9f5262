"""A column's formula is read back whatever its faults, and never from noise or from too few rows."""

from itertools import product

import numpy as np
import planted
import pytest
import random_faults

from bacalc_bench import Scenario, get_method, simulate_cohort, verify

LEVINE = "phenoage-levine"


def ids(result):
    return [cause.id for cause in result.causes]


def terms(result):
    return {term["marker"]: term for term in result.to_dict()["formula"]["terms"]}


@pytest.fixture(scope="module")
def levine(people):
    return planted.levine(people, set())


def test_random_formulas_are_recovered():
    everyone = simulate_cohort(Scenario(people=5000, aging_sd=12), seed=0)
    recovered = 0
    for seed in range(500):
        random = np.random.default_rng(seed)
        cohort = everyone.sample(random.choice([200, 1000]), random_state=seed)
        table = random_faults.in_published_units(cohort)
        clock = random_faults.faulty_clock(table, random)
        formula = verify(cohort, clock.column(table), LEVINE).to_dict()["formula"]
        recovered += random_faults.is_recovered(clock, formula, table)
    assert recovered >= 475


def test_the_formula_stands_beside_the_published_one(people):
    column = planted.levine(people.assign(crp=people.crp.clip(0.1, 2)), {"rdw-0.3356"})
    found = terms(verify(people, column, LEVINE))
    assert found["rdw"]["coefficient"] == pytest.approx(0.3356 / 0.090165)
    assert found["rdw"]["expected"] == pytest.approx(0.3306156 / 0.090165)
    assert [found["crp"][key] for key in ("unit", "transform", "low", "high")] == ["mg/dL", "log", 0.1, 2]
    assert [found["age"][key] for key in ("unit", "transform", "low", "high")] == ["years", "none", None, None]


def test_a_cause_names_the_users_own_header(people):
    renamed = people.rename(columns={"albumin": "ALB (g/dL)"})
    column = planted.levine(people, {"marker-wrong-unit"}, {"marker-wrong-unit": "albumin"})
    result = verify(renamed, column, LEVINE)
    assert [cause.marker for cause in result.causes] == ["ALB (g/dL)"]
    assert "ALB (g/dL)" in terms(result)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda score, people: score * 0 + 40, "constant-column"),
        (lambda score, people: score + 0.001, "other-constant"),
        (lambda score, people: 1.1 * score - 3, "rescaled"),
        (lambda score, people: 141.50225 + (score - 141.50225) * 0.090165 / 0.08, "other-divisor"),
        (lambda score, people: 120 * np.tanh(score / 120), "rising-curve"),
        (lambda score, people: people.age + 15 * np.tanh((score - people.age) / 15), "rising-curve"),
        (lambda score, people: 1 - np.exp(-np.exp((score - 141.50225) * 0.090165) / 0.0055305), "risk-for-age"),
        (lambda score, people: score.clip(30, 70), "score-clipped"),
        (lambda score, people: score.clip(people.age - 8, people.age + 5), "acceleration-clipped"),
        (lambda score, people: score - np.polyval(np.polyfit(people.age, score, 1), people.age), "residual-for-age"),
        (lambda score, people: score + 0.02 * people.sbp, "marker-added"),
        (lambda score, people: people.age + 2, "no-markers"),
        (lambda score, people: planted.levine(people.assign(age=np.floor(people.age)), set()), "marker-rounded"),
        (lambda score, people: planted.levine(people.assign(wbc=np.log(people.wbc)), set()), "marker-transformed"),
    ],
)
def test_one_change_is_one_cause(people, change, cause):
    people = people.assign(age=people.age + np.linspace(0, 0.99, len(people)))
    result = verify(people, change(planted.levine(people, set()), people), LEVINE)
    assert ids(result) == [cause]
    assert result.explained > 0.999
    assert result.causes[0].remedy


def test_a_fault_is_read_under_an_unknown_curve(people):
    column = np.exp(planted.levine(people, {"marker-dropped"}, {"marker-dropped": "mcv"}) / 40)
    assert {(cause.id, cause.marker) for cause in verify(people, column, LEVINE).causes} == {
        ("rising-curve", None),
        ("marker-dropped", "mcv"),
    }


def test_a_published_clock_that_differs_by_sex(people, levine):
    result = verify(people, levine + 2 * (people.sex == 1), LEVINE)
    assert set(ids(result)) == {"by-sex-fit", "other-constant"}
    groups = {group["group"]: group for group in result.to_dict()["formula"]["groups"]}
    assert groups["male"]["intercept"] - groups["female"]["intercept"] == pytest.approx(2)


def test_a_fit_by_any_group_is_found(people):
    people = people.assign(site=np.resize(["north", "south", "west"], len(people)))
    column = get_method("kdm", markers=planted.MARKERS, by="site").fit(people).predict(people)
    result = verify(people, column, "kdm", markers=planted.MARKERS)
    assert ids(result) == ["by-group-fit"]
    assert result.formula.by == "site"


def test_every_marker_may_be_held_within_limits(people):
    markers = [name for name in planted.LEVINE_SLOPES if name != "age"]
    held = people.assign(**{name: people[name].clip(*people[name].quantile([0.03, 0.95])) for name in markers})
    result = verify(people, planted.levine(held, set()), LEVINE)
    assert {(cause.id, cause.marker) for cause in result.causes} == set(
        product(["marker-floor", "marker-cap"], markers)
    )


def test_wrong_units_inside_two_logarithms(people):
    # `planted` converts glucose, so this gives it the logarithm of mg/dL.
    logged = people.assign(glucose=np.log(people.glucose) / 0.05551)
    result = verify(people, planted.levine(logged, {"crp-unit"}), LEVINE)
    assert set(ids(result)) == {"marker-transformed", "marker-wrong-unit", "crp-unit"}


def test_a_floor_under_a_crp_of_zero(people):
    people = people.assign(crp=people.crp.mask(people.index < 20, 0))
    result = verify(people, planted.levine(people.assign(crp=people.crp.clip(lower=0.001)), set()), LEVINE)
    assert [(cause.id, cause.value, cause.rows) for cause in result.causes] == [("marker-floor", 0.001, 20)]
    assert not result.diagnosis.rest


def test_fixed_values_for_missing_markers_are_read(people):
    gappy = people.assign(rdw=people.rdw.mask(people.index < 30), alp=people.alp.mask(people.index % 17 == 0))
    result = verify(gappy, planted.levine(gappy.fillna({"rdw": 13, "alp": 70}), set()), LEVINE)
    assert ids(result) == ["imputed-constant"]
    assert "rdw 13 %, alp 70 U/L" in result.causes[0].text


def test_a_marker_that_is_the_same_for_everyone_does_not_stop_the_reading(people):
    people = people.assign(rdw=13.0)
    assert ids(verify(people, planted.levine(people, {"divisor-0.09165"}), LEVINE)) == ["divisor-0.09165"]


def test_a_method_without_a_formula_still_shows_a_rescaling(people):
    scores = get_method("hd", markers=planted.MARKERS).fit(people).predict(people)
    result = verify(people, 3 * scores + 1, "hd", markers=planted.MARKERS)
    assert ids(result) == ["rescaled"]
    assert result.formula is None


# Partial answers


def test_a_cause_is_given_beside_noise(people):
    noise = np.random.default_rng(0).normal(0, 0.5, len(people))
    column = planted.levine(people, {"marker-wrong-unit"}, {"marker-wrong-unit": "albumin"}) + noise
    result = verify(people, column, LEVINE)
    assert [(cause.id, cause.marker) for cause in result.causes] == [("marker-wrong-unit", "albumin")]
    assert result.explained == pytest.approx(1 - np.abs(noise).mean() / np.abs(column - result.expected).mean())
    assert "shows no pattern" in result.summary()[-1]


def test_the_pattern_of_the_rest_is_named(people, levine):
    interaction = 0.001 * (people.age - people.age.mean()) * (people.mcv - people.mcv.mean())
    result = verify(people, levine + 5 + interaction, LEVINE)
    assert ids(result) == ["other-constant"]
    assert result.diagnosis.dependence["variable"].iloc[0] == "mcv × age"


def test_rows_that_follow_another_rule_are_described(people, levine):
    result = verify(people, (levine + 1).mask(people.glucose > people.glucose.quantile(0.9)), LEVINE)
    assert ids(result) == ["other-constant"]
    assert "All of them have glucose of" in result.summary()[-1]


def test_a_few_wild_values_do_not_disturb_the_formula(people):
    column = planted.levine(people, {"crp-log1p"}).mask(people.index % 20 == 0, 999)
    result = verify(people, column, LEVINE)
    assert ids(result) == ["crp-log1p"]
    assert "still differ in 30 rows" in result.summary()[-1]


# No claim without evidence


@pytest.mark.filterwarnings("ignore::bacalc_bench.BacalcWarning")
@pytest.mark.parametrize("rows", [25, 60, 200, 5000])
@pytest.mark.parametrize("against", [LEVINE, "kdm"])
def test_nothing_is_claimed_for_noise(rows, against):
    for seed in range(6):
        people = simulate_cohort(Scenario(people=max(rows, 50)), seed)[:rows]
        random = np.random.default_rng(seed)
        options = {"markers": planted.MARKERS, "s2_ba": 100} if against == "kdm" else {}
        right = get_method(against, **options).fit(people).predict(people)
        columns = [
            random.normal(50, 15, rows),
            random.normal(0, 1, rows),
            people.age + random.normal(0, 3, rows),
            right + random.standard_t(3, rows),
            people.true_age,
        ]
        for column in columns:
            result = verify(people, np.round(column, seed), against, **options)
            assert result.causes == []
            assert result.formula is None
            assert result.explained == 0


@pytest.mark.parametrize("rows", [1, 5, 11, 12, 20])
def test_no_formula_is_read_from_too_few_rows(people, rows):
    few = people[:rows]
    result = verify(few, planted.levine(few, set()) + 0.037 * few.mcv, LEVINE)
    assert result.causes == []
    assert result.formula is None
    assert "at least 21 people" in result.summary()[-1]


def test_a_few_people_still_show_a_shift_or_a_rescaling(people, levine):
    assert ids(verify(people[:5], levine[:5] + 3, LEVINE)) == ["other-constant"]
    assert ids(verify(people[:5], 1.2 * levine[:5] + 3, LEVINE)) == ["rescaled"]
    assert ids(verify(people[:2], 1.2 * levine[:2] + 3, LEVINE)) == []


def test_repeated_rows_are_no_further_evidence(people):
    repeated = people.iloc[np.arange(200) % 11].reset_index(drop=True)
    column = np.random.default_rng(0).normal(50, 10, 11)[np.arange(200) % 11]
    result = verify(repeated, column, LEVINE)
    assert result.causes == []
    assert result.formula is None
