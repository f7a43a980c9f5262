"""From the reference's formula to the column's, one cause at a time: the scale, each term, and the constant."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.inputs import Inputs
from bacalc_bench.agreement.diagnosis.naming import wording
from bacalc_bench.agreement.diagnosis.naming.coefficients import NEARLY, NEGLIGIBLE, UNCHANGED, Account, Coefficients
from bacalc_bench.agreement.diagnosis.naming.knowledge import Knowledge, Known, Step
from bacalc_bench.agreement.diagnosis.naming.wording import figure, told_apart
from bacalc_bench.agreement.diagnosis.reading.estimate import INTERCEPT, Estimate
from bacalc_bench.agreement.diagnosis.reading.shapes import plain
from bacalc_bench.methods.formula import AGE, Formula, Term

# The known constants lie a few thousandths of a year apart, so the intercept must be surer than that to name one.
SURE_INTERCEPT = 0.001
# Rounded constants shift the scores by less than this, in years.
SLIGHT_SHIFT = 0.05
# A factor on all terms is a divisor if that leaves less than this share of its shift of the intercept.
ABOUT_THE_PIVOT = 0.1
# With more, some set of wrong units would give any constant by chance.
MOST_LOGARITHMS = 5
NO_SHIFT = Known(0.0, None)


class Naming(NamedTuple):
    """The steps to the column's `formula`, and the factor that all of its coefficients share."""

    steps: list[Step]
    formula: Formula
    scale: float


class _Change(NamedTuple):
    """A cause that puts one term in place of another, or that shifts the scores, or both."""

    cause: Cause
    term: Term | None
    shift: float = 0.0


def name_differences(estimate: Estimate, expected: Formula, inputs: Inputs, knowledge: Knowledge) -> Naming:
    """Account for every difference that the column can show. One with no known name is described."""
    return _Namer(estimate, expected, inputs, knowledge).naming()


