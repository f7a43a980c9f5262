"""Whether people with some exposure seem older or younger than others of their age."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from bacalc_bench.analyses.analysis import Analysis, Findings
from bacalc_bench.analyses.exposures import computation, wording
from bacalc_bench.analyses.exposures.exposure import Exposure, read_exposure
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True)
class Exposures(Analysis[computation.ExposuresResult]):
    """`exposures` are the columns' names. `classes` gives one its reference class, or all its classes in order."""

    exposures: Sequence[str] = ()
    classes: Mapping[str, float | str | Sequence[float | str]] = field(default_factory=dict)

    name = "exposures"

    def prepare(self, cohort: Cohort, set_up: Callable[[str], Setup]) -> None:
        """A misspelt name or a code for missing should stop the study before the long work."""
        self._read(cohort)

    def run(self, cohort: Cohort, scores: Scores, findings: Findings) -> computation.ExposuresResult:
        return computation.relate_to_exposures(cohort, scores, self._read(cohort))

    def section(self, result: computation.ExposuresResult) -> Section:
        return wording.section(result)

    def _read(self, cohort: Cohort) -> list[Exposure]:
        if not self.exposures:
            raise InputError("The analysis 'exposures' needs a column to study. Name one with --exposure.")
        if not isinstance(self.classes, Mapping):
            raise InputError('[analysis.exposures] takes its classes by column, as in classes = { smoking = "never" }.')
        listed: dict[str, list[float | str]] = {cohort.variable(name).header: [] for name in self.exposures}
        for name, classes in self.classes.items():
            header = cohort.variable(name).header
            if header not in listed:
                raise InputError(f"[analysis.exposures] gives classes for '{header}', which is not an exposure.")
            values = classes if isinstance(classes, list | tuple) else [classes]
            listed[header] = [value if isinstance(value, float) else str(value) for value in values]
        return [read_exposure(cohort, header, classes) for header, classes in listed.items()]
