"""The section "What was changed or left out", which every report has."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import pandas as pd

from bacalc_bench.data.changes import joined
from bacalc_bench.report.formats import Column
from bacalc_bench.report.section import Prose, Section, Table

TITLE = "What was changed or left out"
FILE = "changed_cells.csv"


def changes_section(
    changes: Iterable[pd.DataFrame],
    flow: Mapping[str, int],
    further: Sequence[Table] = (),
    remarks: Sequence[str] = (),
    notes: Sequence[str] = (),
    labels_as_read: Sequence[str] = (),
) -> Section:
    """`changes` are records of cells, and `flow` counts people from the file to each analysis.

    `labels_as_read` stand in the page for the labels of `flow`, if those hold code names.
    """
    cells = joined(changes)
    by_column = cells.groupby(["column", "change"], sort=False).size().reset_index(name="cells")
    summary = "No cell was changed: every value was taken as it stands in the data."
    if len(cells):
        were = (
            "1 cell was not taken as it stands"
            if len(cells) == 1
            else f"{len(cells):,} cells were not taken as they stand"
        )
        summary = f"{were} in the data. {FILE} gives the file, row and value of each."
        notes = [summary, *notes]
    people = pd.DataFrame({"who": list(flow), "n": list(flow.values())})
    labels = list(labels_as_read or flow)
    return Section(
        TITLE,
        [
            Prose([summary, *remarks]),
            Table("changes", by_column, "Cells that were changed", columns={"change": Column("What was done")}),
            Table("people", people, "From the file to each analysis", shape=partial(pd.DataFrame.assign, who=labels)),
            *further,
        ],
        notes=notes,
        files={FILE: cells},
        rank=80,
    )
