import numpy as np
from helpers import same
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm, rankdata

from bacalc_bench.support.normal_scores import lower_shares, normal_scale

SHARES = lower_shares(farthest=3, steps=6)


def test_values_that_many_share_get_the_normal_score_of_their_middle_rank():
    values = np.random.default_rng(0).poisson(6, 500).astype(float)
    scale = normal_scale(values, SHARES)
    expected = norm.ppf((rankdata(values) - 0.5) / len(values))
    at_quantile = np.isin(values, scale.quantiles)
    same(np.interp(values, *scale)[at_quantile], expected[at_quantile])


def test_the_largest_value_has_no_say():
    values = np.random.default_rng(0).normal(size=50)
    wild = np.where(values == values.max(), 1e9, values)
    same(normal_scale(wild, SHARES), normal_scale(values, SHARES), 0)


@given(st.lists(st.integers(-20, 20), min_size=1, max_size=60))
def test_the_scale_rises_and_turns_with_the_markers_sign(numbers):
    values = np.array([*numbers, np.nan])
    scale = normal_scale(values, SHARES)
    assert (np.diff(scale) >= 0).all()
    same(normal_scale(-values, SHARES), -np.array(scale)[:, ::-1])
