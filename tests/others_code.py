"""What public implementations compute, written again from a description and with no code of the package.

Each takes people whose markers are in US units, with CRP in mg/dL, and who lack none.
"""

import numpy as np
from planted import LEVINE_SLOPES

KDM_MARKERS = [
    "albumin",
    "alp",
    "bun",
    "creatinine",
    "hba1c",
    "lymph",
    "mcv",
    "glucose",
    "rdw",
    "totchol",
    "wbc",
    "sbp",
]
PRINTED_SLOPES = {name: round(slope, 4) for name, slope in LEVINE_SLOPES.items()} | {"alp": 0.00188}


def levine(
    people,
    *,
    slopes=LEVINE_SLOPES,
    values=None,
    intercept=-19.90667,
    growth=1.51714 / 0.007692696,
    scale=0.0055305,
    divisor=0.090165,
    offset=141.50225,
    largest_risk=1.0,
):
    """Go through the risk, as nearly everyone does. `values` replace some of the converted markers."""
    converted = {
        "albumin": people.albumin * 10,
        "creatinine": people.creatinine * 88.4,
        "glucose": people.glucose * 0.05551,
        "crp": np.log(people.crp),
    }
    table = people.assign(**converted | (values or {}))
    predictor = intercept + sum(slope * table[name] for name, slope in slopes.items())
    with np.errstate(all="ignore"):
        risk = np.minimum(1 - np.exp(-growth * np.exp(predictor.to_numpy())), largest_risk)
        return offset + np.log(-scale * np.log(1 - risk)) / divisor


def as_printed(people, **changes):
    printed = {"slopes": PRINTED_SLOPES, "intercept": -19.9067, "scale": 0.00553, "growth": 1.51714 / 0.0076927}
    return levine(people, **printed | changes)


def rounded_constants(people):
    values = {"creatinine": people.creatinine * 88.4017, "glucose": people.glucose * 0.0555}
    return as_printed(people, intercept=-19.907, values=values)


def rounded_constants_and_output(people):
    values = {"creatinine": people.creatinine / 0.0113, "glucose": people.glucose / 18.016}
    return as_printed(people, slopes=PRINTED_SLOPES | {"alp": 0.0019}, values=values).round(2)


def albumin_unconverted(people):
    values = {"albumin": people.albumin, "creatinine": people.creatinine * 88.42, "glucose": people.glucose / 18}
    return levine(people, values=values, divisor=0.09165, offset=141.5)


def without_alp_and_clipped(people):
    return as_printed(people, slopes=PRINTED_SLOPES | {"alp": 0}).clip(18, 110).round(1)


def one_rdw_for_all(people):
    return levine(people, values={"rdw": 13, "crp": np.log(people.crp * 10 + 0.01)}, divisor=0.09165)


def us_units_and_capped_risk(people):
    unconverted = {name: people[name] for name in ("albumin", "creatinine", "glucose")}
    return levine(people, values=unconverted, largest_risk=0.999999).round(1)


def through_a_curve(people):
    score = levine(people, divisor=0.09165)
    with np.errstate(all="ignore"):
        return score / (1 + 1.28047 * np.exp(0.0344329 * (score - 182.344)))


def mistyped_coefficients(people):
    return levine(people, slopes=LEVINE_SLOPES | {"glucose": 0.0195, "rdw": 0.3356})


def kdm(people, *, lost_degrees=1, weights="k2/s2", correction="range", variance_ddof=0):
    age = people.age.to_numpy(float)
    x = people[KDM_MARKERS].to_numpy(float)
    k, q = np.polyfit(age, x, 1)
    s = (x - q - np.outer(age, k)).std(axis=0, ddof=lost_degrees)
    w = {"k2/s2": k**2 / s**2, "k2/s": k**2 / s, "marker-sd": k**2 / x.var(axis=0, ddof=1)}[weights]
    ba_e = (x - q) / k @ w / w.sum()
    r = np.abs(np.corrcoef(age, x.T)[0, 1:])
    r_char = (r**2 / np.sqrt(1 - r**2)).sum() / (r / np.sqrt(1 - r**2)).sum()
    age_variance = {"range": np.ptp(age) ** 2 / 12, "observed": age.var(ddof=variance_ddof), "none": 0}[correction]
    s2_ba = (ba_e - age).var(ddof=variance_ddof) - (1 - r_char**2) / r_char**2 * age_variance / len(k)
    return (ba_e * w.sum() + age / s2_ba) / (w.sum() + 1 / s2_ba)


def kdm_on_trimmed_lines(people):
    """Also return the markers' weights and S²_BA."""
    age = people.age.to_numpy(float)
    x = people[KDM_MARKERS].to_numpy(float)
    lines = []
    for values in x.T:
        residuals = values - np.polyval(np.polyfit(age, values, 1), age)
        kept = np.abs(residuals) <= 2 * residuals.std()
        slope, intercept = np.polyfit(age[kept], values[kept], 1)
        lines.append((slope, intercept, (values - intercept - slope * age)[kept].std()))
    k, q, s = np.array(lines).T
    design = np.column_stack([np.ones(len(age)), x])
    s2_ba = (age - design @ np.linalg.lstsq(design, age, rcond=None)[0]).var()
    scores = ((x - q) @ (k / s**2) + age / s2_ba) / ((k**2 / s**2).sum() + 1 / s2_ba)
    return scores, k / s**2, s2_ba
