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
        errors: dict[str, Floats] = {}
        for imputer in track(OWN_IMPUTERS, f"Hiding {how}", len(OWN_IMPUTERS)):
            try:
                errors[imputer] = _errors(sample, hidden, imputer)
            except InputError as error:
                refusals[imputer] = str(error)
        if BASELINE in errors:
            rows += [{"hidden": how, **row} for row in _compared(errors)]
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


def _compared(errors: dict[str, Floats]) -> list[dict[str, object]]:
    """A row for each imputer: its errors, its gain over the median, and whether the best one is clearly ahead of it."""
    totals = {imputer: np.nansum(np.abs(of_imputer), axis=1) for imputer, of_imputer in errors.items()}
    of_best = min(totals.values(), key=np.sum)
    rows: list[dict[str, object]] = []
    for imputer, of_imputer in errors.items():
        gain, margin = _gain(totals[imputer], totals[BASELINE])
        gain_of_best, margin_of_best = _gain(of_best, totals[imputer])
        row = {
            "imputer": imputer,
            "n": len(of_imputer),
            "values": np.count_nonzero(~np.isnan(of_imputer)),
            "mae": np.nanmean(np.abs(of_imputer)),
            "rmse": np.sqrt(np.nanmean(of_imputer**2)),
            "gain": gain,
            "gain_low": gain - margin,
            "gain_high": gain + margin,
            "clearly_behind": gain_of_best > margin_of_best,
        }
        rows.append(row)
    return rows


def _gain(totals: Floats, of_other: Floats) -> tuple[float, float]:
    """The share of another imputer's error that is saved, and its 95% margin, from each person's absolute errors."""
    if not of_other.any():
        return np.nan, np.nan
    ratio = totals.sum() / of_other.sum()
    # The delta method's standard error of a ratio of means.
    standard_error = np.std(totals - ratio * of_other, ddof=1) * np.sqrt(len(totals)) / of_other.sum()
    return float(1 - ratio), float(Z95 * standard_error)
