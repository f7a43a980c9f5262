"""Verifying one of a study's columns: against its method, against a fitted model, or against whatever it comes from."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from bacalc_bench.agreement.checking import verify_scores
from bacalc_bench.agreement.identification import Unknown, identify
from bacalc_bench.agreement.verdict import Verification
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.methods.bioage.calls import bioage_mode
from bacalc_bench.methods.method import Method
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.study.opening import OpenStudy, open_study
from bacalc_bench.study.scoring import load_model_for
from bacalc_bench.study.setups import set_up, set_up_methods
from bacalc_bench.study.study import Study


def verify_as_asked(
    study: Study, column: str, model: Path | None, tolerance: float | None, tell: Callable[..., None]
) -> Verification:
    """Hold a column to a saved model, or else to the study's method, or else to the one that it comes from.

    `tell` is given the notes on reading the data.
    """
    names_a_method = "methods" in study.model_fields_set
    opened = open_study(study, needs_markers=names_a_method and model is None)
    tell(*opened.notes)
    if model:
        return verify_study_with(load_model_for(study, model), opened, column, tolerance)
    if names_a_method:
        return verify_study(opened, column, tolerance)
    return identify_in_study(opened, column, tolerance)


def verify_study(opened: OpenStudy, column: str, tolerance: float | None = None) -> Verification:
    """Hold a column to the study's only method."""
    (setup,) = set_up_methods(opened.study, alone=True)
    return _verify_setup(opened.study, opened.cohort_to_score(), setup, column, tolerance)


def verify_study_with(model: Method, opened: OpenStudy, column: str, tolerance: float | None) -> Verification:
    """Hold a column to a model that is already fitted."""
    study = opened.study
    people = _scored_people(opened.cohort_to_score())
    return verify_scores(people, people.variable(column).numbers, model, None, tolerance, study.sex, study.id)


def identify_in_study(opened: OpenStudy, column: str, tolerance: float | None) -> Verification:
    """Find the method that a column comes from, and hold it to that."""
    study = opened.study
    cohort = opened.cohort_to_score()
    people = _scored_people(cohort)

    def verify_against(name: str, found: Mapping[str, Any]) -> Verification:
        setup = set_up(study.model_copy(update=found), name, alone=True)
        return _verify_setup(study, cohort, setup, column, tolerance)

    settled = {key for key, value in study if value is not None}
    unknown = Unknown(people, people.variable(column).numbers, study.age, study.sex, study.markers, settled)
    return identify(unknown, verify_against)


def _scored_people(cohort: Cohort) -> Dataset:
    return cohort.everyone.take(cohort.included | cohort.later) if cohort.later.any() else cohort.people


def _verify_setup(study: Study, cohort: Cohort, setup: Setup, column: str, tolerance: float | None) -> Verification:
    people = _scored_people(cohort)
    train = setup.training_people(cohort)
    if train is None and cohort.later.any():
        train = cohort.people
    with bioage_mode(study.bioage):
        given = people.variable(column).numbers
        return verify_scores(people, given, setup.model, train, tolerance, study.sex, study.id)
