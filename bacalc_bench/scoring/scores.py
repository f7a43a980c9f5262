"""Scores: what each of a study's methods says of its people."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.folds import Folds
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.bioage.calls import Origin
from bacalc_bench.methods.bioage.methods import origin_of
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.steps import Kind
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.scoring.cross_fitting import Validation, safe_to_validate
from bacalc_bench.scoring.fitting import Fitted, Matrices, Samples, fit_and_score, read_samples
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.support.arrays import Integers, Mask
from bacalc_bench.support.errors import BacalcError, InputError
from bacalc_bench.support.progress import announce


@dataclass(frozen=True)
class Missing:
    """The missing values before imputation: how many markers each person lacks, and how many people lack each."""

    by_person: Integers
    by_marker: Integers

    @classmethod
    def of(cls, raw: Sample) -> "Missing":
        if raw.complete:
            return cls(raw.gaps, np.zeros(len(raw.names), int))
        return cls(raw.gaps, np.isnan(raw.x).sum(axis=0))


@dataclass(frozen=True, eq=False, repr=False)
class Score(Fitted):
    """One method's scores of a cohort. Arrays have one value for each of the cohort's rows.

    Attributes
    ----------
    name : str
        The method's name.
    kind : {"age", "rate", "score"}
        What the values are.
    is_column : bool
        Whether they are a ready-made column of the data, which has no markers and cannot be refitted.
    values : ndarray
        The scores, with NaN for a row that has none.
    measure : ndarray
        The acceleration, or the score itself if it is not an age, which is centred if it is a ready-made column.
        To relate it to outcomes, use `Scores.measures`.
    outputs : dict
        Everything else that the method gives.
    imputed : ndarray of bool
        The rows whose score rests on an imputed marker.
    model : Method
        The fitted method.
    training, sample : Sample
        What it was trained on and what it scored, after imputation.
    later : Fitted or None
        The `values` of the cohort's later rows, by the same model.
    fold_of_row : ndarray or None
        Each row's fold, if the method itself scores out of fold, as PPA does.

    Examples
    --------
    >>> from bacalc_bench import run_study
    >>> score = run_study("demo").scored["kdm"]
    >>> score.kind, score.values.shape
    ('age', (2000,))
    """

    setup: Setup
    cohort: Cohort
    folds: Folds
    missing: Missing
    later: Fitted | None = None

    def __repr__(self) -> str:
        return f"<Score of {self.name} for {len(self.sample):,} rows>"

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def kind(self) -> Kind:
        return self.model.kind

    @property
    def in_years(self) -> bool:
        return self.model.in_years

    @property
    def is_column(self) -> bool:
        return self.setup.is_column

    @property
    def unit(self) -> str:
        """The unit of the values, for an axis or a sentence."""
        if self.in_years:
            return "years"
        return "own units" if self.is_column else "SD"

    @property
    def origin(self) -> Origin | None:
        """Which BioAge gave these scores, if it was BioAge."""
        return origin_of(self.model)

    @property
    def imputed(self) -> Mask:
        return (self.missing.by_person > self.sample.gaps) & ~np.isnan(self.values)

    @property
    def changes(self) -> list[pd.DataFrame]:
        """The cells that screening took as missing, wherever the method read any."""
        samples = [self.sample, self.training, self.training.reference, self.later.sample if self.later else None]
        return [record for sample in samples if sample is not None for record in sample.changes]

    @cached_property
    def validation(self) -> Validation:
        """Worked out on first use, since it can mean refitting in every fold."""
        return safe_to_validate(self, self.setup, self.cohort, self.folds)

    def refit(self, rows: Mask | None = None, markers: Sequence[str] | None = None) -> Fitted:
        """Train the imputer and the method anew, and score the whole cohort.

        Parameters
        ----------
        rows : ndarray of bool, optional
            Whom to train on, among the study's training people. The study's own conditions still hold.
        markers : list of str, optional
            Another panel.

        Returns
        -------
        Fitted
            With the new `model`, its `values` and their `measure`.

        Examples
        --------
        >>> from bacalc_bench import run_study
        >>> results = run_study("demo")
        >>> results.scored["kdm"].refit(rows=results.cohort.age < 70, markers=["sbp", "bun", "hba1c"]).values.shape
        (2000,)
        """
        if self.is_column and markers is not None:
            raise InputError(f"{self.name} is a ready-made column, so it cannot be fitted on other markers.")
        model = self.setup.model if markers is None else replace(self.setup.model, markers=markers)
        raw = read_samples(model, self.cohort.people, self.setup.separate_training(self.cohort))
        trainable = self.setup.trainable(self.cohort)
        if rows is not None:
            trainable &= rows
        return fit_and_score(model, Samples(raw.training.take(trainable), raw.scored))


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Mapping[str, Score]):
    """Each method's `Score` by its name, in the study's order.

    Attributes
    ----------
    failures : dict
        Why each method that did not run did not.
    in_years : dict
        The scores that are ages.
    measures : dict
        For each method, the values that are safe to relate to outcomes: a `Measure` whose `values` are the
        accelerations, out of fold if the method was trained on these people's deaths.

    Examples
    --------
    >>> from bacalc_bench import run_study
    >>> scores = run_study("demo").scored
    >>> list(scores)[:2], scores.measures["kdm"].values.shape
    (['pca-dubina', 'kdm'], (2000,))
    """

    by_name: Mapping[str, Score]
    failures: Mapping[str, str] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Score:
        return self.by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_name)

    def __len__(self) -> int:
        return len(self.by_name)

    def __repr__(self) -> str:
        return f"<Scores of {', '.join(self)}>"

    @property
    def in_years(self) -> dict[str, Score]:
        return {name: score for name, score in self.items() if score.in_years}

    @property
    def measures(self) -> dict[str, Measure]:
        return {name: score.validation.measure for name, score in self.items() if score.validation.measure}

    @property
    def validation_notes(self) -> list[str]:
        """What a report that uses `measures` must say about them."""
        return [score.validation.note for score in self.values() if score.validation.note]


def score_cohort(
    cohort: Cohort, setups: Iterable[Setup], folds: Folds, ready: Iterable[Score] = (), strict: bool = False
) -> Scores:
    """Fit each method and score the cohort. `ready` are scores that are already made.

    A fault in the data always stops it. Unless `strict`, a method that cannot be fitted or run is only reported.
    """
    scores = {score.name: score for score in ready}
    failures = {}
    matrices = Matrices()
    for setup in setups:
        name = setup.model.name
        if name in scores:
            continue
        announce(f"Scoring with {setup.entry.display_name}")
        raw = setup.read(cohort)
        try:
            fitted = fit_and_score(setup.model, raw, matrices)
        except BacalcError as error:
            if strict:
                raise
            failures[name] = str(error)
        else:
            scores[name] = as_score(fitted, setup, cohort, folds, raw.scored)
    if not scores:
        raise InputError(" ".join(dict.fromkeys(failures.values())))
    return Scores(scores, failures)


def score_with_model(model: Method, setup: Setup, cohort: Cohort) -> Score:
    """Score the cohort with a model that is already fitted."""
    raw = model.read(cohort.people)
    sample = model.imputation_.apply(raw)
    return as_score(Fitted(model, sample, sample, model.score_prepared(sample)), setup, cohort, Folds(), raw)


def as_score(fitted: Fitted, setup: Setup, cohort: Cohort, folds: Folds, raw: Sample) -> Score:
    """A fit with what it belongs to. `raw` are the scored people before imputation."""
    model = fitted.model
    outputs = fitted.outputs
    later = None
    if cohort.later.any():
        # All rows are read together, since a few later ones alone could not show their unit, or their batch's scale.
        rows = cohort.included | cohort.later
        is_later = cohort.later[rows]
        sample = model.read_and_impute(cohort.everyone.take(rows))
        of_all = model.score_prepared(sample)
        later = Fitted(model, fitted.training, sample.take(is_later), _of_rows(of_all, is_later))
        if fitted.fold_of_row is not None:
            later = _in_own_folds(later, fitted.sample, fitted.fold_of_row, cohort)
        if model.scores_by_batch:
            outputs = _of_rows(of_all, ~is_later)
    return Score(
        model=model,
        training=fitted.training,
        sample=fitted.sample,
        outputs=outputs,
        fold_of_row=fitted.fold_of_row,
        setup=setup,
        cohort=cohort,
        folds=folds,
        missing=Missing.of(raw),
        later=later,
    )


def _in_own_folds(later: Fitted, first: Sample, first_folds: Integers, cohort: Cohort) -> Fitted:
    """A model that has seen someone's first visit would know their later ones too well."""
    folds = np.full(len(cohort.everyone), -1)
    folds[cohort.visits.rows] = first_folds[cohort.visits.person]
    return replace(later, outputs=later.model.score_in_folds(first, first_folds, later.sample, folds[cohort.later]))


def _of_rows(outputs: Outputs, rows: Mask) -> Outputs:
    return {name: values[rows] for name, values in outputs.items()}
