"""Methods so flexible that they must score each training row by a model that never saw that person."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import Units
from bacalc_bench.data.sample import Sample
from bacalc_bench.data.visits import repeated_persons
from bacalc_bench.methods.by_group import Outputs, score_each_group
from bacalc_bench.methods.method import Method
from bacalc_bench.support.arrays import Integers


class FitInFolds(Protocol):
    """One group's fit, which also holds a model for each fold that was trained without that fold."""

    @property
    def folds(self) -> Integers | None:
        """Each training row's fold. A saved model has none."""

    def score_first(self, first: Sample) -> Outputs:
        """Score the very rows that were fitted, each by its own fold's model."""

    def score_again(self, first: Sample, first_folds: Integers, later: Sample, later_folds: Integers) -> Outputs:
        """Score later visits of those people, each by the same model as their first."""


@dataclass(eq=False, repr=False, kw_only=True)
class CrossFitted(Method):
    """A method whose `fit_group` deals the people into folds, and gives a `FitInFolds`."""

    scores_out_of_fold = True

    def _sample(self, people: Dataset, training: bool, wanted_units: Units | None) -> Sample:
        sample = super()._sample(people, training, wanted_units)
        return replace(sample, persons=repeated_persons(people)) if training else sample

    def score_training(self, sample: Sample) -> Outputs:
        return score_each_group(_score_first, self.fits_, sample, self.row_rules.trainable(sample))

    def training_folds(self, sample: Sample) -> Integers:
        folds = np.full(len(sample), -1)
        for group, members in sample.group_masks().items():
            if group in self.fits_:
                folds[members & self.row_rules.trainable(sample)] = self.fits_[group].folds
        return folds

    def score_in_folds(self, first: Sample, first_folds: Integers, later: Sample, later_folds: Integers) -> Outputs:
        # No model has seen those who are in no fold.
        outputs = self.score_prepared(later)
        in_a_fold = (later_folds >= 0) & ~np.isnan(outputs["score"])
        first_groups = first.group_masks()
        for group, members in later.group_masks().items():
            rows = members & in_a_fold
            if not rows.any():
                continue
            peers = first_groups[group] & (first_folds >= 0)
            in_folds = self.fits_[group].score_again(
                first.take(peers), first_folds[peers], later.take(rows), later_folds[rows]
            )
            for name, values in in_folds.items():
                outputs[name][rows] = values
        return outputs


def _score_first(fit: FitInFolds, sample: Sample) -> Outputs:
    return fit.score_first(sample)
