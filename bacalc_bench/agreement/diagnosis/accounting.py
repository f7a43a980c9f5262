"""From a recipe's scores to the column, cause by cause: each term that still differs, then any curve and limits."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from bacalc_bench.agreement.diagnosis.case import Case, Explanation
from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.conventions import Recipe
from bacalc_bench.agreement.diagnosis.known_options import ROUTE
from bacalc_bench.agreement.diagnosis.naming.coefficients import Coefficients
from bacalc_bench.agreement.diagnosis.naming.kdm import OTHER_LINES, kdm_steps
from bacalc_bench.agreement.diagnosis.naming.knowledge import Step
from bacalc_bench.agreement.diagnosis.naming.terms import Naming, name_differences
from bacalc_bench.agreement.diagnosis.naming.wording import figure
from bacalc_bench.agreement.diagnosis.parts import (
    Part,
    change_between,
    corrected,
    label_of,
    measurements,
    pairs_of_groups,
    with_typical_values,
)
from bacalc_bench.agreement.diagnosis.reading.outer import Limits
from bacalc_bench.agreement.diagnosis.reading.reader import Reading
from bacalc_bench.agreement.diagnosis.recovered import RecoveredFormula, SideBySide
from bacalc_bench.agreement.differences import differs
from bacalc_bench.methods.formula import AGE, Formula
from bacalc_bench.methods.kdm_fit import KDMFit
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.words import listed

THROUGH_RISK = Cause(ROUTE["risk"].id, ROUTE["risk"].text, ROUTE["linear"].instruction)
AGE_ALONE = Cause("no-markers", "No marker is used: the column follows from age alone.", "Check which column it is.")


@dataclass
class _Effect:
    """How much one cause changes each score, and in which groups it was found."""

    change: Floats
    groups: list[str | None]


def account_for(case: Case, reading: Reading, recipe: Recipe, parts: list[Part], causes: list[Cause]) -> Explanation:
    """`causes` are those of the recipe."""
    scores = case.variants.scores(recipe)
    assert scores is not None, "Only a recipe that runs is compared."
    everyone = np.arange(len(scores))
    age = reading.columns[AGE]
    namings = [_naming(case, recipe, part) for part in parts]
    formulas = [naming.formula for naming in namings]

    # What is left within the user's tolerance needs no cause.
    if not case.target.closeness(reading.finished(scores, age)).matches:
        has_steps = any(naming.steps for naming in namings)
        columns = measurements(case, reading, recipe, everyone) if has_steps else reading.columns
        causes = causes + _causes_of_steps(case, reading, scores, columns, parts, namings)
        scores = corrected(case, scores, columns, everyone, list(zip(parts, formulas, strict=True)))

    scale = namings[0].scale if namings else 1.0
    scores, around = _finished(case, reading, scores, scale)
    scores, causes = _by_route(case, scores, scale, [*causes, *around])
    slack = case.target.allowed
    if reading.is_exact:
        # Coefficients that rounding hides are taken for the reference's, which can double a residual.
        slack = 2 * reading.slack + case.target.tolerance
    formula = _side_by_side(case, reading, parts, formulas, around) if case.formulas and parts else None
    return Explanation(causes, scores, slack, reading.is_exact, formula)


def _naming(case: Case, recipe: Recipe, part: Part) -> Naming:
    if not part.estimate.has_markers:
        unused = [replace(term, coefficient=0.0) for term in part.estimate.formula.terms if term.marker != AGE]
        formula = part.estimate.given(unused).formula
        return Naming([Step(AGE_ALONE, formula)], formula, scale=1.0)
    steps = _steps_within_kdm(case, recipe, part)
    expected = steps[-1].formula if steps else part.expected
    rest = name_differences(part.estimate, expected, case.inputs, case.knowledge)
    if any(step.cause.id == "other-weight" for step in steps):
        rest = rest._replace(steps=[_as_other_lines(step) for step in rest.steps])
    return rest._replace(steps=[*steps, *rest.steps])


def _steps_within_kdm(case: Case, recipe: Recipe, part: Part) -> list[Step]:
    fitted = case.variants.fitted(recipe)
    assert fitted is not None, "Only a recipe that runs is compared."
    fit = fitted.model.fits_.get(part.fitted_group)
    coefficients = Coefficients(part.estimate, part.expected, case.inputs, case.knowledge)
    if not isinstance(fit, KDMFit) or coefficients.mostly_fit():
        return []
    return kdm_steps(coefficients, part.expected, fit, fitted.sample.names)


def _as_other_lines(step: Step) -> Step:
    """What other weights leave of a KDM's scale and constant comes from its lines."""
    return step._replace(cause=OTHER_LINES) if step.cause.id in ("rescaled", "other-constant") else step


