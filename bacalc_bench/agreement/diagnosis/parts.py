"""A column's formula paired with that of the method under some recipe, for each group that has its own pair."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from bacalc_bench.agreement.diagnosis.case import Case
from bacalc_bench.agreement.diagnosis.conventions import Recipe
from bacalc_bench.agreement.diagnosis.reading.estimate import Estimate
from bacalc_bench.agreement.diagnosis.reading.least_squares import Rows, least_squares
from bacalc_bench.agreement.diagnosis.reading.reader import Reading
from bacalc_bench.agreement.diagnosis.variants import AFTERWARDS
from bacalc_bench.data.sample import EVERYONE
from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.support.arrays import Floats, Integers, Mask, straight_line

ROWS_FOR_A_FORMULA = 300


@dataclass(frozen=True)
class Part:
    """The people who are in the column's group `own_group` and the method's group `fitted_group`.

    Both formulas give an age. If the column holds that minus a line on age, the line is `taken_off`.
    """

    own_group: str
    fitted_group: str
    members: Mask
    estimate: Estimate
    expected: Formula
    taken_off: tuple[float, float] = (0.0, 0.0)


def label_of(own_group: str, fitted_group: str) -> str | None:
    """What a part is called, or None if it is everyone."""
    groups = dict.fromkeys(group for group in (own_group, fitted_group) if group != EVERYONE)
    return ", ".join(groups) if groups else None


def pairs_of_groups(reading: Reading, fitted_groups: Mapping[str, Mask]) -> Iterator[tuple[str, str, Mask]]:
    for own_group, own_members in reading.members.items():
        for fitted_group, fitted_members in fitted_groups.items():
            members = own_members & fitted_members
            if (members & reading.matched).any():
                yield own_group, fitted_group, members


def parts_of(case: Case, reading: Reading, recipe: Recipe) -> list[Part]:
    """A variant's formula is read from its scores too, which serves for any recipe since its shapes are known."""
    fitted = case.variants.fitted(recipe)
    scores = case.variants.scores(recipe - AFTERWARDS)
    assert fitted is not None and scores is not None, "Only a recipe that runs is compared."
    taken_off = _line_taken_off(case, recipe, scores)
    shapes = {term.marker: term for term in reading.idea.expected.terms if term.coefficient}
    for convention in recipe:
        if convention.shape:
            shapes[convention.shape.marker] = convention.shape
    dropped = {convention.marker for convention in recipe if convention.marker and not convention.change}

    parts = []
    for own_group, fitted_group, members in pairs_of_groups(reading, fitted.sample.group_masks()):
        estimate = reading.estimates[own_group].plus_line(*taken_off)
        known = [term for term in estimate.formula.terms if not estimate.margins[term.marker]]
        free = [term for name, term in shapes.items() if name not in dropped and estimate.margins[name]]
        some = spread(np.flatnonzero(members & reading.matched & np.isfinite(scores)), ROWS_FOR_A_FORMULA)
        columns = {name: values[some] for name, values in reading.columns.items()}
        fit = least_squares(Rows(scores[some], np.ones(len(some)), columns).without(known), free)
        if fit is not None and not fit.projection.is_singular:
            nothing = Formula(0.0, tuple(replace(term, coefficient=0.0) for term in shapes.values()))
            terms = nothing.by_marker | {term.marker: term for term in (*known, *_without_dust(fit.formula, columns))}
            formula = Formula(fit.formula.intercept, tuple(terms.values()))
            parts.append(Part(own_group, fitted_group, members, estimate, formula, taken_off))
    return parts


def _without_dust(formula: Formula, columns: Mapping[str, Floats]) -> Iterator[Term]:
    """A term that the variant lacks comes back as a few units in the last place."""
    for term in formula.terms:
        is_dust = np.abs(term.coefficient * term.shaped(columns[term.marker])).max() < 1e-9
        yield replace(term, coefficient=0.0) if is_dust else term


def _line_taken_off(case: Case, recipe: Recipe, scores: Floats) -> tuple[float, float]:
    stored = case.variants.scores(recipe)
    if stored is None or not recipe & AFTERWARDS:
        return 0.0, 0.0
    known = np.isfinite(stored)
    return straight_line(case.variants.sample.age[known], (scores - stored)[known])


def spread(rows: Integers, most: int) -> Integers:
    """Up to about `most` of the rows, evenly spaced."""
    return rows[:: max(1, len(rows) // most)]


def measurements(case: Case, reading: Reading, recipe: Recipe, rows: Integers) -> dict[str, Floats]:
    """The formula's inputs for some rows, imputed as the recipe says. Those who are left out keep their gaps."""
    columns = {name: values[rows] for name, values in reading.columns.items()}
    fitted = case.variants.fitted(recipe)
    if fitted is None or fitted.sample is case.variants.sample or not case.formulas:
        return columns
    sample = fitted.sample.take(rows)
    left_out = False if sample.left_out is None else sample.left_out
    edited = [convention.marker for convention in recipe]
    for name, values in zip(sample.names, sample.x.T, strict=True):
        if name not in edited:
            columns[name] = np.where(left_out, columns[name], case.inputs[name].measured(values))
    return columns


def with_typical_values(columns: Mapping[str, Floats], part: Part) -> dict[str, Floats]:
    """A method that leaves a missing marker out treats it much as an average one."""
    filled = {}
    for name, values in columns.items():
        missing = np.isnan(values)
        filled[name] = np.where(missing, part.estimate.rows.columns[name].mean(), values) if missing.any() else values
    return filled | {AGE: columns[AGE]}


def change_between(before: Formula, after: Formula, columns: Mapping[str, Floats]) -> Floats:
    """How much each score changes. Only the terms that differ are computed."""
    old = [replace(term, coefficient=-term.coefficient) for term in before.terms if term not in after.terms]
    new = [term for term in after.terms if term not in before.terms]
    return Formula(after.intercept - before.intercept, (*old, *new)).scores(columns)


def corrected(
    case: Case, scores: Floats, columns: Mapping[str, Floats], rows: Integers, formulas: list[tuple[Part, Formula]]
) -> Floats:
    """A variant's `scores` of some rows, as they would be if each part had another formula."""
    result = scores.copy()
    has_value = np.isfinite(case.target.column[rows])
    for part, formula in formulas:
        members = part.members[rows]
        own = columns if members.all() else {name: values[members] for name, values in columns.items()}
        with np.errstate(invalid="ignore"):
            moved = scores[members] + change_between(part.expected, formula, with_typical_values(own, part))
        # The other formula may score someone whom the method cannot, as with a floor under a CRP of 0.
        is_new = ~np.isfinite(moved) & has_value[members]
        if is_new.any():
            intercept, slope = part.taken_off
            new = {name: values[is_new] for name, values in own.items()}
            moved[is_new] = formula.scores(new) - intercept - slope * new[AGE]
        result[members] = np.where(np.isnan(moved), scores[members], moved)
    return result
