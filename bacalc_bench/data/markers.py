"""A marker of a panel, tied to its column and unit. It may be derived, as `map` and `log(crp)` are."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.catalogue import Marker, parse_header
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.derived import can_derive, derive
from bacalc_bench.data.extent import Extent
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError


class Logarithm(NamedTuple):
    """A logarithm, its inverse, and the value at and below which it is undefined."""

    take: Callable[[Floats], Floats]
    undo: Callable[[Floats], Floats]
    undefined_from: float


LOGARITHMS = {
    "log": Logarithm(np.log, np.exp, 0),
    "ln": Logarithm(np.log, np.exp, 0),
    "log10": Logarithm(np.log10, lambda values: 10**values, 0),
    "log1p": Logarithm(np.log1p, np.expm1, -1),
    "ln1p": Logarithm(np.log1p, np.expm1, -1),
}
LOGGED = re.compile(rf"^({'|'.join(LOGARITHMS)})\((.+)\)$", re.IGNORECASE)

# Each marker's unit, or None where it is not known.
Units = dict[str, str | None]


def split_logarithm(marker: str) -> tuple[str | None, str]:
    """`log(crp)` as ("log", "crp"), and `crp` as (None, "crp")."""
    logged = LOGGED.match(marker)
    if logged is None:
        return None, marker
    return logged[1].lower(), logged[2].strip()


@dataclass(frozen=True, eq=False)
class MarkerColumn:
    """`name` is the marker as the panel spells it. `measured` are its values in `unit`, before any logarithm.

    `source` is the column that messages point to, and `marker` the catalogue's entry, if it has one. A marker that
    has no column is computed from its `inputs`, as the sentence `derivation` says.
    """

    name: str
    source: Variable
    measured: Floats
    unit: str | None
    marker: Marker | None
    logarithm: str | None = None
    inputs: tuple["MarkerColumn", ...] = ()
    derivation: str = ""

    @cached_property
    def extent(self) -> Extent:
        return Extent.of(self.measured)

    @property
    def headers(self) -> list[str]:
        """The columns of the table that it rests on."""
        return [part.source.header for part in self.inputs or (self,)]

    def values(self, wanted_unit: str | None = None) -> Floats:
        """What a method sees: converted to the wanted unit if both units are known, and then logged."""
        values = self._converted(self.measured, wanted_unit)
        if self.logarithm is None:
            return values
        logarithm = LOGARITHMS[self.logarithm]
        complaint = f"has no logarithm. Correct it, or use log1p({self.source.header})."
        self.source.refuse(values <= logarithm.undefined_from, complaint)
        return logarithm.take(values)

    def ends_and_median(self, wanted_unit: str | None = None) -> Floats:
        """The smallest, the largest and the middle one of `values`."""
        measured = np.array([self.extent.lowest, self.extent.highest, self.extent.median])
        converted = self._converted(measured, wanted_unit)
        return LOGARITHMS[self.logarithm].take(converted) if self.logarithm else converted

    def _converted(self, measured: Floats, wanted_unit: str | None) -> Floats:
        if self.unit is None or wanted_unit is None or self.unit == wanted_unit:
            return measured
        if self.marker is None:
            raise InputError(
                f"'{self.source.header}' is in {self.unit}, but {wanted_unit} is needed, "
                "and the catalogue does not know it."
            )
        return self.marker.convert(measured, self.unit, wanted_unit)


def has_marker(people: Dataset, name: str) -> bool:
    """Whether the marker has a column, or can be computed from those that there are."""
    return people.has(name) or can_derive(name, people.has)


def find_marker(people: Dataset, name: str, units: Mapping[str, str] | None = None) -> MarkerColumn:
    """The column, or columns, that a marker's name stands for. `units` are those that the user declared."""
    logarithm, base = (None, name) if name in people.positions else split_logarithm(name)
    if base not in people.positions and can_derive(base, people.has):
        return replace(_computed(people, base, units), name=name, logarithm=logarithm)
    source = people.variable(base)
    if source.header != base and parse_header(base).unit is None:
        source = _in_standard_unit(people, source)
    return MarkerColumn(name, source, source.numbers, people.unit_of(source.header, units), source.marker, logarithm)


def _in_standard_unit(people: Dataset, source: Variable) -> Variable:
    """Of `creat` and `creat_umol`, the first, if the table's source says that it is in the catalogue's unit."""
    for header, unit in people.units.items():
        is_stem = source.header.startswith(f"{header}_") and header in people.headers
        if is_stem and source.marker and parse_header(header).marker is source.marker and unit == source.marker.unit:
            return people.variable(header)
    return source


def _computed(people: Dataset, name: str, units: Mapping[str, str] | None) -> MarkerColumn:
    inputs = []

    def read_input(input_name: str, unit: str) -> Floats:
        column = find_marker(people, input_name, units)
        assert column.marker is not None
        own_unit = column.unit or column.marker.evident_unit(column.extent.median) or unit
        inputs.append(replace(column, unit=own_unit))
        return inputs[-1].values(unit)

    derived = derive(name, read_input)
    header = parse_header(name)
    assert header.marker is not None
    unit = header.unit or derived.unit
    values = header.marker.convert(derived.values, derived.unit, unit)
    source = Variable(name, pd.Series(values, index=people.frame.index, copy=False))
    return MarkerColumn(name, source, values, unit, header.marker, inputs=tuple(inputs), derivation=derived.description)
