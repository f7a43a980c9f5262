"""Which further markers a column rests on, among many with gaps of their own."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from bacalc_bench.agreement.diagnosis.reading.estimate import SPARE_ROWS
from bacalc_bench.agreement.diagnosis.reading.least_squares import NOISE_FLOOR, Fit, Projection, Rows, least_squares
from bacalc_bench.agreement.diagnosis.reading.shapes import PRICE
from bacalc_bench.methods.formula import Term
from bacalc_bench.support.arrays import Floats, Mask

MOST_ADDED = 60
# A marker stays in a distance only if the residuals' variance would be this many times as large without it.
MUST_MATTER = 1.5


def select_markers(rows: Rows, fixed: Sequence[Term], candidates: Sequence[str]) -> list[Term]:
    """Stepwise selection. Each model is fitted to the rows that have all of its markers."""
    chosen: dict[str, Term] = {}
    for _ in range(MOST_ADDED):
        known = rows.take(_have_all(rows.columns, list(chosen)))
        fit = least_squares(known, [*fixed, *chosen.values()])
        if fit is None:
            break
        needless = _needless(fit, list(chosen))
        if needless:
            del chosen[needless]
            continue
        gains = {
            term: _gain(known, fit, term)
            for name in candidates
            for term in _shapes(name, known.columns[name])
            if term != chosen.get(name)
        }
        best = max(gains, key=lambda term: gains[term], default=None)
        if fit.noise == NOISE_FLOOR or best is None or gains[best] < PRICE:
            break
        if best.marker in chosen and not _is_better_shape(known, fit, best):
            candidates = [name for name in candidates if name != best.marker]
            continue
        chosen[best.marker] = best
    return list(chosen.values())


def _have_all(columns: Mapping[str, Floats], names: list[str]) -> Mask:
    known = np.ones(len(next(iter(columns.values()))), bool)
    for name in names:
        known &= np.isfinite(columns[name])
    return known


def _shapes(name: str, values: Floats) -> Iterator[Term]:
    lowest = np.fmin.reduce(values, initial=np.inf)
    yield Term(name, 0.0)
    if lowest > 0:
        yield Term(name, 0.0, "log")
    if lowest >= 0:
        yield Term(name, 0.0, "log", shift=1.0)


def _gain(rows: Rows, fit: Fit, term: Term) -> float:
    """The χ² that the term would bring, from the people who have its marker."""
    values = term.shaped(rows.columns[term.marker])
    known = np.isfinite(values)
    if known.sum() < len(fit.formula.terms) + 2 + SPARE_ROWS:
        return 0.0
    centred = np.where(known, values - values[known].mean(), 0) / rows.allowed
    own = fit.projection.residuals(centred)
    if own @ own <= 1e-10 * (centred @ centred):
        return 0.0
    share = (own @ fit.residuals) ** 2 / (own @ own) / (fit.residuals @ fit.residuals + 1e-300)
    return float(-fit.spare_rows * np.log(np.maximum(1 - share, 1e-300)))


def _is_better_shape(rows: Rows, fit: Fit, term: Term) -> bool:
    reshaped = least_squares(rows, fit.formula.with_term(term).terms)
    return reshaped is not None and reshaped.noise < fit.noise


def _needless(fit: Fit, names: list[str]) -> str | None:
    """The chosen marker that adds least, if it adds next to nothing. The chosen terms stand last."""
    if not names:
        return None
    coefficients = np.array([term.coefficient for term in fit.formula.terms[-len(names) :]])
    variances = np.diag(fit.projection.inverse)[-len(names) :] * fit.noise**2
    chi_squares = coefficients**2 / variances
    return names[int(np.argmin(chi_squares))] if chi_squares.min() < PRICE / 2 else None


def select_for_a_distance(rows: Rows, candidates: Sequence[str], with_logarithms: bool) -> list[Term]:
    """The square of a Mahalanobis distance is a quadratic in its markers, so each brings its products along."""
    if not len(rows) or rows.response.min() < 0:
        return []
    chosen: list[Term] = []
    while True:
        taken = [term.marker for term in chosen]
        gains = {name: _quadratic_gain(rows, chosen, Term(name, 0.0)) for name in candidates if name not in taken}
        best = max(gains, key=gains.__getitem__, default=None)
        if best is None or gains[best] < PRICE:
            break
        shapes = list(_shapes(best, rows.columns[best])) if with_logarithms else [Term(best, 0.0)]
        chosen.append(max(shapes, key=lambda shape: _quadratic_gain(rows, chosen, shape)))
    # What the first markers seemed to need is judged again, now that the others are in.
    for term in chosen.copy():
        others = [other for other in chosen if other is not term]
        shapes = list(_shapes(term.marker, rows.columns[term.marker])) if with_logarithms else [term]
        chosen = [*others, max(shapes, key=lambda shape: _quadratic_gain(rows, others, shape))]
    least_gain = len(rows) / 2 * np.log(MUST_MATTER)
    return [term for term in chosen if _quadratic_gain(rows, [one for one in chosen if one != term], term) > least_gain]


def _quadratic_gain(rows: Rows, chosen: list[Term], term: Term) -> float:
    """The χ² that a marker and its products bring to a quadratic in the chosen ones, less twice their number."""
    values = np.array([one.shaped(rows.columns[one.marker]) for one in [*chosen, term]])
    known = np.isfinite(values).all(axis=0)
    first, second = np.tril_indices(len(values) + 1)
    if known.sum() < len(first) + SPARE_ROWS:
        return 0.0
    centred = values[:, known] - values[:, known].mean(axis=1, keepdims=True)
    factors = np.vstack([np.ones(known.sum()), centred])
    design = factors[first] * factors[second]
    squares = rows.response[known] ** 2
    floor = np.sum((2 * rows.response * rows.allowed)[known] ** 2) / 10
    without = max(float(np.sum(Projection(design[: -len(factors)]).residuals(squares) ** 2)), floor)
    with_it = max(float(np.sum(Projection(design).residuals(squares) ** 2)), floor)
    return float((known.sum() - len(design)) * np.log(without / with_it) - 2 * len(factors))
