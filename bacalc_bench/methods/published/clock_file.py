"""Reading a clock's TOML file, and refusing whatever in it could give a wrong score.

The keys are checked against the dataclasses' own types. pydantic could do that, but scoring in Python would then
wait for its import.
"""

import difflib
import math
from dataclasses import MISSING, fields, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from bacalc_bench.data.catalogue import parse_header, standard_unit
from bacalc_bench.data.io.toml_text import parse_toml, read_toml_text, respelled
from bacalc_bench.data.markers import split_logarithm
from bacalc_bench.data.names import plays_role
from bacalc_bench.data.sexes import names_sex
from bacalc_bench.methods.formula import AGE
from bacalc_bench.methods.options import has_type, type_in_words
from bacalc_bench.methods.published.clock import VERSION, Clock, ClockTerm, Population, Risk
from bacalc_bench.support.errors import InputError

BUILT_IN_CLOCKS = Path(__file__).with_name("clocks")
EXAMPLE_TERM = 'albumin = { coefficient = -0.5, unit = "g/L" }'
# exp() overflows a little above this.
LARGEST_LOGARITHM = 300

Record = TypeVar("Record", Clock, ClockTerm, Population, Risk)


def names_a_clock_file(name: str) -> bool:
    """Whether a method's name is the path of a clock's file."""
    return name.lower().endswith(".toml")


@cache
def built_in_definition(name: str) -> str:
    """The text of a clock that comes with the package."""
    return (BUILT_IN_CLOCKS / f"{name}.toml").read_text("utf-8")


def read_definition(path: Path) -> str:
    """The text of a user's file."""
    if not path.is_file():
        raise InputError(f"The clock's file {path} does not exist.")
    return read_toml_text(path)


@lru_cache(maxsize=256)
def parse_clock(definition: str, source: str) -> Clock:
    """The clock that a file's text defines. `source` names the file in messages."""
    keys = parse_toml(definition, source)
    try:
        return _clock(respelled(keys))
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _clock(keys: dict[str, Any]) -> Clock:
    if "terms" not in keys and "data" in keys:
        raise InputError("this looks like a study, not a clock. Run it with `bacalc-bench run`.")
    if "version" not in keys:
        raise InputError(f"a clock's file starts with the line: version = {VERSION}")
    if keys["version"] != VERSION:
        raise InputError(f"'version' is {keys['version']!r}, but this bacalc-bench reads version {VERSION}.")
    parts: dict[str, Any] = {}
    if "terms" in keys:
        parts["terms"] = _terms(keys.pop("terms"))
    if "risk" in keys:
        parts["risk"] = _risk(keys.pop("risk"))
    if "fitted_on" in keys:
        parts["fitted_on"] = _populations(keys.pop("fitted_on"))
    clock = _record(Clock, keys, place="", **parts)
    if clock.multiplier == 0:
        raise InputError("'multiplier' is 0, which would give everyone the same score.")
    age = clock.terms.get(AGE)
    if clock.add_age and age and (age.transform != "none" or math.isfinite(age.floor) or math.isfinite(age.cap)):
        raise InputError("with 'add_age', the term of age can have no transform, floor or cap.")
    return clock


def _record(record_type: type[Record], table: object, place: str, **parts: Any) -> Record:
    """One table as its dataclass. `place` leads the keys in messages, and `parts` are fields that are made already."""
    if not isinstance(table, dict):
        raise InputError(f"'{place.removesuffix('.')}' must be a table, not {table!r}.")
    declared = {field.name: field for field in fields(record_type)}
    values: dict[str, Any] = {}
    for key, value in respelled(table).items():
        if key not in declared:
            close = difflib.get_close_matches(key, declared, n=1)
            hint = f"Did you mean '{close[0]}'?" if close else f"The keys are: {', '.join(declared)}."
            raise InputError(f"'{place}{key}' is not a key of a clock. {hint}")
        values[key] = _checked(value, declared[key].type, f"{place}{key}")
    for name, field in declared.items():
        if field.default is MISSING and name not in values | parts:
            raise InputError(f"'{place}{name}' is missing.")
    return record_type(**values, **parts)


def _checked(value: object, declared: object, key: str) -> object:
    """The value, if it is of the declared type. One of several choices may be in any letter case."""
    if get_origin(declared) is Literal:
        for choice in get_args(declared):
            if str(value).strip().casefold() == choice.casefold():
                return choice
        raise InputError(f"'{key}' must be one of {', '.join(get_args(declared))}, not {value!r}.")
    if not has_type(value, declared):
        raise InputError(f"'{key}' must be {type_in_words(declared)}, not {value!r}.")
    if isinstance(value, float) and math.isinf(value):
        raise InputError(f"'{key}' must be a finite number.")
    return tuple(value) if isinstance(value, list) else value


def _risk(table: object) -> Risk:
    risk = _record(Risk, table, "risk.")
    if min(risk.growth, risk.scale, risk.divisor) <= 0:
        raise InputError("the growth, scale and divisor of 'risk' must be above 0.")
    return risk


