"""Markers that have no column of their own, computed from others by the catalogue's rules."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bacalc_bench.data.catalogue import catalogue, parse_header
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError


class Derived(NamedTuple):
    """A marker's computed `values` in `unit`, the markers that went in, and a sentence for the user."""

    values: Floats
    unit: str
    inputs: tuple[str, ...]
    description: str


class Rule(NamedTuple):
    """`compute` takes the inputs in their standard units, and the rule's factor. `formula` says the same in words."""

    compute: Callable[[list[Floats], float], Floats]
    formula: str


def _percentage(inputs: list[Floats], _factor: float) -> Floats:
    count, total = inputs
    return 100 * count / np.where(total > 0, total, np.nan)


def _count(inputs: list[Floats], _factor: float) -> Floats:
    percentage, total = inputs
    return percentage * total / 100


def _multiple(inputs: list[Floats], factor: float) -> Floats:
    return inputs[0] * factor


def _quotient(inputs: list[Floats], factor: float) -> Floats:
    return inputs[0] / factor


def _product(inputs: list[Floats], factor: float) -> Floats:
    return inputs[0] * inputs[1] / factor


def _mean_pressure(inputs: list[Floats], _factor: float) -> Floats:
    systolic, diastolic = inputs
    return (systolic + 2 * diastolic) / 3


RULES = {
    "percentage": Rule(_percentage, "100 × {0} / {1}"),
    "count": Rule(_count, "{0} × {1} / 100"),
    "multiple": Rule(_multiple, "{0} × {factor}"),
    "quotient": Rule(_quotient, "{0} / {factor}"),
    "product": Rule(_product, "{0} × {1} / {factor}"),
    "mean_pressure": Rule(_mean_pressure, "({0} + 2 × {1}) / 3"),
}


def can_derive(name: str, has: Callable[[str], bool]) -> bool:
    """Whether `name` is a marker without a column, all of whose inputs have one. `has` takes a marker's name."""
    marker = parse_header(name).marker
    if marker is None or marker.derivation is None or has(marker.name):
        return False
    return all(has(needed) for needed in marker.derivation.inputs)


def derive(name: str, find: Callable[[str, str], Floats]) -> Derived:
    """Compute a marker in its standard unit. `find` takes an input's name and a unit, and gives its values in it."""
    marker = parse_header(name).marker
    if marker is None or marker.derivation is None:
        raise InputError(f"'{name}' cannot be computed from other markers.")
    rule = RULES[marker.derivation.rule]
    inputs = [catalogue()[needed] for needed in marker.derivation.inputs]
    values = rule.compute([find(needed.name, needed.unit) for needed in inputs], marker.derivation.factor)
    terms = [f"{needed.name} ({needed.unit})" for needed in inputs]
    formula = rule.formula.format(*terms, factor=marker.derivation.factor)
    description = f"{marker.name} ({marker.unit}) has no column, so it was computed as {formula}."
    return Derived(values, marker.unit, marker.derivation.inputs, description)
