"""Drawing completed cohorts, refitting on each, and pooling the hazard ratios by Rubin's rules."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.impute.chained import draw_imputation
from bacalc_bench.data.impute.imputation import lacks_too_many
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.method import Method
from bacalc_bench.outcomes.adjusted import SCORE, Spread, adjusted_cox
from bacalc_bench.outcomes.capping import cap_extremes
from bacalc_bench.outcomes.kaplan_meier import nelson_aalen
from bacalc_bench.outcomes.people import People
from bacalc_bench.outcomes.pooling import rubin
from bacalc_bench.report.names import display_name
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.parallel import run_tasks

OF_THE_PLAIN_SCORE_ONLY = ("df", "missing_information")


@dataclass(frozen=True)
class PooledResult:
    """`table` has a row for each method but those `left_out`, and for none of the ready-made `columns`.

    Those two lists have display names.
    """

    table: pd.DataFrame
    imputations: int
    left_out: list[str]
    columns: list[str]


class Incomplete(NamedTuple):
    """A fitted method and the people with their gaps. `refit_on` is None if it was trained on other people."""

    model: Method
    sample: Sample
    refit_on: Mask | None


class Estimate(NamedTuple):
    """The adjusted Cox model of one method in one completed cohort."""

    coefficient: float
    variance: float
    sd_of_score: float
    residual_sd: float
    people: int
    degrees_of_freedom: int


class Estimates(NamedTuple):
    """That model for the plain score and for the capped one, and how many people were capped."""

    plain: Estimate
    capped: Estimate
    people_capped: int


def pool_hazard_ratios(cohort: Cohort, scores: Scores, imputations: int, seed: int) -> PooledResult:
    if cohort.follow_up is None or imputations < 2:
        raise InputError("multiple imputation needs follow-up, and at least 2 imputations.")
    people = People.of(cohort)
    refits = cohort.training is None
    methods = []
    left_out = []
    columns = [display_name(score) for score in scores.values() if score.is_column]
    for score in scores.values():
        if score.is_column:
            continue
        # A separate training file may hold these very people, and their deaths.
        needs_folds = score.model.uses_outcome and (refits or score.validation.measure is None)
        if score.model.slow_to_refit or needs_folds:
            left_out.append(display_name(score))
            continue
        sample = score.model.read(cohort.people, training=refits)
        methods.append(Incomplete(score.model, sample, score.setup.trainable(cohort) if refits else None))
    task = partial(_one_imputation, methods, people, _auxiliaries(people), seed)
    by_imputation = run_tasks("Multiple imputation", task, range(imputations))
    rows = []
    for position, method in enumerate(methods):
        estimates = [of_all_methods[position] for of_all_methods in by_imputation]
        rows.append({**_row(method.model, estimates), "weighted": people.weighted})
    return PooledResult(pd.DataFrame(rows), imputations, left_out, columns)


def _row(model: Method, estimates: list[Estimates]) -> dict[str, object]:
    """A method's pooled hazard ratios, plain and then capped."""
    capped = _pooled(model, pd.DataFrame([one.capped for one in estimates]))
    return {
        "method": model.name,
        "n": min(one.plain.people for one in estimates),
        "imputations": len(estimates),
        **_pooled(model, pd.DataFrame([one.plain for one in estimates])),
        **{f"capped_{column}": value for column, value in capped.items() if column not in OF_THE_PLAIN_SCORE_ONLY},
        "capped": round(np.mean([one.people_capped for one in estimates])),
    }


def _pooled(model: Method, estimates: pd.DataFrame) -> dict[str, object]:
    pooled = rubin(
        estimates["coefficient"].to_numpy(), estimates["variance"].to_numpy(), estimates["degrees_of_freedom"].min()
    )
    row: dict[str, object] = {}
    steps = {
        "hr_per_year": 1 if model.in_years else np.nan,
        "hr_per_sd": estimates["sd_of_score"].mean(),
        "hr_per_residual_sd": estimates["residual_sd"].mean(),
    }
    for column, step in steps.items():
        row[column] = np.exp(pooled["estimate"] * step)
        row[f"{column}_low"] = np.exp(pooled["low"] * step)
        row[f"{column}_high"] = np.exp(pooled["high"] * step)
    return row | {key: pooled[key] for key in ("p", "df", "missing_information")}


def _auxiliaries(people: People) -> Floats:
    """The covariates, the event and the Nelson-Aalen hazard, as White and Royston advise.

    Leaving the outcome out of the imputation would pull every hazard ratio towards 1.
    """
    followed = people.followed()
    hazard = np.full(len(followed), np.nan)
    hazard[followed] = nelson_aalen(people.months[followed], people.event[followed], at=people.months[followed])
    return np.column_stack([*people.covariates.values(), people.event, hazard])


def _one_imputation(
    methods: list[Incomplete], people: People, auxiliaries: Floats, seed: int, number: int
) -> list[Estimates]:
    """Methods with one panel and rule get the same completed cohort."""
    completed: dict[tuple[object, ...], Sample] = {}
    estimates = []
    for method in methods:
        model = method.model
        rule = (method.sample.names, model.by, model.max_missing)
        if rule not in completed:
            completed[rule] = _complete(method.sample, model, auxiliaries, np.random.default_rng([seed, number]))
        sample = replace(method.sample, x=completed[rule].x, left_out=completed[rule].left_out)
        if method.refit_on is not None:
            model = replace(model, impute="none").fit_sample(sample.take(method.refit_on))
        estimates.append(_plain_and_capped(model.measure(model.score_prepared(sample), sample), people))
    return estimates


def _complete(sample: Sample, model: Method, auxiliaries: Floats, random: np.random.Generator) -> Sample:
    x = np.array(sample.x, order="F")
    left_out = lacks_too_many(sample, model.max_missing)
    for members in sample.group_masks().values():
        rows = members & ~left_out
        variables = np.hstack([sample.x[rows], auxiliaries[rows]])
        has_empty_column = np.isnan(variables).all(axis=0).any()
        if not has_empty_column:
            x[rows] = draw_imputation(variables, random)[:, : len(sample.names)]
    if not model.trained:
        # The published clock takes a logarithm, and refuses values that nobody has.
        x = np.clip(x, sample.limits[:, 0], sample.limits[:, 1])
    return replace(sample, x=x, left_out=left_out)


def _plain_and_capped(values: Floats, everyone: People) -> Estimates:
    plain = _cox_estimate(values, everyone)
    rows = everyone.scored(values)
    capped = cap_extremes(values[rows], everyone.age[rows])
    if not capped.people_capped:
        return Estimates(plain, plain, people_capped=0)
    return Estimates(plain, _cox_estimate(capped.values, everyone.take(rows)), capped.people_capped)


def _cox_estimate(values: Floats, everyone: People) -> Estimate:
    rows = everyone.followed(values)
    people = everyone.take(rows)
    fit = adjusted_cox({SCORE: values[rows]}, people)
    spread = Spread.of(values[rows], people)
    return Estimate(
        coefficient=fit.coefficients[0],
        variance=fit.covariance[0, 0],
        sd_of_score=spread.sd,
        residual_sd=spread.residual_sd,
        people=fit.people,
        degrees_of_freedom=people.design.degrees_of_freedom if people.design else fit.events - len(fit.names),
    )
