"""One score's values at the visits that have one, as the models of change take them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bacalc_bench.data.all_visits import Visits
from bacalc_bench.outcomes.capping import cap_extremes
from bacalc_bench.outcomes.design import Design
from bacalc_bench.outcomes.mixed import MixedFit, fit_mixed
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Series:
    """Visits in order of person and time. `members` are the people's rows in the cohort, and `person` indexes those."""

    members: Integers
    person: Integers
    years: Floats
    age: Floats
    values: Floats
    visits_capped: int = 0

    @classmethod
    def of(cls, visits: Visits, values: Floats, usable: Mask) -> "Series":
        """Those of the `usable` visits that have a value and a time."""
        assert visits.years is not None
        usable = usable & np.isfinite(values + visits.years)
        rows = visits.in_order[usable[visits.in_order]]
        if not len(rows):
            raise InputError("no visit has a score.")
        members, person = np.unique(visits.person[rows], return_inverse=True)
        return cls(members, person, visits.years[rows], visits.age[rows], values[rows])

    @cached_property
    def first(self) -> Integers:
        """The position of each person's first visit."""
        return np.flatnonzero(np.diff(self.person, prepend=-1))

    @cached_property
    def visit_counts(self) -> Integers:
        return np.bincount(self.person)

    @cached_property
    def spans(self) -> Floats:
        """The years from each person's first visit to their last."""
        return self.years[self.first + self.visit_counts - 1] - self.years[self.first]

    def capped(self) -> "Series":
        """With extreme values held within the limits that all the visits give, as in the models of outcomes."""
        has_age = ~np.isnan(self.age)
        usual_age = np.median(self.age[has_age]) if has_age.any() else 0.0
        held = cap_extremes(self.values, np.where(has_age, self.age, usual_age))
        return replace(self, values=held.values, visits_capped=held.people_capped)

    def fit(self, design: Design | None) -> MixedFit:
        """The mixed model. The design has a row for each of the `members`."""
        return fit_mixed(self.person, self.years, self.values, design)
