"""Each method refitted after each of four imputations."""

from dataclasses import dataclass, replace
from itertools import combinations

import pandas as pd

from bacalc_bench.agreement.statistics import Pair
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.scoring.fitting import Matrices, fit_and_score
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.progress import track

IMPUTERS = ("median", "mean", "knn", "mice")
CLAIMED_R = 0.991


@dataclass(frozen=True)
class ImputersResult:
    """`table` has a row for each method and pair of imputers, and `ages` each method's scores by imputer."""

    table: pd.DataFrame
    ages: dict[str, dict[str, Floats]]
    age: Floats
    methods: list[str]


def compare_imputers(cohort: Cohort, scores: Scores) -> ImputersResult:
    # BioAge would need a recording of every imputed matrix, and a ready-made column has no markers to impute.
    setups = {name: score.setup for name, score in scores.in_years.items() if not (score.origin or score.is_column)}
    samples = {name: setup.read(cohort) for name, setup in setups.items()}
    matrices = Matrices()
    ages: dict[str, dict[str, Floats]] = {name: {} for name in setups}
    for imputer in track(IMPUTERS, "Comparing imputers", len(IMPUTERS)):
        for name, setup in setups.items():
            ages[name][imputer] = fit_and_score(replace(setup.model, impute=imputer), samples[name], matrices).values
    rows = []
    for name in setups:
        has_gaps = samples[name].scored.gaps > 0
        for first, second in combinations(IMPUTERS, 2):
            agreement = _agreement(ages[name][first], ages[name][second], cohort.age, has_gaps)
            rows.append({"method": name, "first": first, "second": second, **agreement})
    return ImputersResult(pd.DataFrame(rows), ages, cohort.age, list(scores))


def _agreement(first: Floats, second: Floats, age: Floats, has_gaps: Mask) -> dict[str, object]:
    pair = Pair.of(first, second)
    pearson = pair.pearson()
    return {
        "n": pair.n,
        **pearson.columns("pearson"),
        "claim_holds": bool(pearson.estimate > CLAIMED_R),
        "pearson_acceleration": Pair.of(first - age, second - age).pearson().estimate,
        "mae": pair.mae().estimate,
        "mae_imputed_people": Pair.of(first[has_gaps], second[has_gaps]).mae().estimate,
        "largest_difference": pair.largest,
    }
