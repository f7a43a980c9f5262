"""The bootstrap in the report."""

from bacalc_bench.analyses.bootstrap.computation import BootstrapResult
from bacalc_bench.report.formats import Column
from bacalc_bench.report.section import Section, Table
from bacalc_bench.support.words import listed


def section(result: BootstrapResult) -> Section:
    intervals = result.intervals
    notes = []
    if result.left_out:
        notes.append(f"The bootstrap leaves out {listed(result.left_out)}, whose every refit is slow.")
    if result.columns:
        notes.append(
            f"The bootstrap cannot refit {listed(result.columns)}. A ready-made score is resampled with its people, "
            "so no interval includes the uncertainty of its own training."
        )
    methods = []
    if len(intervals.parameters):
        methods.append(
            f"Percentile intervals came from {result.resamples:,} bootstrap resamples, each refitting the imputation "
            "and the methods."
        )
    tables = [
        Table(
            "bootstrap_differences",
            intervals.differences,
            "Differences between methods",
            "Percentile intervals from resamples that each refit the imputation and the methods.",
            columns={"first": Column(format="method"), "second": Column(format="method")},
        ),
        Table(
            "bootstrap_parameters", intervals.parameters, "Parameters", "Percentile intervals from the same resamples."
        ),
    ]
    return Section("Uncertainty that includes the fitting", tables, notes=notes, methods=methods, rank=62)
