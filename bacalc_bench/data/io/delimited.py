"""Delimited text as columns of text, with the encoding and the separator worked out from the file."""

import csv
import io
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from bacalc_bench.data.io.header import HEAD_ROWS, NUMERIC_CELL, count_words, find_header
from bacalc_bench.data.io.limits import check_shape, open_unpacked, unpacked_bytes
from bacalc_bench.data.io.sheets import Sheet, drop_filler, text_columns
from bacalc_bench.data.io.text import BYTE_ORDER_MARK, USUAL_ENCODINGS, decoded, is_utf_8
from bacalc_bench.support.errors import InputError

# Of separators that fit a file equally well, the earliest wins.
SEPARATORS = ("\t", ";", "|", ",", " ")
HEAD_BYTES = 2**22
# Arrow cuts every column at the end of each block. In small blocks, a wide table falls into millions of pieces.
SMALLEST_BLOCK = 2**22
BLOCK_BYTES_PER_COLUMN = 2**11
# Spaces, tabs, and the mark with which DOS programs end a file.
BLANKS = " \t\x1a"


class Head(NamedTuple):
    """A file's first rows, and the line on which each ends: a quoted cell may hold line breaks."""

    rows: list[list[str]]
    last_lines: list[int]


class Layout(NamedTuple):
    """How a file is divided into columns, and how much of it stands above the data."""

    separator: str
    names: list[str]
    lines_above: int
    bytes_above: int

    @property
    def is_wide(self) -> bool:
        return len(self.names) * BLOCK_BYTES_PER_COLUMN > SMALLEST_BLOCK


def read_delimited(path: Path, encoding: str | None) -> Sheet:
    """Read a text file whose cells are separated by tabs, semicolons, bars, commas or spaces."""
    # A large file must be in memory only once, so it stays bytes, and its body is never cut out of them.
    content, is_as_stored = _as_utf_8(path, encoding)
    layout = _find_layout(path.name, content[:HEAD_BYTES].decode(errors="ignore"))
    check_shape(path.name, content.count(b"\n"), len(layout.names))
    has_quotes = content.find(b'"', layout.bytes_above) >= 0

    if not _suits_arrow(content, layout, has_quotes):
        sheet = None
    elif layout.is_wide and is_as_stored and path.is_file():
        # Beside its parsed cells, the text of a wide table would double the memory. So it is read again in pieces.
        del content
        with open_unpacked(path) as stream:
            sheet = _parse_with_arrow(pa.PythonFile(stream, "r"), layout, has_quotes)
        content = unpacked_bytes(path) if sheet is None else b""
    else:
        sheet = _parse_with_arrow(pa.BufferReader(content), layout, has_quotes)
    if sheet is None:
        sheet = _parse_row_by_row(path.name, content[layout.bytes_above :].decode(), layout)
    if layout.separator == ";":
        sheet.usual_decimal = None  # Semicolons often go with decimal commas, but not always.
    drop_filler(sheet)
    return sheet


def _as_utf_8(path: Path, encoding: str | None) -> tuple[bytes, bool]:
    """Read the file's text in the given encoding, or else in the usual one that fits best; and say if it was UTF-8."""
    content = unpacked_bytes(path)
    if encoding is None and is_utf_8(content):
        return content, True
    encodings = (encoding,) if encoding else USUAL_ENCODINGS
    text = decoded(content, encodings)
    del content
    if text is None:
        raise InputError(f"{path.name} is not text in {', '.join(encodings)}. Name its encoding with --encoding.")
    return text.encode(), False


def _find_layout(file_name: str, start: str) -> Layout:
    """Work out the separator and the header from the start of a file."""
    text = start.removeprefix(BYTE_ORDER_MARK)
    separator = max(SEPARATORS, key=lambda candidate: _separator_fit(text, candidate))
    head = _split_head(text, separator)
    names, first_data_row = find_header(file_name, head.rows)
    lines_above = head.last_lines[first_data_row - 1]
    return Layout(
        separator=separator,
        names=_name_every_column(names, head.rows[first_data_row:]),
        lines_above=lines_above,
        bytes_above=len(_first_lines(start, lines_above).encode()),
    )


def _first_lines(text: str, count: int) -> str:
    return "".join(islice(io.StringIO(text, newline=""), count))


def _split_head(text: str, separator: str) -> Head:
    """Split the first lines of a file into cells."""
    stream = io.StringIO(_first_lines(text, HEAD_ROWS), newline="")
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
    head = Head(rows=[], last_lines=[])
    for row in reader:
        head.rows.append(row)
        head.last_lines.append(reader.line_num)
    return head


