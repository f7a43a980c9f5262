"""The value of KDM's S²_BA that brings the scores closest to a column.

KDM's score moves from age towards BA_E, the estimate from the markers alone:

    acceleration = (BA_E − age) × weight / (weight + precision)

Here `weight` is the sum of the markers' weights, and `precision` is 1 / S²_BA. So the precision can be solved for
directly, without fitting the method again.
"""

from typing import NamedTuple

import numpy as np

from bacalc_bench.agreement.diagnosis.conventions import ACCELERATION, OUT_OF_ORDER, Convention, Recipe
from bacalc_bench.agreement.diagnosis.known_options import Stage
from bacalc_bench.agreement.diagnosis.naming.kdm import other_s2_ba
from bacalc_bench.agreement.diagnosis.variants import Variants
from bacalc_bench.methods.kdm import KDM
from bacalc_bench.support.arrays import Floats


class _Terms(NamedTuple):
    """Each person's terms of the formula. `baseline` is age, or zero if the column holds the acceleration."""

    baseline: Floats
    ba_e_minus_age: Floats
    weight: Floats


def with_fitted_s2_ba(column: Floats, variants: Variants, recipe: Recipe) -> Recipe | None:
    """The recipe with the S²_BA that suits the column best. Return None if there is no such number to fit."""
    fitted = variants.fitted(recipe)
    if not isinstance(variants.model, KDM) or fitted is None or "BA_E" not in fitted.outputs:
        return None
    age = variants.sample.age
    # Multiplying by zero keeps a missing age missing.
    baseline = 0 * age if ACCELERATION in recipe else age
    terms = _Terms(baseline, fitted.outputs["BA_E"] - age, fitted.outputs["weight"])
    solve = _precision_from_variance if OUT_OF_ORDER in recipe else _precision_from_rows
    with np.errstate(all="ignore"):
        precision = solve(column, terms)
    if not np.isfinite(precision) or precision == 0:
        return None
    s2_ba = float(1 / precision)
    cause = other_s2_ba(s2_ba, [fit.s2_ba for fit in fitted.model.fits_.values()])
    return recipe | {Convention(cause, "option age_variance", Stage.SCALE, options={"s2_ba": s2_ba})}


def _precision_from_variance(column: Floats, terms: _Terms) -> float:
    """Find the precision that gives the column's variance, which does not depend on the order of the rows."""
    known = np.isfinite(terms.ba_e_minus_age)
    matrix = np.cov(terms.baseline[known], terms.ba_e_minus_age[known])
    baseline_variance = matrix[0, 0]
    covariance = matrix[0, 1]
    deviation_variance = matrix[1, 1]
    column_variance = column[np.isfinite(column)].var(ddof=1)
    # Var(baseline + shrinkage × (BA_E − age)) is a quadratic in the shrinkage, weight / (weight + precision).
    discriminant = covariance**2 + deviation_variance * (column_variance - baseline_variance)
    shrinkage = (np.sqrt(discriminant) - covariance) / deviation_variance
    return terms.weight[known].mean() * (1 / shrinkage - 1)


def _precision_from_rows(column: Floats, terms: _Terms) -> float:
    """Solve weight × (BA_E − age − acceleration) = precision × acceleration over the rows.

    Each row counts by its BA_E − age, in which there is no rounding error to bias the result.
    """
    acceleration = column - terms.baseline
    known = np.isfinite(acceleration + terms.ba_e_minus_age)
    response = terms.weight * (terms.ba_e_minus_age - acceleration)
    deviation = terms.ba_e_minus_age[known]
    return np.dot(response[known], deviation) / np.dot(acceleration[known], deviation)
