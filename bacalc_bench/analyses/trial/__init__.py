"""Whether a treatment changes each score, in a trial with a control arm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.trial import computation, wording
from bacalc_bench.analyses.trial.arms import Arms, read_arms
from bacalc_bench.analyses.trial.sample_size import USUAL_POWERS, Targets
from bacalc_bench.analyses.trial.schedule import read_schedule
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.conditions import meets
from bacalc_bench.data.roles import Filter
from bacalc_bench.data.visits import number_persons, refuse_visits
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True)
class Trial(Analysis[computation.TrialResult]):
    """`effects` and `power` are what the table of sample sizes plans for. The other options are the study's keys."""

    arm: str | None = None
    control: str | None = None
    methods: Sequence[str] = ()
    where: Filter = field(default_factory=dict)
    effects: float | Sequence[float] = ()
    power: float | Sequence[float] = USUAL_POWERS

    name = "trial"

    def prepare(self, cohort: Cohort, set_up: Callable[[str], Setup]) -> None:
        """Whatever is wrong with the design should stop the study before the long work."""
        Targets.read(self.effects, self.power)
        arms = self._arms(cohort)
        self._refuse_chosen_visits(cohort)
        read_schedule(cohort.visits, len(cohort))
        for name in self.methods:
            by = set_up(name).model.by
            if by and cohort.variable(by).header == arms.header:
                raise InputError(
                    f"{name} would be fitted in each arm by itself, and the arms' scores could not be compared. "
                    f"Leave out --by {by}."
                )

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.TrialResult:
        schedule = read_schedule(cohort.visits, len(cohort))
        targets = Targets.read(self.effects, self.power)
        return computation.analyse_trial(cohort, scores, self._arms(cohort), schedule, targets)

    def section(self, result: computation.TrialResult) -> Section:
        return wording.section(result)

    def _arms(self, cohort: Cohort) -> Arms:
        if self.arm is None:
            raise InputError("A trial needs the column of its arms. Name it with --arm.")
        if cohort.roles.visit is None:
            raise InputError(
                "A trial needs a row for each person and visit, the baseline included. Name the column of IDs with "
                "--id, and that of the visits with --visit."
            )
        return read_arms(cohort, self.arm, self.control)

    def _refuse_chosen_visits(self, cohort: Cohort) -> None:
        """To keep only the visits at which a value is high, say, is to choose by the outcome."""
        assert cohort.person is not None and cohort.roles.visit is not None
        everyone = cohort.everyone
        person = everyone.variable(cohort.person.header)
        persons = number_persons(person)
        of_trial = np.isin(persons, persons[cohort.included])
        for name, condition in self.where.items():
            column = everyone.variable(name)
            if column.header == everyone.variable(cohort.roles.visit).header:
                continue
            complaint = (
                "fails the condition of --where, which other visits of {} meet. To choose visits by what was found at "
                "them would bias a trial. Choose people by their first visit with the key validate_where, or by a "
                "column that is the same in all their rows."
            )
            refuse_visits(column, person, of_trial & ~meets(column, condition), complaint)
