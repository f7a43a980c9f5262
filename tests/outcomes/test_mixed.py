"""The mixed model, held to R, to algebra and to simulations with known rates."""

import numpy as np
import pandas as pd
import pytest
from helpers import same

from bacalc_bench import InputError
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.mixed import fit_mixed

IN_LME4 = """function(d) {
  control <- lme4::lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-11), check.conv.singular = "ignore")
  m <- lme4::lmer(y ~ t + (t | person), d, control = control)
  list(fixed = unname(lme4::fixef(m)), se = sqrt(vcov(m)[2, 2]), sds = as.data.frame(lme4::VarCorr(m))$sdcor,
       slopes = coef(m)$person$t, intercepts = coef(m)$person[[1]], singular = lme4::isSingular(m)) }"""


def drawn(people=150, visits=4, rate_sd=0.6, noise=2.0, seed=0, kept=0.75, jitter=1.0):
    """Visits about two years apart, of which some are missed, so that some people are seen once."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(people), visits)
    scheduled = np.tile(2.0 * np.arange(visits), people)
    t = scheduled + jitter * random.random(len(person))
    rate = random.normal(1, rate_sd, people)[person]
    y = random.normal(50, 10, people)[person] + rate * t + random.normal(0, noise, len(person))
    table = pd.DataFrame({"person": person, "t": t, "y": y, "rate": rate})
    return table[(scheduled == 0) | (random.random(len(table)) < kept)]


def fit(table, design=None):
    return fit_mixed(table["person"].to_numpy(), table["t"].to_numpy(), table["y"].to_numpy(), design)


@pytest.mark.parametrize(("rate_sd", "seed"), [(0.6, 0), (3, 1), (0, 2), (0, 3), (0, 4)])
def test_against_lme4(r, rate_sd, seed):
    table = drawn(rate_sd=rate_sd, seed=seed)
    expected = r(IN_LME4, table)
    ours = fit(table)
    same([ours.intercept, ours.slope], expected["fixed"], 1e-5)
    same(ours.slope_error, expected["se"], 1e-5)
    same([ours.intercept_sd, ours.slope_sd, ours.correlation, ours.residual_sd], expected["sds"], 1e-4)
    same(ours.slopes, expected["slopes"], 1e-4)
    same(ours.values_at(0), expected["intercepts"], 1e-4)
    assert ours.is_singular == bool(np.all(expected["singular"]))


def test_the_errors_of_slopes_are_those_of_hendersons_equations():
    table = drawn(people=20, rate_sd=1.5)
    ours = fit(table)
    fixed = np.column_stack([np.ones(len(table)), table["t"]])
    is_own = table["person"].to_numpy()[:, None] == np.arange(20)
    terms = np.hstack([fixed, (is_own[:, :, None] * fixed[:, None, :]).reshape(len(table), -1)])
    precision = terms.T @ terms / ours.residual_sd**2
    precision[2:, 2:] += np.kron(np.eye(20), np.linalg.inv(ours.covariance))
    errors = np.linalg.inv(precision)
    same(ours.slope_errors**2, errors[1, 1] + np.diag(errors)[3::2] + 2 * errors[1, 3::2], 1e-8)


def test_units_and_the_order_of_rows_change_nothing():
    table = drawn()
    changed = table.assign(t=table["t"] * 365.25 + 15_000, y=table["y"] * -1e-4).sample(frac=1, random_state=0)
    same(fit(changed).slopes * 365.25 * -1e4, fit(table).slopes, 1e-5)


def test_a_weight_counts_like_copies_of_a_person():
    table = drawn(people=3000)
    fast = table[table["rate"] > 1]
    copies = fast.assign(person=3000 + pd.factorize(fast["person"])[0])
    weights = 1.0 + (table.groupby("person")["rate"].first().to_numpy() > 1)
    weighted = fit(table, Design(weights))
    copied = fit(pd.concat([table, copies]))
    # REML's correction for the two fixed terms counts for a little more among fewer people.
    same([weighted.slope, weighted.slope_sd], [copied.slope, copied.slope_sd], 2e-4)


def test_with_two_visits_the_mean_rate_is_a_paired_t_test():
    table = drawn(visits=2, kept=1, jitter=0)
    rates = table.groupby("person")["y"].diff().dropna() / 2
    ours = fit(table)
    assert not ours.has_slopes
    same([ours.slope, ours.slope_error], [rates.mean(), rates.sem()])
    same(ours.seen_slopes, rates)


def test_under_a_design_the_mean_rate_of_shared_visits_is_svymeans(r):
    table = drawn(kept=1, jitter=0)
    people = pd.DataFrame({"w": 1.0 + np.arange(150) % 5, "psu": np.arange(150) % 12})
    ours = fit(table, Design(people["w"].to_numpy(), people["psu"].to_numpy(), np.arange(12) // 3))
    expected = r(
        """function(d) { m <- survey::svymean(~rate, survey::svydesign(~psu, strata = ~stratum, weights = ~w, data = d))
        unname(c(coef(m), survey::SE(m))) }""",
        people.assign(stratum=people["psu"] // 3, rate=ours.seen_slopes),
    )
    same([ours.slope, ours.slope_error], expected, 1e-7)


def test_intervals_cover_the_spread_and_peoples_rates():
    spreads_covered = []
    rates_covered = []
    for seed in range(100):
        table = drawn(seed=seed)
        ours = fit(table)
        spread = ours.slope_spread()
        spreads_covered.append(spread.low < 0.6 < spread.high)
        true_rates = table.groupby("person")["rate"].first()
        rates_covered.append(np.mean(np.abs(ours.slopes - true_rates) < 1.96 * ours.slope_errors))
    assert 0.9 <= np.mean(spreads_covered) < 1
    assert 0.93 < np.mean(rates_covered) < 0.97


@pytest.mark.parametrize("noise", [1e-3, 100])
@pytest.mark.parametrize("rate_sd", [0, 30])
def test_it_converges_whatever_the_ratio_of_signal_to_noise(noise, rate_sd):
    ours = fit(drawn(rate_sd=rate_sd, noise=noise))
    spread = ours.slope_spread()
    assert ours.residual_sd == pytest.approx(noise, rel=0.15)
    assert spread.low <= rate_sd <= spread.high


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[table["person"] < 4], "it takes 5"),
        (lambda table: table.assign(y=table["person"] / 7), "measured only once"),
        (lambda table: table.assign(y=table["rate"] * table["t"]), "straight line"),
        (lambda table: table.assign(t=1.0), "no time passes"),
    ],
)
def test_what_cannot_be_modelled_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        fit(change(drawn()))
