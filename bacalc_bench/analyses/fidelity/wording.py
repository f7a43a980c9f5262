"""What matches BioAge, and what differs, in the report."""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from bacalc_bench.agreement.diagnosis.recovered import RecoveredFormula
from bacalc_bench.analyses.fidelity.computation import Comparison, FidelityResult
from bacalc_bench.methods.entries import BUILT_IN
from bacalc_bench.report.formats import Column
from bacalc_bench.report.names import (
    display_name,
    naming_of,
)
from bacalc_bench.report.section import Section, Table, Verdict, with_headline
from bacalc_bench.scoring.scores import Score
from bacalc_bench.support.words import briefly_listed, counted

QUESTION = "What matches BioAge, and what differs"
HEADING = "What matches BioAge, and what differs?"
RANK = 10
# Where BioAge did not run, the reference is the plain method.
OF_VARIANTS = "Do the variants of one method match?"
RANK_OF_VARIANTS = 46
PLAIN_METHODS = "their plain methods"
REFERENCE = Column(format="method")
CAUSE_COLUMNS = {"text": Column("Cause"), "remedy": Column("What to change"), "rows": Column("People changed")}
# A cause's sentence says these already.
CAUSE_DETAILS = ["marker", "value", "is_rounding"]
FORMULA_COLUMNS = {"coefficient": Column("Coefficient", "precise"), "expected": Column("The reference's", "precise")}
DEPENDENCE_COLUMNS = {"slope_per_sd": Column("Slope per SD"), "explained": Column("Variance explained", 3)}


def section(result: FidelityResult) -> Section:
    tables = [
        Table(
            "fidelity",
            pd.DataFrame([_row(one) for one in result.comparisons]),
            "Each variant against its reference",
            "The reference is BioAge where it ran, and otherwise the plain method. Differences are in years (for HD, "
            "in SD).",
            columns={"reference": REFERENCE, "scored_by_one": Column("Scored by one only")},
            share_rows=False,
        ),
        Table(
            "diagnosis",
            pd.DataFrame([row for one in result.comparisons for row in _causes(one)]),
            "Why they differ",
            "The causes reproduce the variant from its reference, to within the remainder. Years are the mean "
            "absolute change that each cause makes.",
            columns={**CAUSE_COLUMNS, "reference": REFERENCE},
            hide=[*CAUSE_DETAILS, "remedy", "id"],
            share_rows=False,
        ),
    ]
    for number, one in enumerate(result.comparisons, start=1):
        # Our own presets are what their names say, so only a user's formula needs showing.
        if one.diagnosis and one.variant.setup.entry not in BUILT_IN:
            tables.append(formula_table(f"formula_{number}", one.diagnosis.formula, whose=display_name(one.variant)))
        if one.diagnosis:
            dependence = one.diagnosis.dependence.assign(**_names(one))
            title = "What an unexplained difference goes with"
            columns = {**DEPENDENCE_COLUMNS, "reference": REFERENCE}
            tables.append(Table(f"remainder_{number}", dependence, title, columns=columns, share_rows=False))
    with_bioage = [one for one in result.comparisons if one.reference.origin]
    with_plain = [one for one in result.comparisons if not one.reference.origin]
    verdicts = [
        *with_headline(_verdicts(with_bioage, QUESTION, RANK, HEADING), _headline(with_bioage)),
        *with_headline(_verdicts(with_plain, OF_VARIANTS, RANK_OF_VARIANTS), _headline(with_plain)),
    ]
    return Section("Fidelity", tables, verdicts, rank=RANK if with_bioage else RANK_OF_VARIANTS)


def _verdicts(comparisons: list[Comparison], question: str, rank: int, heading: str = "") -> list[Verdict]:
    """The matches first, and then the differences."""
    matching = [_matches(one) for one in comparisons if one.matches]
    differing = [_differs(one) for one in comparisons if not one.matches]
    return [replace(verdict, question=question, rank=rank, heading=heading) for verdict in matching + differing]


def _headline(comparisons: list[Comparison]) -> str:
    """Which variants match their references, and by how much the others differ."""
    matching = [one for one in comparisons if one.matches and one.n]
    differing = [one for one in comparisons if not one.matches]
    sentences = []
    if matching:
        verb = "matches" if len(matching) == 1 else "match"
        sentences.append(f"{_variants(matching)} {verb} {_references(matching)}.")
    if not differing:
        return " ".join(sentences)
    references = _references(differing)
    if matching and references == _references(matching) != PLAIN_METHODS:
        references = "it"
    if len(differing) == 1:
        sentences.append(f"{_variants(differing)} differs from {references} {_by_how_much(differing[0])}.")
    else:
        sentences.append(f"{_variants(differing)} differ from {references}.")
    return " ".join(sentences)


