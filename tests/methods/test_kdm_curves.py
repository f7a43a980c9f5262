"""Smooth curves on age."""

import numpy as np
import pytest
from helpers import same

from bacalc_bench.methods.kdm_spline.curves import fit_curves, knots_for


def curves_of(x, age, weights=None, **options):
    weights = np.ones(len(age)) if weights is None else weights
    return fit_curves(x, age, weights, knots_for(age), **options)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_a_straight_curve_is_the_weighted_least_squares_line_of_the_known_values(random):
    age = random.uniform(20, 80, 200)
    weights = random.uniform(0.2, 5, 200)
    values = np.sin(age / 10) + random.normal(size=200)
    values[:50] = np.nan
    line = np.polyfit(age[50:], values[50:], 1, w=np.sqrt(weights[50:]))
    same(curves_of(values[:, None], age, weights, straight=True).values[0], np.polyval(line, knots_for(age)))


@pytest.mark.parametrize(
    "shape",
    [lambda age: (age - 50) ** 2 / 400, lambda age: np.tanh((age - 50) / 5), lambda age: 3 * np.exp((20 - age) / 6)],
)
def test_a_known_shape_is_recovered(random, shape):
    age = random.uniform(20, 80, 20_000)
    curve = curves_of((shape(age) + random.normal(size=len(age)))[:, None], age).values[0]
    assert np.sqrt(np.mean((curve - shape(knots_for(age))) ** 2)) < 0.05


def test_straight_markers_stay_nearly_straight(random):
    age = random.uniform(20, 80, 300)
    assert curves_of(age[:, None] / 30 + random.normal(size=(300, 20)), age).degrees.mean() < 1.15


def test_people_of_two_ages_show_no_bend(random):
    age = np.repeat([25.0, 70.0], 100)
    same(curves_of(age[:, None] + random.normal(size=(200, 2)), age).degrees, [1, 1])


def test_the_scale_of_the_weights_does_not_matter(random):
    age = random.uniform(20, 80, 300)
    weights = random.uniform(0.2, 5, 300)
    x = ((age - 50) ** 2 / 900 + random.normal(size=300))[:, None]
    same(curves_of(x, age, 30_000 * weights).values, curves_of(x, age, weights).values)
