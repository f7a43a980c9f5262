"""From a study to its Cohort: reading the data, and filling in what the study leaves open."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from bacalc_bench.data.cohort import Cohort, build_cohort, refuse_copied_rows
from bacalc_bench.data.cohorts.built_in import load_people
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.io.joining import join_files
from bacalc_bench.data.io.readers import ReadOptions
from bacalc_bench.data.markers import find_marker, has_marker
from bacalc_bench.data.names import catalogued_headers, panel_notes, some_headers
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.timeline import Timeline, first_rows
from bacalc_bench.data.visit_follow_up import refuse_contradictory_visits
from bacalc_bench.data.visits import first_visits, number_persons, refuse_repeated_rows
from bacalc_bench.methods.published.columns import refuse_unused_markers
from bacalc_bench.study.dating import date_visits
from bacalc_bench.study.method_entries import entry_in
from bacalc_bench.study.study import NOT_FOR_BLOCKS, MethodSettings, Study, roles_of
from bacalc_bench.study.training_data import first_visits_of_training, roles_in_training, with_evident_units
from bacalc_bench.support.arrays import Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import listed


@dataclass(frozen=True)
class OpenStudy:
    """A study with its guesses filled in, its data, its separate training data if any, and notes for the user."""

    study: Study
    data: Dataset
    train: Dataset | None
    notes: tuple[str, ...]

    def cohort_to_score(self) -> Cohort:
        """With no role but the ID. A file that is only scored need not have follow-up or covariates."""
        roles = Roles(id=self.study.id)
        if self.study.visit:
            return self._one_row_each(roles)
        return build_cohort(self.data, roles, self.data.rows_where(self.study.where), self.train, self.notes)

    def cohort_to_analyse(self, markers: Sequence[str]) -> Cohort:
        """With every role that the study names."""
        # The data carry the declared units by now, and each method brings its own groups.
        cohort = self._one_row_each(replace(roles_of(self.study), markers=markers, units={}, by=None))
        if cohort.person is None:
            refuse_copied_rows(cohort)
        if self.study.visit:
            refuse_contradictory_visits(cohort)
        return cohort

    def _one_row_each(self, roles: Roles) -> Cohort:
        """Of the rows that meet the study's conditions, each person's first. The others are only scored."""
        rows = self.data.rows_where(self.study.where)
        if not roles.id:
            return build_cohort(self.data, roles, rows, self.train, self.notes)
        people = self.data.take(rows)
        person = people.variable(roles.id)
        visit = people.variable(self.study.visit) if self.study.visit else None
        first = rows.copy()
        first[rows] = first_visits(person, visit)
        if visit is None:
            if roles.event:
                refuse_repeated_rows(person, first[rows])
            notes = (*self.notes, *_on_later_rows(rows, first, "row (name a column with --visit to order them)"))
            return build_cohort(self.data, roles, first, self.train, notes, later=rows & ~first)

        dated = date_visits(self.data, self.study, kept=rows)
        if roles.time and not rows.all():
            first &= ~_followed_from_earlier(self.data, roles.id, dated.timeline, roles.time)
            if not first.any():
                raise InputError(
                    f"'{roles.time}' counts from each person's first visit, which the study's conditions leave "
                    "out. Keep those visits, or give a follow-up that counts from the later one."
                )
        notes = (*self.notes, *_on_later_rows(rows, first, f"visit by '{visit.header}'"), *dated.notes)
        return build_cohort(dated.data, roles, first, self.train, notes, later=rows & ~first, timeline=dated.timeline)


def _on_later_rows(rows: Mask, first: Mask, which: str) -> list[str]:
    if (first == rows).all():
        return []
    return [
        f"All {np.count_nonzero(rows):,} rows are scored, but fits, and analyses other than of change, rest on "
        f"{np.count_nonzero(first):,} people, each at their first {which}."
    ]


def _followed_from_earlier(data: Dataset, person: str, timeline: Timeline, time: str) -> Mask:
    """The later visits that repeat the first one's follow-up. It includes time that they are known to have survived."""
    first = first_rows(number_persons(data.variable(person)), timeline.moments)
    times = data.variable(time).numbers
    return (first != np.arange(len(data))) & (times == times[first])


