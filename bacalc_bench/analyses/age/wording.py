"""The scores against age in the report."""

from bacalc_bench.analyses.age import figures
from bacalc_bench.analyses.age.computation import AgeResult
from bacalc_bench.report.formats import number
from bacalc_bench.report.identical import shared_rows, without_repeats
from bacalc_bench.report.names import display_names
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict

QUESTION = "How closely do the scores follow age?"
NOTE = (
    "R² is 1 − Σ(score − age)² / Σ(age − mean age)². Errors are in years. Closeness to age is no merit by itself: "
    "age would win."
)


def section(result: AgeResult) -> Section:
    blocks: list[Block] = []
    if len(result.table):
        blocks.append(Picture(figures.against_age, result))
    blocks.append(Table("against_age", result.table, "Each method against age", NOTE))
    if len(result.acceleration_by_age):
        blocks.append(Picture(figures.accelerations, result))
    blocks.append(Table("acceleration_by_age", result.acceleration_by_age))
    return Section("Scores against age", blocks, rank=65)


def verdicts_on_age(result: AgeResult) -> list[Verdict]:
    """One verdict on all scores, for a study that has no other."""
    if result.table.empty:
        return []
    rows = shared_rows(result.scores, result.table["method"])
    correlations = without_repeats(result.table, rows).set_index("method")["pearson"].dropna().sort_values()
    if correlations.empty:
        return []
    lowest, highest = [number(value, 2) for value in correlations.iloc[[0, -1]]]
    loosest, closest = display_names(result.scores, correlations.index[[0, -1]])
    if len(correlations) == 1:
        text = f"{closest} correlates with age at {highest}."
    else:
        text = f"Correlations with age run from {lowest} for {loosest} to {highest} for {closest}."
    return [Verdict(QUESTION, f"{text} That is no merit by itself.")]
