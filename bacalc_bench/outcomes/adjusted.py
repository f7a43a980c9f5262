"""The Cox model of a score and the covariates, and its results as the columns of a table."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy import special

from bacalc_bench.outcomes.cox import CoxFit, fit_to_risk_sets
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People, spread
from bacalc_bench.support.arrays import Z95, Floats

# The name of the score's term, worded to fit into a message about the model.
SCORE = "the score"


def ratio_columns(name: str, coefficient: float, error: float) -> dict[str, float]:
    """A hazard ratio and its 95% interval as columns of a table, from its logarithm and standard error."""
    margin = Z95 * error
    with np.errstate(over="ignore"):
        return {
            name: np.exp(coefficient),
            f"{name}_low": np.exp(coefficient - margin),
            f"{name}_high": np.exp(coefficient + margin),
        }


def normal_p(estimate: float, error: float) -> float:
    """The two-sided p-value of Wald's test, or NaN without a positive standard error."""
    if error > 0:
        return float(2 * special.ndtr(-abs(estimate / error)))
    return np.nan


class Spread(NamedTuple):
    """The SD of a score, and of its residual from age.

    Only the second lets scores be compared: the acceleration of a clock whose slope on age is far from 1 varies mostly
    with age, which an adjusted model takes out.
    """

    sd: float
    residual_sd: float

    @classmethod
    def of(cls, values: Floats, people: People) -> "Spread":
        return cls(spread(values, people.weights), spread(people.residual_from_age(values), people.weights))


class Effect(NamedTuple):
    """A score's log hazard ratio per unit, its standard error, its spread, and whether its unit is the year."""

    coefficient: float
    error: float
    spread: Spread
    in_years: bool

    @classmethod
    def of(cls, fit: CoxFit, measure: Measure, spread: Spread, position: int = 0) -> "Effect":
        """The effect of the fit's term at `position`, with the error widened as the measure asks."""
        return cls(fit.coefficients[position], fit.errors[position] * measure.widen, spread, measure.in_years)

    def columns(self, prefix: str = "") -> dict[str, float]:
        """The hazard ratios as columns of a table. A score that is not in years has none per year."""
        steps = {
            "hr_per_year": 1.0 if self.in_years else np.nan,
            "hr_per_sd": self.spread.sd,
            "hr_per_residual_sd": self.spread.residual_sd,
        }
        columns: dict[str, float] = {}
        for name, step in steps.items():
            columns |= ratio_columns(name, self.coefficient * step, self.error * step)
        columns |= {"p": normal_p(self.coefficient, self.error), "coefficient": self.coefficient, "se": self.error}
        return {prefix + name: value for name, value in columns.items()}


# What a table holds where a model could not be fitted.
NO_EFFECT = Effect(coefficient=np.nan, error=np.nan, spread=Spread(np.nan, np.nan), in_years=False)


def covariate_predictor(people: People) -> Floats:
    """Each person's log hazard ratio from the covariates alone, or 0 if none of them varies."""
    covariates = people.varying_covariates()
    if not covariates:
        return np.zeros(len(people.age))
    return adjusted_cox({}, people).linear_predictor(covariates)


def adjusted_cox(columns: Mapping[str, Floats], people: People, start: Mapping[str, float] | None = None) -> CoxFit:
    """Fit Cox's model to `columns`, which come first, and to those covariates that vary among the people."""
    terms = {**columns, **people.varying_covariates()}
    return fit_to_risk_sets(terms, people.risk_sets, people.design, start, restrained=people.unbounded_indicators)
