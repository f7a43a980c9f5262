"""The tables and the equations that BACalc writes, from our own fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.agreement.statistics import FEWEST_PAIRS
from bacalc_bench.agreement.tables import against_age
from bacalc_bench.analyses.fits.equations_text import equations_text, group_name
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Mask

# The first that a study has is taken, so BACalc's own presets come before the plain methods.
PCA_METHODS = ("pca-dubina-bacalc", "pca-dubina")
KDM_METHODS = ("kdm-bacalc", "kdm", "kdm-bioage")
# BACalc's names for PCA-Dubina and for KDM, each before and after its correction for age.
BIOLOGICAL_AGES = ("BA", "BAc", "BA_E", "BA_EC")


@dataclass(frozen=True, eq=False)
class BACalcOutput:
    """What BACalc writes: three tables under its own column names, and the fitted equations."""

    predictions: pd.DataFrame
    statistics: pd.DataFrame
    loadings: pd.DataFrame
    equations: str


def bacalc_output(scores: Scores) -> BACalcOutput | None:
    """Make BACalc's output. It is None unless the study has both methods, and both scored somebody."""
    pca = _first_of(PCA_METHODS, scores)
    kdm = _first_of(KDM_METHODS, scores)
    if pca is None or kdm is None:
        return None
    # A method that scored nobody has none of its further outputs.
    if "BA" not in pca.outputs or "BA_E" not in kdm.outputs:
        return None
    members = {group_name(pca, group): rows for group, rows in pca.sample.group_masks().items()}
    predictions = _predictions(pca, kdm, members)
    return BACalcOutput(
        predictions=predictions,
        statistics=_statistics(predictions, members),
        loadings=_loadings(pca),
        equations=equations_text({pca.name: pca, kdm.name: kdm}),
    )


def _first_of(names: Sequence[str], scores: Scores) -> Score | None:
    for name in names:
        if name in scores and not scores[name].is_column:
            return scores[name]
    return None


def _predictions(pca: Score, kdm: Score, members: dict[str, Mask]) -> pd.DataFrame:
    """One row for each person."""
    group_codes = np.select(list(members.values()), range(len(members)), default=-1)
    columns = {
        "Group": pd.Categorical.from_codes(group_codes, list(members)),
        "Age": pca.cohort.age,
        "BAS": pca.outputs["BAS"],
        "BA": pca.outputs["BA"],
        "BAc": pca.values,
        "BA_E": kdm.outputs["BA_E"],
        "BA_EC": kdm.values,
        "Accel_BAc": pca.measure,
        "Accel_BA_EC": kdm.measure,
    }
    return pd.DataFrame(columns, copy=False)


def _statistics(predictions: pd.DataFrame, members: dict[str, Mask]) -> pd.DataFrame:
    """Each biological age against age, in each group."""
    rows = []
    for group, in_group in members.items():
        age = predictions["Age"].to_numpy()[in_group]
        for column in BIOLOGICAL_AGES:
            values = predictions[column].to_numpy()[in_group]
            if np.count_nonzero(np.isfinite(values)) < FEWEST_PAIRS:
                continue
            found = against_age(values, age)
            rows.append((group, column, found["r_squared"], found["pearson"], found["rmse"], found["mae"], found["n"]))
    return pd.DataFrame(rows, columns=["Group", "Metric_Type", "R2", "Pearson_r", "RMSE", "MAE", "N"])


def _loadings(pca: Score) -> pd.DataFrame:
    """Each marker's weight in the first principal component and its loading, in each group."""
    rows = []
    for group, fit in pca.model.fits_.items():
        for marker, weight, loading in zip(pca.sample.names, fit.weights, fit.loadings, strict=True):
            rows.append((group_name(pca, group), marker, weight, loading))
    return pd.DataFrame(rows, columns=["Group", "variable", "PC1_Weight", "PC1_Loading"])
