"""A score at every visit of the cohort's people, made so that visits can be compared, or related to outcomes."""

from dataclasses import dataclass

import numpy as np

from bacalc_bench.scoring.scores import Score
from bacalc_bench.scoring.visit_scorer import Scorer, may_remember
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True, eq=False)
class VisitScores:
    """Arrays have one value for each of `Cohort.visits`, with NaN where the visit has no finite score.

    `measure` is the acceleration at the visit's age, or the score if it is not in years. `imputed` marks the visits
    whose score rests on an imputed marker. If `is_out_of_fold`, each person was scored by a fit without them, and
    `widen` multiplies the standard errors of effects on the outcome, as in a Measure.
    """

    values: Floats
    measure: Floats
    imputed: Mask
    is_out_of_fold: bool = False
    widen: float = 1.0


def at_visits(score: Score) -> VisitScores:
    """For comparing a person's visits: by the frozen model, or out of fold if it may remember their first."""
    needs_refitting = score.fold_of_row is None and may_remember(score)
    scorer = Scorer.out_of_fold(score) if needs_refitting else None
    return _as_scored(score) if scorer is None else _rescored(score, scorer, widen=1.0)


def at_visits_for_outcomes(score: Score) -> VisitScores:
    """As `at_visits`, but out of fold too if the model has seen these people's deaths."""
    measure = score.validation.measure
    if measure is None:
        raise InputError("it was trained on these people's outcomes, and cannot be scored out of fold.")
    scorer = Scorer.out_of_fold(score) if measure.widen > 1 else None
    return at_visits(score) if scorer is None else _rescored(score, scorer, measure.widen)


def _as_scored(score: Score) -> VisitScores:
    """The values of the scores' table."""
    cohort = score.cohort
    values = np.full(len(cohort.everyone), np.nan)
    measure = np.full(len(cohort.everyone), np.nan)
    imputed = np.zeros(len(cohort.everyone), bool)
    for rows, part in ((cohort.included, score), (cohort.later, score.later)):
        if part is None:
            continue
        values[rows] = part.values
        measure[rows] = part.measure
        if part.sample.imputed is not None:
            imputed[rows] = part.sample.imputed.any(axis=1)
    rows = cohort.visits.rows
    return VisitScores(
        values=_finite(values[rows]),
        measure=_finite(measure[rows]),
        imputed=imputed[rows] & np.isfinite(values[rows]),
        is_out_of_fold=score.fold_of_row is not None,
    )


def _rescored(score: Score, scorer: Scorer, widen: float) -> VisitScores:
    outputs = scorer.outputs()
    values = _finite(outputs["score"])
    measure = _finite(score.model.measure(outputs, scorer.sample))
    return VisitScores(values, measure, _as_scored(score).imputed, is_out_of_fold=True, widen=widen)


def _finite(values: Floats) -> Floats:
    return np.where(np.isfinite(values), values, np.nan)
