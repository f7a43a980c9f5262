"""The tables of hazard ratios: per year and per SD of a score, within subgroups, and by quartile and decile."""

import numpy as np

from bacalc_bench.analyses.survival.models import DEATHS_FOR_DECILES, Rows, ScoreModel, Validation, Versions
from bacalc_bench.outcomes.adjusted import NO_EFFECT, Effect, Spread, adjusted_cox, ratio_columns
from bacalc_bench.outcomes.cox import CoxFit
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.support.arrays import Integers, quantile_classes
from bacalc_bench.support.errors import InputError

# The row of the table of hazard ratios on which verdicts rest: adjusted, and of the capped score.
CAPPED = "capped"


def overall_rows(validation: Validation) -> Rows:
    """The plain score's hazard ratio alone and with the covariates, and then the capped score's with them."""
    score = validation.score
    try:
        unadjusted = _model_row("unadjusted", score.plain.unadjusted_fit(), score.plain.spread, validation.measure)
    except InputError as error:
        unadjusted = _failed_row("unadjusted", score.plain, error)
    return [unadjusted, *_adjusted_rows(score, validation.measure)]


def cause_specific_rows(validation: Validation) -> Rows:
    """The adjusted hazard ratios of each event, with the others censored, if some compete."""
    if not validation.people.competing:
        return []
    rows: Rows = []
    for people in validation.people.for_each_event():
        score = validation.score
        if people.event_name != validation.people.event_name:
            score = Versions.of(validation.measure.values, people, validation.limits)
        try:
            of_event = _adjusted_rows(score, validation.measure)
        except InputError as error:
            of_event = [_failed_row(CAPPED, score.capped, error)]
        rows += [{"event": people.event_name, **row} for row in of_event]
    return rows


def _adjusted_rows(score: Versions, measure: Measure) -> Rows:
    """The rows of the plain and the capped score. Extreme values may defeat the first model, but not the second."""
    capped = _model_row(CAPPED, score.capped.fit, score.capped.spread, measure) | {"capped": score.people_capped}
    if score.plain is score.capped:
        return [capped | {"model": "adjusted"}, capped]
    try:
        return [_model_row("adjusted", score.plain.fit, score.plain.spread, measure), capped]
    except InputError as error:
        return [_failed_row("adjusted", score.plain, error), capped]


def _model_row(model: str, fit: CoxFit, spread: Spread, measure: Measure) -> dict[str, object]:
    return {
        "model": model,
        "n": fit.people,
        "deaths": fit.events,
        **Effect.of(fit, measure, spread).columns(),
        "sd": spread.sd,
        "p_proportional": fit.proportional_hazards_p(),
        "capped": 0,
    }


def _failed_row(model: str, score: ScoreModel, error: InputError) -> dict[str, object]:
    return {"model": model, **_count_columns(score), **NO_EFFECT.columns(), "capped": 0, "note": str(error)}


def _count_columns(score: ScoreModel) -> dict[str, int]:
    return {"n": len(score.values), "deaths": int(score.people.event.sum())}


def subgroup_rows(validation: Validation) -> Rows:
    """The plain and capped adjusted hazard ratios in each subgroup that has members, or a note on why there are none.

    The limits and the SDs are everyone's.
    """
    everyone = validation.score
    measure = validation.measure
    rows: Rows = []
    for name, people in validation.baseline.subgroups.items():
        members = validation.people.subgroups[name]
        score = Versions.of(measure.values[members], people, validation.limits)
        plain = NO_EFFECT
        capped = NO_EFFECT
        note = {}
        try:
            capped = Effect.of(score.capped.fit, measure, everyone.capped.spread)
            plain = Effect.of(score.plain.fit, measure, everyone.plain.spread)
        except InputError as error:
            note["note"] = str(error)
        row = {
            "subgroup": name,
            **_count_columns(score.plain),
            **plain.columns(),
            **capped.columns(prefix="capped_"),
            "capped": score.people_capped,
            **note,
        }
        rows.append(row)
    return rows


def quartile_rows(validation: Validation) -> Rows:
    """Each quartile's adjusted hazard ratio against the lowest."""
    return _class_rows(validation, validation.quartiles, reference=0)


def decile_rows(validation: Validation) -> Rows:
    """Each decile's adjusted hazard ratio against the fifth, if there are enough deaths."""
    if validation.people.event.sum() < DEATHS_FOR_DECILES:
        return []
    deciles = quantile_classes(validation.residual, 10, validation.people.weights)
    return _class_rows(validation, deciles, reference=4)


def _class_rows(validation: Validation, classes: Integers, reference: int) -> Rows:
    """Each class's adjusted hazard ratio against the reference class. Classes count from 0, and are shown from 1."""
    people = validation.people
    sizes = np.bincount(classes)
    labels = np.flatnonzero(sizes)
    deaths = np.bincount(classes, people.event, minlength=reference + 1)
    if len(labels) < 2 or deaths[reference] == 0:
        raise InputError("the reference class has no events, or everyone is in one class.")

    # A class without deaths has a hazard ratio of 0 in the limit, where its people no longer count.
    in_model = deaths[classes] > 0
    classes_in_model = classes[in_model]
    compared = [label for label in labels if label != reference and deaths[label] > 0]
    indicators = {f"class {label + 1}": classes_in_model == label for label in compared}
    fit = adjusted_cox(indicators, people.take(in_model))
    errors = fit.errors * validation.measure.widen

    age_sums = np.bincount(classes, people.age)
    rows: Rows = []
    for label in labels:
        if label in compared:
            position = compared.index(label)
            ratio = ratio_columns("hr", fit.coefficients[position], errors[position])
        elif label == reference:
            ratio = ratio_columns("hr", coefficient=0.0, error=np.nan)
        else:
            ratio = ratio_columns("hr", coefficient=np.nan, error=np.nan)
        rows.append(
            {
                "class": int(label) + 1,
                "n": int(sizes[label]),
                "deaths": int(deaths[label]),
                "mean_age": age_sums[label] / sizes[label],
                **ratio,
                "aic": fit.aic,
            }
        )
    return rows
