"""What a report calls an event. Only death from any cause is called death."""

import re
from collections.abc import Sequence

from bacalc_bench.data.answers import plain_words
from bacalc_bench.support.words import counted

DEATH = "death"
# These are whole words, in the spelling of `plain_words`.
SAYS_DEATH = re.compile(
    r"deaths?|dead|died|deceased|mort(ality|stat)?|vital(status)?|deathevent|tod|tot|verstorben|decede|deces|fallecido"
    r"|muerto|死亡"
)
SAYS_NO_CAUSE = re.compile(
    r"events?|status|state|outcome|fustat|indicator|flag|os|survival|is|has|assumed|final|any|all|cause|allcause"
)
SAYS_YES = re.compile(r"yes|true|y|[-\d.]+")
WORD = re.compile(r"[^\W\d_]+|\d+")


def says_death(text: str) -> bool:
    """Whether a header or label speaks of death and of no cause, as DEATH_EVENT does and death_heart does not."""
    return _names_no_cause(text) and any(SAYS_DEATH.fullmatch(word) for word in _words(text))


def name_of_column(header: str, has_competitors: bool) -> str:
    """The event of a column of yes and no. A bare "status" is taken for death, unless there are other events."""
    if says_death(header) or (_names_no_cause(header) and not has_competitors):
        return DEATH
    return header


def name_of_values(header: str, labels: Sequence[str], has_competitors: bool, is_yes_or_no: bool) -> str:
    """The event that some values of a column stand for: by their own words, or else by the header and their codes.

    One code among three or more may be a transplant as well as a death, so it is never taken for death.
    """
    says_nothing = all(SAYS_YES.fullmatch(plain_words(label)) for label in labels)
    is_death = all(map(says_death, labels))
    if is_yes_or_no and (says_nothing or (is_death and not _names_no_cause(header))):
        return name_of_column(header, has_competitors)
    if is_death:
        return DEATH
    values = " or ".join(labels)
    if _names_no_cause(header) and not says_nothing:
        return values
    return f"{header} {values}"


def counted_events(count: int, name: str) -> str:
    """A number of events in a sentence, as "161 deaths" or "25 events of transplant"."""
    if name == DEATH:
        return counted(count, "death")
    return f"{counted(count, 'event')} of {name}"


def events_noun(name: str) -> str:
    """The word for several events, where the event itself has been named nearby."""
    return "deaths" if name == DEATH else "events"


def _names_no_cause(text: str) -> bool:
    words = _words(text)
    # "All cause" names none, but a column called "cause" or "death cause" does.
    if "cause" in words and not {"all", "any"} & set(words):
        return False
    return all(SAYS_DEATH.fullmatch(word) or SAYS_NO_CAUSE.fullmatch(word) for word in words)


def _words(text: str) -> list[str]:
    without_remarks = re.sub(r"\((0|1|yes|no|y)\b.*?\)", "", plain_words(text))
    return WORD.findall(without_remarks)
