"""Values that are safe to validate: a method that is trained on deaths must not be judged by those deaths."""

from typing import NamedTuple

import numpy as np

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.event_names import DEATH, events_noun
from bacalc_bench.data.folds import Folds
from bacalc_bench.methods.published.in_sample import in_sample
from bacalc_bench.outcomes.measure import OUT_OF_FOLD_WIDENING, Measure
from bacalc_bench.scoring.fitting import Fitted, Samples, fit_and_score
from bacalc_bench.scoring.overlap import profiles, share_ids, share_values
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import BacalcError, InputError
from bacalc_bench.support.progress import track

TRAINING_UNKNOWN = (
    "A ready-made score cannot be refitted out of fold. If one was trained on these people, its results flatter it."
)


class Validation(NamedTuple):
    """What a method is validated by, or None if it cannot be; and what the user must know about that."""

    measure: Measure | None
    note: str = ""


def safe_to_validate(fitted: Fitted, setup: Setup, cohort: Cohort, folds: Folds) -> Validation:
    """The method's own measure, unless it was trained on these people's deaths; then, its measure out of fold."""
    name = setup.entry.display_name
    if setup.is_column:
        return Validation(Measure(fitted.measure, fitted.model.in_years), TRAINING_UNKNOWN)
    if not fitted.model.uses_outcome or not _trained_on_these_people(fitted, setup, cohort):
        fitted_on = in_sample(fitted.model, cohort.people, cohort.age, counted=~np.isnan(fitted.values))
        return Validation(Measure(fitted.measure, fitted.model.in_years), fitted_on.sentence if fitted_on else "")
    try:
        values = _out_of_fold(setup, cohort, folds)
    except BacalcError as error:
        return Validation(None, f"{name} is not validated, because it cannot be scored out of fold: {error}")
    events = events_noun(cohort.follow_up.name if cohort.follow_up else DEATH)
    note = (
        f"{name} was trained on these people's {events}, so outcomes are related to its scores out of {folds.count} "
        "folds, with standard errors widened by √2 because folds score one another."
    )
    return Validation(Measure(values, fitted.model.in_years, OUT_OF_FOLD_WIDENING), note)


def _trained_on_these_people(fitted: Fitted, setup: Setup, cohort: Cohort) -> bool:
    """Also where the training file holds the scored people under another name."""
    training_people = setup.training_people(cohort)
    if cohort.training is None or training_people is None:
        return True
    training = fitted.training
    follow_up = cohort.follow_up
    if follow_up is None or training.months is None or training.event is None:
        return False
    if cohort.person and training_people.id_header:
        training_ids = training_people.variable(training_people.id_header)
        exit_ages = cohort.age + follow_up.months / 12
        if share_ids(cohort.person, exit_ages, training_ids, training.age + training.months / 12):
            return True
    return share_values(
        profiles(fitted.sample, follow_up.months, follow_up.event), profiles(training, training.months, training.event)
    )


def _out_of_fold(setup: Setup, cohort: Cohort, folds: Folds) -> Floats:
    if cohort.training is not None:
        raise InputError("its training file holds people who are also validated. Train on others, or drop --train.")
    sample = setup.model.read(cohort.people, training=True)
    trainable = setup.trainable(cohort)
    fold_of_row = folds.deal(cohort)
    values = np.empty(len(cohort))
    for fold in track(range(folds.count), f"Scoring {setup.entry.display_name} out of fold", folds.count):
        held_out = fold_of_row == fold
        samples = Samples(training=sample.take(~held_out & trainable), scored=sample.take(held_out))
        values[held_out] = fit_and_score(setup.model, samples).measure
    return values
