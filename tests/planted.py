"""KDM and Levine's clock written a second time, with switches for faults, sharing no code with the package."""

import numpy as np
import pandas as pd

KDM_FAULTS = [
    "signed-r-char",
    "residual-sd-divisor",
    "s2-ba-uncorrected",
    "other-s2-ba",
    "ba-e-for-ba-ec",
    "by-sex-fit",
    "imputed-mean",
    "complete-cases",
    "marker-dropped",
    "marker-wrong-unit",
    "crp-log",
    "acceleration-for-age",
    "rounding",
    "rows-out-of-order",
]
LEVINE_FAULTS = [
    "crp-log1p",
    "crp-unit",
    "divisor-0.09165",
    "rdw-0.3356",
    "marker-dropped",
    "marker-wrong-unit",
    "acceleration-for-age",
    "rounding",
    "rows-out-of-order",
]
# Two faults from one set are one decision made twice, or one hides the other.
EXCLUSIVE = [
    {"signed-r-char", "s2-ba-uncorrected", "other-s2-ba", "ba-e-for-ba-ec"},
    {"imputed-mean", "complete-cases"},
    {"residual-sd-divisor", "other-s2-ba"},
    {"residual-sd-divisor", "ba-e-for-ba-ec"},
    {"residual-sd-divisor", "rounding"},
]
WRONG_UNITS = {"albumin": 10, "creatinine": 88.4, "glucose": 0.05551}


def kdm(train, people, markers, faults, marker=None, s2_ba=None):
    if "by-sex-fit" in faults:
        parts = (
            kdm(train[train.sex == sex], people[people.sex == sex], markers, faults - {"by-sex-fit"}, marker, s2_ba)
            for sex in (1, 2)
        )
        return pd.concat(parts).reindex(people.index)
    if "marker-dropped" in faults:
        markers = [name for name in markers if name != marker["marker-dropped"]]
    if "marker-wrong-unit" in faults:
        people = people.assign(**{(name := marker["marker-wrong-unit"]): people[name] * WRONG_UNITS[name]})
    if "crp-log" in faults:
        train, people = (table.assign(crp=np.log(table.crp)) for table in (train, people))
    allowed = 0 if "complete-cases" in faults else 0.25
    train, scored = (table[table[markers].isna().mean(axis=1) <= allowed] for table in (train, people))
    fill = train[markers].mean() if "imputed-mean" in faults else train[markers].median()
    x, age = train[markers].fillna(fill).to_numpy(), train.age.to_numpy()
    k, q = np.polyfit(age, x, 1)
    s = (x - q - np.outer(age, k)).std(axis=0, ddof=0 if "residual-sd-divisor" in faults else 1)
    r = np.corrcoef(age, x.T)[0, 1:]
    r_char = (r**2 / np.sqrt(1 - r**2)).sum() / ((r if "signed-r-char" in faults else abs(r)) / np.sqrt(1 - r**2)).sum()
    w = (k / s) ** 2
    correction = (
        0 if "s2-ba-uncorrected" in faults else (1 - r_char**2) / r_char**2 * np.ptp(age) ** 2 / 12 / len(markers)
    )
    s2_ba = s2_ba if "other-s2-ba" in faults else np.var((x - q) / k @ w / w.sum() - age) - correction
    estimate = (scored[markers].fillna(fill) - q) / k @ w / w.sum()
    score = (
        estimate if "ba-e-for-ba-ec" in faults else (estimate * w.sum() + scored.age / s2_ba) / (w.sum() + 1 / s2_ba)
    )
    return score.reindex(people.index)


def levine(people, faults, marker=None):
    x = people.assign(
        albumin=people.albumin * 10, creatinine=people.creatinine * 88.4, glucose=people.glucose * 0.05551
    )
    if "marker-wrong-unit" in faults:
        x[marker["marker-wrong-unit"]] = people[marker["marker-wrong-unit"]]
    x["crp"] = (np.log1p if "crp-log1p" in faults else np.log)(people.crp * (10 if "crp-unit" in faults else 1))
    slopes = pd.Series(
        {
            "albumin": -0.03359355,
            "creatinine": 0.009506491,
            "glucose": 0.1953192,
            "crp": 0.09536762,
            "lymph": -0.01199984,
            "mcv": 0.02676401,
            "rdw": 0.3356 if "rdw-0.3356" in faults else 0.3306156,
            "alp": 0.001868778,
            "wbc": 0.05542406,
            "age": 0.08035356,
        }
    )
    if "marker-dropped" in faults:
        slopes = slopes.drop(marker["marker-dropped"])
    xb = x[slopes.index] @ slopes - 19.90667
    return 141.50225 + (np.log(0.0055305 * 1.51714 / 0.007692696) + xb) / (
        0.09165 if "divisor-0.09165" in faults else 0.090165
    )


def stored(scores, people, faults, random):
    values = (scores - people.age if "acceleration-for-age" in faults else scores).to_numpy()
    values = np.round(values, random.integers(1, 4)) if "rounding" in faults else values
    return random.permutation(values) if "rows-out-of-order" in faults else values


def draw_faults(pool, random):
    while True:
        faults = set(map(str, random.choice(pool, random.integers(1, 3), replace=False)))
        if all(len(faults & group) < 2 for group in EXCLUSIVE):
            droppable = ["lymph", "mcv", "alp", "wbc"]
            return faults, {
                "marker-dropped": str(random.choice(droppable)),
                "marker-wrong-unit": str(random.choice(list(WRONG_UNITS))),
            }
