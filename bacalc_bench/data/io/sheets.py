"""A table as it stands in a file, before any of its text is read as numbers."""

import re
from dataclasses import dataclass, field
from typing import Generic, TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bacalc_bench.data.io.text import as_text, code_text
from bacalc_bench.support.arrays import Integers, Mask

SUMMARY_CELL = re.compile(r"^((grand )?totals?|sum|mean|average|median|sd|min|max|count):?$", re.IGNORECASE)


@dataclass(frozen=True)
class Coded:
    """A column with what its file says about its values. Codes are text, as `code_text` writes them.

    `labels` are the value labels by code, and `declared_missing` has the rows of each code that stands for missing.
    """

    values: pd.Series
    labels: dict[str, str]
    declared_missing: dict[str, Mask]


Column: TypeAlias = pa.ChunkedArray | pd.Series | Coded
Held = TypeVar("Held", bound=Column)


@dataclass
class Sheet(Generic[Held]):
    """The named columns of one file.

    `lines` holds each row's number in the file, for messages. `usual_decimal` is the decimal mark to assume if
    the cells prove none, and `notes` is what the user should be told about rows that were passed over.
    """

    names: list[str]
    columns: list[Held]
    lines: Integers
    usual_decimal: str | None = "."
    notes: list[str] = field(default_factory=list)


def typed_sheet(columns: list[tuple[str, pd.Series | Coded]], rows: int, notes: list[str]) -> Sheet:
    """A table of named columns that carry their types. Text stays text, so that numbers stored in it are read too."""
    sheet: Sheet[Column] = Sheet(names=[], columns=[], lines=np.arange(rows) + 1, notes=notes)
    for name, column in columns:
        header = str(name).strip()
        if isinstance(column, pd.Series) and pd.api.types.is_timedelta64_dtype(column):
            column = column / np.timedelta64(1, "D")
            header = f"{header} (days)"
        sheet.names.append(header)
        sheet.columns.append(column if isinstance(column, Coded) else typed_column(column))
    return sheet


def typed_column(column: pd.Series) -> pd.Series | pa.ChunkedArray:
    """Numbers and categories as they are, and anything else as text."""
    if pd.api.types.is_numeric_dtype(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    return pa.chunked_array([as_text(column)], pa.string())


def rows_of_codes(column: pd.Series, chosen: Mask) -> dict[str, Mask]:
    """The rows of each distinct value among the `chosen` rows."""
    return {code_text(code): chosen & column.isin([code]).to_numpy() for code in column[chosen].unique()}


def passed_over(file_name: str, headers: list[str]) -> list[str]:
    """The note on columns whose cells are lists or tables, if there are any."""
    if not headers:
        return []
    return [f"{file_name}: columns that do not hold one value a row were passed over: {', '.join(headers)}."]


def text_columns(rows: list[list[str]], width: int) -> list[pa.ChunkedArray]:
    """Turn rows of equal width into Arrow text columns, in which an empty cell is null."""
    if not rows:
        return [_text_column(()) for _ in range(width)]
    return [_text_column(cells) for cells in zip(*rows, strict=True)]


def _text_column(cells: tuple[str, ...]) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array([cell or None for cell in cells], pa.string())])


def drop_filler(sheet: Sheet) -> None:
    """Drop empty rows, repeats of the header, closing totals, and columns with neither a name nor a value."""
    row_count = len(sheet.lines)
    filled_rows = np.delete(np.arange(row_count), _empty_or_header_rows(sheet))
    kept = _without_closing_summaries(sheet, filled_rows)
    if len(kept) < row_count:
        sheet.columns = [column.take(kept) for column in sheet.columns]
        sheet.lines = sheet.lines[kept]
    _drop_unused_columns(sheet)


def _empty_or_header_rows(sheet: Sheet) -> Integers:
    """Find the rows in which every cell is blank, a rule of dashes, or its column's name."""
    suspects = np.arange(len(sheet.lines))
    for position, (name, column) in enumerate(zip(sheet.names, sheet.columns, strict=True)):
        # The first column clears nearly every row, so the others are seldom looked at.
        cells = column if position == 0 else column.take(suspects)
        trimmed = pc.utf8_trim(cells, " \t\xa0-").fill_null("")
        is_filler = pc.is_in(trimmed, pa.array(["", name]))
        suspects = suspects[is_filler.to_numpy(zero_copy_only=False)]
        if not len(suspects):
            break
    return suspects


def _without_closing_summaries(sheet: Sheet, rows: Integers) -> Integers:
    """Take rows such as "Total" or "Mean" off the end of `rows`, and add a note to the sheet for each."""
    while len(rows) > 1:
        last = rows[-1]
        first_cell = sheet.columns[0][last].as_py()
        label = (first_cell or "").strip()
        if not SUMMARY_CELL.match(label):
            break
        sheet.notes.append(f"Row {sheet.lines[last]} ({label}) is a summary, not a person, and was passed over.")
        rows = rows[:-1]
    return rows


def _drop_unused_columns(sheet: Sheet) -> None:
    """Drop the columns with neither a name nor a value, and name those that only lack a name."""
    names = []
    columns = []
    for number, (name, column) in enumerate(zip(sheet.names, sheet.columns, strict=True), start=1):
        has_values = column.null_count < len(sheet.lines)
        if name or has_values:
            names.append(name or f"column {number}")
            columns.append(column)
    sheet.names = names
    sheet.columns = columns
