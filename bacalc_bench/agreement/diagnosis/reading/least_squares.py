"""Least squares for a formula of given shapes, precise enough to tell an exact fit from a close one.

It is written by hand because a search for shapes fits hundreds of small models, each in a tenth of a millisecond.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bacalc_bench.methods.formula import Formula, Term
from bacalc_bench.support.arrays import Floats, Integers, Mask

# Residuals are counted in allowed errors. Rounding leaves an SD of 1 / √3, and arithmetic far less than this floor.
NOISE_FLOOR = 0.03
SD_OF_ROUNDING = 3**-0.5
# The fit has an error of its own, so a residual may pass the allowed error by a little.
LARGEST_RESIDUAL = 1.6
# An eigenvalue of the scaled normal equations below this means that some columns determine one another.
SINGULAR = 1e-13
MOST_NEWTON_STEPS = 12


@dataclass(frozen=True)
class Rows:
    """What a formula is fitted to: the `response`, how far each value may be off, and age and the markers by name."""

    response: Floats
    allowed: Floats
    columns: Mapping[str, Floats]

    def __len__(self) -> int:
        return len(self.response)

    def take(self, rows: Mask | Integers) -> "Rows":
        if rows.dtype == bool and rows.all():
            return self
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        columns = {name: values[positions] for name, values in self.columns.items()}
        return Rows(self.response[positions], self.allowed[positions], columns)

    def without(self, terms: Iterable[Term]) -> "Rows":
        """With terms that are already known taken out of the response."""
        return replace(self, response=self.response - Formula(0.0, tuple(terms)).scores(self.columns))

    def residuals(self, formula: Formula) -> Floats:
        """How far each value lies from the formula, in allowed errors."""
        return (self.response - formula.scores(self.columns)) / self.allowed


class Projection:
    """Regression on the rows of a `design`, whose normal equations are inverted once."""

    def __init__(self, design: Floats) -> None:
        self.design = design
        products = design @ design.T
        scale = np.sqrt(np.diag(products))
        scale[scale == 0] = 1
        eigenvalues, eigenvectors = np.linalg.eigh(products / np.outer(scale, scale))
        regular = eigenvalues > SINGULAR
        self.is_singular = not regular.all()
        basis = eigenvectors[:, regular] / scale[:, None]
        self.inverse = (basis / eigenvalues[regular]) @ basis.T

    def coefficients(self, response: Floats) -> Floats:
        """The second pass wins back the digits that normal equations lose."""
        first = self.inverse @ (self.design @ response)
        return first + self.inverse @ (self.design @ (response - first @ self.design))

    def residuals(self, response: Floats) -> Floats:
        return response - self.coefficients(response) @ self.design


@dataclass(frozen=True)
class Fit:
    """A formula and its residuals. The `projection` has a row for the intercept, and then one for each term."""

    formula: Formula
    residuals: Floats
    projection: Projection

    @property
    def spare_rows(self) -> int:
        return max(len(self.residuals) - len(self.formula.terms) - 1, 1)

    @cached_property
    def noise(self) -> float:
        """The SD of the residuals, or the floor below which it means nothing."""
        return max(float(np.sqrt(self.residuals @ self.residuals / self.spare_rows)), NOISE_FLOOR)

    @property
    def is_exact(self) -> bool:
        """Whether rounding alone can account for the residuals."""
        largest_noise = SD_OF_ROUNDING * (1.05 + 2 / np.sqrt(self.spare_rows))
        return bool(self.noise <= largest_noise and np.abs(self.residuals).max() <= LARGEST_RESIDUAL)


class Knot(NamedTuple):
    """A number inside a term: the term's position, and "low", "high" or "shift"."""

    position: int
    name: str


def design_of(rows: Rows, terms: Sequence[Term]) -> Floats:
    """A row for the intercept and one for each term, all divided by the allowed errors."""
    design = np.ones((len(terms) + 1, len(rows)))
    for position, term in enumerate(terms, start=1):
        design[position] = term.shaped(rows.columns[term.marker])
    design /= rows.allowed
    return design


def least_squares(rows: Rows, terms: Sequence[Term]) -> Fit | None:
    """Fit the intercept and the terms' coefficients. Return None if some shape is undefined for some row."""
    design = design_of(rows, terms)
    if not np.isfinite(design.sum()):
        return None
    projection = Projection(design)
    response = rows.response / rows.allowed
    coefficients = projection.coefficients(response)
    fitted = [replace(term, coefficient=float(value)) for term, value in zip(terms, coefficients[1:], strict=True)]
    return Fit(Formula(float(coefficients[0]), tuple(fitted)), response - coefficients @ design, projection)


def with_fitted_knots(rows: Rows, terms: Sequence[Term]) -> Fit | None:
    """Also fit the floors, caps and shifts that the terms have, by Gauss and Newton's method."""
    fit = least_squares(rows, terms)
    knots = _knots(terms)
    for _ in range(MOST_NEWTON_STEPS if knots else 0):
        if fit is None or np.abs(fit.residuals).max() < NOISE_FLOOR / 100:
            break
        moves = _with_knots(rows, fit, knots).coefficients(fit.residuals)[-len(knots) :]
        better = _moved(rows, fit, knots, moves)
        if better is None:
            break
        has_settled = better.residuals @ better.residuals > 0.99 * (fit.residuals @ fit.residuals)
        fit = better
        if has_settled:
            break
    return fit


def standard_errors(rows: Rows, fit: Fit) -> Floats:
    """Those of the intercept and of each coefficient. They allow for the floors, caps and shifts being fitted too."""
    knots = _knots(fit.formula.terms)
    projection = _with_knots(rows, fit, knots) if knots else fit.projection
    return fit.noise * np.sqrt(np.diag(projection.inverse)[: len(fit.formula.terms) + 1])


def has_knots(terms: Sequence[Term]) -> bool:
    return bool(_knots(terms))


def _knots(terms: Sequence[Term]) -> list[Knot]:
    knots = []
    for position, term in enumerate(terms):
        knots += [Knot(position, name) for name in ("low", "high") if np.isfinite(getattr(term, name))]
        # ln(x) and ln(1 + x) are shapes of their own.
        if term.shift not in (0, 1):
            knots.append(Knot(position, "shift"))
    return knots


def _with_knots(rows: Rows, fit: Fit, knots: list[Knot]) -> Projection:
    """The fit's design, and below it how the scores change with each knot."""
    slopes = np.empty((len(knots), len(rows)))
    for row, knot in enumerate(knots):
        term = fit.formula.terms[knot.position]
        values = rows.columns[term.marker]
        nudge = 1e-6 * (abs(getattr(term, knot.name)) or 1)
        nudged = term.with_number(knot.name, getattr(term, knot.name) + nudge)
        slopes[row] = (nudged.shaped(values) - term.shaped(values)) * (term.coefficient / nudge)
    return Projection(np.vstack([fit.projection.design, slopes / rows.allowed]))


def _moved(rows: Rows, fit: Fit, knots: list[Knot], moves: Floats) -> Fit | None:
    """The fit after the first of ever shorter moves that improves it."""
    for share in (1, 0.5, 0.2, 0.05):
        terms = list(fit.formula.terms)
        for knot, move in zip(knots, moves, strict=True):
            term = terms[knot.position]
            terms[knot.position] = term.with_number(knot.name, getattr(term, knot.name) + share * move)
        moved = least_squares(rows, terms)
        if moved is not None and moved.residuals @ moved.residuals < fit.residuals @ fit.residuals:
            return moved
    return None
