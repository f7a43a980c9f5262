"""All the visits of a cohort's people, as the analyses of change take them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.timeline import TimeSource
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Visits:
    """The first and later visits of a cohort's people, in the order of the file. Arrays have one value for each.

    `rows` marks them among all rows that were read, and `people` is their table. `person` is the person's row in the
    cohort, so that `cohort.age[visits.person]` is the age at the first visit. `column` is that of --visit, and its
    `moments` put visits in order. `years` is the time since entry, from the `time_source`, or None if nothing tells
    it. `age` is the age at the visit, and `age_is_derived` if the data only repeat the age at entry.
    """

    rows: Mask
    people: Dataset
    person: Integers
    is_first: Mask
    column: Variable | None
    moments: Floats
    years: Floats | None
    time_source: TimeSource | None
    age: Floats
    age_is_derived: bool

    def __len__(self) -> int:
        return len(self.person)

    @cached_property
    def in_order(self) -> Integers:
        """The positions of the visits, by person and then by time."""
        return np.lexsort((self.moments, self.person))

    @cached_property
    def occasions(self) -> Groups:
        """The visits as classes in order of time, each under its label. "Month 12" and "year 1" are one class."""
        known = np.flatnonzero(~np.isnan(self.moments))
        _, examples, codes_of_known = np.unique(self.moments[known], return_index=True, return_inverse=True)
        codes = np.full(len(self), -1)
        codes[known] = codes_of_known
        if self.column is None:
            return Groups(codes, tuple(f"row {number + 1}" for number in range(len(examples))))
        spelt = self.column.groups
        return Groups(codes, tuple(spelt.labels[code] for code in spelt.codes[known[examples]]))

    def earliest(self, usable: Mask) -> Integers:
        """The position of each person's first usable visit, for those who have one."""
        positions = self.in_order[usable[self.in_order]]
        return positions[np.flatnonzero(np.diff(self.person[positions], prepend=-1))]

    def require_years(self, purpose: str) -> Floats:
        """The `years`, without which the `purpose` cannot be served."""
        if self.years is not None:
            return self.years
        if self.column is None:
            raise InputError(f"{purpose} needs the time of each visit. Name the column of dates or times with --visit.")
        header = self.column.header
        raise InputError(
            f"{purpose} needs the time of each visit, and '{header}' may only number them. Give --visit a column of "
            f'dates, or of labels such as "month 6"; or, if these numbers are times since entry, state their unit, as '
            f'with --rename "{header}=visit (months)" --visit "visit (months)".'
        )
