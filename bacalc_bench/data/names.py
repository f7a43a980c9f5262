"""Finding a column by any ordinary spelling of its name."""

import difflib
import re
from collections.abc import Sequence

from bacalc_bench.data.catalogue import parse_header, simplify
from bacalc_bench.data.catalogue.headers import BIOBANK_SEX
from bacalc_bench.data.catalogue.spellings import spellings
from bacalc_bench.data.catalogue.uk_biobank import ID_HEADERS, field_titled, is_biobank_table
from bacalc_bench.support.errors import InputError

AGE_AT_VISIT = "agewhenattendedassessmentcentre"
AGE_AT_RECRUITMENT = "ageatrecruitment"
ROLE_ALIASES = {
    "id": ("id", "sampleid", "seqn", *ID_HEADERS, "subjectid", "participantid", "patientid", "personid", "rownames"),
    "age": ("age", "ageyears", "ageyrs", "chronologicalage", "ridageyr", AGE_AT_VISIT, AGE_AT_RECRUITMENT),
    "sex": ("sex", "gender", "riagendr", BIOBANK_SEX),
    "time": ("time", "futime", "followup", "followuptime", "survivaltime", "permthexm"),
    "event": ("death", "deathevent", "dead", "died", "event", "status", "mortstat"),
}
MOST_LISTED = 30
RENAME = '--rename "OLD=NEW"'


def same_variable(first: str, second: str) -> bool:
    """Whether two names mean one variable, as `ALB` and `Albumin (g/L)` do, and serum and plasma glucose do not."""
    one = parse_header(first)
    other = parse_header(second)
    return one.key == other.key and not one.contradicts(other)


def plays_role(header: str, role: str) -> bool:
    """Whether a column has one of the usual names of an ID, age, sex, time or event."""
    return parse_header(header).key in ROLE_ALIASES[role]


def matching_headers(headers: Sequence[str], name: str) -> list[str]:
    """The headers that `name` can mean, by the strictest rule that finds any.

    Of one measurement in several units, one header is given. Of several visits, only the table's first counts,
    unless `name` says which it means.
    """
    if name in headers:
        return [name] * headers.count(name)
    spelled_alike = [header for header in headers if _spelled_alike(header, name)]
    if spelled_alike:
        return spelled_alike
    synonyms = [header for header in headers if same_variable(header, name)]
    if synonyms:
        return _narrowed(_at_wanted_visit(synonyms, name, headers), name)
    for role in ("sex", "age"):
        if plays_role(name, role):
            return _in_role(headers, role, name)
    return []


def plays_a_role(header: str) -> bool:
    """Whether a column has a usual name of any of those roles."""
    key = parse_header(header).key
    return any(key in aliases for aliases in ROLE_ALIASES.values())


def _spelled_alike(header: str, name: str) -> bool:
    """Whether two names differ only in case and punctuation, and that punctuation does not change their meaning."""
    if simplify(header) != simplify(name):
        return False
    one = parse_header(header)
    other = parse_header(name)
    return one.marker is other.marker and not one.contradicts(other)


def _first_instance(headers: Sequence[str]) -> int | None:
    """The earliest visit at which the table has any marker, if its headers number the visits."""
    parsed = [parse_header(header) for header in headers]
    return min((header.instance for header in parsed if header.marker and header.instance is not None), default=None)


def _at_wanted_visit(found: list[str], name: str, headers: Sequence[str]) -> list[str]:
    """Keep the headers of the visit that `name` gives, or else of the table's first, so that visits never mix."""
    wanted = parse_header(name).instance
    if wanted is None:
        wanted = _first_instance(headers)
    if wanted is None:
        return found
    return [header for header in found if parse_header(header).instance in (None, wanted)]


def _narrowed(found: list[str], name: str) -> list[str]:
    """Prefer the headers that say all that `name` says, and take one of a measurement's several units."""
    wanted = parse_header(name)
    as_detailed = [header for header in found if wanted.details.items() <= parse_header(header).details.items()]
    if as_detailed:
        found = as_detailed
    if wanted.marker is None or len(found) < 2 or not _differ_only_in_unit(found):
        return found
    header_of_unit = {parse_header(header).unit: header for header in found}
    preferred_units = [wanted.unit, *wanted.marker.conversions]
    return [header_of_unit[unit] for unit in preferred_units if unit and unit in header_of_unit][:1]


def _differ_only_in_unit(headers: list[str]) -> bool:
    """Whether the headers are one measurement, each in another unit."""
    parsed = [parse_header(header) for header in headers]
    measurements = {(header.instance, frozenset(header.details.items())) for header in parsed}
    units = {header.unit for header in parsed}
    if len(measurements) > 1 or len(units) < len(headers):
        return False
    # One that gives no unit must be what the others add theirs to, as `creat` is to `creat_umol`.
    stems = [header for header in headers if parse_header(header).unit is None]
    if not stems:
        return True
    starts_with_stem = re.compile(rf"{re.escape(stems[0])}([\W_]|$)", re.IGNORECASE)
    return all(starts_with_stem.match(header) for header in headers)


