"""One group's formula, with how well it is known. A minority of rows that follow another rule does not disturb it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bacalc_bench.agreement.diagnosis.reading.least_squares import (
    LARGEST_RESIDUAL,
    NOISE_FLOOR,
    Fit,
    Rows,
    has_knots,
    least_squares,
    standard_errors,
    with_fitted_knots,
)
from bacalc_bench.agreement.diagnosis.reading.shapes import ShapeSearch, UnitSizes, defined_on, plain
from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.support.arrays import Integers, Mask

# A formula is read only from this many more people than it has numbers.
SPARE_ROWS = 10
# Shapes are sought on few rows, and then checked on more. Each set also has every column's ends.
FIRST_ROWS = 500
SECOND_ROWS = 3000
ROWS_AT_EACH_END = 4
WORST_ROWS_ADDED = 100
# A value is an outlier beyond this many times the median residual, which is six SDs of normal noise.
OUTLIER = 9
# Two numbers differ if they lie this many standard errors apart.
STANDARD_ERRORS = 4.5
# The residuals of an inexact formula are no noise, so more rows than this make it no surer.
MOST_TELLING_ROWS = 300
# In an inexact formula, a shape stays only if the residuals would be this many times as large without it.
SHAPE_MUST_MATTER = 1.6
INTERCEPT = ""


@dataclass(frozen=True)
class Estimate:
    """A formula that was fitted to `rows`.

    `margins` say how far each coefficient, by its marker, and the INTERCEPT may lie from the truth. `blur` is the
    root mean square difference up to which another formula fits as well. Both include the `bias`, an error in years
    that more rows would not lessen.
    """

    formula: Formula
    margins: Mapping[str, float]
    blur: float
    is_exact: bool
    rows: Rows
    bias: float = 0.0

    @classmethod
    def of(cls, rows: Rows, terms: Sequence[Term], known: Sequence[Term], is_exact: bool) -> "Estimate":
        """Fit the coefficients of `terms`, beside those that are `known`."""
        rest = rows.without(known)
        fit = least_squares(rest, terms)
        assert fit is not None, "The shapes were found on these rows."
        doubt = STANDARD_ERRORS
        if not is_exact:
            doubt *= np.sqrt(max(1, len(rows) / MOST_TELLING_ROWS))
        markers = [INTERCEPT, *(term.marker for term in terms)]
        margins = dict(zip(markers, doubt * standard_errors(rest, fit), strict=True))
        margins |= {term.marker: 0.0 for term in known}
        noise = fit.noise * float(np.median(rows.allowed[:SECOND_ROWS]))
        # The squared distance of the fit from the truth is a χ² with one degree of freedom for each number.
        blur = noise * (np.sqrt(len(markers)) / STANDARD_ERRORS + 1) * doubt / np.sqrt(len(rows))
        return cls(Formula(fit.formula.intercept, (*fit.formula.terms, *known)), margins, blur, is_exact, rows)

    def given(self, known: Sequence[Term]) -> "Estimate":
        """The estimate once some terms are taken as known, which makes the others surer."""
        by_marker = {term.marker: term for term in self.formula.terms if not self.margins[term.marker]}
        by_marker |= {term.marker: term for term in known}
        free = [term for term in self.formula.terms if term.marker not in by_marker]
        return Estimate.of(self.rows, free, list(by_marker.values()), self.is_exact).with_bias(self.bias)

    def with_bias(self, bias: float) -> "Estimate":
        if not bias:
            return self
        margins = dict(self.margins)
        for term in self.formula.terms:
            if margins[term.marker]:
                values = term.shaped(self.rows.columns[term.marker])
                margins[term.marker] += bias / values.std()
                margins[INTERCEPT] += bias * abs(values.mean()) / values.std()
        margins[INTERCEPT] += bias
        return replace(self, margins=margins, blur=self.blur + bias, bias=bias)

    def plus_line(self, intercept: float, slope: float) -> "Estimate":
        """The estimate for the column with a line on age added to it."""
        if not intercept and not slope:
            return self
        age = self.formula.by_marker[AGE]
        formula = self.formula.with_term(replace(age, coefficient=age.coefficient + slope))
        rows = replace(self.rows, response=self.rows.response + intercept + slope * self.rows.columns[AGE])
        return replace(self, formula=replace(formula, intercept=formula.intercept + intercept), rows=rows)

    @property
    def share_left(self) -> float:
        """The mean residual, as a share of that from a line on age."""
        about_age = least_squares(self.rows, [Term(AGE, 0.0)])
        assert about_age is not None, "Every row has an age."
        return float(np.abs(self.rows.residuals(self.formula)).mean() / (np.abs(about_age.residuals).mean() + 1e-300))

    @property
    def has_markers(self) -> bool:
        return not all(self.is_zero(term.marker) for term in self.formula.terms if term.marker != AGE)

    def is_zero(self, marker: str) -> bool:
        return abs(self.formula.by_marker[marker].coefficient) <= self.margins[marker]


def rows_needed(expected: Formula) -> int:
    return len(expected.terms) + 1 + SPARE_ROWS


def estimate_formula(rows: Rows, expected: Formula, unit_sizes: UnitSizes) -> Estimate | None:
    """Read a formula in the reference's markers. Return None if the rows cannot tell it."""
    if len(rows) < rows_needed(expected):
        return None
    some = rows.take(spread_rows(rows, FIRST_ROWS))
    # Nothing can be told of a marker that is the same for everyone.
    constant = [term for term in expected.terms if np.ptp(some.columns[term.marker]) == 0]
    varying = {term.marker: term for term in expected.terms if term not in constant}
    start = defined_on(some, varying.values())
    first = least_squares(some.without(constant), start)
    if first is None or first.projection.is_singular or _distinct_people(first) < rows_needed(expected):
        return None

    free = rows.without(constant)
    fit, kept = _robust_search(some.without(constant), start, varying, unit_sizes)
    if fit.is_exact and len(some) < len(rows):
        misfit = np.abs(free.residuals(fit.formula))
        if fit.noise > NOISE_FLOOR or misfit.max() > LARGEST_RESIDUAL:
            worst = np.argsort(-misfit)[:WORST_ROWS_ADDED]
            more = rows.take(np.union1d(spread_rows(rows, SECOND_ROWS), worst))
            wider, _ = _robust_search(more.without(constant), fit.formula.terms, varying, unit_sizes)
            fit = wider if wider.is_exact else fit
            if has_knots(fit.formula.terms):
                # The formula is no surer than its floors and caps, which rest on these rows.
                rows = more
                free = more.without(constant)
    if not fit.is_exact:
        terms = _shapes_that_matter(some.without(constant).take(kept), fit, start)
        return Estimate.of(some.take(kept), terms, constant, is_exact=False)
    matching = np.abs(free.residuals(fit.formula)) <= LARGEST_RESIDUAL
    return Estimate.of(rows.take(matching), fit.formula.terms, constant, is_exact=True)


