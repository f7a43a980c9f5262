"""A column of scores against a method: pass or fail, and on a failure, why."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from bacalc_bench.agreement.diagnosis.diagnose import diagnose
from bacalc_bench.agreement.diagnosis.recovered import RecoveredFormula
from bacalc_bench.agreement.diagnosis.results import Diagnosis
from bacalc_bench.agreement.differences import differs, gaps_between
from bacalc_bench.agreement.rounding import rounding_of
from bacalc_bench.agreement.verdict import Verification
from bacalc_bench.data.changes import describe_changes
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.variable import describe_row
from bacalc_bench.methods.bioage.methods import CallsBioAge, origin_of
from bacalc_bench.methods.entries import EXACT
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.registry import entry_of, python_twin
from bacalc_bench.scoring.fitting import Fitted
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

WORST_ROWS = 20


def verify_scores(
    people: Dataset,
    given: Floats,
    model: Method,
    train: Dataset | None = None,
    tolerance: float | None = None,
    sex: str | None = None,
    id: str | None = None,
) -> Verification:
    """What `verify` does, once the people and their scores are read."""
    if tolerance is not None and not 0 <= tolerance < np.inf:
        raise InputError(f"The tolerance must be a number of years from 0 up, not {tolerance}.")
    result = _expected_scores(model, people, train)
    fitted = result.model
    expected = result.values
    screened = [*result.sample.changes, *result.training.changes]
    if np.isnan(expected).all() and np.isnan(given).all():
        raise InputError("Neither the column nor the method has a single score, so there is nothing to verify.")
    rounding_errors = np.zeros(len(given))
    rounding = ""
    if tolerance is None:
        entry = entry_of(model)
        tolerance = entry.tolerance if entry else EXACT
        rounding_errors, rounding = rounding_of(given)
    wrong = differs(given, expected, rounding_errors + tolerance)
    diagnosis = Diagnosis(explained=1.0, remainder=float(gaps_between(given, expected).max(initial=0)))
    if not wrong.any() and tolerance <= EXACT and not isinstance(model, CallsBioAge):
        diagnosis = replace(diagnosis, formula=RecoveredFormula.of_a_match(result, people))
    elif wrong.any() or type(python_twin(model)).formula is not Method.formula:
        reference = _to_diagnose_with(model, expected, people, train)
        found = diagnose(given, reference, people, train, sex or people.guess("sex"), tolerance)
        # A column that passes needs no cause, but its formula still shows what passed.
        diagnosis = found if wrong.any() else replace(diagnosis, formula=found.formula)
    origin = origin_of(fitted)
    return Verification(
        against=model.name,
        unit="years" if model.in_years else "SD",
        markers=list(result.sample.names),
        tolerance=tolerance,
        rounding=rounding if rounding_errors.max(initial=0) > tolerance else "",
        given=given,
        expected=expected,
        differing=int(wrong.sum()),
        worst=_worst_rows(people, given, expected, wrong, id),
        diagnosis=diagnosis,
        reference=asdict(origin) if origin else {},
        notes=[*describe_changes(screened), *result.sample.derivations, *fitted.notes_],
        scope=_scope(result),
        changes=[*people.changes, *(train.changes if train else ()), *screened],
    )


def _scope(result: Fitted) -> str:
    """A match shows only what the data put to the test."""
    model = result.model
    incomplete = np.count_nonzero(result.sample.gaps)
    if not incomplete:
        return "No row lacks a marker, so this says nothing of how the two treat missing values."
    handling = "were not imputed" if model.impute == "none" else f"were imputed ({model.impute})"
    return f"{incomplete:,} rows lack a marker. For the method, missing markers {handling}."


def _expected_scores(model: Method, people: Dataset, train: Dataset | None) -> Fitted:
    """The method, fitted, and its scores. An unfitted one is left so, and a copy is trained."""
    if model.__sklearn_is_fitted__():
        sample = model.read(people)
        return Fitted(model, sample, sample, model.score_sample(sample))
    training = model.read(people if train is None else train, training=True)
    fitted = replace(model).fit_sample(training)
    scored = training if train is None else fitted.read(people)
    return Fitted(fitted, training, scored, fitted.score_sample(scored))


def _to_diagnose_with(model: Method, expected: Floats, people: Dataset, train: Dataset | None) -> Method:
    """An unfitted copy, which the diagnosis can refit in other ways, unless training it would give another model."""
    unfitted = python_twin(model)
    if not model.__sklearn_is_fitted__():
        return unfitted
    try:
        retrained = _expected_scores(unfitted, people, train).values
    except InputError:
        return model
    entry = entry_of(model)
    tolerance = entry.tolerance if entry and isinstance(model, CallsBioAge) else EXACT
    return model if differs(retrained, expected, tolerance).any() else unfitted


def _worst_rows(people: Dataset, given: Floats, expected: Floats, wrong: Mask, id: str | None) -> pd.DataFrame:
    with np.errstate(invalid="ignore"):
        difference = given - expected
    rows = np.flatnonzero(wrong)
    size = np.nan_to_num(np.abs(difference[rows]), nan=0)
    rows = rows[np.argsort(-size, kind="stable")[:WORST_ROWS]]
    worst = pd.DataFrame({"row": [describe_row(people.frame.index, int(row)) for row in rows]})
    if id:
        worst["id"] = people.variable(id).cells.iloc[rows].to_numpy()
    return worst.assign(yours=given[rows], expected=expected[rows], difference=difference[rows])
