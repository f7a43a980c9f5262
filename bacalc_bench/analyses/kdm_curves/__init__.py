"""The curves that `kdm-spline` fitted to the markers."""

from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.kdm_curves import computation, wording
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class KDMCurves(Analysis[computation.CurvesResult]):
    """It runs in every study, and has something to show in those with `kdm-spline`."""

    name = "kdm-curves"

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.CurvesResult:
        return computation.describe_curves(scores)

    def section(self, result: computation.CurvesResult) -> Section:
        return wording.section(result)
