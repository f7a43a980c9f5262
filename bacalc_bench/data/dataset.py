"""A table as it was read, with what its source says about it. Columns are found here and nowhere else."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from bacalc_bench.data import names
from bacalc_bench.data.catalogue import parse_header, standard_unit
from bacalc_bench.data.conditions import listed_values, meets
from bacalc_bench.data.io.cells import NumberStyle
from bacalc_bench.data.roles import Filter, Roles
from bacalc_bench.data.sexes import names_sex
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.arrays import Mask
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True)
class Provenance:
    """Where a table came from: a built-in cohort, with the credit that is due for it, or the user's files.

    `joined` are the files whose columns were added to it.
    """

    cohort: str | None = None
    credit: str = ""
    synthetic: bool = False
    files: tuple[Path, ...] = ()
    joined: tuple[Path, ...] = ()


@dataclass(frozen=True, eq=False)
class JoinedFile:
    """The `headers` that a file added to a table, and for each row whether it `matched` and its place in that file."""

    name: str
    headers: tuple[str, ...]
    matched: Mask
    places: pd.Index
    number_style: NumberStyle

    def take(self, rows: Mask) -> "JoinedFile":
        return replace(self, matched=self.matched[rows], places=self.places[rows])


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table, before anyone has said what its columns are for.

    `units` are those that no header gives, by header. `roles` are the columns that a built-in cohort settles by
    itself, and `notes` are what the user should be told about the reading. `changes` record the cells that the
    reading blanked or replaced, as `changed_cells` gives them.

    A column of labelled classes is categorical, and `label_codes` has the code of each label, by header.
    `sex_column` is the name that the user gave for sex. `unmatched` are the options that name a column which the
    table lacks. `whole` is the table from which these rows were taken.

    `joined` are the files that added columns. `rivals` gives, for a header that such a file has too with other
    values, the header under which those stand.
    """

    frame: pd.DataFrame
    units: Mapping[str, str] = field(default_factory=dict)
    roles: Roles = field(default_factory=Roles)
    number_style: NumberStyle = field(default_factory=NumberStyle)
    notes: tuple[str, ...] = ()
    changes: tuple[pd.DataFrame, ...] = ()
    provenance: Provenance = field(default_factory=Provenance)
    label_codes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    sex_column: str | None = None
    unmatched: tuple[str, ...] = ()
    whole: pd.DataFrame | None = None
    joined: tuple[JoinedFile, ...] = ()
    rivals: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, people: "pd.DataFrame | Dataset") -> "Dataset":
        """A user's DataFrame. Its `attrs`, which `to_frame` writes, are read here and never again."""
        if isinstance(people, Dataset):
            return people
        if not isinstance(people, pd.DataFrame):
            raise InputError(f"The people must be a pandas DataFrame, not {type(people).__name__}.")
        return cls(
            people,
            units=people.attrs.get("units", {}),
            roles=Roles(**people.attrs.get("roles", {})),
            number_style=people.attrs.get("number_style", NumberStyle()),
            label_codes=json.loads(people.attrs.get("label_codes", "{}")),
        )

    def to_frame(self) -> pd.DataFrame:
        """The table for a user, carrying in its `attrs` what a method needs to know about it later."""
        frame = self.frame.copy(deep=False)
        frame.attrs = {"units": dict(self.units), "roles": self.roles.given(), "notes": list(self.notes)}
        if self.number_style != NumberStyle():
            frame.attrs["number_style"] = self.number_style
        if self.label_codes:
            # pandas copies `attrs` at every step, which costs nothing for one string.
            frame.attrs["label_codes"] = json.dumps(self.label_codes)
        return frame

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def headers(self) -> list[str]:
        return [str(column) for column in self.frame.columns]

    @cached_property
    def positions(self) -> dict[str, list[int]]:
        """Where each header stands, which may be in several places. It spares a wide table a search for each."""
        positions: dict[str, list[int]] = {}
        for position, header in enumerate(self.headers):
            positions.setdefault(header, []).append(position)
        return positions

    @cached_property
    def _variables(self) -> dict[str, Variable]:
        """The columns found so far, so that each is parsed once however many methods use it."""
        return {}

    def has(self, name: str) -> bool:
        """Whether some column goes by `name`, in any ordinary spelling."""
        return name in self.positions or bool(names.matching_headers(self.headers, name))

    def variable(self, name: str) -> Variable:
        """The column that goes by `name`, in any ordinary spelling."""
        is_exact = len(self.positions.get(name, ())) == 1
        header = name if is_exact else names.find_header(self.headers, name)
        if header not in self._variables:
            self._variables[header] = self._variable_under(header)
        return self._variables[header]

    def _variable_under(self, header: str) -> Variable:
        label = self.frame.columns[self.positions[header][0]]
        is_built_in_time = self.provenance.cohort is not None and header == self.roles.time
        cells = self.frame[label]
        number_style = self.number_style
        joined = self.joined_file_of(header)
        if joined:
            # A message about a cell must name the file in which it stands.
            cells = cells.set_axis(joined.places, copy=False)
            number_style = joined.number_style
        return Variable(
            header=header,
            cells=cells,
            number_style=number_style,
            label_codes=self.label_codes.get(header, {}),
            declared_as_sex=self.sex_column is not None and names.same_variable(header, self.sex_column),
            sex_codes=names.sex_codes(header, self.headers),
            time_unit=self.roles.time_unit if is_built_in_time else None,
            whole_column=None if self.whole is None else self.whole.get(label),
        )

    def joined_file_of(self, header: str) -> JoinedFile | None:
        """The file that added a column, if it is not the table's own."""
        return self._joined_file_by_header.get(header)

    @cached_property
    def _joined_file_by_header(self) -> dict[str, JoinedFile]:
        return {header: joined for joined in self.joined for header in joined.headers}

    @cached_property
    def sex_headers(self) -> list[str]:
        """The columns of sex, without any whose header stands twice."""
        named = [header for header in self.headers if names_sex(header)]
        if self.sex_column is not None:
            named += [header for header in self.headers if names.same_variable(header, self.sex_column)]
        return [header for header in dict.fromkeys(named) if len(self.positions[header]) == 1]

    def require_named_columns(self) -> "Dataset":
        """Refuse a --rename or --missing that names a column which none of the files has."""
        if self.unmatched:
            raise InputError(
                f"{self.unmatched[0]} names a column that the data do not have. "
                f"The columns are: {names.some_headers(self.headers)}."
            )
        return self

    def guess(self, role: str) -> str | None:
        """The header that looks like an "id", "age", "sex", "time" or "event", unless the user says there is none."""
        if getattr(self.roles, role) == "":
            return None
        return names.guess_header(self.headers, role)

    @property
    def id_header(self) -> str | None:
        """The column of IDs: the one that was named, if it is still there, or else one that looks like it."""
        return self.roles.id if self.roles.id and self.has(self.roles.id) else self.guess("id")

    @cached_property
    def _implied_units(self) -> dict[str, str]:
        return names.implied_units(self.headers)

    def unit_of(self, header: str, overriding: Mapping[str, str] | None = None) -> str | None:
        """A column's declared unit: its header's, or else that in `overriding`, or else the source's.

        A unit in `overriding` that contradicts the header is refused.
        """
        parsed = parse_header(header)
        for name, text in (overriding or {}).items():
            if not names.same_variable(name, header):
                continue
            given = standard_unit(text, parsed.marker)
            if parsed.unit is None:
                return given
            # A table may have one measurement in two units, and then the given one describes the other column.
            twins = [other for other in self.headers if names.same_variable(name, other)]
            if all(parse_header(twin).unit not in (None, given) for twin in twins):
                raise _contradiction(header, given=given, own=parsed.unit)
        unit = parsed.unit or self.units.get(header) or self._implied_units.get(header)
        return standard_unit(unit, parsed.marker) if unit else None

    def with_units(self, units: Mapping[str, str], strict: bool = True) -> "Dataset":
        """With the units that a study declares. Unless `strict`, the data's own units have the last word."""
        declared = dict(self.units)
        for name, given in units.items():
            if not strict and not self.has(name):
                continue
            variable = self.variable(name)
            unit = standard_unit(given, variable.marker)
            if variable.marker and unit not in variable.marker.conversions:
                known = ", ".join(variable.marker.conversions)
                raise InputError(f"'{unit}' is not a unit of {variable.marker.name}. Its units are: {known}.")
            own = parse_header(variable.header).unit or declared.get(variable.header)
            own = own or self._implied_units.get(variable.header)
            if strict and own not in (None, unit):
                raise _contradiction(variable.header, given=unit, own=str(own))
            declared[variable.header] = own or unit
        return replace(self, units=declared)

    def rows_where(self, conditions: Filter) -> Mask:
        """The rows whose columns lie in the given ranges, ends included, or equal the given values."""
        rows = np.ones(len(self), bool)
        for name, condition in conditions.items():
            rows &= meets(self.variable(name), condition)
        if conditions and not rows.any():
            held = " ".join(_values_held(self.variable(name)) for name in conditions)
            raise InputError(f"No row meets the conditions on {', '.join(conditions)}. {held}")
        return rows

    def take(self, rows: Mask) -> "Dataset":
        if rows.all():
            return self
        return replace(
            self,
            frame=self.frame[rows],
            whole=self.frame if self.whole is None else self.whole,
            joined=tuple(joined.take(rows) for joined in self.joined),
        )


def _contradiction(header: str, given: str, own: str) -> InputError:
    return InputError(
        f"--unit gives {given} for '{header}', but the data themselves say {own}. Leave it out or, if the data are "
        f'wrong about their unit, use --rename "{header}=NAME ({given})".'
    )


def _values_held(variable: Variable) -> str:
    """A sentence that lists a column's first values."""
    return f"'{variable.header}' holds {listed_values(variable.groups.labels)}."
