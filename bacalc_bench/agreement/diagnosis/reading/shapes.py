"""The shape in which each marker enters a column: its transform, floor, cap and rounding.

The search starts from the reference's shapes. It finds the marker whose shape leaves most of the residuals, tries
every shape for it, and goes on until nothing is left or nothing helps. Each departure from the reference has a price,
so that a shape is adopted only on strong evidence.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from bacalc_bench.agreement.diagnosis.reading.least_squares import (
    NOISE_FLOOR,
    Fit,
    Projection,
    Rows,
    least_squares,
    with_fitted_knots,
)
from bacalc_bench.methods.formula import ROUNDINGS, Term
from bacalc_bench.support.arrays import Floats

# The likelihood-ratio χ² that each departure must bring. Chance reaches it once in a million tries.
PRICE = 24
MOST_STEPS = 24
SUSPECTS_TRIED = 3
SHAPES_FITTED = 3
# Floors and caps are first tried at these ranks from either end, and at these quantiles.
END_RANKS = np.array([1, 2, 4, 8])
QUANTILES = np.array([0.03, 0.07, 0.15, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97])
# Shifts inside a logarithm are first tried at these multiples of the median.
SHIFTS = (0.01, 0.1, 0.7, 5)
# The sizes of a marker's other units, in the unit that it has here, by marker.
UnitSizes = Mapping[str, Sequence[float]]


def plain(term: Term) -> Term:
    """The term's shape alone, by which shapes are compared."""
    return replace(term, coefficient=1.0, centre=0.0)


def _with_transform_of(term: Term, other: Term) -> Term:
    return replace(term, transform=other.transform, shift=other.shift)


def _defined_for(term: Term, values: Floats) -> Term | None:
    """The term, with a floor if zeros need one. Return None if no floor can make it defined."""
    if np.isfinite(term.shaped(values.min(keepdims=True)))[0] and (term.transform == "none" or values.min() >= 0):
        return term
    if values.min() != 0 or values.max() == 0:
        return None
    return replace(term, low=float(values[values > 0].min() / 2))


def defined_on(rows: Rows, terms: Iterable[Term]) -> list[Term]:
    """The terms as a search can start from them. One that cannot be computed starts without a transform."""
    return [_defined_for(term, rows.columns[term.marker]) or Term(term.marker, 1) for term in terms]


