"""Klemera and Doubal's method with a smooth curve in place of each marker's line."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from bacalc_bench.data.impute.imputation import lacks_too_many
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.age_lines import lines_on_age, variance
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.kdm import KDM
from bacalc_bench.methods.kdm_spline.curves import fit_curves, knots_for
from bacalc_bench.methods.kdm_spline.fit import KDMSplineFit
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.notes import OUTSIDE_TRAINING_AGES, Notes, first_that_applies, note_on_markers
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.broken_lines import Places
from bacalc_bench.support.errors import InputError

# Beyond these, the sum over biological ages would need millions of steps.
SMALLEST_S2_BA = 0.01
LARGEST_S2_BA = 1e6
# A value is held within so many residual SDs of its curve, or it could match a person to a far part of the curve
# against all their other markers. Lines have no such parts, and their limit only keeps the sum finite.
LIMITS = {"smooth": 5, "straight": 100}
# Once this share of what the markers say about age lies in their bends, KDM's own S²_BA has no more say.
MOSTLY_BENT = 0.25


@dataclass(eq=False, repr=False, kw_only=True)
class KDMSpline(Method):
    """KDM with a smooth curve for each marker. The score is the mean of biological age, given the markers and age.

    It also takes the options of `Method`.

    Parameters
    ----------
    curves : {"smooth", "straight"}
        Let each marker bend as much as the training rows warrant, or keep lines, which gives the scores of `KDM`.
    s2_ba : float, optional
        A given S²_BA. By default it is estimated from the training rows.

    Examples
    --------
    >>> from bacalc_bench import KDMSpline, Scenario, simulate_cohort
    >>> people = simulate_cohort(Scenario(curvature=2))
    >>> model = KDMSpline(["sbp", "bun", "hba1c", "albumin"]).fit(people)
    >>> (model.fits_["All"].degrees > 2).tolist()
    [True, False, True, False]
    """

    curves: Literal["smooth", "straight"] = "smooth"
    s2_ba: float | None = None

    registered_as = "kdm-spline"
    fit_type = KDMSplineFit
    uses_weights = True
    needs_complete_rows = False
    choices: ClassVar[dict[str, tuple[object, ...]]] = {"curves": ("smooth", "straight")}

    def check_options(self) -> None:
        super().check_options()
        if self.s2_ba is not None and not SMALLEST_S2_BA <= self.s2_ba <= LARGEST_S2_BA:
            raise InputError(
                f"{self.display_name}: s2_ba must be from {SMALLEST_S2_BA} to {LARGEST_S2_BA:,.0f}, not {self.s2_ba!r}."
            )

    def fit_group(self, sample: Sample) -> KDMSplineFit:
        fit = _fit_markers(sample, straight=self.curves == "straight")
        fit = replace(fit, s2_ba=self._s2_ba(fit, sample))
        if self.curves == "straight":
            return fit
        return self._with_offsets(fit, sample)

    def _s2_ba(self, fit: KDMSplineFit, sample: Sample) -> float:
        """The given S²_BA; or KDM's estimate, which gives way to that from pairs of markers as the markers bend.

        KDM takes the misfit of its lines for ageing, so its estimate will do only as long as they fit.
        """
        if self.s2_ba is not None:
            return float(self.s2_ba)
        by_pairs = None if self.curves == "straight" else _s2_ba_by_pairs(fit, sample)
        if by_pairs is None:
            return KDM().fit_group(sample).s2_ba
        slopes = fit.slopes
        share_in_bends = slopes.var(axis=1).sum() / (slopes**2).mean(axis=1).sum()
        share_of_pairs = share_in_bends / MOSTLY_BENT
        if share_of_pairs >= 1:
            return by_pairs
        try:
            by_lines = KDM().fit_group(sample).s2_ba
        except InputError:
            # KDM needs complete rows, and an estimate above 0. The pairs need neither.
            return by_pairs
        return float(by_lines + share_of_pairs * (by_pairs - by_lines))

    def _with_offsets(self, fit: KDMSplineFit, sample: Sample) -> KDMSplineFit:
        """Make the mean score at each age equal that age, as the model says it is and as lines make it by themselves.

        Curves alone miss it, since a curve on age is the curve on biological age blurred by S²_BA.
        """
        acceleration = self.score_group(fit, sample)["score"] - sample.age
        trend = fit_curves(acceleration[:, None], sample.age, _weights(sample), fit.knots)
        return replace(fit, offsets=trend.values[0])

    def score_group(self, fit: KDMSplineFit, sample: Sample) -> Outputs:
        score = fit.score(sample.x, sample.age, LIMITS[self.curves])
        score[lacks_too_many(sample, self.max_missing) | (sample.gaps == len(sample.names))] = np.nan
        return {"score": score}

    def row_notes(self, score: Floats, sample: Sample) -> list[Notes]:
        """The notes of any method; and whose values were held, and whose age lies past the fitted curves."""
        held = np.zeros(sample.x.shape, bool)
        outside = np.zeros(len(sample), bool)
        for group, members in sample.group_masks().items():
            rows = members & ~np.isnan(score)
            if rows.any():
                fit = self.fits_[group]
                age = sample.age[rows]
                held[rows] = fit.beyond_limit(sample.x[rows], age, LIMITS[self.curves])
                outside[rows] = (age < fit.knots[0]) | (age > fit.knots[-1])
        return [
            *super().row_notes(score, sample),
            note_on_markers(f"held at {LIMITS[self.curves]} SD from its curve", held, sample.names),
            first_that_applies({OUTSIDE_TRAINING_AGES: outside}),
        ]

    def parameters(self, fit: KDMSplineFit) -> dict[str, float]:
        parameters = {"S²_BA": fit.s2_ba}
        for position, name in enumerate(self.panel()):
            parameters[f"s: {name}"] = fit.s[position]
            parameters[f"df: {name}"] = fit.degrees[position]
        return parameters


def _weights(sample: Sample) -> Floats:
    if sample.weights is None:
        return np.ones(len(sample))
    return sample.weights / sample.weights.mean()


def _fit_markers(sample: Sample, straight: bool) -> KDMSplineFit:
    """The curves and the residual SDs about them, as yet without S²_BA."""
    # This refuses the markers that KDM does: those that are constant, hardly ever known, or age in disguise.
    lines_on_age(sample, lost_degrees=1, keep_constant=False)
    weights = _weights(sample)
    knots = knots_for(sample.age)
    curves = fit_curves(sample.x, sample.age, weights, knots, straight)
    places = Places.of(sample.age, knots)
    s = np.empty(len(sample.names))
    for position, values in enumerate(sample.x.T):
        known = ~np.isnan(values)
        residuals = (values - places.read(curves.values[position]))[known]
        people = len(residuals)
        s[position] = np.sqrt(variance(residuals, weights[known]) * people / (people - curves.degrees[position]))
    fit = KDMSplineFit(knots, curves.values, s, curves.degrees, s2_ba=np.nan, offsets=np.zeros(len(knots)))
    if np.abs(fit.slopes).max() < 1e-12:
        raise InputError(f"none of {', '.join(sample.names)} changes with age.")
    return fit


def _s2_ba_by_pairs(fit: KDMSplineFit, sample: Sample) -> float | None:
    """S²_BA from how the residuals of two markers go together, or None if nobody has two that change with age.

    Ageing moves each marker along its curve, so the product of two residuals averages S²_BA times that of the slopes.
    This regresses the one product on the other, over every person and pair.
    """
    places = Places.of(sample.age, fit.knots)
    pull = np.zeros(len(sample))
    pull_squares = np.zeros(len(sample))
    weight = np.zeros(len(sample))
    weight_squares = np.zeros(len(sample))
    for values, curve, slopes, s in zip(sample.x.T, fit.curves, fit.slopes, fit.s, strict=True):
        slope = np.where(np.isnan(values), 0, places.read(slopes))
        residual = np.clip(np.nan_to_num((values - places.read(curve)) / s), -LIMITS["smooth"], LIMITS["smooth"])
        pull += slope * residual
        pull_squares += (slope * residual) ** 2
        weight += slope**2
        weight_squares += (slope**2) ** 2
    # Nobody counts for more than the median person, or the steep years of growth would speak for all ages.
    typical_weight = np.median(weight[weight > 0])
    counts = _weights(sample) * (typical_weight / np.maximum(weight, typical_weight)) ** 2
    # The square of a sum, less the squares of its terms, is the sum over all pairs.
    products = counts * (pull**2 - pull_squares)
    slope_products = counts * (weight**2 - weight_squares)
    total = slope_products.sum()
    if total <= 0:
        return None
    s2_ba = products.sum() / total
    standard_error = np.linalg.norm(products - s2_ba * slope_products) / total
    # Ageing cannot explain more than all of the residuals' spread along the curves.
    ceiling = float(counts @ pull**2 / (counts @ weight**2))
    return _mean_below(ceiling, s2_ba, standard_error)


def _mean_below(ceiling: float, estimate: float, standard_error: float) -> float:
    """The posterior mean of a variance whose SD is equally likely anywhere from 0 to the ceiling's.

    That is the estimate itself wherever it is precise, and otherwise stays above 0 and within reason.
    """
    variances = ceiling * np.linspace(0, 1, 2001)[1:] ** 2
    misfit = ((variances - estimate) / max(standard_error, ceiling / 1000)) ** 2
    return float(np.average(variances, weights=np.exp((misfit.min() - misfit) / 2)))
