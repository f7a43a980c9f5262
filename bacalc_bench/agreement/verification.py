"""`verify`: a column of scores against a method, from Python."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bacalc_bench.agreement.checking import verify_scores
from bacalc_bench.agreement.identification import Unknown, identify
from bacalc_bench.agreement.verdict import Verification
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.registry import Imputer, get_method
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError


def verify(
    data: pd.DataFrame,
    column: str | pd.Series | ArrayLike,
    against: str | Method | None = None,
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
    against : str or Method, optional
        A method's name, or a method. One that is fitted is used as it is, and none is ever changed. Without it, the
        method and the markers that the column comes from are found first.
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
        As for `get_method`, unless `against` is a method.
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
    >>> verify(people, scores).method
    'kdm-bacalc'
    """
    options: dict[str, Any] = {
        "markers": markers,
        "age": age,
        "by": by,
        "impute": impute,
        "max_missing": max_missing,
        "units": units,
        "weights": weights,
        "screen": screen,
        "real": real,
        **own_options,
    }
    options = {name: value for name, value in options.items() if value is not None}
    people = Dataset.of(data)
    training = None if train is None else Dataset.of(train)
    given = _given_scores(people, column)
    if against is not None:
        model = get_method(against, **options) if isinstance(against, str) else against
        return verify_scores(people, given, model, training, tolerance, sex, id)

    def verify_against(name: str, found: Mapping[str, Any]) -> Verification:
        model = get_method(name)
        accepted = {key: value for key, value in {**options, **found}.items() if key in model.get_params()}
        return verify_scores(people, given, model.set_params(**accepted), training, tolerance, sex, id)

    unknown = Unknown(people, given, age or "age", sex, markers, settled=set(options))
    return identify(unknown, verify_against)


def _given_scores(people: Dataset, column: str | pd.Series | ArrayLike) -> Floats:
    if isinstance(column, str):
        return people.variable(column).numbers
    index = people.frame.index
    if isinstance(column, pd.Series) and not column.index.equals(index):
        if not (column.index.is_unique and index.is_unique and column.index.isin(index).all()):
            raise InputError("The scores' index does not match the data's. Align them, or pass a plain array.")
        column = column.reindex(index)
    try:
        values = pd.Series(column).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The scores must be one column of numbers ({error}).") from None
    if len(values) != len(people):
        raise InputError(f"There are {len(values):,} scores for {len(people):,} rows.")
    return values
