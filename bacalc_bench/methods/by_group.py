"""Fitting and scoring each group of people by itself."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from bacalc_bench.data.impute.imputation import refuse_empty_markers
from bacalc_bench.data.names import some_headers
from bacalc_bench.data.sample import EVERYONE, MIN_GROUP, Sample
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

# A method's `score`, and any other values that it gives each person, by name.
Outputs = dict[str, Floats]


def fit_each_group(
    fit_group: Callable[[Sample], Any],
    sample: Sample,
    usable: Mask,
    name: str,
    by: str | None,
    takes_empty_markers: bool = False,
) -> tuple[dict[str, Any], list[str]]:
    """Each group's fit on its `usable` rows, and notes. A group that is too small or cannot be fitted gets none."""
    fits = {}
    notes: list[str] = []
    too_small = {}
    failures = []
    for group, members in sample.group_masks().items():
        training = _one_group(sample, members & usable, group)
        if len(training) < MIN_GROUP:
            too_small[group] = len(training)
            continue
        if not takes_empty_markers:
            refuse_empty_markers(training, group)
        speaker = name if sample.groups is None else f"{name} (group {group})"
        try:
            fits[group] = fit_group(training)
        except InputError as error:
            failures.append(f"{speaker}: {error}")
            continue
        notes += [f"{speaker}: {note}" for note in getattr(fits[group], "notes", ())]
    if failures and not fits:
        raise InputError(failures[0])
    notes += [f"{failure} This group gets no score." for failure in failures]
    if not fits:
        where = "" if sample.groups is None else f" in the largest group of '{by}'"
        raise InputError(
            f"{name} needs at least {MIN_GROUP} people to train on, and {max(too_small.values(), default=0)}{where} "
            f"have an age and enough of {some_headers(sample.names)}. "
            "To score a few people, train on others with --train or --model."
        )
    if too_small:
        listed = ", ".join(list(too_small)[:10])
        notes.append(f"{name}: groups of fewer than {MIN_GROUP} people get no score: {listed}.")
    return fits, notes


def _one_group(sample: Sample, rows: Mask, group: str) -> Sample:
    """The rows, with only their own group's part of a reference."""
    part = sample.take(rows)
    if sample.reference is None or group == EVERYONE:
        return part
    nobody = np.zeros(len(sample.reference), bool)
    members = sample.reference.group_masks().get(group, nobody)
    return replace(part, reference=sample.reference.take(members))


def score_each_group(
    score_group: Callable[[Any, Sample], Outputs], fits: dict[str, Any], sample: Sample, usable: Mask
) -> Outputs:
    """Every output for every row, with NaN for a row that is not `usable` or whose group has no fit."""
    outputs: Outputs = {}
    for group, members in sample.group_masks().items():
        rows = members & usable
        if group not in fits or not rows.any():
            continue
        of_group = score_group(fits[group], sample.take(rows))
        if rows.all():
            return of_group
        for output, values in of_group.items():
            if output not in outputs:
                outputs[output] = np.full(len(sample), np.nan)
            outputs[output][rows] = values
    return outputs or {"score": np.full(len(sample), np.nan)}
