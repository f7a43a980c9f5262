"""The page, with every field in its place. static/form.js shows, hides and fills the fields as the server says."""

from collections.abc import Iterable
from pathlib import Path

from htmltools import TagAttrs
from shiny import ui

from bacalc_bench.app.fields import COLUMNS_STEP, DATA_STEP, QUESTION_STEP, Field, Group, Kind
from bacalc_bench.app.questions import QUESTIONS

STATIC = Path(__file__).with_name("static")
# form.js sends all the choices as one input, so Shiny must not take each control for an input of its own.
NOT_SHINYS: TagAttrs = {"data-shiny-no-bind-input": ""}


def page() -> ui.TagList:
    """What every tab starts with."""
    head = ui.head_content(
        ui.tags.title("bacalc-bench"),
        ui.tags.meta(name="viewport", content="width=device-width, initial-scale=1"),
        ui.tags.link(rel="icon", href="data:,"),
        ui.tags.link(rel="stylesheet", href="app.css"),
        ui.tags.script(src="form.js", type="module"),
        ui.tags.script(src="results.js", type="module"),
    )
    header = ui.tags.header(
        ui.h1("bacalc-bench"),
        ui.p("Compute, check and compare biological ages. Your data stay on this computer."),
    )
    preview = ui.div(ui.div(id="preview"), class_="preview", tabindex="0", role="region", aria_label="The columns")
    form = ui.div(
        _step("1", "Choose the data", _groups(DATA_STEP), ui.output_ui("refusal")),
        _step("2", "Check what the columns were taken for", ui.div(id="size"), preview, _groups(COLUMNS_STEP)),
        _step("3", "What do you want to know?", _questions(), _groups(QUESTION_STEP)),
        id="form",
        aria_busy="true",
    )
    working = ui.p("Working…", class_="working", aria_hidden="true")
    main = ui.tags.main(header, form, working, _answer(), lang="en")
    return ui.TagList(head, ui.busy_indicators.use(spinners=False, pulse=False, fade=False), main)


def _step(number: str, title: str, *content: ui.TagChild) -> ui.Tag:
    return ui.tags.section(ui.h2(ui.span(number, class_="number"), title), *content, class_="step")


def _groups(groups: Iterable[Group]) -> ui.TagList:
    parts = []
    for group in groups:
        grid = ui.div(*map(_field, group.fields), class_="fields")
        if group.title:
            # What is set within a closed fold must still show.
            summary = ui.tags.summary(group.title, ui.span(class_="in-use"))
            parts.append(ui.tags.details(summary, grid))
        else:
            parts.append(grid)
    return ui.TagList(*parts)


def _field(field: Field) -> ui.Tag:
    """A control with its label, its hints, and the places for a warning and for a message's advice."""
    below = ui.div(
        ui.p(field.hint, " ", ui.span(class_="more"), class_="hint"),
        ui.p(class_="warning"),
        ui.p(class_="advice"),
        id=f"{field.key}-hint",
    )
    attributes: TagAttrs = {
        "data-key": field.key,
        "data-kind": field.kind,
        "data-menu": field.menu,
        "data-empty": field.empty,
    }
    if field.kind is Kind.MENU_PER_COLUMN:
        menus = ui.div(id=field.key, class_="menus")
        return ui.tags.fieldset(attributes, ui.tags.legend(field.label), menus, below, class_="field", hidden=True)
    label = ui.tags.label(field.label, for_=field.key)
    return ui.div(attributes, label, _control(field), below, class_="field", hidden=True)


def _control(field: Field) -> ui.TagChild:
    named: TagAttrs = {"id": field.key, "aria-describedby": f"{field.key}-hint"}
    chips = ui.tags.ul(class_="chips")
    if field.kind in (Kind.FILE, Kind.FILES):
        upload = ui.tags.input(named, type="file", multiple=field.kind is Kind.FILES)
        return ui.TagList(chips, ui.div(field.empty, upload, class_="upload"))
    if field.kind is Kind.TEXT:
        return ui.tags.input(named, NOT_SHINYS, type="text", class_="typed", autocomplete="off")
    if field.kind is Kind.LINES:
        return ui.tags.textarea(named, NOT_SHINYS, rows=2, class_="typed", spellcheck="false")
    menu = ui.tags.select(named, NOT_SHINYS)
    return ui.TagList(chips, menu) if field.kind is Kind.PICKS else menu


def _questions() -> ui.Tag:
    cards = []
    for key, question in QUESTIONS.items():
        button = ui.tags.input(NOT_SHINYS, type="radio", name="question", value=key, autocomplete="off")
        cards.append(ui.tags.label(button, ui.span(ui.strong(question.title), question.summary)))
    attributes: TagAttrs = {"data-key": "question", "data-kind": "question"}
    return ui.div(attributes, *cards, class_="field", role="radiogroup", aria_label="Your question", hidden=True)


def _answer() -> ui.Tag:
    buttons = ui.div(
        ui.tags.button("Run", id="run", type="button", class_="button"),
        ui.tags.button("Cancel", id="cancel", type="button", class_="button"),
        ui.output_ui("progress"),
        class_="actions",
    )
    stale = ui.p(
        "The form has changed since the last run, so its result is hidden. Press Run, or undo the change.",
        id="stale",
        role="status",
    )
    return ui.tags.section(buttons, stale, ui.output_ui("result"), id="answer", hidden=True)
