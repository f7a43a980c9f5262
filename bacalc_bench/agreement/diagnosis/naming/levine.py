"""What is known of how implementations change Levine's clock.

Its score is offset + (ln(scale × growth) + intercept + Σ coefficient × value) / divisor. A column shows each
coefficient over the divisor, and one constant into which all the others merge.
"""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.inputs import Input
from bacalc_bench.agreement.diagnosis.known_tools import (
    AS_PRINTED,
    LEVINE_CONSTANTS,
    MISTYPED_DIVISOR,
    OTHER_PRINTED_GROWTHS,
    RISK_CAPPED,
    RISK_FROM_MORE_THAN_ONE,
)
from bacalc_bench.agreement.diagnosis.naming.knowledge import Knowledge, Known
from bacalc_bench.agreement.diagnosis.naming.wording import figure, told_apart
from bacalc_bench.agreement.diagnosis.reading.outer import Curve
from bacalc_bench.agreement.differences import differs
from bacalc_bench.methods.formula import Term
from bacalc_bench.methods.published.levine import CONSTANTS, LevinePhenoAge
from bacalc_bench.support.arrays import Floats

ROUNDED_DIVISORS = (0.09, 0.0902, 0.09016, 0.09017)
# A divisor within this share of the published one is taken to be a rounding of it.
ROUNDED = 0.002
# Beyond this cumulative hazard, 1 − exp(−hazard) is exactly 1 in double precision.
OVERFLOWING_HAZARD = 37.5
RANGE_OF_SCORES = (-100, 135)
METHYLATION_CURVE = Cause(
    "rising-curve",
    "The score P is passed through the rising curve P / (1 + 1.28047 exp(0.0344329 (P − 182.344))), "
    "which some calculators offer as an estimate of the methylation clock.",
    "Give P itself.",
)
RISK_FOR_AGE = Cause("risk-for-age", "The column holds the 10-year risk of death, not the age.", "Turn it into an age.")


class LevineKnowledge(Knowledge):
    as_printed = AS_PRINTED.cause

    def __init__(self, model: LevinePhenoAge) -> None:
        super().__init__(is_published=True)
        self.own = {**CONSTANTS, **(model.constants or {})}
        self.pivot = self.own["offset"]
        self.scales = [Known(self.own["divisor"] / MISTYPED_DIVISOR.constants["divisor"], MISTYPED_DIVISOR.cause)]
        for divisor in ROUNDED_DIVISORS:
            scale = self.own["divisor"] / divisor
            self.scales.append(Known(scale, self.other_scale(scale)))
        self.curves = [
            Curve(_as_methylation_age, *RANGE_OF_SCORES, METHYLATION_CURVE),
            Curve(partial(_risk, self.own), *RANGE_OF_SCORES, RISK_FOR_AGE),
        ]
        for scale in (1, self.scales[0].value):
            for constants in self._ways_to_the_risk(scale):
                function = partial(_round_trip, constants | RISK_FROM_MORE_THAN_ONE.constants)
                self.curves.append(Curve(function, *RANGE_OF_SCORES, RISK_FROM_MORE_THAN_ONE.cause))

    def printed(self, coefficient: float, scale: float) -> float:
        return coefficient * self.own["divisor"] / scale

    def other_scale(self, scale: float) -> Cause:
        divisor = self.own["divisor"] / scale
        found, _ = told_apart(divisor, self.own["divisor"])
        text = f"The divisor is {found}, not {self.own['divisor']:g}."
        remedy = f"Divide by {self.own['divisor']:g}."
        return Cause("other-divisor", text, remedy, value=divisor, is_rounding=abs(scale - 1) < ROUNDED)

    def coefficients(self, source: Input, expected: Term) -> list[Known]:
        known = []
        for other in LEVINE_CONSTANTS:
            if self.own.get(source.name) and source.name in other.constants:
                cause = replace(other.cause, marker=source.header) if other.cause.marker else other.cause
                known.append(Known(other.constants[source.name] / self.own[source.name], cause))
        return known + super().coefficients(source, expected)

    def constants(self, scale: float) -> list[list[Known]]:
        choices = []
        for name in ("offset", "intercept", "scale", "growth"):
            values = [(other.constants[name], other.cause) for other in LEVINE_CONSTANTS if name in other.constants]
            if name == "growth":
                values += [(growth, AS_PRINTED.cause) for growth in OTHER_PRINTED_GROWTHS]
            choices.append([Known(self._shift(name, value, scale), cause) for value, cause in values])
        return choices

    def _shift(self, name: str, value: float, scale: float) -> float:
        """The years by which another value of an additive constant moves every score."""
        if name == "offset":
            return value - self.own[name]
        change = value - self.own[name] if name == "intercept" else np.log(value / self.own[name])
        return change * scale / self.own["divisor"]

    def _ways_to_the_risk(self, scale: float) -> list[dict[str, float]]:
        """The constants between the score and the risk, which are too slight for a column's formula to tell apart."""
        return [
            self.own | {"divisor": self.own["divisor"] / scale, "scale": factor, "offset": offset}
            for factor, offset in product((self.own["scale"], 0.00553), (self.own["offset"], 141.5))
        ]

    def other_cap(self, cap: float, allowed: float, scale: float) -> Cause | None:
        for nines, constants in product(range(2, 16), self._ways_to_the_risk(scale)):
            risk = 1 - 10.0**-nines
            if abs(_round_trip(constants | {"cap": risk}, np.array([200.0]))[0] - cap) <= allowed:
                text = f"The risk is capped at {figure(risk, nines)}, which caps the score at {figure(cap)}."
                return replace(RISK_CAPPED.cause, text=text, value=cap)
        return None

    def through_risk(self, scores: Floats, column: Floats, scale: float) -> Floats:
        # Only the very ill lose digits.
        ill = np.flatnonzero(scores > 100)
        trips = [_round_trip(constants, scores[ill]) for constants in self._ways_to_the_risk(scale)]
        # Some programs turn the infinite score into a blank.
        trips = [np.where(np.isinf(trip) & np.isnan(column[ill]), np.nan, trip) for trip in trips]
        after = scores.copy()
        after[ill] = min(trips, key=lambda trip: np.count_nonzero(differs(trip, column[ill], 1e-6)))
        return after

    def lost_digits(self, column: Floats) -> Floats:
        hazard = _hazard(self.own, np.nan_to_num(np.minimum(column, 200)))
        lost = np.finfo(float).eps * np.exp(np.minimum(hazard, OVERFLOWING_HAZARD))
        return np.where(hazard < OVERFLOWING_HAZARD, np.minimum(lost, 1), 0)


def _hazard(constants: dict[str, float], scores: Floats) -> Floats:
    return np.exp((scores - constants["offset"]) * constants["divisor"]) / constants["scale"]


def _risk(constants: dict[str, float], scores: Floats) -> Floats:
    return 1 - np.exp(-_hazard(constants, scores))


def _round_trip(constants: dict[str, float], scores: Floats) -> Floats:
    """From a score to its 10-year risk and back, with the faults that `constants` put on the way."""
    with np.errstate(all="ignore"):
        risk = np.minimum(_risk(constants, scores), constants["cap"])
        logarithm = np.log(-constants["scale"] * np.log(constants["whole"] - risk))
    return constants["offset"] + logarithm / constants["divisor"]


def _as_methylation_age(scores: Floats) -> Floats:
    return scores / (1 + 1.28047 * np.exp(0.0344329 * (scores - 182.344)))
