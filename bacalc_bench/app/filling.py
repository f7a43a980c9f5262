"""Filling in the form for some data: the user's choices wherever their columns exist, and guesses elsewhere."""

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.fields import FIELDS, SURVEY, Field, Kind
from bacalc_bench.app.menus import Item, Menus
from bacalc_bench.app.reading import Table
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import has_marker, split_logarithm
from bacalc_bench.data.names import matching_headers
from bacalc_bench.data.time_units import stated_time_unit
from bacalc_bench.study.opening import catalogued_markers
from bacalc_bench.study.study import Study
from bacalc_bench.study.study_file import load_study
from bacalc_bench.support.errors import InputError

# A built-in cohort without a panel of its own has over 50 markers, and children. It starts as this study of it does.
USUAL_STUDY = "nhanes-leaderboard"
# The study whose survey design a built-in cohort starts with. Without one, its results are not the population's.
STUDY_WITH_DESIGN = {"nhanes-cdc": USUAL_STUDY, "nhanes-cdc-raw": USUAL_STUDY, "nhanes-dnam": "nhanes-dnam"}
TIME_UNITS = ("days", "months", "years")


def with_guesses(choices: Answers, table: Table, training: Table | None) -> Answers:
    """Add what the data suggest for each field that the user has left alone."""
    data = table.data
    texts = {
        role: getattr(data.roles, role) or data.guess(role) or "" for role in ("age", "sex", "id", "time", "event")
    }
    texts["visit"] = data.roles.visit or ""
    texts["time_unit"] = _declared_time_unit(data, choices.texts.get("time", texts["time"]))
    if _lacks_a_panel(data):
        youngest, oldest = _usual_ages()
        texts["where"] = f"{texts['age']}={youngest:g}:{oldest:g}"
    texts |= _usual_design(data)
    picks: dict[str, list[str]] = {key: [] for key, field in FIELDS.items() if field.kind is Kind.PICKS}
    picks["methods"] = _usual_methods(choices)
    if choices.text("question") != "verify" or choices.has("against"):
        picks["markers"] = _usual_markers(table, training)
    return choices.model_copy(update={"texts": texts | choices.texts, "picks": picks | choices.picks})


def _declared_time_unit(data: Dataset, time: str) -> str:
    """The unit that a built-in cohort or the header states. It is never guessed from the values."""
    unit = data.roles.time_unit if time == data.roles.time else stated_time_unit(time)
    return unit if unit in TIME_UNITS else ""


def _lacks_a_panel(data: Dataset) -> bool:
    return data.provenance.cohort is not None and not data.roles.markers


def _usual_ages() -> tuple[float, float]:
    ages = load_study(USUAL_STUDY).where["age"]
    assert isinstance(ages, tuple)
    return ages


def _usual_design(data: Dataset) -> dict[str, str]:
    name = STUDY_WITH_DESIGN.get(data.provenance.cohort or "")
    if name is None:
        return {}
    study = load_study(name)
    return {key: getattr(study, key) for key in SURVEY.keys}


def _usual_methods(choices: Answers) -> list[str]:
    """A study's default methods, and as there none beside ready-made scores. Only agreement needs BioAge itself."""
    question = choices.text("question")
    if choices.has("scores") and question != "score":
        return []
    methods: list[str] = Study.model_fields["methods"].default
    return [name for name in methods if question == "agreement" or not name.startswith("r:")]


def _usual_markers(table: Table, training: Table | None) -> list[str]:
    data = table.data
    if _lacks_a_panel(data):
        return [name for name in load_study(USUAL_STUDY).markers or [] if has_marker(data, split_logarithm(name)[1])]
    if data.roles.markers:
        return list(data.roles.markers)
    if training is None:
        return table.catalogued
    try:
        return catalogued_markers(data, training.data)
    except InputError:
        return []


class Survivors:
    """Holds the user's choices to what the menus offer now. Afterwards `lost` has, by field, those that had to go.

    A column survives under another spelling, and under the new name that the user has given it.
    """

    def __init__(self, data: Dataset, new_names: dict[str, str]) -> None:
        self.data = data
        self.new_names = new_names
        self.lost: dict[str, list[str]] = {}

    def among(self, choices: Answers, menus: Menus) -> Answers:
        """The choices, with those of the fields that use one of `menus` held to it."""
        kept = choices.model_copy(deep=True)
        for key, field in FIELDS.items():
            if field.menu not in menus:
                continue
            items = menus[field.menu]
            if key in choices.picks:
                kept.picks[key] = self._values(field, choices.picks[key], items)
            if key in choices.per_column:
                kept.per_column[key] = self._per_column(choices.per_column[key], items)
            if choices.text(key):
                del kept.texts[key]
                for value in self._values(field, [choices.text(key)], items):
                    kept.texts[key] = value
        return kept

    def _values(self, field: Field, chosen: list[str], items: list[Item]) -> list[str]:
        offered = {item.value for item in items}
        values = []
        for value in chosen:
            found = value if value in offered else self._successor(field, value)
            if found is None:
                self.lost.setdefault(field.key, []).append(value)
            else:
                values.append(found)
        return list(dict.fromkeys(values))

    def _successor(self, field: Field, name: str) -> str | None:
        if field.menu == "columns":
            return self._header(name)
        if field.menu != "markers":
            return None
        logarithm, base = split_logarithm(name)
        header = self._header(base)
        return f"{logarithm}({header})" if header and logarithm else header

    def _header(self, name: str) -> str | None:
        for spelling in (name, self.new_names.get(name, name)):
            found = matching_headers(self.data.headers, spelling)
            if len(found) == 1:
                return found[0]
        return None

    def _per_column(self, chosen: dict[str, str], items: list[Item]) -> dict[str, str]:
        offered = {(item.heading, item.value) for item in items}
        kept = {}
        for name, value in chosen.items():
            header = self._header(name)
            if header and (header, value) in offered:
                kept[header] = value
        return kept
