"""One PPA clock: trained on four fifths of a cohort, judged on the rest, and then scoring everyone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bacalc_bench.agreement.statistics import mean_interval
from bacalc_bench.agreement.tables import against_age
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.folds import Folds
from bacalc_bench.data.sample import EVERYONE, Sample
from bacalc_bench.methods.ppa.fit import PPAFit, out_of_fold
from bacalc_bench.scoring.fitting import Fitted
from bacalc_bench.scoring.scores import Score, as_score
from bacalc_bench.scoring.setup import Setup
from bacalc_bench.support.arrays import Floats, Integers, Mask


@dataclass(frozen=True, eq=False)
class Clock:
    """A trained clock.

    Attributes
    ----------
    score : Score
        Everyone's score, each by one booster that never saw them.
    folds : ndarray
        Which booster that is.
    test_age, test_scores, test_deviations : ndarray
        The test fifth's ages, and their results as new people, by all the boosters together.
    """

    score: Score
    folds: Integers
    test_age: Floats
    test_scores: Floats
    test_deviations: Floats

    @property
    def name(self) -> str:
        return self.score.name

    @property
    def markers(self) -> tuple[str, ...]:
        return self.score.sample.names

    @property
    def fit(self) -> PPAFit:
        return self.score.model.fits_[EVERYONE]

    @property
    def accuracy(self) -> dict[str, float]:
        """How well it predicts the ages of the test fifth."""
        return against_age(self.test_scores, self.test_age)

    def deviation_by_decade(self) -> pd.DataFrame:
        """The test fifth's mean deviation in each decade of age, which should be near zero."""
        decades = (self.test_age // 10).astype(int) * 10
        rows = []
        for decade in np.unique(decades):
            deviations = self.test_deviations[decades == decade]
            row = {
                "method": self.name,
                "ages": f"{decade}-{decade + 9}",
                "n": len(deviations),
                **mean_interval(deviations).columns("mean_deviation"),
            }
            rows.append(row)
        return pd.DataFrame(rows)


def train_clock(setup: Setup, cohort: Cohort, raw: Sample, is_test: Mask) -> Clock:
    """Train the setup's PPA without the test fifth. `raw` are the cohort's markers before imputation."""
    raw = raw.with_markers(setup.model.panel())
    model = replace(setup.model).fit_sample(raw.take(~is_test))
    fit: PPAFit = model.fits_[EVERYONE]
    sample = model.imputation_.apply(raw)
    test = sample.take(is_test)
    as_new_people = model.score_prepared(test)

    folds = np.empty(len(sample), int)
    folds[~is_test] = fit.folds
    # No booster saw the test fifth. They are dealt in order of age, so that every fold gets every age.
    rank_by_age = np.argsort(np.argsort(test.age, kind="stable"))
    folds[is_test] = rank_by_age % len(fit.boosters)
    outputs = out_of_fold(fit.boosters, fit.encoding.inputs(sample), sample.age, folds)

    fitted = Fitted(model, training=sample.take(~is_test), sample=sample, outputs=outputs, fold_of_row=folds)
    return Clock(
        score=as_score(fitted, setup, cohort, Folds(), raw),
        folds=folds,
        test_age=test.age,
        test_scores=as_new_people["score"],
        test_deviations=as_new_people["accel"],
    )
