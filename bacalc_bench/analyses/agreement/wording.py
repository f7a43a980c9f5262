"""The agreement between methods in the report."""

from dataclasses import replace

import pandas as pd

from bacalc_bench.analyses.agreement import figures
from bacalc_bench.analyses.agreement.computation import AgreementResult
from bacalc_bench.analyses.fidelity.wording import full_name
from bacalc_bench.report.cells import across, estimates
from bacalc_bench.report.formats import Column, value_range
from bacalc_bench.report.identical import shared_rows
from bacalc_bench.report.names import display_name
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict, with_headline

TITLE = "Agreement between methods"
OF_METHODS = "Do the methods agree with one another?"
RANK_OF_METHODS = 47
READY_MADE = "Do the ready-made ages agree with the others?"
RANK_OF_READY_MADE = 48
# Correlations that lie closer than this tell the same story.
SMALLEST_CONTRAST = 0.1
BY_CONSTRUCTION = (
    "Between methods fitted on the same people, the mean bias and the bias by age are near zero by construction, even "
    "for noise: judge by the person-by-person differences and by the accelerations."
)
METHODS = (
    "Agreement was assessed on ages and on accelerations by correlation, error and 95% limits of agreement (Bland and "
    "Altman, 1986)."
)
BLAND_ALTMAN = (
    "Bland JM, Altman DG. Statistical methods for assessing agreement between two methods of clinical measurement. "
    "Lancet 1986;327:307-310. doi:10.1016/S0140-6736(86)90837-8."
)
PAIR = {"first": Column(format="method"), "second": Column(format="method")}
COLUMNS = {
    **PAIR,
    "spearman": Column("Spearman r", 4),
    "ccc": Column("CCC", 4),
    "lower_limit": Column(format=2),
    "upper_limit": Column(format=2),
}


def section(result: AgreementResult) -> Section:
    if result.table.empty:
        return Section(TITLE)
    blocks: list[Block] = [
        Picture(figures.against_reference, result),
        Picture(figures.bland_altman, result),
        Table(
            "agreement",
            result.table,
            "Every pair",
            "Differences are first minus second, in years; limits have MOVER intervals. Shared age inflates the "
            f"correlation of ages. {BY_CONSTRUCTION}",
            columns=COLUMNS,
            hide=["scored_by_one"],
        ),
        Picture(figures.subgroup_bias, result),
        Table(
            "calibration",
            result.by_subgroup,
            "Mean difference by sex and age",
            BY_CONSTRUCTION,
            columns=PAIR,
            shape=_subgroups_across,
        ),
    ]
    if not result.drawn:
        blocks = [block for block in blocks if isinstance(block, Table)]
    counts = {"in the largest pair": int(result.table["n"].max())}
    of_methods = _other_methods(result)
    verdicts = [*of_methods, *_ready_made(result)]
    if verdicts:
        # One headline covers all ages, so both kinds of verdict stand under one question.
        question = OF_METHODS if of_methods else READY_MADE
        verdicts = with_headline([replace(verdict, question=question) for verdict in verdicts], _headline(result))
    return Section(TITLE, blocks, verdicts, methods=[METHODS], references=[BLAND_ALTMAN], counts=counts, rank=45)


def _headline(result: AgreementResult) -> str:
    """How far apart the ages of different methods lie, and how alike their accelerations are."""
    distinct = [row.name for row in shared_rows(result.scores, result.scores.in_years)]
    families = {name: result.scores[name].setup.entry.family for name in distinct}
    pairs = result.table[result.table["first"].isin(distinct) & result.table["second"].isin(distinct)]
    pairs = pairs[pairs["first"].map(families) != pairs["second"].map(families)]
    if pairs.empty:
        return ""
    apart = value_range(pairs.loc[pairs["scale"] == "age", "mae"], decimals=1)
    alike = value_range(pairs.loc[pairs["scale"] == "acceleration", "pearson"], decimals=2)
    return (
        f"Two different clocks put one person {apart} years apart on average, and their accelerations correlate at "
        f"{alike}."
    )


def _subgroups_across(table: pd.DataFrame) -> pd.DataFrame:
    return across(table, ["first", "second"], estimates(table, "bias", 3), spread="subgroup")


def _ready_made(result: AgreementResult) -> list[Verdict]:
    """A verdict for each ready-made age, on the score that lies closest to it."""
    table = result.table[result.table["scale"] == "age"]
    verdicts: dict[frozenset[str], Verdict] = {}
    for name, score in result.scores.in_years.items():
        pairs = table[(table["first"] == name) | (table["second"] == name)]
        if not score.is_column or pairs.empty:
            continue
        closest = pairs.loc[pairs["mae"].idxmin()]
        other = closest["second"] if closest["first"] == name else closest["first"]
        nearest = ", which is the closest" if len(pairs) > 1 else ""
        text = (
            f"On average {display_name(score)} lies {closest['mae']:.3g} years from "
            f"{full_name(result.scores[other])}{nearest}. {_correlations(result, name, other)}"
        )
        verdicts.setdefault(frozenset((name, other)), Verdict(READY_MADE, text, rank=RANK_OF_READY_MADE))
    return list(verdicts.values())


def _other_methods(result: AgreementResult) -> list[Verdict]:
    """A verdict for each method that has no variants, of which the fidelity analysis has therefore said nothing."""
    variants = result.references.keys()
    verdicts = []
    for first, second in result.drawn:
        if first in variants or first in result.references.values() or second in variants:
            continue
        if result.scores[first].is_column or result.scores[second].is_column:
            continue
        if result.scores[first].setup.entry.family == result.scores[second].setup.entry.family:
            continue
        ages = result.pair(first, second, "age")
        text = (
            f"{display_name(result.scores[first])} is another method than {full_name(result.scores[second])}, and "
            f"lies {ages['mae']:.3g} years from it on average. {_correlations(result, first, second)}"
        )
        verdicts.append(Verdict(OF_METHODS, text, rank=RANK_OF_METHODS))
    return verdicts


def _correlations(result: AgreementResult, first: str, second: str) -> str:
    of_ages = result.pair(first, second, "age")["pearson"]
    of_accelerations = result.pair(first, second, "acceleration")["pearson"]
    conjunction = "but" if of_ages - of_accelerations >= SMALLEST_CONTRAST else "and"
    return f"Their ages correlate at {of_ages:.3f}, {conjunction} their accelerations at {of_accelerations:.3f}."
