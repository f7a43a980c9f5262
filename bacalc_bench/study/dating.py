"""Making a table of visits whole: each row gets its time since entry, and its person's age and sex at that time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.io.text import distinct_spellings
from bacalc_bench.data.timeline import Timeline, ages_at_visits, carried_forward, read_timeline, with_column
from bacalc_bench.data.variable import Variable
from bacalc_bench.data.visit_labels import read_label
from bacalc_bench.data.visits import number_persons
from bacalc_bench.study.study import Study
from bacalc_bench.support.arrays import Mask


class DatedVisits(NamedTuple):
    """The table with each visit's own age, its timeline, and what the user should know about them."""

    data: Dataset
    timeline: Timeline
    notes: tuple[str, ...]


def date_visits(data: Dataset, study: Study, kept: Mask) -> DatedVisits:
    """Settle the ages once, so that every method and analysis reads the same.

    Rows that are not `kept` by the study's conditions still tell when their person entered.
    """
    assert study.id and study.visit
    persons = number_persons(data.variable(study.id))
    visit = _without_stray_labels(data, study.visit, kept)
    age = data.variable(study.age).numbers if data.has(study.age) else np.full(len(data), np.nan)
    timeline = read_timeline(visit, persons, age, study.time_unit, is_shared=study.time is not None)

    notes: tuple[str, ...] = ()
    at_visits = ages_at_visits(age, persons, timeline)
    if not np.array_equal(at_visits, age, equal_nan=True):
        header = data.variable(study.age).header
        data = with_column(data, header, at_visits)
        if timeline.age_is_derived:
            notes = (f"'{header}' is the age at entry, so the age at a visit is that plus the time since.",)

    # Many files give what cannot change only at the first visit.
    for name in {study.sex, study.by, *(own.by for own in study.method.values())}:
        if name and data.has(name):
            column = data.variable(name)
            is_known = column.groups.codes >= 0
            if not is_known.all():
                filled = carried_forward(column.cells, is_known, persons, timeline.moments)
                data = with_column(data, column.header, filled)
    return DatedVisits(data, timeline, notes)


def _without_stray_labels(data: Dataset, name: str, kept: Mask) -> Variable:
    """The column of visits, without labels such as "unscheduled" in the rows that the study leaves out."""
    visit = data.variable(name)
    if kept.all() or data.take(kept).variable(name).schedule is None:
        return visit
    positions, spellings = distinct_spellings(visit.cells)
    is_stray = np.array([*(read_label(spelling) is None for spelling in spellings), False])[positions]
    return replace(visit, cells=visit.cells.mask(is_stray))
