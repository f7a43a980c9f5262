"""The elimination, against scikit-learn's ridge regression."""

import numpy as np
import pytest
from helpers import same
from sklearn.linear_model import Ridge

from bacalc_bench.methods.stack.ridge import PENALTIES, eliminate, panel_sizes


@pytest.mark.parametrize("markers", [12, 200])
def test_a_step_is_a_ridge_regression_on_the_better_half_weighted_by_the_fit_before(markers):
    random = np.random.default_rng(0)
    x = random.normal(size=(40, markers))
    age = 50 + 5 * x[:, 0] + random.normal(size=40)
    (step,) = eliminate(x.copy(), age, [markers // 2])

    importance = np.abs(Ridge(alpha=PENALTIES[0] * markers).fit(x, age).coef_)
    kept = np.argsort(-importance)[: markers // 2]
    stretch = np.sqrt(importance[kept] / importance[kept].sum())
    assert step.markers.tolist() == kept.tolist()
    for position, penalty in enumerate(PENALTIES):
        expected = Ridge(alpha=penalty).fit(x[:, kept] * stretch, age)
        same(step.slopes[:, position], expected.coef_ * stretch)
        same(step.intercepts[position], expected.intercept_)


def test_all_markers_are_tried_together_only_if_the_people_outnumber_them():
    assert panel_sizes(markers=10, people=50) == [10, 5, 3, 2, 1]
    assert panel_sizes(markers=10, people=8) == [5, 3, 2, 1]
