"""How fast people age, from their scores at several visits, and whether that predicts the outcome."""

from collections.abc import Callable
from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.trajectories import computation, wording
from bacalc_bench.analyses.trajectories.outcomes import landmark_in_years
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True)
class Trajectories(Analysis[computation.TrajectoriesResult]):
    """`landmark` is the study's: a time since entry, in the unit of the follow-up."""

    landmark: float | None = None

    name = "trajectories"

    def prepare(self, cohort: Cohort, set_up: Callable[[str], Setup]) -> None:
        if not (cohort.roles.visit and cohort.later.any()):
            raise InputError(
                "The analysis 'trajectories' needs people who came again, with a row for each visit. Name the column "
                "of IDs with --id, and that of the visits' dates or times with --visit."
            )
        cohort.visits.require_years("The analysis 'trajectories'")
        landmark_in_years(cohort, self.landmark)

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.TrajectoriesResult:
        return computation.follow_trajectories(cohort, scores, landmark_in_years(cohort, self.landmark))

    def section(self, result: computation.TrajectoriesResult) -> Section:
        return wording.section(result)
