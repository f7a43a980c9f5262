"""What was changed or left out, in a study's report."""

import pandas as pd

from bacalc_bench.analyses.people.computation import PeopleResult
from bacalc_bench.report.changes import changes_section
from bacalc_bench.report.formats import Column
from bacalc_bench.report.section import Section, Table
from bacalc_bench.support.words import listed


def section(result: PeopleResult) -> Section:
    return changes_section(
        result.changes,
        result.flow,
        [
            Table("left_out", result.left_out, "Who has no score, or a note beside it", shape=_methods_together),
            Table(
                "missingness",
                result.missingness,
                "Missing values before imputation",
                columns={"share_missing": Column(format="share")},
            ),
        ],
        remarks=result.derivations,
        notes=result.notes,
        labels_as_read=list(result.flow_as_read),
    )


def _methods_together(table: pd.DataFrame) -> pd.DataFrame:
    """One line for the methods that give as many rows the same note."""
    return table.groupby(["reason", "n"], sort=False)["method"].agg(listed).reset_index()[list(table)]
