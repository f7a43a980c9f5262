"""The curves of each additive clock, and how far each marker moves the cohort's scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bacalc_bench.methods.gam_age.clock import GAMAge
from bacalc_bench.scoring.scores import Score, Scores


@dataclass(frozen=True)
class ClockCurves:
    """One clock. `curves` are its `marker_curves`, and `markers` has a row for each, the weightiest first."""

    score: Score
    curves: pd.DataFrame
    markers: pd.DataFrame
    straight: bool
    trained_on: int


def read_clocks(scores: Scores) -> list[ClockCurves]:
    clocks = []
    for score in scores.values():
        if isinstance(score.model, GAMAge) and np.isfinite(score.values).any():
            clocks.append(_read(score, score.model))
    return clocks


def _read(score: Score, model: GAMAge) -> ClockCurves:
    curves = model.marker_curves()
    curves.insert(0, "method", score.name)
    years = model.years_of_sample(score.sample)
    freedom = [[curve.degrees_of_freedom for curve in fit.curves] for fit in model.fits_.values()]
    fifth, ninety_fifth = years.quantile([0.05, 0.95]).to_numpy()
    columns = {
        "method": score.name,
        "marker": years.columns,
        "n": years.count().to_numpy(),
        "sd": years.std(ddof=0).to_numpy(),
        "percentile_5": fifth,
        "percentile_95": ninety_fifth,
        "df": np.mean(freedom, axis=0),
    }
    markers = pd.DataFrame(columns).sort_values("sd", ascending=False, ignore_index=True)
    trained_on = int(model.row_rules.trainable(score.training).sum())
    return ClockCurves(score, curves, markers, straight=model.curves == "straight", trained_on=trained_on)
