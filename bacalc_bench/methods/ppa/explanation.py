"""Contextualised SHAP values of people, and the summaries that are drawn from them."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.age_means import age_windows, mean_by_age, whole_years
from bacalc_bench.methods.ppa.boosting import predict
from bacalc_bench.methods.ppa.fit import PPAFit
from bacalc_bench.methods.rows import RowRules
from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.parallel import run_tasks

if TYPE_CHECKING:
    from xgboost import Booster

VALUE_CLASSES = 20
FEWEST_IN_A_CELL = 5
SMOOTHING_YEARS = 2


@dataclass(frozen=True)
class Explanation:
    """What `PPA.explain` found. A person's values add up to their `deviation`.

    Attributes
    ----------
    values : pandas.DataFrame
        Each variable's share in each person's deviation, in years.
    inputs : pandas.DataFrame
        The variables themselves.
    age, score, baseline : ndarray
        Each person's age and score, and the mean score at that age.
    """

    values: pd.DataFrame
    inputs: pd.DataFrame
    age: Floats
    score: Floats
    baseline: Floats

    @property
    def deviation(self) -> Floats:
        """The score less the baseline."""
        return self.score - self.baseline

    def importance(self) -> pd.Series:
        """The mean absolute value of each variable, largest first."""
        return self.values.abs().mean().sort_values(ascending=False)

    def importance_by_age(self) -> pd.DataFrame:
        """The mean absolute value of each variable at each year of age."""
        by_year = self.values.abs().groupby(np.floor(self.age)).mean()
        return by_year.rename(index=int)[self.importance().index]

    def dependence_by_age(self, variable: str) -> pd.DataFrame:
        """The mean value in twenty classes of the variable, by year of age, pooling two years either side."""
        known = np.isfinite(self.inputs[variable].to_numpy() + self.values[variable].to_numpy())
        measured = self.inputs[variable].to_numpy()[known]
        shap = self.values[variable].to_numpy()[known]
        years = whole_years(self.age[known])

        cuts = np.quantile(measured, np.arange(1, VALUE_CLASSES) / VALUE_CLASSES)
        distinct, classes = np.unique(np.searchsorted(cuts, measured), return_inverse=True)
        ages = np.arange(years.min(), years.max() + 1)
        shape = (len(ages), len(distinct))
        cell = np.ravel_multi_index((years - ages[0], classes), shape)
        pooled_with = np.abs(np.subtract.outer(ages, ages)) <= SMOOTHING_YEARS
        counts = pooled_with @ np.bincount(cell, minlength=shape[0] * shape[1]).reshape(shape)
        totals = pooled_with @ np.bincount(cell, shap, minlength=shape[0] * shape[1]).reshape(shape)

        means = np.where(counts >= FEWEST_IN_A_CELL, totals / np.maximum(counts, 1), np.nan)
        medians = [np.median(measured[classes == label]) for label in range(len(distinct))]
        return pd.DataFrame(means, index=ages, columns=medians)


def zero_crossings(dependence: pd.DataFrame) -> pd.Series:
    """At each age, the variable's value where its mean effect changes sign; of several, the one that parts most."""
    crossings = {}
    for age, row in dependence.iterrows():
        effect = row.dropna().to_numpy()
        values = row.dropna().index.to_numpy()
        sign_changes = np.flatnonzero(effect[:-1] * effect[1:] < 0)
        if not len(sign_changes):
            continue
        above_less_below = np.abs(effect.sum() - 2 * np.cumsum(effect))
        at = sign_changes[np.argmax(above_less_below[sign_changes])]
        crossings[age] = values[at] + (values[at + 1] - values[at]) * effect[at] / (effect[at] - effect[at + 1])
    return pd.Series(crossings, dtype=float).reindex(dependence.index)


class Comparison(NamedTuple):
    """One booster, the rows that it explains, and the rows that it compares them with."""

    booster: "Booster"
    explained: Integers
    background: Integers


