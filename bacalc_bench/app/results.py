"""What the page shows of a job: its progress, its result, or why it stopped."""

from collections.abc import Collection, Mapping

import pandas as pd
from shiny import ui

from bacalc_bench.app.messages import fields_named, in_the_forms_words
from bacalc_bench.app.worker import Finished, Progress

CANCELLED = "The run was cancelled."


def progress_bar(progress: Progress) -> ui.Tag:
    """A bar with the step's name. Without a total, the browser shows only that something is going on."""
    bar = ui.tags.progress(aria_label="Progress")
    if progress.total:
        bar.attrs.update(value=progress.done, max=progress.total)
    return ui.p(bar, progress.task, role="status")


def complaint(message: str, shown: Collection[str]) -> ui.Tag:
    """A message, with a button that leads to each of the `shown` fields that it names."""
    text = in_the_forms_words(message)
    buttons = [
        ui.tags.button(f"Go to {field.quoted}", type="button", class_="button", data_go_to=field.key)
        for field in fields_named(text)
        if field.key in shown
    ]
    return ui.div(ui.p(text), ui.div(*buttons, class_="buttons"), class_="complaint", role="alert")


def cancelled() -> ui.Tag:
    return ui.p(CANCELLED, class_="note", role="status")


def result(finished: Finished, page_address: str, file_addresses: Mapping[str, str]) -> ui.Tag:
    """The downloads and notes, above the report or the first scores."""
    links = [
        ui.a(label, href=file_addresses[name], download=name, class_="button")
        for name, label in finished.downloads.items()
    ]
    notes = [ui.p(in_the_forms_words(note), class_="note") for note in finished.notes]
    if finished.page:
        # The report may run no scripts. Sharing the app's origin lets the page give it the height that it needs.
        content = ui.tags.iframe(src=page_address, title=finished.title, sandbox="allow-same-origin")
        return ui.div(ui.div(*links, class_="buttons"), *notes, content, ui.div(class_="on-paper"), class_="result")
    heading = ui.h2(finished.title)
    return ui.div(heading, ui.div(*links, class_="buttons"), *notes, _first_rows(finished.first_rows), class_="result")


def _first_rows(scores: pd.DataFrame) -> ui.Tag:
    """The table on its side, so that it fits the page however many methods there are."""
    headings = [f"Row {number}" for number in range(1, len(scores) + 1)]
    head = ui.tags.tr(*[ui.tags.th(heading, scope="col") for heading in ("Column", *headings)])
    rows = []
    for name, values in scores.items():
        cells = [ui.tags.td(_cell(value), data_heading=row) for row, value in zip(headings, values, strict=True)]
        rows.append(ui.tags.tr(ui.tags.th(str(name), scope="row"), *cells))
    caption = ui.tags.caption("The first rows, rounded. The file has every row and every digit.")
    return ui.tags.table(caption, ui.tags.thead(head), ui.tags.tbody(*rows), class_="listing")


def _cell(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.2f}".removesuffix(".00") if isinstance(value, float) else str(value)
