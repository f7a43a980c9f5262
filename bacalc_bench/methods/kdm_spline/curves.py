"""Smooth curves on age: each marker's least-squares line, plus a bend that is shrunk towards none.

The bend is a penalised spline, read as a random effect. Each marker's smoothness is averaged over a ladder of
penalties by their restricted likelihoods, with a prior that the markers estimate together. So a panel of straight
markers stays straight, and a panel of bent ones needs few people to bend.

Written here because scikit-learn's and SciPy's smoothers choose one marker's penalty at a time, by a search that is
far slower and that bends many straight markers in small cohorts.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bacalc_bench.support.arrays import Floats, effective_scale
from bacalc_bench.support.broken_lines import Places

# The curves are straight between this many evenly spaced knots.
KNOTS = 33
# The ladder: the variance of the smoothest bend, over that of its sampling error. The first rung is the line.
LADDER = np.append(0, np.logspace(-0.5, 7, 16))
# Before any marker is seen, a line is as likely as all bends together. That belief is worth two markers.
FIRST_BELIEF = np.append(0.5, np.full(len(LADDER) - 1, 0.5 / (len(LADDER) - 1)))
MARKERS_OF_BELIEF = 2
ROUNDS = 20
# A residual counts for no more than this many SDs in a bend, so that no curve is bent to reach one person.
LARGEST_RESIDUAL = 5


@dataclass(frozen=True)
class Curves:
    """Each marker's curve at the knots, a row for each, and its degrees of freedom, of which a line has 1."""

    values: Floats
    degrees: Floats


class Basis(NamedTuple):
    """Bends at the knots, a column for each, which among some people are orthonormal and free of any line.

    `smoothness` is each one's prior variance as a share of the smoothest one's. `weights` are the people's, scaled so
    that they add up to the effective number of people. `line` turns totals at the knots into the least-squares line.
    """

    places: Places
    weights: Floats
    line: Floats
    bends: Floats
    smoothness: Floats

    @classmethod
    def of(cls, age: Floats, weights: Floats, knots: Floats) -> "Basis":
        places = Places.of(age, knots)
        weights = weights * effective_scale(weights)
        shared = np.bincount(places.knot, weights * places.share * (1 - places.share), KNOTS - 1)
        products = np.diag(places.totals(weights, KNOTS) - np.append(shared, 0) - np.append(0, shared))
        products += np.diag(shared, 1) + np.diag(shared, -1)

        lines = np.column_stack([np.ones(KNOTS), np.linspace(-1, 1, KNOTS)])
        line = lines @ np.linalg.solve(lines.T @ products @ lines, lines.T)
        # Each hinge changes its slope at one knot, so a ridge on the hinges is the usual penalty on curvature.
        positions = np.arange(KNOTS)
        hinges = np.maximum(positions[:, None] - positions[1:-1], 0) / KNOTS
        hinges -= line @ products @ hinges
        sizes, mixtures = np.linalg.eigh(hinges.T @ products @ hinges)
        # Where people have few different ages, most bends cannot be seen in them.
        visible = sizes > 1e-10 * weights.sum()
        sizes = sizes[visible]
        bends = hinges @ mixtures[:, visible] / np.sqrt(sizes)
        # The power makes quick bends as unlikely as a penalty on the third derivative does.
        smoothness = (sizes / sizes.max(initial=0)) ** 1.5
        return cls(places, weights, line, bends, smoothness)


class Evidence(NamedTuple):
    """One marker's line, and on each rung of the ladder its bend, the bend's degrees of freedom and its likelihood."""

    line: Floats
    bends: Floats
    degrees: Floats
    likelihood: Floats


def knots_for(age: Floats) -> Floats:
    return np.linspace(age.min(), age.max(), KNOTS)


def fit_curves(x: Floats, age: Floats, weights: Floats, knots: Floats, straight: bool = False) -> Curves:
    """Fit a curve to each column of `x`, over the people who have it; or if `straight`, only its line."""
    everyones = Basis.of(age, weights, knots)
    markers = []
    for values in x.T:
        known = ~np.isnan(values)
        if known.all():
            markers.append(_evidence(values, everyones))
        else:
            markers.append(_evidence(values[known], Basis.of(age[known], weights[known], knots)))
    lines = np.array([marker.line for marker in markers])
    if straight:
        return Curves(lines, degrees=np.ones(len(lines)))
    chances = _chances_of_rungs(np.array([marker.likelihood for marker in markers]))
    bends = np.einsum("mr,mrk->mk", chances, [marker.bends for marker in markers])
    degrees = np.einsum("mr,mr->m", chances, [marker.degrees for marker in markers])
    return Curves(lines + bends, 1 + degrees)


def _evidence(values: Floats, basis: Basis) -> Evidence:
    people = basis.weights.sum()
    mean = basis.weights @ values / people
    centred = values - mean
    line = basis.line @ basis.places.totals(basis.weights * centred, KNOTS)
    residuals = centred - basis.places.read(line)
    limit = LARGEST_RESIDUAL * np.sqrt(basis.weights @ residuals**2 / people)
    residuals = np.clip(residuals, -limit, limit)

    unshrunk = basis.places.totals(basis.weights * residuals, KNOTS) @ basis.bends
    variances = np.outer(LADDER, basis.smoothness)
    kept_shares = variances / (1 + variances)
    squares = np.maximum(basis.weights @ residuals**2 - kept_shares @ unshrunk**2, np.finfo(float).tiny)
    log_likelihood = -np.log1p(variances).sum(axis=1) / 2 - max(people - 2, 0) / 2 * np.log(squares)
    return Evidence(
        line=mean + line,
        bends=(kept_shares * unshrunk) @ basis.bends.T,
        degrees=kept_shares.sum(axis=1),
        likelihood=np.exp(log_likelihood - log_likelihood.max()),
    )


def _chances_of_rungs(likelihoods: Floats) -> Floats:
    """Each marker's posterior over the ladder, under a prior that is estimated from all markers by EM."""
    belief = FIRST_BELIEF
    for _ in range(ROUNDS):
        chances = likelihoods * belief
        chances /= chances.sum(axis=1, keepdims=True)
        belief = chances.sum(axis=0) + MARKERS_OF_BELIEF * FIRST_BELIEF
    return chances
