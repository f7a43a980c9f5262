"""The conventions that a column's formula shows by itself, or at least points to."""

from collections.abc import Iterator

import numpy as np

from bacalc_bench.agreement.diagnosis import conventions as known
from bacalc_bench.agreement.diagnosis.case import Case
from bacalc_bench.agreement.diagnosis.conventions import ACCELERATION, RESIDUAL, Convention, Recipe
from bacalc_bench.agreement.diagnosis.naming import wording
from bacalc_bench.agreement.diagnosis.naming.coefficients import Coefficients
from bacalc_bench.agreement.diagnosis.parts import parts_of
from bacalc_bench.agreement.diagnosis.reading.reader import Reading
from bacalc_bench.agreement.diagnosis.reading.shapes import plain
from bacalc_bench.methods.formula import AGE
from bacalc_bench.support.arrays import Floats, straight_line

# An acceleration's coefficient of age, and its slope on age, lie this near to the score's minus 1.
NEAR_COEFFICIENT = 0.03
NEAR_SLOPE = 0.25
# A wrong unit is tried if a coefficient is within this factor of what it would give.
NEAR_UNIT = 1.5


def evident_conventions(case: Case, reading: Reading) -> Recipe:
    evident = list(_taken_from_age(case, reading))
    if not case.model.trained:
        # The formula of a published clock is compared in its closed form, which no overflow disturbs.
        evident += [one for one in case.conventions if one.options == {"route": "linear"}]
    if case.can_refit and not case.same_input:
        evident += _other_groups(case, reading)
        evident += _other_markers(case, reading)
    return frozenset(evident)


def suspected_conventions(case: Case, reading: Reading) -> Iterator[Convention]:
    """Yield the wrong units that the coefficients suggest, and the markers whose weight is too small to be seen."""
    if not case.model.trained or case.same_input:
        return
    if case.can_refit and case.sex and not case.model.by and _scores_one_sex(case):
        yield known.other_groups(case.model, case.sex, is_sex=True)
    coefficients = _largest_group(case, reading)
    ratios = _marker_ratios(coefficients)
    usual = np.median(list(ratios.values())) if ratios else 1
    for name in case.variants.sample.names:
        source = case.inputs[name]
        if coefficients.is_zero(name):
            yield known.marker_dropped(source)
        elif name in ratios and case.variants.trained_apart and not source.logarithm:
            for factor in source.other_units:
                if 1 / NEAR_UNIT < ratios[name] / usual / factor < NEAR_UNIT:
                    yield known.marker_rescaled(source, factor, wording.wrong_unit(source, factor))


def _scores_one_sex(case: Case) -> bool:
    """A fit by sex can fail for one of them, and then shows no groups."""
    sexes = case.variants.data.variable(str(case.sex)).sexes
    return len(sexes.take(np.isfinite(case.target.column)).masks()) < len(sexes.masks())


def shares_most_terms(case: Case, reading: Reading, recipe: Recipe) -> bool:
    """Whether most coefficients are evidently those that the recipe gives."""
    parts = parts_of(case, reading, recipe)
    return all(Coefficients(part.estimate, part.expected, case.inputs, case.knowledge).mostly_fit() for part in parts)


def _largest_group(case: Case, reading: Reading) -> Coefficients:
    return Coefficients(reading.of_largest_group, reading.idea.expected, case.inputs, case.knowledge)


def _marker_ratios(coefficients: Coefficients) -> dict[str, float]:
    markers = [name for name in coefficients.comparable if name != AGE and not coefficients.is_zero(name)]
    return {name: coefficients.ratio(name) for name in markers}


def _taken_from_age(case: Case, reading: Reading) -> Iterator[Convention]:
    """Yield the acceleration or the residual, if the column holds one of them."""
    coefficients = _largest_group(case, reading)
    ratios = list(_marker_ratios(coefficients).values())
    if ACCELERATION not in case.conventions or not ratios or coefficients.is_zero(AGE):
        return
    age = reading.columns[AGE]
    expected = case.reference.values
    # Another S²_BA scales a trained KDM's markers too, and can then mimic an acceleration.
    scale = 1.0 if case.model.trained else np.median(ratios)
    is_one_scale = np.median(np.abs(np.divide(ratios, scale) - 1)) < NEAR_COEFFICIENT
    age_coefficient = reading.idea.expected.by_marker[AGE].coefficient * scale
    if is_one_scale and abs(coefficients.found[AGE].coefficient + 1 - age_coefficient) < NEAR_COEFFICIENT:
        yield ACCELERATION
    # KDM's acceleration is itself a residual, in the people whom it was trained on.
    elif _is_residual(case, case.target.column, age) and not _is_residual(case, expected - age, age):
        yield RESIDUAL
    elif case.model.trained and abs(_line_on_age(reading.sums - expected, age)[1] + 1) < NEAR_SLOPE:
        yield ACCELERATION


def _line_on_age(values: Floats, age: Floats) -> tuple[float, float]:
    known = np.isfinite(values + age)
    return straight_line(age[known], values[known]) if known.any() else (np.nan, np.nan)


def _is_residual(case: Case, values: Floats, age: Floats) -> bool:
    intercept, slope = _line_on_age(values, age)
    at_either_end = intercept + slope * np.array([np.nanmin(age), np.nanmax(age)])
    return bool(np.abs(at_either_end).max() < 0.001 + case.target.rounding_errors.max())


def _other_groups(case: Case, reading: Reading) -> Iterator[Convention]:
    by = reading.idea.by
    own = case.variants.data.variable(case.model.by).header if case.model.by else None
    if by != own:
        yield known.other_groups(case.model, by, case.is_sex(by))


def _other_markers(case: Case, reading: Reading) -> Iterator[Convention]:
    """Yield the markers that were left out, added or reshaped."""
    coefficients = _largest_group(case, reading)
    ratios = list(_marker_ratios(coefficients).values())
    for expected in reading.idea.expected.terms:
        name = expected.marker
        source = case.inputs[name]
        found = coefficients.found[name]
        if name == AGE:
            continue
        if all(estimate.is_zero(name) for estimate in reading.estimates.values()):
            if expected.coefficient and ratios and not coefficients.fits(name, float(np.median(ratios))):
                yield known.marker_dropped(source)
        elif name not in case.inputs.panel:
            yield known.marker_added(source, plain(found))
        elif plain(found) != plain(expected):
            yield known.in_mixed_units(known.marker_reshaped(source, plain(found), expected), source)
