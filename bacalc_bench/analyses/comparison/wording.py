"""The agreement of two columns in words, for the terminal and for the report."""

from collections.abc import Iterable

import pandas as pd

from bacalc_bench.analyses.comparison.computation import TwoColumns
from bacalc_bench.report import provenance
from bacalc_bench.report.changes import changes_section
from bacalc_bench.report.document import Document
from bacalc_bench.report.formats import Format, number, with_interval
from bacalc_bench.report.section import Picture, Prose, Section, Table, Verdict, with_headline

LEADING = {
    "n": "Pairs",
    "dropped": "Rows dropped for a missing value",
    "largest_difference": "Largest difference",
    "mae": "Mean absolute difference",
    "bias": "Bias (mean difference)",
    "lower_limit": "Lower limit of agreement",
    "upper_limit": "Upper limit of agreement",
    "ccc": "Lin's concordance correlation",
    "margin": "Margin",
    "equivalence_p": "Equivalence of the means, p (two one-sided tests)",
    "within_margin": "Share of pairs within the margin",
}
FURTHER = {
    "sd_of_differences": "SD of the differences",
    "rmse": "Root mean square difference",
    "tdi": "Total deviation index (95% of pairs)",
    "icc": "ICC(2,1), absolute agreement",
    "pearson": "Pearson r",
    "spearman": "Spearman r",
    "bias_intercept": "Proportional bias: intercept",
    "bias_slope": "Proportional bias: slope on the mean",
    "sd_intercept": "SD of the differences: intercept",
    "sd_slope": "SD of the differences: slope on the mean",
    "deming_intercept": "Deming intercept",
    "deming_slope": "Deming slope",
    "passing_bablok_intercept": "Passing-Bablok intercept",
    "passing_bablok_slope": "Passing-Bablok slope",
    "same_quartile": "Share in the same quartile",
    "quartile_kappa": "Weighted kappa of the quartiles",
}
NAMES = LEADING | FURTHER
FORMATS: dict[str, Format] = {"equivalence_p": "p"}
TRENDS = {
    "bias_slope": "The bias changes with the size of the values",
    "sd_slope": "The spread of the differences changes with the size of the values",
}
# A slope below this is rounding noise, however narrow its interval.
SMALLEST_SLOPE = 1e-9


def comparison_document(pair: TwoColumns, changes: Iterable[pd.DataFrame] = ()) -> Document:
    """The whole report of `compare`. `changes` are the cells that the reading blanked or replaced."""
    pairs = int(pair.statistics["estimate"]["n"])
    flow = {"Rows read": pairs + int(pair.statistics["estimate"]["dropped"]), "With both values": pairs}
    sentences = agreement_sentences(pair.statistics)
    # Whoever gives a margin is asking about it, so its sentence joins the first on the first screen.
    headline = " ".join([sentences[0], *_on_margin(pair.statistics["estimate"])])
    verdicts = with_headline([Verdict("Do they agree?", sentence) for sentence in sentences], headline)
    record = provenance.Record()
    return Document(
        title=f"{pair.first_name} against {pair.second_name}",
        sections=[
            Section("Verdicts", verdicts=verdicts),
            agreement_section(pair),
            changes_section(changes, flow),
            Section("Provenance", [Prose(record.lines())], rank=provenance.RANK),
        ],
        numbers={"provenance": record.to_dict()},
    )


def agreement_section(pair: TwoColumns) -> Section:
    """The statistics and the figure, which the report of `verify` has too."""
    # Imported here, so that `compare` needs matplotlib only if it writes a report.
    from bacalc_bench.analyses.comparison.figures import two_columns

    table = pair.statistics.rename(columns={"low": "estimate_low", "high": "estimate_high"}).reset_index()
    leading = table["statistic"].isin(LEADING)
    note = (
        f"Differences are {pair.first_name} minus {pair.second_name}, and regressions are of the first on the second."
    )
    return Section(
        "Agreement",
        [
            Table("agreement", table[leading], "The statistics that matter most", note, shape=_in_words),
            Picture(two_columns, pair),
            Table("further_agreement", table[~leading], "Further statistics", shape=_in_words),
        ],
    )


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    """Spell out each statistic's name. A format goes by row here, so it cannot be left to the column."""
    estimates = [number(row.estimate, FORMATS.get(row.statistic)) for row in table.itertuples()]
    return table.assign(statistic=table["statistic"].map(NAMES), estimate=estimates)


def statistics_as_text(statistics: pd.DataFrame) -> dict[str, str]:
    """Each estimate with its interval, by the statistic's name in words."""
    return {NAMES[name]: with_interval(row, FORMATS.get(name)) for name, row in statistics.iterrows()}


def agreement_sentences(statistics: pd.DataFrame) -> list[str]:
    """Say how far the columns differ, whether that changes with their size, and whether they are equivalent."""
    estimates = statistics["estimate"]
    dropped = ""
    if estimates["dropped"]:
        dropped = f" {estimates['dropped']:,.0f} rows lack a value and were dropped."
    if estimates["largest_difference"] == 0:
        return [f"The columns agree exactly in all {estimates['n']:,.0f} pairs.{dropped}"]

    sentences = [
        f"In {estimates['n']:,.0f} pairs the columns differ by {estimates['mae']:.4g} on average and by up to"
        f" {estimates['largest_difference']:.4g}; the limits of agreement are {estimates['lower_limit']:.4g} to"
        f" {estimates['upper_limit']:.4g}.{dropped}"
    ]
    for name, finding in TRENDS.items():
        slope = statistics.loc[name]
        excludes_zero = slope["low"] > 0 or slope["high"] < 0
        if excludes_zero and abs(slope["estimate"]) > SMALLEST_SLOPE:
            sentences.append(f"{finding}, by {slope['estimate']:.3g} for each unit.")
    return sentences + _on_margin(estimates)


def _on_margin(estimates: pd.Series) -> list[str]:
    if "margin" not in estimates or estimates["largest_difference"] == 0:
        return []
    are = "are" if estimates["equivalence_p"] < 0.05 else "are not shown to be"
    return [
        f"The means {are} equivalent within ±{estimates['margin']:g}, and {estimates['within_margin']:.1%} of"
        " the pairs lie within that margin."
    ]
