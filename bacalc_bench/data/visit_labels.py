"""Visits as people label them: "baseline", "month 12", "Week 4", "V2"."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bacalc_bench.data.time_units import DAYS_PER, UNIT_LETTERS, UNIT_WORDS
from bacalc_bench.support.arrays import Floats

# Screening has no stated time. It is put a day before baseline, and an unnumbered last visit after every other.
SCREENING_DAY = -1.0
LAST = 1e9
SCREENING = re.compile(r"screening|screen|scr")
BASELINE = re.compile(r"baseline|base line|base|bl|bsl|entry|enroll?ment|inclusion|randomi[sz]ation|pre|before|start")
FINAL = re.compile(r"post|after|follow up|followup|fu|end|final|last|exit|endline|eos|eot|end of \w+")
# What may stand beside those words, as in "baseline visit" and "post-treatment".
FILLER = re.compile(r" ?(?:visit|assessment|exam|examination|test|treatment|intervention)$")
# REDCap ends the name of every event with its arm.
REDCAP_ARM = re.compile(r" arm \d+$")
NUMBER = r"-?\d+(?:\.\d+)?"
NUMBER_OR_WORD = re.compile(r"(?<![a-z\d])-\d+(?:\.\d+)?|\d+(?:\.\d+)?|[^\W\d_]+")
SERIES = r"v|visit|vis|t|tp|time|timepoint|time point|wave|exam|round|cycle|phase|period|session|fu|follow up|followup"
NUMBERED = re.compile(rf"(?:(?P<series>{SERIES}) )?(?P<number>{NUMBER})")
VISIT_NUMBER = re.compile(rf"\b(?:v|vis|visit|t|wave|exam|fu|follow up) {NUMBER}")
# Series that go by several names.
SAME_SERIES = {"vis": "v", "visit": "v", "follow up": "fu", "followup": "fu", "time point": "timepoint"}
# W2 and M2 may as well be the second wave or measurement.
DOUBTFUL_LETTERS = re.compile(rf"[wm] {NUMBER}")


class Label(NamedTuple):
    """One label's place in its `series`: "days" if it states a time, such as "v" if it counts, or None for any."""

    value: float
    series: str | None


class Schedule(NamedTuple):
    """The labels as values that put them in order. If they `are_days` since entry, they also tell the time."""

    moments: Floats
    are_days: bool


def read_label(spelling: str) -> Label | None:
    """What one label says, or None if it is not understood."""
    words = _words(spelling)
    plain = FILLER.sub("", words)
    for pattern, value in ((SCREENING, SCREENING_DAY), (BASELINE, 0.0), (FINAL, LAST)):
        if pattern.fullmatch(plain):
            return Label(value, None)
    days = _stated_days(words)
    if days is not None:
        return Label(days, "days")
    if BASELINE.fullmatch(VISIT_NUMBER.sub("", words).strip()):
        return Label(0.0, None)
    numbered = NUMBERED.fullmatch(words)
    if numbered is None:
        return None
    series = numbered["series"] or ""
    return Label(float(numbered["number"]), SAME_SERIES.get(series, series))


def read_schedule(spellings: Sequence[str]) -> Schedule | None:
    """The labels' order, or None if one is not understood, or they are of several series, as V2 and month 6 are."""
    labels = [label for label in map(read_label, spellings) if label is not None]
    series = {label.series for label in labels} - {None}
    if len(labels) < len(spellings) or len(series) > 1:
        return None
    moments = np.array([label.value for label in labels])
    are_days = series == {"days"} and LAST not in moments and not _may_only_count(spellings)
    return Schedule(moments, are_days)


def _words(spelling: str) -> str:
    """The label in lower case, with one space between any two of its words and numbers."""
    text = re.sub(r"(?<=\d),(?=\d)", ".", unicodedata.normalize("NFKC", spelling).casefold())
    return REDCAP_ARM.sub("", " ".join(NUMBER_OR_WORD.findall(text)))


def _stated_days(words: str) -> float | None:
    """The time in "month 12", "12 months" or "visit 3 month 12", if the label states just one."""
    if re.search(r"\b(?:pre|before|prior)\b", words):
        return None
    for letter, unit in UNIT_LETTERS.items():
        name = rf"(?:{UNIT_WORDS[unit]}|{letter})"
        stated = re.search(rf"\b{name} ({NUMBER})", words) or re.search(rf"({NUMBER}) {name}\b", words)
        if stated is None:
            continue
        # Any other number but the visit's own leaves a doubt, as in "cycle 2 day 1" and "month 6-12".
        rest = VISIT_NUMBER.sub("", words.replace(stated[0], "", 1))
        return None if re.search(r"\d", rest) else float(stated[1]) * DAYS_PER[unit]
    return None


def _may_only_count(spellings: Sequence[str]) -> bool:
    """Whether the labels are such as W1, W2 and W3."""
    doubtful = [words for words in map(_words, spellings) if DOUBTFUL_LETTERS.fullmatch(words)]
    numbers = sorted({float(words[2:]) for words in doubtful})
    return bool(numbers) and numbers[0] <= 1 and bool((np.diff(numbers) == 1).all())
