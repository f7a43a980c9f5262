"""A column of scores against a method: pass or fail, and on a failure, why."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bacalc_bench.agreement.diagnosis.diagnose import diagnose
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
from bacalc_bench.methods.registry import Imputer, entry_of, get_method, python_twin
from bacalc_bench.scoring.fitting import Fitted
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

WORST_ROWS = 20


def verify(
    data: pd.DataFrame,
    column: str | pd.Series | ArrayLike,
    against: str | Method,
    train: pd.DataFrame | None = None,
    tolerance: float | None = None,
    sex: str | None = None,
    id: str | None = None,
    *,
    markers: Sequence[str] | None = None,
    age: str | None = None,
    by: str | None = None,
    impute: Imputer | None = None,
    max_missing: float | None = None,
    units: Mapping[str, str] | None = None,
    weights: str | None = None,
    screen: bool | None = None,
    real: Sequence[str] | None = None,
    **own_options: object,
) -> Verification:
    """Check scores against a method, and explain a failure.

    Parameters
    ----------
    data : pandas.DataFrame
        The people, with their age and markers.
    column : str, pandas.Series or array
        The scores: a column's name, or one for each row. A Series is aligned by its index.
    against : str or Method
        A method's name, or a method. One that is fitted is used as it is, and none is ever changed.
    train : pandas.DataFrame, optional
        The people to train on, by default `data`. With a fitted method, give those that it was trained on, and the
        diagnosis can also try other ways of fitting.
    tolerance : float, optional
        In years. By default it is the method's own, and a column that is evidently rounded is held to its rounding.
    sex : str, optional
        The column of sex, for the diagnosis. By default it is recognised by its name.
    id : str, optional
        A column of IDs, to show with the worst rows.
    markers, age, by, impute, max_missing, units, weights, screen, real : optional
        As for `get_method`, where `against` is a name.
    **own_options
        The options of that method's own class.

    Returns
    -------
    Verification

    Examples
    --------
    >>> from bacalc_bench import get_method, load_cohort, verify
    >>> people = load_cohort("demo").dropna()
    >>> markers = ["sbp", "bun", "hba1c", "albumin"]
    >>> scores = get_method("kdm-bacalc", markers=markers).fit(people).predict(people)
    >>> [cause.id for cause in verify(people, scores, "kdm", markers=markers).causes]
    ['signed-r-char', 'residual-sd-divisor']
    """
    if isinstance(against, str):
        against = get_method(
            against,
            markers=markers,
            age=age,
            by=by,
            impute=impute,
            max_missing=max_missing,
            units=units,
            weights=weights,
            screen=screen,
            real=real,
            **own_options,
        )
    people = Dataset.of(data)
    training = None if train is None else Dataset.of(train)
    return verify_scores(people, _given_scores(people, column), against, training, tolerance, sex, id)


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
        raise InputError(f"Neither the column nor {model.name} has a single score, so there is nothing to verify.")
    rounding_errors = np.zeros(len(given))
    rounding = ""
    if tolerance is None:
        entry = entry_of(model)
        tolerance = entry.tolerance if entry else EXACT
        rounding_errors, rounding = rounding_of(given)
    wrong = differs(given, expected, rounding_errors + tolerance)
    diagnosis = Diagnosis(explained=1.0, remainder=float(gaps_between(given, expected).max(initial=0)))
    reference = _to_diagnose_with(model, expected, people, train)
    if wrong.any():
        diagnosis = diagnose(given, reference, people, train, sex or people.guess("sex"), tolerance)
    elif type(reference).formula is not Method.formula:
        formula = diagnose(given, reference, people, train, sex or people.guess("sex"), tolerance).formula
        diagnosis = replace(diagnosis, formula=formula)
    origin = origin_of(fitted)
    return Verification(
        against=model.name,
        unit="years" if model.in_years else "SD",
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
    return f"{incomplete:,} rows lack a marker. For {model.name}, missing markers {handling}."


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


def _given_scores(people: Dataset, column: str | pd.Series | ArrayLike) -> Floats:
    if isinstance(column, str):
        return people.variable(column).numbers
    index = people.frame.index
    if isinstance(column, pd.Series) and not column.index.equals(index):
        if not (column.index.is_unique and index.is_unique and column.index.isin(index).all()):
            raise InputError("The scores' index does not match the data's. Align them, or pass a plain array.")
        column = column.reindex(index)
    values = pd.Series(column).to_numpy(float, na_value=np.nan)
    if len(values) != len(people):
        raise InputError(f"There are {len(values):,} scores for {len(people):,} rows.")
    return values
