"""Adjusted linear regression, by least squares or by design: R's lm and svyglm.

Written here because statsmodels has no survey strata and PSUs. Its OLS is also slower, at 1.8 ms against 0.9 ms for
55,000 people and three terms, and BioAge's tables alone need about 900 regressions.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.survey import Survey
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.people import People
from bacalc_bench.support.arrays import Floats, Mask, dependent_columns
from bacalc_bench.support.errors import InputError

# A smaller class is a poor reference, and a design-based variance is far too small for it.
SMALL_CLASS = 10


class Estimate(NamedTuple):
    """A difference, its standard error, and the degrees of freedom of its t distribution."""

    value: float
    error: float
    degrees: int

    @property
    def p(self) -> float:
        """The two-sided p-value, or NaN without a positive standard error."""
        if self.error > 0:
            return 2 * special.stdtr(self.degrees, -abs(self.value / self.error))
        return np.nan

    def times(self, factor: float) -> "Estimate":
        """The same estimate in another unit."""
        return Estimate(self.value * factor, self.error * factor, self.degrees)

    def without_error(self) -> "Estimate":
        """The estimate alone, where its standard error would mislead."""
        return self._replace(error=np.nan)

    def interval(self, name: str) -> dict[str, float]:
        """The estimate and its 95% interval as columns of a table."""
        margin = special.stdtrit(self.degrees, 0.975) * self.error
        return {name: self.value, f"{name}_low": self.value - margin, f"{name}_high": self.value + margin}

    def columns(self, name: str) -> dict[str, float]:
        """The `interval`, with the standard error and the p-value."""
        return {**self.interval(name), "se": self.error, "p": self.p}


@dataclass(frozen=True)
class LinearFit:
    """The coefficients of a regression's terms of interest. Those of the covariates are not kept.

    `residual_sd` is the SD of the response about the whole model.
    """

    names: list[str]
    coefficients: Floats
    covariance: Floats
    degrees: int
    residual_sd: float

    def estimate(self, name: str) -> Estimate:
        """One term's coefficient."""
        position = self.names.index(name)
        return Estimate(self.coefficients[position], np.sqrt(self.covariance[position, position]), self.degrees)

    def contrast(self, multipliers: Floats) -> Estimate:
        """The sum of the coefficients, each times its multiplier."""
        variance = float(multipliers @ self.covariance @ multipliers)
        return Estimate(float(multipliers @ self.coefficients), float(np.sqrt(variance)), self.degrees)

    def joint_p(self, names: Sequence[str]) -> float:
        """Wald's F test that all these coefficients are 0, as R's anova and regTermTest give it.

        It is NaN where they cannot be tested together, as when a survey has fewer PSUs than there are terms.
        """
        positions = [self.names.index(name) for name in names]
        covariance = self.covariance[np.ix_(positions, positions)]
        if not positions or not np.isfinite(covariance).all() or dependent_columns(covariance, list(names)):
            return np.nan
        coefficients = self.coefficients[positions]
        statistic = coefficients @ np.linalg.solve(covariance, coefficients) / len(positions)
        return float(special.fdtrc(len(positions), self.degrees, statistic))

    def widened(self, factor: float) -> "LinearFit":
        """The fit with every standard error multiplied by `factor`."""
        return replace(self, covariance=self.covariance * factor**2)


def regress(response: Floats, terms: Mapping[str, Floats], people: People) -> LinearFit:
    """Regress `response` on the terms, an intercept and those covariates that vary. All people have every value."""
    covariates = people.varying_covariates()
    names = [*terms, *covariates]
    if not terms or len(response) <= len(names) + 1:
        raise InputError(f"{len(response)} people with all the values are too few, or too alike, for a regression.")
    weights = people.weights
    # Centring every column takes care of the intercept.
    columns = np.array([*terms.values(), *covariates.values()], dtype=float)
    columns -= np.average(columns, axis=1, weights=weights)[:, np.newaxis]
    weighted_columns = columns if weights is None else columns * weights
    cross_products = weighted_columns @ columns.T
    faulty = dependent_columns(cross_products, names)
    if faulty:
        raise InputError(f"{', '.join(faulty)} determine one another among these people.")

    inverse = np.linalg.inv(cross_products)
    centred_response = response - np.average(response, weights=weights)
    coefficients = inverse @ (weighted_columns @ centred_response)
    residuals = centred_response - coefficients @ columns
    degrees = len(response) - len(names) - 1
    residual_variance = np.average(residuals**2, weights=weights) * len(response) / degrees
    wanted = slice(len(terms))
    if people.design is None:
        covariance = inverse[wanted, wanted] * (residuals @ residuals) / degrees
    else:
        degrees = max(people.design.degrees_of_freedom - len(names), 1)
        influence = (inverse[wanted] @ weighted_columns) * residuals
        covariance = people.design.covariance(influence)
    return LinearFit(list(terms), coefficients[wanted], covariance, degrees, float(np.sqrt(residual_variance)))


def has_variance(members: Mask, people: People) -> bool:
    """A design measures a class's variance from its own residuals, which cancel in few people or in one PSU."""
    if people.design is None:
        return True
    return int(members.sum()) >= SMALL_CLASS and not people.design.take(members).lies_in_one_psu


def people_as_sampled(cohort: Cohort) -> People:
    """A cohort's people. With weights but no PSUs, each row is a sampling unit, as for R's svydesign(ids = ~1)."""
    survey = cohort.survey
    if survey is None or survey.psu is not None:
        return People.of(cohort)
    rows = len(survey.weights)
    design = Design.of(Survey(survey.weights, stratum=np.zeros(rows, int), psu=np.arange(rows)))
    return replace(People.of(cohort), design=design.take(cohort.included))
