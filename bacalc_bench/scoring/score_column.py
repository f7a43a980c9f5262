"""A column of ready-made scores as a method, so that every analysis treats it like any other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bacalc_bench.data.cohort import read_age
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.extent import Extent
from bacalc_bench.data.markers import Units
from bacalc_bench.data.sample import EVERYONE, Sample
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.notes import extreme_ages
from bacalc_bench.methods.steps import Kind
from bacalc_bench.support.arrays import Floats, Mask


@dataclass(eq=False, repr=False, kw_only=True)
class ScoreColumn(Method):
    """Gives each person the value under `header`, which `holds` an age, a rate or a plain score.

    Nothing is screened, imputed or fitted by group. The only thing learnt from the people is the column's mean, on
    which a rate or a plain score is centred. `remarks` are what the user should know about the column.
    """

    header: str
    holds: Kind
    remarks: Sequence[str] = ()

    trained = False
    savable = False
    needs_age_to_score = False

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return self.holds

    @property
    def display_name(self) -> str:
        """A column called kdm is not the method of that name."""
        return self.name

    def panel(self) -> tuple[str, ...]:
        return (self.header,)

    def _sample(self, people: Dataset, training: bool, wanted_units: Units | None) -> Sample:
        values = people.variable(self.header).numbers
        age = np.full(len(people), np.nan)
        if self.in_years or people.has(self.age):
            age = read_age(people.variable(self.age))
        extent = Extent.of(values)
        return Sample(
            names=self.panel(),
            x=values[:, np.newaxis],
            age=age,
            units={self.header: None},
            limits=np.array([[extent.lowest, extent.highest]]),
            medians=np.array([extent.median]),
        )

    def _fit_groups(self, sample: Sample) -> tuple[dict[str, dict[str, float]], list[str]]:
        return {EVERYONE: self.fit_group(sample)}, list(self.remarks)

    def fit_group(self, sample: Sample) -> dict[str, float]:
        values = sample.x[:, 0]
        finite = values[np.isfinite(values)]
        return {"mean": float(finite.mean()) if len(finite) else 0.0}

    def score_prepared(self, sample: Sample) -> Outputs:
        return {"score": sample.x[:, 0]}

    def measure(self, outputs: Outputs, sample: Sample) -> Floats:
        """An age's acceleration. Anything else is centred, so that no hazard is ever taken at a score of 0."""
        if self.in_years:
            return super().measure(outputs, sample)
        return outputs["score"] - self.fits_[EVERYONE]["mean"]

    def _status_notes(self, score: Floats, sample: Sample) -> dict[str, Mask]:
        notes = {"no score: the column has no value": np.isnan(score), "extreme: infinite": np.isinf(score)}
        if self.in_years:
            notes["no acceleration: age is missing"] = np.isnan(sample.age)
            notes |= extreme_ages(score)
        return notes
