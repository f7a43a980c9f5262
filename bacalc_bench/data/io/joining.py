"""Adding other files' columns to the data, whose rows stay as they are."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.dataset import Dataset, JoinedFile
from bacalc_bench.data.groups import NO_GROUP, Groups
from bacalc_bench.data.io.codings import file_name
from bacalc_bench.data.io.limits import check_shape
from bacalc_bench.data.io.matching import NO_ROW, match_rows
from bacalc_bench.data.io.options import ReadOptions
from bacalc_bench.data.io.readers import read_files
from bacalc_bench.data.io.stacking import stack
from bacalc_bench.data.names import plays_role, same_variable, some_headers
from bacalc_bench.data.sexes import names_sex
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.arrays import Integers, Mask
from bacalc_bench.support.errors import InputError

# Programs write one number with 15, 16 or 17 digits.
SAME_NUMBER = 1e-12


@dataclass(frozen=True, eq=False)
class Addition:
    """A table without its key columns, and for each row of the data its position there or `NO_ROW`."""

    name: str
    table: Dataset
    positions: Integers

    @property
    def matched(self) -> Mask:
        return self.positions != NO_ROW

    def lined_up(self, headers: list[str]) -> pd.DataFrame:
        """These columns with a row for each of the data's, which is empty where nobody matched."""
        columns = self.table.frame[headers]
        return columns.set_axis(range(len(columns)), copy=False).reindex(self.positions)


@dataclass(frozen=True)
class Naming:
    """The new header of each column that is added, the `Dataset.rivals` that this makes, and notes for the user."""

    headers: dict[str, str] = field(default_factory=dict)
    rivals: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def join_files(data: Dataset, paths: Sequence[Path], options: ReadOptions, visit: str | None = None) -> Dataset:
    """The data with the columns of each file, matched by ID and, where both have that column, by `visit`."""
    # Settled now, so that no joined column can later be taken for the ID.
    id_header = data.variable(options.id).header if options.id else data.id_header
    data = replace(data, roles=replace(data.roles, id=id_header))
    additions: list[Addition] = []
    notes = []
    for path in paths:
        other = read_files([path], options, beside=[*data.provenance.files, *paths])
        match = match_rows(data, other, visit)
        notes.append(match.note)
        _refuse_repeated_headers(other)
        table = _without_columns(other, [key.theirs.header for key in match.keys])
        additions = _with_addition(additions, Addition(file_name(other), table, match.positions))
    data = replace(data, notes=(*data.notes, *notes), provenance=replace(data.provenance, joined=tuple(paths)))
    for addition in additions:
        data = _with_columns(data, addition, options)
    return data


def _refuse_repeated_headers(other: Dataset) -> None:
    repeated = other.frame.columns[other.frame.columns.duplicated()]
    if len(repeated):
        raise InputError(f"{file_name(other)} has two columns named '{repeated[0]}', so it cannot be joined.")


def _without_columns(table: Dataset, headers: list[str]) -> Dataset:
    """pandas' own `drop` would copy every other column."""
    frame = table.frame.copy(deep=False)
    for header in headers:
        del frame[header]
    return replace(table, frame=frame)


def _with_addition(additions: list[Addition], new: Addition) -> list[Addition]:
    """Files that hold the same variables for different people, as batches or survey cycles do, are stacked."""
    variables = {_variable_key(header) for header in new.table.headers}
    for place, earlier in enumerate(additions):
        shares_a_variable = not variables.isdisjoint(map(_variable_key, earlier.table.headers))
        if shares_a_variable and not (earlier.matched & new.matched).any():
            positions = np.where(new.matched, len(earlier.table) + new.positions, earlier.positions)
            both = Addition(f"{earlier.name} and {new.name}", stack([earlier.table, new.table]), positions)
            return [*additions[:place], both, *additions[place + 1 :]]
    return [*additions, new]


def _variable_key(header: str) -> str:
    """A key that all headers share which a user's name for one of them could also mean."""
    if names_sex(header):
        return "sex"
    return "age" if plays_role(header, "age") else parse_header(header).key


