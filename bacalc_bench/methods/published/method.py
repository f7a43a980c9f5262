"""The one implementation of every published clock: it reads the markers in the clock's units, and adds up the terms."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.cohort import build_cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.markers import MarkerColumn, Units
from bacalc_bench.data.names import refuse_mixed_visits
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.sample import Sample, sample_of
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.equations import formula_equation
from bacalc_bench.methods.formula import AGE, Formula
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.notes import Notes, note_on_markers
from bacalc_bench.methods.published.clock import Clock
from bacalc_bench.methods.published.clock_file import parse_clock
from bacalc_bench.methods.published.columns import column_for_formula, empty_column, lacks_column
from bacalc_bench.methods.published.optional import fill_in_means, held_at_mean, sentences_on_held_markers
from bacalc_bench.methods.published.ranges import far_outside, refuse_doubtful_units, refuse_unknown_units
from bacalc_bench.methods.steps import Kind
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import BacalcWarning, InputError


@dataclass(eq=False, repr=False, kw_only=True)
class PublishedClock(Method):
    """Reads a clock's markers in its own units, and scores by its `formula`. `markers` may name their columns."""

    trained = False
    swayed_by_one_value = False

    @property
    def clock(self) -> Clock:
        raise NotImplementedError(f"{type(self).__name__} must define clock.")

    @property
    def kind(self) -> Kind:  # type: ignore[override]
        return self.clock.kind

    def panel(self) -> tuple[str, ...]:
        return tuple(self.clock.markers)

    @property
    def _clock_units(self) -> Units:
        return {name: term.unit for name, term in self.clock.markers.items()}

    def require_fit(self) -> None:
        """With nothing to impute and no groups, there is nothing to learn from data."""
        if not self.__sklearn_is_fitted__() and self.impute == "none" and self.by is None:
            markers = len(self.panel())
            nobody = Sample(
                names=self.panel(),
                x=np.empty((0, markers)),
                age=np.empty(0),
                units=self._clock_units,
                limits=np.full((markers, 2), np.nan),
                medians=np.full(markers, np.nan),
            )
            self.fit_prepared(nobody, Imputation(None, self.max_missing))
        super().require_fit()

    def _fit_groups(self, sample: Sample) -> tuple[dict[str, Any], list[str]]:
        """Every group gets the same clock, however small it is."""
        try:
            return dict.fromkeys(sample.group_masks(), self.fit_group(sample)), []
        except InputError as error:
            raise InputError(f"{self.display_name}: {error}") from None

    def _sample(self, people: Dataset, training: bool, wanted_units: Units | None) -> Sample:
        markers = tuple(self._find(people, name) for name in self.panel())
        refuse_unknown_units(self.display_name, markers)
        refuse_mixed_visits([people.variable(self.age).header, *(one for marker in markers for one in marker.headers)])
        cohort = build_cohort(people, Roles(age=self.age, by=self.by))
        sample = sample_of(replace(cohort, markers=markers), self.screening, self._clock_units)
        refuse_doubtful_units(self.clock, sample, self.screening)
        fill_in_means(self.clock, sample)
        held = sentences_on_held_markers(self.display_name, self.clock, sample)
        return replace(sample, units=self._clock_units, derivations=(*sample.derivations, *held))

    def _find(self, people: Dataset, name: str) -> MarkerColumn:
        term = self.clock.markers[name]
        named = self.markers or ()
        if term.optional and lacks_column(people, name, named):
            return empty_column(people, name, term.unit)
        try:
            return column_for_formula(people, name, term.unit, named, self.units)
        except InputError as error:
            if not lacks_column(people, name, named):
                raise
            raise InputError(f"{self.display_name} needs {name}. {error}") from None

    def _to_score(self, people: pd.DataFrame) -> Sample:
        sample = super()._to_score(people)
        for sentence in sentences_on_held_markers(self.display_name, self.clock, sample):
            warnings.warn(sentence, BacalcWarning, stacklevel=3)
        return sample

    def row_notes(self, score: Floats, sample: Sample) -> list[Notes]:
        is_scored = ~np.isnan(score)[:, None]
        is_far = far_outside(self.clock, sample) & is_scored
        is_held = held_at_mean(self.clock, sample) & is_scored
        return [
            *super().row_notes(score, sample),
            note_on_markers("far outside what the clock was fitted on", is_far, sample.names),
            note_on_markers("held at the clock's mean", is_held, sample.names),
        ]


@dataclass(eq=False, repr=False, kw_only=True)
class FormulaClock(PublishedClock):
    """A clock that is computed here, term by term. `crp_limit` is a detection limit in mg/dL."""

    crp_limit: float | None = None

    def fit_group(self, sample: Sample) -> Any:
        """Only checks the options."""
        if self.crp_limit is not None and not (isinstance(self.crp_limit, int | float) and self.crp_limit > 0):
            raise InputError(f"crp_limit must be a positive number in mg/dL, not {self.crp_limit!r}.")
        return {}

    def formula(self, fit: Any) -> Formula:
        return self._with_crp_limit(self.clock.formula)

    def _with_crp_limit(self, formula: Formula) -> Formula:
        if self.crp_limit is None:
            return formula
        terms = []
        for term in formula.terms:
            marker = parse_header(term.marker).marker
            if marker and marker.name == "crp":
                limit = marker.convert_one(self.crp_limit, "mg/dL", str(self._clock_units[term.marker]))
                term = replace(term, low=max(term.low, limit))
            terms.append(term)
        return replace(formula, terms=tuple(terms))

    def score_group(self, fit: Any, sample: Sample) -> Outputs:
        formula = self.formula(fit)
        score = formula.scores(columns_by_name(sample))
        return self._where_logarithms_exist(score, formula, sample)

    def _where_logarithms_exist(self, score: Floats, formula: Formula, sample: Sample) -> Outputs:
        for rows in self._lacking_logarithms(formula, sample).values():
            score[rows] = np.nan
        return {"score": score}

    def _lacking_logarithms(self, formula: Formula, sample: Sample) -> dict[str, Mask]:
        """For each logged term, the note for those whose value has no logarithm, and their rows."""
        columns = columns_by_name(sample)
        rows = {}
        for term in formula.terms:
            if term.transform == "log" and term.low + term.shift <= 0:
                rows[_note_on_logarithm(term.marker)] = columns[term.marker] <= -term.shift
        return rows

    def _status_notes(self, score: Floats, sample: Sample) -> dict[str, Mask]:
        # Every group has this same fit.
        formula = self.formula(self.fit_group(sample))
        return self._lacking_logarithms(formula, sample) | super()._status_notes(score, sample)

    def equations(self, fit: Any) -> list[str]:
        return [formula_equation("score", self.formula(fit), self.panel())]


@dataclass(eq=False, repr=False, kw_only=True)
class ClockFromFile(FormulaClock):
    """The clock whose TOML file has the text `definition`. A saved model holds that text, and so needs no file."""

    definition: str = field(default="", repr=False)

    # As with a preset, a saved model names one entry of the class, and its options then replace that entry's.
    registered_as = "gold"

    @property
    def clock(self) -> Clock:
        return parse_clock(self.definition, self.name)


def columns_by_name(sample: Sample) -> dict[str, Floats]:
    """Age and each marker, as a formula takes them."""
    return {AGE: sample.age, **dict(zip(sample.names, sample.x.T, strict=True))}


def _note_on_logarithm(name: str) -> str:
    marker = parse_header(name).marker
    if marker and marker.name == "crp":
        return "no score: CRP is 0 and has no logarithm; give a detection limit in crp_limit"
    return f"no score: {name} is too low to have a logarithm"
