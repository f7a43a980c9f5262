"""What each block of markers adds to `stack`, and the markers that it selected."""

from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.blocks import computation, wording
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class Blocks(Analysis[computation.BlocksResult | None]):
    """It runs in every study, and has nothing to show in one without a stack."""

    name = "blocks"

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.BlocksResult | None:
        return computation.judge_blocks(scores)

    def section(self, result: computation.BlocksResult | None) -> Section:
        return Section(wording.TITLE) if result is None else wording.section(result)
