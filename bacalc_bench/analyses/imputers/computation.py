"""Each method refitted after each imputation, and each imputer tested on hidden values."""

from dataclasses import dataclass, replace
from itertools import combinations

import pandas as pd

from bacalc_bench.agreement.statistics import Pair
from bacalc_bench.analyses.imputers.hiding import HiddenValues, hide_and_impute
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.impute.names import OWN_IMPUTERS
from bacalc_bench.scoring.fitting import Matrices, Samples, fit_and_score
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.progress import track

# The BACalc paper claims that every pair of these imputers gives scores that correlate above this.
PAPERS_IMPUTERS = ("median", "mean", "knn", "mice")
CLAIMED_R = 0.991


@dataclass(frozen=True)
class ImputersResult:
    """`table` has a row for each method and pair of imputers, and `ages` each method's scores by imputer.

    `refusals` says why an imputer is missing for some method. `hidden` is None if no method has markers.
    """

    table: pd.DataFrame
    ages: dict[str, dict[str, Floats]]
    age: Floats
    methods: Scores
    refusals: dict[str, str]
    hidden: HiddenValues | None


def compare_imputers(cohort: Cohort, scores: Scores, seed: int) -> ImputersResult:
    # A ready-made column has no markers to impute, and blocks of markers take no imputer.
    imputable = [score for score in scores.values() if not score.is_column and score.sample.uses_catalogue]
    samples = {score.name: score.setup.read(cohort) for score in imputable}
    # BioAge would need a recording of every imputed matrix.
    refitted = [name for name in samples if scores[name].in_years and not scores[name].origin]
    matrices = Matrices()
    ages: dict[str, dict[str, Floats]] = {name: {} for name in refitted}
    refusals: dict[str, str] = {}
    for imputer in track(OWN_IMPUTERS, "Comparing imputers", len(OWN_IMPUTERS)):
        for name in refitted:
            model = replace(scores[name].setup.model, impute=imputer)
            try:
                ages[name][imputer] = fit_and_score(model, samples[name], matrices).values
            except InputError as error:
                refusals[imputer] = str(error)
    ages = {name: by_imputer for name, by_imputer in ages.items() if len(by_imputer) > 1}
    rows = []
    for name, by_imputer in ages.items():
        has_gaps = samples[name].scored.gaps > 0
        for first, second in combinations(by_imputer, 2):
            agreement = _agreement(by_imputer[first], by_imputer[second], cohort.age, has_gaps)
            rows.append({"method": name, "first": first, "second": second, **agreement})
    hidden = _hidden_in_widest_panel(samples, scores, seed)
    return ImputersResult(pd.DataFrame(rows), ages, cohort.age, scores, refusals, hidden)


def _hidden_in_widest_panel(samples: dict[str, Samples], scores: Scores, seed: int) -> HiddenValues | None:
    if not samples:
        return None
    widest = max(samples, key=lambda name: len(samples[name].scored.names))
    return hide_and_impute(samples[widest].scored, scores[widest].model.max_missing, seed)


def _agreement(first: Floats, second: Floats, age: Floats, has_gaps: Mask) -> dict[str, object]:
    pair = Pair.of(first, second)
    pearson = pair.pearson()
    return {
        "n": pair.n,
        **pearson.columns("pearson"),
        "claim_holds": bool(pearson.estimate > CLAIMED_R),
        "pearson_acceleration": Pair.of(first - age, second - age).pearson().estimate,
        "mae": pair.mae().estimate,
        "mae_imputed_people": pd.Series(first - second)[has_gaps].abs().mean(),
        "largest_difference": pair.largest,
    }
