"""Why a column differs from a method: the entry point of the diagnosis."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from bacalc_bench.agreement.diagnosis.by_formula import ENOUGH_EXPLAINED, explain_reading, is_credible, read_column
from bacalc_bench.agreement.diagnosis.by_rows import explain_as_a_line, explain_in_order, explain_out_of_order
from bacalc_bench.agreement.diagnosis.case import Case, Explanation
from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.naming.wording import figure
from bacalc_bench.agreement.diagnosis.reading.estimate import rows_needed
from bacalc_bench.agreement.diagnosis.remainder import describe_rest
from bacalc_bench.agreement.diagnosis.results import Diagnosis
from bacalc_bench.agreement.diagnosis.target import Target
from bacalc_bench.agreement.diagnosis.variants import AS_IT_IS, Variants
from bacalc_bench.agreement.differences import gaps_between
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.methods.method import Method
from bacalc_bench.support.arrays import Floats, correlation
from bacalc_bench.support.progress import announce

FEWEST_ROWS_FOR_A_CONSTANT = 3
NEARLY_EVERYONE = 0.95
# Under any convention, scores correlate with the reference's beyond the first number. Shuffled ones miss the second.
RELATED = 0.1
CLOSELY_RELATED = 0.5
# A formula that is not exact is shown only if it explains this share of the difference.
NEARLY_EXACT = 0.99


def diagnose(
    column: Floats,
    model: Method,
    data: Dataset,
    train: Dataset | None = None,
    sex: str | None = None,
    tolerance: float = 1e-6,
    same_input: bool = False,
) -> Diagnosis:
    """Explain why `column` differs from what `model` gives on `data`.

    An unfitted model is trained on `train`, or else on `data`. A fitted one is used as it is.
    `same_input` says that both are known to have had the same matrix, so that only the formula can differ.
    """
    announce("Reading the formula back")
    # The products here are so small that waking a second thread for each costs more than it saves.
    with threadpool_limits(1, "blas"), closing(Variants(model, data, train)) as variants:
        reference = variants.fitted(AS_IT_IS)
        if reference is None:
            return Diagnosis(explained=0.0, remainder=np.nan)
        return _diagnosis(Case(Target(column, tolerance), variants, reference, sex, same_input))


def _diagnosis(case: Case) -> Diagnosis:
    nothing = Explanation([], case.reference.values, case.target.allowed, is_exact=False)
    explanation = next(filter(None, _explanations(case)), nothing)
    if not explanation.is_exact and _explained(case, explanation) < ENOUGH_EXPLAINED:
        explanation = nothing

    causes = [*explanation.causes, *_rounding(case, explanation)]
    rest, dependence = describe_rest(case, explanation)
    if explanation is nothing:
        rest += _too_few_rows(case)
    explained = _explained(case, explanation)
    return Diagnosis(
        causes=sorted(causes, key=lambda cause: cause.years, reverse=True),
        explained=explained,
        remainder=float(_remainders(case, explanation).max(initial=0)),
        formula=explanation.formula if explanation.is_exact or explained >= NEARLY_EXACT else None,
        rest=rest,
        dependence=dependence,
    )


def _explanations(case: Case) -> Iterator[Explanation | None]:
    """Yield the result of each way to explain the column. One is tried only where those before it have failed."""
    yield _constant(case, share=1.0)
    reading = read_column(case)
    is_whole = reading is not None and reading.is_exact and not reading.misses
    if not is_whole:
        yield explain_out_of_order(case, with_a_fault=False)
    relation = _correlation_with_reference(case)
    if reading is None:
        yield explain_in_order(case)
        yield explain_as_a_line(case)
    elif not case.formulas and relation > RELATED:
        scores_the_same_people = (np.isnan(case.target.column) == np.isnan(case.reference.values)).all()
        yield explain_in_order(case, only_scale=is_whole and bool(scores_the_same_people))
    if reading is not None and is_credible(case, reading):
        explanation = explain_reading(case, reading)
        constant = _constant(case, share=NEARLY_EVERYONE)
        yield replace(explanation, causes=[*constant.causes, *explanation.causes]) if constant else explanation
    if relation < CLOSELY_RELATED:
        yield explain_out_of_order(case, with_a_fault=True)
    yield _constant(case, share=0.5)


def _correlation_with_reference(case: Case) -> float:
    both = np.isfinite(case.target.column + case.reference.values)
    if not both.any():
        return 0.0
    return float(np.nan_to_num(abs(correlation(case.target.column[both], case.reference.values[both]))))


def _constant(case: Case, share: float) -> Explanation | None:
    """One value that at least this share of the people have."""
    column = case.target.column
    values = column[np.isfinite(column)]
    if len(values) < FEWEST_ROWS_FOR_A_CONSTANT:
        return None
    value = float(np.median(values))
    has_it = np.abs(column - value) <= case.target.tolerance
    count = int(has_it.sum())
    expected = case.reference.values
    is_right = np.abs(expected[has_it] - value) <= case.target.allowed[has_it]
    if count < max(share * len(values), FEWEST_ROWS_FOR_A_CONSTANT) or is_right.mean() > 0.5:
        return None
    text = f"The column is constant: everyone gets {figure(value)}."
    if count < len(values):
        text = f"The column is nearly constant: {count:,} of {len(values):,} people get {figure(value)}."
    remedy = "Check the markers' units: a wrong one can push everyone past a cap."
    known_cap = case.cause_of_cap(value, scale=1)
    if known_cap:
        text += f" {known_cap.text}"
    scores = np.where(has_it, value, expected)
    cause = case.measured(Cause("constant-column", text, remedy, value=value), scores, expected)
    return Explanation([cause], scores, np.full(len(column), case.target.tolerance))


def _remainders(case: Case, explanation: Explanation) -> Floats:
    """Each difference that the causes leave, where both sides have a score. Rounding takes off what it can."""
    column = case.target.column
    both = np.isfinite(column) & np.isfinite(case.reference.values)
    scores = np.where(np.isfinite(explanation.scores), explanation.scores, case.reference.values)
    gaps = np.abs(column[both] - scores[both])
    return np.maximum(gaps - case.target.rounding_errors[both], 0) if explanation.is_exact else gaps


def _explained(case: Case, explanation: Explanation) -> float:
    difference = gaps_between(case.target.column, case.reference.values)
    if not (difference > case.target.tolerance).any():
        return 1.0 if len(difference) else 0.0
    return float(1 - _remainders(case, explanation).mean() / difference.mean())


def _rounding(case: Case, explanation: Explanation) -> list[Cause]:
    target = case.target
    gaps = np.abs(target.column - np.where(np.isfinite(explanation.scores), explanation.scores, np.nan))
    is_needed = ((gaps > target.tolerance) & (gaps <= target.allowed)).any()
    if not (explanation.is_exact and is_needed):
        return []
    text = f"The values are rounded to {target.rounding}."
    # On average, rounding moves a value by half of the most that it can.
    years = float(target.rounding_errors.mean() / 2)
    rows = int(np.count_nonzero(target.rounding_errors))
    return [Cause("rounding", text, "Store every digit.", is_rounding=True, years=years, rows=rows)]


def _too_few_rows(case: Case) -> list[str]:
    sample = case.variants.sample
    rows = int(np.count_nonzero(np.isfinite(case.target.column + sample.age) & (sample.gaps == 0)))
    needed = max(map(rows_needed, case.formulas.values()), default=0)
    if rows >= needed:
        return []
    return [f"Reading a formula back takes at least {needed} people with a score and every marker; here are {rows}."]
