"""Weighing blocks, against the formulas and against integration."""

import numpy as np
import pytest
from helpers import same
from scipy.stats import norm

from bacalc_bench.methods.stack.block import Readings
from bacalc_bench.methods.stack.combining import AgeDistribution, Combiner, Evidence

AGES = AgeDistribution.of(np.random.default_rng(0).uniform(20, 80, 500))


def test_independent_blocks_are_weighed_by_their_precisions():
    combiner = Combiner(np.zeros(2), np.ones(2), np.diag([4.0, 16.0]), np.zeros(2))
    ages = np.array([[40, 60], [np.nan, 60], [np.nan, np.nan]])
    evidence = combiner.evidence(Readings(ages, np.zeros((3, 2))))
    same(evidence.precision, [1 / 4 + 1 / 16, 1 / 16, 0])
    same(evidence.signal, [40 / 4 + 60 / 16, 60 / 16, 0])


def test_the_score_is_the_mean_age_by_bayess_rule():
    years = np.linspace(-20, 130, 15_001)
    prior = norm.pdf(years[:, None], AGES.centres, AGES.width).sum(axis=1)
    expected = np.average(years, weights=prior * norm.pdf(75, years, 8))
    assert AGES.mean_given(Evidence(np.array([75 / 64]), np.array([1 / 64]))) == pytest.approx([expected], abs=1e-6)


def test_people_of_one_age_have_no_excess_on_average():
    readings = 72 + 8 * norm.ppf((np.arange(4000) + 0.5) / 4000)
    precision = np.full(4000, 1 / 64)
    scores = AGES.mean_given(Evidence(readings * precision, precision))
    assert AGES.excess(scores, precision, np.full(4000, 72.0)).mean() == pytest.approx(0, abs=0.01)
