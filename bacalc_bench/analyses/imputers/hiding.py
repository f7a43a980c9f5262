"""Each imputer held to values that are known, but hidden from it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bacalc_bench.data.impute.imputation import Imputation, lacks_too_many
from bacalc_bench.data.impute.names import OWN_IMPUTERS
from bacalc_bench.data.impute.standardising import mean_and_scale
from bacalc_bench.data.sample import Sample
from bacalc_bench.support.arrays import Z95, Floats, Integers, Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.progress import track

WHOLE_PANELS = "whole panels"
AT_RANDOM = "cells at random"
BASELINE = "median"
# So many people fix each gain to about a point, and keep the nearest neighbours quick.
MOST_PEOPLE = 20_000
# The others stay as they are, since the nearest neighbours need complete people.
SHARE_OF_PEOPLE = 0.3
SHARE_OF_CELLS = 0.2
FEWEST_PEOPLE = 10


@dataclass(frozen=True)
class HiddenValues:
    """`table` has a row for each way of hiding and each imputer, and `refusals` says why any imputer has none.

    `has_gaps` is whether anyone who would be imputed lacks a marker, without which no panel can be hidden.
    """

    table: pd.DataFrame
    markers: int
    has_gaps: bool
    refusals: dict[str, str]


def hide_and_impute(raw: Sample, max_missing: float, seed: int) -> HiddenValues:
    """Hide some people's values in both ways, fit each imputer to what is left, and see how far off it is."""
    random = np.random.default_rng(seed)
    usable = np.flatnonzero(~np.isnan(raw.age) & ~lacks_too_many(raw, max_missing))
    sample = raw.take(random.permutation(usable)[:MOST_PEOPLE])
    rows = []
    refusals: dict[str, str] = {}
    for how, hidden in _ways_of_hiding(sample, random).items():
        errors = {}
        for imputer in track(OWN_IMPUTERS, f"Hiding {how}", len(OWN_IMPUTERS)):
            try:
                errors[imputer] = _errors(sample, hidden, imputer)
            except InputError as error:
                refusals[imputer] = str(error)
        if BASELINE in errors:
            for imputer, of_imputer in errors.items():
                rows.append({"hidden": how, "imputer": imputer, **_summary(of_imputer, errors[BASELINE])})
    return HiddenValues(pd.DataFrame(rows), len(raw.names), has_gaps=bool(raw.gaps[usable].any()), refusals=refusals)


def _ways_of_hiding(sample: Sample, random: np.random.Generator) -> dict[str, Mask]:
    """The known cells that each way hides. A way that would test too few people is left out."""
    if len(sample) < FEWEST_PEOPLE:
        return {}
    # Where most people are complete these are they, so that a borrowed pattern of gaps is all that they lack.
    well_measured = np.flatnonzero(sample.gaps <= np.median(sample.gaps))
    tested = random.choice(well_measured, round(SHARE_OF_PEOPLE * len(well_measured)), replace=False)
    ways = {}
    incomplete = np.flatnonzero(sample.gaps > 0)
    if len(incomplete):
        ways[WHOLE_PANELS] = _known_cells(sample, tested, sample.absent[random.choice(incomplete, len(tested))])
    ways[AT_RANDOM] = _known_cells(sample, tested, random.random((len(tested), len(sample.names))) < SHARE_OF_CELLS)
    return {how: hidden for how, hidden in ways.items() if hidden.any(axis=1).sum() >= FEWEST_PEOPLE}


def _known_cells(sample: Sample, rows: Integers, patterns: Mask) -> Mask:
    cells = np.zeros(sample.x.shape, bool)
    cells[rows] = patterns
    return cells & ~sample.absent


def _errors(sample: Sample, hidden: Mask, imputer: str) -> Floats:
    """For the people with a hidden value: its error in SDs of its marker, and NaN in their other cells."""
    with_gaps = replace(sample, x=np.where(hidden, np.nan, sample.x), known_complete=False)
    filled = Imputation.fit(with_gaps, imputer, max_missing=1).apply(with_gaps)
    _, scale = mean_and_scale(sample.x)
    errors = np.where(hidden, (filled.x - sample.x) / scale, np.nan)
    # Nobody is filled in a group that is too small.
    errors = errors[~np.isnan(errors).all(axis=1)]
    if len(errors) < FEWEST_PEOPLE:
        raise InputError(f"Fewer than {FEWEST_PEOPLE} people with a hidden value are in groups large enough to impute.")
    return errors


def _summary(errors: Floats, of_baseline: Floats) -> dict[str, float]:
    """The gain is the share of the median's absolute error that is saved. Its interval takes people as the units."""
    totals = np.nansum(np.abs(errors), axis=1)
    baseline_totals = np.nansum(np.abs(of_baseline), axis=1)
    ratio = np.nan
    margin = np.nan
    if baseline_totals.any():
        ratio = totals.sum() / baseline_totals.sum()
        # The delta method's standard error of a ratio of means.
        margin = Z95 * np.std(totals - ratio * baseline_totals, ddof=1) * np.sqrt(len(totals)) / baseline_totals.sum()
    return {
        "n": len(errors),
        "values": int(np.count_nonzero(~np.isnan(errors))),
        "mae": np.nanmean(np.abs(errors)),
        "rmse": np.sqrt(np.nanmean(errors**2)),
        "gain": 1 - ratio,
        "gain_low": 1 - ratio - margin,
        "gain_high": 1 - ratio + margin,
    }
