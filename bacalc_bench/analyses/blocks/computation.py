"""The errors of a stack's training people out of fold: with all blocks, with each alone, and without each."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.stack.clock import Stack
from bacalc_bench.methods.stack.fit import StackFit
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Z95, Floats, Mask

FEATURE_COLUMNS = ["method", "group", "block", "marker", "years_per_sd", "share_of_folds"]


@dataclass(frozen=True)
class BlocksResult:
    """`overall` has a row for each stack, `blocks` for each of its blocks, and `features` for each selected marker."""

    overall: pd.DataFrame
    blocks: pd.DataFrame
    features: pd.DataFrame
    stacks: dict[str, Score]


class Errors(NamedTuple):
    """Each training row's absolute error in years, or NaN for a row that was not trained on."""

    with_all: Floats
    with_none: Floats
    alone: dict[str, Floats]
    without: dict[str, Floats]


def judge_blocks(scores: Scores) -> BlocksResult | None:
    """None if no method is a stack."""
    stacks = {}
    overall = []
    blocks = []
    features = []
    for name, score in scores.items():
        if not isinstance(score.model, Stack):
            continue
        errors = _errors(score.model, score.training)
        selected = _selected(score.model, score.training)
        stacks[name] = score
        overall.append(_overall(name, errors))
        blocks += _by_block(score.model, score.training, errors, selected)
        features += selected
    if not stacks:
        return None
    return BlocksResult(
        overall=pd.DataFrame(overall),
        blocks=pd.DataFrame(blocks),
        features=pd.DataFrame(features, columns=FEATURE_COLUMNS),
        stacks=stacks,
    )


def _errors(model: Stack, training: Sample) -> Errors:
    blocks = list(model.block_columns(training.names))
    each_alone = [{block} for block in blocks]
    all_but_each = [set(blocks) - {block} for block in blocks]
    selections: list[Collection[str]] = [blocks, [], *each_alone, *all_but_each]
    scores = np.full((len(training), len(selections)), np.nan)
    was_trained_on = model.training_folds(training) >= 0
    for group, members in training.group_masks().items():
        if group in model.fits_:
            rows = members & was_trained_on
            scores[rows] = model.fits_[group].scores_by(training.take(rows), selections)
    with_all, with_none, *others = np.abs(scores.T - training.age)
    return Errors(
        with_all=with_all,
        with_none=with_none,
        alone=dict(zip(blocks, others[: len(blocks)], strict=True)),
        without=dict(zip(blocks, others[len(blocks) :], strict=True)),
    )


def _overall(name: str, errors: Errors) -> dict[str, object]:
    rows = ~np.isnan(errors.with_all)
    return {
        "method": name,
        "n": int(rows.sum()),
        **_mean_with_interval("mae", errors.with_all, rows),
        "mae_of_mean_age": errors.with_none[rows].mean(),
        **_mean_with_interval("gain", errors.with_none - errors.with_all, rows),
    }


class Feature(NamedTuple):
    """A marker that the fit on everyone selected, and the share of the folds' fits that selected it too."""

    method: str
    group: str
    block: str
    marker: str
    years_per_sd: float
    share_of_folds: float


def _by_block(model: Stack, training: Sample, errors: Errors, selected: list[Feature]) -> list[dict[str, object]]:
    """Each block is judged among the people who have it."""
    columns = model.block_columns(training.names)
    table = []
    for block, has_block in model.has_blocks(training).items():
        rows = has_block & ~np.isnan(errors.with_all)
        table.append(
            {
                "method": model.name,
                "block": block,
                "n": int(rows.sum()),
                "markers": len(columns[block]),
                "selected": len({feature.marker for feature in selected if feature.block == block}),
                **_mean_with_interval("mae_alone", errors.alone[block], rows),
                **_mean_with_interval("adds", errors.without[block] - errors.with_all, rows),
            }
        )
    return table


def _mean_with_interval(name: str, values: Floats, rows: Mask) -> dict[str, float]:
    """The normal interval is written out, since a block without weight adds exactly 0, where t-tests give NaN."""
    of_rows = pd.Series(values[rows])
    margin = Z95 * of_rows.sem()
    return {name: of_rows.mean(), f"{name}_low": of_rows.mean() - margin, f"{name}_high": of_rows.mean() + margin}


def _selected(model: Stack, training: Sample) -> list[Feature]:
    """The selected markers of every group, the most influential first."""
    features = []
    for group, fit in model.fits_.items():
        times_selected = _times_selected(fit)
        for block, weight in fit.final.years_per_reading().items():
            block_model = fit.final.blocks[block]
            for column, slope in zip(block_model.scaling.columns, block_model.slopes, strict=True):
                share = times_selected[column] / len(fit.fold_models)
                features.append(Feature(model.name, group, block, training.names[column], weight * slope, share))
    return sorted(features, key=lambda feature: -abs(feature.years_per_sd))


def _times_selected(fit: StackFit) -> Counter[int]:
    times: Counter[int] = Counter()
    for fold_model in fit.fold_models:
        for block_model in fold_model.blocks.values():
            times.update(block_model.scaling.columns.tolist())
    return times
