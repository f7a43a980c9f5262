"""A method's scores under any set of conventions, with the costly steps remembered."""

import copy
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from bacalc_bench.agreement.diagnosis.conventions import (
    ACCELERATION,
    COMPLETE_TRAINING,
    OUT_OF_ORDER,
    REFITTED,
    RESIDUAL,
    Convention,
    Recipe,
)
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.method import Method
from bacalc_bench.scoring.fitting import Fitted, Samples, read_samples
from bacalc_bench.support.arrays import Floats, straight_line
from bacalc_bench.support.errors import InputError

REMEMBERED_BYTES = 300e6
# These change the column after the method has run.
AFTERWARDS = {ACCELERATION, RESIDUAL, OUT_OF_ORDER}
AS_IT_IS: Recipe = frozenset()


class Source(NamedTuple):
    """Everything that decides which columns and rows are read."""

    added: tuple[str, ...]
    by: str | None
    trained_on_scored: bool
    screen: bool


class Preparation(NamedTuple):
    """Everything that decides the matrices that a variant sees."""

    source: Source
    edits: Recipe
    trained_on_complete: bool
    impute: str
    max_missing: float


class Variants:
    """A `model` that is already fitted stays frozen, so that only the conventions of scoring can change its results."""

    def __init__(self, model: Method, data: Dataset, train: Dataset | None) -> None:
        self.model = model
        self.data = data
        self.train = train
        self.is_frozen = model.__sklearn_is_fitted__()
        self._samples = cache(self._read)
        if self.is_frozen:
            self.training = self.sample = model.read(data)
        else:
            self.training, self.sample = self._samples(Source((), model.by, False, model.screen))
        matrices = REMEMBERED_BYTES / (self.sample.x.nbytes + self.training.x.nbytes + 1)
        self._imputed = lru_cache(max(2, int(matrices / 2)))(self._impute)
        self._fitted = lru_cache(max(4, int(matrices)))(self._compute)

    def close(self) -> None:
        """Free the remembered matrices, which would otherwise wait for Python's collector of cycles."""
        for remembered in (self._samples, self._imputed, self._fitted):
            remembered.cache_clear()

    @property
    def trained_apart(self) -> bool:
        return self.training is not self.sample or self.is_frozen

    @property
    def has_missing(self) -> bool:
        return not (self.sample.complete and self.training.complete)

    def scores(self, recipe: Recipe) -> Floats | None:
        """The column that the recipe gives, in the rows' own order; None if it cannot be computed."""
        fitted = self.fitted(recipe)
        if fitted is None:
            return None
        values = fitted.values
        for convention in recipe:
            if convention.output in fitted.outputs:
                values = fitted.outputs[convention.output]
        age = self.sample.age
        if ACCELERATION in recipe:
            return values - age
        known = np.isfinite(values) if RESIDUAL in recipe else None
        if known is not None and known.any():
            intercept, slope = straight_line(age[known], values[known])
            return values - intercept - slope * age
        return values

    def fitted(self, recipe: Recipe) -> Fitted | None:
        return self._fitted(frozenset(convention for convention in recipe - AFTERWARDS if not convention.output))

    def _compute(self, recipe: Recipe) -> Fitted | None:
        options = self._options(recipe)
        edits = frozenset(convention for convention in recipe if convention.marker)
        try:
            with np.errstate(all="ignore"):
                if self.is_frozen and REFITTED not in recipe:
                    return self._score_frozen(options, edits)
                model = replace(self.model, **options)
                added = tuple(sorted(str(edit.marker) for edit in edits if edit.adds))
                source = Source(added, model.by, REFITTED in recipe, model.screen)
                preparation = Preparation(source, edits, COMPLETE_TRAINING in recipe, model.impute, model.max_missing)
                imputation, samples = self._imputed(preparation)
                model.fit_prepared(samples.training, imputation)
                return Fitted(model, samples.training, samples.scored, _outputs(model, samples.scored))
        except (InputError, np.linalg.LinAlgError):
            return None

    def _options(self, recipe: Recipe) -> dict[str, Any]:
        options: dict[str, Any] = {}
        constants: dict[str, float] = {}
        # A convention that sets one thing overrules one that sets it among many.
        for convention in sorted(recipe, key=_breadth, reverse=True):
            options |= convention.options
            constants |= convention.options.get("constants", {})
        if constants:
            options["constants"] = constants
        return options

    def _score_frozen(self, options: dict[str, Any], edits: Recipe) -> Fitted | None:
        if "by" in options or not all(edit.scoring_only for edit in edits):
            return None
        model = copy.copy(self.model).set_params(**options)
        imputation = Imputation(None if model.impute == "none" else model.imputation_.fillers, model.max_missing)
        raw = self.sample if model.screen == self.model.screen else model.read(self.data)
        sample = imputation.apply(_edited(raw, list(edits)))
        if not model.trained:
            model.fit_prepared(sample, imputation)
        return Fitted(model, sample, sample, model.score_prepared(sample))

    def _read(self, source: Source) -> Samples:
        model = replace(self.model, by=source.by, screen=source.screen)
        if source.added:
            model = replace(model, markers=[*model.panel(), *source.added])
        return read_samples(model, self.data, None if source.trained_on_scored else self.train)

    def _impute(self, preparation: Preparation) -> tuple[Imputation, Samples]:
        raw = self._samples(preparation.source)
        training_edits = [edit for edit in preparation.edits if not edit.scoring_only]
        training = _edited(raw.training, training_edits)
        if preparation.trained_on_complete:
            training = training.take(training.gaps == 0)
        imputation = Imputation.fit(training, preparation.impute, preparation.max_missing)
        training = scored = imputation.apply(training)
        if not raw.same_people or len(training_edits) < len(preparation.edits) or preparation.trained_on_complete:
            scored = imputation.apply(_edited(raw.scored, list(preparation.edits)))
        if training.left_out is not None:
            # Here once, and not in each of the many fits.
            training = training.take(~training.left_out)
        return imputation, Samples(training, scored)


def _outputs(model: Method, sample: Sample) -> Outputs:
    """Scoring those who are left out too, and blanking them afterwards, spares a copy of the matrix."""
    if sample.left_out is None or not sample.complete or model.scores_by_batch:
        return model.score_prepared(sample)
    outputs = model.score_prepared(replace(sample, left_out=None))
    return {name: np.where(sample.left_out, np.nan, values) for name, values in outputs.items()}


def _breadth(convention: Convention) -> int:
    return len(convention.options) + len(convention.options.get("constants", ()))


def _edited(sample: Sample, edits: list[Convention]) -> Sample:
    """A copy with markers left out or changed, in its reference too."""
    if not edits:
        return sample
    dropped = {edit.marker for edit in edits if edit.change is None}
    if len(dropped) == len(sample.names):
        raise InputError("No marker is left.")
    sample = sample.with_markers([name for name in sample.names if name not in dropped])
    parts = [sample] if sample.reference is None else [sample, sample.reference]
    for edit in edits:
        if edit.change and edit.marker:
            for part in parts:
                values = part.x[:, sample.names.index(edit.marker)]
                values[:] = edit.change(values)
                values[np.isinf(values)] = np.nan
    return sample
