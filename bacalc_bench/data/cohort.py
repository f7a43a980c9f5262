"""The Cohort: a table whose columns have been found, checked and given their roles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bacalc_bench.data.all_visits import Visits
from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.competing import read_follow_up
from bacalc_bench.data.covariates import ScreenedCovariates, screen_covariates
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.follow_up import FollowUp
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.markers import MarkerColumn, find_marker
from bacalc_bench.data.names import refuse_mixed_visits
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.survey import Survey
from bacalc_bench.data.timeline import Timeline
from bacalc_bench.data.variable import Variable
from bacalc_bench.data.visits import number_persons
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError

OLDEST_AGE = 130
MARKERS_THAT_TELL_PEOPLE_APART = 3
LARGEST_SHARE_OF_COPIES = 0.1


@dataclass(frozen=True, eq=False, repr=False)
class Cohort:
    """The people of a study, with every column's role and unit settled.

    A study builds it once, and hands it to the methods and to every analysis. Arrays have one value for each
    row that the study includes, except where they say otherwise.

    Attributes
    ----------
    everyone : Dataset
        Every row that was read.
    included : ndarray of bool
        Which of those rows are analysed: they meet the study's conditions, and each is a person's first.
    later : ndarray of bool
        Which are those people's other rows. They are scored, but neither trained on nor analysed.
    people : Dataset
        The included rows. ``people.frame`` is their DataFrame.
    roles : Roles
        The columns as the user named them.
    person : Variable or None
        The column of IDs.
    age : ndarray
        Age in years.
    sex, by : Groups or None
        Sex, and the groups that are fitted one by one.
    markers : tuple of MarkerColumn
        Each marker's column, values and unit.
    follow_up : FollowUp or None
        Months of follow-up, the event with its name, and any competing events.
    survey : Survey or None
        The design, for every row that was read: the included rows are a domain of it.
    adjust, subgroups : tuple of Variable
        The covariates besides age and sex, and the columns whose classes get results of their own.
    screened_covariates : ScreenedCovariates
        The covariates and associated variables that had an impossible cell, and the records of those cells.
    eligible : ndarray of bool or None
        Who may enter outcome models, if not everyone.
    training : Dataset or None
        The people whom the methods are trained on, if they are others.
    notes : tuple of str
        What the user should know about the reading.
    timeline : Timeline or None
        When the visit of each row that was read took place, if the study names a column of visits.
    visits : Visits
        The first and later visits of the included people, each with its person, time since entry and age.

    Examples
    --------
    >>> from bacalc_bench import run_study
    >>> cohort = run_study("demo").cohort
    >>> len(cohort), cohort.sex.labels
    (2000, ('female', 'male'))
    >>> cohort.markers[0].name, cohort.markers[0].unit
    ('sbp', 'mmHg')
    """

    everyone: Dataset
    included: Mask
    later: Mask
    people: Dataset
    roles: Roles
    person: Variable | None
    age: Floats
    sex: Groups | None
    by: Groups | None
    markers: tuple[MarkerColumn, ...]
    follow_up: FollowUp | None
    survey: Survey | None
    adjust: tuple[Variable, ...]
    subgroups: tuple[Variable, ...]
    screened_covariates: ScreenedCovariates
    eligible: Mask | None
    training: Dataset | None
    notes: tuple[str, ...]
    timeline: Timeline | None = None

    def __len__(self) -> int:
        return len(self.people)

    def __repr__(self) -> str:
        return f"<Cohort of {len(self):,} rows and {len(self.markers)} markers>"

    def variable(self, name: str) -> Variable:
        """A further column, such as one that an analysis's option names.

        Parameters
        ----------
        name : str
            The column's name, in any ordinary spelling.

        Returns
        -------
        Variable
            Its `numbers` are an array, and its `groups` its classes.

        Examples
        --------
        >>> from bacalc_bench import run_study
        >>> run_study("demo").cohort.variable("True age").numbers.shape
        (2000,)
        """
        return self.people.variable(name)

    @cached_property
    def persons(self) -> Integers:
        """Each row's person, numbered from 0 in order of appearance. A row without an ID is a person of its own."""
        return np.arange(len(self)) if self.person is None else number_persons(self.person)

    @cached_property
    def visits(self) -> Visits:
        """Every visit of the cohort's people. Without a column of visits, a person's rows are in the file's order."""
        row_in_cohort = self._persons_row_in_cohort()
        rows = (self.included | self.later) & (row_in_cohort >= 0)
        people = self.everyone.take(rows)
        person = row_in_cohort[rows]
        if self.timeline is None:
            timeline = Timeline(pd.Series(person).groupby(person).cumcount().to_numpy(float))
        else:
            timeline = self.timeline.take(rows)
        return Visits(
            rows=rows,
            people=people,
            person=person,
            is_first=self.included[rows],
            column=_if_named(people, self.roles.visit),
            moments=timeline.moments,
            years=timeline.years,
            time_source=timeline.source,
            age=read_age(people.variable(self.roles.age)) if self.roles.age else np.full(len(people), np.nan),
            age_is_derived=timeline.age_is_derived,
        )

    def _persons_row_in_cohort(self) -> Integers:
        """For each row that was read, where its person stands in the cohort, or -1 if they are not in it."""
        persons: Integers = np.arange(len(self.everyone))
        if self.person is not None:
            persons = number_persons(self.everyone.variable(self.person.header))
        row_of_person = np.full(len(persons), -1)
        row_of_person[persons[self.included]] = np.arange(len(self))
        return row_of_person[persons]


