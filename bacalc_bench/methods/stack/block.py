"""One block's model of age, and its training in nested folds."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bacalc_bench.methods.stack.ridge import PENALTIES, Step, eliminate, panel_sizes
from bacalc_bench.methods.stack.scaling import Scaling
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.parallel import run_tasks

FEWEST_PEOPLE = 30
# Each fit holds a copy of its training rows, so those of a large block take turns.
CELLS_AT_ONCE = 40_000_000

# The folds that a fit has not seen.
Unseen = frozenset[int]


class Readings(NamedTuple):
    """The `age` that blocks predict, or NaN for one who lacks the block, and the `gap_variance` that gaps add to it.

    They have a value for each person or, for several blocks, a row.
    """

    age: Floats
    gap_variance: Floats

    @classmethod
    def of_nobody(cls, people: int) -> "Readings":
        return cls(np.full(people, np.nan), np.zeros(people))

    @classmethod
    def side_by_side(cls, blocks: list["Readings"]) -> "Readings":
        ages = np.column_stack([block.age for block in blocks])
        return cls(ages, np.column_stack([block.gap_variance for block in blocks]))

    def take(self, rows: Mask) -> "Readings":
        return Readings(self.age[rows], self.gap_variance[rows])


@dataclass(frozen=True)
class BlockModel:
    """Age as a straight function of the selected markers, on their `scaling`."""

    scaling: Scaling
    slopes: Floats
    intercept: float

    def read(self, x: Floats) -> Readings:
        """What the block says of people, from their markers as measured."""
        return self.read_scaled(self.scaling.apply(x))

    def read_scaled(self, scaled: Floats) -> Readings:
        """The markers that a person has stand in for those that they lack, at the price of more noise."""
        sizes = np.abs(self.slopes)
        is_gap = np.isnan(scaled)
        with np.errstate(invalid="ignore"):
            share_measured = ~is_gap @ sizes / sizes.sum()
        share_measured[share_measured == 0] = np.nan
        age = self.intercept + np.where(is_gap, 0, scaled) @ self.slopes / share_measured
        # The variance of a total that is estimated from a random share of its terms.
        gap_variance = (self.slopes @ self.slopes) * (1 / share_measured - 1)
        return Readings(age, np.where(is_gap.any(axis=1), np.nan_to_num(gap_variance), 0))


class Trained(NamedTuple):
    """A block's `model`, and `readings` of its training people, each by a like model that did not see them.

    `candidates` is the number of markers that it was selected from.
    """

    model: BlockModel
    readings: Readings
    candidates: int


class Choice(NamedTuple):
    """A step of the elimination and a penalty, by their positions."""

    step: int
    penalty: int


def people_with_block(x: Floats, columns: Integers) -> Mask:
    """Who has enough of a block to train it: half as many values as is usual among those who have any."""
    values = np.zeros(len(x), int)
    for column in columns:
        values += ~np.isnan(x[:, column])
    if not values.any():
        return np.zeros(len(x), bool)
    return values >= np.median(values[values > 0]) / 2


@dataclass(frozen=True, eq=False)
class Training:
    """One block of the training rows. `members` are those who have it, and `scaled` its markers."""

    scaling: Scaling
    scaled: Floats
    age: Floats
    folds: Integers
    members: Mask

    def train(self, name: str, fold_count: int) -> dict[Unseen, Trained]:
        """The block trained on everyone, and without each fold. Where too few people have it, it is not trained.

        Each needs out-of-fold readings of its own people, so models are fitted without every pair of folds too.
        """
        wanted = [Unseen(), *(Unseen([fold]) for fold in range(fold_count))]
        wanted = [unseen for unseen in wanted if self._can_be_trained(unseen)]
        if not wanted:
            return {}
        every_unseen = [Unseen(folds) for count in (0, 1, 2) for folds in combinations(range(fold_count), count)]
        needed = [unseen for unseen in every_unseen if self._rows_seen(unseen).any()]
        fits = run_tasks(f"Training on {name}", self._fit, needed, max(1, CELLS_AT_ONCE // self.scaled.size))
        steps = dict(zip(needed, fits, strict=True))
        return {unseen: self._tuned(unseen, steps) for unseen in wanted}

    def _can_be_trained(self, unseen: Unseen) -> bool:
        """The whole needs the fewest people. Without a fold, half of that will do."""
        rows = self._rows_seen(unseen)
        has_people = self.members.sum() >= FEWEST_PEOPLE and rows.sum() >= FEWEST_PEOPLE / 2
        return bool(self.scaled.size and has_people and len(np.unique(self.folds[rows])) > 1)

    def _rows_seen(self, unseen: Unseen) -> Mask:
        return self.members & ~np.isin(self.folds, list(unseen))

    def _fit(self, unseen: Unseen) -> list[Step]:
        rows = self._rows_seen(unseen)
        sizes = panel_sizes(markers=self.scaled.shape[1], people=int(self.members.sum()))
        return eliminate(_with_gaps_at_mean(self._cells(rows)), self.age[rows], sizes)

    def _cells(self, rows: Mask) -> Floats:
        """A copy of some rows, taken through the transpose so that each marker's column stays contiguous."""
        return self.scaled.T.take(np.flatnonzero(rows), axis=1).T

    def _tuned(self, unseen: Unseen, steps: Mapping[Unseen, list[Step]]) -> Trained:
        """Choose the panel's size and the penalty by cross-validation over the folds that may be seen."""
        inner_folds = [int(fold) for fold in np.unique(self.folds[self._rows_seen(unseen)])]
        held_out = {fold: self.members & (self.folds == fold) for fold in inner_folds}
        errors = np.sum([self._errors(steps[unseen | {fold}], held_out[fold]) for fold in inner_folds], axis=0)
        choice = Choice(*divmod(int(np.argmin(errors)), len(PENALTIES)))

        readings = Readings.of_nobody(len(self.age))
        for fold, rows in held_out.items():
            step = steps[unseen | {fold}][choice.step]
            of_fold = self._model(step, choice).read_scaled(self.scaled[np.ix_(rows, step.markers)])
            readings.age[rows] = of_fold.age
            readings.gap_variance[rows] = of_fold.gap_variance
        return Trained(self._model(steps[unseen][choice.step], choice), readings, candidates=self.scaled.shape[1])

    def _errors(self, steps: list[Step], rows: Mask) -> Floats:
        """The sum of squared errors in these rows, for each step and penalty."""
        scaled = _with_gaps_at_mean(self._cells(rows))
        errors = []
        for step in steps:
            predicted = step.intercepts + scaled[:, step.markers] @ step.slopes
            errors.append(((predicted - self.age[rows, None]) ** 2).sum(axis=0))
        return np.array(errors)

    def _model(self, step: Step, choice: Choice) -> BlockModel:
        slopes = np.ascontiguousarray(step.slopes[:, choice.penalty])
        return BlockModel(self.scaling.take(step.markers), slopes, float(step.intercepts[choice.penalty]))


def _with_gaps_at_mean(scaled: Floats) -> Floats:
    """Fill the gaps in place."""
    np.copyto(scaled, 0, where=np.isnan(scaled))
    return scaled


def train_block(
    name: str, x: Floats, columns: Integers, age: Floats, folds: Integers, fold_count: int
) -> dict[Unseen, Trained]:
    """Scale the `columns` of `x`, and train the block on everyone and without each fold."""
    scaling = Scaling.fit(x, columns)
    members = people_with_block(x, scaling.columns)
    return Training(scaling, scaling.apply(x), age, folds, members).train(name, fold_count)
