"""Competing events: those that end a person's follow-up so that the study's own event can no longer happen."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bacalc_bench.data.answers import plain_words
from bacalc_bench.data.conditions import listed_values
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.event_names import DEATH, name_of_column, says_death
from bacalc_bench.data.follow_up import (
    WORDS_OF_SURVIVAL,
    Event,
    FollowUp,
    evident_events,
    find_event,
    split_name,
    state_meanings,
    states_of,
)
from bacalc_bench.data.groups import NO_GROUP
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.errors import InputError

OTHER_DEATH = "other death"
# A larger share of blanks among the followed people is too many to be mere gaps in a column of causes.
MOST_BLANK = 0.1
SAYS_NO_EVENT = re.compile(rf"{WORDS_OF_SURVIVAL.pattern}|^(0|0\.0|none)$")


def read_follow_up(people: Dataset, roles: Roles) -> FollowUp | None:
    """The follow-up that the roles describe, with its competing events, or None if they describe none."""
    if not (roles.time and roles.event):
        if roles.competing:
            raise InputError("--competing needs follow-up. Give --time, --time-unit and --event too.")
        return None
    time = people.variable(roles.time)
    column = people.variable(roles.event)
    given = [*dict.fromkeys(roles.competing)]
    follow_up = FollowUp.read(time, roles.time_unit, column, roles.event_value, has_competitors=bool(given))
    deaths = _deaths_of_built_in_cohort(people, time, column)
    by_default = []
    if deaths is not None and _is_one_cause_of(deaths, follow_up):
        follow_up = replace(follow_up, name=_cause_name(column, follow_up))
        by_default.append(deaths)
    for all_deaths in [*by_default, *_columns_of_all_deaths(given, people)]:
        follow_up = _with_survivors_censored(follow_up, all_deaths)
    competitors = [_competitor(text, people, column, follow_up) for text in given]
    competitors += [_from_column(all_deaths, column, follow_up) for all_deaths in by_default]
    _refuse_blank_for_no_event(column, follow_up, has_competitors=bool(competitors))
    if not competitors:
        return follow_up
    follow_up = _with_competitors(follow_up, competitors)
    return replace(follow_up, note=_note_on_values_left(column, follow_up))


def _columns_of_all_deaths(competing: Sequence[str], people: Dataset) -> list[Variable]:
    """The columns of yes and no, among those given to --competing, whose headers speak of death from any cause."""
    headers = [text if people.has(text) else split_name(text)[0] for text in competing]
    columns = [people.variable(header) for header in headers if people.has(header)]
    return [column for column in columns if says_death(column.header) and state_meanings(column) is not None]


def _with_survivors_censored(follow_up: FollowUp, deaths: Variable) -> FollowUp:
    """A cause of death is blank for all who are alive. That is no gap: they have not had the event."""
    is_alive = evident_events(deaths) == 0
    if not np.isnan(follow_up.event[is_alive]).all():
        return follow_up
    return replace(follow_up, event=np.where(is_alive, 0, follow_up.event))


def _refuse_blank_for_no_event(column: Variable, follow_up: FollowUp, has_competitors: bool) -> None:
    """Refuse a column of causes in which a blank seems to mean no event, since only the dead would be analysed."""
    is_followed = ~np.isnan(follow_up.months)
    blanks = np.count_nonzero(is_followed & np.isnan(follow_up.event) & (column.groups.codes == NO_GROUP))
    if blanks <= MOST_BLANK * np.count_nonzero(is_followed):
        return
    meanings = state_meanings(column)
    if meanings is not None:
        has_value_for_no_event = 0 in meanings
    else:
        is_event_or_not = len(column.groups.labels) == 2 and not has_competitors
        words = map(plain_words, (*column.groups.labels, *column.groups.typed))
        has_value_for_no_event = is_event_or_not or any(SAYS_NO_EVENT.search(word) for word in words)
    if not has_value_for_no_event:
        raise InputError(
            f"'{column.header}' is blank for {blanks:,} people with follow-up, and none of its values "
            f"({states_of(column)}) seems to mean no event. If a blank does, write 0 there or, for causes of death, "
            "give the column of all deaths to --competing. If it means unknown, blank those people's times too."
        )


def _note_on_values_left(column: Variable, follow_up: FollowUp) -> str:
    """A sentence where several values of the event column remain as censoring, of which one may be another event."""
    is_censored = (follow_up.event + sum(follow_up.competing.values()) == 0) & (column.groups.codes != NO_GROUP)
    values = [column.groups.labels[code] for code in np.unique(column.groups.codes[is_censored])]
    if len(values) < 2:
        return ""
    return (
        f"The values {listed_values(values)} of '{column.header}' are all taken as censored. If one of them is an "
        "event too, absolute risks are too high until it is also named with --competing."
    )


def _deaths_of_built_in_cohort(people: Dataset, time: Variable, column: Variable) -> Variable | None:
    """A built-in cohort's column of all deaths, where a study takes the cohort's time and another event."""
    own = people.roles
    if people.provenance.cohort is None or own.event in (None, column.header) or own.time != time.header:
        return None
    return people.variable(own.event) if own.event and people.has(own.event) else None


def _is_one_cause_of(deaths: Variable, follow_up: FollowUp) -> bool:
    """Whether everyone who had the event is among those who died."""
    return bool((evident_events(deaths)[follow_up.event == 1] == 1).all())


def _cause_name(column: Variable, follow_up: FollowUp) -> str:
    """The event's name, which cannot be "death" where it is only some of the deaths."""
    return column.header if follow_up.name == DEATH else follow_up.name


