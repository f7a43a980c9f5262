"""For other projects' test suites: assert that scores agree with BioAge, and say why if they do not."""

from collections.abc import Mapping, Sequence

import pandas as pd
from numpy.typing import ArrayLike

from bacalc_bench.agreement.verdict import Verification
from bacalc_bench.agreement.verification import verify
from bacalc_bench.data.impute.names import Imputer
from bacalc_bench.methods.registry import find_entry, get_method, list_methods
from bacalc_bench.support.errors import InputError

__all__ = ["assert_matches_bioage"]


def assert_matches_bioage(
    scores: str | pd.Series | ArrayLike,
    data: pd.DataFrame,
    method: str = "kdm",
    *,
    live: bool = False,
    train: pd.DataFrame | None = None,
    tolerance: float | None = None,
    sex: str | None = None,
    id: str | None = None,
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
    """Raise AssertionError, with the diagnosis, unless the scores are what BioAge gives.

    Parameters
    ----------
    scores : str, pandas.Series or array
        A column's name, or one score for each row.
    data : pandas.DataFrame
        The people.
    method : {"kdm", "phenoage", "phenoage-levine", "hd"}
        Which of BioAge's methods.
    live : bool
        Ask BioAge itself. By default the reference is the Python preset that reproduces it, which needs no R.
    train, tolerance, sex, id : optional
        As for `verify`.
    markers, age, by, impute, max_missing, units, weights, screen, real : optional
        As for `get_method`.
    **own_options
        The options of that method's own class.

    Returns
    -------
    Verification
        One that has passed.

    Examples
    --------
    >>> from bacalc_bench import get_method, load_cohort
    >>> from bacalc_bench.testing import assert_matches_bioage
    >>> people = load_cohort("demo").dropna()
    >>> markers = ["sbp", "bun", "hba1c"]
    >>> scores = get_method("kdm", markers=markers).fit(people).predict(people)
    >>> assert_matches_bioage(scores, people, "kdm", markers=markers).passed
    True
    """
    __tracebackhide__ = True
    reference = get_method(
        _bioage_or_its_preset(method, live),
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
    result = verify(data, scores, reference, train, tolerance, sex, id)
    if not result.passed:
        tables = [result.formula.table()] if result.formula else []
        tables.append(result.worst.head(5))
        shown = [table.to_string(index=False, na_rep="") for table in tables]
        raise AssertionError("\n\n".join(["\n".join(result.summary()), *shown]))
    return result


def _bioage_or_its_preset(method: str, live: bool) -> str:
    family = find_entry(method).family
    for entry in list_methods():
        if entry.twin and entry.family == family:
            return entry.name if live else entry.twin
    raise InputError(f"BioAge has no {method}.")
