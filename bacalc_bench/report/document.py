"""What a report is made of, before it becomes HTML or files."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Table:
    """`name` is the table's key in the results and its file name. `shape` rearranges it for reading."""

    name: str
    title: str
    note: str = ""
    hide: tuple[str, ...] = ()
    shape: Callable[[pd.DataFrame], pd.DataFrame] | None = None


@dataclass(frozen=True)
class Picture:
    """`name` is a function of bacalc_bench.figures; it is drawn if the table or drawing `needs` exists."""

    name: str
    needs: str = ""


@dataclass(frozen=True)
class Prose:
    paragraphs: list[str]
    title: str = ""
    verbatim: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Table | Picture | Prose]


@dataclass(frozen=True)
class Verdict:
    """`tone` is good, bad, or plain."""

    tone: str
    text: str


@dataclass(frozen=True)
class Document:
    """`subject` is what the figure functions are given, and `numbers` what results.json holds beside the tables."""

    title: str
    verdicts: dict[str, list[Verdict]]
    sections: list[Section]
    tables: dict[str, pd.DataFrame]
    subject: Any
    numbers: dict[str, Any]
    banner: str = ""
    files: dict[str, pd.DataFrame | str] = field(default_factory=dict)
