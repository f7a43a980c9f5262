"""Marking a published clock that is judged on the people whom it was fitted on."""

from collections.abc import Mapping

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.methods.published.in_sample import in_sample
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.arrays import Mask


def count_in_sample(cohort: Cohort, scores: Scores, judged: Mapping[str, Mask]) -> dict[str, int]:
    """For each clock that was fitted on some of the people on whom it is `judged`, their number."""
    counts = {}
    for name, rows in judged.items():
        found = in_sample(scores[name].model, cohort.people, cohort.age, counted=rows)
        if found is not None and found.people > 0:
            counts[name] = found.people
    return counts


def in_sample_sentences(counts: Mapping[str, int], scores: Scores) -> list[str]:
    """What a verdict or a caption says of each such clock."""
    return [
        f"{display_name(scores[name])} is in sample: {count:,} of these people are from the data it was fitted on, "
        "which flatters it."
        for name, count in counts.items()
    ]


def unless_marked(counts: Mapping[str, int]) -> list[str]:
    """The column `in_sample`, as one to hide from the page, if it marks no clock."""
    return [] if counts else ["in_sample"]