def _against_own_age(inputs: NDArray[np.float32], age: Floats, comparison: Comparison) -> Floats:
    """Each explained row's SHAP values, then its score and its baseline."""
    from bacalc_bench.methods.ppa.shapley import contextual_shap  # It needs numba, of the extra `ml`.

    booster, explained, background = comparison
    own_years = whole_years(age[explained])
    background_years = whole_years(age[background])
    windows = age_windows(background_years)
    peers = {int(year): background[windows[year, background_years]] for year in np.unique(own_years)}
    values = contextual_shap(booster, inputs, explained, own_years, peers)
    baseline = mean_by_age(predict(booster, inputs[background]), background_years, windows)[own_years]
    return np.column_stack([values, predict(booster, inputs[explained]), baseline])


def explain_fit(fit: PPAFit, sample: Sample, background: Sample | None = None, folds: Integers | None = None) -> Floats:
    """Each person's values in the order of the markers, then sex, score and baseline. With `folds`, out of fold."""
    inputs = fit.encoding.inputs(sample)
    age = sample.age
    people = np.arange(len(sample))
    others = people
    if background is not None:
        inputs = np.vstack([inputs, fit.encoding.inputs(background)])
        age = np.concatenate([age, background.age])
        others = np.arange(len(sample), len(inputs))
    if folds is None:
        comparisons = [Comparison(booster, people, others) for booster in fit.boosters]
        boosters_per_person = len(fit.boosters)
    else:
        members = [people[folds == fold] for fold in range(len(fit.boosters))]
        comparisons = [Comparison(booster, rows, rows) for booster, rows in zip(fit.boosters, members, strict=True)]
        boosters_per_person = 1
    table = np.zeros((len(sample), inputs.shape[1] + 2))
    results = run_tasks("Explaining", partial(_against_own_age, inputs, age), comparisons)
    for comparison, result in zip(comparisons, results, strict=True):
        table[comparison.explained] += result / boosters_per_person
    # The boosters have the markers in the order of their names.
    table[:, fit.encoding.order] = table[:, : len(sample.names)].copy()
    return table


def as_explanation(table: Floats, sample: Sample, index: pd.Index | None = None) -> Explanation:
    """The table of `explain_fit`, with names."""
    inputs = pd.DataFrame(sample.x, index, list(sample.names))
    if sample.sex is not None:
        inputs["sex"] = np.where(sample.sex.codes < 0, np.nan, sample.sex.codes)
    values = pd.DataFrame(table[:, :-2], index, inputs.columns)
    return Explanation(values, inputs, sample.age, score=table[:, -2], baseline=table[:, -1])


def explain_people(
    fits: dict[str, PPAFit], rules: RowRules, sample: Sample, others: Sample, is_training: bool, index: pd.Index
) -> Explanation:
    """Explain each group's people against the `others` of their own group."""
    variables = len(sample.names) if sample.sex is None else len(sample.names) + 1
    table = np.full((len(sample), variables + 2), np.nan)
    nobody = np.zeros(len(others), bool)
    for group, members in sample.group_masks().items():
        rows = members & rules.scorable(sample)
        if group not in fits or not rows.any():
            continue
        peers = others.group_masks().get(group, nobody) & rules.scorable(others)
        if np.count_nonzero(peers) < 2:
            raise InputError("An explanation compares a person with others of their age. Give a background cohort.")
        background = None if others is sample else others.take(peers)
        folds = fits[group].folds if is_training else None
        table[rows] = explain_fit(fits[group], sample.take(rows), background, folds)
    return as_explanation(table, sample, index)


def global_shap(booster: "Booster", inputs: NDArray[np.float32], explained: Integers) -> Floats:
    """SHAP values against everyone in `inputs`, whatever their age."""
    from bacalc_bench.methods.ppa.shapley import contextual_shap

    one_context = np.zeros(len(explained), int)
    return contextual_shap(booster, inputs, explained, one_context, {0: np.arange(len(inputs))})
