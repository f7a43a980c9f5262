"""How far the values of a column may have moved when they were rounded for storage."""

from typing import NamedTuple

import numpy as np

from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.words import counted

MOST_DECIMALS = 6
SIGNIFICANT_DIGITS = range(4, 9)


class _Rounding(NamedTuple):
    """A rounding that would explain the values: each one's largest error under it, and its name."""

    errors: Floats
    words: str

    def coarseness(self) -> float:
        """The mean log error, rounded so that two roundings with the same grid are equally coarse."""
        return round(float(np.log(self.errors).mean()), 9)


def rounding_of(column: Floats) -> tuple[Floats, str]:
    """Each value's largest rounding error, and the rounding in words; zeros and "" if none is evident."""
    errors = np.zeros(len(column))
    # A zero lies on every grid, so it says nothing.
    telling = np.isfinite(column) & (column != 0)
    candidates = _possible_roundings(column[telling])
    if not candidates:
        return errors, ""
    coarsest = max(candidates, key=_Rounding.coarseness)
    errors[telling] = coarsest.errors
    errors[column == 0] = coarsest.errors.min()
    return errors, coarsest.words


def _possible_roundings(values: Floats) -> list[_Rounding]:
    """The coarsest rounding of each kind that fits every value."""
    if len(values) == 0:
        return []
    single = _to_single_precision(values)
    decimals = _to_decimals(values, single)
    candidates = [decimals]
    # Values with two decimals or fewer often have few significant digits too, without being rounded to them.
    if decimals is None or decimals.errors[0] < 0.005:
        candidates.append(_to_significant_digits(values))
    candidates.append(single)
    return [candidate for candidate in candidates if candidate is not None]


def _to_decimals(values: Floats, single: _Rounding | None) -> _Rounding | None:
    """Stata and others store a rounded value in single precision, which moves it off its grid a little."""
    for decimals in range(MOST_DECIMALS + 1):
        step = np.broadcast_to(10.0**-decimals, len(values))
        words = counted(decimals, "decimal")
        if _on_grid(values, step):
            return _Rounding(step / 2, words)
        is_fine_enough = single is not None and 20 * single.errors.max() < step[0]
        if single and is_fine_enough and (values.round(decimals).astype(np.float32) == values).all():
            return _Rounding(step / 2 + single.errors, words)
    return None


def _to_significant_digits(values: Floats) -> _Rounding | None:
    magnitude = 10.0 ** np.floor(np.log10(np.abs(values)))
    for digits in SIGNIFICANT_DIGITS:
        step = magnitude * 10.0 ** (1 - digits)
        if _on_grid(values, step):
            return _Rounding(step / 2, f"{digits} significant digits")
    return None


def _to_single_precision(values: Floats) -> _Rounding | None:
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    if not (single == values).all():
        return None
    return _Rounding(np.abs(np.spacing(single)).astype(float) / 2, "single precision")


def _on_grid(values: Floats, step: Floats) -> bool:
    """Whether every value is a whole number of its steps. A glance at the first few rules most grids out."""
    return _are_whole(values[:20] / step[:20]) and _are_whole(values / step)


def _are_whole(numbers: Floats) -> bool:
    return bool((np.abs(numbers - np.round(numbers)) < 1e-6).all())
