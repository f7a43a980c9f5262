"""Klemera and Doubal's method with a smooth curve in place of each marker's line."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from bacalc_bench.data.impute.imputation import lacks_too_many
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.age_lines import lines_on_age, variance
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.kdm_curves import Places, fit_curves, knots_for
from bacalc_bench.methods.kdm_fit import (
    characteristic_correlation,
    refuse_few_complete,
    refuse_nonpositive,
)
from bacalc_bench.methods.kdm_spline_fit import KDMSplineFit
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.notes import Notes, first_that_applies, note_on_markers
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

# Beyond these, the sum over biological ages would need millions of steps.
SMALLEST_S2_BA = 0.01
LARGEST_S2_BA = 1e6
# A value is held within so many residual SDs of its curve, or it could match a person to a far part of the curve
# against all their other markers. Lines have no such parts, and their limit only keeps the sum finite.
LIMITS = {"smooth": 5, "straight": 100}
# Ages are evenly spread if the variance that their range suggests is within this factor of the observed one.
EVEN_SPREAD = 1.25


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
                f"{self.name}: s2_ba must be from {SMALLEST_S2_BA} to {LARGEST_S2_BA:,.0f}, not {self.s2_ba!r}."
            )

    def fit_group(self, sample: Sample) -> KDMSplineFit:
        fit = _fit_markers(sample, straight=self.curves == "straight")
        fit = replace(fit, s2_ba=self._s2_ba(fit, sample))
        if self.curves == "straight":
            return fit
        return self._with_offsets(fit, sample)

    def _s2_ba(self, fit: KDMSplineFit, sample: Sample) -> float:
        """The given S²_BA; or KDM's own estimate, with the curves' tangents at each person's age for its lines."""
        if self.s2_ba is not None:
            return float(self.s2_ba)
        complete = sample.take(sample.gaps == 0)
        refuse_few_complete(len(complete))
        about_age, noise_ratio = _variance_and_noise(fit, complete, sample)
        range_variance = float(np.ptp(sample.age)) ** 2 / 12
        observed_variance = variance(sample.age, sample.weights)
        by_range = about_age - noise_ratio * range_variance
        # Curves leave less of the variance to ageing than lines do, so a range that overstates the noise hurts more.
        range_will_do = self.curves == "straight" or 1 / EVEN_SPREAD < range_variance / observed_variance < EVEN_SPREAD
        if range_will_do and by_range > 0:
            return by_range
        s2_ba = about_age - noise_ratio * observed_variance
        refuse_nonpositive(s2_ba, sample.names)
        return s2_ba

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
            first_that_applies({"age is outside the training ages": outside}),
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


def _variance_and_noise(fit: KDMSplineFit, complete: Sample, everyone: Sample) -> tuple[float, float]:
    """Var(BA_E − age) among the complete rows, and the part of it that is noise as a multiple of age's variance."""
    places = Places.of(complete.age, fit.knots)
    numerator = np.zeros(len(complete))
    total_weight = np.zeros(len(complete))
    for values, curve, slopes, s in zip(complete.x.T, fit.curves, fit.slopes, fit.s, strict=True):
        slope = places.read(slopes)
        numerator += slope * (values - places.read(curve)) / s
        total_weight += slope**2
    # BA_E is mostly noise at ages where the curves are flat, so people there count less. Nobody counts more than the
    # median person, or the steep years of growth would speak for all ages.
    precision = np.minimum(total_weight, np.median(total_weight))
    counts = _weights(complete) * precision**2
    about_age = variance(numerator / total_weight, counts)

    slopes = np.sqrt(fit.slopes**2 @ places.totals(counts) / counts.sum())
    signal = slopes * _sd_of_age(everyone)
    r_char = characteristic_correlation(slopes, np.ones(len(slopes)), r=signal / np.sqrt(1 + signal**2))
    flatness = np.average((slopes @ slopes) / total_weight, weights=counts)
    return about_age, float(flatness * (1 - r_char**2) / r_char**2 / len(slopes))


def _sd_of_age(sample: Sample) -> Floats:
    """The SD of age among those who have each marker, with the divisor n − 1 that the residual SDs have."""
    weights = _weights(sample)
    sds = np.empty(len(sample.names))
    for position, absent in enumerate(sample.absent.T):
        age = sample.age[~absent]
        sds[position] = np.sqrt(variance(age, weights[~absent]) * len(age) / (len(age) - 1))
    return sds
