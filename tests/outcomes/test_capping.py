import numpy as np
import pytest
from helpers import same
from hypothesis import given
from hypothesis import strategies as st

from bacalc_bench import InputError
from bacalc_bench.outcomes.capping import Limits, cap_extremes

AGE = np.random.default_rng(0).uniform(20, 80, 1000)


def heavy_tailed(seed=1):
    return 0.2 * AGE + 4 * np.random.default_rng(seed).standard_t(2, len(AGE))


def test_the_capped_score_against_r(r):
    values = heavy_tailed()
    expected = r(
        """function(score, age) { line <- lm(score ~ age); e <- resid(line)
        low <- min(median(e) - 5 * mad(e), quantile(e, 0.01)); high <- max(median(e) + 5 * mad(e), quantile(e, 0.99))
        unname(fitted(line) + pmin(pmax(e, low), high)) }""",
        values,
        AGE,
    )
    capped = cap_extremes(values, AGE)
    same(capped.values, expected)
    assert capped.people_capped == np.count_nonzero(np.abs(expected - values) > 1e-9) > 0


def test_a_lumpy_score_survives():
    count = np.random.default_rng(0).poisson(0.2, len(AGE)).astype(float)
    capped = cap_extremes(count, AGE)
    assert capped.people_capped <= 20
    assert np.corrcoef(capped.values, count)[0, 1] > 0.98


def test_an_infinite_score_is_capped_like_the_highest_finite_one():
    values = heavy_tailed()
    highest = np.concatenate([[values[2:].max(), values[2:].min()], values[2:]])
    infinite = np.concatenate([[np.inf, -np.inf], values[2:]])
    same(cap_extremes(infinite, AGE).values, cap_extremes(highest, AGE).values)


def test_without_a_finite_score_there_are_no_limits():
    with pytest.raises(InputError, match="finite"):
        Limits.of(np.full(3, np.inf), AGE[:3])


@pytest.mark.parametrize("wild", [1e6, -1e9, 1e14])
def test_one_wild_score_does_not_widen_its_own_limits(wild):
    values = np.random.default_rng(2).normal(size=len(AGE))
    values[np.argmax(AGE)] = wild
    capped = cap_extremes(values, AGE)
    assert capped.people_capped == 1
    assert np.abs(capped.values).max() < 6


def test_rounding_error_is_not_counted_as_extreme():
    assert cap_extremes(0.1 * AGE + 0.3, AGE).people_capped == 0


def test_other_people_are_held_to_the_limits_of_the_training_people():
    limits = Limits.of(heavy_tailed(), AGE)
    capped = limits.apply(np.array([1e4, 10, np.nan]), np.full(3, 50.0))
    same(capped.values, [limits.intercept + 50 * limits.slope + limits.high, 10, np.nan])
    assert capped.changed.tolist() == [True, False, False]


@given(st.integers(0, 1000), st.sampled_from([-3.0, 0.01, 12.0]), st.floats(-2, 2))
def test_neither_the_unit_nor_a_slope_on_age_changes_who_is_capped(seed, scale, slope):
    values = heavy_tailed(seed)
    capped = cap_extremes(values, AGE)
    moved = cap_extremes(scale * values + slope * AGE, AGE)
    same(moved.values, scale * capped.values + slope * AGE, 1e-7)
    assert moved.people_capped == capped.people_capped


@pytest.mark.parametrize("people_with_yes", [4, 15])
def test_a_score_of_yes_and_no_is_never_capped(people_with_yes):
    flag = (np.arange(len(AGE)) < people_with_yes).astype(float)
    assert cap_extremes(flag, AGE).people_capped == 0
