"""Who is in which arm of a trial."""

from typing import NamedTuple

import numpy as np

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.conditions import listed_values
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.visits import refuse_visits
from bacalc_bench.support.errors import InputError

MOST_ARMS = 20


class Arms(NamedTuple):
    """The column's `header`, each of the cohort's people's arm, and the label of the control arm."""

    header: str
    groups: Groups
    control: str

    @property
    def labels(self) -> list[str]:
        """The control arm, and then the others."""
        return [self.control, *(label for label in self.groups.labels if label != self.control)]


def read_arms(cohort: Cohort, arm: str, control: str | None) -> Arms:
    """A person's arm may stand at any of their visits, but all that give one must give the same."""
    visits = cohort.visits
    column = visits.people.variable(arm)
    at_visits = column.groups
    _refuse_too_few_or_many(column.header, at_visits.labels)
    is_given = at_visits.codes >= 0
    earliest = visits.earliest(is_given)
    codes = np.full(len(cohort), -1)
    codes[visits.person[earliest]] = at_visits.codes[earliest]

    assert cohort.person is not None
    refuse_visits(
        column,
        visits.people.variable(cohort.person.header),
        is_given & (at_visits.codes != codes[visits.person]),
        "is another arm than {} had before. An arm cannot change: give everyone the one they were randomised to.",
    )
    values = f"'{column.header}' holds {listed_values(at_visits.labels)}."
    if control is None:
        raise InputError(f"Say which arm is the control with --control. {values}")
    is_control = column.rows_with(control) & is_given
    if not is_control.any():
        raise InputError(f"--control '{control}' is not an arm. {values}")
    control_label = at_visits.labels[at_visits.codes[np.argmax(is_control)]]
    return Arms(column.header, Groups(codes, at_visits.labels), control_label)


def _refuse_too_few_or_many(header: str, labels: tuple[str, ...]) -> None:
    if len(labels) < 2:
        raise InputError(
            f"A trial needs a control arm and at least one other, but '{header}' holds {listed_values(labels)}. Change "
            "within one arm would show ageing and regression to the mean as an effect."
        )
    if len(labels) > MOST_ARMS:
        raise InputError(f"'{header}' has {len(labels):,} different values, too many for a trial's arms.")
