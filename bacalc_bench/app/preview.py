"""What each column was taken for. Names and cells enter the page only escaped."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd
from jinja2 import Template
from shiny import ui

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.fields import FIELDS
from bacalc_bench.app.messages import in_the_forms_words
from bacalc_bench.app.reading import Table
from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.io.text import code_text
from bacalc_bench.data.names import panel_notes
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import counted

ROLES = ("age", "sex", "id", "visit", "time", "event")
LONGEST_VALUE = 20
MOST_OTHER_COLUMNS = 100
# A template fills the table several times as fast as Shiny's tags would.
TEMPLATE = Template(Path(__file__).with_name("templates").joinpath("preview.html").read_text("utf-8"), autoescape=True)


class Row(NamedTuple):
    """What the preview says of one column. `kind` is its class in app.css: "role", "marker" or "other"."""

    header: str
    kind: str
    taken_for: str
    unit: str
    missing: str
    first_values: str
    fault: str


def size_and_notes(table: Table) -> ui.TagList:
    """How much was read, and what the reading found worth telling."""
    data = table.data
    size = f"{counted(len(data), 'row')} and {counted(len(data.headers), 'column')}."
    notes = [in_the_forms_words(note) for note in (*data.notes, *panel_notes(data.headers))]
    return ui.TagList(ui.p(size), *[ui.p(note, class_="note") for note in notes])


def columns_table(table: Table, answers: Answers) -> str:
    """HTML with a row for each column: first those with a role, then the markers, and then the first of the others."""
    headers = table.data.headers
    role_of = {answers.text(role): role for role in ROLES if answers.has(role)}
    with_role = []
    markers = []
    others = []
    for place, header in enumerate(headers):
        if header in role_of:
            with_role.append(place)
        elif parse_header(header).marker:
            markers.append(place)
        else:
            others.append(place)
    places = [*with_role, *markers, *others[:MOST_OTHER_COLUMNS]]
    rows = [_row(table, place, role_of.get(headers[place]), answers) for place in places]
    not_shown = len(headers) - len(places)
    return TEMPLATE.render(rows=rows, not_shown=counted(not_shown, "column") if not_shown else "")


def _row(table: Table, place: int, role: str | None, answers: Answers) -> Row:
    header = table.data.headers[place]
    marker = parse_header(header).marker
    kind = "other"
    taken_for = "Other"
    unit = ""
    if role:
        kind = "role"
        taken_for = FIELDS[role].label
        if role == "time":
            unit = answers.text("time_unit") or "not given"
    elif marker:
        kind = "marker"
        taken_for = marker.label
        unit = table.data.unit_of(header) or answers.per_column.get("units", {}).get(header, "not declared")
    is_measured = marker is not None or role in ("age", "time")
    return Row(
        header=header,
        kind=kind,
        taken_for=taken_for,
        unit=unit,
        missing=f"{table.missing_shares[place]:.1%}",
        first_values=" · ".join(map(_shown, table.first_cells[place])),
        fault=_fault_in_numbers(table, header) if is_measured else "",
    )


def _shown(cell: object) -> str:
    # A date has no time of day to show.
    text = "–" if pd.isna(cell) else code_text(cell).removesuffix(" 00:00:00")
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]}…"


def _fault_in_numbers(table: Table, header: str) -> str:
    """Why a job that used this column as numbers would be refused, if it would."""
    try:
        _ = table.data.variable(header).numbers
    except InputError as error:
        return in_the_forms_words(str(error))
    return ""
