"""The names that a difference in a formula can be given. A name counts only if it predicts the number that was read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.inputs import Input
from bacalc_bench.agreement.diagnosis.known_tools import EVERY_DIGIT
from bacalc_bench.agreement.diagnosis.naming.wording import figure
from bacalc_bench.agreement.diagnosis.reading.outer import Curve
from bacalc_bench.methods.formula import Formula, Term
from bacalc_bench.support.arrays import Floats


class Known(NamedTuple):
    """A factor on a coefficient, or a shift of the scores, and the cause that gives just that."""

    value: float
    cause: Cause | None


class Step(NamedTuple):
    """One cause on the way from the reference's formula to the column's, and the formula after it."""

    cause: Cause
    formula: Formula


class Knowledge:
    """What is known of how a method's formula gets changed. Of most methods, that is little."""

    # Each is a factor on all coefficients, which leaves a score of `pivot` where it is.
    scales: Sequence[Known] = ()
    pivot: float | None = None
    # The cause under which all coefficients are rounded together.
    as_printed: Cause | None = None
    curves: Sequence[Curve] = ()

    def __init__(self, is_published: bool) -> None:
        self.is_published = is_published

    def printed(self, coefficient: float, scale: float) -> float:
        """A coefficient in years, as the method's own paper would print it."""
        return coefficient / scale

    def other_scale(self, scale: float) -> Cause | None:
        """The cause of any factor about the pivot."""
        return None

    def coefficients(self, source: Input, expected: Term) -> list[Known]:
        """The known factors on one coefficient. Any published one may have been rounded."""
        if not self.is_published or not expected.coefficient:
            return []
        printed = self.printed(expected.coefficient, scale=1)
        known = []
        for digits in range(1, 6):
            rounded = float(f"{printed:.{digits}e}")
            text = f"{source.label}'s coefficient is rounded to {figure(rounded, digits + 1)}."
            cause = Cause("coefficient-rounded", text, EVERY_DIGIT, source.header, rounded, is_rounding=True)
            known.append(Known(rounded / printed, cause))
        return known

    def constants(self, scale: float) -> list[list[Known]]:
        """For each additive constant, the known shifts of the scores."""
        return []

    def other_cap(self, cap: float, allowed: float, scale: float) -> Cause | None:
        """The cause of a cap of the scores, if its height gives it away."""
        return None

    def through_risk(self, scores: Floats, column: Floats, scale: float) -> Floats | None:
        """The scores as they come out of a detour through a risk, for a method that has one."""
        return None

    def lost_digits(self, column: Floats) -> Floats:
        """How far arithmetic alone may have moved each value."""
        return np.zeros(len(column))
