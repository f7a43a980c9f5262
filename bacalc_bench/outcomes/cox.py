"""Cox's model with Efron's ties, weights and design-based errors.

Written here because lifelines' robust errors ignore ties, it has no strata and PSUs, and at biobank size it is
slower than R. The tests hold it to R's coxph, svycoxph and cox.zph, and to lifelines.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.risk_sets import RiskSets
from bacalc_bench.support.arrays import Floats, Mask, dependent_columns
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.optimise import LAST_STEP, maximise
from bacalc_bench.support.words import listed

# Arrays of this many people stay in the processor's cache, and in memory that is used again.
PEOPLE_PER_BATCH = 32_768
# The ridge penalty for each event that keeps a coefficient finite. It moves the other coefficients by about as much.
RESTRAINT = 1e-9
# The likelihood is so flat in such a coefficient that rounding error keeps its steps from getting as small as others.
LAST_RESTRAINED_STEP = 1e-4


class PartialLikelihood:
    """The parts of the partial likelihood at one value of the coefficients.

    `covariates` has a row for each term and a column for each person of the risk sets. Where a method takes a
    `time_factor`, each death's contribution is multiplied by it, as for a term's interaction with time.
    """

    def __init__(self, risk_sets: RiskSets, covariates: Floats, coefficients: Floats) -> None:
        self.risk_sets = risk_sets
        self.covariates = covariates
        # For each person.
        self.risk = coefficients @ covariates
        np.exp(self.risk, out=self.risk)
        self.risk *= risk_sets.weights
        # For each death.
        self.total_risk = risk_sets.efron_sums(self.risk)
        self.risk_set_means = np.empty((len(covariates), len(self.total_risk)))
        terms_per_batch = max(PEOPLE_PER_BATCH // len(self.risk), 1)
        for first in range(0, len(covariates), terms_per_batch):
            batch = slice(first, first + terms_per_batch)
            self.risk_set_means[batch] = risk_sets.efron_sums(covariates[batch] * self.risk) / self.total_risk
        self.baseline_hazard = risk_sets.death_weights / self.total_risk

    def information(self, time_factor: Floats | float = 1.0) -> Floats:
        """The covariates' covariance within each death's risk set, summed over the deaths."""
        expected_events = self.risk_sets.accumulated(self.baseline_hazard * time_factor)
        expected_events *= self.risk
        mean_products = _weighted_products(self.covariates, expected_events)
        products_of_means = _weighted_products(self.risk_set_means, self.risk_sets.death_weights * time_factor)
        return mean_products - products_of_means

    def schoenfeld_residuals(self) -> Floats:
        """For each death, the person's covariates less the mean of the risk set, times the person's weight."""
        deaths = self.risk_sets.deaths
        expected = self.risk_sets.mean_of_tied(self.risk_set_means)
        return (self.covariates[:, deaths] - expected) * self.risk_sets.weights[deaths]

    def score_residuals(self, time_factor: Floats | float = 1.0) -> Floats:
        """Each person's weighted contribution to the gradient, from being at risk and from dying."""
        hazard = self.baseline_hazard * time_factor
        residuals = self.risk * self.risk_sets.accumulated(hazard * self.risk_set_means)
        residuals -= self.covariates * (self.risk * self.risk_sets.accumulated(hazard))
        residuals[:, self.risk_sets.deaths] += self.schoenfeld_residuals() * time_factor
        return residuals


def _weighted_products(terms: Floats, weights: Floats) -> Floats:
    """For each pair of terms, the weighted sum of their products."""
    products = np.zeros((len(terms), len(terms)))
    for start in range(0, len(weights), PEOPLE_PER_BATCH):
        batch = slice(start, start + PEOPLE_PER_BATCH)
        products += (terms[:, batch] * weights[batch]) @ terms[:, batch].T
    return products


