"""The absolute risk of an event where others compete with it: Aalen and Johansen's estimate, and its prediction.

Written here because lifelines' estimator moves tied times at random, and has no survey designs. The tests hold it to
R's survfit.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bacalc_bench.outcomes.adjusted import adjusted_cox
from bacalc_bench.outcomes.cox import CoxFit
from bacalc_bench.outcomes.design import standard_error
from bacalc_bench.outcomes.kaplan_meier import log_log_band, still_followed
from bacalc_bench.outcomes.people import People
from bacalc_bench.outcomes.risk_sets import RiskSets
from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.errors import InputError

# A prediction takes a pass over the people for each time of an event. Beyond this many people × times, neighbouring
# times are merged into steps, though never into fewer than `FEWEST_STEPS`.
MOST_WORK = 20_000_000
FEWEST_STEPS = 50


def aalen_johansen(people: People, at: Floats) -> pd.DataFrame:
    """The risk of the people's event by the times `at`, its standard error and 95% log-log band, and who is left."""
    risk = np.zeros(len(at))
    errors = np.zeros(len(at))
    if people.event.any():
        curve = _Incidence(people)
        steps = np.searchsorted(curve.risk_sets.times, at, side="right")
        risk = curve.risk[steps]
        design = None if people.design is None else people.design.take(curve.risk_sets.rows)
        errors = np.array([standard_error(curve.influence(step), design) for step in steps])
    low, high = log_log_band(risk, np.divide(errors, risk, out=np.zeros(len(at)), where=risk > 0))
    table = pd.DataFrame({"months": at, "risk": risk, "risk_low": low, "risk_high": high, "se": errors})
    if people.design is not None and people.design.lies_in_one_psu:
        table[["risk_low", "risk_high", "se"]] = np.nan
    return table.assign(at_risk=still_followed(people.months, at))


class _Incidence:
    """The steps of a cumulative incidence curve, from step 0 before the first event of any kind.

    A person's influence on the risk at some step has two parts: a direct one, and one in proportion to that risk,
    since whoever leaves by any event lowers all later steps. Neither part changes once the person has left.
    """

    def __init__(self, people: People) -> None:
        risk_sets = RiskSets(people.months, people.event + people.any_competing, people.weights)
        self.risk_sets = risk_sets
        ended = risk_sets.deaths
        is_own_event = people.event[risk_sets.rows[ended]]
        at_risk = risk_sets.at_risk(risk_sets.weights)
        any_hazard = np.minimum(risk_sets.sum_by_time(risk_sets.weights[ended]) / at_risk, 1)
        own_hazard = risk_sets.sum_by_time(risk_sets.weights[ended] * is_own_event) / at_risk
        event_free_before = np.cumprod(np.insert(1 - any_hazard[:-1], 0, 1))
        risk = np.minimum(np.cumsum(event_free_before * own_hazard), 1)
        self.risk = np.insert(risk, 0, 0)

        staying = at_risk * (1 - any_hazard)
        per_stayer = np.divide(1, staying, out=np.zeros(len(staying)), where=staying > 0)
        per_event = event_free_before / at_risk
        # The two parts of someone who is still at risk, by step.
        self._direct = np.insert(-np.cumsum(per_event * own_hazard + risk * any_hazard * per_stayer), 0, 0)
        self._proportional = np.insert(np.cumsum(any_hazard * per_stayer), 0, 0)
        # Each person's two parts when they leave.
        self._exit_step = np.repeat(np.arange(1, len(risk_sets.times) + 1), risk_sets.block_sizes)
        self._last_direct = self._direct[self._exit_step]
        self._last_direct[ended] += is_own_event * risk_sets.for_each_death(per_event)
        self._last_direct[ended] += risk_sets.for_each_death(risk * per_stayer)
        self._last_proportional = self._proportional[self._exit_step]
        self._last_proportional[ended] -= risk_sets.for_each_death(per_stayer)

    def influence(self, step: int) -> Floats:
        """The weighted influence of each person of the risk sets on the risk at one step."""
        risk = self.risk[step]
        gone = np.searchsorted(self._exit_step, step, side="right")
        influence = np.full(len(self._exit_step), self._direct[step] + risk * self._proportional[step])
        influence[:gone] = self._last_direct[:gone] + risk * self._last_proportional[:gone]
        return influence * self.risk_sets.weights


def predicted_risk(
    score: Mapping[str, Floats], training: People, terms: Mapping[str, Floats], horizon: float
) -> Floats:
    """Other people's risk of the event by `horizon`, from Cox models of a score and the covariates in `training`.

    `terms` are those people's score and covariates. Competing events, taken together, get a model of their own.
    """
    own_fit = adjusted_cox(score, training)
    competing = training.any_competing
    if not competing[training.months <= horizon].any():
        return own_fit.risk(terms, horizon)

    own_ratio = np.exp(own_fit.linear_predictor(terms))
    has_ended = (training.event + competing > 0) & (training.months <= horizon)
    ends = _ends_of_steps(training.months[has_ended], most_steps=max(MOST_WORK // len(own_ratio), FEWEST_STEPS))
    own_steps = np.diff(own_fit.cumulative_hazard(ends), prepend=0)
    rivals = replace(training, event=competing)
    rival_fit = _fit_if_possible(score, rivals)
    if rival_fit is None:
        rival_steps = np.diff(_crude_cumulative_hazard(rivals, ends), prepend=0)
        rival_ratio = np.ones(len(own_ratio))
    else:
        rival_steps = np.diff(rival_fit.cumulative_hazard(ends), prepend=0)
        rival_ratio = np.exp(rival_fit.linear_predictor(terms))

    risk = np.zeros(len(own_ratio))
    event_free = np.ones(len(own_ratio))
    for own_step, rival_step in zip(own_steps, rival_steps, strict=True):
        own_hazard = own_step * own_ratio
        any_hazard = own_hazard + rival_step * rival_ratio
        leaving = event_free * -np.expm1(-any_hazard)
        risk += leaving * own_hazard / any_hazard
        event_free -= leaving
    return risk


def _ends_of_steps(times_of_events: Floats, most_steps: int) -> Floats:
    """The distinct times of events, thinned evenly if they are many. The last always stays."""
    times = np.unique(times_of_events)
    if len(times) <= most_steps:
        return times
    places: Integers = np.linspace(0, len(times) - 1, most_steps + 1).astype(int)
    return times[places[1:]]


def _fit_if_possible(score: Mapping[str, Floats], people: People) -> CoxFit | None:
    """The Cox model, or None where the events are too few for one."""
    try:
        return adjusted_cox(score, people)
    except InputError:
        return None


def _crude_cumulative_hazard(people: People, at: Floats) -> Floats:
    """The weighted hazard of the people's event up to each time, the same for everyone."""
    risk_sets = people.risk_sets
    return risk_sets.cumulative_until(risk_sets.death_weights / risk_sets.efron_sums(risk_sets.weights), at)
