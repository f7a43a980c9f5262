"""A fitted PPA: its boosters, what they are given, and the mean score at each age."""

import base64
import zlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.age_means import mean_by_age, whole_years
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.ppa.boosting import Binning, predict
from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.extras import require_extra

if TYPE_CHECKING:
    from xgboost import Booster


@dataclass(frozen=True)
class Encoding:
    """How people become a booster's inputs: the binned markers in the `order` of their names, and then sex."""

    binning: Binning
    order: Integers
    sexes: tuple[str, ...]

    @classmethod
    def fit(cls, sample: Sample) -> "Encoding":
        sexes = sample.sex.labels if sample.sex else ()
        return cls(Binning.fit(sample.x, sample.age), np.argsort(sample.names), sexes)

    def inputs(self, sample: Sample) -> NDArray[np.float32]:
        bins = self.binning.apply(sample.x)[:, self.order]
        if self.sexes:
            bins = np.column_stack([bins, self._sex_codes(sample)])
        return np.ascontiguousarray(bins)

    def _sex_codes(self, sample: Sample) -> NDArray[np.float32]:
        if sample.sex is None:
            return np.full(len(sample), np.nan, np.float32)
        codes = sample.sex.sex_codes_among(self.sexes)
        return np.where(codes < 0, np.nan, codes).astype(np.float32)


@dataclass(frozen=True)
class PPAFit:
    """One booster for each fold, trained without it, and the mean out-of-fold score at each year of age.

    `folds` gives each training row's fold. It is never saved.
    """

    boosters: "list[Booster]"
    encoding: Encoding
    baseline: Floats
    folds: Integers | None = None

    def score_first(self, first: Sample) -> Outputs:
        """The very rows that were fitted, each by the booster that never saw it."""
        assert self.folds is not None
        return out_of_fold(self.boosters, self.encoding.inputs(first), first.age, self.folds)

    def score_again(self, first: Sample, first_folds: Integers, later: Sample, later_folds: Integers) -> Outputs:
        """Later visits by their person's own booster, against the first visits of their age in that fold."""
        first_inputs = self.encoding.inputs(first)
        later_inputs = self.encoding.inputs(later)
        score = np.empty(len(later))
        deviation = np.empty(len(later))
        for fold in np.unique(later_folds):
            peers = first_folds == fold
            baseline = mean_by_age(predict(self.boosters[fold], first_inputs[peers]), whole_years(first.age[peers]))
            rows = later_folds == fold
            score[rows] = predict(self.boosters[fold], later_inputs[rows])
            deviation[rows] = score[rows] - baseline[whole_years(later.age[rows])]
        return {"score": score, "accel": deviation}

    def stored(self) -> dict[str, Any]:
        packed = [zlib.compress(booster.save_raw("ubj")) for booster in self.boosters]
        return {
            "order": self.encoding.order,
            "sexes": self.encoding.sexes,
            "baseline": self.baseline,
            "signs": self.encoding.binning.signs,
            "cuts": self.encoding.binning.cuts,
            "boosters": [base64.b64encode(content).decode() for content in packed],
        }

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "PPAFit":
        require_extra("ml")
        import xgboost

        unpacked = [zlib.decompress(base64.b64decode(text)) for text in stored["boosters"]]
        binning = Binning(np.array(stored["signs"]), [np.array(cuts, dtype=float) for cuts in stored["cuts"]])
        return cls(
            boosters=[xgboost.Booster(model_file=bytearray(content)) for content in unpacked],
            encoding=Encoding(binning, np.array(stored["order"]), tuple(stored["sexes"])),
            baseline=np.array(stored["baseline"]),
        )


def out_of_fold(boosters: "list[Booster]", inputs: NDArray[np.float32], age: Floats, folds: Integers) -> Outputs:
    """Each person by their own fold's booster, against the people of their age in that fold."""
    score = np.empty(len(inputs))
    deviation = np.empty(len(inputs))
    for fold, booster in enumerate(boosters):
        rows = folds == fold
        years = whole_years(age[rows])
        score[rows] = predict(booster, inputs[rows])
        deviation[rows] = score[rows] - mean_by_age(score[rows], years)[years]
    return {"score": score, "accel": deviation}
