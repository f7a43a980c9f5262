"""The causes that concern one marker, in words."""

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.inputs import Input
from bacalc_bench.agreement.diagnosis.known_options import CRP
from bacalc_bench.agreement.diagnosis.known_tools import EVERY_DIGIT, OTHER_CONVERSIONS
from bacalc_bench.agreement.diagnosis.recovered import spelt
from bacalc_bench.methods.formula import Term

CRP_FORMS = {("log", 1.0): "log1p", ("log", 0.0): "log", ("none", 0.0): "raw"}


def figure(value: float, digits: int = 4) -> str:
    """A number as a sentence has it, with no exponent."""
    text = np.format_float_positional(value, precision=digits, fractional=False, trim="-")
    return text.replace("-", "−")


def told_apart(found: float, expected: float) -> tuple[str, str]:
    """Two numbers with four digits, or as many as it takes to show how they differ."""
    closeness = abs(found - expected) / max(abs(found), abs(expected))
    digits = int(np.clip(2 - np.log10(closeness + 1e-12), 4, 9))
    return figure(found, digits), figure(expected, digits)


def amount(source: Input, value: float) -> str:
    return f"{figure(value)} {source.unit}" if source.unit else figure(value)


def dropped(source: Input) -> Cause:
    return Cause("marker-dropped", f"{source.label} was left out.", "Put it in.", source.header)


def held_fixed(source: Input) -> Cause:
    text = f"{source.label} is not used: one fixed value stands in for everyone's."
    return Cause("marker-dropped", text, "Use each person's own value.", source.header)


def added(source: Input) -> Cause:
    text = f"{source.label} is used too, though the reference has no such marker."
    return Cause("marker-added", text, "Take it out, or name it with --markers.", source.header)


def wrong_unit(source: Input, factor: float) -> Cause:
    """The marker's values were `factor` times those in the right unit."""
    remedy = f"Convert it to {source.unit}." if source.unit else f"Divide it by {factor:.6g}."
    if source.is_crp and factor == 10:
        return Cause("crp-unit", "CRP was in mg/L where mg/dL is expected.", remedy, source.header)
    unit = source.other_units.get(factor)
    which = f"in {unit}, the wrong unit" if unit else "in the wrong unit"
    text = f"{source.label} was {which}: its values were {factor:.6g} times what the method expects."
    return Cause("marker-wrong-unit", text, remedy, source.header)


def other_constant(shift: float, is_rounding: bool) -> Cause:
    direction = "higher" if shift > 0 else "lower"
    text = f"A constant makes every score {figure(abs(shift))} {direction}."
    remedy = EVERY_DIGIT if is_rounding else "Check the intercept and the other additive constants."
    return Cause("other-constant", text, remedy, value=shift, is_rounding=is_rounding)


def rescaled(factor: float, shift: float) -> Cause:
    text = f"The score is rescaled: it is multiplied by {told_apart(factor, 1)[0]}"
    if shift:
        text += f", and {figure(shift)} is added"
    return Cause("rescaled", f"{text}.", "Leave the rescaling out.", value=factor)


def other_conversions(source: Input) -> dict[float, Cause]:
    """The other known factors from mg/dL, each by what it multiplies the marker's values with."""
    causes = {}
    for used, expected in OTHER_CONVERSIONS.get((source.marker.name if source.marker else "", source.unit or ""), []):
        text = f"{source.label} was converted from mg/dL with the factor {used:.6g}, not {expected:g}."
        remedy = f"Multiply by {expected:g}."
        causes[used / expected] = Cause(f"conversion-{used:.6g}", text, remedy, source.header, is_rounding=True)
    return causes


def other_transform(source: Input, found: Term, expected: Term, unit_factor: float = 1) -> Cause:
    """`unit_factor` is the wrong unit that the marker had, in which its shift was typed."""
    shift = round(found.shift * unit_factor, 12)
    name = "CRP" if source.is_crp else source.label
    right = spelt(name, Term(name, 1, expected.transform, expected.shift))
    remedy = f"Use {name} as it is." if right == name else f"Use {right}."
    if source.is_crp and (found.transform, shift) in CRP_FORMS:
        choice = CRP[CRP_FORMS[found.transform, shift]]
        return Cause(choice.id, choice.text, remedy, source.header)
    if found.transform == expected.transform == "log" and shift:
        text = f"An offset of {amount(source, found.shift)} is added to {name} inside its logarithm."
        return Cause("log-offset", text, remedy, source.header, found.shift)
    used = spelt(name, Term(name, 1, found.transform, found.shift))
    text = f"{name} enters without a transform." if used == name else f"{name} enters as {used}."
    return Cause("marker-transformed", text, remedy, source.header)


def other_floor(source: Input, found: Term, expected: Term) -> Cause:
    return _other_limit(source, "floor", found.low, expected.low)


def other_cap(source: Input, found: Term, expected: Term) -> Cause:
    return _other_limit(source, "cap", found.high, expected.high)


def _other_limit(source: Input, kind: str, found: float, expected: float) -> Cause:
    remedy = f"Set the {kind} to {amount(source, expected)}." if np.isfinite(expected) else f"Remove the {kind}."
    if not np.isfinite(found):
        return Cause(f"marker-{kind}", f"{source.label} has no {kind}.", remedy, source.header)
    text = f"{source.label} is held at a {kind} of {amount(source, found)}."
    return Cause(f"marker-{kind}", text, remedy, source.header, found)


def other_rounding(source: Input, found: Term, expected: Term) -> Cause:
    how = "rounded down" if found.rounding == "down" else "rounded"
    text = f"{source.label} is first {how} to a multiple of {amount(source, found.step)}."
    return Cause("marker-rounded", text, "Use it unrounded.", source.header, found.step)


# Each part of a term's shape: the fields that hold it, and its cause in words.
PARTS_OF_A_SHAPE = [
    (("step", "rounding"), other_rounding),
    (("low",), other_floor),
    (("high",), other_cap),
    (("transform", "shift"), other_transform),
]
