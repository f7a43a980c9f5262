"""Whether the choice of imputer matters, as the BACalc paper denies, and which is best on hidden values."""

from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.imputers import computation, wording
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class Imputers(Analysis[computation.ImputersResult]):
    """The study's `seed` decides which values are hidden."""

    seed: int = 0

    name = "imputers"

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.ImputersResult:
        return computation.compare_imputers(cohort, scores, self.seed)

    def section(self, result: computation.ImputersResult) -> Section:
        return wording.section(result)