def _by_how_much(one: Comparison) -> str:
    if one.largest_difference <= one.tolerance:
        return "only in who gets a score"
    return f"by {one.mae:.2g} {one.variant.unit} on average"


def _variants(comparisons: list[Comparison]) -> str:
    return briefly_listed([display_name(one.variant) for one in comparisons])


def _references(comparisons: list[Comparison]) -> str:
    if comparisons[0].reference.origin:
        return "the R package BioAge"
    references = {display_name(one.reference) for one in comparisons}
    return references.pop() if len(references) == 1 else PLAIN_METHODS


def formula_table(name: str, formula: RecoveredFormula | None, whose: str = "the column") -> Table:
    """It is empty where no formula could be read back."""
    if formula is None:
        return Table(name, pd.DataFrame())
    note = " ".join(["Coefficients are in years for each unit.", *formula.around])
    title = f"The formula of {whose}, beside the reference's"
    return Table(name, formula.table(), title, note, columns=FORMULA_COLUMNS)


def full_name(score: Score) -> str:
    """A method's name, which for BioAge says whether it ran live."""
    naming = naming_of(score)
    if score.origin and naming:
        return f"{naming.short} ({naming.variant}, {score.origin.source})"
    return display_name(score)


def _names(one: Comparison) -> dict[str, str]:
    return {"method": one.variant.name, "reference": one.reference.name}


def _row(one: Comparison) -> dict[str, object]:
    return {
        **_names(one),
        "matches": one.matches,
        "n": one.n,
        "differing": one.differing,
        "scored_by_one": one.scored_by_one,
        "mae": one.mae,
        "largest_difference": one.largest_difference,
        "tolerance": one.tolerance,
    }


def _causes(one: Comparison) -> list[dict[str, object]]:
    if one.diagnosis is None:
        return []
    return [{**_names(one), **asdict(cause), "remainder": one.diagnosis.remainder} for cause in one.diagnosis.causes]


def _matches(one: Comparison) -> Verdict:
    if one.n == 0:
        names = f"{display_name(one.variant)} nor {full_name(one.reference)}"
        text = f"Neither {names} gives a score, so nothing was compared."
        return Verdict(QUESTION, text, "plain", RANK)
    compared = f"all {_counted(one.n, one.variant)}"
    unscored = len(one.variant.values) - one.n
    if unscored:
        compared = f"the {_counted(one.n, one.variant)} that both score (neither scores the other {unscored:,})"
    sentences = [
        f"{display_name(one.variant)} matches {full_name(one.reference)} for {compared}: the largest difference "
        f"is {one.largest_difference:.1g} {one.variant.unit}.",
        _about_gaps(one),
    ]
    if one.variant.model.by and one.variant.model.trained:
        sentences.append(f"The fits compared are those within each group of '{one.variant.model.by}'.")
    return Verdict(QUESTION, " ".join(sentences), "good", RANK)


def _counted(rows: int, score: Score) -> str:
    """A number of rows, which are people unless an ID is repeated."""
    persons = score.cohort.persons
    if persons.max() + 1 < len(persons):
        return counted(rows, "row")
    return counted(rows, "person", "people")


def _about_gaps(one: Comparison) -> str:
    """What a match shows of missing values."""
    if _rests_on_imputation(one.variant) or _rests_on_imputation(one.reference):
        if not np.array_equal(one.variant.sample.x, one.reference.sample.x, equal_nan=True):
            return "Missing values were imputed first."
        if one.reference.origin:
            return "Both were given the same imputed matrix; BioAge left alone treats gaps otherwise."
        return "Both were given the same imputed matrix."
    scored = ~np.isnan(one.variant.values)
    if one.variant.sample.gaps[scored].any():
        return "Missing values were not imputed."
    return "Only complete rows were compared."


def _rests_on_imputation(score: Score) -> bool:
    """Whether an imputed value entered someone's score, or the fit on other people."""
    trained_on_others = score.model.trained and score.training is not score.sample
    return bool(score.imputed.any()) or (trained_on_others and score.training.imputed is not None)


def _differs(one: Comparison) -> Verdict:
    unit = one.variant.unit
    text = (
        f"{display_name(one.variant)} differs from {full_name(one.reference)} by {one.mae:.3g} {unit} on average, "
        f"and by up to {one.largest_difference:.3g}."
    )
    if one.scored_by_one:
        text += f" Only one of the two scores {_counted(one.scored_by_one, one.variant)}."
    if one.diagnosis:
        text = "\n".join([text, *one.diagnosis.sentences(unit)])
    # A plain method differs from BioAge on purpose.
    return Verdict(QUESTION, text, "plain" if one.variant.setup.entry.is_plain else "bad", RANK)
