"""Quick fits, in which no shape is sought. They tell whether a curve or groups are worth a full reading."""

from collections.abc import Sequence

import numpy as np

from bacalc_bench.agreement.diagnosis.reading.estimate import SPARE_ROWS
from bacalc_bench.agreement.diagnosis.reading.least_squares import Projection, Rows, least_squares
from bacalc_bench.agreement.diagnosis.reading.outer import Curve
from bacalc_bench.agreement.diagnosis.reading.shapes import defined_on
from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.support.arrays import Integers

# Where one term has this share of the variance, a curve of the score cannot be told from a transform of its marker.
ONE_TERM_RULES = 0.98


def error_under(curve: Curve | None, rows: Rows, shapes: Sequence[Term]) -> float:
    """The mean residual with this curve around the formula."""
    under = rows if curve is None else curve.undo(rows)
    is_told = np.isfinite(under.response)
    fit = least_squares(under.take(is_told), shapes) if is_told.mean() > 0.5 else None
    if fit is None:
        return np.inf
    scores = fit.formula.scores(rows.columns)
    if curve is not None:
        scores = curve.apply(scores, rows.columns[AGE])
    return float(np.abs(rows.response - scores).mean())


def error_by_group(curve: Curve | None, rows: Rows, shapes: Sequence[Term], codes: Integers) -> float:
    errors = []
    sizes = []
    for code, size in enumerate(np.bincount(codes[codes >= 0])):
        if size >= len(shapes) + 1 + SPARE_ROWS:
            # A small group's own fit comes closer by chance.
            chance = np.sqrt(size / (size - len(shapes) - 1))
            errors.append(chance * error_under(curve, rows.take(codes == code), shapes))
            sizes.append(size)
    if len(sizes) < 2 or sum(sizes) < 0.9 * len(rows):
        return np.inf
    # Of two columns that part the people alike, the one with fewer classes wins.
    return float(np.average(errors, weights=sizes) + rows.allowed.min()) * (1 + len(sizes) / 100)


def share_left_by_a_curve(rows: Rows, expected: Formula, of_acceleration: bool) -> float:
    """The share of a linear fit's residuals that a polynomial in its scores leaves."""
    baseline = rows.columns[AGE] if of_acceleration else 0
    terms = defined_on(rows, expected.terms)
    fit = least_squares(rows, terms)
    if fit is None:
        return np.inf
    scores = fit.formula.scores(rows.columns)
    residuals = rows.response - scores
    variances = [np.var(term.coefficient * term.shaped(rows.columns[term.marker])) for term in fit.formula.terms]
    if len(variances) > 2 and max(variances) > ONE_TERM_RULES * sum(variances):
        return np.inf
    scores = scores - baseline
    if np.ptp(scores) == 0 or not residuals.any():
        return np.inf
    powers = np.vander(np.tanh((scores - np.median(scores)) / (4 * scores.std())), 7).T
    # The curve has bent the coefficients too, so they get another chance beside it.
    left = Projection(np.vstack([fit.projection.design[1:] * rows.allowed, powers])).residuals(residuals)
    return float(np.abs(left).mean() / np.abs(residuals).mean())
