"""What may be done to a score after its terms are summed: it is passed through a rising curve, or clipped."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.reading.least_squares import LARGEST_RESIDUAL, Rows, least_squares
from bacalc_bench.agreement.diagnosis.reading.shapes import ShapeSearch, UnitSizes, defined_on
from bacalc_bench.methods.formula import AGE, Formula
from bacalc_bench.support.arrays import Floats, Mask

MOST_KNOTS = 30
ROWS_FOR_EACH_KNOT = 10
ROUNDS_OF_FITTING = 16
ROUNDS_THAT_SEEK_SHAPES = (4, 10)
# A spline follows a smooth curve to within this share of the scores' SD.
SPLINE_ERROR = 1e-3
# Where a curve is flatter than this share of its mean slope, a value no longer tells what went in.
FLAT = 1e-3


@dataclass(frozen=True, eq=False)
class Curve:
    """A function of the score that rises from `lowest` on, or with `of_acceleration` one of the score minus age.

    `error` is how far it may lie from the true curve, if it is only a spline through the values.
    """

    function: Callable[[Floats], Floats]
    lowest: float
    highest: float
    cause: Cause
    of_acceleration: bool = False
    error: float = 0.0

    def apply(self, scores: Floats, age: Floats) -> Floats:
        baseline = age if self.of_acceleration else 0
        with np.errstate(all="ignore"):
            return baseline + self.function(scores - baseline)

    def undo(self, rows: Rows) -> Rows:
        """The scores that went into the curve, with NaN where that cannot be told."""
        baseline = rows.columns[AGE] if self.of_acceleration else 0
        values = rows.response - baseline
        allowed = rows.allowed + self.error
        grid = np.linspace(self.lowest, self.highest, 2000)
        nudge = 1e-6 * (self.highest - self.lowest)
        with np.errstate(all="ignore"):
            grid = grid[np.isfinite(self.function(grid))]
            on_grid = np.maximum.accumulate(self.function(grid))
            scores = np.interp(values, on_grid, grid)
            for _ in range(3):
                reached = self.function(scores)
                slopes = (self.function(scores + nudge) - reached) / nudge
                scores += (values - reached) / slopes
            is_steep = slopes > FLAT * np.ptp(on_grid) / np.ptp(grid)
            is_told = is_steep & (np.abs(self.function(scores) - values) <= allowed)
            return Rows(np.where(is_told, baseline + scores, np.nan), allowed / slopes, rows.columns)


def fit_curve(rows: Rows, expected: Formula, unit_sizes: UnitSizes, of_acceleration: bool) -> Curve | None:
    """Fit a spline and the formula under it in turn.

    The scale of what goes into an unknown curve cannot be told, so it is taken to be the reference's.
    """
    values = rows.response
    if of_acceleration:
        values = values - rows.columns[AGE]
        age = expected.by_marker[AGE]
        expected = expected.with_term(replace(age, coefficient=age.coefficient - 1))
    error = SPLINE_ERROR * float(values.std())
    terms = defined_on(rows, expected.terms)
    # If the column is a curve of the reference itself, the reference's scores in its order are already the answer.
    scores = np.empty(len(rows))
    scores[np.argsort(values)] = np.sort(Formula(expected.intercept, tuple(terms)).scores(rows.columns))
    working = Rows(scores, np.ones(len(rows)), rows.columns)
    for number in range(ROUNDS_OF_FITTING):
        if number in ROUNDS_THAT_SEEK_SHAPES:
            fit = ShapeSearch(working, expected.by_marker, unit_sizes).best_from(terms)
        else:
            fit = least_squares(working, terms)
        if fit is None:
            return None
        terms = list(fit.formula.terms)
        scores = _on_scale_of(expected, fit.formula).scores(rows.columns)
        if not np.isfinite(scores).all() or np.ptp(scores) == 0:
            return None
        spline, slopes = _spline_through(scores, values)
        slopes = np.maximum(slopes, FLAT * values.std() / scores.std())
        working = Rows(scores + (values - spline(scores)) / slopes, (rows.allowed + error) / slopes, rows.columns)
    cause = _curve_cause(spline, scores, of_acceleration)
    return Curve(spline, float(scores.min()), float(scores.max()), cause, of_acceleration, error)


def _on_scale_of(expected: Formula, formula: Formula) -> Formula:
    """The formula, scaled so that its median coefficient is the reference's, and with the reference's intercept."""
    ratios = [
        formula.by_marker[term.marker].coefficient / term.coefficient for term in expected.terms if term.coefficient
    ]
    scale = float(np.median(ratios)) or 1.0
    terms = [replace(term, coefficient=term.coefficient / scale) for term in formula.terms]
    return Formula(expected.intercept, tuple(terms))


def _spline_through(scores: Floats, values: Floats) -> tuple[Callable[[Floats], Floats], Floats]:
    """A cubic least-squares spline, and its slope at each score."""
    from scipy.interpolate import BSpline

    ordered = np.sort(scores)
    count = min(MOST_KNOTS, len(scores) // ROWS_FOR_EACH_KNOT)
    # Cosines put the knots closer in rank towards the ends, where the scores lie far apart.
    ranks = (1 - np.cos(np.linspace(0, np.pi, count + 2)[1:-1])) / 2 * (len(scores) - 7) + 3
    knots = np.concatenate([[ordered[0]] * 4, np.unique(ordered[ranks.astype(int)]), [ordered[-1]] * 4])
    basis = BSpline.design_matrix(scores, knots, 3).toarray()
    spline = BSpline(knots, np.linalg.lstsq(basis.T @ basis, basis.T @ values, rcond=1e-12)[0], 3)
    return spline, spline(scores, 1)


def _curve_cause(spline: Callable[[Floats], Floats], scores: Floats, of_acceleration: bool) -> Cause:
    examples = np.array([float(f"{value:.2g}") for value in np.quantile(scores, [0.05, 0.5, 0.95])])
    low, middle, high = [f"{given:g} to {got:.3g}" for given, got in zip(examples, spline(examples), strict=True)]
    what = "acceleration" if of_acceleration else "score"
    text = f"The {what} is passed through a rising curve, which takes {low}, {middle} and {high}."
    return Cause("rising-curve", text.replace("-", "−"), "Leave the curve out.")


@dataclass(frozen=True)
class Limits:
    """The score, or with `of_acceleration` the score minus age, is held within `low` and `high`."""

    low: float
    high: float
    of_acceleration: bool

    def apply(self, scores: Floats, age: Floats) -> Floats:
        baseline = age if self.of_acceleration else 0
        return np.clip(scores, baseline + self.low, baseline + self.high)


def likely_at_a_limit(rows: Rows) -> Mask:
    """The rows with the highest or lowest score or acceleration, if several share it or it is a whole number."""
    at_a_limit = np.zeros(len(rows), bool)
    for values in (rows.response, rows.response - rows.columns[AGE]):
        for end in (values.min(), values.max()):
            at_end = np.abs(values - end) <= 2 * rows.allowed.min()
            if at_end.sum() > 1 or abs(end - round(end)) < 1e-9:
                at_a_limit |= at_end
    # If everybody is, the column is age plus a constant or two.
    return at_a_limit & ~at_a_limit.all()


def find_limits(rows: Rows, scores: Floats) -> list[Limits]:
    """The ends of the column that the formula's `scores` would pass, in the order in which they apply."""
    age = rows.columns[AGE]
    slack = 2 * LARGEST_RESIDUAL * rows.allowed
    of_score = _limits(rows.response, scores, slack, of_acceleration=False)
    # A person at a limit of the score can lie beyond that of the acceleration.
    inside = (rows.response > of_score.low) & (rows.response < of_score.high)
    found = [of_score]
    if inside.any():
        found.insert(0, _limits((rows.response - age)[inside], (scores - age)[inside], slack[inside], True))
        found[1] = _limits(rows.response, found[0].apply(scores, age), slack, of_acceleration=False)
    return [limits for limits in found if np.isfinite([limits.low, limits.high]).any()]


def _limits(values: Floats, scores: Floats, slack: Floats, of_acceleration: bool) -> Limits:
    return Limits(-_cap(-values, -scores, slack), _cap(values, scores, slack), of_acceleration)


def _cap(values: Floats, scores: Floats, slack: Floats) -> float:
    """The highest value, if most of those whom the formula puts above it have just that."""
    highest = values.max()
    above = scores > highest + slack
    held = above & (values >= highest - slack)
    return float(np.median(values[held])) if 2 * held.sum() > above.sum() else np.inf
