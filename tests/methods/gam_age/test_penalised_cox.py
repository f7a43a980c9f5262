"""The penalised fit, against the same terms written out as a matrix."""

import numpy as np
import pandas as pd
import pytest
from helpers import same
from planted_hazards import MARKERS, bowl_and_line, planted
from scipy.interpolate import CubicSpline

from bacalc_bench.methods.gam_age.penalised_cox import Likelihood, fit_penalised
from bacalc_bench.methods.gam_age.splines import BENDS, LEVELS, Knots, spline_terms
from bacalc_bench.methods.gam_age.terms import Terms
from bacalc_bench.outcomes.cox import PartialLikelihood
from bacalc_bench.outcomes.risk_sets import RiskSets


@pytest.fixture(scope="module")
def case():
    people = planted(bowl_and_line, 3000)
    x = people[MARKERS].to_numpy()
    risk_sets = RiskSets(people["time"].to_numpy(), people["death"].to_numpy(), people["weight"].to_numpy())
    side = np.where(people["sex"] == "male", 2, 0)
    decades = (people["age"].to_numpy() - 70) / 10
    terms = Terms(x, [Knots.of(values) for values in x.T], decades, side, risk_sets.rows)
    return people.iloc[risk_sets.rows], terms, risk_sets, fit_penalised(terms, risk_sets)


def test_looking_terms_up_equals_multiplying_by_their_matrix(case):
    people, terms, _, fit = case
    matrix = terms.matrix(slice(None))
    same(terms.linear_predictor(fit.coefficients), fit.coefficients @ matrix)
    same(terms.sums(people["weight"].to_numpy()), matrix @ people["weight"].to_numpy())


def test_the_information_by_periods_is_near_the_exact_one(case):
    _, terms, risk_sets, fit = case
    likelihood = Likelihood(terms, risk_sets)
    exact = PartialLikelihood(risk_sets, terms.matrix(slice(None)), fit.coefficients).information()
    ratios = np.linalg.eigvals(np.linalg.solve(exact, likelihood.information(likelihood.at(fit.coefficients))))
    same(ratios.real, 1, 0.1)


def test_at_its_own_penalties_it_is_the_ridge_fit_of_coxph(r, case):
    people, terms, _, fit = case
    # Scaled so, every coefficient has the same penalty, which is all that R's ridge() offers.
    scale = 1 / np.sqrt(fit.smoothness.penalties)
    table = pd.DataFrame(terms.matrix(slice(None)).T * scale).add_prefix("x")
    table[["time", "death", "weight"]] = people[["time", "death", "weight"]].to_numpy()
    code = """function(d) {
      library(survival)
      x <- as.matrix(d[grep("^x", names(d))])
      fit <- coxph(Surv(time, death) ~ ridge(x, theta = 1, scale = FALSE), d, weights = weight, robust = FALSE)
      list(coefficients = unname(coef(fit)), errors = unname(sqrt(diag(fit$var))))
    }"""
    in_r = r(code, table)
    errors = np.asarray(in_r["errors"]) * scale
    same((fit.coefficients - np.asarray(in_r["coefficients"]) * scale) / errors, 0, 0.01)
    same(np.sqrt(np.diag(fit.covariance)) / errors, 1, 0.05)


def test_the_sum_of_squared_coefficients_measures_roughness():
    second_derivatives = CubicSpline(LEVELS, spline_terms()[:, 1:], bc_type="natural")(LEVELS, 2)
    roughness = second_derivatives.T @ second_derivatives
    same(roughness / roughness[0, 0], np.eye(BENDS), 1e-3)
