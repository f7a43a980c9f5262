"""What matches BioAge, and what differs, in the report."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from bacalc_bench.agreement.diagnosis.recovered import RecoveredFormula
from bacalc_bench.analyses.fidelity.computation import Comparison, FidelityResult
from bacalc_bench.methods.entries import BUILT_IN
from bacalc_bench.report.formats import Column
from bacalc_bench.report.section import Section, Table, Verdict
from bacalc_bench.scoring.scores import Score
from bacalc_bench.support.words import counted

QUESTION = "What matches BioAge, and what differs"
RANK = 10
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
            columns={"scored_by_one": Column("Scored by one only")},
        ),
        Table(
            "diagnosis",
            pd.DataFrame([row for one in result.comparisons for row in _causes(one)]),
            "Why they differ",
            "The causes reproduce the variant from its reference, to within the remainder. Years are the mean "
            "absolute change that each cause makes.",
            columns=CAUSE_COLUMNS,
            hide=[*CAUSE_DETAILS, "remedy"],
        ),
    ]
    for number, one in enumerate(result.comparisons, start=1):
        # Our own presets are what their names say, so only a user's formula needs showing.
        if one.diagnosis and one.variant.setup.entry not in BUILT_IN:
            tables.append(formula_table(f"formula_{number}", one.diagnosis.formula, whose=one.variant.name))
        if one.diagnosis:
            dependence = one.diagnosis.dependence.assign(**_names(one))
            title = "What an unexplained difference goes with"
            tables.append(Table(f"remainder_{number}", dependence, title, columns=DEPENDENCE_COLUMNS))
    matching = [_matches(one) for one in result.comparisons if one.matches]
    differing = [_differs(one) for one in result.comparisons if not one.matches]
    return Section("Fidelity", tables, matching + differing, rank=RANK)


def formula_table(name: str, formula: RecoveredFormula | None, whose: str = "the column") -> Table:
    """It is empty where no formula could be read back."""
    if formula is None:
        return Table(name, pd.DataFrame())
    note = " ".join(["Coefficients are in years for each unit.", *formula.around])
    title = f"The formula of {whose}, beside the reference's"
    return Table(name, formula.table(), title, note, columns=FORMULA_COLUMNS)


def full_name(score: Score) -> str:
    """A method's name, which for BioAge says whether it ran live."""
    return f"BioAge ({score.name}, {score.origin.source})" if score.origin else score.name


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
        text = f"Neither {one.variant.name} nor {full_name(one.reference)} gives a score, so nothing was compared."
        return Verdict(QUESTION, text, "plain", RANK)
    compared = f"all {_counted(one.n, one.variant)}"
    unscored = len(one.variant.values) - one.n
    if unscored:
        compared = f"the {_counted(one.n, one.variant)} that both score (neither scores the other {unscored:,})"
    sentences = [
        f"{one.variant.name} matches {full_name(one.reference)} for {compared}: the largest difference is "
        f"{one.largest_difference:.1g} {one.variant.unit}.",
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
        f"{one.variant.name} differs from {full_name(one.reference)} by {one.mae:.3g} {unit} on average, and by up to "
        f"{one.largest_difference:.3g}."
    )
    if one.scored_by_one:
        text += f" Only one of the two scores {_counted(one.scored_by_one, one.variant)}."
    if one.diagnosis:
        text = "\n".join([text, *one.diagnosis.sentences(unit)])
    # A plain method differs from BioAge on purpose.
    return Verdict(QUESTION, text, "plain" if one.variant.setup.entry.is_plain else "bad", RANK)
