"""The provenance in the report."""

from functools import partial

import pandas as pd

from bacalc_bench.analyses.provenance.computation import ProvenanceResult
from bacalc_bench.report.formats import Column
from bacalc_bench.report.provenance import RANK
from bacalc_bench.report.section import Prose, Section, Table


def section(result: ProvenanceResult) -> Section:
    what_ran = Table(
        "methods",
        result.methods,
        "What ran",
        "Commands, CSV files and results.json use the code names. Equal hashes mean that two methods were given the "
        "identical matrix of markers and age.",
        columns={
            "shown_as": Column("Method"),
            "method": Column("Code name"),
            "matrix_sha256": Column("SHA-256 of the matrix"),
        },
        shape=partial(_with_display_names, names=result.display_names),
    )
    return Section("Provenance", [what_ran, Prose(result.record.lines())], rank=RANK)


def _with_display_names(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return table.assign(shown_as=names)[["shown_as", *table]]
