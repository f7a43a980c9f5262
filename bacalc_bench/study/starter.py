"""A first study file for a user's data."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.follow_up import state_meanings
from bacalc_bench.data.impute.imputation import median
from bacalc_bench.data.impute.names import OWN_IMPUTERS
from bacalc_bench.data.names import catalogued_headers, plays_a_role
from bacalc_bench.study.opening import open_study
from bacalc_bench.study.study import VERSION, make_study

FEWEST_VALUES_OF_A_MARKER = 11


def starter_study(
    data: list[str], folder: Path, read_options: dict[str, Any], tell: Callable[..., None] | None = None
) -> str:
    """The text of a study file that will be saved in `folder`. `tell` is given the notes on reading the data."""
    study = make_study({"data": data, **read_options})
    people = open_study(study, needs_markers=False).data
    if tell:
        tell(*people.notes)
    if people.provenance.cohort is None:
        data = _seen_from(folder, data)
    # The ID has a line among the columns.
    options = {key: value for key, value in read_options.items() if key != "id"}
    if study.join:
        options["join"] = _seen_from(folder, study.join)
    lines = [
        "# A bacalc-bench study. The columns are guesses from their names: check each.",
        f"version = {VERSION}",
        f"data = {_toml(data)}",
        *(f"{key} = {_toml(value)}" for key, value in options.items()),
        "",
        *_columns(people),
        "",
        "# `bacalc-bench methods` lists them all. r: methods need BioAge.",
        'methods = ["pca-dubina", "kdm", "r:kdm"]',
        '# scores = ["COLUMN:age"]  # ready-made scores to judge beside them: COLUMN:age, :rate or :score',
        f'# impute = "median"  # the default; one of {", ".join(OWN_IMPUTERS)}, none',
        "max_missing = 0.25  # who lacks a larger share of the markers gets no score",
        f"# by = {_guess(people, 'sex')}  # impute and fit each group by itself",
        "",
        *_follow_up(people),
        "",
        *_units(people),
    ]
    return "\n".join(lines) + "\n"


def _seen_from(folder: Path, names: list[str]) -> list[str]:
    return [Path(os.path.relpath(name, folder)).as_posix() for name in names]


def _toml(value: object) -> str:
    """JSON's strings and lists are TOML's, except that TOML wants the DEL character escaped. Its tables differ."""
    if isinstance(value, dict):
        pairs = [f"{_toml(key)} = {_toml(item)}" for key, item in value.items()]
        return f"{{ {', '.join(pairs)} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _guess(people: Dataset, role: str) -> str:
    return _toml(people.guess(role) or "COLUMN")


def _columns(people: Dataset) -> list[str]:
    lines = []
    headers = {"id": people.id_header, "age": people.guess("age"), "sex": people.guess("sex")}
    for role, header in headers.items():
        lines.append(f"{role} = {_toml(header)}" if header else f'# {role} = "COLUMN"')
    known = catalogued_headers(people.headers)
    others = _other_measurements(people, known)
    if len(known) < 2:
        return [*lines, f"markers = {_toml(known + others)}"]
    lines.append(f"markers = {_toml(known)}")
    if others:
        lines.append(f"# Also numeric, and possibly markers: {_toml(others)}")
    return lines


def _other_measurements(people: Dataset, known: list[str]) -> list[str]:
    """The columns that look like measurements, although the catalogue does not know them."""
    others = []
    for header, (_, cells) in zip(people.headers, people.frame.items(), strict=True):
        if header in (*known, people.id_header) or plays_a_role(header):
            continue
        if pd.api.types.is_numeric_dtype(cells) and cells.head(5000).nunique() >= FEWEST_VALUES_OF_A_MARKER:
            others.append(header)
    return others


def _follow_up(people: Dataset) -> list[str]:
    lines = [
        "# To relate the scores to death, fill these in. The unit of time is never guessed.",
        f"# time = {_guess(people, 'time')}",
        '# time_unit = "UNIT"  # days, months or years',
        f"# event = {_guess(people, 'event')}",
    ]
    event = people.guess("event")
    if event and state_meanings(people.variable(event)) is None:
        states = people.variable(event).groups.labels
        lines.append(f'# event_value = "VALUE"  # which of {_toml(states[:12])} means death')
    return [*lines, '# adjust = ["COLUMN"]  # covariates besides age and sex']


def _units(people: Dataset) -> list[str]:
    lines = ["# Published clocks and saved models need units. Remove the # where a guess is right.", "[units]"]
    for header in catalogued_headers(people.headers):
        variable = people.variable(header)
        if variable.marker and not people.unit_of(header) and variable.cells.dtype == float:
            unit = variable.marker.evident_unit(median(variable.numbers)) or "UNIT"
            lines.append(f"# {_toml(header)} = {_toml(unit)}  # one of {', '.join(variable.marker.conversions)}")
    return lines
