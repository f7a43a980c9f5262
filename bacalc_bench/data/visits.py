"""A person is an ID: which rows are one person's, and which of those is the first."""

import numpy as np
import pandas as pd

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.variable import Variable, describe_row
from bacalc_bench.support.arrays import Integers, Mask
from bacalc_bench.support.errors import InputError


def number_persons(person: Variable) -> Integers:
    """Each row's person, numbered from 0 in order of appearance. A row without an ID is a person of its own."""
    codes = person.id_codes
    if not (codes < 0).any():
        return codes
    return pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]


def repeated_persons(people: Dataset) -> Integers | None:
    """Each row's person as a number, or None if the table has no IDs or none repeats."""
    if people.id_header is None or not len(people):
        return None
    persons = number_persons(people.variable(people.id_header))
    return persons if persons.max() + 1 < len(people) else None


def first_visits(person: Variable, visit: Variable | None) -> Mask:
    """Mark each person's earliest row by `visit`, or without one their first row in the table."""
    persons = number_persons(person)
    if visit is None:
        return ~pd.Series(persons).duplicated().to_numpy()
    moments = visit.moments
    has_several_rows = np.bincount(persons)[persons] > 1
    refuse_visits(visit, person, has_several_rows & np.isnan(moments), "does not say which of the visits of {} it is.")
    visits = pd.DataFrame({"person": persons, "moment": moments})
    complaint = "is a visit that {} already has. Remove one of the rows."
    refuse_visits(visit, person, visits.duplicated().to_numpy(), complaint)
    later = visits.sort_values("moment", kind="stable").duplicated("person").sort_index()
    return ~later.to_numpy()


def refuse_visits(column: Variable, person: Variable, wrong: Mask, complaint: str) -> None:
    """Raise for the first wrong cell of a column, with the name of its person in place of the complaint's {}."""
    if wrong.any():
        column.refuse(wrong, complaint.replace("{}", f"person '{person.ids[np.argmax(wrong)]}'", 1))


def refuse_repeated_rows(person: Variable, first: Mask) -> None:
    """For outcome models, which would count one death several times."""
    if first.all():
        return
    position = int(np.argmin(first))
    raise InputError(
        f"The {len(first):,} rows are of {np.count_nonzero(first):,} people: '{person.header}' repeats, first in "
        f"{describe_row(person.cells.index, position)}. An outcome model needs one row for each person. Name the "
        "column that orders the visits with --visit, and it takes the first; or, if these rows are different people, "
        "name the column that tells them apart with --id."
    )