def _separator_fit(text: str, separator: str) -> float:
    """Rate how well a separator explains the rows: most have one width, and most cells are then numbers."""
    try:
        rows = _split_head(text, separator).rows
    except csv.Error:
        return 0  # By the wrong separator, a line of a wide table is one cell, and too long for the parser.
    width = _usual_width(rows)
    if width < 2:
        # A file of one column is read with tabs, which leave its commas and spaces alone.
        return 0.5 if separator == "\t" else 0

    # A header may be one cell short, as R writes it.
    narrowest_header = max(width - 1, 2)
    if not any(len(row) >= narrowest_header and count_words(row) > 0 for row in rows):
        return 0

    regular_rows = [row for row in rows if len(row) == width]
    cells = [cell.strip() for row in regular_rows for cell in row]
    numeric_or_empty = [cell for cell in cells if not cell or NUMERIC_CELL.match(cell)]
    fit = len(regular_rows) * (1 + len(numeric_or_empty) / len(cells))
    # Spaces also stand inside cells, so they are weaker evidence.
    return fit / 2 if separator == " " else fit


def _usual_width(rows: list[list[str]]) -> int:
    """Give the commonest number of cells in a row, and the larger on a tie. Blank rows do not count."""
    rows_of_width = Counter(len(row) for row in rows if "".join(row).strip())
    if not rows_of_width:
        return 0
    # Titles and remarks have one cell, and may outnumber the rows of a small table.
    widths = [width for width in rows_of_width if width > 1]
    return max(widths, key=lambda width: (rows_of_width[width], width), default=1)


def _name_every_column(names: list[str], data_rows: list[list[str]]) -> list[str]:
    """Add empty names where the data have more cells than the header."""
    unnamed = _usual_width(data_rows) - len(names)
    if unnamed <= 0:
        return names
    ends_with_separator = data_rows[0][-1:] == [""]
    if unnamed == 1 and not ends_with_separator:
        return ["", *names]  # R's write.table gives the row names no header.
    return names + [""] * unnamed


def _suits_arrow(content: bytes, layout: Layout, has_quotes: bool) -> bool:
    """Arrow neither skips padding nor reports a quote that is left open."""
    if layout.separator == " ":
        return False
    if not has_quotes:
        return True
    has_open_quote = content.count(b'"', layout.bytes_above) % 2 == 1
    has_padded_quote = content.find(f'{layout.separator} "'.encode(), layout.bytes_above) >= 0
    return not (has_open_quote or has_padded_quote)


def _parse_with_arrow(source: pa.NativeFile, layout: Layout, has_quotes: bool) -> Sheet | None:
    """Parse a regular file quickly. The result is None for a file that must be read row by row."""
    source.seek(layout.bytes_above)
    keys = [str(position) for position in range(len(layout.names))]
    block_size = max(SMALLEST_BLOCK, BLOCK_BYTES_PER_COLUMN * len(keys))
    # Threads would hold many of the large blocks at once.
    reading = pyarrow.csv.ReadOptions(column_names=keys, block_size=block_size, use_threads=not layout.is_wide)
    parsing = pyarrow.csv.ParseOptions(
        delimiter=layout.separator, newlines_in_values=has_quotes, ignore_empty_lines=False
    )
    as_text = pyarrow.csv.ConvertOptions(
        column_types=dict.fromkeys(keys, pa.string()), null_values=[""], strings_can_be_null=True
    )
    try:
        table = pyarrow.csv.read_csv(source, reading, parsing, as_text)
    except pa.ArrowInvalid:
        return None
    return Sheet(layout.names, table.columns, lines=np.arange(table.num_rows) + layout.lines_above + 1)


def _parse_row_by_row(file_name: str, body: str, layout: Layout) -> Sheet:
    """Parse a file with footnotes, padding or rows of uneven length."""
    width = len(layout.names)
    rows = []
    lines = []
    notes = []
    reader = csv.reader(io.StringIO(body, newline=""), delimiter=layout.separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            line = layout.lines_above + reader.line_num
            if not any(cell.strip(BLANKS) for cell in row):
                continue
            if len(row) != width:
                if len(row) == 1 or row[0].startswith("#"):
                    notes.append(f"{file_name}, row {line} is a remark, not data, and was passed over.")
                    continue
                row = _fit_to_header(row, layout.names, place=f"{file_name}, row {line}")
            rows.append(row)
            lines.append(line)
    except csv.Error as error:
        last_good_line = lines[-1] if lines else layout.lines_above
        message = f"{file_name}, row {last_good_line + 1}: a quotation mark is out of place ({error})."
        raise InputError(message) from None
    return Sheet(layout.names, text_columns(rows, width), lines=np.array(lines, dtype=int), notes=notes)


def _fit_to_header(row: list[str], names: list[str], place: str) -> list[str]:
    """Cut or pad a row to the header's width, if that neither loses a value nor makes one up."""
    width = len(names)
    has_surplus_value = any(cell.strip() for cell in row[width:])
    lacks_named_column = any(names[len(row) :])
    if has_surplus_value or lacks_named_column:
        raise InputError(
            f"{place} has {len(row)} cells where the header has {width}, so its values "
            "cannot be matched to columns. Give every row the same number of separators."
        )
    return row[:width] + [""] * (width - len(row))
