"""Imputation by low-rank completion."""

import numpy as np
import pandas as pd
import pytest
from helpers import PANEL, same
from sklearn.decomposition import PCA

from bacalc_bench import get_method, load_model
from bacalc_bench.data.impute.components import PRIOR_PEOPLE
from bacalc_bench.data.impute.low_rank import LowRank
from bacalc_bench.support.normal_scores import rescaled

# People by markers: a usual panel, more markers than people, and a wide panel of many people.
SHAPES = [(600, 20), (60, 300), (300, 120)]


def three_factors(people, markers, noise=0.3):
    random = np.random.default_rng(people)
    shared = random.standard_normal((people, 3)) @ random.standard_normal((3, markers))
    return shared + noise * random.standard_normal((people, markers))


def with_hidden(x, share=0.2):
    return np.where(np.random.default_rng(1).random(x.shape) < share, np.nan, x)


def share_of_medians_error(x, shown):
    hidden = np.isnan(shown) & ~np.isnan(x)
    sd = np.nanstd(x, axis=0)
    error = np.abs(LowRank.fit(shown).fill(shown) - x) / sd
    error_of_median = np.abs(np.nanmedian(shown, axis=0) - x) / sd
    return error[hidden].mean() / error_of_median[hidden].mean()


def test_on_complete_rows_the_covariance_is_that_of_scikit_learns_probabilistic_pca():
    x = three_factors(600, 20)
    fit = LowRank.fit(x)
    pca = PCA(fit.loadings.shape[1]).fit(rescaled(x, fit.quantiles, fit.scores))
    expected = (599 * pca.get_covariance() + PRIOR_PEOPLE * np.eye(20)) / (600 + PRIOR_PEOPLE)
    same(fit.loadings @ fit.loadings.T + fit.noise * np.eye(20), expected)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_gap_gets_the_conditional_mean_of_a_normal_distribution(shape):
    shown = with_hidden(three_factors(*shape))
    fit = LowRank.fit(shown)
    covariance = fit.loadings @ fit.loadings.T + fit.noise * np.eye(shape[1])
    expected = rescaled(shown[:20], fit.quantiles, fit.scores)
    for row in expected:
        gap = np.isnan(row)
        per_marker = np.linalg.solve(covariance[~gap][:, ~gap], (row - fit.mean)[~gap])
        row[gap] = fit.mean[gap] + covariance[gap][:, ~gap] @ per_marker
    gaps = np.isnan(shown[:20])
    same(fit.fill(shown[:20])[gaps], rescaled(expected, fit.scores, fit.quantiles)[gaps])


def test_a_correlation_is_recovered_though_half_of_one_marker_is_missing():
    x = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 20_000)
    x[::2, 1] = np.nan
    fit = LowRank.fit(x)
    assert (fit.loadings @ fit.loadings.T)[0, 1] == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("share", [0.2, 0.6])
def test_shared_factors_are_found(shape, share):
    x = three_factors(*shape)
    assert share_of_medians_error(x, with_hidden(x, share)) < 0.4


@pytest.mark.parametrize("shape", [*SHAPES, (100, 2), (100, 1)])
@pytest.mark.parametrize("share", [0.2, 0.6])
def test_among_unrelated_markers_it_does_no_harm(shape, share):
    x = np.random.default_rng(0).lognormal(size=shape)
    assert share_of_medians_error(x, with_hidden(x, share)) < 1.03


def test_with_more_markers_than_people_order_and_units_do_not_matter():
    shown = with_hidden(three_factors(60, 300))
    turned = np.flip(-88.4 * shown + 273)
    same((np.flip(LowRank.fit(turned).fill(turned)) - 273) / -88.4, LowRank.fit(shown).fill(shown), 1e-7)


def test_a_filled_value_lies_within_the_training_values_whatever_the_others_are():
    x = np.exp(three_factors(600, 20))
    absurd = with_hidden(np.random.default_rng(0).choice([-1e200, 0, 1e200], (200, 20)))
    filled = np.where(np.isnan(absurd), LowRank.fit(x).fill(absurd), x.mean(axis=0))
    assert ((x.min(axis=0) <= filled) & (filled <= x.max(axis=0))).all()


def test_one_persons_extreme_value_is_never_filled_in_for_another():
    x = np.exp(three_factors(200, 6, noise=0.05) / 4)
    x[0, 0] = 1e6
    others = x[1:].copy()
    others[:, 0] = np.nan
    assert LowRank.fit(x).fill(others)[:, 0].max() <= x[1:, 0].max()


@pytest.mark.parametrize("people", [1, 2, 3, 50])
def test_constant_and_repeated_markers_and_empty_rows(people):
    x = three_factors(people, 3)
    x = np.column_stack([x, x[:, 0], np.full(people, 7.0)])
    filled = LowRank.fit(x).fill(np.full((1, 5), np.nan))
    assert np.isfinite(filled).all()
    assert filled[0, 4] == 7


@pytest.mark.parametrize("markers", [PANEL, PANEL[:1]])
def test_a_saved_model_fills_alike(demo, tmp_path, markers):
    model = get_method("pca-dubina", markers=markers, impute="lowrank", by="sex", max_missing=1).fit(demo)
    model.save(tmp_path / "model.json")
    assert load_model(tmp_path / "model.json").details(demo).equals(model.details(demo))


def test_on_the_labs_of_nhanes_it_errs_much_less_than_the_median(data_file):
    names = pd.read_csv(data_file("../expected/nhanes_labs_columns.csv"))["column"]
    labs = pd.read_csv(data_file("../expected/nhanes_labs.csv.gz"), usecols=names).to_numpy(float)[::10]
    assert share_of_medians_error(labs, with_hidden(labs)) < 0.6
