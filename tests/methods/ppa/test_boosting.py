"""The age-balanced objective, and the windows of ages."""

import numpy as np
import pytest
from helpers import same

from bacalc_bench.methods.age_means import age_windows
from bacalc_bench.methods.ppa.boosting import age_balanced


def test_the_objective_by_hand():
    # The ages' mean residuals are 3 and -1, so their weights are 3 / 2 and 1 / 2.
    age = np.repeat([30.0, 60], 20)
    residuals = np.repeat([4.0, 2, -1, -1], 10)
    gradient, _ = age_balanced(age)(age + residuals, None)
    same(gradient, residuals * np.repeat([1.5, 0.5], 20))


@pytest.mark.parametrize(("age", "youngest", "oldest"), [(43, 43, 43), (41, 40, 42), (50, 43, 57)])
def test_thin_ages_borrow_from_both_sides(age, youngest, oldest):
    years = np.repeat([40, 41, 42, 43, 50], repeats=[5, 10, 5, 30, 1])
    window = np.flatnonzero(age_windows(years)[age])
    assert window[0] == youngest
    assert window[-1] == oldest


def test_the_balanced_objective_steepens_the_slope(ml, small_ppa, training, unseen):
    complete = unseen.dropna()

    def slope_on_age(balanced):
        model = small_ppa(trees=200, depth=4, balanced=balanced).fit(training)
        slope, _ = np.polyfit(complete["age"], model.predict(complete), deg=1)
        return slope

    assert slope_on_age(balanced=True) > slope_on_age(balanced=False) + 0.02
