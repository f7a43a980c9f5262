"""The steps that join a method's parts: columns to a Sample, then units, imputation, groups and notes.

Studies call these steps directly, since they refit many times or share one imputed matrix. Users call `Method`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import build_cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.markers import Units
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.sample import Sample, sample_of
from bacalc_bench.data.screening import Screening
from bacalc_bench.methods.by_group import Outputs, fit_each_group, score_each_group
from bacalc_bench.methods.estimator import Estimator, NotFitted
from bacalc_bench.methods.formula import Formula
from bacalc_bench.methods.naming import DISPLAY_NAMES
from bacalc_bench.methods.notes import (
    Notes,
    extreme_ages,
    first_that_applies,
    imputed_note,
    joined_notes,
    screened_note,
)
from bacalc_bench.methods.options import check_option_types
from bacalc_bench.methods.rows import RowRules
from bacalc_bench.methods.scales import TrainingScales
from bacalc_bench.support.arrays import Floats, Integers, Mask
from bacalc_bench.support.errors import InputError

# An age in years, a rate of ageing, or a score on a scale of its own.
Kind = Literal["age", "rate", "score"]


@dataclass(eq=False, repr=False)
class Steps(Estimator):
    """The options and steps of every `Method`, which describes the options."""

    markers: Sequence[str] | None = None
    _: KW_ONLY
    age: str = "age"
    by: str | None = None
    impute: str = "none"
    max_missing: float = 0.25
    units: Mapping[str, str] | None = None
    weights: str | None = None
    screen: bool = True
    real: Sequence[str] = ()

    kind: ClassVar[Kind] = "age"
    fit_type: ClassVar[type] = dict
    # The values that each of the method's conventions can take.
    choices: ClassVar[dict[str, tuple[object, ...]]] = {}
    # The registered name under which `load_model` finds this very class.
    registered_as: ClassVar[str | None] = None
    trained: ClassVar[bool] = True
    savable: ClassVar[bool] = True
    uses_weights: ClassVar[bool] = False
    uses_outcome: ClassVar[bool] = False
    needs_complete_rows: ClassVar[bool] = True
    needs_age_to_score: ClassVar[bool] = True
    scores_out_of_fold: ClassVar[bool] = False
    slow_to_refit: ClassVar[bool] = False
    swayed_by_one_value: ClassVar[bool] = True

    @property
    def display_name(self) -> str:
        """Its name in messages and notes. One that the user has given stays as it is."""
        return DISPLAY_NAMES.get(self.name, self.name)

    def fit_group(self, sample: Sample) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define fit_group.")

    def score_group(self, fit: Any, sample: Sample) -> Outputs:
        raise NotImplementedError(f"{type(self).__name__} must define score_group.")

    def further_outputs(self, fit: Any, sample: Sample, outputs: Outputs) -> Outputs:
        """One group's outputs that only tables show. `predict` and the analyses that refit do not pay for them."""
        return {}

    def formula(self, fit: Any) -> Formula | None:
        """One group's score as a sum of terms, if it is one. `verify` sets a column's own formula beside it."""
        return None

    # From columns to a Sample

    def panel(self) -> tuple[str, ...]:
        """The markers, checked."""
        if self.markers is None or isinstance(self.markers, str) or not len(self.markers):
            raise InputError(f"{self.name} needs markers, as a list of column names; it got {self.markers!r}.")
        names = tuple(self.markers)
        for name, count in Counter(names).items():
            if count > 1 or name == self.age:
                raise InputError(f"'{name}' is named twice among the age and the markers.")
        return names

    def roles(self, people: Dataset, training: bool) -> Roles:
        """The columns that the method needs of these people."""
        reads_age = training or self.needs_age_to_score or self.age in people.headers
        return Roles(
            markers=self.panel(),
            units=self.units or {},
            age=self.age if reads_age else None,
            by=self.by,
            weights=self.weights if training and self.uses_weights else None,
        )

    def read(self, people: pd.DataFrame | Dataset, training: bool = False) -> Sample:
        """The people as a Sample. Unless it is for `training`, it is in the units that the method was fitted in.

        Parameters
        ----------
        people : pandas.DataFrame
            The people.
        training : bool
            Also read what only training needs, such as weights and follow-up.

        Returns
        -------
        Sample
            Before imputation.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> get_method("kdm", markers=["sbp", "log(crp)"]).read(load_cohort("demo"), training=True).units
        {'sbp': 'mmHg', 'log(crp)': 'mg/dL'}
        """
        if training or not self.trained:
            # Here, and not in fitting, which resampling repeats a thousand times.
            self.check_options()
            return self._sample(Dataset.of(people), training, wanted_units=None)
        self.require_fit()
        return self.read_like(people, self.scales_)

    def read_like(self, people: pd.DataFrame | Dataset, scales: TrainingScales) -> Sample:
        """People to score, in the units and with the groups' labels of some training data."""
        if not self.trained:
            return self.read(people)
        sample = self._sample(Dataset.of(people), training=False, wanted_units=scales.units)
        self._check_scales(sample, scales)
        if sample.groups is None:
            return sample
        return replace(sample, groups=sample.groups.named_as(scales.groups))

    def _check_scales(self, sample: Sample, scales: TrainingScales) -> None:
        scales.check(sample, self.screening)

    def read_and_impute(self, people: pd.DataFrame | Dataset) -> Sample:
        self.require_fit()
        return self.imputation_.apply(self.read(people))

    def _sample(self, people: Dataset, training: bool, wanted_units: Units | None) -> Sample:
        return sample_of(build_cohort(people, self.roles(people, training)), self.screening, wanted_units)

    @property
    def screening(self) -> Screening:
        real = [self.real] if isinstance(self.real, str) else self.real
        return Screening(self.screen, real, self.swayed_by_one_value)

    # From a Sample to scores

    @property
    def in_years(self) -> bool:
        return self.kind == "age"

    @property
    def row_rules(self) -> RowRules:
        return RowRules(needs_age=self.needs_age_to_score, needs_every_marker=self.needs_complete_rows)

    def check_options(self) -> None:
        check_option_types(self)
        self._check_choices()

    def _check_choices(self) -> None:
        for option, allowed in self.choices.items():
            if getattr(self, option) not in allowed:
                listed = ", ".join(map(str, allowed))
                raise InputError(f"{option} must be one of {listed}, not {getattr(self, option)!r}.")

    def require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFitted(f"{self.name} is not fitted yet. Call fit first.")

    def fit_sample(self, sample: Sample) -> Self:
        imputation = Imputation.fit(sample, self.impute, self.max_missing)
        return self.fit_prepared(imputation.apply(sample), imputation)

    def fit_prepared(self, sample: Sample, imputation: Imputation) -> Self:
        """Fit on a sample to which `imputation` has been applied."""
        self._check_choices()
        self.fits_, self.notes_ = self._fit_groups(sample)
        self.imputation_ = imputation
        self.scales_ = TrainingScales.of(sample)
        return self

    def _fit_groups(self, sample: Sample) -> tuple[dict[str, Any], list[str]]:
        return fit_each_group(self.fit_group, sample, self.row_rules.trainable(sample), self.display_name, self.by)

    def score_sample(self, sample: Sample) -> Outputs:
        self.require_fit()
        return self.score_prepared(self.imputation_.apply(sample))

    def score_prepared(self, sample: Sample) -> Outputs:
        """Score a sample that has been imputed."""
        return score_each_group(self.score_group, self.fits_, sample, self.row_rules.scorable(sample))

    @property
    def scores_by_batch(self) -> bool:
        """Whether a person's score depends on who else is scored with them."""
        return False

    def score_training(self, sample: Sample) -> Outputs:
        """Score the very rows that were fitted. A method that `scores_out_of_fold` has better scores for those."""
        return self.score_prepared(sample)

    def training_folds(self, sample: Sample) -> Integers | None:
        """For a method that `scores_out_of_fold`: the fold of each of the very rows that were fitted, or -1."""
        return None

    def score_in_folds(self, first: Sample, first_folds: Integers, later: Sample, later_folds: Integers) -> Outputs:
        """Score later visits as their people's first were scored: without the fold that each person is in."""
        return self.score_prepared(later)

    def measure(self, outputs: Outputs, sample: Sample) -> Floats:
        """What outcomes are related to: the acceleration, or the score itself if it is not in years."""
        if not self.in_years:
            return outputs["score"]
        if "accel" in outputs:
            return outputs["accel"]
        return outputs["score"] - sample.age

    def tabulate(self, outputs: Outputs, sample: Sample, details: bool = True) -> pd.DataFrame:
        """The outputs as a table, with the acceleration and each row's note; with `details`, the further ones too."""
        further = self._further_in_each_group(outputs, sample) if details else {}
        table = pd.DataFrame(outputs | further, copy=False)
        if self.in_years:
            table["accel"] = self.measure(outputs, sample)
        table["note"] = joined_notes(
            [*self.row_notes(outputs["score"], sample), imputed_note(outputs["score"], sample)]
        )
        return table

    def _further_in_each_group(self, outputs: Outputs, sample: Sample) -> Outputs:
        further: Outputs = {}
        if type(self).further_outputs is Steps.further_outputs:
            return further
        for group, members in sample.group_masks().items():
            rows = members & self.row_rules.scorable(sample)
            if group in self.fits_ and rows.any():
                of_group = {name: values[rows] for name, values in outputs.items()}
                for name, values in self.further_outputs(self.fits_[group], sample.take(rows), of_group).items():
                    further.setdefault(name, np.full(len(sample), np.nan))[rows] = values
        return further

    def row_notes(self, score: Floats, sample: Sample) -> list[Notes]:
        """Each kind of note that a row can get on its values or its score."""
        return [first_that_applies(self._status_notes(score, sample)), screened_note(sample)]

    def _status_notes(self, score: Floats, sample: Sample) -> dict[str, Mask]:
        notes = self.row_rules.reasons(score, sample, self.fits_)
        if self.in_years:
            notes |= extreme_ages(score)
        return notes
