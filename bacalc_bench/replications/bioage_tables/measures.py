"""The measures that BioAge reports: each method's acceleration, and HD both as it is and on the log scale."""

from typing import NamedTuple

from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Floats

LOG = " (log)"
ENDINGS = {LOG: ", log"}


class LabelledMeasure(NamedTuple):
    """A measure's name in the tables, its values, and the score that it comes from."""

    label: str
    values: Floats
    score: Score

    @property
    def display_name(self) -> str:
        return display_name(self.score) + ENDINGS.get(self.label.removeprefix(self.score.name), "")


def log_label(method: str) -> str:
    return method + LOG


def measures_of(scores: Scores) -> list[LabelledMeasure]:
    """Every measure that is safe to relate to outcomes, in the study's order."""
    measures = []
    for name, measure in scores.measures.items():
        score = scores[name]
        measures.append(LabelledMeasure(name, measure.values, score))
        if "log" in score.outputs:
            measures.append(LabelledMeasure(log_label(name), score.outputs["log"], score))
    return measures
