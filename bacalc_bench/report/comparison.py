"""The agreement of two columns in words, for the terminal and for the report."""

import pandas as pd

from bacalc_bench.report.cells import P_VALUES, number

NAMES = {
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
LEADING = list(NAMES)[: list(NAMES).index("sd_of_differences")]


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    estimates = [
        number(value, name) if name in P_VALUES else value
        for name, value in zip(table["statistic"], table["estimate"], strict=True)
    ]
    return table.assign(
        statistic=table["statistic"].map(NAMES), estimate=pd.Series(estimates, index=table.index, dtype=object)
    )


def agreement_sentences(statistics: pd.DataFrame) -> list[str]:
    found = statistics["estimate"]
    dropped = f" {found['dropped']:,.0f} rows lack a value and were dropped." if found["dropped"] else ""
    if found["largest_difference"] == 0:
        return [f"The columns agree exactly in all {found['n']:,.0f} pairs.{dropped}"]
    sentences = [
        f"In {found['n']:,.0f} pairs the columns differ by {found['mae']:.4g} on average and by up to"
        f" {found['largest_difference']:.4g}; the limits of agreement are {found['lower_limit']:.4g} to"
        f" {found['upper_limit']:.4g}.{dropped}"
    ]
    for name, finding in (
        ("bias_slope", "The bias changes with the size of the values"),
        ("sd_slope", "The spread of the differences changes with the size of the values"),
    ):
        if statistics["low"][name] * statistics["high"][name] > 0 and abs(found[name]) > 1e-9:
            sentences.append(f"{finding}, by {found[name]:.3g} for each unit.")
    if "margin" in found:
        means = "are" if found["equivalence_p"] < 0.05 else "are not shown to be"
        sentences.append(
            f"The means {means} equivalent within ±{found['margin']:g}, and {found['within_margin']:.1%} of"
            " the pairs lie within that margin."
        )
    return sentences
