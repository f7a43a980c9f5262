"""Training on other people than those who are scored, whose table need not have the study's columns or units."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import find_marker, has_marker, split_logarithm
from bacalc_bench.data.visits import first_visits
from bacalc_bench.methods.method import Method
from bacalc_bench.study.method_entries import entry_in
from bacalc_bench.study.study import MethodSettings, Study

ROWS_TO_RECOGNISE_A_UNIT = 20
# A median this near to the typical value leaves no doubt, even between the two units of BUN.
CLEARLY_TYPICAL = 1.5


def first_visits_of_training(train: Dataset, study: Study) -> Dataset:
    if study.id and train.has(study.id):
        train = replace(train, roles=replace(train.roles, id=study.id))
    if study.visit and train.id_header and train.has(study.visit):
        return train.take(first_visits(train.variable(train.id_header), train.variable(study.visit)))
    return train


def roles_in_training(train: Dataset, study: Study, data: Dataset) -> tuple[dict[str, str], list[str]]:
    """The methods' options where the study's columns are those of the scored people alone; and notes on that."""
    options = {}
    notes = []
    # In BioAge's NHANES, `weight` is the body's.
    is_foreign = train.provenance.cohort is not None and not str(study.weights).startswith("survey_weight")
    if study.weights and (is_foreign or not train.has(study.weights)):
        options["weights"] = ""
        notes.append(f"The weights '{study.weights}' are of the scored people only, so training used none.")
    scored_have_sex = bool(study.sex)
    training_have_sex = train.guess("sex") is not None or train.has(study.sex or "sex")
    if study.sex != "" and scored_have_sex != training_have_sex:
        whose = "scored" if scored_have_sex else "training"
        for model in _methods_that_take_sex(study):
            options[f"{model.name}.sex"] = ""
            notes.append(f"Only the {whose} data have a column of sex, so {model.display_name} was fitted without it.")
    if train.roles.time and train.roles.time_unit and study.event and not data.roles.time:
        options |= {"time": train.roles.time, "time_unit": train.roles.time_unit}
        if study.event_value or study.event not in train.headers:
            options |= {"event": str(train.roles.event), "event_value": ""}
    return options, notes


def _methods_that_take_sex(study: Study) -> list[Method]:
    """Those that are trained with the study's column of sex, and are not given another."""
    models = []
    for name in study.methods:
        model = entry_in(study, name).create()
        own = study.method.get(name, MethodSettings())
        has_its_own = "sex" in own.set or not study.set.keys().isdisjoint(["sex", f"{name}.sex"])
        if model.trained and "sex" in model.get_params() and not has_its_own:
            models.append(model)
    return models


def with_evident_units(data: Dataset, markers: Sequence[str]) -> tuple[Dataset, list[str]]:
    """The data with those undeclared units that leave no doubt, and a note on them.

    The units of a built-in training cohort are none of the user's choosing, so others are no sign of a slip.
    """
    evident = {}
    for name in markers:
        if not has_marker(data, split_logarithm(name)[1]):
            continue
        column = find_marker(data, name)
        if column.marker and not column.unit and np.isfinite(column.measured).sum() >= ROWS_TO_RECOGNISE_A_UNIT:
            unit = column.marker.evident_unit(column.extent.median, within=CLEARLY_TYPICAL)
            if unit:
                evident[column.source.header] = unit
    listed = ", ".join(f"{header} in {unit}" for header, unit in evident.items())
    notes = [f"By their values, the markers without a declared unit are: {listed}."] if evident else []
    return replace(data, units={**data.units, **evident}), notes
