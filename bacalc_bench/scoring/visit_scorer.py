"""Scoring all of a person's visits alike, by a model that knows the first no better than the others."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.hd import HD
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.published.method import PublishedClock
from bacalc_bench.methods.published.optional import held_at_mean
from bacalc_bench.scoring.overlap import share_ids
from bacalc_bench.scoring.scores import Score
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.progress import track

# These fit a few numbers for each marker, and so cannot remember anyone's first visit.
LINEAR_FAMILIES = ("pca-dubina", "kdm", "phenoage")
# With fewer people than this for each marker, HD finds the first visits of its reference too near their own mean. In
# simulations that lowered an ICC of 0.69 by 0.02 with 25 people a marker, and by 0.13 or more with 5.
PEOPLE_PER_MARKER_FOR_HD = 25


@dataclass(frozen=True, eq=False)
class Scorer:
    """The markers of every visit, the fitted models, and which of those scores each visit."""

    sample: Sample
    models: list[Method]
    model_of_row: Integers

    @classmethod
    def of(cls, score: Score) -> "Scorer":
        """The study's own model; or, if that may remember first visits, one fitted without each fold of people."""
        scorer = cls.out_of_fold(score) if may_remember(score) else None
        if scorer is not None:
            return scorer
        sample = score.model.read_and_impute(score.cohort.visits.people)
        return cls(sample, [score.model], np.zeros(len(sample), int))

    @classmethod
    def out_of_fold(cls, score: Score) -> "Scorer | None":
        """With a model for each fold of people, fitted without them. None if the method was trained on strangers."""
        visits = score.cohort.visits
        fold_of_person = score.folds.deal(score.cohort)
        training_folds = _folds_in_training(score, fold_of_person)
        if training_folds is None:
            return None
        folds = track(
            range(score.folds.count), f"Refitting {score.setup.entry.display_name} for later visits", score.folds.count
        )
        models = [_refitted(score, training_folds != fold) for fold in folds]
        return cls(score.model.read_and_impute(visits.people), models, fold_of_person[visits.person])

    @property
    def is_out_of_fold(self) -> bool:
        return len(self.models) > 1

    def take(self, rows: Integers) -> "Scorer":
        return Scorer(self.sample.take(rows), self.models, self.model_of_row[rows])

    def scores(self, x: Floats | None = None) -> Floats:
        """Each visit's score, from its own markers or from those of `x`."""
        return self.outputs(x)["score"]

    def outputs(self, x: Floats | None = None) -> Outputs:
        """Each visit's score and, if the method has one of its own, its acceleration."""
        sample = self.sample if x is None else replace(self.sample, x=x)
        outputs = {"score": np.full(len(sample), np.nan)}
        for number, model in enumerate(self.models):
            rows = self.model_of_row == number
            if not rows.any():
                continue
            of_fold = model.score_prepared(sample.take(rows))
            for name in of_fold.keys() & {"score", "accel"}:
                outputs.setdefault(name, np.full(len(sample), np.nan))[rows] = of_fold[name]
        return outputs

    def lacks_a_marker(self) -> Mask:
        """The visits at which a marker was not measured. What stands in for it says nothing of its noise."""
        lacking = self.sample.absent
        if self.sample.imputed is not None:
            lacking = lacking | self.sample.imputed
        model = self.models[0]
        if isinstance(model, PublishedClock):
            held = held_at_mean(model.clock, self.sample)
            # A marker that nobody has at any visit is simply no part of the score.
            lacking = lacking | (held & ~held.all(axis=0))
        return lacking.any(axis=1)


def may_remember(score: Score) -> bool:
    """Whether the model is flexible enough to score the visits that it was trained on differently from others."""
    model = score.model
    if not model.trained or model.scores_by_batch:
        return False
    if isinstance(model, HD):
        has_own_reference = score.training.reference is None
        return has_own_reference and len(score.training) < PEOPLE_PER_MARKER_FOR_HD * len(model.panel())
    return score.setup.entry.family not in LINEAR_FAMILIES


def _folds_in_training(score: Score, fold_of_first_visit: Integers) -> Floats | None:
    """The fold of each of the study's training rows, with NaN for a stranger's. None if all are strangers."""
    cohort = score.cohort
    training = cohort.training
    if training is None:
        return fold_of_first_visit.astype(float)
    if cohort.person is None or training.id_header is None:
        return None
    ids = training.variable(training.id_header)
    if not share_ids(cohort.person, cohort.age, ids, training.variable(score.model.age).numbers):
        return None
    fold_by_id = pd.Series(fold_of_first_visit, index=cohort.person.ids)
    return pd.Series(ids.ids).map(fold_by_id[fold_by_id.index.notna()]).to_numpy(float)


def _refitted(score: Score, rows: Mask) -> Method:
    """The method as some of its people would have fitted it."""
    if not isinstance(score.setup.model, HD):
        return score.refit(rows).model
    # The whole reference has been found large enough, and every fold must keep the study's unit of distance.
    lenient = replace(score.setup, model=replace(score.setup.model, small_reference="use"))
    model = replace(score, setup=lenient).refit(rows).model
    own_fits = score.model.fits_
    model.fits_ = {
        group: replace(fit, sd=own_fits[group].sd) for group, fit in model.fits_.items() if group in own_fits
    }
    return model
