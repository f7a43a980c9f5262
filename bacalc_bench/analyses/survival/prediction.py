"""How well a capped score predicts the event: what it adds to the covariates' discrimination, and its calibration."""

import numpy as np

from bacalc_bench.analyses.survival.models import DEATHS_FOR_DECILES, Baseline, Rows, Validation
from bacalc_bench.outcomes.adjusted import SCORE
from bacalc_bench.outcomes.capping import Limits
from bacalc_bench.outcomes.discrimination import Estimate, auc
from bacalc_bench.outcomes.incidence import aalen_johansen, predicted_risk
from bacalc_bench.outcomes.kaplan_meier import survival_at
from bacalc_bench.outcomes.people import People
from bacalc_bench.support.arrays import Floats, fold_numbers, quantile_classes
from bacalc_bench.support.errors import InputError


def concordance_rows(validation: Validation) -> Rows:
    """Harrell's C of the adjusted model, its gain over the covariates alone, and both with the plain score."""
    people = validation.people
    without_score = validation.baseline.concordance
    with_score = validation.score.capped.concordance
    gain = with_score - without_score
    return [
        {
            "n": len(people.age),
            **with_score.columns("c_index", people.design),
            "c_covariates": without_score.value,
            **gain.columns("gain", people.design, validation.measure.widen),
            "capped": validation.score.people_capped,
            **_plain_concordance_columns(validation),
        }
    ]


def _plain_concordance_columns(validation: Validation) -> dict[str, float]:
    """C and its gain without capping, and so without the people whose score is infinite.

    They are NaN where extreme scores defeat the model, as the table of hazard ratios then says.
    """
    plain = validation.score.plain
    baseline = validation.baseline
    if plain.people is not baseline.people:
        baseline = Baseline(plain.people, baseline.horizon)
    try:
        with_score = plain.concordance
        gain = with_score - baseline.concordance
    except InputError:
        with_score = Estimate(np.nan, influence=np.zeros(len(plain.values)))
        gain = with_score
    design = plain.people.design
    return with_score.columns("c_index_plain", design) | gain.columns("gain_plain", design, validation.measure.widen)


def auc_rows(validation: Validation) -> Rows:
    """The adjusted model's AUC at half the horizon and at the horizon, and its gain over the covariates alone."""
    people = validation.people
    baseline = validation.baseline
    predictor = validation.score.capped.linear_predictor
    rows: Rows = []
    for horizon, without_score in zip(baseline.auc_horizons, baseline.aucs, strict=True):
        with_score = auc(predictor, people.months, people.event, horizon, people.weights, people.any_competing)
        gain = with_score - without_score
        rows.append(
            {
                "years": horizon / 12,
                **with_score.columns("auc", people.design),
                "auc_covariates": without_score.value,
                **gain.columns("gain", people.design, validation.measure.widen),
            }
        )
    return rows


def calibration_rows(validation: Validation) -> Rows:
    """Predicted against observed risk at the horizon, by decile of predicted risk, or by quartile if few died."""
    people = validation.people
    horizon = validation.baseline.horizon
    predicted = _cross_fitted_risk(validation, horizon)
    class_count = 10 if people.event.sum() >= 2 * DEATHS_FOR_DECILES else 4
    classes = quantile_classes(predicted, class_count, people.weights)
    rows: Rows = []
    for label in np.flatnonzero(np.bincount(classes)):
        members = np.flatnonzero(classes == label)
        group = people.take(members)
        rows.append(
            {
                "years": horizon / 12,
                "class": int(label) + 1,
                "n": len(members),
                "predicted": np.average(predicted[members], weights=group.weights),
                **_observed_risk_columns(group, horizon),
            }
        )
    return rows


def _cross_fitted_risk(validation: Validation, horizon: float) -> Floats:
    """Each person's risk of the event by the horizon, from the limits and models of the other half of the people."""
    people = validation.people
    values = validation.measure.values
    halves = fold_numbers(len(people.age), folds=2, seed=validation.seed)
    predicted = np.empty(len(people.age))
    for half in (0, 1):
        held_out = np.flatnonzero(halves == half)
        training = np.flatnonzero(halves != half)
        capped = Limits.of(values[training], people.age[training]).apply(values, people.age).values
        terms = {name: column[held_out] for name, column in {SCORE: capped, **people.covariates}.items()}
        predicted[held_out] = predicted_risk({SCORE: capped[training]}, people.take(training), terms, horizon)
    return predicted


def _observed_risk_columns(group: People, horizon: float) -> dict[str, float]:
    """One minus Kaplan-Meier survival or, where events compete, Aalen and Johansen's risk.

    It is unknown if the last of the group were censored before the horizon.
    """
    last = group.months == group.months.max()
    if group.months.max() < horizon and not (group.event + group.any_competing)[last].all():
        return {"observed": np.nan, "observed_low": np.nan, "observed_high": np.nan}
    if group.competing:
        risk = aalen_johansen(group, at=np.array([horizon])).iloc[0]
        return {"observed": risk["risk"], "observed_low": risk["risk_low"], "observed_high": risk["risk_high"]}
    survival = survival_at(group.months, group.event, horizon, group.design)
    return {"observed": 1 - survival.estimate, "observed_low": 1 - survival.high, "observed_high": 1 - survival.low}
