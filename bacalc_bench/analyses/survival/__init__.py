"""Each score against the event."""

from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.survival import computation, wording
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class Survival(Analysis[computation.SurvivalResult]):
    """`horizon` is in years. Without follow-up, the result is empty."""

    horizon: float | None = None
    seed: int = 0

    name = "survival"

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.SurvivalResult:
        return computation.relate_to_event(cohort, scores, self.horizon, self.seed)

    def section(self, result: computation.SurvivalResult) -> Section:
        return wording.section(result)
