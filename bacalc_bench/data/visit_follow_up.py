"""Follow-up in a table of visits: when it ends for each person, and whether their rows agree with it."""

import numpy as np

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.competing import read_follow_up
from bacalc_bench.data.event_names import SAYS_DEATH, SAYS_NO_CAUSE, WORD
from bacalc_bench.data.follow_up import MONTHS_PER, FollowUp
from bacalc_bench.data.timeline import first_rows
from bacalc_bench.data.visits import number_persons, refuse_visits
from bacalc_bench.support.arrays import Floats, Mask

# Follow-up may be rounded down to one of these steps of its unit.
STEPS = (1, 0.1, 0.01, 0.001)
ROUNDING = 1e-7
ADVICE = "Give every row of a person their whole follow-up, and how it ended."


def exit_years(cohort: Cohort) -> Floats:
    """The time since entry at which each person's follow-up ends. The visits must have times."""
    visits = cohort.visits
    assert cohort.follow_up is not None and visits.years is not None
    years = cohort.follow_up.months / 12
    return years + visits.years[visits.is_first] if _counts_from_each_visit(cohort) else years


def _counts_from_each_visit(cohort: Cohort) -> bool:
    """Whether follow-up shortens from visit to visit, where otherwise every row repeats that from entry."""
    assert cohort.person and cohort.timeline and cohort.roles.time
    persons = number_persons(cohort.everyone.variable(cohort.person.header))
    times = cohort.everyone.variable(cohort.roles.time).numbers
    return bool((times < times[first_rows(persons, cohort.timeline.moments)]).any())


def refuse_contradictory_visits(cohort: Cohort) -> None:
    """The models take follow-up from a person's first row, so no later one may say otherwise, or come after death."""
    roles = cohort.roles
    if cohort.follow_up is None or not cohort.later.any():
        return
    visits = cohort.visits
    of_rows = read_follow_up(visits.people, roles)
    assert of_rows and cohort.person and visits.column and roles.time and roles.event and roles.time_unit
    person = visits.people.variable(cohort.person.header)
    time = visits.people.variable(roles.time)
    event = cohort.follow_up.event[visits.person]

    is_new_event = (of_rows.event == 1) & (event != 1)
    complaint = f"is an event that the first visit of {{}} does not have. {ADVICE}"
    refuse_visits(visits.people.variable(roles.event), person, is_new_event, complaint)
    is_longer = of_rows.months > cohort.follow_up.months[visits.person] + ROUNDING
    refuse_visits(time, person, is_longer, f"is a longer follow-up than the first visit of {{}} has. {ADVICE}")

    if visits.years is None:
        return
    slack = _step_of(time.numbers) * MONTHS_PER[roles.time_unit] / 12
    if visits.time_source == "ages":
        slack += 1
    is_dead = _who_died(cohort.follow_up)[visits.person]
    is_after_death = is_dead & (visits.years - exit_years(cohort)[visits.person] > slack - ROUNDING)
    complaint = (
        f"is a visit after the death of {{}}. Correct the visit or '{time.header}', and check that "
        f"--time-unit {roles.time_unit} is right. If the event is not death, name it, as with --event-value 1=stroke."
    )
    refuse_visits(visits.column, person, is_after_death, complaint)


def _who_died(follow_up: FollowUp) -> Mask:
    """People are still seen after a stroke or a diagnosis. An event without a name is death, unless another one is."""
    events = {follow_up.name: follow_up.event, **follow_up.competing}
    words = {name: WORD.findall(name.casefold()) for name in events}
    deaths = [name for name in events if any(map(SAYS_DEATH.fullmatch, words[name]))]
    is_unnamed = all(word.isdigit() or SAYS_NO_CAUSE.fullmatch(word) for word in words[follow_up.name])
    if is_unnamed and not deaths:
        deaths = [follow_up.name]
    died = np.zeros(len(follow_up.event), bool)
    for name in deaths:
        died |= events[name] == 1
    return died


def _step_of(times: Floats) -> float:
    """The largest step of which all the times are multiples."""
    known = times[~np.isnan(times)]
    for step in STEPS:
        if np.allclose(known / step, np.round(known / step), rtol=0, atol=1e-6):
            return step
    return STEPS[-1]
