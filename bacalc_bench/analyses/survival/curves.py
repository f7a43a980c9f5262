"""The curves of a score's quartiles, the test of whether they differ, and everyone's absolute risks."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from bacalc_bench.analyses.survival.models import Rows, Validation
from bacalc_bench.outcomes.incidence import aalen_johansen
from bacalc_bench.outcomes.kaplan_meier import chi_square_p, kaplan_meier, log_rank
from bacalc_bench.outcomes.people import People
from bacalc_bench.support.arrays import Floats, Integers

CURVE_POINTS = 120
YEARS_OF_RISKS = (1, 2, 5, 10, 15, 20)
ROUND_STEPS_IN_YEARS = (0.05, 0.1, 0.25, 0.5, 1, 2, 3, 4, 5, 10, 20)


def round_times(longest: float) -> Floats:
    """Up to five round numbers of years from 0, in months, at which numbers at risk are given."""
    return np.arange(0, longest + 1e-9, 12 * _round_step(longest / 12))


def _round_step(years: float) -> float:
    """The shortest round step, in years, that fits fewer than five times into the follow-up."""
    for step in ROUND_STEPS_IN_YEARS:
        if years / step < 5:
            return step
    return max(years // 4, 1)


def survival_rows(validation: Validation) -> Rows:
    """Each quartile's Kaplan-Meier curve. Where events compete there is none, since it would overstate the risk."""
    if validation.people.competing:
        return []
    return _by_quartile(validation.people, validation.quartiles, _survival_curve)


def _survival_curve(group: People, at: Floats) -> pd.DataFrame:
    return kaplan_meier(group.months, group.event, at, group.design)


def incidence_rows(validation: Validation) -> Rows:
    """Each quartile's Aalen-Johansen curve of each event, if some compete."""
    if not validation.people.competing:
        return []
    rows: Rows = []
    for people in validation.people.for_each_event():
        of_event = _by_quartile(people, validation.quartiles, aalen_johansen)
        rows += [{"event": people.event_name, **row} for row in of_event]
    return rows


def _by_quartile(people: People, quartiles: Integers, estimate: Callable[[People, Floats], pd.DataFrame]) -> Rows:
    """Each quartile's curve to the end of its follow-up, and at every round time."""
    round_months = round_times(people.months.max())
    shared_months = np.union1d(_times_of_death(people), round_months)
    rows: Rows = []
    for quartile in np.flatnonzero(np.bincount(quartiles)):
        group = people.take(quartiles == quartile)
        months = np.union1d(shared_months, [group.months.max()])
        curve = estimate(group, months)
        shown = (curve["at_risk"].to_numpy() > 0) | np.isin(months, round_months)
        names = curve.columns.tolist()
        columns = [curve[name].to_numpy()[shown].tolist() for name in names]
        for point in zip(*columns, strict=True):
            rows.append({"quartile": int(quartile) + 1, **dict(zip(names, point, strict=True))})
    return rows


def absolute_risks(people: People, horizon: float) -> pd.DataFrame:
    """Everyone's risk of each event at round times within follow-up and at the horizon, which is in months."""
    months = np.union1d(12.0 * np.array(YEARS_OF_RISKS), [horizon])
    months = months[months <= people.months.max()]
    tables = []
    for of_event in people.for_each_event():
        risks = aalen_johansen(of_event, months).drop(columns="months")
        risks.insert(0, "event", of_event.event_name)
        risks.insert(1, "years", months / 12)
        risks.insert(2, "n", len(people.age))
        risks.insert(3, "events", [int(of_event.event[people.months <= month].sum()) for month in months])
        # Before the first event the formula gives an interval of no width, as if the risk were known to be 0.
        risks.loc[risks["events"] == 0, ["risk_low", "risk_high"]] = np.nan
        tables.append(risks.assign(is_horizon=months == horizon))
    return pd.concat(tables, ignore_index=True).assign(weighted=people.weighted)


def _times_of_death(people: People) -> Floats:
    """The distinct times of death, thinned evenly to as many as a figure needs."""
    times = np.unique(people.months[people.event > 0])
    if len(times) <= CURVE_POINTS:
        return times
    return times[np.linspace(0, len(times) - 1, CURVE_POINTS).astype(int)]


def log_rank_rows(validation: Validation) -> Rows:
    """The log-rank test of the quartiles, or its design-based counterpart."""
    people = validation.people
    statistic, degrees = log_rank(validation.quartiles, people.months, people.event, people.design)
    statistic /= validation.measure.widen**2
    test = "log-rank" if people.design is None else "design-based Wald"
    return [{"test": test, "chi_square": statistic, "df": degrees, "p": chi_square_p(statistic, degrees)}]
