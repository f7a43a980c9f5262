"""Synthetic people who come again, each ageing at a rate of their own, and perhaps in a trial with a known effect."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.cohorts.synthetic_model import (
    HAZARD_GROWTH,
    Scenario,
    draw_ages,
    draw_crp,
    draw_markers,
    hazard_at,
)
from bacalc_bench.support.arrays import Floats, Integers, Mask


class Entrants(NamedTuple):
    """Each person at the first visit: their age, their true age, and the noise in their clock."""

    age: Floats
    true_age: Floats
    clock_noise: Floats


def draw_visits(scenario: Scenario, random: np.random.Generator) -> pd.DataFrame:
    """A row for each visit that took place, by person and then by time."""
    entrants = _enrol(scenario, random)
    sex = random.integers(1, 3, scenario.people)
    rate = random.normal(1, scenario.rate_sd, scenario.people)
    arm = random.permutation(scenario.people) % scenario.arms
    effect = np.where(arm > 0, scenario.effect, 0.0)
    years_to_death = _draw_lifetimes(entrants.true_age + effect, rate, scenario, random)

    schedule = scenario.visit_years * np.arange(scenario.visits, dtype=np.float64)
    person, visit = np.nonzero(_attends(schedule, years_to_death, scenario, random))
    years = schedule[visit]
    is_first = visit == 0
    age = np.round(entrants.age[person] + years, 3)
    true_age = entrants.true_age[person] + rate[person] * years + np.where(is_first, 0, effect[person])
    clock_noise = np.where(is_first, entrants.clock_noise[person], random.normal(0, scenario.clock_noise, len(person)))
    years_to_censoring = np.maximum(scenario.follow_up_years * random.uniform(0.5, 1, scenario.people), schedule[-1])

    columns = {
        "id": person + 1,
        "month": np.round(12 * years, 6),
        "arm": _arm_names(arm, scenario.arms)[person],
        "age": age,
        "sex": sex[person],
        **draw_markers(age, true_age - 50, scenario, random),
        "crp": draw_crp(age, true_age - 50, scenario, random),
        "clock": np.round(true_age + clock_noise, 3),
        "time": np.ceil(12 * np.minimum(years_to_death, years_to_censoring))[person],
        "death": (years_to_death <= years_to_censoring).astype(int)[person],
        "true_age": np.round(true_age, 3),
        "true_rate": np.round(rate, 4)[person],
    }
    if scenario.arms == 1:
        del columns["arm"]
    return pd.DataFrame(columns)


def _enrol(scenario: Scenario, random: np.random.Generator) -> Entrants:
    """Screen enough people, and keep those whose clock most exceeds their age."""
    screened = round(scenario.people / scenario.enrol_oldest)
    age = draw_ages(screened, scenario, random)
    acceleration = random.normal(0, scenario.aging_sd, screened)
    clock_noise = random.normal(0, scenario.clock_noise, screened)
    kept = np.sort(np.argsort(acceleration + clock_noise)[-scenario.people :])
    return Entrants(age[kept], age[kept] + acceleration[kept], clock_noise[kept])


def _draw_lifetimes(true_age: Floats, rate: Floats, scenario: Scenario, random: np.random.Generator) -> Floats:
    """The hazard follows true age as it changes. Someone who grows younger may never die."""
    growth = HAZARD_GROWTH * rate
    cumulative_hazard_at_death = random.exponential(size=scenario.people)
    relative_growth = growth * cumulative_hazard_at_death / hazard_at(true_age - 50, scenario)
    with np.errstate(divide="ignore"):
        return np.log1p(np.maximum(relative_growth, -1)) / growth


def _attends(schedule: Floats, years_to_death: Floats, scenario: Scenario, random: np.random.Generator) -> Mask:
    """People by scheduled visits: who is alive and has not dropped out."""
    stays = random.random((scenario.people, scenario.visits)) >= scenario.dropout
    stays[:, 0] = True
    return np.logical_and.accumulate(stays, axis=1) & (schedule <= years_to_death[:, np.newaxis])


def _arm_names(arm: Integers, arms: int) -> np.ndarray:
    treatments = ["treatment"] if arms == 2 else [f"treatment {number}" for number in range(1, arms)]
    return np.array(["control", *treatments], dtype=object)[arm]
