"""A method without one of its markers: a trained one is fitted anew, and a published one has the marker held fixed."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from bacalc_bench.methods.method import Method
from bacalc_bench.methods.naming import DISPLAY_NAMES
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.scoring.cross_fitting import safe_to_validate
from bacalc_bench.scoring.fitting import Samples, fit_and_score
from bacalc_bench.scoring.scores import Score
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import BacalcError, InputError
from bacalc_bench.support.parallel import run_tasks


class Variant(NamedTuple):
    """The scores without the marker `left_out`, and what is safe to relate to outcomes. `note` says why one is None."""

    left_out: str
    values: Floats | None
    measure: Measure | None
    note: str = ""


def variants_of(score: Score) -> list[Variant]:
    """A variant for each marker. A score that can have none is refused, with the reason."""
    if score.is_column:
        raise InputError("it is a ready-made column, whose markers are not known.")
    if score.setup.entry.twin:
        twin = DISPLAY_NAMES[score.setup.entry.twin]
        raise InputError(f"it would take many runs of R, and {twin} gives the same scores.")
    if not score.sample.uses_catalogue:
        raise InputError("its markers are blocks, and the section on those shows what each adds.")
    if len(score.sample.names) < 2:
        raise InputError("it has only one marker.")
    if np.count_nonzero(np.isfinite(score.values + score.cohort.age)) < 3:
        raise InputError("fewer than 3 people have it and an age.")
    task = f"Leaving each marker out of {score.setup.entry.display_name}"
    if score.model.trained:
        return run_tasks(task, partial(_refitted, score, score.setup.read(score.cohort)), score.sample.names)
    varying = _varying_markers(score)
    if not varying:
        raise InputError("none of its markers differs between these people.")
    return run_tasks(task, partial(_held_at_median, score), varying)


def _refitted(score: Score, raw: Samples, left_out: str) -> Variant:
    """Impute, fit and score anew; and, for a method that is trained on the outcome, do so in each fold too."""
    kept = [name for name in raw.training.names if name != left_out]
    model = replace(score.setup.model, markers=kept, max_missing=_same_limit(score.setup.model, len(kept)))
    training = raw.training.with_markers(kept)
    samples = Samples(training, training if raw.same_people else raw.scored.with_markers(kept))
    try:
        fitted = fit_and_score(model, samples)
    except BacalcError as error:
        return Variant(left_out, values=None, measure=None, note=str(error))
    validation = safe_to_validate(fitted, replace(score.setup, model=model), score.cohort, score.folds)
    return Variant(left_out, fitted.values, validation.measure, "" if validation.measure else validation.note)


def _same_limit(model: Method, markers_kept: int) -> float:
    """The share that lets people lack as many markers as before, so that nobody loses their score."""
    may_lack = math.floor(model.max_missing * (markers_kept + 1) + 1e-9)
    return min(max(model.max_missing, may_lack / markers_kept), 1.0)


def _varying_markers(score: Score) -> list[str]:
    """A marker that nobody has, and that the clock holds at its mean, is left out already."""
    scored = score.sample.take(~np.isnan(score.values))
    return [name for name, values in zip(scored.names, scored.x.T, strict=True) if np.ptp(values) > 0]


def _held_at_median(score: Score, left_out: str) -> Variant:
    """Everyone gets the same value, which takes the marker's term out and leaves the others as they are."""
    position = score.sample.names.index(left_out)
    has_score = ~np.isnan(score.values)
    x = np.array(score.sample.x, order="F")
    x[has_score, position] = np.median(x[has_score, position])
    sample = replace(score.sample, x=x)
    outputs = score.model.score_prepared(sample)
    return Variant(left_out, outputs["score"], Measure(score.model.measure(outputs, sample), score.in_years))
