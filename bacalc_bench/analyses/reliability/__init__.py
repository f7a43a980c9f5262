"""Whether each score repeats, in people who were measured more than once."""

from collections.abc import Callable
from dataclasses import dataclass

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.reliability import computation, wording
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True)
class Reliability(Analysis[computation.ReliabilityResult]):
    """`seed` is the study's. It picks the orders in which markers are exchanged."""

    seed: int = 0

    name = "reliability"

    def prepare(self, cohort: Cohort, set_up: Callable[[str], Setup]) -> None:
        if not cohort.later.any():
            raise InputError(
                "The analysis 'reliability' needs people who were measured twice, with a row for each visit, and "
                "nobody here has a second row. Name the column of IDs with --id, and that of the visits with --visit."
            )

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.ReliabilityResult:
        return computation.measure_reliability(cohort, scores, self.seed)

    def section(self, result: computation.ReliabilityResult) -> Section:
        return wording.section(result)
