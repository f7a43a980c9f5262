"""Kaplan-Meier curves, the Nelson-Aalen hazard and the log-rank test, by lifelines.

lifelines has no design-based bands or tests, and takes weights for counts of people, so survey designs are
handled here. The tests hold those to R's survey package.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from bacalc_bench.outcomes.cox import fit_cox
from bacalc_bench.outcomes.design import Design, standard_error
from bacalc_bench.outcomes.risk_sets import RiskSets, check_follow_up
from bacalc_bench.support.arrays import Z95, Floats, Integers
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.libraries import IMPORT_LOCK


class _Curve(NamedTuple):
    """Survival at some times, with its 95% log-log band."""

    survival: Floats
    low: Floats
    high: Floats


class Survival(NamedTuple):
    """Survival at one time, its 95% log-log interval, and the number of people still followed."""

    estimate: float
    low: float
    high: float
    at_risk: int


class _Tally(NamedTuple):
    """The distinct combinations of class, follow-up time and event, and the number of people with each."""

    classes: Integers
    time: Floats
    event: Integers
    people: Integers


def _tally(time: Floats, event: Floats, classes: Integers | int = 0) -> _Tally:
    """Count the people who are alike, for lifelines, which is faster on a few counts than on many rows.

    The classes must be numbered from 0.
    """
    time_numbers, times = pd.factorize(time)
    cells = (classes, time_numbers, event > 0)
    shape = (int(np.max(classes)) + 1, len(times), 2)
    counts = np.bincount(np.ravel_multi_index(cells, shape))
    occupied = np.flatnonzero(counts)
    cell_class, cell_time, cell_event = np.unravel_index(occupied, shape)
    return _Tally(cell_class, times[cell_time], cell_event, counts[occupied])


def kaplan_meier(time: Floats, event: Floats, at: Floats, design: Design | None = None) -> pd.DataFrame:
    """Survival at the times `at`, with a 95% log-log band and the number of people still followed."""
    if not event.any():
        band = np.full(len(at), _band_without_deaths(design))
        curve = _Curve(survival=np.ones(len(at)), low=band, high=band)
    elif design is None:
        curve = _lifelines_curve(time, event, at)
    else:
        curve = _design_based_curve(time, event, at, design)
    return pd.DataFrame(
        {
            "months": at,
            "survival": curve.survival,
            "survival_low": curve.low,
            "survival_high": curve.high,
            "at_risk": still_followed(time, at),
        }
    )


def still_followed(time: Floats, at: Floats) -> Integers:
    """The number of people whose follow-up lasts to each of the times `at`."""
    return len(time) - np.searchsorted(np.sort(time), at)


def survival_at(time: Floats, event: Floats, horizon: float, design: Design | None = None) -> Survival:
    """Kaplan-Meier survival at one time, for tables that need it in many classes of people.

    Without a design this takes the design-based route with equal weights, whose variance is exactly Greenwood's.
    That takes 0.1 ms for 1,000 people where lifelines takes 3 ms, which would slow a whole NHANES study by a quarter.
    """
    at_risk = int(np.count_nonzero(time >= horizon))
    if not event.any():
        band = _band_without_deaths(design)
        return Survival(estimate=1.0, low=band, high=band, at_risk=at_risk)
    if design is None:
        design = Design(np.ones(len(time)))
    curve = _design_based_curve(time, event, np.array([horizon]), design)
    return Survival(estimate=curve.survival[0], low=curve.low[0], high=curve.high[0], at_risk=at_risk)


def _band_without_deaths(design: Design | None) -> float:
    return np.nan if design is not None and design.lies_in_one_psu else 1.0


def _lifelines_curve(time: Floats, event: Floats, at: Floats) -> _Curve:
    with IMPORT_LOCK:
        from lifelines import KaplanMeierFitter

    check_follow_up(time, event)
    timeline, places = np.unique(at, return_inverse=True)
    tally = _tally(time, event)
    # lifelines switches NumPy's warnings off for good; leaving this block switches them on again.
    with np.errstate(divide="ignore", invalid="ignore"):
        fitter = KaplanMeierFitter().fit(tally.time, tally.event, weights=tally.people, timeline=timeline)
    survival = fitter.survival_function_.to_numpy()[places, 0]
    band = fitter.confidence_interval_.to_numpy()[places]
    return _Curve(survival, low=band[:, 0], high=band[:, 1])


def _design_based_curve(time: Floats, event: Floats, at: Floats, design: Design) -> _Curve:
    """The weighted curve, with a band from each person's influence on log survival."""
    risk_sets = RiskSets(time, event, design.weights)
    at_risk = risk_sets.at_risk(risk_sets.weights)
    dying = risk_sets.sum_by_time(risk_sets.weights[risk_sets.deaths])
    surviving = np.maximum(at_risk - dying, 0)
    per_survivor = np.divide(1, surviving, out=np.zeros(len(surviving)), where=surviving > 0)
    # These two have a value for each step of the curve, from step 0 before the first death.
    survival_by_step = np.concatenate([[1], np.cumprod(surviving / at_risk)])
    greenwood_by_step = np.concatenate([[0], np.cumsum(dying / at_risk * per_survivor)])

    exit_step = np.repeat(np.arange(1, len(risk_sets.times) + 1), risk_sets.block_sizes)
    own_death = np.zeros(len(exit_step))
    own_death[risk_sets.deaths] = risk_sets.for_each_death(per_survivor)
    design_at_risk = design.take(risk_sets.rows)
    steps = np.searchsorted(risk_sets.times, at, side="right")
    errors = []
    for step in steps:
        from_dying = np.where(exit_step <= step, own_death, 0)
        from_being_at_risk = greenwood_by_step[np.minimum(exit_step, step)]
        influence = risk_sets.weights * (from_dying - from_being_at_risk)
        errors.append(standard_error(influence, design_at_risk))

    survival = survival_by_step[steps]
    if design.lies_in_one_psu:
        return _Curve(survival, low=np.full(len(at), np.nan), high=np.full(len(at), np.nan))
    return _Curve(survival, *log_log_band(survival, np.array(errors)))