def _populations(tables: object) -> tuple[Population, ...]:
    """Takes one table, or several."""
    if not isinstance(tables, list):
        tables = [tables]
    populations = tuple(_record(Population, table, "fitted_on.") for table in tables)
    for population in populations:
        if population.years and population.study != "NHANES":
            raise InputError("'fitted_on.years' picks cycles of NHANES, and applies to no other study.")
        if any(span[0] > span[1] for span in (population.years, population.ages) if span):
            raise InputError("the years and ages of 'fitted_on' must run from the lower number to the higher.")
    return populations


def _terms(tables: object) -> dict[str, ClockTerm]:
    """Each term by its marker. A bare number is a coefficient."""
    if not isinstance(tables, dict):
        raise InputError(f"'terms' must be one table, [terms], with a line for each marker, such as {EXAMPLE_TERM}.")
    terms: dict[str, ClockTerm] = {}
    spelled_as: dict[str, str] = {}
    for key, table in tables.items():
        name = AGE if plays_role(key, "age") else key.strip()
        _refuse_name(name)
        marker = parse_header(name).marker
        variable = marker.name if marker else name
        if variable in spelled_as:
            raise InputError(f"'{spelled_as[variable]}' and '{key}' are one marker, which can have only one term.")
        spelled_as[variable] = key
        term = _record(ClockTerm, table if isinstance(table, dict) else {"coefficient": table}, f"terms.{key}.")
        _check_numbers(key, term)
        terms[name] = _term_of_age(key, term) if name == AGE else _with_standard_unit(name, term)
    if not terms.keys() - {AGE}:
        raise InputError(f"'terms' needs at least one marker, such as {EXAMPLE_TERM}.")
    return terms


def _refuse_name(name: str) -> None:
    """Refuse a term that is not a measurement."""
    logarithm, base = split_logarithm(name)
    if not name:
        raise InputError("a term has no name.")
    if logarithm:
        raise InputError(f"call the term '{name}' just '{base}', and give it a transform: log, log1p or log10.")
    if names_sex(name):
        raise InputError(
            f"a term cannot be '{name}', whose codes differ from file to file. "
            "Give the data a column of 0 and 1, such as 'male', and name that."
        )
    if name.lower() in [field.name for field in fields(Clock)]:
        raise InputError(f"'{name}' stands among the terms. Move its line above [terms].")


def _check_numbers(name: str, term: ClockTerm) -> None:
    if term.sd <= 0:
        raise InputError(f"'terms.{name}.sd' must be above 0.")
    if term.floor >= term.cap:
        raise InputError(f"'terms.{name}.floor' must be below its cap.")
    if term.fitted and list(term.fitted) != sorted(term.fitted):
        raise InputError(f"'terms.{name}.fitted' must be the lowest, the median and the highest value, in that order.")
    if term.transform != "none" and abs(term.mean or 0) > LARGEST_LOGARITHM:
        raise InputError(f"'terms.{name}.mean' must be the mean of the logarithms, not of the values.")
    at_mean = term.value_at_mean
    if term.optional and (at_mean is None or not term.floor <= at_mean <= term.cap):
        raise InputError(f"'terms.{name}' is optional, so it needs a mean, within any floor and cap, to be held at.")


def _term_of_age(name: str, term: ClockTerm) -> ClockTerm:
    units = [unit.lower() for unit in (term.unit, parse_header(name).unit) if unit]
    if term.optional or any(not unit.startswith("y") for unit in units):
        raise InputError(f"'terms.{name}' must be in years, and cannot be optional.")
    return term


def _with_standard_unit(name: str, term: ClockTerm) -> ClockTerm:
    """The term with its unit as the catalogue spells it. Outside the catalogue, any unit or none will do."""
    header = parse_header(name)
    unit = standard_unit(term.unit, header.marker) if term.unit else header.unit
    if header.unit not in (None, unit):
        raise InputError(f"'terms.{name}.unit' is {unit}, but the term's name says {header.unit}.")
    if header.marker is None:
        return replace(term, unit=unit)
    marker = header.marker
    known = ", ".join(marker.conversions)
    if unit is None and len(marker.conversions) > 1:
        raise InputError(f"'terms.{name}.unit' is missing, and the coefficient depends on it. Give one of: {known}.")
    unit = unit or marker.unit
    if unit not in marker.conversions:
        raise InputError(f"'terms.{name}.unit' is '{unit}', which is not a unit of {marker.name}. Its units: {known}.")
    at_mean = term.value_at_mean
    if term.mean and at_mean is not None and not marker.all_possible(at_mean, at_mean, unit):
        raise InputError(
            f"'terms.{name}.mean' stands for {at_mean:.4g} {unit}, which no living person has. "
            "It must be in the term's unit, and after its transform."
        )
    return replace(term, unit=unit)
