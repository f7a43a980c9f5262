"""What each column was taken for. Names and cells enter the page only as text nodes, which htmltools escapes."""

from shiny import ui

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.fields import FIELDS
from bacalc_bench.app.messages import in_the_forms_words
from bacalc_bench.app.reading import Table
from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.io.text import as_text
from bacalc_bench.data.names import panel_notes
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import counted

ROLES = ("age", "sex", "id", "visit", "time", "event")
HEADINGS = ("Column", "Taken for", "Unit", "Missing", "First values")
LONGEST_VALUE = 20
MOST_OTHER_COLUMNS = 100


def size_and_notes(table: Table) -> ui.TagList:
    """How much was read, and what the reading found worth telling."""
    data = table.data
    size = f"{counted(len(data), 'row')} and {counted(len(data.headers), 'column')}."
    notes = [in_the_forms_words(note) for note in (*data.notes, *panel_notes(data.headers))]
    return ui.TagList(ui.p(size), *[ui.p(note, class_="note") for note in notes])


def columns_table(table: Table, answers: Answers) -> ui.TagList:
    """A row for each column: first those with a role, then the markers, and then the first of the others."""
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
    head = ui.tags.tr(*[ui.tags.th(heading, scope="col") for heading in HEADINGS])
    parts = [ui.tags.table(ui.tags.thead(head), ui.tags.tbody(*rows), class_="listing")]
    if len(places) < len(headers):
        parts.append(ui.p(f"The menus also have the other {counted(len(headers) - len(places), 'column')}."))
    return ui.TagList(*parts)


def _row(table: Table, place: int, role: str | None, answers: Answers) -> ui.Tag:
    header = table.data.headers[place]
    marker = parse_header(header).marker
    unit = ""
    if role:
        taken_for = ui.span(FIELDS[role].label, class_="role")
        if role == "time":
            unit = answers.text("time_unit") or "not given"
    elif marker:
        taken_for = ui.span(marker.label, class_="marker")
        unit = table.data.unit_of(header) or answers.per_column.get("units", {}).get(header, "not declared")
    else:
        taken_for = ui.span("Other", class_="other")
    is_measured = marker is not None or role in ("age", "time")
    fault = _fault_in_numbers(table, header) if is_measured else ""
    first_cells = as_text(table.first_rows.iloc[:, place]).fill_null("–").to_pylist()
    cells: list[ui.TagChild] = [
        taken_for,
        unit,
        f"{table.missing_shares[place]:.1%}",
        ui.TagList(" · ".join(map(_shortened, first_cells)), ui.p(fault, class_="warning")),
    ]
    labelled = [ui.tags.td(cell, data_heading=heading) for heading, cell in zip(HEADINGS[1:], cells, strict=True)]
    return ui.tags.tr(ui.tags.th(header, scope="row"), *labelled)


def _shortened(cell: str) -> str:
    return cell if len(cell) <= LONGEST_VALUE else f"{cell[:LONGEST_VALUE]}…"


def _fault_in_numbers(table: Table, header: str) -> str:
    """Why a job that used this column as numbers would be refused, if it would."""
    try:
        _ = table.data.variable(header).numbers
    except InputError as error:
        return in_the_forms_words(str(error))
    return ""
