"""From a study's `scores` to methods: finding each column, checking it, and settling what kind of score it holds."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from bacalc_bench.data.cohort import Cohort, read_age
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import MarkerColumn
from bacalc_bench.data.sample import MIN_GROUP
from bacalc_bench.data.screening import Screening
from bacalc_bench.data.suspect_values import refuse_codes_among_scores
from bacalc_bench.data.variable import LARGEST_NUMBER, Variable
from bacalc_bench.methods.entries import Entry
from bacalc_bench.methods.steps import Kind
from bacalc_bench.scoring.score_column import ScoreColumn
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.study.study import Study
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import listed

KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
MOST_YEARS_FROM_AGE = 25
# Among the young, a rate of 1 lies within those years too.
LEAST_SHARE_OF_AGE = 1 / 3
# The keys of a study that act on the fitting of a method.
FITTING_KEYS = ("train", "train_where", "by", "impute")


class Request(NamedTuple):
    """A column as the user named it, and its kind if they gave one."""

    name: str
    kind: Kind | None


class Medians(NamedTuple):
    """The median score and the median age of the people who have both."""

    score: float
    age: float

    @property
    def look_alike(self) -> bool:
        return abs(self.score - self.age) <= MOST_YEARS_FROM_AGE and self.score >= LEAST_SHARE_OF_AGE * self.age

    def __str__(self) -> str:
        return f"its median is {self.score:.4g}, and the median age is {self.age:.4g}"


def set_up_columns(study: Study, cohort: Cohort, methods: Sequence[str]) -> list[Setup]:
    """A method for each of the study's ready-made columns. `methods` are the names that others have taken."""
    requests = [_parse_request(text, cohort.people) for text in study.scores]
    shared_remarks = _remarks_on_all(requests, study)
    by_header: dict[str, ScoreColumn] = {}
    for request in requests:
        column = _checked_column(request, study, cohort)
        column.remarks = [*shared_remarks, *column.remarks]
        if column.name in methods:
            column.name = f"{column.name} (column)"
            column.remarks = [*column.remarks, f"The column {request.name} is called '{column.name}' here."]
        first = by_header.setdefault(column.header, column)
        if first.kind != column.kind:
            raise InputError(f"--score gives '{column.header}' two kinds, :{first.kind} and :{column.kind}. Keep one.")
    return [Setup(column, _entry(column)) for column in by_header.values()]


def _remarks_on_all(requests: list[Request], study: Study) -> list[str]:
    """What is said once, however many columns it concerns."""
    remarks = []
    guessed = [request.name for request in requests if request.kind is None]
    if guessed:
        subject = f"{guessed[0]} is taken as an age" if len(guessed) == 1 else f"{listed(guessed)} are taken as ages"
        remarks.append(f"{subject} in years, going by the median. To say otherwise, add :rate or :score to a name.")
    unused = [f"--{key.replace('_', '-')}" for key in FITTING_KEYS if getattr(study, key)]
    if unused and not study.methods:
        remarks.append(f"Ready-made scores are taken as they stand, so nothing here uses {listed(unused)}.")
    return remarks


def _entry(column: ScoreColumn) -> Entry:
    """A family of its own, because a column called kdm need have nothing to do with that method."""
    return Entry(column.name, f"the column {column.header}", "A column of ready-made scores", ScoreColumn)


def _parse_request(text: str, people: Dataset) -> Request:
    """Split COL:KIND. A header may hold colons itself, so one that is spelt exactly like the whole text comes first."""
    name, colon, ending = text.rpartition(":")
    if not colon or text in people.headers:
        return Request(text.strip(), None)
    kind = KINDS.get(ending.strip().lower())
    if kind is not None:
        return Request(name.strip(), kind)
    if people.has(name) and not people.has(text):
        raise InputError(f"--score {text}: the kind must be :age, :rate or :score, not ':{ending}'.")
    return Request(text.strip(), None)