class _Namer:
    def __init__(self, estimate: Estimate, expected: Formula, inputs: Inputs, knowledge: Knowledge) -> None:
        self.expected = expected
        self.inputs = inputs
        self.knowledge = knowledge
        self.coefficients = Coefficients(estimate, expected, inputs, knowledge)
        self.scale = self.coefficients.common_scale()
        self.are_as_printed = self.coefficients.are_as_printed(self.scale.value)
        self.accounts = {
            marker: self.coefficients.account(marker, self.scale.value, self.are_as_printed)
            for marker in self.coefficients.expected
        }
        self.estimate = self._given_accounts(estimate)
        self._tell_units_by_the_constant(estimate)

    def _given_accounts(self, estimate: Estimate) -> Estimate:
        return estimate.given([term for term in map(self._predicted, estimate.formula.terms) if term])

    def _tell_units_by_the_constant(self, estimate: Estimate) -> None:
        """A coefficient that a unit has made tiny may pass for zero. Only the unit leaves the constant as it is."""
        for marker, account in self.accounts.items():
            if account.is_whole or not self.coefficients.is_zero(marker):
                continue
            for unit in self.coefficients.possible_units(marker, self.scale.value):
                self.accounts[marker] = Account([unit], is_whole=True)
                trial = self._given_accounts(estimate)
                left = abs(trial.formula.intercept - self._scaled.intercept)
                if left <= trial.margins[INTERCEPT] + SLIGHT_SHIFT < abs(self._constant) / 2:
                    self.estimate = trial
                    break
                self.accounts[marker] = account

    @property
    def _scaled(self) -> Formula:
        """The reference's formula under the common scale."""
        scale = self.scale.value
        pivot = self.knowledge.pivot or 0.0
        terms = tuple(replace(term, coefficient=term.coefficient * scale) for term in self.expected.terms)
        return Formula(pivot + scale * (self.expected.intercept - pivot), terms)

    @property
    def _constant(self) -> float:
        return self.estimate.formula.intercept - self._scaled.intercept

    def _predicted(self, found: Term) -> Term | None:
        """The term with the coefficient that known causes give it, if they do."""
        account = self.accounts.get(found.marker)
        if account and account.is_whole:
            factor = self.scale.value * np.prod([known.value for known in account.factors])
            return replace(found, coefficient=float(self.coefficients.expected[found.marker].coefficient * factor))
        return replace(found, coefficient=0.0) if self.coefficients.is_zero(found.marker) else None

    def naming(self) -> Naming:
        scale = self.scale.value
        scaled = self._scaled

        ways = [self._changes_of_terms(scaled, as_published) for as_published in (True, False)]
        changes, constant = min(ways, key=lambda way: self._without_a_name(way[1]))

        steps = []
        if self.scale != UNCHANGED:
            cause = self.scale.cause
            if cause is None and abs(constant) < ABOUT_THE_PIVOT * abs((scale - 1) * (self.knowledge.pivot or 0)):
                cause = self.knowledge.other_scale(scale)
            if cause is None:
                scaled = replace(scaled, intercept=scaled.intercept + constant)
                constant = 0.0
                shift = scaled.intercept - scale * self.expected.intercept
                is_seen = abs(shift) > self.estimate.margins[INTERCEPT] + NEGLIGIBLE
                cause = wording.rescaled(scale, shift if is_seen else 0.0)
            steps.append(Step(cause, scaled))
        units = self._units_in_logarithms(constant)
        shifts = self._constant_changes(constant, units)
        for marker, factor in units.items():
            changes[marker] = [self._in_wrong_unit(change, factor) for change in changes[marker]]

        formula = scaled
        for change in [change for of_marker in changes.values() for change in of_marker] + shifts:
            formula = replace(formula, intercept=formula.intercept + change.shift)
            formula = formula.with_term(change.term) if change.term else formula
            steps.append(Step(change.cause, formula))
        return Naming(steps, formula, scale)

    # One term

    def _changes_of_terms(self, scaled: Formula, as_published: bool) -> tuple[dict[str, list[_Change]], float]:
        """Each marker's changes, and the constant that they leave.

        A term is changed about its published centre, or else about whatever leaves least of the constant.
        """
        constant = self._constant
        changes = {}
        for found in sorted(self.estimate.formula.terms, key=lambda term: -self._moves(term, scaled)):
            expected = scaled.by_marker.get(found.marker)
            changes[found.marker] = self._term_changes(expected, found, None if as_published else constant)
            constant -= sum(change.shift for change in changes[found.marker])
        return changes, constant

    def _mean(self, term: Term | None) -> float:
        """What a term adds to the average score."""
        if term is None or not term.coefficient:
            return 0.0
        values = term.shaped(self.estimate.rows.columns[term.marker])
        return float(term.coefficient * values[np.isfinite(values)].mean())

    def _moves(self, found: Term, scaled: Formula) -> float:
        expected = scaled.by_marker.get(found.marker)
        if expected and (plain(found), found.coefficient) == (plain(expected), expected.coefficient):
            return 0.0
        return abs(self._mean(found) - self._mean(expected))

    def _term_changes(self, expected: Term | None, found: Term, constant: float | None) -> list[_Change]:
        source = self.inputs[found.marker]
        if expected is None or not expected.coefficient:
            if not found.coefficient:
                return []
            return [_Change(wording.added(source), found, self._centring(None, found, constant, about_mean=True))]
        if not found.coefficient:
            nothing = replace(expected, coefficient=0.0)
            shift = self._centring(expected, nothing, constant, about_mean=True)
            is_fixed = shift != 0 and self.knowledge.is_published and not expected.centre
            return [_Change(wording.held_fixed(source) if is_fixed else wording.dropped(source), nothing, shift)]

        changes = []
        term = expected
        for cause, changed in self._steps_of_term(expected, found, self.accounts[found.marker]):
            is_unit = cause.id in ("marker-wrong-unit", "crp-unit")
            shift = 0.0 if is_unit else self._centring(term, changed, constant, not self.knowledge.is_published)
            changes.append(_Change(cause, changed, shift))
            constant = None if constant is None else constant - shift
            term = changed
        return changes

    def _centring(self, old: Term | None, new: Term, constant: float | None, about_mean: bool) -> float:
        """The part of the constant that goes with a change of term: none, or what keeps a typical score in place."""
        shifts = [0.0]
        if old is not None and old.centre:
            shifts.append((old.coefficient - new.coefficient) * old.centre)
        if constant is None:
            return shifts[-1]
        if about_mean:
            shifts.append(self._mean(old) - self._mean(new))
        return min(shifts, key=lambda shift: abs(constant - shift))

    def _steps_of_term(self, expected: Term, found: Term, account: Account) -> list[tuple[Cause, Term]]:
        source = self.inputs[found.marker]
        steps = []
        term = expected
        for names, cause_of in wording.PARTS_OF_A_SHAPE:
            changed = replace(term, **{name: getattr(found, name) for name in names})
            if changed != term:
                steps.append((cause_of(source, found, expected), changed))
                term = changed
        for known in account.factors:
            assert known.cause is not None
            term = replace(term, coefficient=term.coefficient * known.value)
            steps.append((known.cause, term))
        if account.is_whole:
            return steps
        cause = self._other_coefficient(found, term)
        term = replace(term, coefficient=found.coefficient)
        if found.transform != expected.transform and not account.factors:
            # Under another transform a coefficient means something else, so the two are one cause.
            transform, _ = steps.pop()
            printed = figure(self.knowledge.printed(found.coefficient, self.scale.value))
            cause = replace(transform, text=f"{transform.text} Its coefficient is {printed}.")
        return [*steps, (cause, term)]

    def _other_coefficient(self, found: Term, so_far: Term) -> Cause:
        source = self.inputs[found.marker]
        expected = self.expected.by_marker[found.marker].coefficient
        ratio = found.coefficient / so_far.coefficient
        right = self.knowledge.printed(expected, scale=1)
        theirs, ours = told_apart(right * ratio, right)
        whose = f"{ours} is published" if self.knowledge.is_published else f"the reference has {ours}"
        text = f"{source.label}'s coefficient is {theirs} where {whose}."
        is_rounding = self.knowledge.is_published and abs(ratio - 1) < NEARLY
        if is_rounding and found.marker != AGE:
            text = f"{text[:-1]}, as from a rounded constant or conversion factor."
        remedy = f"Change it to {figure(right, 7)}."
        return Cause("other-coefficient", text, remedy, source.header, right * ratio, is_rounding)

    # The constant

    def _units_in_logarithms(self, constant: float) -> dict[str, float]:
        """Inside a logarithm a wrong unit only adds a constant. Return the factors of those that nearly give this."""
        terms = [term for term in self.estimate.formula.terms if term.transform == "log" and term.coefficient]
        terms = [term for term in terms if self.inputs[term.marker].unit][:MOST_LOGARITHMS]
        choices = []
        for term in terms:
            named_units = [factor for factor, unit in self.inputs[term.marker].other_units.items() if unit]
            choices.append([1.0, *named_units])
        coefficients = np.array([term.coefficient for term in terms])
        near = self.estimate.margins[INTERCEPT] + SLIGHT_SHIFT
        for factors in sorted(product(*choices), key=lambda factors: np.count_nonzero(np.log(factors))):
            if abs(constant - coefficients @ np.log(factors)) <= near:
                return {term.marker: factor for term, factor in zip(terms, factors, strict=True) if factor != 1}
        return {}

    def _without_a_name(self, constant: float) -> float:
        return 0.0 if self._units_in_logarithms(constant) else abs(constant)

    def _constant_changes(self, constant: float, units: dict[str, float]) -> list[_Change]:
        margin = self.estimate.margins[INTERCEPT] + NEGLIGIBLE
        changes = []
        for marker, factor in units.items():
            shift = self.estimate.formula.by_marker[marker].coefficient * np.log(factor)
            changes.append(_Change(wording.wrong_unit(self.inputs[marker], factor), None, shift))
            constant -= shift
        if abs(constant) <= margin:
            return changes
        named = self._known_constants(constant, margin)
        if named:
            return changes + named
        is_rounding = self.knowledge.is_published and abs(constant) < SLIGHT_SHIFT
        return [*changes, _Change(wording.other_constant(constant, is_rounding), None, constant)]

    def _known_constants(self, constant: float, margin: float) -> list[_Change]:
        """The known constants that add up to this one, with the fewest causes that are not named already."""
        named = {self.knowledge.as_printed} if self.are_as_printed else set()
        fitting = []
        for shifts in product(*([NO_SHIFT, *choices] for choices in self.knowledge.constants(self.scale.value))):
            miss = abs(constant - sum(known.value for known in shifts))
            further = {known.cause for known in shifts if known.cause} - named
            # The more of them may be combined, the likelier it is that some sum fits by chance.
            if miss <= margin and (not further or margin < SURE_INTERCEPT / 3 ** len(further)):
                fitting.append((len(further), miss, shifts))
        if not fitting:
            return []
        *_, shifts = min(fitting, key=lambda one: one[:2])
        changes = []
        for shift, cause in shifts:
            if cause is not None and cause is self.knowledge.as_printed and not self.are_as_printed:
                cause = replace(cause, text="Some additive constants are rounded as the paper prints them.")
            if cause is not None:
                changes.append(_Change(cause, None, shift))
        return changes

    def _in_wrong_unit(self, change: _Change, factor: float) -> _Change:
        """ln(1 + 10 x) is ln(x + 0.1) and a constant. Once the constant has shown the unit, the shift has its name."""
        if change.cause.id != "log-offset" or change.term is None:
            return change
        source = self.inputs[change.term.marker]
        expected = self.expected.by_marker[change.term.marker]
        if np.isclose(change.term.shift * factor, expected.shift):
            return change._replace(cause=wording.wrong_unit(source, factor))
        return change._replace(cause=wording.other_transform(source, change.term, expected, factor))