def log_log_band(probability: Floats, error_of_log: Floats) -> tuple[Floats, Floats]:
    """The low and high ends of a 95% band, from a probability and the standard error of its logarithm."""
    margin = np.zeros(len(probability))
    between = (probability > 0) & (probability < 1)
    margin[between] = Z95 * error_of_log[between] / -np.log(probability[between])
    with np.errstate(over="ignore"):
        power = np.exp(np.nan_to_num(margin))
    return probability**power, probability ** (1 / power)


def nelson_aalen(time: Floats, event: Floats, at: Floats) -> Floats:
    """The cumulative hazard at the times `at`: the sum of deaths over people at risk, without smoothing of ties.

    `at` may be in any order, and a missing time gets NaN. Follow-up without an event is an InputError.
    """
    with IMPORT_LOCK:
        from lifelines import NelsonAalenFitter

    check_follow_up(time, event)
    with np.errstate(divide="ignore", invalid="ignore"):
        fitter = NelsonAalenFitter(nelson_aalen_smoothing=False).fit(time, event > 0)
    hazard_by_step = np.concatenate([[0], fitter.cumulative_hazard_.to_numpy()[:, 0]])
    steps = np.searchsorted(fitter.timeline, at, side="right")
    return np.where(np.isnan(at), np.nan, hazard_by_step[steps])


def log_rank(classes: Integers, time: Floats, event: Floats, design: Design | None = None) -> tuple[float, int]:
    """χ² and its degrees of freedom. Under a design it is the Wald test of the classes in a Cox model."""
    class_numbers, labels = pd.factorize(classes, sort=True)
    degrees = len(labels) - 1
    if degrees < 1:
        raise InputError("everyone is in one group, so there is nothing to compare.")
    if design is None:
        return _lifelines_log_rank(class_numbers, time, event), degrees
    indicators = {}
    for number, label in enumerate(labels[1:], start=2):
        indicators[f"class {number}"] = (classes == label).astype(float)
    fit = fit_cox(indicators, time, event, design)
    if np.isnan(fit.covariance).any():
        return np.nan, degrees
    return float(fit.coefficients @ np.linalg.pinv(fit.covariance) @ fit.coefficients), degrees


def _lifelines_log_rank(classes: Integers, time: Floats, event: Floats) -> float:
    with IMPORT_LOCK:
        from lifelines.statistics import multivariate_logrank_test

    check_follow_up(time, event)
    tally = _tally(time, event, classes)
    test = multivariate_logrank_test(tally.time, tally.classes, tally.event, weights=tally.people)
    return float(test.test_statistic)


def chi_square_p(statistic: float, degrees: int) -> float:
    """The chance of a χ² at least this large."""
    return float(special.chdtrc(degrees, statistic))
