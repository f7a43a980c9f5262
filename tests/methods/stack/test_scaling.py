"""Normal scores."""

import numpy as np
from helpers import same
from scipy.stats import norm

from bacalc_bench.methods.stack.scaling import NORMAL_SCORES, Scaling


def scaled(values):
    x = values[:, None]
    return Scaling.fit(x, np.array([0])).apply(x)[:, 0]


def test_the_quantiles_are_numpys():
    x = np.random.default_rng(0).lognormal(size=(101, 1))
    same(Scaling.fit(x, np.array([0])).quantiles, np.quantile(x, norm.cdf(NORMAL_SCORES), axis=0).T)


def test_raw_intensities_come_out_like_their_logarithms():
    logs = np.random.default_rng(0).normal(size=500)
    assert np.corrcoef(scaled(np.exp(2 * logs + 12)), logs)[0, 1] > 0.99


def test_many_zeros_share_one_moderate_score_whichever_way_the_marker_points():
    values = np.maximum(np.random.default_rng(0).normal(size=500), 0)
    assert np.ptp(scaled(values)[values == 0]) == 0
    assert np.abs(scaled(values)).max() < 3
    same(scaled(-values), -scaled(values))


def test_constant_and_empty_columns_are_dropped():
    x = np.column_stack([np.ones(50), np.arange(50), np.full(50, np.nan)])
    assert Scaling.fit(x, np.arange(3)).columns.tolist() == [1]
