"""Dates as days since 1970, from the ways in which they are written."""

import re

import numpy as np
import pandas as pd

from bacalc_bench.support.arrays import Floats

CLOCK = r"(?P<clock>(?:[ T:]\s*\d{1,2}:\d\d.*)?)"
YEAR_FIRST = re.compile(rf"(?P<year>\d{{4}})[-/.年] ?(?P<month>\d\d?)(?:[-/.月] ?(?P<day>\d\d?)[.日]?)?{CLOCK}")
YEAR_LAST = re.compile(rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d{{4}}),?{CLOCK}")
DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
MONTH_NAME = r"(?P<name>[a-z]{3,9})"
WITH_MONTH_NAME = (
    re.compile(rf"{DAY}[-/. ]*{MONTH_NAME}[-/., ]*(?P<year>\d{{4}}|\d\d){CLOCK}", re.IGNORECASE),
    re.compile(rf"{MONTH_NAME}[-/. ]*{DAY}[-/., ]+(?P<year>\d{{4}}){CLOCK}", re.IGNORECASE),
)
MONTHS = "january february march april may june july august september october november december"
# As in POSIX, the year 69 is 1969 and 68 is 2068.
FIRST_SHORT_YEAR = 69
EARLIEST_COMPACT = 1900_01_01
LATEST_COMPACT = 2100_12_31


def days_of(dates: pd.Series) -> Floats:
    """A column of pandas' dates as days."""
    if dates.dt.tz is not None:
        dates = dates.dt.tz_convert(None)
    return (dates.to_numpy("datetime64[us]") - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")


def compact_dates(numbers: Floats) -> Floats | None:
    """Numbers such as 20240131 as days, if every one of them is such a date."""
    known = numbers[~np.isnan(numbers)]
    if not len(known) or known.min() < EARLIEST_COMPACT or known.max() > LATEST_COMPACT or (known % 1).any():
        return None
    parts = {"year": numbers // 10_000, "month": numbers // 100 % 100, "day": numbers % 100}
    days = days_of(pd.to_datetime(pd.DataFrame(parts), errors="coerce"))
    return days if np.array_equal(np.isnan(days), np.isnan(numbers)) else None


def is_day_first(spellings: list[str]) -> bool | None:
    """Whether dates such as 01/02/2024 start with the day, or None if they do not settle it."""
    matches = [match for match in map(YEAR_LAST.fullmatch, spellings) if match]
    day_first = any(int(match["first"]) > 12 for match in matches)
    month_first = any(int(match["second"]) > 12 for match in matches)
    if day_first != month_first:
        return day_first
    # Those who write dates with points put the day first.
    if not month_first and all(match["mark"] == "." for match in matches):
        return True
    return None


def could_swap_day_and_month(spelling: str) -> bool:
    """Whether a date is spelled so that only its column can tell the day from the month."""
    match = YEAR_LAST.fullmatch(spelling)
    return match is not None and int(match["first"]) != int(match["second"])


def parse_dates(spellings: list[str], day_first: bool) -> Floats:
    """Each spelling as days, or NaN if it is no date."""
    year_first = pd.Series([_year_first(spelling, day_first) for spelling in spellings], dtype=object)
    dates = pd.to_datetime(year_first, format="ISO8601", utc=True, errors="coerce")
    # A time such as 3:05 PM takes the slower parser.
    others = dates.isna() & year_first.notna()
    if others.any():
        dates[others] = pd.to_datetime(year_first[others], format="mixed", utc=True, errors="coerce")
    return days_of(dates)


def _year_first(spelling: str, day_first: bool) -> str | None:
    """Rewrite a date in the order of ISO 8601."""
    match = YEAR_FIRST.fullmatch(spelling)
    if match:
        return _iso(match, month=int(match["month"]), day=int(match["day"] or 1))
    match = YEAR_LAST.fullmatch(spelling)
    if match and day_first:
        return _iso(match, month=int(match["second"]), day=int(match["first"]))
    if match:
        return _iso(match, month=int(match["first"]), day=int(match["second"]))
    for pattern in WITH_MONTH_NAME:
        match = pattern.fullmatch(spelling)
        if match:
            return _iso(match, month=_month_named(match["name"]), day=int(match["day"]))
    return None


def _month_named(name: str) -> int:
    """The month's number, or 0 if the name is not the start of an English month's."""
    return next((number for number, month in enumerate(MONTHS.split(), 1) if month.startswith(name.lower())), 0)


def _iso(match: re.Match[str], month: int, day: int) -> str | None:
    if not 1 <= month <= 12:
        return None
    year = int(match["year"])
    if len(match["year"]) == 2:
        year += 1900 if year >= FIRST_SHORT_YEAR else 2000
    return f"{year:04}-{month:02}-{day:02} {match['clock'][1:]}".strip()
