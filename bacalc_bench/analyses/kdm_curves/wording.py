"""The curves of `kdm-spline` in the report."""

from bacalc_bench.analyses.kdm_curves.computation import CurvesResult
from bacalc_bench.analyses.kdm_curves.figures import kdm_curves
from bacalc_bench.report.section import Picture, Section, Table

TITLE = "How the markers change with age"


def section(result: CurvesResult) -> Section:
    if not result.methods:
        return Section(TITLE)
    return Section(TITLE, [Picture(kdm_curves, result), Table("kdm_curves", result.table)], rank=88)
