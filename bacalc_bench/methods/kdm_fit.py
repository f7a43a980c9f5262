"""The fitted numbers of Klemera and Doubal's method, and the weights that follow from them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from bacalc_bench.methods.age_lines import Lines
from bacalc_bench.methods.kdm_interval import (
    DeferredErrorModel,
    ErrorModel,
)
from bacalc_bench.methods.model_file import restore_fit
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

BACALC_LARGEST_R_CHAR = 0.9999
# For each weighting, what must stand in for s so that k² / s² gives it.
SD_FOR_WEIGHTING: dict[str, Callable[[Lines], Floats]] = {
    "k2/s2": lambda lines: lines.s,
    "k2/s": lambda lines: np.sqrt(lines.s),
    "k2/s4": lambda lines: lines.s**2,
    "k/s": lambda lines: np.sqrt(np.abs(lines.k) * lines.s),
    "marker-sd": lambda lines: lines.s / np.sqrt(1 - lines.r**2),
    "r": lambda lines: np.abs(lines.k) / np.sqrt(np.abs(lines.r) + np.finfo(float).tiny),
    "equal": lambda lines: np.abs(lines.k),
}


@dataclass(frozen=True)
class KDMFit:
    """Each marker's line on age (slope k, intercept q, residual SD s, correlation r), and S²_BA.

    `correction` is the term that is taken from Var(BA_E − age) to give S²_BA. `errors` is what the personal interval
    needs. It is None where the interval is withheld, and in a fit that BioAge or version 0.1 saved. A paper's
    parameters give no r, r_char or correction either.
    """

    k: Floats
    q: Floats
    s: Floats
    r: Floats
    r_char: float
    correction: float
    s2_ba: float
    notes: tuple[str, ...] = ()
    errors: ErrorModel | DeferredErrorModel | None = field(default=None, repr=False)

    @property
    def w(self) -> Floats:
        """Each marker's weight."""
        return (self.k / self.s) ** 2

    @property
    def coefficients(self) -> Floats:
        """Each marker's factor in the numerator of BA_E."""
        return self.k / self.s**2

    @property
    def error_model(self) -> ErrorModel | None:
        """What the training rows say of the score's error, if that is known."""
        if isinstance(self.errors, DeferredErrorModel):
            return self.errors.get()
        return self.errors

    def stored(self) -> dict[str, Any]:
        """The fit for a model file, with the error model in place of the training rows."""
        if np.isnan(self.correction):
            raise InputError("A model of a paper's parameters cannot be saved. Keep its TOML file instead.")
        return asdict(replace(self, errors=self.error_model))

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "KDMFit":
        """The inverse of `stored`."""
        parts = restore_fit(dict, stored)
        parts["errors"] = None
        if stored.get("errors") is not None:
            parts["errors"] = restore_fit(ErrorModel, stored["errors"])
        return cls(**parts)


def characteristic_correlation(k: Floats, s: Floats, r: Floats, signed: bool = False) -> float:
    """r_char. The paper weights each r by r / √(1 − r²), to which k / s is proportional."""
    signal = k / s
    if not signed:
        return float(signal @ r / np.abs(signal).sum())
    # A signed r_char can pass 1, and BACalc holds it just short of that.
    return float(np.clip(signal @ r / signal.sum(), -BACALC_LARGEST_R_CHAR, BACALC_LARGEST_R_CHAR))
