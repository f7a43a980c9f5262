"""Selecting a block's markers and regressing age on them: adaptive ridge regression with recursive elimination.

A ridge regression ranks the markers. The better half is fitted again, each marker penalised in inverse proportion to
its last coefficient, and so on down to a single marker. It is written by hand because each step is one exact solve
on the shorter side of the matrix, where an elastic net's search is many times slower, and was less accurate.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bacalc_bench.support.arrays import Floats, Integers

# Each is the ratio of noise to signal that the fit expects. The first, being the steadiest, also ranks the markers.
PENALTIES = (3.0, 1.0, 0.3, 0.1, 0.02)


class Step(NamedTuple):
    """The positions of the `markers` still in, with a column of `slopes` and an intercept for each penalty."""

    markers: Integers
    slopes: Floats
    intercepts: Floats


def panel_sizes(markers: int, people: int) -> list[int]:
    """How many markers each step keeps. All are tried together only if the people outnumber them."""
    sizes = [markers] if markers < people else []
    while markers > 1:
        markers = (markers + 1) // 2
        sizes.append(markers)
    return sizes


def eliminate(scaled: Floats, age: Floats, sizes: Sequence[int]) -> list[Step]:
    """Fit every step on these people. `scaled` has no gaps, and is overwritten."""
    means = scaled.mean(axis=0)
    scaled -= means
    centred_age = age - age.mean()
    markers = np.arange(scaled.shape[1])
    slopes = _ridge(scaled, centred_age, [PENALTIES[0] * len(markers)])
    steps = []
    for size in sizes:
        # The tiny floor spares a division by zero where everyone has one age.
        importance = np.abs(slopes[:, 0]) + np.finfo(float).tiny
        kept = np.argsort(-importance, kind="stable")[:size]
        markers = markers[kept]
        # Stretching a column is the same as lightening its penalty.
        stretch = np.sqrt(importance[kept] / importance[kept].sum())
        stretched = scaled[:, markers]
        stretched *= stretch
        slopes = stretch[:, None] * _ridge(stretched, centred_age, PENALTIES)
        steps.append(Step(markers, slopes, intercepts=age.mean() - means[markers] @ slopes))
    return steps


def _ridge(x: Floats, y: Floats, penalties: Sequence[float]) -> Floats:
    """A column of ridge coefficients for each penalty."""
    people, markers = x.shape
    if markers <= people:
        return _solve_for_each(x.T @ x, x.T @ y, penalties)
    return x.T @ _solve_for_each(x @ x.T, y, penalties)


def _solve_for_each(products: Floats, target: Floats, penalties: Sequence[float]) -> Floats:
    """Solve (products + penalty × identity) @ solution = target."""
    from scipy.linalg import cho_factor, cho_solve

    solutions = []
    for penalty in penalties:
        penalised = products.copy()
        penalised[np.diag_indices(len(penalised))] += penalty
        # The matrix is symmetric, and its transpose is laid out as LAPACK wants it.
        factor = cho_factor(penalised.T, lower=True, overwrite_a=True, check_finite=False)
        solutions.append(cho_solve(factor, target, check_finite=False))
    return np.column_stack(solutions)
