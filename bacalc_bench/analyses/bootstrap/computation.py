"""The bootstrap of a study's methods."""

from dataclasses import dataclass

import pandas as pd

from bacalc_bench.analyses.bootstrap.resampling import Bootstrap, Resampled, resample
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.outcomes.people import People
from bacalc_bench.report.names import display_name
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class BootstrapResult:
    """`left_out` are the methods that are too slow to refit, and `columns` the ready-made scores, by display name."""

    intervals: Bootstrap
    resamples: int
    left_out: list[str]
    columns: list[str]


def bootstrap_study(cohort: Cohort, scores: Scores, resamples: int, seed: int) -> BootstrapResult:
    left_out = [display_name(score) for score in scores.values() if score.model.slow_to_refit]
    columns = [display_name(score) for score in scores.values() if score.is_column]
    setups = [score.setup for score in scores.values() if not score.model.slow_to_refit]
    if not setups:
        return BootstrapResult(Bootstrap(pd.DataFrame(), pd.DataFrame()), resamples, left_out, columns)
    methods = [
        Resampled.of(setup.model, cohort.people, setup.separate_training(cohort), setup.trainable(cohort))
        for setup in setups
    ]
    # The design is that of the scored people, so it applies only if they are also the training people.
    design = People.of(cohort).design if all(method.samples.same_people for method in methods) else None
    return BootstrapResult(resample(methods, design, resamples, seed), resamples, left_out, columns)
