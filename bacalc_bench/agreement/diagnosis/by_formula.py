"""Diagnosis by reading the column's formula back, and setting it beside the reference's."""

import numpy as np

from bacalc_bench.agreement.diagnosis.accounting import account_for
from bacalc_bench.agreement.diagnosis.case import Case, Explanation
from bacalc_bench.agreement.diagnosis.conventions import Convention
from bacalc_bench.agreement.diagnosis.gaps import likely_slow_imputer, unexplained_gaps, with_fixed_values
from bacalc_bench.agreement.diagnosis.naming.coefficients import Coefficients
from bacalc_bench.agreement.diagnosis.parts import Part, parts_of
from bacalc_bench.agreement.diagnosis.reading.least_squares import Rows
from bacalc_bench.agreement.diagnosis.reading.reader import Reading, read_formula
from bacalc_bench.agreement.diagnosis.refitting import Refitting
from bacalc_bench.agreement.diagnosis.variants import AS_IT_IS
from bacalc_bench.agreement.differences import differs, gaps_between
from bacalc_bench.data.sample import EVERYONE
from bacalc_bench.methods.entries import EXACT
from bacalc_bench.methods.formula import AGE, Formula, Term

# A formula that is not exact is believed only if it accounts for this share of the difference.
ENOUGH_EXPLAINED = 0.5
# It follows a column closely if it leaves less than this share of what age alone does.
CLOSE = 0.3


def read_column(case: Case) -> Reading | None:
    """A method that has no formula stands as the only marker, which still shows a shift, a scale, a curve or limits."""
    inputs = case.inputs
    if case.formulas:
        expected = next(iter(case.formulas.values()))
        columns = inputs.columns(case.variants.sample)
    else:
        expected = Formula(0.0, (Term(AGE, 0.0), Term(case.model.name, 1.0)))
        columns = {AGE: np.nan_to_num(case.variants.sample.age), case.model.name: case.reference.values}
    surroundings = inputs.surroundings(case.knowledge.curves, with_other_markers=bool(case.formulas))
    column = case.target.column
    allowed = case.target.rounding_errors + EXACT + case.knowledge.lost_digits(column)
    return read_formula(Rows(column, allowed, columns), expected, surroundings)


def is_credible(case: Case, reading: Reading) -> bool:
    """A regression finds some formula in any noise, and a shift alone explains much of any column on another scale.

    So a formula that is not exact must also follow the column closely, or else be mostly the reference's.
    """
    if reading.is_exact:
        return True
    gaps = gaps_between(case.target.column[reading.matched], case.reference.values[reading.matched])
    if not len(gaps) or reading.error > (1 - ENOUGH_EXPLAINED) * gaps.mean():
        return False
    for estimate in reading.estimates.values():
        coefficients = Coefficients(estimate, reading.idea.expected, case.inputs, case.knowledge)
        markers = [name for name in coefficients.expected if name != AGE]
        confirmed = [name for name in markers if coefficients.fits(name, 1) and not coefficients.is_zero(name)]
        if estimate.share_left > CLOSE and 2 * len(confirmed) < len(markers):
            return False
    return True


def explain_reading(case: Case, reading: Reading) -> Explanation:
    if not case.formulas:
        parts = [
            Part(group, EVERYONE, members, reading.estimates[group], reading.idea.expected)
            for group, members in reading.members.items()
        ]
        return account_for(case, reading, AS_IT_IS, parts, [])
    explanation = _with_refitting(case, reading, slow=None)
    scored = unexplained_gaps(case, reading, explanation)
    if not scored.any():
        return explanation
    with_values = with_fixed_values(case, reading, explanation, scored)
    if with_values is not None:
        return with_values
    imputer = likely_slow_imputer(case, reading, explanation, scored)
    if imputer is None:
        return explanation
    return min(explanation, _with_refitting(case, reading, imputer), key=lambda one: _misses(case, one))


def _with_refitting(case: Case, reading: Reading, slow: Convention | None) -> Explanation:
    refitting = Refitting(case, reading, slow)
    recipe = refitting.recipe()
    causes = case.causes_of(recipe, refitting.alternatives(recipe))
    return account_for(case, reading, recipe, parts_of(case, reading, recipe), causes)


def _misses(case: Case, explanation: Explanation) -> int:
    return int(np.count_nonzero(differs(explanation.scores, case.target.column, explanation.slack)))