def _checked_column(request: Request, study: Study, cohort: Cohort) -> ScoreColumn:
    """The column as a method, unless something shows that it cannot be a score."""
    people = cohort.people
    variable = people.variable(request.name)
    _refuse_rival(variable, people)
    _refuse_other_roles(variable, study, people)
    _refuse_mostly_empty(variable, people)
    _refuse_constant(variable)
    # Later visits are scored too, so their cells must be as sound.
    every_visit = cohort.visits.people if cohort.later.any() else people
    _refuse_suspect_cells(every_visit.variable(variable.header), request.kind, study)

    remarks = []
    kind = request.kind or "age"
    if kind == "age":
        remarks = _check_as_age(request, _medians(variable, read_age(people.variable(study.age))))
    return ScoreColumn(name=request.name, header=variable.header, holds=kind, age=study.age, remarks=remarks)


def _refuse_rival(variable: Variable, people: Dataset) -> None:
    """Two files may give one name to different clocks, as to the PhenoAge of blood markers and of methylation."""
    rival = people.rivals.get(variable.header)
    if rival:
        raise InputError(
            f"Both the data and a joined file have '{variable.header}', with different values. For the joined one, "
            f'write --score "{rival}". For the data\'s, give the other a name with --rename "{rival}=NAME".'
        )


def _refuse_other_roles(variable: Variable, study: Study, people: Dataset) -> None:
    roles = {"age": study.age, "ID": study.id, "follow-up time": study.time, "event": study.event}
    for role, name in roles.items():
        if name and people.has(name) and people.variable(name).header == variable.header:
            raise InputError(f"'{variable.header}' is the study's {role}, so it cannot also be judged as a score.")


def _refuse_mostly_empty(variable: Variable, people: Dataset) -> None:
    """A joined file may hold a subsample, so its column is judged among the people whom it matched."""
    header = variable.header
    joined = people.joined_file_of(header)
    expected = len(people)
    if joined and np.count_nonzero(joined.matched) >= MIN_GROUP:
        expected = int(np.count_nonzero(joined.matched))
    filled = np.count_nonzero(np.isfinite(variable.numbers))
    if filled == 0:
        raise InputError(f"'{header}' is empty: none of the {len(people):,} people in the study has a score there.")
    if filled < expected / 2:
        advice = "That is too few to judge it."
        if filled >= MIN_GROUP:
            advice = f'If only those were measured, keep the study to them with --where "{header}=-inf:inf".'
        raise InputError(f"'{header}' is mostly empty: {filled:,} of {expected:,} people have a score. {advice}")


def _refuse_constant(variable: Variable) -> None:
    finite = variable.numbers[np.isfinite(variable.numbers)]
    if len(finite) > 1 and finite.min() == finite.max():
        raise InputError(
            f"'{variable.header}' is constant: everyone who has a score has {finite[0]:g}, so it tells nobody apart."
        )


def _refuse_suspect_cells(variable: Variable, kind: Kind | None, study: Study) -> None:
    """Refuse codes for missing. Infinity stays, since a clock that goes through a risk gives it to the very ill."""
    finite = np.where(np.isinf(variable.numbers), np.nan, variable.numbers)
    complaint = f'is too large to be a score. If it means missing, name it with --missing "{variable.header}=CODE".'
    variable.refuse(np.abs(finite) >= LARGEST_NUMBER, complaint)
    if not Screening(real=study.real).vouches_for(variable.header):
        column = MarkerColumn(variable.header, variable, finite, unit=None, marker=None)
        refuse_codes_among_scores(column, zero_is_ordinary=kind == "score")


def _medians(variable: Variable, age: Floats) -> Medians:
    has_both = np.isfinite(variable.numbers + age)
    if not has_both.any():
        raise InputError(f"Nobody has both an age and a value of '{variable.header}', so it has no acceleration.")
    return Medians(float(np.median(variable.numbers[has_both])), float(np.median(age[has_both])))


def _check_as_age(request: Request, medians: Medians) -> list[str]:
    """Refuse to guess that a column is an age unless it looks like one. Give what the user should know."""
    name = request.name
    if request.kind is None and not medians.look_alike:
        raise InputError(
            f"'{name}' does not look like an age in years: {medians}. Say what it is: \"{name}:rate\" for a pace of "
            f'ageing, "{name}:score" for an acceleration or any other scale, or "{name}:age" if it is an age after all.'
        )
    if not medians.look_alike:
        return [f"{name} is taken as an age in years, as asked, although {medians}."]
    return []
