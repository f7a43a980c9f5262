"""What a study found, and writing it as a report."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from bacalc_bench.analyses.age import AgainstAge
from bacalc_bench.analyses.age.wording import verdicts_on_age
from bacalc_bench.analyses.analysis import Findings
from bacalc_bench.analyses.provenance import Provenance
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.methods.naming import DISPLAY_NAMES
from bacalc_bench.report.document import NOTES, SYNTHETIC, Document
from bacalc_bench.report.outputs import write_document
from bacalc_bench.report.page import Exports
from bacalc_bench.report.section import Picture, Prose, Section, Verdict, with_headline
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.scoring.table import scores_table
from bacalc_bench.study.destination import destination_of
from bacalc_bench.study.study import Study
from bacalc_bench.study.study_file import shareable
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import briefly_listed

if TYPE_CHECKING:
    from bacalc_bench.report.style import Plate

DID_NOT_RUN = "What did not run"


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """What `run_study` found.

    Attributes
    ----------
    scores : pandas.DataFrame
        One row for each input row, as in scores.csv.
    tables : dict
        Every table of the report, unrounded, by name.
    notes : list of str
        What else the user should know.
    failures : dict
        Why each method that did not run did not.
    study : Study
        The study as it ran, with its guesses filled in.
    cohort : Cohort
        Its people.
    scored : Scores
        Each method's scores, with its fitted model.
    findings : Findings
        Each analysis's own result.
    sections : list of Section
        Each analysis's part of the report.

    Examples
    --------
    >>> from bacalc_bench import run_study
    >>> results = run_study("demo")
    >>> list(results.scores)[:3], "agreement" in results.tables
    (['id', 'pca-dubina', 'pca-dubina_accel'], True)
    """

    study: Study
    cohort: Cohort
    scored: Scores
    findings: Findings
    sections: Sequence[Section]

    def __repr__(self) -> str:
        return f"<Results of {', '.join(self.scored)} for {len(self.cohort):,} rows, with {len(self.tables)} tables>"

    @cached_property
    def scores(self) -> pd.DataFrame:
        return scores_table(self.cohort, self.scored, self.study.details)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for section in self.sections for name, table in section.tables.items()}

    @property
    def failures(self) -> Mapping[str, str]:
        return self.scored.failures

    @property
    def notes(self) -> list[str]:
        return [verdict.text for verdict in study_document(self).verdicts.get(NOTES, [])]

    def figure(self, name: str, width: str = "double") -> "Plate":
        """One of the report's figures.

        Parameters
        ----------
        name : str
            The name of its file in figures/.
        width : {"double", "single"}
            183 mm or 89 mm.

        Returns
        -------
        figures.Plate
            A matplotlib Figure with its `caption` and `source` data.

        Examples
        --------
        >>> from bacalc_bench import run_study
        >>> run_study("demo").figure("forest", width="single").savefig("forest.pdf")
        """
        blocks = [block for section in self.sections for block in section.blocks]
        pictures = {block.name: block for block in blocks if isinstance(block, Picture)}
        if name not in pictures:
            raise InputError(f"This study has no figure '{name}'. Its figures are: {', '.join(pictures)}.")
        return pictures[name].draw(pictures[name].subject, width)


def study_document(results: Results) -> Document:
    """The analyses' sections, between what concerns the study as a whole."""
    study = shareable(results.study)
    paragraph = " ".join(dict.fromkeys(sentence for section in results.sections for sentence in section.methods))
    references = sorted({reference for section in results.sections for reference in section.references})
    verdicts = _failures(results.failures)
    against_age = results.findings.get(AgainstAge)
    if against_age and not any(section.verdicts for section in results.sections):
        verdicts += verdicts_on_age(against_age)
    sections = [
        Section(
            "Scores",
            verdicts=verdicts,
            notes=results.cohort.notes,
            files={"scores.csv": results.scores},
        ),
        *results.sections,
        Section("Methods, for a manuscript", [Prose([paragraph]), Prose(references, "References")], rank=95),
        Section("The study as it ran", [Prose([study.to_toml()], verbatim=True)], rank=99),
    ]
    return Document(
        title=study.title or f"Biological age in {', '.join(study.data)}",
        sections=sections,
        numbers={
            "study": study.model_dump(),
            "provenance": results.findings.of(Provenance).record.to_dict(),
            "failures": dict(results.failures),
            "methods_paragraph": paragraph,
        },
        banner=SYNTHETIC if results.cohort.everyone.provenance.synthetic else "",
        scores=results.scored,
    )


def _failures(reasons: Mapping[str, str]) -> list[Verdict]:
    """A verdict on each method that did not run."""
    names = [DISPLAY_NAMES.get(name, name) for name in reasons]
    verdicts = [
        _did_not_run(f"{name} is missing. {reason}") for name, reason in zip(names, reasons.values(), strict=True)
    ]
    if not verdicts:
        return []
    headline = verdicts[0].text
    if len(verdicts) > 1:
        headline = f"This report lacks {briefly_listed(names)}. The findings in full say why."
    return with_headline(verdicts, headline)


def section_on_failure(analysis: str, error: InputError) -> Section:
    """In place of an analysis that stopped. The first screen must not pass over a question that was asked."""
    note = f"The analysis '{analysis}' could not be completed: {error}"
    verdict = _did_not_run(f"The analysis '{analysis}' is missing, and a note says why.")
    return Section(analysis, verdicts=with_headline([verdict], note), notes=[note])


def _did_not_run(text: str) -> Verdict:
    return Verdict(DID_NOT_RUN, text, "bad", rank=0, heading=f"{DID_NOT_RUN}?")


def write_results(results: Results, out: str | Path, inputs: Iterable[str | Path] = (), *, force: bool = False) -> Path:
    """Write report.html, scores.csv, results.json, tables/ and figures/.

    An input is never replaced. Any other file is replaced only if it was written for the same study file or data
    files, whatever the options, and has not been changed since.

    Parameters
    ----------
    results : Results
        What `run_study` gave.
    out : path
        The folder. It is made if need be.
    inputs : list of paths
        Files that must not be replaced, besides those that the study names.
    force : bool
        Replace any other file that is in the way, except an input.

    Returns
    -------
    pathlib.Path
        The path of report.html.

    Raises
    ------
    InputError
        If a file is in the way. Nothing is written then.

    Examples
    --------
    >>> from bacalc_bench import Study, run_study, write_results
    >>> write_results(run_study(Study(data=["demo"], methods=["kdm"], analyses=[])), "report").name
    'report.html'
    """
    study = results.study
    destination = destination_of(study, "run", Path(out), force, inputs)
    return write_document(study_document(results), destination, Exports(study.figures, study.width))
