"""Cohorts whose log hazard is a known function of the markers."""

import numpy as np
import pandas as pd

from bacalc_bench import get_method

PER_YEAR = 0.085
MARKERS = ["m0", "m1", "m2", "m3"]


def no_effect(people):
    return np.zeros(len(people))


def bowl_and_line(people):
    return 0.3 * (people["m0"] ** 2 - 1) + 0.4 * people["m1"]


def planted(log_hazard, people=6000, seed=0):
    """Standard normal markers, and follow-up in whole months. `truth` is the planted acceleration."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(people, len(MARKERS))), columns=MARKERS)
    table["age"] = random.uniform(40, 85, people)
    table["sex"] = random.choice(["female", "male"], people)
    table["weight"] = random.lognormal(sigma=0.6, size=people)
    table["truth"] = log_hazard(table) / PER_YEAR
    hazard = np.exp(PER_YEAR * (table["age"] + table["truth"] - 70) + 0.4 * (table["sex"] == "male") - 6)
    lifetime = random.exponential(1 / hazard)
    censoring = random.uniform(60, 180, people)
    table["time"] = np.ceil(np.minimum(lifetime, censoring))
    table["death"] = (lifetime < censoring).astype(int)
    return table


def gam_age(people, **options):
    usual = {"markers": MARKERS, "sex": "sex", "time": "time", "time_unit": "months", "event": "death"}
    return get_method("gam-age", **usual | options).fit(people)
