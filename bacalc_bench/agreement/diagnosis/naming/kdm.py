"""A column's formula read as one of KDM's: another S²_BA, and other weights for the markers.

KDM's score is a weighted mean of age and of each marker's estimate of age, (x − q) / k. A column shows only their
shares of that mean. So it tells Σw × S²_BA, and S²_BA itself only given the reference's residual SDs.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.conventions import other_output
from bacalc_bench.agreement.diagnosis.naming import wording
from bacalc_bench.agreement.diagnosis.naming.coefficients import Coefficients
from bacalc_bench.agreement.diagnosis.naming.knowledge import Step
from bacalc_bench.agreement.diagnosis.naming.wording import figure, told_apart
from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.methods.kdm_fit import KDMFit
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.words import listed

TRAINING = "Check whom it was trained on, and name those people with --train or --train-where."
OTHER_LINES = Cause("other-lines", "The markers' lines on age, k and q, are not the reference's.", TRAINING)


def other_s2_ba(found: float, expected: Sequence[float]) -> Cause:
    """`expected` has the reference's value for each group that is concerned."""
    pairs = [told_apart(found, value) for value in expected]
    ours = listed(value for _, value in pairs)
    text = f"Another S²_BA was used: {pairs[0][0]} for the reference's {ours}, given the reference's residual SDs."
    remedy = "Compute it as Var(BA_E − age) − (1 − r_char²) / r_char² × (range of age)² / (12 m), for m markers."
    return Cause("other-s2-ba", text, remedy, value=found)


def kdm_steps(coefficients: Coefficients, expected: Formula, fit: KDMFit, names: tuple[str, ...]) -> list[Step]:
    """The steps to a KDM whose coefficients are in proportion to the column's. `names` are the markers of `fit`."""
    ratios = np.array([coefficients.ratio(name) if name in coefficients.comparable else np.nan for name in names])
    if np.isnan(ratios).all():
        return []
    usual = _usual_ratio(coefficients, names, ratios, fit.w)
    if not usual > 0:
        return []
    factors = np.ones(len(names))
    for position, name in enumerate(names):
        if name in coefficients.comparable and not coefficients.fits(name, usual):
            factors[position] = 0 if coefficients.is_zero(name) else ratios[position] / usual

    # The weight of age, 1 / S²_BA, on the scale of the markers' weights.
    age_share = expected.by_marker[AGE].coefficient
    per_share = float(fit.w.sum()) / (1 - age_share)
    precision = age_share * per_share
    steps = []
    if abs(coefficients.found[AGE].coefficient - usual * age_share) > coefficients.margins[AGE]:
        if coefficients.is_zero(AGE):
            precision = 0.0
            cause = other_output("BA_E").cause
        else:
            precision = coefficients.found[AGE].coefficient / usual * per_share
            cause = other_s2_ba(1 / precision, [fit.s2_ba])
        steps.append(Step(cause, _reweighted(expected, fit, names, np.ones(len(names)), precision)))
    so_far = np.ones(len(names))
    for position in np.flatnonzero(factors != 1).tolist():
        so_far[position] = factors[position]
        cause = _other_weight(coefficients, names[position], factors[position], fit.w[position] / fit.w.sum())
        steps.append(Step(cause, _reweighted(expected, fit, names, so_far, precision)))
    return steps


def _usual_ratio(coefficients: Coefficients, names: tuple[str, ...], ratios: Floats, weights: Floats) -> float:
    """The ratio that most markers' coefficients share, or else the one that leaves the sum of the weights as it is."""
    known = ~np.isnan(ratios)
    # Age has a vote too, which settles a tie between two markers.
    votes = np.sort([coefficients.ratio(name) for name in coefficients.comparable if name == AGE or name in names])
    median = float(votes[len(votes) // 2])
    sharing = np.array([name in coefficients.comparable and coefficients.fits(name, median) for name in names])
    counted = sharing if 2 * sharing.sum() >= known.sum() else known
    return float(np.average(ratios[counted], weights=weights[counted]))


def _reweighted(expected: Formula, fit: KDMFit, names: tuple[str, ...], factors: Floats, precision: float) -> Formula:
    total = fit.w @ factors + precision
    old_total = fit.w.sum() / (1 - expected.by_marker[AGE].coefficient)
    formula = Formula(float(-(fit.coefficients * factors) @ fit.q / total), expected.terms)
    formula = formula.with_term(Term(AGE, float(precision / total)))
    for name, factor in zip(names, factors, strict=True):
        term = expected.by_marker[name]
        formula = formula.with_term(replace(term, coefficient=float(term.coefficient * factor * old_total / total)))
    return formula


def _other_weight(coefficients: Coefficients, name: str, factor: float, share: float) -> Cause:
    source = coefficients.inputs[name]
    if factor == 0:
        return wording.dropped(source)
    times, _ = told_apart(factor, 1)
    text = f"{source.label} has {times} times its weight, which in the reference is {figure(100 * share, 2)}% of all."
    remedy = "Weight it by k² / s², from its line on age in all of the training rows."
    return Cause("other-weight", text, remedy, source.header, float(factor))
