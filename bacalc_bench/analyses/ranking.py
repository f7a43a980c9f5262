"""The ranking of the methods that stands on a report's first screen."""

from collections.abc import Mapping, Sequence

import pandas as pd

from bacalc_bench.report.formats import Column
from bacalc_bench.report.section import Table
from bacalc_bench.support.words import briefly_listed

GAIN = Column("Gain in C", 4)


def ranking_table(table: pd.DataFrame, title: str, note: str, columns: Mapping[str, Column]) -> Table:
    """The first screen's ranking, from a table with a row for each method, best first. It shows only `columns`."""
    kept = [name for name in table if name.removesuffix("_low").removesuffix("_high") in columns]
    is_marked = "in_sample" in table and table["in_sample"].any()
    if is_marked:
        note += " A star marks a clock that is in sample."
        kept.append("in_sample")
    return Table("ranking", table[["method", *kept]], title, note, columns, shape=_starred_and_numbered)


def _starred_and_numbered(table: pd.DataFrame) -> pd.DataFrame:
    if "in_sample" in table:
        starred = table["method"].mask(table["in_sample"], table["method"] + " *")
        table = table.assign(method=starred).drop(columns="in_sample")
    return numbered(table)


def numbered(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its ranks counted anew, since identical methods have come to share a row."""
    table = table.drop(columns="rank", errors="ignore")
    if "scheme" in table:
        table.insert(1, "rank", table.groupby("scheme").cumcount() + 1)
    else:
        table.insert(0, "rank", range(1, len(table) + 1))
    return table


def standing_headline(leader: str, close: Sequence[str], rivals: int) -> str:
    """How the first of a ranking stands. `close` are those of its `rivals` that it is not clearly ahead of."""
    if not close:
        return f"{leader} comes first, clearly ahead of {'the other' if rivals == 1 else 'all others'}"
    if len(close) == rivals:
        return f"no score is clearly best, though {leader} comes first"
    return f"{leader} comes first, but not clearly ahead of {briefly_listed(close, 'or')}"
