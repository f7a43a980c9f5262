"""Scoring a study's data, which needs no report."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from bacalc_bench.data.blocks import patterns_of
from bacalc_bench.data.changes import describe_changes
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.folds import Folds
from bacalc_bench.data.visits import repeated_persons
from bacalc_bench.methods.bioage.calls import bioage_mode
from bacalc_bench.methods.entries import Entry
from bacalc_bench.methods.loading import load_model
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.registry import entry_of, find_entry
from bacalc_bench.report.names import display_name
from bacalc_bench.scoring.scores import Scores, score_cohort, score_with_model
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.scoring.table import note_counts
from bacalc_bench.study.opening import OpenStudy, open_study
from bacalc_bench.study.score_columns import set_up_columns
from bacalc_bench.study.setups import set_up_methods
from bacalc_bench.study.study import Study
from bacalc_bench.support.errors import InputError

# The keys of a study that act on the fitting, and so come too late for a saved model.
SETTLED_BY_FITTING = ("train", "markers", "impute", "max_missing", "reference", "weights")
# What may still change: the names of columns, and those options of the methods that act only on the scoring.
RENAMED_COLUMNS = ("age", "by", "sex")
SCORING_OPTIONS = ("s2_ba_on_new_data", "crp_limit", "route", "scale", "screen")


def score_as_asked(study: Study, model: Path | None, tell: Callable[..., None]) -> tuple[Cohort, Scores]:
    """Score with a saved model, or else with the study's methods. `tell` is given what the user should know."""
    saved = load_model_for(study, model) if model else None
    names = study.methods if "methods" in study.model_fields_set else []
    if saved is not None and study.visit:
        # Later visits get their age and group in the columns that the model reads.
        study = study.updated(age=saved.age, by=saved.by)
    opened = open_study(study, needs_markers=model is None)
    cohort = opened.cohort_to_score()
    tell(*cohort.notes)
    if saved is None:
        scores = score_study(opened, cohort)
    else:
        scores = score_study_with(saved, names[0] if names else saved.name, opened, cohort)
    tell(*scoring_notes(cohort, scores))
    return cohort, scores


def score_study(opened: OpenStudy, cohort: Cohort) -> Scores:
    """Score with every method, each by its own rule for missing markers. Any failure is an error."""
    study = opened.study
    setups = set_up_methods(study, alone=True)
    setups += set_up_columns(study, cohort, [setup.model.name for setup in setups])
    with bioage_mode(study.bioage):
        return score_cohort(cohort, setups, Folds(), strict=True)


def load_model_for(study: Study, path: Path) -> Method:
    """Open a saved model, and give it those options of the study that a fitted model can still follow.

    `study` must be as the user gave it, without the guesses of `open_study`, which would count as given.
    """
    model = load_model(path)
    given = study.model_fields_set
    _refuse_changes_to_fit(study, model)
    if "methods" in given and study.methods not in ([], [model.name], [_entry(model).family]):
        raise InputError(f"{path.name} is a model of {model.name}, not of {', '.join(study.methods)}.")
    columns = {key: getattr(study, key) for key in RENAMED_COLUMNS if key in given and key in model.get_params()}
    model.set_params(**columns, real=[*model.real, *study.real], **study.set)
    model.check_options()
    return model


def _refuse_changes_to_fit(study: Study, model: Method) -> None:
    too_late = [f"--{key.replace('_', '-')}" for key in SETTLED_BY_FITTING if key in study.model_fields_set]
    too_late += [f"--set {option}" for option in study.set if option not in SCORING_OPTIONS]
    if study.blocks and not _has_same_blocks(model, study):
        too_late.append("--block")
    if study.by is not None and not model.by:
        too_late.append("--by")
    if too_late:
        raise InputError(f"A saved model is already fitted, so {', '.join(too_late)} cannot change it.")


def _has_same_blocks(model: Method, study: Study) -> bool:
    saved = model.get_params().get("blocks") or {}
    return study.blocks == {name: patterns_of(patterns) for name, patterns in saved.items()}


def _entry(model: Method) -> Entry:
    return entry_of(model) or find_entry(str(model.registered_as))


def score_study_with(model: Method, name: str, opened: OpenStudy, cohort: Cohort) -> Scores:
    """Score with a model that is already fitted, under the given name. The study's ready-made columns follow it."""
    columns = set_up_columns(opened.study, cohort, [name])
    with bioage_mode(opened.study.bioage):
        scores = {name: score_with_model(model, Setup(model, _entry(model)), cohort)}
    if columns:
        scores |= score_cohort(cohort, columns, Folds(), strict=True)
    return Scores(scores)


def scoring_notes(cohort: Cohort, scores: Scores) -> list[str]:
    """What a user who gets no report must be told: what was changed, how the fits went, and the rows' notes."""
    notes = describe_changes([record for score in scores.values() for record in score.changes])
    repeated = repeated_persons(cohort.people) is not None
    for score in scores.values():
        name = display_name(score)
        notes += [*score.sample.derivations, *score.model.notes_]
        if repeated and score.model.trained and score.model is not score.setup.model and cohort.training is None:
            notes.append(f"{name} counts each row of a repeated ID as a person. To train on first visits, add --visit.")
        if score.origin:
            notes.append(
                f"{name}: BioAge {score.origin.version} under R {score.origin.r_version}, {score.origin.source}."
            )
        if score.imputed.any():
            notes.append(f"{name}: {np.count_nonzero(score.imputed):,} of {len(cohort):,} rows have an imputed marker.")
    for note in note_counts(scores).itertuples():
        name = display_name(scores[note.method])
        notes.append(f"{name}: {note.n:,} of {len(cohort.everyone):,} rows, {note.reason}.")
    return list(dict.fromkeys(notes))
