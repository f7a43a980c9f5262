"""Every pair of scores on the same people: which predicts better, and whether each adds to the other."""

from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.head_to_head import computation, wording
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class HeadToHead(Analysis[computation.HeadToHeadResult]):
    """It needs follow-up, and at least two scores."""

    name = "head-to-head"

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.HeadToHeadResult:
        return computation.compare_scores(cohort, scores)

    def section(self, result: computation.HeadToHeadResult) -> Section:
        return wording.section(result)
