"""The PPA paper's steps in order: its cohort, selection, the comparison of models, elimination, and the clocks."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bacalc_bench.analyses.ppa_model.clocks import Clock, train_clock
from bacalc_bench.analyses.ppa_model.effort import Effort
from bacalc_bench.analyses.ppa_model.selection import Elimination, against_shadows, eliminate
from bacalc_bench.data.cohort import Cohort, narrow_cohort
from bacalc_bench.data.cohorts.sources import cache_folder
from bacalc_bench.data.impute.chained import ChainedEquations
from bacalc_bench.data.impute.imputation import lacks_too_many, refuse_empty_markers
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.naming import PPA
from bacalc_bench.methods.ppa.boosting import Binning, Predictors
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.support.arrays import fold_numbers
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import counted

if TYPE_CHECKING:
    from bacalc_bench.analyses.ppa_model.search import ModelComparison

FEWEST_PEOPLE = 500
MINIMAL = "ppa-minimal"


@dataclass(frozen=True, eq=False)
class PPAModelResult:
    """What building PPA found.

    Attributes
    ----------
    selection : pandas.DataFrame
        Each variable's importance, and whether it was kept.
    comparison : ModelComparison
        Six kinds of model on the kept variables.
    elimination : Elimination
        Accuracy with ever fewer of them.
    full, minimal : Clock
        The clocks of all the kept variables, and of the fewest that do nearly as well.
    """

    selection: pd.DataFrame
    comparison: "ModelComparison"
    elimination: Elimination
    full: Clock
    minimal: Clock

    @property
    def clocks(self) -> tuple[Clock, Clock]:
        return self.full, self.minimal

    @property
    def accuracy(self) -> pd.DataFrame:
        """Each clock's accuracy on the test fifth."""
        rows = [{"method": clock.name, "variables": len(clock.markers), **clock.accuracy} for clock in self.clocks]
        return pd.DataFrame(rows)

    @property
    def deviation_by_decade(self) -> pd.DataFrame:
        """Each clock's mean deviation on the test fifth, by decade of age."""
        return pd.concat([clock.deviation_by_decade() for clock in self.clocks], ignore_index=True)


def papers_cohort(cohort: Cohort, model: Method) -> tuple[Cohort, Sample]:
    """Keep the people who have an age and enough of the model's markers, and give their markers too."""
    sample = model.read(cohort.people, training=True)
    usable = ~lacks_too_many(sample, model.max_missing) & ~np.isnan(sample.age)
    if usable.sum() < FEWEST_PEOPLE:
        raise InputError(
            f"The analysis 'ppa' needs {FEWEST_PEOPLE} people with an age and enough markers; there are {usable.sum()}."
        )
    left_out = counted(int(np.count_nonzero(~usable)), "person", "people")
    note = f"The study leaves out {left_out} who lacked an age or more than {model.max_missing:.0%} of the markers."
    return narrow_cohort(cohort, usable, note), sample.take(usable)


def build_ppa(cohort: Cohort, sample: Sample, setup: Setup, effort: Effort, seed: int) -> PPAModelResult:
    """Set a fifth of the people aside as a test set, and make every choice on the others."""
    is_test = fold_numbers(len(sample), 5, seed) == 0
    training = sample.take(~is_test)
    selection = _select(training, effort, seed)
    kept = _kept_markers(selection, sample.names)

    training = training.with_markers(kept)
    test = sample.with_markers(kept).take(is_test)
    comparison = _compare(training, test, effort, seed)
    binned = _binned(training, training)
    elimination = eliminate(binned, training.age, kept, effort.screening, effort.elimination_step, seed)

    model = replace(setup.model, markers=kept, max_missing=1.0)
    if effort.keeps_tuning:
        model = replace(model, **comparison.balanced_settings)
    full = replace(setup, model=model)
    minimal = _minimal_setup(full, elimination.minimal)
    return PPAModelResult(
        selection=selection,
        comparison=comparison,
        elimination=elimination,
        full=train_clock(full, cohort, sample, is_test),
        minimal=train_clock(minimal, cohort, sample, is_test),
    )


def _select(training: Sample, effort: Effort, seed: int) -> pd.DataFrame:
    refuse_empty_markers(training)
    binned = _binned(training, training)
    return against_shadows(binned, training.age, list(training.names), effort.screening, effort.shadow_rounds, seed)


def _kept_markers(selection: pd.DataFrame, markers: tuple[str, ...]) -> list[str]:
    """Those of the `markers` that beat their shadows, in the same order."""
    winners = set(selection.loc[selection["kept"], "variable"])
    if len(winners) < 2:
        raise InputError(
            "Fewer than two markers tell more about age than shuffled ones do, so there is no clock to build."
        )
    return [name for name in markers if name in winners]


def _compare(training: Sample, test: Sample, effort: Effort, seed: int) -> "ModelComparison":
    # These need Optuna, of the extra `ml`.
    from bacalc_bench.analyses.ppa_model.candidates import Inputs
    from bacalc_bench.analyses.ppa_model.search import compare_models

    imputer = ChainedEquations.fit(training.x)

    def inputs_of(people: Sample) -> Inputs:
        filled = _with_sex(imputer.fill(people.x), people)
        return Inputs(binned=_binned(people, training), filled=filled, age=people.age)

    training_inputs = inputs_of(training)
    journal = None
    if effort.keeps_tuning:
        variables = training_inputs.binned.shape[1]
        journal = cache_folder() / "searches" / f"{training.hash[:16]}-{variables}-{seed}.journal"
    return compare_models(training_inputs, inputs_of(test), effort.trials, effort.tuning_rows, seed, journal)


def _minimal_setup(full: Setup, markers: list[str]) -> Setup:
    """It is a family of its own, since it is not meant to reproduce the full clock."""
    summary = "PPA with the fewest variables that suffice"
    entry = replace(full.entry, name=MINIMAL, family=MINIMAL, summary=summary, naming=replace(PPA, variant="minimal"))
    return replace(full, model=replace(full.model, name=MINIMAL, markers=markers), entry=entry)


def _binned(people: Sample, training: Sample) -> Predictors:
    """What XGBoost is given: the people's markers in the training people's bins, and then sex."""
    binning = Binning.fit(training.x, training.age)
    return _with_sex(binning.apply(people.x), people)


def _with_sex(x: Predictors, people: Sample) -> Predictors:
    """The matrix in single precision, with sex as a last column if the people have it."""
    if people.sex is not None:
        x = np.column_stack([x, people.sex.codes])
    return x.astype(np.float32)