def read_people(names: Sequence[str], study: Study, is_scored: bool) -> Dataset:
    """Files or a built-in cohort, read as the study says. Its joins and strict units are for the scored data."""
    options = ReadOptions(**{option.name: getattr(study, option.name) for option in fields(ReadOptions)})
    people = load_people(names, options)
    absent: dict[str, Any] = {role: "" for role in ("id", "sex") if getattr(study, role) == ""}
    if is_scored:
        # Separate training data keep their own follow-up.
        absent |= {role: None for role in ("time", "event") if getattr(study, role) == ""}
    people = replace(people, roles=replace(people.roles, **absent))
    if is_scored and study.join:
        if study.id == "":
            raise InputError("--join matches rows by their IDs. Name that column with --id.")
        people = join_files(people, [Path(name) for name in study.join], options, study.visit or people.roles.visit)
    return people.with_units(study.units, strict=is_scored)


def open_study(study: Study, needs_markers: bool = True) -> OpenStudy:
    """Read the data, and fill in what the study leaves open."""
    data = read_people(study.data, study, is_scored=True).require_named_columns()
    train = read_people(study.train, study, is_scored=False) if study.train else None
    return settle_study(study, data, train, needs_markers)


def settle_study(study: Study, data: Dataset, train: Dataset | None, needs_markers: bool = True) -> OpenStudy:
    """Fill in what the study leaves open, from a built-in cohort's own roles or from the columns' names."""
    _refuse_markers_that_no_method_takes(study)
    for name in study.real:
        find_marker(data, name)
    notes = [*data.notes, *(train.notes if train else ()), *_on_options_that_blocks_ignore(study)]
    known = {"id": data.guess("id"), "sex": data.guess("sex"), **data.roles.given()}
    if study.time not in (None, data.roles.time):
        known.pop("time_unit", None)
    settled = {key: value for key, value in known.items() if getattr(study, key) is None}
    study = study.model_copy(update={**settled, "methods": list(dict.fromkeys(study.methods))})
    if study.markers is None and needs_markers and _some_method_lacks_markers(study):
        markers = catalogued_markers(data, train)
        notes.append(f"No markers were named, so those that the catalogue knows were used: {', '.join(markers)}.")
        notes += panel_notes(data.headers)
        study = study.model_copy(update={"markers": markers})
    if study.id:
        study = study.model_copy(update={"id": data.variable(study.id).header})
        data = replace(data, roles=replace(data.roles, id=study.id))
    elif study.visit:
        raise InputError("--visit needs the column that says whose visit each row is. Name it with --id.")
    if train is not None:
        train = first_visits_of_training(train, study)
        own_roles, remarks = roles_in_training(train, study, data)
        study = study.model_copy(update={"set": own_roles | study.set})
        notes += remarks
        if train.provenance.cohort:
            data, remarks = with_evident_units(data, study.markers or ())
            notes += remarks
    if (study.time is None) != (study.event is None):
        raise InputError("Follow-up needs both --time and --event.")
    return OpenStudy(study, data, train, tuple(notes))


def _refuse_markers_that_no_method_takes(study: Study) -> None:
    if not study.markers or any(own.function for own in study.method.values()):
        return
    models = [entry_in(study, name).create() for name in study.methods]
    if not any(model.trained for model in models):
        for model in models:
            refuse_unused_markers(model.display_name, model.panel(), study.markers)


def _some_method_lacks_markers(study: Study) -> bool:
    for name in study.methods:
        own = study.method.get(name)
        if (own and own.markers) or _has_blocks(study, name):
            continue
        if (own and own.function) or entry_in(study, name).create().trained:
            return True
    return False


def _has_blocks(study: Study, name: str) -> bool:
    """Whether blocks are the method's panel."""
    own = study.method.get(name, MethodSettings())
    blocks = study.blocks if own.blocks is None else own.blocks
    return bool(blocks) and "blocks" in entry_in(study, name).create().get_params()


def _on_options_that_blocks_ignore(study: Study) -> list[str]:
    """A note on the options that have no other method to act on."""
    given = [f"--{key.replace('_', '-')}" for key in NOT_FOR_BLOCKS if getattr(study, key) is not None]
    if not given or not study.methods or not all(_has_blocks(study, name) for name in study.methods):
        return []
    return [f"The blocks are the panel, and their gaps are weighed and not filled, so {listed(given)} had no effect."]


def catalogued_markers(data: Dataset, train: Dataset | None) -> list[str]:
    """Those of the training data that the scored data have too."""
    training = data if train is None else train
    markers = [name for name in catalogued_headers(training.headers) if has_marker(data, name)]
    if not markers:
        raise InputError(
            "No column is a marker that the catalogue knows. "
            f"Name some with --markers, among: {some_headers(data.headers)}."
        )
    return markers
