"""The restricted likelihood of a straight line in time with a random intercept and slope.

The fixed and the random terms are the same two, so each person's own least-squares line says all that their visits
can. Every matrix is 2 × 2 with the intercept first, and is written out element by element for all people at once.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bacalc_bench.support.arrays import Floats, Integers

FIXED_TERMS = 2


@dataclass(frozen=True)
class OwnLines:
    """Each person's least-squares line through their own visits. That of someone seen once is level.

    `terms` has the intercepts and the slopes as its rows. `time_squares` is the sum of squares of a person's times
    about their mean, and `residual_squares` that of their values about the line.
    """

    visits: Floats
    mean_time: Floats
    time_squares: Floats
    terms: Floats
    residual_squares: Floats
    weights: Floats

    @classmethod
    def of(cls, person: Integers, time: Floats, values: Floats, weights: Floats) -> "OwnLines":
        def total(of_visits: Floats) -> Floats:
            return np.bincount(person, of_visits).astype(float, copy=False)

        visits = total(np.ones(len(person)))
        mean_time = total(time) / visits
        mean_value = total(values) / visits
        centred_time = time - mean_time[person]
        centred_values = values - mean_value[person]
        time_squares = total(centred_time**2)
        slopes = total(centred_time * centred_values) / np.where(time_squares > 0, time_squares, np.inf)
        residual_squares = total((centred_values - slopes[person] * centred_time) ** 2)
        terms = np.array([mean_value - slopes * mean_time, slopes])
        return cls(visits, mean_time, time_squares, terms, residual_squares, weights)

    @cached_property
    def cross_products(self) -> Floats:
        """Each person's Z'Z, where Z has a 1 and the time for each visit. The people are along the last axis."""
        times = self.visits * self.mean_time
        return np.array([[self.visits, times], [times, self.time_squares + times * self.mean_time]])

    @cached_property
    def degrees_of_freedom(self) -> float:
        return float(self.weights @ self.visits) - FIXED_TERMS


class Root(NamedTuple):
    """The Cholesky factor of the random terms' covariance, in residual SDs. Any three numbers make a valid one.

    `slope` is the slopes' SD. Of the intercepts' SD, the part `shared` goes with the slopes, and `own` does not.
    """

    slope: float
    shared: float
    own: float

    @property
    def factor(self) -> Floats:
        return np.array([[self.shared, self.own], [self.slope, 0.0]])

    @property
    def covariance(self) -> Floats:
        """D, under which a person's visits have the covariance V = I + ZDZ', in residual variances."""
        return self.factor @ self.factor.T


class Likelihood:
    """The parts of the likelihood at one covariance of the random terms.

    Attributes
    ----------
    information
        Each person's Z'V⁻¹Z, with the people along the last axis.
    fixed, fixed_covariance
        The mean intercept and slope, and their covariance in residual variances.
    residuals
        Each person's Z'V⁻¹ times their distances from the mean line. D times this is their random terms.
    sum_of_squares
        That of all distances from the mean line, weighted by V⁻¹.
    """

    def __init__(self, lines: OwnLines, root: Root) -> None:
        self.lines = lines
        self.root = root
        weights = lines.weights
        # The determinant of V, as a sum of squares, which no rounding can cancel.
        at_mean_time = (root.shared + root.slope * lines.mean_time) ** 2 + root.own**2
        of_slope = root.slope**2 * lines.time_squares * (1 + lines.visits * root.own**2)
        determinant = 1 + lines.visits * at_mean_time + of_slope

        (d00, d01), (_, d11) = root.covariance
        adjugate = np.array([[d11, -d01], [-d01, d00]])
        self.information = np.multiply.outer(adjugate, lines.visits * lines.time_squares)
        self.information += lines.cross_products
        self.information /= determinant

        total_information = self.information @ weights
        self.fixed_covariance = np.linalg.inv(total_information)
        self.fixed = self.fixed_covariance @ (self._informed(lines.terms) @ weights)
        distances = lines.terms - self.fixed[:, np.newaxis]
        self.residuals = self._informed(distances)
        squares = lines.residual_squares + np.einsum("ip,ip->p", distances, self.residuals)
        self.sum_of_squares = float(squares @ weights)
        self.log_determinants = float(np.log(determinant) @ weights + np.linalg.slogdet(total_information)[1])

    def _informed(self, terms: Floats) -> Floats:
        """Each person's information times their two terms."""
        return np.einsum("ijp,jp->ip", self.information, terms)

    @property
    def best_variance(self) -> float:
        """The residual variance that is most likely with this root."""
        return self.sum_of_squares / self.lines.degrees_of_freedom

    def deviance(self, variance: float) -> float:
        """Minus twice the restricted log likelihood, at a residual variance."""
        degrees = self.lines.degrees_of_freedom
        return self.log_determinants + degrees * np.log(2 * np.pi * variance) + self.sum_of_squares / variance

    def gradient(self, variance: float) -> Floats:
        """The deviance's derivative by each element of the root."""
        weights = self.lines.weights
        flat = self.information.reshape(4, -1)
        products = ((flat * weights) @ flat.T).reshape(2, 2, 2, 2)
        for_fixed_terms = np.einsum("ijkl,jk->il", products, self.fixed_covariance)
        for_residuals = (self.residuals * weights) @ self.residuals.T / variance
        by_covariance = self.information @ weights - for_fixed_terms - for_residuals
        by_factor = 2 * by_covariance @ self.root.factor
        return np.array([by_factor[1, 0], by_factor[0, 0], by_factor[0, 1]])

    def slope_variances(self) -> Floats:
        """The mean squared error of each person's slope, with that of the mean line, in residual variances."""
        with_slope = self.root.covariance[1]
        learnt = np.tensordot(with_slope, self.information, axes=1)
        from_mean_line = np.array([[0.0], [1.0]]) - learnt
        of_mean_line = (from_mean_line * (self.fixed_covariance @ from_mean_line)).sum(axis=0)
        return np.maximum(with_slope[1] - with_slope @ learnt, 0) + of_mean_line
