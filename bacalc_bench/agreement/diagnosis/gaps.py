"""What a column does with people who lack a marker, where none of the quick conventions reproduces it."""

from dataclasses import replace

import numpy as np

from bacalc_bench.agreement.diagnosis.case import Case, Explanation
from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.conventions import Convention, imputer_remedy
from bacalc_bench.agreement.diagnosis.naming.wording import amount
from bacalc_bench.agreement.diagnosis.parts import spread
from bacalc_bench.agreement.diagnosis.reading.least_squares import Projection
from bacalc_bench.agreement.diagnosis.reading.reader import Reading
from bacalc_bench.agreement.differences import differs
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError

# Fixed values are claimed only from this many more rows than there are values, and if nearly all rows follow them.
SPARE_ROWS = 3
NEARLY_ALL = 0.9
ROWS_TO_TRY_AN_IMPUTER = 100
# An imputer is worth running on everyone if it leaves less than this share of what is unexplained on those rows.
PROMISING = 0.4


def unexplained_gaps(case: Case, reading: Reading, explanation: Explanation) -> Mask:
    """The people who lack a marker and have a value, if any of those values is still unexplained."""
    column = case.target.column
    scored = np.isfinite(column + reading.columns[AGE]) & np.isnan(reading.sums)
    scored &= np.any(list(reading.members.values()), axis=0)
    is_left = differs(explanation.scores[scored], column[scored], explanation.slack[scored])
    return scored & is_left.any() & reading.is_exact


def with_fixed_values(case: Case, reading: Reading, explanation: Explanation, scored: Mask) -> Explanation | None:
    """The explanation with one fixed value for each missing marker, if that reproduces those rows."""
    scores = explanation.scores.copy()
    stand_ins_by_term: dict[Term, float] = {}
    for group, members in reading.members.items():
        rows = np.flatnonzero(members & scored)
        formula = reading.estimates[group].formula
        parts = _parts_of_terms(formula, reading, rows)
        missing = np.isnan(parts)
        known_sums = formula.intercept + np.nansum(parts, axis=0)
        projection = Projection(missing[missing.any(axis=1)].astype(float))
        if len(rows) < len(projection.design) + SPARE_ROWS:
            return None
        stand_ins = projection.coefficients(case.target.column[rows] - known_sums)
        scores[rows] = reading.finished(known_sums + stand_ins @ projection.design, reading.columns[AGE][rows])
        if not projection.is_singular and len(reading.members) == 1:
            terms = [term for term, lacking in zip(_used(formula), missing, strict=True) if lacking.any()]
            stand_ins_by_term = dict(zip(terms, stand_ins, strict=True))
    if differs(scores[scored], case.target.column[scored], explanation.slack[scored]).mean() > 1 - NEARLY_ALL:
        return None
    values = [_fixed_value(case, term, part) for term, part in stand_ins_by_term.items()]
    text = "Each missing marker was replaced by a fixed value" + (f": {', '.join(values)}." if values else ".")
    cause = case.measured(Cause("imputed-constant", text, imputer_remedy(case.model)), scores, explanation.scores)
    return replace(explanation, causes=[*explanation.causes, cause], scores=scores)


def _used(formula: Formula) -> list[Term]:
    return [term for term in formula.terms if term.coefficient]


def _parts_of_terms(formula: Formula, reading: Reading, rows: Integers) -> Floats:
    return np.array([term.coefficient * term.shaped(reading.columns[term.marker][rows]) for term in _used(formula)])


def _fixed_value(case: Case, term: Term, part: float) -> str:
    source = case.inputs[term.marker]
    shaped = round(part / term.coefficient, 4)
    if term.transform == "log":
        return f"{source.label} {amount(source, np.exp(shaped) - term.shift)}"
    name = source.label if term.transform == "none" else f"{term.transform}({source.label})"
    return f"{name} {amount(source, shaped + 0.0)}"


def likely_slow_imputer(case: Case, reading: Reading, explanation: Explanation, scored: Mask) -> Convention | None:
    """Try each slow imputer on a few rows, with the column's own formula."""
    rows = spread(np.flatnonzero(scored), ROWS_TO_TRY_AN_IMPUTER)
    column = case.target.column[rows]
    present = np.nan_to_num(np.abs(explanation.scores[rows] - column), nan=np.inf)
    closest = PROMISING * min(float(np.median(present)), 1.0)
    likeliest = None
    for convention in case.conventions:
        if not convention.slow or case.variants.is_frozen:
            continue
        try:
            imputation = Imputation.fit(case.variants.training, convention.options["impute"], case.model.max_missing)
            sample = replace(imputation, max_missing=1.0).apply(case.variants.sample.take(rows))
        except InputError:
            continue
        columns = {name: values[rows] for name, values in reading.columns.items()} | case.inputs.columns(sample)
        sums = np.full(len(rows), np.nan)
        for group, members in reading.members.items():
            sums = np.where(members[rows], reading.estimates[group].formula.scores(columns), sums)
        distance = float(np.median(np.abs(reading.finished(sums, columns[AGE]) - column)))
        if distance < closest:
            closest = distance
            likeliest = convention
        if closest <= explanation.slack[rows].min():
            break
    return likeliest
