"""The generator of synthetic cohorts."""

import pytest
from helpers import same

from bacalc_bench import InputError, Scenario, get_method, simulate_cohort
from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.data.cohorts.synthetic import DEMO, DEMO_SEED


def test_the_demo_comes_from_the_generator(demo):
    drawn = simulate_cohort(DEMO, DEMO_SEED)
    assert list(demo.columns) == list(drawn.columns)
    same(demo.astype(float), drawn)


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(people=200_000),
        Scenario(people=20_000, aging_sd=20, curvature=5, correlation=0.99, mortality=100, follow_up_years=100),
        Scenario(people=20_000, aging_sd=20, curvature=5, ages="skewed", missing=0.5, mechanism="value"),
        Scenario(people=50, markers=1000, aging_sd=0.1, mortality=0, follow_up_years=0.1),
    ],
)
def test_every_value_is_one_that_a_living_person_can_have(scenario):
    people = simulate_cohort(scenario)
    for name, unit in people.attrs["units"].items():
        assert not catalogue()[name].impossible(people[name].to_numpy(), unit).any(), name


def test_a_trial_has_its_effect_on_true_age_and_on_the_clock():
    people = simulate_cohort(Scenario(people=20_000, visits=3, arms=2, effect=-2, mortality=0))
    first = people.groupby("id")[["true_age", "clock"]].transform("first")
    years = people["month"] / 12
    treated = (people["arm"] == "treatment") & (years > 0)
    same(people["true_age"] - first["true_age"] - people["true_rate"] * years, -2 * treated, 2e-3)
    change = (people["clock"] - first["clock"])[years == 2].groupby(people["arm"]).mean()
    assert change["treatment"] - change["control"] == pytest.approx(-2, abs=0.2)


def test_those_who_seem_oldest_regress_to_the_mean():
    people = simulate_cohort(Scenario(people=5000, visits=2, enrol_oldest=0.2, mortality=0))
    acceleration = (people["clock"] - people["age"]).groupby(people["month"]).mean()
    assert people["id"].nunique() == 5000
    assert acceleration[12] / acceleration[0] == pytest.approx(7**2 / (7**2 + 3**2), abs=0.02)


def test_people_drop_out_for_good():
    people = simulate_cohort(Scenario(people=10_000, visits=3, dropout=0.2, mortality=0))
    same(people["month"].value_counts().sort_index() / 10_000, [1, 0.8, 0.64], 0.015)
    same(people.groupby("id").cumcount() * 12, people["month"])


def test_nobody_comes_after_their_follow_up_ends():
    people = simulate_cohort(Scenario(visits=6, visit_years=2, rate_sd=2, mortality=20, follow_up_years=1))
    assert people["death"].mean() > 0.2
    assert (people["month"] <= people["time"]).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"arms": 2}, "Set visits"), ({"visits": 2, "effect": 1}, "Set arms"), ({"visits": 50}, "span 49 years")],
)
def test_a_scenario_that_contradicts_itself_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        Scenario(**keys)


def test_a_bent_marker_is_not_refused_as_a_slip_of_units():
    scenario = Scenario(curvature=2)
    for seed in range(10):
        sample = get_method("kdm", markers=scenario.panel).read(simulate_cohort(scenario, seed), training=True)
        assert sample.complete
