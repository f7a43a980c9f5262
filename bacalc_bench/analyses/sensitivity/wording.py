"""The sensitivity to each marker in the report."""

from collections import defaultdict

import pandas as pd

from bacalc_bench.analyses.amounts import amount
from bacalc_bench.analyses.in_sample import in_sample_sentences
from bacalc_bench.analyses.sensitivity import figures
from bacalc_bench.analyses.sensitivity.computation import NOTHING, SensitivityResult
from bacalc_bench.analyses.survival.sentences import (
    CAPPING,
    MOST_IN_A_HEADLINE,
    cox_sentence,
    design_sentences,
    event_columns,
)
from bacalc_bench.report.formats import Column, in_sentence, number
from bacalc_bench.report.identical import SharedRow
from bacalc_bench.report.names import (
    display_name,
    display_names,
    marker_in_sentence,
)
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict, with_headline
from bacalc_bench.support.words import briefly_listed, listed

TITLE = "Leaving out each marker"
QUESTION = "Does one marker decide it?"
RANK = 58
SCORE_COLUMNS = {
    "left_out": Column(format="marker"),
    "mean_absolute_change": Column(format=2),
    "correlation": Column("r beyond age", 3),
    "changed_quartile": Column("In another quartile", "share"),
}
OUTCOME_COLUMNS = {
    "left_out": Column(format="marker"),
    "followed": Column("n", 0),
    "hr_per_residual_sd": Column("HR per residual SD", 3),
    "c_change": Column("Change in C", 4),
}


def section(result: SensitivityResult) -> Section:
    names_by_reason = defaultdict(list)
    for name, reason in result.failures.items():
        names_by_reason[reason].append(display_name(result.methods[name]))
    notes = [f"No marker can be left out of {listed(names, 'or')}: {why}" for why, names in names_by_reason.items()]
    if result.table.empty:
        return Section(TITLE, notes=notes)
    return Section(
        TITLE,
        _blocks(result),
        with_headline([_verdict(method, result) for method in result.rows], _headline(result)),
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
    refitted = display_names(result.methods, [name for name in result.by_method if name not in result.held_fixed])
    held_fixed = display_names(result.methods, result.held_fixed)
    sentences = []
    if refitted:
        sentences.append(f"Each marker was left out of {listed(refitted)} in turn, by fitting the method without it.")
    if held_fixed:
        sentences.append(
            f"A marker was left out of {listed(held_fixed)} by holding it at its median for everyone, with the "
            "other coefficients as published."
        )
    return sentences


def _in_words(rows: pd.DataFrame) -> pd.DataFrame:
    """A method's rows, with each marker as a sentence names it."""
    return rows.assign(left_out=rows["left_out"].map(marker_in_sentence))


def _headline(result: SensitivityResult) -> str:
    """The markers that decide an association, if any does; and the one that moves people most."""
    sentences = []
    by_method = result.by_method
    for method in result.rows:
        rows = _in_words(by_method[method.name])
        lost = _markers_that_decide(rows.iloc[0], rows.iloc[1:].dropna(subset="c_index")) if result.has_outcome else []
        if lost:
            name = display_name(method.score)
            sentences.append(f"{name} no longer clearly predicts {result.event} without {briefly_listed(lost, 'or')}.")
    if len(sentences) > MOST_IN_A_HEADLINE:
        sentences = [f"{len(sentences)} scores no longer clearly predict {result.event} without one of their markers."]
    if result.has_outcome and not sentences:
        sentences.append(_on_no_loss(result))
    moved = _in_words(result.table).dropna(subset="changed_quartile")
    if len(moved):
        most = moved.loc[moved["changed_quartile"].round(10).idxmax()]
        sentences.append(
            f"Leaving {most['left_out']} out of {display_name(result.methods[most['method']])} moves the most people: "
            f"{most['changed_quartile']:.0%} change quartile."
        )
    return " ".join(sentences)


def _on_no_loss(result: SensitivityResult) -> str:
    """That no association is lost says something only if there is one to lose."""
    if any(_direction(rows.iloc[0]) for rows in result.by_method.values()):
        return f"No score loses a clear association with {result.event} when one marker is left out."
    return f"Even with every marker, no score is clearly associated with {result.event}."


def _verdict(method: SharedRow, result: SensitivityResult) -> Verdict:
    rows = _in_words(result.by_method[method.name])
    whole = rows.iloc[0]
    variants = rows.iloc[1:]
    sentences = _on_scores(method.in_sentence, variants)
    lost: list[str] = []
    if result.has_outcome and pd.notna(whole["c_index"]) and variants["c_index"].notna().any():
        fitted = variants.dropna(subset="c_index")
        lost = _markers_that_decide(whole, fitted)
        sentences += _on_outcome(whole, fitted, lost, result.event)
        own_count = {clock: count for clock, count in result.in_sample.items() if clock == method.name}
        sentences += in_sample_sentences(own_count, result.methods)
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
