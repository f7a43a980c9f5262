"""Klemera and Doubal's method, with every convention on which implementations differ as an option."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.impute.imputation import lacks_too_many
from bacalc_bench.data.sample import MIN_GROUP, Sample
from bacalc_bench.methods.age_lines import lines_on_age, variance
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.equations import linear_equation, marker_terms
from bacalc_bench.methods.formula import Formula
from bacalc_bench.methods.kdm_fit import SD_FOR_WEIGHTING, KDMFit, characteristic_correlation
from bacalc_bench.methods.kdm_interval import (
    NO_INTERVAL,
    DeferredErrorModel,
    ScoreFormula,
    margins,
    reason_to_withhold,
)
from bacalc_bench.methods.method import Method
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

BACALC_FLOOR = 0.1
BIOAGE_MOST_GAPS = 2
LOST_DEGREES = {"n": 0, "n-1": 1, "n-2": 2}
FITTED_ELSEWHERE = f"{NO_INTERVAL} this model does not record how its markers vary together. Train it anew for one."


class MarkerSums(NamedTuple):
    """Σ w (x − q) / k and Σ w, over each person's known markers. Their ratio is BA_E."""

    numerator: Floats
    weight: Floats | float


@dataclass(eq=False, repr=False, kw_only=True)
class KDM(Method):
    """Klemera and Doubal's biological age. The score is BA_EC; `details` adds BA_E and a 95% interval.

    It also takes the options of `Method`.

    Parameters
    ----------
    r_char : {"absolute", "signed"}
        The sign of each marker's correlation in the characteristic correlation.
    sd_divisor : {"n-1", "n", "n-2"}
        The divisor of each marker's residual SD.
    variance_divisor : {"n", "n-1"}
        The divisor of the variances in S²_BA.
    weighting : {"k2/s2", "k2/s", "k2/s4", "k/s", "marker-sd", "r", "equal"}
        Each marker's weight: the paper's k² / s², or one that other implementations use in its place. "marker-sd"
        takes the marker's own SD for s, and "r" the absolute correlation with age for the weight.
    missing_marker : {"omit", "numerator"}
        Leave a missing marker out of both sums, or out of the numerator only and give no score past two.
    variance_rows : {"complete", "all"}
        The rows that estimate Var(BA_E − age); with "all", BA_E is scaled by markers / markers present.
    age_variance : {"range", "observed", "none"}
        The variance of age in the correction of S²_BA: range² / 12, as observed, or no correction.
    nonpositive : {"observed", "keep", "floor"}
        If S²_BA ≤ 0: turn to the observed variance of age, use it as it is, or raise it to 0.1.
    s2_ba : float, optional
        A given S²_BA.
    s2_ba_on_new_data : {"frozen", "batch"}
        Keep the training S²_BA, or estimate it anew from each batch that is scored.
    constant_marker : {"refuse", "keep"}
        Refuse a marker that does not vary, or give it no weight and still count it.

    Examples
    --------
    >>> from bacalc_bench import KDM, load_cohort
    >>> people = load_cohort("demo")
    >>> list(KDM(["sbp", "bun", "hba1c"]).fit(people).details(people))[:4]
    ['score', 'BA_E', 'low', 'high']
    """

    r_char: Literal["absolute", "signed"] = "absolute"
    sd_divisor: Literal["n-1", "n", "n-2"] = "n-1"
    variance_divisor: Literal["n", "n-1"] = "n"
    weighting: Literal["k2/s2", "k2/s", "k2/s4", "k/s", "marker-sd", "r", "equal"] = "k2/s2"
    missing_marker: Literal["omit", "numerator"] = "omit"
    variance_rows: Literal["complete", "all"] = "complete"
    age_variance: Literal["range", "observed", "none"] = "range"
    nonpositive: Literal["observed", "keep", "floor"] = "observed"
    s2_ba: float | None = None
    s2_ba_on_new_data: Literal["frozen", "batch"] = "frozen"
    constant_marker: Literal["refuse", "keep"] = "refuse"

    registered_as = "kdm"
    fit_type = KDMFit
    uses_weights = True
    needs_complete_rows = False
    choices: ClassVar[dict[str, tuple[object, ...]]] = {
        "r_char": ("absolute", "signed"),
        "sd_divisor": ("n-1", "n", "n-2"),
        "variance_divisor": ("n", "n-1"),
        "weighting": tuple(SD_FOR_WEIGHTING),
        "missing_marker": ("omit", "numerator"),
        "variance_rows": ("complete", "all"),
        "age_variance": ("range", "observed", "none"),
        "nonpositive": ("observed", "keep", "floor"),
        "s2_ba_on_new_data": ("frozen", "batch"),
        "constant_marker": ("refuse", "keep"),
    }

    @property
    def notes_(self) -> list[str]:
        """What the user should know about the fit, which for a model that was opened includes a lack of intervals."""
        unexplained = any(fit.errors is None and NO_INTERVAL not in " ".join(fit.notes) for fit in self.fits_.values())
        note = f"{self.display_name}: {FITTED_ELSEWHERE}"
        if unexplained and note not in self._notes:
            return [*self._notes, note]
        return self._notes

    @notes_.setter
    def notes_(self, notes: list[str]) -> None:
        self._notes = notes

    def fit_group(self, sample: Sample) -> KDMFit:
        if self.s2_ba is not None and not (isinstance(self.s2_ba, int | float) and 0 < abs(self.s2_ba) < np.inf):
            raise InputError(f"s2_ba must be a finite number other than 0, not {self.s2_ba!r}.")
        lines = lines_on_age(sample, LOST_DEGREES[self.sd_divisor], keep_constant=self.constant_marker == "keep")
        k, q, s, r = lines
        if not k.any():
            raise InputError(f"none of {', '.join(sample.names)} changes with age.")
        r_char = characteristic_correlation(k, s, r, signed=self.r_char == "signed")
        correction = self._correction(r_char, sample, self.age_variance)
        s = np.where(k == 0, s, SD_FOR_WEIGHTING[self.weighting](lines))
        fit = KDMFit(k, q, s, r, r_char, correction, s2_ba=np.nan)
        ba_e = _marker_sums(fit, sample).numerator / fit.w.sum()
        if self.s2_ba is None:
            fit = self._with_estimated_s2_ba(fit, sample, ba_e)
        else:
            fit = replace(fit, s2_ba=float(self.s2_ba))
        reason = reason_to_withhold(lines, len(sample))
        if reason:
            return replace(fit, notes=(*fit.notes, reason))
        return replace(fit, errors=DeferredErrorModel(sample, fit.coefficients, ba_e - sample.age))

    def _with_estimated_s2_ba(self, fit: KDMFit, sample: Sample, ba_e: Floats) -> KDMFit:
        about_age = self._variance_about_age(fit, sample, ba_e)
        s2_ba = about_age - fit.correction
        if self.nonpositive == "floor":
            return replace(fit, s2_ba=max(s2_ba, BACALC_FLOOR))
        if s2_ba > 0 or (s2_ba < 0 and self.nonpositive == "keep"):
            return replace(fit, s2_ba=s2_ba)
        correction = self._correction(fit.r_char, sample, "observed")
        if about_age <= correction:
            raise InputError(
                f"S²_BA is {about_age - correction:z.1f} even with the observed variance of age: "
                f"the markers ({', '.join(sample.names)}) share no variation beyond age and their own noise. "
                "Choose other markers, or give --set s2_ba=VALUE."
            )
        note = (
            f"S²_BA came out as {s2_ba:.1f} with the variance of age taken from its range, as happens when ages are "
            "bell-shaped, so the observed variance of age was used instead."
        )
        return replace(fit, correction=correction, s2_ba=about_age - correction, notes=(note,))

    def _variance_about_age(self, fit: KDMFit, sample: Sample, ba_e: Floats) -> float:
        """Var(BA_E − age). `ba_e` has the weight of all markers in its denominator."""
        if sample.complete:
            return self._variance(ba_e - sample.age, sample.weights)
        present = len(fit.k) - sample.gaps
        rows = present > 0 if self.variance_rows == "all" else sample.gaps == 0
        if self.variance_rows == "complete" and rows.sum() < MIN_GROUP:
            raise InputError(f"only {rows.sum()} people have every marker, too few for S²_BA. Use --impute.")
        scaled_up = ba_e[rows] * len(fit.k) / present[rows]
        weights = None if sample.weights is None else sample.weights[rows]
        return self._variance(scaled_up - sample.age[rows], weights)

    def _variance(self, values: Floats, weights: Floats | None) -> float:
        divisor = max(len(values) - LOST_DEGREES[self.variance_divisor], 1)
        return variance(values, weights) * (len(values) / divisor)

    def _correction(self, r_char: float, sample: Sample, age_variance: str) -> float:
        """The part of Var(BA_E − age) that is the markers' noise."""
        if age_variance == "none":
            return 0.0
        noise_ratio = (1 - r_char**2) / r_char**2 / len(sample.names)
        if age_variance == "observed":
            return noise_ratio * self._variance(sample.age, sample.weights)
        return noise_ratio * (float(np.ptp(sample.age)) ** 2 / 12)

    @property
    def scores_by_batch(self) -> bool:
        return self.s2_ba is None and self.s2_ba_on_new_data == "batch"

    def score_group(self, fit: KDMFit, sample: Sample) -> Outputs:
        sums = self._sums_for_scoring(fit, sample)
        s2_ba = self._s2_ba_for_scoring(fit, sample)
        score = _ba_ec(sums, sample.age, s2_ba)
        return {
            "score": score,
            "BA_E": sums.numerator / sums.weight,
            "weight": np.broadcast_to(sums.weight, score.shape),
        }

    def further_outputs(self, fit: KDMFit, sample: Sample, outputs: Outputs) -> Outputs:
        """The ends of each person's 95% interval for the true biological age."""
        score = outputs["score"]
        margin = np.full(len(sample), np.nan)
        if fit.error_model is not None:
            weight_of_age = 1 / self._s2_ba_for_scoring(fit, sample)
            formula = ScoreFormula(
                k=fit.k,
                q=fit.q,
                coefficients=fit.coefficients,
                full_scale=1 / (fit.w.sum() + weight_of_age),
                scale=1 / (outputs["weight"] + weight_of_age),
            )
            margin = margins(fit.error_model, formula, sample, score)
        return {"low": score - margin, "high": score + margin}

    def tabulate(self, outputs: Outputs, sample: Sample, details: bool = True) -> pd.DataFrame:
        """The table of any method, with the interval ahead of the markers' weight."""
        table = super().tabulate(outputs, sample, details)
        if "high" in table:
            table.insert(list(table).index("high"), "weight", table.pop("weight"))
        return table

    def _sums_for_scoring(self, fit: KDMFit, sample: Sample) -> MarkerSums:
        sums = _marker_sums(fit, sample)
        if sample.complete:
            return sums
        if self.missing_marker == "numerator":
            sums.numerator[sample.gaps > BIOAGE_MOST_GAPS] = np.nan
            return MarkerSums(sums.numerator, fit.w.sum())
        sums.numerator[lacks_too_many(sample, self.max_missing) | (sample.gaps == len(fit.k))] = np.nan
        return sums

    def _s2_ba_for_scoring(self, fit: KDMFit, sample: Sample) -> float:
        if self.s2_ba is not None:
            return self.s2_ba
        if self.s2_ba_on_new_data == "batch":
            if np.isnan(fit.correction):
                raise InputError("S²_BA cannot be estimated anew from k, q and s alone.")
            ba_e = _marker_sums(fit, sample).numerator / fit.w.sum()
            s2_ba = self._variance_about_age(fit, sample, ba_e) - fit.correction
            if s2_ba == 0:
                raise InputError("S²_BA cannot be estimated anew from one person.")
            return s2_ba
        return fit.s2_ba

    def formula(self, fit: KDMFit) -> Formula:
        s2_ba = fit.s2_ba if self.s2_ba is None else self.s2_ba
        total_weight = fit.w.sum() + 1 / s2_ba
        coefficients = fit.coefficients / total_weight
        return Formula.linear(float(-coefficients @ fit.q), 1 / s2_ba / total_weight, self.panel(), coefficients)

    def equations(self, fit: KDMFit) -> list[str]:
        total_weight = fit.w.sum()
        coefficients = fit.coefficients / total_weight
        share = float(total_weight / (total_weight + 1 / fit.s2_ba))
        return [
            linear_equation("BA_E", float(-coefficients @ fit.q), marker_terms(self.panel(), coefficients)),
            linear_equation("BA_EC", 0, {"BA_E": share, "age": 1 - share}),
        ]

    def parameters(self, fit: KDMFit) -> dict[str, float]:
        weights = fit.w
        parameters = {"S²_BA": fit.s2_ba, "Σw": weights.sum(), "r_char": fit.r_char}
        for position, name in enumerate(self.panel()):
            parameters[f"k: {name}"] = fit.k[position]
            parameters[f"q: {name}"] = fit.q[position]
            parameters[f"s: {name}"] = fit.s[position]
            parameters[f"w: {name}"] = weights[position]
        return parameters


def _marker_sums(fit: KDMFit, sample: Sample) -> MarkerSums:
    coefficients = fit.coefficients
    if sample.complete:
        numerator = sample.x @ coefficients
        numerator -= coefficients @ fit.q
        return MarkerSums(numerator, fit.w.sum())
    numerator = np.zeros(len(sample))
    weight = np.zeros(len(sample))
    for values, coefficient, intercept, marker_weight in zip(sample.x.T, coefficients, fit.q, fit.w, strict=True):
        known = ~np.isnan(values)
        numerator += np.where(known, values - intercept, 0) * coefficient
        weight += known * marker_weight
    return MarkerSums(numerator, weight)


def _ba_ec(sums: MarkerSums, age: Floats, s2_ba: float) -> Floats:
    """The mean of BA_E and age, each weighted by its precision. It works in place, which saves two copies."""
    score = age * (1 / s2_ba)
    score += sums.numerator
    score *= 1 / (sums.weight + 1 / s2_ba)
    return score
