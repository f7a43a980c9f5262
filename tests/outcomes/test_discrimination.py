import numpy as np
import pytest
from helpers import same
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from bacalc_bench.outcomes.design import standard_error
from bacalc_bench.outcomes.discrimination import auc, concordance

# Risk, time, event and weight, with many ties.
PERSON = st.tuples(st.integers(0, 5), st.integers(0, 12), st.booleans(), st.integers(1, 3))


def test_concordance_against_lifelines(survey):
    from lifelines.utils import concordance_index

    ours = concordance(survey.age.to_numpy(), survey.time.to_numpy(), survey.event.to_numpy())
    same(ours.value, concordance_index(survey.time, -survey.age, survey.event))


@pytest.mark.parametrize("weighted", [False, True])
def test_concordance_and_its_paired_error_against_r(r, survey, weighted):
    if not weighted:
        survey = survey.assign(w=1.0)
    values, covariance = r(
        """function(d) { k <- survival::concordance(survival::Surv(time, event) ~ x + age, d,
                                                    weights = w, reverse = TRUE)
        list(k$concordance, k$var) }""",
        survey,
    )
    time = survey.time.to_numpy()
    event = survey.event.to_numpy()
    of_x = concordance(survey.x.to_numpy(), time, event, survey.w.to_numpy())
    of_age = concordance(survey.age.to_numpy(), time, event, survey.w.to_numpy())
    same([of_x.value, of_age.value], values)
    contrast = np.array([1.0, -1.0])
    same(standard_error((of_x - of_age).influence, None) ** 2, contrast @ covariance @ contrast, 1e-12)


@given(st.lists(PERSON, min_size=2, max_size=40))
def test_concordance_against_every_pair(people):
    risk, time, event, weights = np.array(people, dtype=float).T
    left_earlier = time[:, None] < time
    tied_with_survivor = (time[:, None] == time) & (event == 0)
    comparable = (event[:, None] == 1) & (left_earlier | tied_with_survivor)
    assume(comparable.any())
    credit = (np.sign(risk[:, None] - risk) + 1) / 2
    expected = np.average(credit, weights=comparable * np.outer(weights, weights))
    same(concordance(risk, time, event, weights).value, expected)


def test_auc_recovers_the_uncensored_value_where_events_compete():
    random = np.random.default_rng(0)
    n = 40_000
    risk = random.normal(size=n)
    lifetime = random.exponential(np.exp(-1.5 * risk))
    is_own = random.uniform(size=n) < 0.4
    watched = random.exponential(1, n)
    cases = risk[is_own & (lifetime <= 1)]
    controls = risk[lifetime > 1]
    truth = stats.mannwhitneyu(cases, controls).statistic / len(cases) / len(controls)
    seen = lifetime < watched
    time = np.minimum(lifetime, watched)
    found = auc(risk, time, (seen & is_own).astype(float), horizon=1, competing=(seen & ~is_own).astype(float))
    assert abs(found.value - truth) < 2 * standard_error(found.influence, None) < 0.01


def test_auc_recovers_the_uncensored_value():
    random = np.random.default_rng(0)
    n = 40_000
    risk = random.normal(size=n)
    lifetime = random.exponential(np.exp(-risk))
    watched = random.exponential(1, n)
    dead = lifetime <= 1
    truth = stats.mannwhitneyu(risk[dead], risk[~dead]).statistic / dead.sum() / (~dead).sum()
    same(auc(risk, lifetime, np.ones(n), horizon=1).value, truth)
    censored = auc(risk, np.minimum(lifetime, watched), (lifetime < watched).astype(float), horizon=1)
    assert abs(censored.value - truth) < 2 * standard_error(censored.influence, None) < 0.01
