"""A table as readers get it: display names for code names, and one row for identical methods."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from bacalc_bench.methods.naming import DISPLAY_NAMES
from bacalc_bench.report.formats import USUAL_COLUMNS, Format
from bacalc_bench.report.identical import SharedRow, shared_rows, shared_rows_in, sharing_note
from bacalc_bench.report.names import display_name, marker_names
from bacalc_bench.report.section import Table
from bacalc_bench.scoring.scores import Scores


class NamedTable(NamedTuple):
    """The `data` under display names, and the end of a caption that says which methods share a row."""

    data: pd.DataFrame
    note: str


def with_display_names(table: Table, scores: Scores | None) -> NamedTable:
    """Name the methods and markers of a table. A report without `scores` can only name the built-in methods."""
    data = table.data
    note = ""
    method_columns = _columns_of(table, "method")
    names = DISPLAY_NAMES
    if scores is not None:
        names = {}
        for ending, shown_ending in {"": "", **table.endings}.items():
            names |= {name + ending: display_name(score) + shown_ending for name, score in scores.items()}
            rows = _rows(table, method_columns, scores, ending) if table.share_rows and method_columns else []
            names |= {row.name + ending: row.label_with(shown_ending) for row in rows}
            repeats = [other.name + ending for row in rows for other in row.others]
            if repeats:
                data = data[~data[method_columns].isin(repeats).any(axis="columns")]
            note = note or sharing_note(rows)
    for column in method_columns:
        data = _renamed(data, column, names)
    for column in _columns_of(table, "marker"):
        markers = list(data[column].dropna().unique())
        data = _renamed(data, column, marker_names(markers))
    return NamedTable(data, note)


def _columns_of(table: Table, format: Format) -> list[str]:
    known = {**USUAL_COLUMNS, **table.columns}
    return [name for name in table.data if name in known and known[name].format == format]


def _rows(table: Table, method_columns: list[str], scores: Scores, ending: str) -> list[SharedRow]:
    """The methods that can share a row of this table, among those whose code names have the ending."""
    cells = set(table.data[method_columns].to_numpy().ravel())
    present = {name + ending: name for name in scores if name + ending in cells}
    rows = shared_rows(scores, present.values())
    if len(rows) == len(present):
        return rows
    if len(method_columns) == 1:
        (column,) = method_columns
        shown = table.data.drop(columns=[name for name in table.hide if name != column], errors="ignore")
        own = shown[shown[column].isin(list(present))]
        return shared_rows_in(own.assign(**{column: own[column].map(present)}), scores, column)
    # If all are identical, their pairs are all that the table has.
    return rows if len(rows) > 1 else []


def _renamed(data: pd.DataFrame, column: str, names: Mapping[str, str]) -> pd.DataFrame:
    return data.assign(**{column: [names.get(cell, cell) for cell in data[column]]})
