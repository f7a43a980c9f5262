"""The sensitivity to each marker in the report."""

from collections import defaultdict

import pandas as pd

from bacalc_bench.analyses.amounts import amount
from bacalc_bench.analyses.in_sample import in_sample_sentences
from bacalc_bench.analyses.sensitivity import figures
from bacalc_bench.analyses.sensitivity.computation import NOTHING, SensitivityResult
from bacalc_bench.analyses.survival.sentences import CAPPING, cox_sentence, design_sentences, event_columns
from bacalc_bench.report.formats import Column, in_sentence, number
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict
from bacalc_bench.support.words import listed

TITLE = "Leaving out each marker"
QUESTION = "Does one marker decide it?"
RANK = 58
SCORE_COLUMNS = {
    "mean_absolute_change": Column(format=2),
    "correlation": Column("r beyond age", 3),
    "changed_quartile": Column("In another quartile", "share"),
}
OUTCOME_COLUMNS = {
    "followed": Column("n", 0),
    "hr_per_residual_sd": Column("HR per residual SD", 3),
    "c_change": Column("Change in C", 4),
}


def section(result: SensitivityResult) -> Section:
    names_by_reason = defaultdict(list)
    for name, reason in result.failures.items():
        names_by_reason[reason].append(name)
    notes = [f"No marker can be left out of {listed(names, 'or')}: {why}" for why, names in names_by_reason.items()]
    if result.table.empty:
        return Section(TITLE, notes=notes)
    return Section(
        TITLE,
        _blocks(result),
        [_verdict(name, rows, result) for name, rows in result.by_method.items()],
        notes=[*notes, *result.notes],
        methods=_methods(result),
        rank=RANK,
    )


def _blocks(result: SensitivityResult) -> list[Block]:
    table = result.table
    of_scores = table.filter(["method", "left_out", "n", "unit", *SCORE_COLUMNS, "weighted", "note"])
    blocks: list[Block] = [
        Picture(figures.sensitivity, result),
        Table("sensitivity", table),
        Table(
            "sensitivity_scores",
            of_scores[of_scores["left_out"] != NOTHING],
            "How the scores move without each marker",
            f"{' '.join(_what_leaving_out_means(result))} The correlation and the quartiles are of residuals from age.",
            columns=SCORE_COLUMNS,
        ),
    ]
    if result.has_outcome:
        of_outcome = table.filter(regex="^(method|left_out|followed|deaths|hr_per_(year|res)|c_|weighted|note)")
        outcome_table = Table(
            "sensitivity_hazard_ratios",
            of_outcome.dropna(subset="followed").astype({"followed": int, "deaths": int}),
            f"How the association with {result.event} moves without each marker",
            f"Of the capped score, adjusted for {result.adjustment}, on the same people in all of a method's rows. "
            "The change in C has a paired interval.",
            columns=OUTCOME_COLUMNS | event_columns(result.event),
        )
        blocks.append(outcome_table)
    return blocks


def _what_leaving_out_means(result: SensitivityResult) -> list[str]:
    refitted = [name for name in result.by_method if name not in result.held_fixed]
    sentences = []
    if refitted:
        sentences.append(f"Each marker was left out of {listed(refitted)} in turn, by fitting the method without it.")
    if result.held_fixed:
        sentences.append(
            f"A marker was left out of {listed(result.held_fixed)} by holding it at its median for everyone, with the "
            "other coefficients as published."
        )
    return sentences


def _verdict(name: str, rows: pd.DataFrame, result: SensitivityResult) -> Verdict:
    whole = rows.iloc[0]
    variants = rows.iloc[1:]
    sentences = _on_scores(name, variants)
    lost: list[str] = []
    if result.has_outcome and pd.notna(whole["c_index"]) and variants["c_index"].notna().any():
        fitted = variants.dropna(subset="c_index")
        lost = _markers_that_decide(whole, fitted)
        sentences += _on_outcome(whole, fitted, lost, result.event)
        sentences += in_sample_sentences({clock: count for clock, count in result.in_sample.items() if clock == name})
    failed = variants.loc[variants["note"] != "", "left_out"]
    if 0 < len(failed) < len(variants):
        sentences.append(f"Some results without {listed(failed, 'or')} are missing, and the tables say why.")
    return Verdict(QUESTION, " ".join(sentences), "bad" if lost else "plain", RANK)


def _on_scores(name: str, variants: pd.DataFrame) -> list[str]:
    if variants["correlation"].isna().all():
        return [f"{name} could not be compared with itself less any one marker. {variants['note'].iloc[0]}".strip()]
    most = variants.loc[variants["mean_absolute_change"].idxmax()]
    return [
        f"{name} moves most without {most['left_out']}: scores change by "
        f"{amount(most['mean_absolute_change'], most['unit'])} on average and correlate at "
        f"{number(most['correlation'], 2)} with the whole score beyond age, and {most['changed_quartile']:.0%} of "
        "people change quartile."
    ]


def _direction(row: pd.Series) -> int:
    """1 if a higher score clearly goes with more events, −1 if with fewer, and otherwise 0."""
    if row["hr_per_residual_sd_low"] > 1:
        return 1
    return -1 if row["hr_per_residual_sd_high"] < 1 else 0


def _markers_that_decide(whole: pd.Series, variants: pd.DataFrame) -> list[str]:
    """The markers without which a clear association is no longer clear."""
    if not _direction(whole):
        return []
    return [row["left_out"] for _, row in variants.iterrows() if _direction(row) != _direction(whole)]


def _ratio_without(row: pd.Series) -> str:
    return f"{row['hr_per_residual_sd']:.2f} without {row['left_out']}"


def _on_outcome(whole: pd.Series, variants: pd.DataFrame, lost: list[str], event: str) -> list[str]:
    ranked = variants.sort_values("hr_per_residual_sd")
    sentences = [
        f"Its hazard ratio for {event} is {in_sentence(whole, 'hr_per_residual_sd', 2)} per SD of the residual, and "
        f"runs from {_ratio_without(ranked.iloc[0])} to {_ratio_without(ranked.iloc[-1])}."
    ]
    if lost:
        sentences.append(f"The association is no longer clear without {listed(lost, 'or')}.")
    elif _direction(whole):
        sentences.append("The association stays clear whichever marker is left out.")
    elif pd.notna(whole["hr_per_residual_sd_low"]):
        sentences.append("Even with every marker, the association is not clear.")
    return sentences


def _methods(result: SensitivityResult) -> list[str]:
    sentences = _what_leaving_out_means(result)
    if result.has_outcome:
        sentences += [cox_sentence(result.adjustment, result.event), CAPPING, *design_sentences(result.roles)]
    return sentences
