"""A fitted stack: its model for new people, a model for each fold, and the mean score at each age."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.age_means import whole_years
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.stack.block import BlockModel, Readings
from bacalc_bench.methods.stack.combining import AgeDistribution, Combiner, Evidence
from bacalc_bench.methods.stack.scaling import Scaling
from bacalc_bench.support.arrays import Floats, Integers


@dataclass(frozen=True)
class Stacked:
    """The models of those `blocks` that predict age, and what combines them, which is None if no block does."""

    blocks: Mapping[str, BlockModel]
    combiner: Combiner | None
    ages: AgeDistribution

    def read(self, x: Floats) -> dict[str, Readings]:
        return {name: model.read(x) for name, model in self.blocks.items()}

    def evidence(self, readings: Mapping[str, Readings], people: int) -> Evidence:
        """What the `readings` say together. A block that is not among them counts as one that nobody has."""
        if self.combiner is None:
            return Evidence(signal=np.zeros(people), precision=np.zeros(people))
        of_each = [readings.get(name, Readings.of_nobody(people)) for name in self.blocks]
        return self.combiner.evidence(Readings.side_by_side(of_each))

    def score(self, x: Floats, age: Floats, offsets: Floats) -> Outputs:
        """The score, and its distance from the mean at that age. `offsets` correct that mean, for each year."""
        evidence = self.evidence(self.read(x), len(x))
        score = self.ages.mean_given(evidence)
        offset = np.where(evidence.precision > 0, offsets[whole_years(age)], 0)
        return {"score": score, "accel": self.ages.excess(score, evidence.precision, age) - offset}

    def years_per_reading(self) -> dict[str, float]:
        """About how many years the score moves with a year of each block's reading, for someone who has them all."""
        if self.combiner is None:
            return {}
        count = len(self.blocks)
        weights = self.combiner.weights(has_block=np.ones(count, bool), extra_variance=np.zeros(count))
        total_precision = weights @ self.combiner.slopes + 1 / self.ages.variance
        return dict(zip(self.blocks, weights / total_precision, strict=True))


@dataclass(frozen=True)
class StackFit:
    """`final` was trained on everyone and scores new people. Each of `fold_models` was trained without one fold.

    `offsets` say, for each year of age, how far the out-of-fold scores lay from the mean that the model expects.
    `folds` gives each training row's fold. Neither it nor the folds' models are saved.
    """

    final: Stacked
    offsets: Floats
    fold_models: tuple[Stacked, ...] = ()
    folds: Integers | None = None
    notes: tuple[str, ...] = ()

    def score_first(self, first: Sample) -> Outputs:
        """The very rows that were fitted, each by the model that never saw it."""
        assert self.folds is not None
        return self._score_in_folds(first, self.folds)

    def score_again(self, first: Sample, first_folds: Integers, later: Sample, later_folds: Integers) -> Outputs:
        """Later visits, each by the model that never saw its person."""
        return self._score_in_folds(later, later_folds)

    def _score_in_folds(self, sample: Sample, folds: Integers) -> Outputs:
        outputs = {"score": np.empty(len(sample)), "accel": np.empty(len(sample))}
        for fold in np.unique(folds):
            rows = folds == fold
            people = sample.take(rows)
            for name, values in self.fold_models[fold].score(people.x, people.age, self.offsets).items():
                outputs[name][rows] = values
        return outputs

    def scores_by(self, training: Sample, selections: list[Collection[str]]) -> Floats:
        """The training rows' out-of-fold scores, in a column for each selection of blocks, as if it were all."""
        assert self.folds is not None
        scores = np.empty((len(training), len(selections)))
        for fold in np.unique(self.folds):
            model = self.fold_models[fold]
            rows = self.folds == fold
            readings = model.read(training.take(rows).x)
            for position, selection in enumerate(selections):
                selected = {name: reading for name, reading in readings.items() if name in selection}
                scores[rows, position] = model.ages.mean_given(model.evidence(selected, int(rows.sum())))
        return scores

    def stored(self) -> dict[str, Any]:
        # The blocks are a list, since their order is the combiner's, and JSON promises none for keys.
        return {
            "blocks": [{"name": name, **asdict(model)} for name, model in self.final.blocks.items()],
            "combiner": None if self.final.combiner is None else asdict(self.final.combiner),
            "ages": asdict(self.final.ages),
            "offsets": self.offsets,
        }

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "StackFit":
        blocks = {block["name"]: _restored_block(block) for block in stored["blocks"]}
        combiner = None
        if blocks:
            combiner = Combiner(**{name: np.array(part, float) for name, part in stored["combiner"].items()})
        ages = AgeDistribution(np.array(stored["ages"]["centres"], float), stored["ages"]["width"])
        return cls(Stacked(blocks, combiner, ages), np.array(stored["offsets"], float))


def _restored_block(stored: dict[str, Any]) -> BlockModel:
    scales = stored["scaling"]
    scaling = Scaling(
        columns=np.array(scales["columns"], int),
        quantiles=np.array(scales["quantiles"], float),
        scores=np.array(scales["scores"], float),
    )
    return BlockModel(scaling, np.array(stored["slopes"], float), stored["intercept"])