def _in_role(headers: Sequence[str], role: str, name: str) -> list[str]:
    """The headers that play a role. Age at the visit makes age at recruitment needless."""
    found = _at_wanted_visit([header for header in headers if plays_role(header, role)], name, headers)
    if any(parse_header(header).key == AGE_AT_VISIT for header in found):
        return [header for header in found if parse_header(header).key != AGE_AT_RECRUITMENT]
    return found


def find_header(headers: Sequence[str], name: str) -> str:
    """The one header that `name` means. If there is none, or several, the message says what there is."""
    found = matching_headers(headers, name)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"'{name}' could be any of the columns {_quoted(found)}. Name one exactly, or say which with {RENAME}, "
            f'as in --rename "{found[0]}={name}".'
        )
    raise InputError(
        f"There is no column '{name}'. {_what_there_is(headers, name)} To say what a column is, use {RENAME}."
    )


def _what_there_is(headers: Sequence[str], name: str) -> str:
    """Say why the nearest column is not the wanted one, or else list the columns."""
    wanted = parse_header(name)
    for header in headers:
        parsed = parse_header(header)
        if wanted.marker and parsed.resembles is wanted.marker:
            return _foreign_unit_note(header)
        is_age = plays_role(name, "age") and plays_role(header, "age")
        if parsed.key == wanted.key or is_age:
            return f"'{header}' is from another visit, or is another measurement."
    close = difflib.get_close_matches(name, headers, n=1)
    if close:
        return f"Did you mean '{close[0]}'?"
    return f"The columns are: {some_headers(headers)}."


def _foreign_unit_note(header: str) -> str:
    parsed = parse_header(header)
    assert parsed.resembles is not None
    units = ", ".join(parsed.resembles.conversions)
    return f"'{header}' is not taken as {parsed.resembles.name}, whose units are {units}, and not {parsed.unit}."


def header_in_unit(headers: Sequence[str], name: str, unit: str) -> str:
    """The header that `name` means or, to spare a conversion, the same measurement under a header with `unit`."""
    found = find_header(headers, name)
    for header in headers:
        is_candidate = same_variable(header, found) and parse_header(header).unit == unit
        if is_candidate and _differ_only_in_unit([found, header]):
            return header
    return found


def _quoted(headers: Sequence[str]) -> str:
    return ", ".join(f"'{header}'" for header in headers)


def some_headers(headers: Sequence[str]) -> str:
    """The first headers, for a message."""
    listed = ", ".join(headers[:MOST_LISTED])
    return f"{listed}, …" if len(headers) > MOST_LISTED else listed


def guess_header(headers: Sequence[str], role: str) -> str | None:
    """The column that most likely plays a role, going by its name."""
    candidates = _in_role(headers, role, name=role)
    for alias in ROLE_ALIASES[role]:
        for header in candidates:
            if parse_header(header).key == alias:
                return header
    return None


def _headers_by_marker(headers: Sequence[str]) -> dict[str, list[str]]:
    """What each marker's name can mean, for the markers that some header names."""
    catalogued = [header for header in headers if parse_header(header).marker]
    markers = [parse_header(header).marker for header in catalogued]
    names = dict.fromkeys(marker.name for marker in markers if marker)
    return {name: matching_headers(catalogued, name) for name in names}


def catalogued_headers(headers: Sequence[str]) -> list[str]:
    """The columns that the catalogue knows, one for each marker. `panel_notes` says which were passed over."""
    return [found[0] for found in _headers_by_marker(headers).values() if len(set(found)) == 1]


def panel_notes(headers: Sequence[str]) -> list[str]:
    """Sentences on the columns that look like markers, and that `catalogued_headers` leaves out."""
    notes = [_foreign_unit_note(header) for header in headers if parse_header(header).resembles]
    for name, found in _headers_by_marker(headers).items():
        if len(set(found)) > 1:
            notes.append(f"{name} is left out, because it could be any of {_quoted(found)}. Say which with {RENAME}.")
    first = _first_instance(headers)
    catalogued = [header for header in headers if parse_header(header).marker]
    later = [header for header in catalogued if parse_header(header).instance not in (None, first)]
    if later:
        notes.append(f"Markers come from the first visit in the table. Left out: {some_headers(later)}.")
    return notes


def refuse_mixed_visits(used: Sequence[str]) -> None:
    """Refuse an age and markers, given by their headers, that are not all from one visit."""
    header_of_instance = {parse_header(header).instance: header for header in used}
    header_of_instance.pop(None, None)
    if len(header_of_instance) > 1:
        raise InputError(
            f"The columns {_quoted(list(header_of_instance.values()))} are from different visits. Name the age and "
            f"markers of one visit or, to mix them on purpose, give them plain names with {RENAME}."
        )


def implied_units(headers: Sequence[str]) -> dict[str, str]:
    """The units that only the whole table tells, by header: those of bare field titles in UK Biobank's tables."""
    if not is_biobank_table(headers):
        return {}
    units = {}
    for header in headers:
        field = field_titled(header)
        if field and field.unit and parse_header(header).unit is None:
            units[header] = field.unit
    return units


def sex_codes(header: str, headers: Sequence[str]) -> dict[str, str] | None:
    """What the codes of a column of sex mean, where its source settles that: in UK Biobank, 0 is female."""
    key = parse_header(header).key
    if key == BIOBANK_SEX or (key == "sex" and is_biobank_table(headers)):
        return dict(spellings()["uk_biobank"]["sex_codes"])
    return None
