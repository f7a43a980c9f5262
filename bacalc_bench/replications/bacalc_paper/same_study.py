"""Whether a study is the BACalc paper's own, without which its figures can be neither reproduced nor missed."""

import hashlib
from dataclasses import fields

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.registry import get_method
from bacalc_bench.methods.steps import Steps
from bacalc_bench.replications.bacalc_paper import printed
from bacalc_bench.scoring.scores import Score, Scores

# What `digest` gives for NHANES IV, with the paper's markers imputed by their medians.
PAPERS_DIGEST = "cb5b40030fafae5f"
# The other options that all methods share only say how the file is read, and the digest checks what came of that.
FITTING_OPTIONS = ("by", "impute", "max_missing", "weights")


def how_it_differs(scores: Scores) -> str | None:
    """The first way in which the study is not the paper's, or None if it is."""
    named_alike = [scores[name] for name in (printed.KDM, printed.PCA, printed.BIOAGE) if name in scores]
    of_the_paper = [score for score in named_alike if not score.is_column]
    if not of_the_paper:
        return "none of its methods"
    for score in of_the_paper:
        if len(score.sample) != printed.PEOPLE:
            return "other people"
        if set(score.sample.names) != set(printed.MARKERS):
            return "other markers"
        if not _has_the_papers_settings(score):
            return f"other settings for {score.name}"
        scored = digest(score.sample)
        if digest(score.training) != scored:
            return "other people to train on"
        if scored != PAPERS_DIGEST:
            return "other values"
    return None


def _has_the_papers_settings(score: Score) -> bool:
    """The paper imputes medians for everyone, and makes one unweighted fit with each method as it comes."""
    expected = get_method(score.name, impute="median", max_missing=1.0).get_params()
    found = score.model.get_params()
    shared = {option.name for option in fields(Steps)}
    own = [option for option in expected if option not in shared]
    return all(found.get(option) == expected[option] for option in [*FITTING_OPTIONS, *own])


def digest(sample: Sample) -> str:
    """A short hash of each marker's mean and mean product with age. Any faithful copy, in any order, has the same."""
    lines = []
    for name, values in zip(sample.names, sample.x.T, strict=True):
        lines.append(f"{name} {len(values)} {values.mean():.7g} {(values * sample.age).mean():.7g}")
    return hashlib.sha256("\n".join(sorted(lines)).encode()).hexdigest()[:16]
