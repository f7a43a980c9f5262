"""What was changed or left out, in a study's report."""

from functools import partial

import pandas as pd

from bacalc_bench.analyses.people.computation import PeopleResult
from bacalc_bench.report.changes import changes_section
from bacalc_bench.report.formats import Column
from bacalc_bench.report.names import PRINTED_UNITS, marker_names
from bacalc_bench.report.section import Section, Table
from bacalc_bench.support.words import listed

# Of more markers than the first number, the page shows only the second.
MOST_MARKERS = 100
MOST_MISSING = 30


def section(result: PeopleResult) -> Section:
    is_long = len(result.missingness) > MOST_MARKERS
    return changes_section(
        result.changes,
        result.flow,
        [
            Table("left_out", result.left_out, "Who has no score, or a note beside it", shape=_methods_together),
            Table(
                "missingness",
                result.missingness,
                "Missing values before imputation",
                f"Only the {MOST_MISSING} that are missing most often are shown." if is_long else "",
                columns={"marker": Column(), "share_missing": Column(format="share")},
                shape=partial(_markers_to_show, as_typed=result.block_markers),
            ),
        ],
        remarks=result.derivations,
        notes=result.notes,
        labels_as_read=list(result.flow_as_read),
    )


def _markers_to_show(table: pd.DataFrame, as_typed: set[str]) -> pd.DataFrame:
    """The markers by name, and the last row, which is their total."""
    if len(table) > MOST_MARKERS:
        table = pd.concat([table.iloc[:-1].nlargest(MOST_MISSING, "missing"), table.tail(1)])
    names = marker_names(marker for marker in table["marker"] if marker not in as_typed)
    return table.assign(
        marker=[names.get(marker, marker) for marker in table["marker"]], unit=table["unit"].replace(PRINTED_UNITS)
    )


def _methods_together(table: pd.DataFrame) -> pd.DataFrame:
    """One line for the methods that give as many rows the same note."""
    return table.groupby(["reason", "n"], sort=False)["method"].agg(listed).reset_index()[list(table)]
