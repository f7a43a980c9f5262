"""The unit of time that a header states, as `time (days)`, `fu_months` and PERMTH_EXM do."""

import re

DAYS_PER_YEAR = 365.25
DAYS_PER = {"hours": 1 / 24, "days": 1.0, "weeks": 7.0, "months": DAYS_PER_YEAR / 12, "years": DAYS_PER_YEAR}
UNIT_WORDS = {
    "hours": r"hours|hrs",
    "days": r"days?|dys|tage|jours|dias",
    "weeks": r"weeks?|wks?|wochen",
    "months": r"months?|mos?|mons?|mths?|mnths?|monate|mois|meses",
    "years": r"years?|yrs?|jahre",
}
UNIT_LETTERS = {"h": "hours", "d": "days", "w": "weeks", "m": "months", "y": "years"}
# What a unit is written together with, as in futimedays and pyears.
JOINED_TO = r"(?:fu|fup|followup|surv|survival|os|person|per|p)?(?:time)?"
# A number makes it a horizon, not the column's unit, as in time_5yr and days_to_10_year_event.
HORIZON = re.compile(rf"\d+ ?(?:{'|'.join(UNIT_WORDS.values())})\b")
HIDDEN_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")
CLOSING_BRACKETS = re.compile(r"[(\[]([^()\[\]]+)[)\]]\s*$")


def stated_time_unit(header: str) -> str | None:
    """Give "hours", "days", "weeks", "months" or "years" if the header states just one of them."""
    brackets = CLOSING_BRACKETS.search(header)
    if brackets:
        unit = UNIT_LETTERS.get(brackets[1].lower()) or _unit_among_words(brackets[1])
        if unit:
            return unit
    return _unit_among_words(header)


def _unit_among_words(text: str) -> str | None:
    spaced = re.sub(r"[\W_]+", " ", HIDDEN_BREAK.sub(" ", text).lower())
    words = HORIZON.sub(" ", spaced)
    units = [unit for unit, spelling in UNIT_WORDS.items() if re.search(rf"\b{JOINED_TO}(?:{spelling})\d*\b", words)]
    return units[0] if len(units) == 1 else None
