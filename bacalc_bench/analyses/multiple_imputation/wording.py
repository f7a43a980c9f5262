"""Multiple imputation in the report."""

from bacalc_bench.analyses.multiple_imputation.computation import PooledResult
from bacalc_bench.report.section import Section, Table
from bacalc_bench.support.words import listed

TITLE = "Uncertainty that includes the missing values"
UNSHOWN = ("hr_per_residual_sd", "capped_hr_per_residual_sd", "capped_hr_per_year")
RUBIN = "Rubin DB. Multiple Imputation for Nonresponse in Surveys. New York: Wiley; 1987. doi:10.1002/9780470316696."


def section(result: PooledResult) -> Section:
    notes = [
        f"Multiple imputation leaves out {name}, which is slow to refit or needs folds." for name in result.left_out
    ]
    if result.columns:
        notes.append(
            f"Multiple imputation leaves out {listed(result.columns)}: a ready-made score has no markers to impute."
        )
    if result.table.empty:
        return Section(TITLE, notes=notes)
    title = "Adjusted hazard ratios under multiple imputation"
    note = "Pooled by Rubin's rules. Extreme scores are capped in each imputation, and their mean number is given."
    how = (
        f"Hazard ratios were also pooled over {result.imputations} imputations that included the outcome (Rubin, 1987)."
    )
    return Section(
        TITLE,
        [Table("multiple_imputation", result.table, title, note, hide=UNSHOWN)],
        notes=notes,
        methods=[how],
        references=[RUBIN],
        counts={"in the pooled models": int(result.table["n"].max())},
        rank=64,
    )
