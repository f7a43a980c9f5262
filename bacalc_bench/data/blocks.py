"""Blocks of markers, such as omics layers: choosing their columns by patterns, and reading those as one matrix.

These columns go by their exact headers. None is looked up in the catalogue, so none has a unit or a possible range.
"""

import fnmatch
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import MarkerColumn
from bacalc_bench.data.names import matching_headers, plays_a_role, some_headers
from bacalc_bench.data.sample import Sample, sample_of
from bacalc_bench.data.screening import Screening
from bacalc_bench.data.suspect_values import refuse_distant_codes, refuse_unusable
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.arrays import Floats, correlation
from bacalc_bench.support.errors import InputError

# For each block's name, one pattern or several. A pattern is an exact header, or a glob such as "P::*".
Patterns = Mapping[str, str | Sequence[str]]

# No measurement follows age this closely. A year of birth does, and so does age in months.
CORRELATION_OF_A_COPY = 0.995
ROWS_TO_RECOGNISE_A_COPY = 20


def patterns_of(patterns: str | Sequence[str]) -> list[str]:
    return [patterns] if isinstance(patterns, str) else list(patterns)


def headers_by_block(blocks: Patterns, headers: Sequence[str]) -> dict[str, list[str]]:
    """Each block's headers, in the table's order. A header may belong to one block only."""
    block_of_header: dict[str, str] = {}
    for block, patterns in blocks.items():
        for pattern in patterns_of(patterns):
            for header in _matches(pattern, headers):
                first_block = block_of_header.setdefault(header, block)
                if first_block != block:
                    raise InputError(
                        f"The column '{header}' is in both the blocks '{first_block}' and '{block}'. "
                        "Narrow their patterns, so that each column is in one."
                    )
    by_block: dict[str, list[str]] = {block: [] for block in blocks}
    for header in headers:
        if header in block_of_header:
            by_block[block_of_header[header]].append(header)
    return by_block


def _matches(pattern: str, headers: Sequence[str]) -> list[str]:
    """Letter case counts on every system. Square brackets are common in headers, so they stand for themselves."""
    glob = pattern.replace("[", "[[]")
    return [header for header in headers if fnmatch.fnmatchcase(header, glob)]


@dataclass(frozen=True)
class BlockColumns:
    """The `headers` that are the blocks' markers, and `notes` on those that a pattern matched in vain."""

    headers: tuple[str, ...]
    notes: tuple[str, ...]


def choose_columns(
    people: Dataset, blocks: Patterns, among: Sequence[str], age: Floats, other_roles: Sequence[str]
) -> BlockColumns:
    """The columns `among` these that the blocks take for training.

    A glob passes over whatever has another role or a name such as "id" or "death". A copy of age is never taken.
    """
    _refuse_idle_patterns(blocks, among)
    in_other_roles = {header for name in other_roles for header in matching_headers(people.headers, name)}
    in_other_roles |= {rival for header, rival in people.rivals.items() if header in in_other_roles}
    chosen = []
    notes = []
    for block, headers in headers_by_block(blocks, among).items():
        named_exactly = set(patterns_of(blocks[block]))
        passed_over: dict[str, list[str]] = {}
        taken = []
        for header in headers:
            if header not in named_exactly and (header in in_other_roles or plays_a_role(header)):
                reason = "have another role"
            else:
                reason = _why_no_marker(people.variable(header), age)
            if reason:
                passed_over.setdefault(reason, []).append(header)
            else:
                taken.append(header)
        sentences = [
            f"The block '{block}' leaves out the columns that {reason}: {some_headers(left_out)}."
            for reason, left_out in passed_over.items()
        ]
        if not taken:
            raise InputError(f"{' '.join(sentences)} So it has no marker. Give it another pattern.")
        chosen += taken
        notes += sentences
    return BlockColumns(tuple(chosen), tuple(notes))


def _refuse_idle_patterns(blocks: Patterns, headers: Sequence[str]) -> None:
    for block, patterns in blocks.items():
        if not patterns:
            raise InputError(f"The block '{block}' has no pattern. Give it one, such as \"P::*\".")
        for pattern in patterns_of(patterns):
            if not _matches(pattern, headers):
                raise InputError(
                    f"No column matches '{pattern}', of the block '{block}'. In a pattern, * stands for any text and "
                    "? for one character, and letter case counts. To give a block several patterns, name it again. "
                    f"The columns are: {some_headers(headers)}."
                )


def _why_no_marker(column: Variable, age: Floats) -> str:
    """The reason, as it goes on from "the columns that"; or nothing, for a marker."""
    if column.is_categorical or column.holds_only_text:
        return "hold classes or text"
    return "are age in another form" if is_copy_of_age(column.numbers, age) else ""


def is_copy_of_age(values: Floats, age: Floats) -> bool:
    has_both = np.isfinite(values + age)
    if np.count_nonzero(has_both) < ROWS_TO_RECOGNISE_A_COPY:
        return False
    with np.errstate(over="ignore", invalid="ignore"):
        return abs(correlation(values[has_both], age[has_both])) > CORRELATION_OF_A_COPY


def sample_of_blocks(cohort: Cohort, headers: Sequence[str], screening: Screening) -> Sample:
    """The cohort with these columns as its markers. One that the table lacks is missing for everyone."""
    people = cohort.people
    columns = np.full((len(headers), len(cohort)), np.nan)
    ends_and_medians = np.full((len(headers), 3), np.nan)
    for position, header in enumerate(headers):
        if header not in people.positions:
            continue
        source = people.variable(header)
        column = MarkerColumn(header, source, source.numbers, unit=None, marker=None)
        refuse_unusable(column)
        if header not in screening.real:
            refuse_distant_codes(column)
        columns[position] = column.measured
        ends_and_medians[position] = column.ends_and_median()
    return replace(
        sample_of(cohort, screening),
        names=tuple(headers),
        x=columns.T,
        units=dict.fromkeys(headers),
        limits=ends_and_medians[:, :2],
        medians=ends_and_medians[:, 2],
        known_complete=False,
        headers={header: header for header in headers if header in people.positions},
        uses_catalogue=False,
    )
