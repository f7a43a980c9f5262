"""Personalized physiological age: the age that XGBoost predicts from the markers, and its deviation."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.age_means import mean_by_age, whole_years
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.cross_fitted import CrossFitted
from bacalc_bench.methods.ppa.boosting import Boosting, predict
from bacalc_bench.methods.ppa.explanation import Explanation, explain_people
from bacalc_bench.methods.ppa.fit import Encoding, PPAFit, out_of_fold
from bacalc_bench.methods.rows import RowRules
from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.extras import require_extra
from bacalc_bench.support.parallel import run_tasks

if TYPE_CHECKING:
    from xgboost import Booster

FEWEST_PEOPLE = 200


class Allowed(NamedTuple):
    """The values that a numeric option may take."""

    low: float
    high: float
    whole: bool = False
    optional: bool = False


ALLOWED = {
    "folds": Allowed(2, 20, whole=True),
    "trees": Allowed(1, 100_000, whole=True, optional=True),
    "depth": Allowed(1, 16, whole=True),
    "learning_rate": Allowed(1e-4, 0.5),
    "l2": Allowed(0, 1e9, optional=True),
    "column_share": Allowed(0.01, 1),
    "seed": Allowed(0, 2**32, whole=True),
}


@dataclass(eq=False, repr=False, kw_only=True)
class PPA(CrossFitted):
    """Personalized physiological age. Its acceleration is the deviation from the mean score at that age.

    New people get the mean of the folds' boosters. Inside a study, and from `explain` on the training rows,
    each person is scored by the one booster that never saw them. It also takes the options of `Method`.

    Parameters
    ----------
    sex : str, optional
        A column of sex, used as one more input.
    folds : int
        The number of boosters.
    trees : int, optional
        The trees of each booster. By default they grow in number with the training rows.
    depth : int
        The depth of a tree.
    learning_rate : float
        The share of each tree's step that is taken.
    l2 : float, optional
        The penalty on a leaf's value. By default it grows with the training rows.
    column_share : float
        The share of the markers that each split may choose from.
    balanced : bool
        Use the age-balanced objective.
    seed : int
        The seed of the boosters.

    Examples
    --------
    >>> from bacalc_bench import PPA, load_cohort
    >>> people = load_cohort("demo")
    >>> model = PPA(["sbp", "bun", "hba1c"], sex="sex", trees=30, folds=2).fit(people[:1000])
    >>> model.acceleration(people[1000:]).shape
    (1000,)
    """

    sex: str | None = None
    folds: int = 6
    trees: int | None = Boosting.trees
    depth: int = Boosting.depth
    learning_rate: float = Boosting.learning_rate
    l2: float | None = Boosting.l2
    column_share: float = Boosting.column_share
    balanced: bool = Boosting.balanced
    seed: int = 0

    registered_as = "ppa"
    fit_type = PPAFit
    needs_complete_rows = False
    slow_to_refit = True
    swayed_by_one_value = False
    choices: ClassVar[dict[str, tuple[object, ...]]] = {"balanced": (True, False)}

    def roles(self, people: Dataset, training: bool) -> Roles:
        return replace(super().roles(people, training), sex=self.sex)

    @property
    def row_rules(self) -> RowRules:
        return replace(super().row_rules, most_missing=self.max_missing)

    def boosting(self) -> Boosting:
        """XGBoost's settings, checked."""
        for option, allowed in ALLOWED.items():
            value = getattr(self, option)
            if value is None and allowed.optional:
                continue
            is_number = isinstance(value, int if allowed.whole else int | float)
            if not (is_number and allowed.low <= value <= allowed.high):
                raise InputError(f"{option} must be a number from {allowed.low:g} to {allowed.high:g}, not {value!r}.")
        return Boosting(
            trees=self.trees,
            depth=self.depth,
            learning_rate=self.learning_rate,
            l2=self.l2,
            column_share=self.column_share,
            balanced=self.balanced,
        )

    def fit_prepared(self, sample: Sample, imputation: Imputation) -> Self:
        self._training_hash = sample.hash
        return super().fit_prepared(sample, imputation)

    def fit_group(self, sample: Sample) -> PPAFit:
        require_extra("ml")
        if len(sample) < FEWEST_PEOPLE:
            raise InputError(f"{len(sample)} people are too few to train on; it needs {FEWEST_PEOPLE}.")
        boosting = self.boosting()
        encoding = Encoding.fit(sample)
        inputs = encoding.inputs(sample)
        # Rows in the order of their content: the file's order cannot matter, and every fold gets every age.
        in_order = np.lexsort((*np.nan_to_num(inputs, nan=-1).T, sample.age))
        folds = np.empty(len(sample), int)
        persons = np.arange(len(sample)) if sample.persons is None else pd.factorize(sample.persons[in_order])[0]
        folds[in_order] = persons % self.folds
        train = partial(_train_without, boosting, inputs[in_order], sample.age[in_order], folds[in_order], self.seed)
        boosters = run_tasks("Training PPA", train, range(self.folds))
        scores = out_of_fold(boosters, inputs, sample.age, folds)["score"]
        return PPAFit(boosters, encoding, mean_by_age(scores, whole_years(sample.age)), folds)

    def score_group(self, fit: PPAFit, sample: Sample) -> Outputs:
        inputs = fit.encoding.inputs(sample)
        score = np.mean([predict(booster, inputs) for booster in fit.boosters], axis=0)
        return {"score": score, "accel": score - fit.baseline[whole_years(sample.age)]}

    def explain(self, X: pd.DataFrame, background: pd.DataFrame | None = None) -> Explanation:
        """Contextualised SHAP values: each marker's share in a person's distance from the people of their age.

        Parameters
        ----------
        X : pandas.DataFrame
            The people to explain. If it is the training table itself, each is explained out of fold.
        background : pandas.DataFrame, optional
            The people to compare them with, on whom the model should not have been trained. By default it is `X`.

        Returns
        -------
        Explanation
            Its `values` have a column for each marker, in years, and add up to each person's `deviation`.

        Examples
        --------
        >>> from bacalc_bench import PPA, load_cohort
        >>> people = load_cohort("demo").dropna()
        >>> model = PPA(["sbp", "bun", "hba1c"], trees=30, folds=2).fit(people[:700])
        >>> model.explain(people[700:701], background=people[700:]).values.shape
        (1, 3)
        """
        sample = self.read_and_impute(X)
        others = sample if background is None else self.read_and_impute(background)
        is_training = others.hash == getattr(self, "_training_hash", None)
        if is_training and others is not sample:
            raise InputError("The background is the training table, on which the model is too exact. Use other people.")
        return explain_people(self.fits_, self.row_rules, sample, others, is_training, X.index)


def _train_without(
    boosting: Boosting, inputs: NDArray[np.float32], age: Floats, folds: Integers, seed: int, fold: int
) -> "Booster":
    return boosting.train(inputs[folds != fold], age[folds != fold], seed + fold)