def _with_columns(data: Dataset, addition: Addition, options: ReadOptions) -> Dataset:
    """Add the columns under their new headers, with their units, labels and the records of their reading."""
    table = addition.table
    naming = _name_columns(data, addition, options)
    new_headers = naming.headers
    if not new_headers:
        raise InputError(f"{addition.name} has no column that the data do not have already, so it adds nothing.")
    check_shape(f"The data with {addition.name}", len(data), len(data.headers) + len(new_headers))
    columns = addition.lined_up(list(new_headers)).set_axis(list(new_headers.values()), axis="columns", copy=False)
    frame = pd.concat([data.frame, columns.set_axis(data.frame.index, copy=False)], axis="columns", copy=False)
    units = {new: table.unit_of(old) for old, new in new_headers.items() if parse_header(new).unit is None}
    label_codes = {new: table.label_codes[old] for old, new in new_headers.items() if old in table.label_codes}
    used_renamings = [f'--rename "{old}={new}"' for old, new in options.rename.items() if new in new_headers.values()]
    joined = JoinedFile(
        name=addition.name,
        headers=tuple(new_headers.values()),
        matched=addition.matched,
        places=_places(addition),
        number_style=table.number_style,
    )
    return replace(
        data,
        frame=frame,
        units={**data.units, **{header: unit for header, unit in units.items() if unit}},
        label_codes={**data.label_codes, **label_codes},
        notes=(*data.notes, *table.notes, *naming.notes),
        changes=(*data.changes, *table.changes),
        unmatched=tuple(one for one in data.unmatched if one in table.unmatched and one not in used_renamings),
        joined=(*data.joined, joined),
        rivals={**data.rivals, **naming.rivals},
    )


def _name_columns(data: Dataset, addition: Addition, options: ReadOptions) -> Naming:
    """A column of the data keeps its name and its values. A second one is dropped if alike, and else set beside it."""
    known = defaultdict(list)
    for header in data.headers:
        known[_variable_key(header)].append(header)
    naming = Naming()
    copies = []
    for header in addition.table.headers:
        twin = _twin_among(known[_variable_key(header)], header)
        if twin is None:
            naming.headers[header] = header
            continue
        differing = _rows_that_differ(data.variable(twin), addition.table.variable(header), addition)
        if not differing:
            copies.append(header)
            continue
        # A slash between brackets would be read as a unit.
        qualified = f"{header} ({addition.name.replace('/', ' ')})"
        naming.headers[header] = options.rename.get(qualified, qualified)
        if naming.headers[header] in data.positions:
            raise InputError(
                f"'{header}' of {addition.name} cannot be called '{naming.headers[header]}', because the data have "
                f'such a column. Give it another name with --rename "{qualified}=NAME".'
            )
        if qualified not in options.rename:
            naming.rivals[twin] = qualified
            naming.notes.append(
                f"'{header}' of {addition.name} differs from the data's '{twin}' in {differing:,} of "
                f"{np.count_nonzero(addition.matched):,} matched rows. The data's keeps its name, and the other is "
                f"'{qualified}'."
            )
    if copies:
        naming.notes.append(f"The data already have these columns of {addition.name}: {some_headers(copies)}.")
    return naming


def _twin_among(candidates: list[str], header: str) -> str | None:
    """The header with the same key that is the same variable: serum glucose is no twin of plasma glucose."""
    for candidate in candidates:
        if _variable_key(header) in ("age", "sex") or same_variable(candidate, header):
            return candidate
    return None


def _rows_that_differ(ours: Variable, theirs: Variable, addition: Addition) -> int:
    """Count the matched rows in which the file has a value, and the data have another or none."""
    rows = addition.matched
    positions = addition.positions[rows]
    if ours.cells.dtype == float and theirs.cells.dtype == float:
        their_numbers = theirs.numbers[positions]
        is_same = np.isclose(ours.numbers[rows], their_numbers, rtol=SAME_NUMBER, atol=0)
        return int(np.count_nonzero(~is_same & ~np.isnan(their_numbers)))
    their_groups = theirs.groups.take(positions)
    is_same = _labels(ours.groups.take(rows)) == _labels(their_groups)
    return int(np.count_nonzero(~is_same & (their_groups.codes != NO_GROUP)))


def _labels(groups: Groups) -> NDArray[np.object_]:
    """Each row's label in lower case. The code of a row without one picks the empty label at the end."""
    return np.array([*(label.casefold() for label in groups.labels), ""], dtype=object)[groups.codes]


def _places(addition: Addition) -> pd.Index:
    """Where each row's joined cells stand in their file. A row without any is given that file's row 0."""
    nowhere = pd.MultiIndex.from_tuples([(addition.name, 0)], names=["file", "row"])
    # `NO_ROW` picks the last place.
    return addition.table.frame.index.append(nowhere).take(addition.positions)