def spread_rows(rows: Rows, count: int) -> Integers:
    """About `count` rows from all over the table, and those with the highest and lowest values of each column."""
    if len(rows) <= 1.5 * count:
        return np.arange(len(rows))
    chosen = [np.random.default_rng(0).choice(len(rows), count, replace=False)]
    for values in rows.columns.values():
        order = np.argpartition(values, [ROWS_AT_EACH_END, -ROWS_AT_EACH_END])
        chosen += [order[:ROWS_AT_EACH_END], order[-ROWS_AT_EACH_END:]]
    return np.unique(np.concatenate(chosen))


def _distinct_people(fit: Fit) -> int:
    """A row that repeats another is no further evidence."""
    return np.unique(fit.projection.design, axis=1).shape[1]


def _robust_search(
    rows: Rows, start: Sequence[Term], expected: Mapping[str, Term], unit_sizes: UnitSizes
) -> tuple[Fit, Mask]:
    """Search on all rows and, unless that is exact, without the outliers. Return the fit and the rows that it kept."""
    everyone = np.ones(len(rows), bool)
    best = ShapeSearch(rows, expected, unit_sizes).best_from(start)
    assert best is not None, "The first shapes are defined for the ends of every column."
    kept = everyone
    # Outliers may have been given shapes of their own, so the first shapes get another chance too.
    for terms in (start, best.formula.terms):
        if best.is_exact:
            break
        inliers = _inliers(rows, terms)
        if inliers.all() or inliers.sum() < len(start) + 1 + SPARE_ROWS:
            continue
        trimmed = ShapeSearch(rows.take(inliers), expected, unit_sizes).best_from(terms)
        if trimmed is None or trimmed.projection.is_singular:
            continue
        if trimmed.is_exact or _mean_residual(rows, trimmed) < _mean_residual(rows, best):
            best = trimmed
            kept = inliers
    return best, kept


def _mean_residual(rows: Rows, fit: Fit) -> float:
    return float(np.abs(rows.residuals(fit.formula)).mean())


def _inliers(rows: Rows, terms: Sequence[Term]) -> Mask:
    """Least trimmed squares: refit on the better half of the rows for as long as that brings them closer."""
    better_half = np.ones(len(rows), bool)
    misfit = np.zeros(len(rows))
    middle = np.inf
    half = max(len(rows) // 2 + len(terms), len(terms) + SPARE_ROWS)
    for _ in range(20):
        fit = least_squares(rows.take(better_half), terms)
        if fit is None:
            break
        misfit = np.abs(rows.residuals(fit.formula))
        new_middle = np.sort(misfit)[min(half, len(rows) - 1)]
        has_settled = new_middle > 0.95 * middle
        middle = new_middle
        better_half = misfit <= middle
        if has_settled:
            break
    return misfit <= max(OUTLIER * middle, LARGEST_RESIDUAL)


def _shapes_that_matter(rows: Rows, fit: Fit, start: Sequence[Term]) -> Sequence[Term]:
    """Where the true formula is of another kind, any shape takes a little from the residuals by accident."""
    for first_shape in start:
        if plain(fit.formula.by_marker[first_shape.marker]) != plain(first_shape):
            without = with_fitted_knots(rows, fit.formula.with_term(first_shape).terms)
            if without is not None and _mean_residual(rows, without) < SHAPE_MUST_MATTER * _mean_residual(rows, fit):
                fit = without
    return fit.formula.terms