def _competitor(text: str, people: Dataset, column: Variable, follow_up: FollowUp) -> Event:
    """The event that one --competing means: a value of the event column, or another column."""
    as_value = find_event(column, text, has_competitors=True)
    header, given_name = (text, "") if people.has(text) else split_name(text)
    if as_value is not None:
        if people.has(header) and not _agree(people.variable(header), as_value):
            raise InputError(
                f"--competing {text} could be a value of '{column.header}' or the column '{header}', and they differ. "
                f'Give the column another name with --rename "{header}=NEW".'
            )
        _check_value(text, as_value, column, follow_up)
        # Whose value of this column is unknown has been settled with the study's own event.
        return Event(as_value.name, np.nan_to_num(as_value.happened))
    if not people.has(header):
        raise InputError(
            f"--competing {text} is neither a column nor a value of '{column.header}', which holds {states_of(column)}."
        )
    as_column = _from_column(people.variable(header), column, follow_up)
    if not (as_column.happened[follow_up.event == 0] == 1).any():
        raise InputError(
            f"--competing {text}: nobody has that event without also having '{column.header}', so it competes with "
            "nothing. Name the other way in which follow-up ends, or leave --competing out."
        )
    return Event(given_name, as_column.happened) if given_name else as_column


def _agree(other: Variable, as_value: Event) -> bool:
    return state_meanings(other) is not None and np.array_equal(evident_events(other) == 1, as_value.happened == 1)


def _check_value(text: str, competitor: Event, column: Variable, follow_up: FollowUp) -> None:
    if (follow_up.event[competitor.happened == 1] == 1).any():
        raise InputError(f"--competing {text} is the event itself. Name another value of '{column.header}'.")
    if state_meanings(column) is not None:
        raise InputError(
            f"--competing {text} is the value of '{column.header}' for no event, and so for being censored. "
            "Name a column that holds the competing event."
        )


def _from_column(other: Variable, column: Variable, follow_up: FollowUp) -> Event:
    """A column of yes and no as a competing event. Whoever has both events had the study's own first."""
    if state_meanings(other) is None:
        raise InputError(
            f"A column for --competing must hold 0 and 1, but '{other.header}' holds {states_of(other)}. "
            "Give each event a column of its own, or put them all into the event column and name the values."
        )
    happened = evident_events(other)
    had_event = follow_up.event == 1
    is_followed = ~np.isnan(follow_up.months)
    if np.isnan(happened[is_followed & ~had_event]).any() and not (happened == 0).any():
        raise InputError(f"'{other.header}' is blank for everyone without that event. Write 0 there.")
    is_free = is_followed & (happened == 0)
    if is_free.any() and np.isnan(follow_up.event[is_free]).all():
        raise InputError(
            f"'{column.header}' is blank for everyone without '{other.header}', so they would all be left out. "
            "Write 0 there, or take an event column that has 0 for them."
        )
    both = had_event & (happened == 1)
    if follow_up.name == DEATH and not says_death(other.header):
        complaint = (
            f"is an event of someone who also has '{column.header}', and follow-up ends only once. Let the time run "
            "to whichever came first, and mark only that event."
        )
        other.refuse(both, complaint)
    if says_death(other.header) and both.any() and np.array_equal(both, had_event):
        return Event(OTHER_DEATH, happened)
    return Event(name_of_column(other.header, has_competitors=True), happened)


def _with_competitors(follow_up: FollowUp, competitors: Sequence[Event]) -> FollowUp:
    """Give each person at most one event, the first that is named. An end that is unknown is no follow-up."""
    has_ended = follow_up.event == 1
    is_unknown = np.zeros(len(has_ended), bool)
    competing = {}
    # Other deaths are whatever the named causes leave.
    for competitor in sorted(competitors, key=lambda competitor: competitor.name == OTHER_DEATH):
        ends_here = (competitor.happened == 1) & ~has_ended
        if competitor.name == OTHER_DEATH and not ends_here.any():
            continue
        if competitor.name == follow_up.name or competitor.name in competing:
            raise InputError(
                f"Two events would both be called '{competitor.name}'. Name one, as in --competing VALUE=NAME."
            )
        competing[competitor.name] = ends_here.astype(float)
        has_ended |= ends_here
        is_unknown |= np.isnan(competitor.happened)
    event = np.where(is_unknown & ~has_ended, np.nan, follow_up.event)
    return replace(follow_up, event=event, competing=competing)
