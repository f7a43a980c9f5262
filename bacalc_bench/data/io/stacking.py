"""Several files as one table, with columns matched by any spelling and brought to the first file's units."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.dataset import Dataset, Provenance
from bacalc_bench.data.io.codings import file_name, with_one_coding
from bacalc_bench.data.io.limits import check_shape
from bacalc_bench.data.names import same_variable, some_headers
from bacalc_bench.data.sexes import names_sex
from bacalc_bench.support.errors import InputError

# Files that differ within this many rows need no further comparison.
ROWS_TO_TELL_APART = 100
COLUMNS_TO_TELL_APART = 100


def stack(parts: list[Dataset], id: str | None = None) -> Dataset:
    """The rows of each file in turn. `id` is the name that the user gave for the column of IDs."""
    check_shape("The stack of files", sum(map(len, parts)), max(len(part.headers) for part in parts))
    _refuse_repeats(parts)
    units: dict[str, str | None] = {}
    header_of_role: dict[str, str] = {}
    aligned = []
    for part in parts:
        own = _headers_by_role(part, id)
        header_of_role = own | header_of_role
        part = _with_earlier_names(part, units, {header: header_of_role[role] for role, header in own.items()})
        units |= {header: part.unit_of(header) for header in part.headers if header not in units}
        aligned.append(part)
    headers = list(units)
    for header in _headers_with_codings(aligned, headers):
        aligned = with_one_coding(aligned, header)

    label_codes = {header: codes for part in aligned for header, codes in part.label_codes.items()}
    notes = [note for part in aligned for note in part.notes]
    return replace(
        parts[0],
        frame=pd.concat(_with_all_categories(aligned), sort=False).reindex(columns=headers, copy=False),
        units={header: unit for header, unit in units.items() if unit and not parse_header(header).unit},
        notes=(*notes, *_notes_on_absent_columns(aligned, headers)),
        changes=tuple(record for part in aligned for record in part.changes),
        provenance=Provenance(files=tuple(path for part in parts for path in part.provenance.files)),
        label_codes=label_codes,
        unmatched=tuple(option for option in parts[0].unmatched if all(option in part.unmatched for part in parts)),
    )


def _headers_with_codings(parts: list[Dataset], headers: list[str]) -> list[str]:
    """Sex, and whatever some file does not hold as plain numbers. The rest of a wide table needs no look."""
    coded = set()
    for part in parts:
        coded.update(part.sex_headers)
        coded.update(header for header, kind in part.frame.dtypes.items() if kind != np.float64)
    return [header for header in headers if header in coded]


def _refuse_repeats(parts: list[Dataset]) -> None:
    """Refuse a table that is given twice, under whatever name, since its people would count twice."""
    starting_alike: dict[str, list[Dataset]] = defaultdict(list)
    for part in parts:
        first_rows = part.frame.iloc[:ROWS_TO_TELL_APART, :COLUMNS_TO_TELL_APART].to_csv(index=False)
        for earlier in starting_alike[first_rows]:
            if earlier.frame.reset_index(drop=True).equals(part.frame.reset_index(drop=True)):
                raise InputError(
                    f"The same data are given twice, as {earlier.provenance.files[0]} and as "
                    f"{part.provenance.files[0]}, so everyone would count twice. Leave one out."
                )
        starting_alike[first_rows].append(part)


def _headers_by_role(part: Dataset, id: str | None) -> dict[str, str]:
    """A file's columns of ID, sex and age: those that the user named if it has them, or else those called so."""
    headers = {}
    for role, name in {"id": id, "sex": part.sex_column, "age": None}.items():
        header = part.variable(name).header if name and part.has(name) else part.guess(role)
        # R numbers or names its rows in each file anew, so they are no other file's IDs.
        if header and header != "rownames":
            headers[role] = header
    return headers


def _with_earlier_names(part: Dataset, earlier: dict[str, str | None], same_role: dict[str, str]) -> Dataset:
    """Give each column the name and the unit that an earlier file used for the same variable, or in the same role."""
    if not part.frame.columns.is_unique:
        twice = part.frame.columns[part.frame.columns.duplicated()][0]
        raise InputError(f"{file_name(part)} has two columns named '{twice}', so it cannot be stacked.")
    earlier_by_key = defaultdict(list)
    for known in earlier:
        earlier_by_key[_twin_key(known)].append(known)
    for header in list(part.headers):
        if header in earlier:
            part = _in_unit_of(part, header, header, earlier[header])
            continue
        candidates = dict.fromkeys([*earlier_by_key[_twin_key(header)], same_role.get(header, header)])
        absent = [known for known in candidates if known in earlier and known not in part.positions]
        twins = [known for known in absent if known == same_role.get(header) or _are_twins(known, header)]
        if len(twins) == 1:
            part = _in_unit_of(part, header, twins[0], earlier[twins[0]])
            codes = {twins[0] if name == header else name: codes for name, codes in part.label_codes.items()}
            part = replace(part, frame=part.frame.rename(columns={header: twins[0]}), label_codes=codes)
            if header != twins[0] and twins[0] == same_role.get(header):
                note = f"{file_name(part)}: '{header}' was taken as the column '{twins[0]}'."
                part = replace(part, notes=(*part.notes, note))
    return part


def _twin_key(header: str) -> str:
    """What twins share, so that a header need not be compared with every other."""
    return "sex" if names_sex(header) else parse_header(header).key


def _are_twins(first: str, second: str) -> bool:
    return same_variable(first, second) or (names_sex(first) and names_sex(second))


def _in_unit_of(part: Dataset, header: str, earlier: str, wanted_unit: str | None) -> Dataset:
    marker = parse_header(header).marker
    own_unit = part.unit_of(header)
    both_declared = own_unit is not None and wanted_unit is not None
    if own_unit == wanted_unit or not (marker or both_declared):
        return part
    if marker is None or own_unit is None or wanted_unit is None:
        raise InputError(
            f"{file_name(part)} has '{header}' in {own_unit or 'no stated unit'} where an earlier file has "
            f"'{earlier}' in {wanted_unit or 'no stated unit'}, and their units cannot be reconciled. "
            "Give both the same unit in their headers."
        )
    converted = marker.convert(part.variable(header).numbers, own_unit, wanted_unit)
    note = f"{file_name(part)}: {marker.name} was converted from {own_unit} to {wanted_unit}."
    return replace(part, frame=part.frame.assign(**{header: converted}), notes=(*part.notes, note))


def _with_all_categories(parts: list[Dataset]) -> list[pd.DataFrame]:
    """The frames, each with every categorical column, because pandas keeps the type only if all have it."""
    types: dict[str, pd.CategoricalDtype] = {}
    for part in parts:
        types |= {header: kind for header, kind in part.frame.dtypes.items() if isinstance(kind, pd.CategoricalDtype)}
    frames = []
    for part in parts:
        absent = [header for header in types if header not in part.positions]
        empty = {header: pd.Categorical([None] * len(part), dtype=types[header]) for header in absent}
        frames.append(part.frame.assign(**empty) if empty else part.frame)
    return frames


def _notes_on_absent_columns(parts: list[Dataset], headers: list[str]) -> list[str]:
    absent_from = defaultdict(list)
    for header in headers:
        files = ", ".join(file_name(part) for part in parts if header not in part.positions)
        if files:
            absent_from[files].append(header)
    return [
        f"Not in {files}, so missing for those rows: {some_headers(columns)}." for files, columns in absent_from.items()
    ]
