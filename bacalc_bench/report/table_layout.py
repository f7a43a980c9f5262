"""Laying a table of text out so that it fits a screen or the paper. Widths are in digits, as CSS's unit ch is."""

import math
from dataclasses import dataclass

import pandas as pd

from bacalc_bench.report.cells import is_numeric

# What fits the page of a large screen, and between the margins of A4 paper, in the sizes of report.css.
SCREEN_WIDTH = 132
PAPER_WIDTH = 110
# These take about 0.6 of the width of a digit.
NARROW_CHARACTERS = " .,()"
# The space around a cell.
PADDING = 1.3
# A column of text needs no more than this, since its cells wrap. Sentences get more than names.
NAME_WIDTH = 14
SENTENCE_WIDTH = 24
# Headings are bold, and so this much wider.
BOLD = 1.1
LONGEST_NAME = 45
MOST_REPEATED_COLUMNS = 4
# On a screen narrower than the first of these that holds a table, each of its rows becomes a card.
SCREEN_WIDTHS = (20, 30, 40, 50, 65, 85, 110, 140)
# A screen gives cells more padding than paper does.
SCREEN_PADDING = 0.5


@dataclass(frozen=True)
class ShownColumn:
    """A column of text. `kind` is its class in report.css: "number", "name" or "sentence".

    `breaks_heading` says that a word of the heading is too long to be kept whole.
    """

    heading: str
    cells: list[str]
    kind: str
    width: float
    breaks_heading: bool

    @classmethod
    def of(cls, heading: str, cells: pd.Series) -> "ShownColumn":
        lines = [line for cell in cells for line in cell.split("\n")]
        longest = max(map(len, lines))
        width: float
        if is_numeric(cells):
            kind = "number"
            width = max(map(_width_of_number, set(lines)))
        elif longest <= LONGEST_NAME:
            kind = "name"
            width = min(longest, NAME_WIDTH)
        else:
            kind = "sentence"
            width = SENTENCE_WIDTH
        longest_word = max(map(len, heading.split()), default=0)
        heading_width = BOLD * min(longest_word, NAME_WIDTH)
        return cls(heading, list(cells), kind, round(max(width, heading_width), 1), longest_word > NAME_WIDTH)


def _width_of_number(text: str) -> float:
    narrow = sum(map(text.count, NARROW_CHARACTERS))
    return len(text) - 0.4 * narrow + 0.3 * text.count("−")


@dataclass(frozen=True)
class Part:
    """Some of a table's columns, which fit side by side."""

    columns: list[ShownColumn]

    @property
    def width(self) -> float:
        return sum(column.width + PADDING for column in self.columns)

    @property
    def screen_width(self) -> int:
        needed = self.width + SCREEN_PADDING * len(self.columns)
        return next((width for width in SCREEN_WIDTHS if width >= needed), SCREEN_WIDTHS[-1])

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def parts_of(text: pd.DataFrame, room: int) -> list[Part]:
    """The whole table if it fits; else with each interval beneath its estimate; else in parts, one below the other."""
    whole = _as_part(text)
    if whole.width > room:
        whole = _as_part(text.replace(r"(\d) \((?=[−\d∞])", "\\1\n(", regex=True))
    if whole.width <= room:
        return [whole]
    labels = _label_columns(whole.columns, room)
    others = whole.columns[len(labels) :]
    fewest_parts = _filled(labels, others, room, most_columns=len(others))
    # The same number of parts, but of like size.
    even = _filled(labels, others, room, most_columns=math.ceil(len(others) / len(fewest_parts)))
    return even if len(even) == len(fewest_parts) else fewest_parts


def _as_part(text: pd.DataFrame) -> Part:
    return Part([ShownColumn.of(str(heading).strip(), cells) for heading, cells in text.items()])


def _label_columns(columns: list[ShownColumn], room: int) -> list[ShownColumn]:
    """The leading columns that say what a row is, which every part repeats."""
    labels = columns[:1]
    for column in columns[1:MOST_REPEATED_COLUMNS]:
        if column.kind == "number" or Part([*labels, column]).width > 0.7 * room:
            break
        labels.append(column)
    return labels


def _filled(labels: list[ShownColumn], others: list[ShownColumn], room: int, most_columns: int) -> list[Part]:
    """Deal the columns into parts, starting a new one whenever the last is full."""
    groups = [others[:1]]
    for column in others[1:]:
        if len(groups[-1]) < most_columns and Part([*labels, *groups[-1], column]).width <= room:
            groups[-1].append(column)
        else:
            groups.append([column])
    return [Part([*labels, *group]) for group in groups]