class ShapeSearch:
    """A search on some rows. `expected` are the reference's terms."""

    def __init__(self, rows: Rows, expected: Mapping[str, Term], unit_sizes: UnitSizes) -> None:
        self.rows = rows
        self.expected = expected
        self.unit_sizes = unit_sizes

    def best_from(self, start: Sequence[Term]) -> Fit | None:
        fit = with_fitted_knots(self.rows, start)
        if fit is None:
            return None
        for _ in range(MOST_STEPS):
            better = self._improved(fit)
            if better is None:
                break
            fit = better
        for position in range(len(start)):
            fit = self._simplified(fit, position)
        return self._with_round_knots(fit)

    def _cost(self, fit: Fit) -> float:
        departures = sum(self._departures(term) for term in fit.formula.terms)
        return 2 * fit.spare_rows * np.log(fit.noise) + PRICE * departures

    def _departures(self, term: Term) -> int:
        expected = self.expected[term.marker]
        departures = [
            (term.transform, term.shift) != (expected.transform, expected.shift),
            term.shift not in (0, 1),
            np.isfinite(term.low) != np.isfinite(expected.low),
            np.isfinite(term.high) != np.isfinite(expected.high),
            term.step != expected.step,
        ]
        return sum(map(bool, departures))

    def _improved(self, fit: Fit) -> Fit | None:
        if fit.noise == NOISE_FLOOR:
            return None
        for tied in self._suspects(fit):
            fits = []
            for position in tied:
                best = min(self._reshaped(fit, position), key=self._cost, default=fit)
                fits.append(self._simplified(best, position))
            best = fits[0] if len(fits) == 1 else min(map(self._with_round_knots, fits), key=self._cost_with_digits)
            if self._cost(best) < self._cost(fit) - 1:
                return best
        return None

    def _cost_with_digits(self, fit: Fit) -> float:
        """One person can be the extreme of two markers. A round limit, or a floor under a logarithm, is likelier."""
        cost = self._cost(fit)
        for term in fit.formula.terms:
            limits = [limit for limit in (term.low, term.high) if np.isfinite(limit)]
            cost += sum(len(f"{limit:.6e}".split("e")[0].rstrip("0")) for limit in limits)
            if term.transform == "log" and np.isfinite(term.low):
                cost -= 3
        return cost

    # Which marker to look at

    def _suspects(self, fit: Fit) -> list[list[int]]:
        """The positions of the terms where one bend or rounding would take most from the residuals, with ties."""
        gains = []
        for term in fit.formula.terms:
            bends = self._bends[term.marker]
            shared = bends @ fit.projection.design.T
            squares = np.einsum("ij,ij->i", bends, bends)
            own_squares = squares - np.einsum("ij,ij->i", shared @ fit.projection.inverse, shared)
            is_new = own_squares > 1e-9 * squares
            gains.append(((bends @ fit.residuals)[is_new] ** 2 / own_squares[is_new]).max(initial=0))
        likeliest = np.argsort(gains)[::-1][:SUSPECTS_TRIED]
        by_gain: dict[str, list[int]] = {}
        for position in likeliest.tolist():
            if gains[position] > PRICE / 2 * fit.noise**2:
                by_gain.setdefault(f"{gains[position]:.5e}", []).append(position)
        return list(by_gain.values())

    @cached_property
    def _knots(self) -> dict[str, Floats]:
        knots = {}
        for marker in self.expected:
            values = np.sort(self.rows.columns[marker])
            ranks = np.concatenate([END_RANKS, QUANTILES * len(values), len(values) - 1 - END_RANKS])
            knots[marker] = np.unique(values[np.clip(ranks.astype(int), 0, len(values) - 1)])
        return knots

    @cached_property
    def _bends(self) -> dict[str, Floats]:
        """For each marker, columns of which some goes with the residuals of any wrong shape."""
        bends = {}
        for marker, knots in self._knots.items():
            values = self.rows.columns[marker]
            is_low = knots < np.median(values)
            hinges = np.maximum((values - knots[:, None]) * np.where(is_low, -1, 1)[:, None], 0)
            roundings = [term.shaped(values) - values for term in self._roundings(Term(marker, 1))]
            curved = [np.sqrt(values - values.min()), np.square(values - values.mean())]
            bends[marker] = np.vstack([hinges, *curved, *roundings]) / self.rows.allowed
        return bends

    def _roundings(self, term: Term) -> Iterator[Term]:
        """Yield the term rounded to whole numbers, tenths and so on, in each unit, where that changes some value."""
        values = self.rows.columns[term.marker][:50]
        spread = values.std()
        for size in self.unit_sizes.get(term.marker, [1.0]):
            for step in size * np.array([1, 0.1, 0.01]):
                steps = values / step
                if spread / 300 < step < 3 * spread and np.abs(steps - np.round(steps)).max() > 1e-6:
                    for rounding in ROUNDINGS:
                        yield replace(term, step=float(step), rounding=rounding)

    # Which shape it has

    def _reshaped(self, fit: Fit, position: int) -> Iterator[Fit]:
        """Yield fits with the most promising other shapes of one term."""
        term = fit.formula.terms[position]
        others = Projection(np.delete(fit.projection.design, position + 1, axis=0))
        left = others.residuals(self.rows.response / self.rows.allowed)
        costs: dict[Term, float] = {}
        for family in self._families(term):
            shapes = [self._with_best_limits(shape, others, left, fit.spare_rows) for shape in family]
            if shapes:
                cost, shape = min(shapes, key=lambda pair: pair[0])
                costs[shape] = cost
        ranked = sorted(costs, key=lambda shape: costs[shape])
        expected = self.expected[term.marker]
        # A cap that lies between two knots can rank behind a curve that only resembles it.
        as_expected = [shape for shape in ranked[SHAPES_FITTED:] if _with_transform_of(shape, expected) == shape]
        for shape in [*ranked[:SHAPES_FITTED], *as_expected[:1], *self._barely_limited(term)]:
            reshaped = with_fitted_knots(self.rows, fit.formula.with_term(shape).terms)
            if reshaped is not None:
                yield reshaped

    def _barely_limited(self, term: Term) -> Iterator[Term]:
        """Yield limits just inside the ends. Where many people share the end value, the first knot is too far in."""
        values = self.rows.columns[term.marker]
        inset = 1e-4 * np.ptp(values)
        if term.low < values.min():
            yield replace(term, low=float(values.min() + inset))
        if term.high > values.max():
            yield replace(term, high=float(values.max() - inset))

    def _families(self, term: Term) -> Iterator[list[Term]]:
        """Yield the shapes without limits, in lists of which only the best is worth fitting."""
        values = self.rows.columns[term.marker]
        unlimited = replace(term, low=-np.inf, high=np.inf, shift=0.0)
        logged = replace(unlimited, transform="log")
        families = [[replace(unlimited, transform=name)] for name in ("none", "log", "sqrt", "square", "reciprocal")]
        families.append([replace(logged, shift=1.0)])
        families.append([replace(logged, shift=float(share * np.median(values))) for share in SHIFTS])
        families.append(list(self._roundings(_with_transform_of(unlimited, term))))
        for family in families:
            defined = [_defined_for(shape, values) for shape in family]
            yield [shape for shape in defined if shape is not None]

    def _with_best_limits(self, shape: Term, others: Projection, left: Floats, spare_rows: int) -> tuple[float, Term]:
        """Try every floor with every cap at once: a limited term is the free one plus a correction at either end."""
        values = self.rows.columns[shape.marker]
        knots = self._knots[shape.marker]
        free = shape.shaped(values)
        corrections = shape.shaped(knots)[:, None] - free
        nothing = np.zeros(len(values))
        floors = [nothing, corrections * (values < knots[:, None])]
        caps = [nothing, corrections * (values > knots[:, None])]
        parts = np.vstack([free - free.mean(), *floors, *caps]) / self.rows.allowed
        shared = parts @ others.design.T
        products = parts @ parts.T - shared @ others.inverse @ shared.T
        with_left = parts @ left

        floor = np.arange(1, len(knots) + 2)[:, None]
        cap = floor.T + len(knots) + 1
        squares = products[0, 0] + products[floor, floor] + products[cap, cap]
        squares = squares + 2 * (products[0, floor] + products[0, cap] + products[floor, cap])
        lows = np.append(shape.low, knots)
        highs = np.append(shape.high, knots)
        is_possible = (lows[:, None] < highs) & (squares > 1e-12 * products[0, 0])
        gains = (with_left[0] + with_left[floor] + with_left[cap]) ** 2 / np.where(is_possible, squares, np.inf)
        variances = np.maximum((left @ left - gains) / spare_rows, NOISE_FLOOR**2)
        limits = np.isfinite(lows)[:, None].astype(int) + np.isfinite(highs)
        costs = spare_rows * np.log(variances) + PRICE * (limits + self._departures(shape))
        best_floor, best_cap = np.unravel_index(np.argmin(costs), costs.shape)
        return float(costs.min()), replace(shape, low=float(lows[best_floor]), high=float(highs[best_cap]))

    # The simplest shape that does as well

    def _simplified(self, fit: Fit, position: int) -> Fit:
        term = fit.formula.terms[position]
        expected = self.expected[term.marker]
        simpler = [
            replace(term, low=expected.low),
            replace(term, high=expected.high),
            replace(term, step=expected.step),
            _with_transform_of(term, expected),
        ]
        if term.shift:
            simpler += [replace(term, shift=0.0), replace(term, shift=1.0)]
        for shape in simpler:
            if self._departures(shape) < self._departures(term):
                refitted = with_fitted_knots(self.rows, fit.formula.with_term(shape).terms)
                if refitted is not None and self._cost(refitted) < self._cost(fit):
                    return self._simplified(refitted, position)
        return fit

    def _with_round_knots(self, fit: Fit) -> Fit:
        """People type a cap of 10, so a fitted 10.003 is taken for that if it fits as well."""
        for term in fit.formula.terms:
            for name in ("low", "high", "shift"):
                value = getattr(term, name)
                if not np.isfinite(value) or value == 0:
                    continue
                for digits in range(4):
                    shape = fit.formula.by_marker[term.marker].with_number(name, float(f"{value:.{digits}e}"))
                    rounded = least_squares(self.rows, fit.formula.with_term(shape).terms)
                    if rounded is not None and self._cost(rounded) < self._cost(fit) + 4:
                        fit = rounded
                        break
        return fit