@dataclass(frozen=True)
class CoxFit:
    """A fitted Cox model. The coefficients are log hazard ratios per unit of each term, in the order of `names`.

    `centre` holds the terms' means, at which the linear predictor is 0. `likelihood` is of the standardised terms.
    `model_errors` are the standard errors if the model is true, and a design's weights do no more than cost precision.
    """

    names: list[str]
    coefficients: Floats
    covariance: Floats
    model_errors: Floats
    log_likelihood: float
    people: int
    events: int
    centre: Floats
    design: Design | None
    likelihood: PartialLikelihood

    @property
    def errors(self) -> Floats:
        """The standard errors of the coefficients."""
        return np.sqrt(np.diag(self.covariance))

    @property
    def by_name(self) -> dict[str, float]:
        """The coefficients by their terms' names, as a similar model takes them for its start."""
        return dict(zip(self.names, self.coefficients.tolist(), strict=True))

    @property
    def aic(self) -> float:
        """Akaike's criterion. It is NaN under a design, whose pseudo-likelihood has no ordinary AIC."""
        if self.design is not None:
            return np.nan
        return 2 * len(self.names) - 2 * self.log_likelihood

    def linear_predictor(self, columns: Mapping[str, Floats]) -> Floats:
        """Each person's log hazard ratio against someone with the mean of every term."""
        predictor = np.zeros(len(columns[self.names[0]]))
        for name, coefficient, mean in zip(self.names, self.coefficients, self.centre, strict=True):
            predictor += coefficient * (columns[name] - mean)
        return predictor

    def cumulative_hazard(self, at: Floats) -> Floats:
        """The hazard up to each of the times `at`, of someone with the mean of every term."""
        return self.likelihood.risk_sets.cumulative_until(self.likelihood.baseline_hazard, at)

    def risk(self, columns: Mapping[str, Floats], horizon: float) -> Floats:
        """Each person's probability of the event by `horizon`, if no other event competes with it."""
        (cumulative_hazard,) = self.cumulative_hazard(np.array([horizon]))
        return -np.expm1(-cumulative_hazard * np.exp(self.linear_predictor(columns)))

    def proportional_hazards_p(self, position: int = 0) -> float:
        """Test the term at `position` for an interaction with Kaplan-Meier time, by the score test of R's cox.zph.

        Under a design, the score's variance is design-based.
        """
        likelihood = self.likelihood
        risk_sets = likelihood.risk_sets
        if len(risk_sets.times) < 3:
            return np.nan
        time_factor = _kaplan_meier_time(risk_sets)
        score = likelihood.schoenfeld_residuals()[position] @ time_factor
        # The part of the score that the fitted terms account for is taken out of its variance.
        cross_information = likelihood.information(time_factor)[position]
        projection = np.linalg.solve(likelihood.information(), cross_information)
        if self.design is None:
            own_information = likelihood.information(time_factor**2)[position, position]
            variance = own_information - cross_information @ projection
        else:
            influence = likelihood.score_residuals(time_factor)[position] - projection @ likelihood.score_residuals()
            variance = self.design.take(risk_sets.rows).covariance(influence[np.newaxis])[0, 0]
        if variance > 0:
            return float(special.chdtrc(1, score**2 / variance))
        return np.nan


def _kaplan_meier_time(risk_sets: RiskSets) -> Floats:
    """For each death, the unweighted share of people dead just before it, centred: cox.zph's scale of time."""
    at_risk = risk_sets.at_risk(np.ones(len(risk_sets.rows)))
    survival = np.cumprod(1 - risk_sets.tied / at_risk)
    survival_before = np.concatenate([[1], survival[:-1]])
    dead_before = risk_sets.for_each_death(1 - survival_before)
    return dead_before - dead_before.mean()


class _Standardised(NamedTuple):
    """The terms as rows with mean 0 and SD 1, and the means and SDs that they had."""

    values: Floats
    means: Floats
    sds: Floats


