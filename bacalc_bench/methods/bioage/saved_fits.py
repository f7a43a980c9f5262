"""A KDM or PhenoAge `fit` that BioAge saved from R, as the parts of one of our presets."""

from typing import Any, NamedTuple

import numpy as np

from bacalc_bench.data.sample import EVERYONE, Sample
from bacalc_bench.methods.kdm_fit import KDMFit, characteristic_correlation
from bacalc_bench.methods.phenoage import RiskClock
from bacalc_bench.methods.scales import TrainingScales


class ConvertedFit(NamedTuple):
    """`preset` is the method that scores as BioAge does, and `by` the column that its fits are grouped by."""

    preset: str
    markers: list[str]
    by: str | None
    fits: dict[str, Any]
    scales: TrainingScales


def convert_fit(content: dict[str, Any]) -> ConvertedFit:
    """Takes a `fit`, the whole result that holds one, or the fits by sex that kdm_nhanes gives."""
    fit = content.get("fit", content)
    by_sex = {sex: fit[sex] for sex in ("female", "male") if sex in fit}
    by = "gender" if by_sex else None
    groups = by_sex or {EVERYONE: fit}
    first = next(iter(groups.values()))
    if "lm_age" in first:
        markers = [str(name) for name in first["lm_age"]["bm"]]
        kdm_fits = {group: _kdm_fit(one) for group, one in groups.items()}
        return ConvertedFit("kdm-bioage", markers, by, kdm_fits, scales_from_lines(markers, list(kdm_fits.values())))
    markers = [str(name) for name in first["coef"].index if name not in ("shape", "rate", "age")]
    clocks = {group: _phenoage_fit(one, markers) for group, one in groups.items()}
    unknown = TrainingScales(dict.fromkeys(markers), np.full((len(markers), 2), np.nan), np.full(len(markers), np.nan))
    return ConvertedFit("phenoage-bioage", markers, by, clocks, unknown)


def _number(value: object) -> float:
    """R has no scalars, only vectors of one."""
    return float(np.asarray(value).item())


def _kdm_fit(fit: dict[str, Any]) -> KDMFit:
    lines = fit["lm_age"]
    k = lines["k"].to_numpy(float)
    s = lines["s"].to_numpy(float)
    # BioAge's column r holds r².
    r = np.sqrt(lines["r"].to_numpy(float)) * np.sign(k)
    return KDMFit(
        k=k,
        q=lines["q"].to_numpy(float),
        s=s,
        r=r,
        r_char=characteristic_correlation(k, s, r),
        correction=_number(fit["s_r"]),
        s2_ba=_number(fit["s_ba2"]),
    )


def _phenoage_fit(fit: dict[str, Any], markers: list[str]) -> RiskClock:
    coefficients = {str(name): float(value) for name, value in fit["coef"]["coef"].items()}
    return RiskClock(
        coefficients=np.array([coefficients[name] for name in markers]),
        age_coefficient=coefficients["age"],
        intercept=coefficients["rate"],
        growth=-_number(fit["m_n"]) / _number(fit["m_d"]),
        scale=-_number(fit["BA_n"]),
        divisor=_number(fit["BA_d"]),
        offset=_number(fit["BA_i"]),
    )


def scales_from_lines(markers: list[str], fits: list[KDMFit]) -> TrainingScales:
    """Without training ranges, the lines still tell roughly where adults lie, and so in which units."""
    at_50 = np.array([fit.q + 50 * fit.k for fit in fits])
    reach = 2 * np.array([fit.s + 30 * abs(fit.k) for fit in fits])
    limits = np.column_stack([(at_50 - reach).min(axis=0), (at_50 + reach).max(axis=0)])
    ages = np.full(len(fits), 50.0)
    typical_people = Sample(tuple(markers), at_50, ages, dict.fromkeys(markers), limits, at_50.mean(axis=0))
    return TrainingScales.of(typical_people)
