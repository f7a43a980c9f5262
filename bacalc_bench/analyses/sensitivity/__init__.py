"""How each method's scores and hazard ratio move when one marker is left out."""

from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.sensitivity import computation, wording
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class Sensitivity(Analysis[computation.SensitivityResult]):
    """Without follow-up, it shows only how the scores move."""

    name = "sensitivity"

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.SensitivityResult:
        return computation.leave_out_each_marker(cohort, scores)

    def section(self, result: computation.SensitivityResult) -> Section:
        return wording.section(result)