def _standardise(columns: Mapping[str, Floats], risk_sets: RiskSets) -> _Standardised:
    """Standardise the terms among the people at risk, and refuse terms whose effect cannot be estimated."""
    values = np.empty((len(columns), len(risk_sets.rows)))
    for position, column in enumerate(columns.values()):
        values[position] = column[risk_sets.selection]
    means = values.mean(axis=1)
    magnitudes = np.maximum(values.max(axis=1), -values.min(axis=1))
    values -= means[:, np.newaxis]
    covariance = values @ values.T / values.shape[1]
    only_rounding_error = np.diag(covariance) <= 1e-24 * magnitudes**2
    covariance[only_rounding_error] = 0
    faulty = dependent_columns(covariance, list(columns))
    if faulty:
        fault = "is constant" if len(faulty) == 1 else "are constant, or determine one another,"
        raise InputError(f"{listed(faulty)} {fault} among these people.")
    sds = np.sqrt(np.diag(covariance))
    values /= sds[:, np.newaxis]
    return _Standardised(values, means, sds)


class _Objective:
    """The log partial likelihood with its gradient and information. It keeps the parts of its latest call.

    The coefficients that are `restrained` get a ridge penalty.
    """

    latest: PartialLikelihood

    def __init__(self, risk_sets: RiskSets, covariates: Floats, restrained: Mask) -> None:
        self.risk_sets = risk_sets
        self.covariates = covariates
        self.sum_over_deaths = covariates.take(risk_sets.deaths, axis=1) @ risk_sets.weights[risk_sets.deaths]
        self.penalty = np.where(restrained, RESTRAINT * risk_sets.death_weights.sum(), 0)

    def __call__(self, coefficients: Floats) -> tuple[float, Floats, Floats]:
        self.latest = PartialLikelihood(self.risk_sets, self.covariates, coefficients)
        death_weights = self.risk_sets.death_weights
        log_likelihood = self.sum_over_deaths @ coefficients - death_weights @ np.log(self.latest.total_risk)
        gradient = self.sum_over_deaths - self.latest.risk_set_means @ death_weights
        log_likelihood -= self.penalty @ coefficients**2 / 2
        gradient -= self.penalty * coefficients
        return float(log_likelihood), gradient, self.latest.information() + np.diag(self.penalty)


def fit_cox(columns: Mapping[str, Floats], time: Floats, event: Floats, design: Design | None = None) -> CoxFit:
    """Fit Cox's model to people without missing values. With a design, the errors are design-based."""
    return fit_to_risk_sets(columns, RiskSets(time, event, None if design is None else design.weights), design)


def fit_to_risk_sets(
    columns: Mapping[str, Floats],
    risk_sets: RiskSets,
    design: Design | None,
    start: Mapping[str, float] | None = None,
    restrained: Collection[str] = (),
) -> CoxFit:
    """The same, with risk sets that many models of the same people share.

    `start` has guesses at coefficients by name. Good ones save steps, and the result is the same. The terms that are
    `restrained` may have an infinite coefficient. They get a large one instead, which leaves the others at their limit.
    """
    if not columns:
        raise InputError("no covariate differs between these people.")
    terms = _standardise(columns, risk_sets)
    is_restrained = np.array([name in restrained for name in columns])
    objective = _Objective(risk_sets, terms.values, is_restrained)
    last_step = np.where(is_restrained, LAST_RESTRAINED_STEP, LAST_STEP)
    guesses = np.array([start.get(name, 0.0) if start else 0.0 for name in columns])
    try:
        maximum = maximise(objective, start=guesses * terms.sds, what="the Cox model", last_step=last_step)
    except InputError:
        if not start:
            raise
        # A capped score's coefficient makes the hazard of a wild plain score overflow.
        return fit_to_risk_sets(columns, risk_sets, design, restrained=restrained)

    covariance = np.linalg.inv(maximum.information)
    event_weights = risk_sets.weights[risk_sets.deaths]
    model_variances = np.diag(covariance) * np.average(event_weights, weights=event_weights)
    if design is not None:
        influence = covariance @ objective.latest.score_residuals()
        covariance = design.take(risk_sets.rows).covariance(influence)
    return CoxFit(
        names=list(columns),
        coefficients=maximum.parameters / terms.sds,
        covariance=covariance / np.outer(terms.sds, terms.sds),
        model_errors=np.sqrt(model_variances) / terms.sds,
        log_likelihood=maximum.value,
        people=risk_sets.people,
        events=len(risk_sets.deaths),
        centre=terms.means,
        design=design,
        likelihood=objective.latest,
    )