def _causes_of_steps(
    case: Case,
    reading: Reading,
    scores: Floats,
    columns: Mapping[str, Floats],
    parts: list[Part],
    namings: list[Naming],
) -> list[Cause]:
    """One cause may take several steps, and be found in several groups."""
    effects: dict[Cause, _Effect] = {}
    for part, naming in zip(parts, namings, strict=True):
        own = with_typical_values({name: values[part.members] for name, values in columns.items()}, part)
        before = part.expected
        for cause, after in naming.steps:
            # Groups that have the same fault give the same words, though their fitted numbers differ in the last place.
            same = next((other for other in effects if other.text == cause.text), cause)
            effect = effects.setdefault(same, _Effect(np.zeros(len(scores)), []))
            with np.errstate(invalid="ignore"):
                effect.change[part.members] += change_between(before, after, own)
            effect.groups.append(label_of(part.own_group, part.fitted_group))
            before = after

    causes = []
    by_group = np.zeros(len(scores))
    for cause, effect in effects.items():
        groups = list(dict.fromkeys(effect.groups))
        if len(groups) < len(parts):
            cause = replace(cause, text=f"In the group {listed(map(str, groups))}: {cause.text}")
            by_group += np.nan_to_num(effect.change, posinf=0, neginf=0)
        with np.errstate(invalid="ignore"):
            # A floor under a logarithm gives a score to those who had none.
            changed = np.where(np.isinf(effect.change), case.target.column, scores + effect.change)
        causes.append(case.measured(cause, changed, scores))
    by = reading.idea.by
    if by and not case.can_refit and by_group.any():
        name = "by-sex-fit" if case.is_sex(by) else "by-group-fit"
        cause = Cause(name, f"Each group of '{by}' has a formula of its own.", "Use the reference's for everyone.")
        causes.append(case.measured(cause, scores + by_group, scores))
    return causes


def _finished(case: Case, reading: Reading, scores: Floats, scale: float) -> tuple[Floats, list[Cause]]:
    """The scores after the curve and the limits, and those as causes."""
    age = reading.columns[AGE]
    causes = []
    curve = reading.idea.curve
    if curve:
        curved = curve.apply(scores, age)
        causes.append(case.measured(curve.cause, curved, scores))
        scores = curved
    for limits in reading.limits:
        for cause, some in _causes_of_limits(case, limits, scale):
            held = some.apply(scores, age)
            causes.append(case.measured(cause, held, scores))
            scores = held
    return scores, causes


def _causes_of_limits(case: Case, limits: Limits, scale: float) -> list[tuple[Cause, Limits]]:
    causes = []
    if not limits.of_acceleration:
        known_cap = case.cause_of_cap(limits.high, scale)
        if known_cap:
            causes.append((known_cap, replace(limits, low=-np.inf)))
            limits = replace(limits, high=np.inf)
    sides = {"below": limits.low, "above": limits.high}
    ends = [f"{side} {figure(end)}" for side, end in sides.items() if np.isfinite(end)]
    if ends:
        what = "acceleration" if limits.of_acceleration else "score"
        text = f"The {what} is clipped: it is never {' or '.join(ends)}."
        causes.append((Cause(f"{what}-clipped", text, "Remove the limits."), limits))
    return causes


def _by_route(case: Case, scores: Floats, scale: float, causes: list[Cause]) -> tuple[Floats, list[Cause]]:
    """Let the scores go through the risk, if the column's highest values show that it does."""
    column = case.target.column
    through_risk = case.knowledge.through_risk(scores, column, scale)
    if through_risk is None:
        return scores, causes
    allowed = 2 * case.target.allowed
    gain = differs(scores, column, allowed).sum() - differs(through_risk, column, allowed).sum()
    others = [cause for cause in causes if cause.id != ROUTE["linear"].id]
    if len(others) < len(causes):
        # The reference goes through the risk itself.
        return (through_risk, others) if gain >= 0 else (scores, causes)
    if gain > 0:
        return through_risk, [*causes, case.measured(THROUGH_RISK, through_risk, scores)]
    return scores, causes


def _side_by_side(
    case: Case, reading: Reading, parts: list[Part], formulas: list[Formula], around: list[Cause]
) -> RecoveredFormula:
    found = {}
    for part, formula in zip(parts, formulas, strict=True):
        intercept, slope = part.taken_off
        age = formula.by_marker[AGE]
        stored = formula.with_term(replace(age, coefficient=age.coefficient - slope))
        found[part.own_group] = replace(stored, intercept=formula.intercept - intercept)
    sides = []
    for own_group, fitted_group, _ in pairs_of_groups(reading, case.reference.sample.group_masks()):
        if own_group in found and fitted_group in case.formulas:
            label = label_of(own_group, fitted_group)
            sides.append(SideBySide(label, found[own_group], case.formulas[fitted_group]))
    by = reading.idea.by or case.model.by
    return RecoveredFormula(sides, case.inputs, by, [cause.text for cause in around])
