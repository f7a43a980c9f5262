"""What each marker adds to `gam-age`, in years."""

from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.marker_curves import computation, wording
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class MarkerCurves(Analysis[list[computation.ClockCurves]]):
    """It runs in every study that has `gam-age`."""

    name = "marker-curves"

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> list[computation.ClockCurves]:
        return computation.read_clocks(scores)

    def section(self, result: list[computation.ClockCurves]) -> Section:
        return wording.section(result)