def build_cohort(
    everyone: Dataset,
    roles: Roles,
    included: Mask | None = None,
    training: Dataset | None = None,
    notes: tuple[str, ...] = (),
    later: Mask | None = None,
    timeline: Timeline | None = None,
) -> Cohort:
    """Find, read and check every column that has a role. `included` are the rows in the study, by default all."""
    if included is None:
        included = np.ones(len(everyone), bool)
    people = everyone.take(included)
    markers = tuple(find_marker(people, name, roles.units) for name in roles.markers)
    age = _if_named(people, roles.age)
    if age and markers:
        refuse_mixed_visits([age.header, *(header for marker in markers for header in marker.headers)])
    screened = screen_covariates(people, roles)
    return Cohort(
        everyone=everyone,
        included=included,
        later=np.zeros(len(everyone), bool) if later is None else later,
        people=people,
        roles=roles,
        person=_if_named(people, roles.id),
        markers=markers,
        age=read_age(age) if age else np.full(len(people), np.nan),
        sex=people.variable(roles.sex).sexes if roles.sex else None,
        by=people.variable(roles.by).groups if roles.by else None,
        follow_up=read_follow_up(people, roles),
        survey=_survey(everyone, roles),
        adjust=tuple(screened.version_of(variable) for variable in _covariates(people, roles)),
        screened_covariates=screened,
        subgroups=tuple(people.variable(name) for name in roles.subgroups),
        eligible=people.rows_where(roles.validate_where) if roles.validate_where else None,
        training=training,
        notes=notes,
        timeline=timeline,
    )


def narrow_cohort(cohort: Cohort, kept: Mask, note: str) -> Cohort:
    """The cohort without some of its rows. The `note` tells the user who left and why."""
    if kept.all():
        return cohort
    included = cohort.included.copy()
    included[cohort.included] = kept
    notes = (*cohort.notes, note)
    return build_cohort(cohort.everyone, cohort.roles, included, cohort.training, notes, cohort.later, cohort.timeline)


def refuse_copied_rows(cohort: Cohort) -> None:
    """Without IDs, only their values can show that rows are one person's, whose death would count twice."""
    if cohort.follow_up is None or len(cohort.markers) < MARKERS_THAT_TELL_PEOPLE_APART:
        return
    columns = [cohort.age, cohort.follow_up.months, *(marker.measured for marker in cohort.markers)]
    rows = pd.DataFrame(dict(enumerate(columns))).dropna()
    copies = int(rows.duplicated().sum())
    if copies > len(rows) * LARGEST_SHARE_OF_COPIES:
        raise InputError(
            f"{copies:,} of {len(cohort):,} rows repeat another row's age, markers and follow-up, so people seem to "
            "be entered more than once. Remove the copies, or tell the rows apart with --id and --visit."
        )


def read_age(variable: Variable) -> Floats:
    """A column as ages in years."""
    age = variable.numbers
    unit = (parse_header(variable.header).unit or "").lower()
    if unit in ("months", "days"):
        raise InputError(f"'{variable.header}' is in {unit}, but age must be in years.")
    complaint = f"is not an age in years (0 to {OLDEST_AGE}). If it means missing, name it with --missing."
    if np.fmin.reduce(age, initial=0) < 0 or np.fmax.reduce(age, initial=0) > OLDEST_AGE:
        variable.refuse((age < 0) | (age > OLDEST_AGE), complaint)
    return age


def _if_named(people: Dataset, name: str | None) -> Variable | None:
    return people.variable(name) if name else None


def _survey(everyone: Dataset, roles: Roles) -> Survey | None:
    if not (roles.weights or roles.strata or roles.psu):
        return None
    return Survey.read(
        len(everyone),
        weights=_if_named(everyone, roles.weights),
        strata=_if_named(everyone, roles.strata),
        psu=_if_named(everyone, roles.psu),
    )


def _covariates(people: Dataset, roles: Roles) -> tuple[Variable, ...]:
    """Age and sex are always adjusted for, so naming them again adds nothing."""
    always = (_if_named(people, roles.age), _if_named(people, roles.sex))
    named = [people.variable(name) for name in roles.adjust]
    return tuple(variable for variable in named if variable not in always)
