"""Fitting a method and scoring with it, so that methods with one panel share one imputed matrix."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.scales import TrainingScales
from bacalc_bench.support.arrays import Floats, Integers, correlation, fingerprint

# Among this many pairs of strangers, ages correlate so closely about once in a hundred times.
FEWEST_SHARED_IDS = 10
AGES_OF_THE_SAME_PEOPLE = 0.7


class Samples(NamedTuple):
    """The people to train on and the people to score. They are one object where they are the same people."""

    training: Sample
    scored: Sample

    @property
    def same_people(self) -> bool:
        return self.training is self.scored


def read_samples(model: Method, people: pd.DataFrame | Dataset, train: pd.DataFrame | Dataset | None) -> Samples:
    """Read what the method needs. The scored people are brought to the training people's units."""
    if train is None:
        sample = model.read(people, training=True)
        return Samples(sample, sample)
    training = model.read(train, training=True)
    scored = model.read_like(people, TrainingScales.of(training))
    if model.scores_out_of_fold:
        return Samples(_with_ids(training, Dataset.of(train)), _with_ids(scored, Dataset.of(people)))
    return Samples(training, scored)


def _with_ids(sample: Sample, people: Dataset) -> Sample:
    if people.id_header is None:
        return sample
    return replace(sample, ids=people.variable(people.id_header).ids)


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted method, the imputed samples that it was trained on and scored, and its outputs for the latter.

    If the method scored each row by a part of itself that never saw it, `fold_of_row` says which.
    """

    model: Method
    training: Sample
    sample: Sample
    outputs: Outputs
    fold_of_row: Integers | None = field(default=None, kw_only=True)

    @property
    def values(self) -> Floats:
        """Each person's score, with NaN for those who have none."""
        return self.outputs["score"]

    @property
    def measure(self) -> Floats:
        """The acceleration, or the score itself if it is not in years."""
        return self.model.measure(self.outputs, self.sample)


class Imputed(NamedTuple):
    """An imputer, and the samples before and after it."""

    imputation: Imputation
    raw: Samples
    filled: Samples


class Matrices:
    """Imputed matrices, remembered for the next method that has the same rows, markers and rule."""

    def __init__(self) -> None:
        self._by_rule: dict[tuple[object, ...], list[Imputed]] = {}

    def impute(self, model: Method, raw: Samples) -> Imputed:
        rule = (raw.training.names, model.by, model.impute, model.max_missing, raw.same_people)
        remembered = self._by_rule.setdefault(rule, [])
        for earlier in remembered:
            if _same_values(earlier.raw, raw):
                return Imputed(earlier.imputation, raw, _with_matrices_of(earlier.filled, raw))
        imputation = Imputation.fit(raw.training, model.impute, model.max_missing)
        training = imputation.apply(raw.training)
        scored = training if raw.same_people else imputation.apply(raw.scored)
        remembered.append(Imputed(imputation, raw, Samples(training, scored)))
        return remembered[-1]


def _same_values(first: Samples, second: Samples) -> bool:
    pairs = [(first.training, second.training)]
    if not first.same_people:
        pairs.append((first.scored, second.scored))
    return all(_same_bits(one.age, other.age) and _same_bits(one.x, other.x) for one, other in pairs)


def _same_bits(first: Floats, second: Floats) -> bool:
    """Compared as integers, because NaN does not equal itself."""
    return first.shape == second.shape and bool((first.view(np.int64) == second.view(np.int64)).all())


def _with_matrices_of(filled: Samples, raw: Samples) -> Samples:
    """Another method's imputed markers, with this method's own weights, follow-up and reference."""

    def refilled(own: Sample, other: Sample) -> Sample:
        return replace(
            own, x=other.x, left_out=other.left_out, imputed=other.imputed, known_complete=other.known_complete
        )

    training = refilled(raw.training, filled.training)
    return Samples(training, training if raw.same_people else refilled(raw.scored, filled.scored))


def fit_and_score(model: Method, raw: Samples, matrices: Matrices | None = None) -> Fitted:
    """Impute, fit a copy of `model`, and score."""
    imputed = (matrices or Matrices()).impute(model, raw)
    training, scored = imputed.filled
    fitted = replace(model).fit_prepared(training, imputed.imputation)
    training_folds = fitted.training_folds(training)
    if raw.same_people:
        return Fitted(fitted, training, scored, fitted.score_training(scored), fold_of_row=training_folds)
    if training_folds is not None:
        # Some of the scored people may have been trained on, as under --train-where.
        folds = _folds_of_equal_rows(scored, training, training_folds)
        folds = np.where(folds >= 0, folds, _folds_of_same_ids(scored, training, training_folds))
        if (folds >= 0).any():
            outputs = fitted.score_in_folds(training, training_folds, scored, folds)
            return Fitted(fitted, training, scored, outputs, fold_of_row=folds)
    return Fitted(fitted, training, scored, fitted.score_prepared(scored))


def _folds_of_equal_rows(scored: Sample, training: Sample, training_folds: Integers) -> Integers:
    """For each scored row, the fold of a training row with the same group, age and markers, or else -1."""
    fold_by_content = dict(zip(_contents(training), training_folds, strict=True))
    return np.array([fold_by_content.get(content, -1) for content in _contents(scored)], int)


def _folds_of_same_ids(scored: Sample, training: Sample, training_folds: Integers) -> Integers:
    """For each scored row, the fold of a training row with the same group and ID, or else -1.

    This finds those whose values were rounded, or measured again. Two cohorts may both be numbered from 1, so the IDs
    count only if the ages of one ID go together.
    """
    folds = np.full(len(scored), -1)
    if scored.ids is None or training.ids is None:
        return folds
    trained = _identities(training).assign(fold=training_folds).query("fold >= 0").drop_duplicates(["group", "id"])
    pairs = _identities(scored).reset_index(names="row").dropna().merge(trained, on=["group", "id"])
    if len(pairs) < FEWEST_SHARED_IDS:
        return folds
    if correlation(pairs["age_x"].to_numpy(), pairs["age_y"].to_numpy()) > AGES_OF_THE_SAME_PEOPLE:
        folds[pairs["row"]] = pairs["fold"]
    return folds


def _identities(sample: Sample) -> pd.DataFrame:
    return pd.DataFrame({"group": _group_of_row(sample), "id": sample.ids, "age": sample.age})


def _contents(sample: Sample) -> list[tuple[str, float, str]]:
    return list(zip(_group_of_row(sample), sample.age, map(fingerprint, sample.x), strict=True))


def _group_of_row(sample: Sample) -> NDArray[np.object_]:
    group_of_row = np.full(len(sample), "", object)
    for group, members in sample.group_masks().items():
        group_of_row[members] = group
    return group_of_row
