"""New names for columns, by which the user says what they are."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from bacalc_bench.data.catalogue import Marker, known_unit, parse_header, simplify, standard_unit
from bacalc_bench.data.names import matching_headers, plays_role, same_variable
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.time_units import stated_time_unit
from bacalc_bench.support.errors import InputError

SET_ASIDE = "{} (replaced)"
BRACKETS = re.compile(r"[(\[].*")
BEFORE_A_UNIT = re.compile(r"[\s_,.;:|(\[]+|(?=%)")


@dataclass(frozen=True)
class Renaming:
    """A table's new `headers`, with the `units` that they do not give. `unmatched` are options that fit no column."""

    headers: list[str]
    units: dict[str, str]
    notes: list[str]
    unmatched: list[str]


def plan_renaming(source: str, headers: list[str], rename: Mapping[str, str], units: Mapping[str, str]) -> Renaming:
    """Rename the columns of the file or cohort `source`, all at once. `units` are those that no header gives."""
    new_names, unmatched = _new_names(source, headers, rename)
    renaming = Renaming(headers=[], units={}, notes=[], unmatched=unmatched)
    for header in headers:
        name = header
        unit = units.get(header)
        rivals = [old for old, new in new_names.items() if same_variable(header, new)]
        if header in new_names:
            name, unit = _with_unit_kept(header, new_names[header], unit)
        elif rivals:
            name = SET_ASIDE.format(header)
            renaming.notes.append(
                f"{source}: '{rivals[0]}' is now {new_names[rivals[0]]}, so the column '{header}' was set aside "
                f"as '{name}'."
            )
        renaming.headers.append(name)
        if unit:
            renaming.units[name] = unit
    return renaming


def _new_names(source: str, headers: list[str], rename: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """The new name of each header that gets one, and the options that fit no column."""
    new_names: dict[str, str] = {}
    unmatched = []
    for old, new in rename.items():
        option = f'--rename "{old}={new}"'
        if not new.strip():
            raise InputError(f"{option} gives no new name.")
        found = _headers_meant(headers, old, new)
        if not found:
            unmatched.append(option)
            continue
        if len(set(found)) > 1:
            raise InputError(f"{source}: {option} could mean any of the columns {', '.join(found)}. Name one exactly.")
        if len(found) > 1:
            raise InputError(f"{source} has {len(found)} columns named '{found[0]}'. Change their headers in the file.")
        for earlier, name in new_names.items():
            if earlier == found[0] and name != new.strip():
                raise InputError(f"{source}: --rename gives '{earlier}' two names, {name} and {new}.")
            if earlier != found[0] and simplify(name) == simplify(new):
                raise InputError(f"{source}: --rename gives both '{earlier}' and '{found[0]}' the name {new}.")
        new_names[found[0]] = new.strip()
    return new_names, unmatched


def _headers_meant(headers: list[str], old: str, new: str) -> list[str]:
    """The headers that `old` can mean.

    A name is often changed because it misleads. So where only a synonym fits it, and the table has the new
    variable already, it was meant for another table.
    """
    found = matching_headers(headers, old)
    is_synonym = all(simplify(old) not in (simplify(header), simplify(BRACKETS.sub("", header))) for header in found)
    if is_synonym and not same_variable(old, new) and matching_headers(headers, new):
        return []
    return found


def _with_unit_kept(header: str, new: str, source_unit: str | None) -> tuple[str, str | None]:
    """The new header, and the unit that it has without saying so."""
    wanted = parse_header(new)
    if wanted.unit is not None:
        return new, None
    time_unit = stated_time_unit(header)
    if wanted.marker is None and time_unit:
        is_needless = stated_time_unit(new) or (time_unit == "years" and plays_role(new, "age"))
        return (new if is_needless else f"{new} ({time_unit})"), None
    unit = parse_header(header).unit or source_unit or _closing_unit(header, wanted.marker)
    if unit is None or wanted.marker is None:
        return new, unit
    unit = standard_unit(unit, wanted.marker)
    if unit in wanted.marker.conversions:
        return new, unit
    # The unit makes it another quantity, as a count is to a percentage, and only the header can say that.
    return f"{new} ({unit})", None


def _closing_unit(header: str, marker: Marker | None) -> str | None:
    """A unit of the marker at the end of a header that the catalogue does not know, as in Kreatinin_umol_l."""
    if marker is None:
        return None
    for gap in BEFORE_A_UNIT.finditer(header):
        ending = header[gap.end() :].rstrip(")] ")
        if known_unit(ending) and standard_unit(ending, marker) in marker.conversions:
            return ending
    return None


def renamed_roles(roles: Roles, old_headers: list[str], renaming: Renaming) -> Roles:
    """A built-in cohort's roles under the new names. The role of a column that was set aside goes to its successor."""
    pairs = zip(old_headers, renaming.headers, strict=True)
    names = {old: new for old, new in pairs if new != SET_ASIDE.format(old)}

    def renamed(name: str | None) -> str | None:
        return None if name is None else names.get(name, name)

    return replace(
        roles,
        id=renamed(roles.id),
        visit=renamed(roles.visit),
        age=renamed(roles.age),
        sex=renamed(roles.sex),
        time=renamed(roles.time),
        event=renamed(roles.event),
        markers=tuple(dict.fromkeys(names.get(marker, marker) for marker in roles.markers)),
    )
