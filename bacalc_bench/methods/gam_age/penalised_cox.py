"""Maximising the penalised partial likelihood, and choosing the penalties along the way.

Written here because no Python library chooses the smoothness of a Cox model's splines, and because a matrix of all
terms for all people would not fit in memory at biobank size.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import linalg

from bacalc_bench.methods.gam_age.smoothness import Smoothness
from bacalc_bench.methods.gam_age.terms import Terms
from bacalc_bench.outcomes.risk_sets import RiskSets
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

USUAL_LOG_HAZARD_PER_DECADE = 0.8
MOST_STEPS = 100
MOST_HALVINGS = 12
UPDATES_PER_STEP = 2
# The first approximation, made where only age counts, is too poor to choose penalties by. After the last of these
# steps, only the penalties of useless parts would still creep upwards, which hardly moves a score.
STEPS_THAT_UPDATE = range(1, 20)
# The search ends with a step that gains less log likelihood than this. Chance alone gives each coefficient 0.5.
LAST_GAIN = 0.005
# The information is the costly part, so it is kept until the log hazards have moved by this SD.
STALE_AFTER = 0.1
# Beside the highest. This keeps the sums finite where a step goes too far, and no real hazards lie so far apart.
LOWEST_LOG_HAZARD = -100
PERIODS = 32
# A batch of this many numbers stays in the processor's cache.
NUMBERS_PER_BATCH = 400_000
FEWEST_IN_A_BATCH = 512


@dataclass(frozen=True)
class PenalisedFit:
    """The coefficients with their Bayesian covariance, and the penalties that were chosen."""

    coefficients: Floats
    covariance: Floats
    smoothness: Smoothness


class Point(NamedTuple):
    """Coefficients, and what follows from them: each person's log hazard and risk, and each death's total risk."""

    coefficients: Floats
    log_hazard: Floats
    risk: Floats
    total_risk: Floats
    log_likelihood: float

    def penalised(self, penalties: Floats) -> float:
        return self.log_likelihood - float(penalties @ self.coefficients**2) / 2


class Likelihood:
    """The partial likelihood with Efron's ties. `terms` are those of the people of the risk sets, in their order."""

    def __init__(self, terms: Terms, risk_sets: RiskSets) -> None:
        self.terms = terms
        self.risk_sets = risk_sets
        self.observed = np.zeros(len(risk_sets.rows))
        self.observed[risk_sets.deaths] = risk_sets.weights[risk_sets.deaths]
        # Follow-up is cut into periods with about equally many deaths, each beginning at a time of death.
        deaths_before = np.cumsum(risk_sets.tied) - risk_sets.tied
        _, first_times = np.unique(deaths_before * PERIODS // len(risk_sets.deaths), return_index=True)
        people_before = np.cumsum(risk_sets.block_sizes) - risk_sets.block_sizes
        self.period_starts = people_before[first_times]

    def at(self, coefficients: Floats) -> Point:
        log_hazard = self.terms.linear_predictor(coefficients)
        log_hazard = np.maximum(log_hazard - log_hazard.max(), LOWEST_LOG_HAZARD)
        risk = np.exp(log_hazard) * self.risk_sets.weights
        total_risk = self.risk_sets.efron_sums(risk)
        value = self.observed @ log_hazard - self.risk_sets.death_weights @ np.log(total_risk)
        return Point(coefficients, log_hazard, risk, total_risk, float(value))

    def gradient(self, point: Point) -> Floats:
        expected = point.risk * self.risk_sets.accumulated(self.risk_sets.death_weights / point.total_risk)
        return self.terms.sums(self.observed - expected)

    def information(self, point: Point) -> Floats:
        """The terms' covariance in each period's risk set, times its deaths, summed over the periods.

        Taking a period's deaths as tied changes it by little, and does not move the maximum at all.
        """
        at_risk = np.add.reduceat(point.risk, self.period_starts)[::-1].cumsum()[::-1]
        deaths = np.add.reduceat(self.observed, self.period_starts)
        cumulative_hazard = np.cumsum(deaths / at_risk)
        batch_size = max(NUMBERS_PER_BATCH // self.terms.count, FEWEST_IN_A_BATCH)
        information = np.zeros((self.terms.count, self.terms.count))
        sums = np.zeros((len(deaths), self.terms.count))
        for period, (start, end) in enumerate(pairwise([*self.period_starts, len(point.risk)])):
            for first in range(start, end, batch_size):
                people = slice(first, min(first + batch_size, end))
                matrix = self.terms.matrix(people)
                sums[period] += matrix @ point.risk[people]
                matrix *= np.sqrt(point.risk[people] * cumulative_hazard[period])
                information += matrix @ matrix.T
        means = sums[::-1].cumsum(axis=0)[::-1] / at_risk[:, np.newaxis]
        return information - (means.T * deaths) @ means


def fit_penalised(terms: Terms, risk_sets: RiskSets) -> PenalisedFit:
    """Newton's method, in which the penalties are updated on each step's quadratic approximation."""
    likelihood = Likelihood(terms, risk_sets)
    smoothness = Smoothness.first_guess(terms.markers)
    start = np.zeros(terms.count)
    start[0] = USUAL_LOG_HAZARD_PER_DECADE
    point = likelihood.at(start)
    informed_at = point
    information = likelihood.information(point)
    for step_number in range(MOST_STEPS):
        if _distance(point, informed_at) > STALE_AFTER:
            information = likelihood.information(point)
            informed_at = point
        gradient = likelihood.gradient(point)
        target = gradient + information @ point.coefficients
        root = _root_of_covariance(information, smoothness)
        updates = UPDATES_PER_STEP if step_number in STEPS_THAT_UPDATE else 0
        for _ in range(updates):
            smoothness = smoothness.updated(root.T @ (root @ target), np.einsum("ij,ij->j", root, root))
            root = _root_of_covariance(information, smoothness)
        step = root.T @ (root @ target) - point.coefficients
        gain = step @ (gradient - smoothness.penalties * point.coefficients) / 2
        if step_number and gain < LAST_GAIN:
            return PenalisedFit(point.coefficients + step, root.T @ root, smoothness)
        point = _uphill(likelihood, point, step, smoothness.penalties)
        if point.log_hazard.min() == LOWEST_LOG_HAZARD:
            break
    raise InputError(
        "the model did not converge. Most often a marker gives the outcome away, as the follow-up time itself would."
    )


def _root_of_covariance(information: Floats, smoothness: Smoothness) -> Floats:
    """A matrix R such that R'R is the inverse of the penalised information."""
    lower = linalg.cholesky(information + np.diag(smoothness.penalties), lower=True, check_finite=False)
    inverse, _ = linalg.lapack.dtrtri(lower, lower=True, overwrite_c=True)
    return inverse


def _distance(point: Point, other: Point) -> float:
    """The SD of the change in log hazard. People count by their risk, as they do in the information."""
    change = point.log_hazard - other.log_hazard
    change -= np.average(change, weights=point.risk)
    return float(np.sqrt(np.average(change**2, weights=point.risk)))


def _uphill(likelihood: Likelihood, point: Point, step: Floats, penalties: Floats) -> Point:
    """Take the step, or the largest half, quarter and so on of it that does not lose."""
    for halvings in range(MOST_HALVINGS):
        trial = likelihood.at(point.coefficients + step / 2**halvings)
        if trial.penalised(penalties) >= point.penalised(penalties):
            return trial
    return point
