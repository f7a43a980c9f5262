"""The regressions of one score on one exposure, under one set of covariates."""

from dataclasses import dataclass

import numpy as np

from bacalc_bench.analyses.exposures.division import Curve, Division
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People
from bacalc_bench.outcomes.regression import SMALL_CLASS, Estimate, LinearFit, has_variance, regress
from bacalc_bench.outcomes.splines import LINE
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

PER_SD = "SD"
PER_DOUBLING = "doubling"
EXPOSURE = "the exposure"
NO_DIFFERENCE = Estimate(0.0, error=np.nan, degrees=1)


@dataclass(frozen=True)
class Contrast:
    """A class of `n` people against the reference."""

    label: str
    n: int
    estimate: Estimate
    note: str = ""


@dataclass(frozen=True)
class Relation:
    """All that the regressions say. `slopes` are per SD and per doubling, and `curve` is at the division's grid."""

    contrasts: list[Contrast]
    p_classes: float
    trend: Estimate | None
    slopes: dict[str, Estimate]
    curve: list[Estimate]
    p_nonlinear: float


@dataclass(frozen=True)
class Regressions:
    """The cohort's `rows` that enter, and the `measure` and the `people` of just those rows."""

    division: Division
    rows: Mask
    measure: Measure
    people: People

    def relation(self) -> Relation:
        contrasts, p_classes = self._by_class()
        curve, p_nonlinear = self._spline(self.division.curve)
        return Relation(contrasts, p_classes, self._trend(), self._slopes(), curve, p_nonlinear)

    def _fit(self, terms: dict[str, Floats]) -> LinearFit:
        return regress(self.measure.values, terms, self.people).widened(self.measure.widen)

    def _slope(self, values: Floats) -> Estimate:
        return self._fit({EXPOSURE: values}).estimate(EXPOSURE)

    def _by_class(self) -> tuple[list[Contrast], float]:
        """Each class against the reference, and the test of whether any class with an interval differs."""
        members = self.division.groups.take(self.rows).masks()
        reference = self.division.groups.labels[self.division.reference]
        if reference not in members:
            raise InputError(f"nobody in the reference class, {reference}, has this score.")
        fit = self._fit({label: rows.astype(float) for label, rows in members.items() if label != reference})
        reference_has_variance = has_variance(members[reference], self.people)
        contrasts = []
        tested = []
        for label, rows in members.items():
            size = int(np.count_nonzero(rows))
            if label == reference:
                contrasts.append(Contrast(label, size, NO_DIFFERENCE, "reference"))
            elif reference_has_variance and has_variance(rows, self.people):
                contrasts.append(Contrast(label, size, fit.estimate(label), "few people" if size < SMALL_CLASS else ""))
                tested.append(label)
            else:
                estimate = fit.estimate(label).without_error()
                contrasts.append(Contrast(label, size, estimate, "too few people or PSUs for an interval"))
        return contrasts, fit.joint_p(tested)

    def _trend(self) -> Estimate | None:
        if self.division.steps is None:
            return None
        return self._slope(self.division.steps[self.division.groups.codes[self.rows]])

    def _slopes(self) -> dict[str, Estimate]:
        if self.division.numbers is None:
            return {}
        values = self.division.numbers[self.rows]
        slopes = {PER_SD: self._slope(values / self.division.sd)}
        if self.division.is_skewed and self.division.is_positive:
            slopes[PER_DOUBLING] = self._slope(np.log2(values))
        return slopes

    def _spline(self, curve: Curve | None) -> tuple[list[Estimate], float]:
        """The differences from the median along the curve, and the test of its bends."""
        if curve is None or self.division.numbers is None:
            return [], np.nan
        try:
            fit = self._fit(curve.terms(self.division.numbers[self.rows]))
        except InputError:
            # Too few distinct values lie between the knots. The classes and the slope stand without a curve.
            return [], np.nan
        along = np.column_stack(list(curve.terms(curve.grid).values()))
        at_median = along[np.searchsorted(curve.grid, curve.median)]
        bends = [name for name in fit.names if name != LINE]
        return [fit.contrast(point - at_median) for point in along], fit.joint_p(bends)
