"""Which row of a joined file belongs to each row of the data: by ID, and by visit if both have one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.io.codings import file_name
from bacalc_bench.data.names import plays_role, some_headers
from bacalc_bench.data.variable import Variable, describe_row
from bacalc_bench.support.arrays import Integers, Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import listed

NO_ROW = -1
EXAMPLES = 3


class Key(NamedTuple):
    """A column on which rows are matched, as the data have it and as the joined file has it."""

    ours: Variable
    theirs: Variable

    def __str__(self) -> str:
        if self.ours.header == self.theirs.header:
            return f"'{self.ours.header}'"
        return f"'{self.ours.header}' (there '{self.theirs.header}')"


class Ids(NamedTuple):
    """The IDs of the data and of the file in one spelling, and whether leading zeros had to be restored for that."""

    ours: pa.Array
    theirs: pa.Array
    zeros_restored: bool = False


@dataclass(frozen=True, eq=False)
class Match:
    """For each row of the data, its position in the file or `NO_ROW`. `note` tells the user who matched."""

    positions: Integers
    keys: list[Key]
    note: str


def match_rows(data: Dataset, other: Dataset, visit: str | None) -> Match:
    """Match the rows, unless nobody matches or some row of the data would match several."""
    name = file_name(other)
    person = _id_key(data, other)
    ids = _in_one_spelling(person.ours.id_text, person.theirs.id_text)
    our_codes, their_codes = _numbered(ids)
    if not np.isin(our_codes[our_codes >= 0], their_codes).any():
        raise InputError(
            f"{name} matches nobody by {person}. Its IDs are such as {_examples(ids.theirs)}, and the data's such as "
            f"{_examples(ids.ours)}.{_near_misses(ids.ours, ids.theirs)} If other columns hold the IDs, name them "
            'with --id, or with --rename "OLD=NEW" where the two files call them differently.'
        )
    keys = [person]
    if visit and data.has(visit) and other.has(visit):
        keys.append(Key(data.variable(visit), other.variable(visit)))
        our_codes, their_codes = _with_visits(our_codes, their_codes, keys[1])

    is_used = (their_codes >= 0) & np.isin(their_codes, our_codes)
    if not is_used.any():
        raise InputError(
            f"{name} has some of these people, but none at the same {keys[-1]}. Its visits are such as "
            f"{_examples(keys[-1].theirs.id_text)}, and the data's such as {_examples(keys[-1].ours.id_text)}."
        )
    _refuse_multiplied_rows(name, their_codes, is_used, keys)
    # One more place, at the end, is the one that the code -1 picks.
    row_of_code = np.full(max(our_codes.max(), their_codes.max()) + 2, NO_ROW)
    row_of_code[their_codes[is_used]] = np.flatnonzero(is_used)
    positions = row_of_code[our_codes]
    return Match(positions, keys, _who_matched(name, keys, ids, positions, is_used))


def _id_key(data: Dataset, other: Dataset) -> Key:
    """The data's ID where the file has it. Otherwise another ID that both have, and last the file's only one."""
    name = file_name(other)
    if data.id_header and other.has(data.id_header):
        return Key(data.variable(data.id_header), other.variable(data.id_header))
    candidates = [header for header in other.headers if plays_role(header, "id")]
    for header in candidates:
        if data.has(header):
            return Key(data.variable(header), other.variable(header))
    if data.id_header is None:
        raise InputError(
            f"{name} is joined by ID, but no column of the data is called like one. Name it with --id, among: "
            f"{some_headers(data.headers)}."
        )
    if len(candidates) != 1:
        raise InputError(
            f"{name} has no column '{data.id_header}' to be joined by. Say which of its columns that is with "
            f'--rename "OLD={data.id_header}", among: {some_headers(candidates or other.headers)}.'
        )
    return Key(data.variable(data.id_header), other.variable(candidates[0]))


def _in_one_spelling(ours: pa.Array, theirs: pa.Array) -> Ids:
    """Restore the leading zeros that a spreadsheet or a numeric format has dropped from one side.

    That is certain only where one side's IDs are all padded to one width, and the other's have no padding at all.
    """
    our_width = _padded_width(ours)
    their_width = _padded_width(theirs)
    if our_width and _are_bare_numbers(theirs):
        return Ids(ours, pc.utf8_lpad(theirs, our_width, "0"), zeros_restored=True)
    if their_width and _are_bare_numbers(ours):
        return Ids(pc.utf8_lpad(ours, their_width, "0"), theirs, zeros_restored=True)
    return Ids(ours, theirs)


def _has_leading_zeros(ids: pa.Array) -> bool:
    return bool(pc.any(pc.and_(pc.starts_with(ids, "0"), pc.not_equal(ids, "0"))).as_py())


def _are_bare_numbers(ids: pa.Array) -> bool:
    return bool(pc.all(pc.ascii_is_decimal(ids)).as_py()) and not _has_leading_zeros(ids)


def _padded_width(ids: pa.Array) -> int | None:
    """The width to which zeros pad these IDs, if they do. Numbers that have outgrown it may be longer."""
    if not _has_leading_zeros(ids) or not pc.all(pc.ascii_is_decimal(ids)).as_py():
        return None
    widths = pc.utf8_length(ids)
    narrowest = pc.min(widths).as_py()
    widest_with_zero = pc.max(widths.filter(pc.starts_with(ids, "0"))).as_py()
    return int(narrowest) if narrowest == widest_with_zero else None


def _numbered(ids: Ids) -> tuple[Integers, Integers]:
    """The data's and the file's IDs as numbers that both share, with -1 for a row that has none."""
    together = pa.concat_arrays([ids.ours, ids.theirs])
    codes = pc.dictionary_encode(together).indices.fill_null(-1).to_numpy().astype(np.int64)
    return codes[: len(ids.ours)], codes[len(ids.ours) :]


def _with_visits(our_persons: Integers, their_persons: Integers, visit: Key) -> tuple[Integers, Integers]:
    """Number the pairs of a person and a visit in the same way. A row that lacks either has -1."""
    persons = np.concatenate([our_persons, their_persons])
    visits, distinct_visits = pd.factorize(np.concatenate([visit.ours.moments, visit.theirs.moments]))
    pairs = pd.factorize(persons * len(distinct_visits) + visits)[0]
    codes = np.where((persons >= 0) & (visits >= 0), pairs, -1)
    return codes[: len(our_persons)], codes[len(our_persons) :]


def _refuse_multiplied_rows(name: str, their_codes: Integers, is_used: Mask, keys: list[Key]) -> None:
    is_repeat = pd.Series(their_codes).duplicated().to_numpy() & is_used
    if not is_repeat.any():
        return
    person = keys[0].theirs
    second = int(np.argmax(is_repeat))
    first = int(np.argmax(their_codes == their_codes[second]))
    advice = "Keep one row for each."
    if len(keys) == 1:
        advice = (
            "Keep one row for each person. If the rows are visits, name with --visit a column that both files have; "
            "or give this file as the data, and join the other to it."
        )
    repeated = listed(f"'{key.theirs.header}'" for key in keys)
    raise InputError(
        f"Joining {name} would multiply rows: {np.count_nonzero(is_repeat):,} of its rows repeat an earlier "
        f"{repeated}, as {person.ids[second]} does in {describe_row(person.cells.index, second)}, after "
        f"{describe_row(person.cells.index, first)}. {advice}"
    )


def _who_matched(name: str, keys: list[Key], ids: Ids, positions: Integers, is_used: Mask) -> str:
    is_matched = positions != NO_ROW
    matched = np.count_nonzero(is_matched)
    note = f"{name} was joined by {listed(map(str, keys))}: {matched:,} of the data's {len(positions):,} rows matched."
    if ids.zeros_restored:
        note += " One side's IDs had lost their leading zeros, which were restored for the match."
    if matched > np.count_nonzero(is_used) and len(keys) == 1:
        note += " It was not joined by visit, so a person's values stand in each of their rows."
    ours_left = ids.ours.filter(~is_matched)
    theirs_left = ids.theirs.filter(~is_used)
    if len(ours_left):
        note += f" It has nothing for the other {len(ours_left):,} (such as {_examples(ours_left)})."
    if len(theirs_left):
        note += (
            f" {len(theirs_left):,} of its own {len(is_used):,} rows matched none and are not used (such as "
            f"{_examples(theirs_left)})."
        )
    if len(keys) == 1:
        note += _near_misses(ours_left, theirs_left)
    return note


def _examples(ids: pa.Array) -> str:
    first_ones = pc.unique(ids)[:EXAMPLES].to_pylist()
    return ", ".join(f"'{one}'" if one else "an empty cell" for one in first_ones)


def _near_misses(ours: pa.Array, theirs: pa.Array) -> str:
    """A sentence on the IDs that differ only in ways which may or may not tell people apart, if there are any."""
    our_stems = pc.utf8_ltrim(pc.utf8_lower(ours.drop_null()), "0")
    their_stems = pc.utf8_ltrim(pc.utf8_lower(theirs.drop_null()), "0")
    count = pc.sum(pc.is_in(our_stems, their_stems)).as_py()
    if not count:
        return ""
    return (
        f" {count:,} more would match but for leading zeros or letter case: spell the IDs alike if they are the same."
    )
