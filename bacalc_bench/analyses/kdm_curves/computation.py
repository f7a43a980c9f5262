"""Each marker's fitted curve on age, beside the training people's own means."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.kdm_spline.clock import KDMSpline
from bacalc_bench.methods.kdm_spline.fit import KDMSplineFit
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Floats, quantile_classes

AGE_CLASSES = 10


@dataclass(frozen=True)
class GroupCurves:
    """One group's fit. `means` has a row for each marker, and a column for each age class with its `mean_ages`."""

    group: str
    fit: KDMSplineFit
    people: int
    mean_ages: Floats
    means: Floats


@dataclass(frozen=True)
class MethodCurves:
    """A method with curves, and those of each group that it fitted."""

    score: Score
    groups: list[GroupCurves]


@dataclass(frozen=True)
class CurvesResult:
    """`table` has a row for each method, group, marker and knot."""

    methods: list[MethodCurves]
    table: pd.DataFrame


def describe_curves(scores: Scores) -> CurvesResult:
    methods = [_of_method(score) for score in scores.values() if isinstance(score.model, KDMSpline)]
    tables = [_at_knots(method.score, curves) for method in methods for curves in method.groups]
    return CurvesResult(methods, pd.concat(tables, ignore_index=True) if tables else pd.DataFrame())


def _of_method(score: Score) -> MethodCurves:
    trainable = score.model.row_rules.trainable(score.training)
    members = score.training.group_masks()
    groups = [
        _of_group(group, fit, score.training.take(members[group] & trainable))
        for group, fit in score.model.fits_.items()
    ]
    return MethodCurves(score, groups)


def _of_group(group: str, fit: KDMSplineFit, training: Sample) -> GroupCurves:
    classes = quantile_classes(training.age, AGE_CLASSES)
    weights = np.ones(len(training)) if training.weights is None else training.weights

    def class_means(values: Floats) -> Floats:
        known = ~np.isnan(values)
        totals = np.bincount(classes[known], (weights * values)[known], AGE_CLASSES)
        sizes = np.bincount(classes[known], weights[known], AGE_CLASSES)
        return totals / np.where(sizes > 0, sizes, np.nan)

    means = np.array([class_means(values) for values in training.x.T])
    return GroupCurves(group, fit, len(training), class_means(training.age), means)


def _at_knots(score: Score, curves: GroupCurves) -> pd.DataFrame:
    markers = score.training.names
    knots = curves.fit.knots
    columns = {
        "method": score.name,
        "group": curves.group,
        "marker": np.repeat(markers, len(knots)),
        "age": np.tile(knots, len(markers)),
        "value": curves.fit.curves.ravel(),
    }
    return pd.DataFrame(columns)
