"""A whole report, before it becomes HTML or files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from bacalc_bench.report.section import Section, Table, Tone, Verdict
from bacalc_bench.scoring.scores import Scores

NOTES = "Also to know"
SYNTHETIC = (
    "These data are synthetic: bacalc-bench generated them. They show how the tool works, and say nothing about real "
    "people."
)


@dataclass(frozen=True)
class Document:
    """`numbers` is what results.json holds beside the verdicts and tables, and `banner` a warning above all else.

    `scores` are the study's methods, if the report is of a study.
    """

    title: str
    sections: Sequence[Section]
    numbers: Mapping[str, object] = field(default_factory=dict)
    banner: str = ""
    scores: Scores | None = None

    @property
    def verdicts(self) -> dict[str, list[Verdict]]:
        """Every section's verdicts by question, most important first, and then their notes."""
        verdicts = [verdict for section in self.sections for verdict in section.verdicts]
        verdicts.sort(key=lambda verdict: verdict.rank)
        notes = dict.fromkeys(note for section in self.sections for note in section.notes)
        verdicts += [Verdict(NOTES, note) for note in notes]
        by_question: dict[str, list[Verdict]] = {}
        for verdict in verdicts:
            by_question.setdefault(verdict.question, []).append(verdict)
        return by_question

    @property
    def answers(self) -> list[Verdict]:
        """One short answer to each question, for the first screen. It stands under the page's heading."""
        answers = []
        for question, verdicts in self.verdicts.items():
            if question == NOTES:
                continue
            headlines = dict.fromkeys(verdict.headline for verdict in verdicts if verdict.headline)
            text = " ".join(headlines) if headlines else verdicts[0].text
            answers.append(Verdict(heading_of(verdicts), text, _overall_tone(verdicts)))
        return answers

    @property
    def ranking(self) -> Table | None:
        """The ranking of the methods by the foremost section that has one."""
        return next((section.ranking for section in self.shown if section.ranking), None)

    @property
    def shown(self) -> list[Section]:
        """The sections that have something to show, in the page's order."""
        return sorted((section for section in self.sections if section.shown), key=lambda section: section.rank)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for section in self.sections for name, table in section.tables.items()}

    @property
    def files(self) -> dict[str, pd.DataFrame | str]:
        return {name: content for section in self.sections for name, content in section.files.items()}


def heading_of(verdicts: Sequence[Verdict]) -> str:
    """What the page writes above the verdicts of one question."""
    return next((verdict.heading for verdict in verdicts if verdict.heading), verdicts[0].question)


def _overall_tone(verdicts: Sequence[Verdict]) -> Tone:
    """Good if all are good, and bad if one is bad and none is good, in whatever order they stand."""
    tones = {verdict.tone for verdict in verdicts}
    if tones == {"good"}:
        return "good"
    return "bad" if "bad" in tones and "good" not in tones else "plain"
