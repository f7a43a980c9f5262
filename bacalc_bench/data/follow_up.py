"""Follow-up: how long each person was watched, and whether that ended in the event."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.answers import is_non_answer, plain_words
from bacalc_bench.data.conditions import listed_values
from bacalc_bench.data.event_names import DEATH, name_of_column, name_of_values
from bacalc_bench.data.time_units import stated_time_unit
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

YES_NO = {"0": 0.0, "1": 1.0, "false": 0.0, "true": 1.0, "no": 0.0, "yes": 1.0}
VITAL_STATES = {"alive": 0.0, "living": 0.0, "censored": 0.0, "dead": 1.0, "died": 1.0, "deceased": 1.0}
# Labels with these words are not taken by their codes if 0 is the death or 1 the survival.
WORDS_OF_DEATH = re.compile(r"^(?!no)(.*\b)?(dead|death|died|deceased|tot|verstorben|decede|fallecido|muerto)\b")
WORDS_OF_SURVIVAL = re.compile(r"^(?!no)(.*\b)?(alive|living|surviv|censor|lebt|lebend|vivant|vivo)|^no\b")
MONTHS_PER = {"days": 12 / 365.25, "months": 1.0, "years": 12.0}
# More than a lifetime.
MOST_MONTHS = 150 * 12


class Event(NamedTuple):
    """What an event is called, and whom it `happened` to: 1, 0, or NaN where that is unknown."""

    name: str
    happened: Floats


@dataclass(frozen=True)
class FollowUp:
    """`event` is 1, 0, or NaN where it is unknown, and `name` is what reports call it.

    `competing` has, by name, 1 for those whose follow-up another event ended, and 0 for all others. Nobody has two
    events. `note` is what the user should know of how the event was read.
    """

    months: Floats
    event: Floats
    name: str = DEATH
    competing: dict[str, Floats] = field(default_factory=dict)
    note: str = ""

    @classmethod
    def read(
        cls,
        time: Variable,
        unit: str | None,
        event: Variable,
        event_value: str | None = None,
        has_competitors: bool = False,
    ) -> "FollowUp":
        """Read the time in its `unit`, and the event by `event_value` or else by what its values say."""
        if unit not in MONTHS_PER:
            raise InputError(f"The unit of '{time.header}' is never guessed. Give --time-unit days, months or years.")
        _refuse_other_unit(time, unit)
        time.refuse(time.numbers < 0, "is negative, which no follow-up time can be.")
        complaint = (
            f"is longer than any life, in {unit}. Check --time-unit or, if it means missing, "
            f'name it with --missing "{time.header}=CODE".'
        )
        time.refuse(time.numbers > MOST_MONTHS / MONTHS_PER[unit], complaint)
        months = time.numbers * MONTHS_PER[unit]
        if event_value is None:
            return cls(months, evident_events(event), name_of_column(event.header, has_competitors))
        found = find_event(event, str(event_value), has_competitors)
        if found is None:
            raise InputError(
                f"--event-value is {event_value}, but the column '{event.header}' holds only {states_of(event)}."
            )
        return cls(months, found.happened, found.name, note=_note_on_other_states(event, found))


def _refuse_other_unit(time: Variable, unit: str) -> None:
    own_unit = time.time_unit or stated_time_unit(time.header)
    if pd.api.types.is_timedelta64_dtype(time.cells):
        own_unit = "days"
    if own_unit in (None, unit):
        return
    advice = f"Give --time-unit {own_unit}" if own_unit in MONTHS_PER else "Convert the column to days"
    raise InputError(
        f"--time-unit is {unit}, but '{time.header}' is in {own_unit}. {advice} or, if the data are wrong about "
        f'their unit, use --rename "{time.header}=time ({unit})".'
    )


def state_meanings(event: Variable) -> list[float] | None:
    """For each of a column's classes 1, 0, or NaN for unknown, if its labels or else their codes tell the event."""
    states = event.groups
    words = [plain_words(label).removesuffix(".0") for label in states.labels]
    known = {word: np.nan for word in words if is_non_answer(word)}
    for meanings in (YES_NO | known, VITAL_STATES | known):
        if set(words) <= set(meanings):
            return [meanings[word] for word in words]
    if not set(states.typed) <= {"0", "1"}:
        return None
    for word, code in zip(words, states.typed, strict=True):
        contradiction = WORDS_OF_DEATH if code == "0" else WORDS_OF_SURVIVAL
        if contradiction.search(word):
            return None
    return [float(code) for code in states.typed]


def evident_events(event: Variable) -> Floats:
    """Each row's 1, 0 or NaN, in a column whose own values say which is the event."""
    meanings = state_meanings(event)
    if meanings is None:
        raise InputError(
            f"The column '{event.header}' holds {states_of(event)}. Say which value is the event with --event-value."
        )
    # A row without a state has the code -1, which picks the NaN.
    return np.array([*meanings, np.nan])[event.groups.codes]


def split_name(text: str) -> tuple[str, str]:
    """The two parts of VALUE=NAME. Without a name, the second is empty."""
    value, _, name = text.partition("=")
    return value.strip(), name.strip()


def find_event(column: Variable, text: str, has_competitors: bool) -> Event | None:
    """The event of the rows with a value, or with any of several between commas; None if there are no such rows.

    The text may end in =NAME, to say what the event is called.
    """
    happened = _rows_with_any(column, text)
    name = ""
    if not happened.any():
        value, name = split_name(text)
        happened = _rows_with_any(column, value)
    if not happened.any():
        return None
    states = column.groups
    is_non_state = np.array([*map(is_non_answer, states.labels), True])
    if not name:
        labels = [states.labels[code] for code in np.unique(states.codes[happened])]
        # Where events compete, two values may be two events, with nobody censored.
        is_yes_or_no = state_meanings(column) is not None if has_competitors else sum(~is_non_state) <= 2
        name = name_of_values(column.header, labels, has_competitors, is_yes_or_no)
    return Event(name, np.where(is_non_state[states.codes] & ~happened, np.nan, happened))


def _rows_with_any(column: Variable, text: str) -> Mask:
    rows = column.rows_with(text)
    if rows.any():
        return rows
    return np.any([column.rows_with(value) for value in text.split(",")], axis=0)


def _note_on_other_states(column: Variable, event: Event) -> str:
    """A sentence for a column with several values besides the event, of which one may be another event."""
    others = [column.groups.labels[code] for code in np.unique(column.groups.codes[event.happened == 0])]
    if len(others) < 2:
        return ""
    return (
        f"The event in '{column.header}' is called {event.name}, and its other values ({listed_values(others)}) are "
        "taken as censored. If one of those is an event too, absolute risks are too high until it is named with "
        "--competing."
    )


def states_of(event: Variable) -> str:
    """The column's classes for a message, with their codes if they have labels."""
    codes = event.label_codes
    return listed_values([f"{codes[label]} ({label})" if label in codes else label for label in event.groups.labels])
