"""Ranking the methods out of sample. Imputer, method, limits and Cox model all come from the training part."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.analyses.in_sample import count_in_sample
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.folds import Folds
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.method import Method
from bacalc_bench.outcomes.adjusted import SCORE, adjusted_cox
from bacalc_bench.outcomes.capping import Limits
from bacalc_bench.outcomes.comparing import holm, wald_p
from bacalc_bench.outcomes.cox import CoxFit
from bacalc_bench.outcomes.design import Design, standard_error
from bacalc_bench.outcomes.discrimination import Estimate, concordance
from bacalc_bench.outcomes.people import People
from bacalc_bench.report.names import display_name
from bacalc_bench.scoring.fitting import Matrices, Samples, fit_and_score
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import BacalcError, InputError
from bacalc_bench.support.progress import track


@dataclass(frozen=True)
class LeaderboardResult:
    """`table` has a row for each scheme of splitting and each method, best first.

    `in_sample` has, for each scheme, the published clocks that were fitted on its judged people, and on how many.
    `backwards` has, for each scheme, the methods whose lower scores went with the event in every training part.
    """

    table: pd.DataFrame
    notes: list[str]
    methods: Scores
    adjustment: str
    roles: Roles
    event: str
    in_sample: dict[str, dict[str, int]]
    backwards: dict[str, set[str]]


class Split(NamedTuple):
    training: Mask
    judged: Mask


class Contestant(NamedTuple):
    """An unfitted method, everyone's markers, and the rows that it may be trained on."""

    model: Method
    sample: Sample
    trainable: Mask


class Risks(NamedTuple):
    """Each judged person's log hazard: by the covariates alone, and with each method's capped score.

    `capped` marks, for each method, the judged people whose score lay beyond the limits of their training part.
    `backwards` are the methods whose score had a negative coefficient in every training part.
    """

    without_score: Floats
    by_method: dict[str, Floats]
    capped: dict[str, Mask]
    failures: dict[str, str]
    backwards: set[str]


def rank_methods(cohort: Cohort, scores: Scores, folds: Folds, period: tuple[str, float] | None) -> LeaderboardResult:
    if cohort.follow_up is None or cohort.training is not None:
        raise InputError("the leaderboard needs follow-up, and makes its own training parts, so it takes no --train.")
    people = People.of(cohort)
    contestants = {}
    for name, score in scores.items():
        model = score.setup.model
        contestants[name] = Contestant(model, model.read(cohort.people, training=True), score.setup.trainable(cohort))
    out_of_fold = {name: measure.widen for name, measure in scores.measures.items()}
    rows = []
    notes = []
    in_sample = {}
    backwards = {}
    for scheme, splits in _schemes(cohort, folds, period).items():
        risks = _risks_out_of_sample(contestants, people, splits, f"Leaderboard, {scheme}")
        notes += [
            f"{display_name(scores[name])} is not ranked in the {scheme}: {reason}"
            for name, reason in risks.failures.items()
        ]
        # All methods are judged on the people whom all of them score.
        judged = people.followed(risks.without_score, *risks.by_method.values())
        in_sample[scheme] = count_in_sample(cohort, scores, dict.fromkeys(risks.by_method, judged))
        backwards[scheme] = risks.backwards
        # With one split, nobody who is judged has also been trained on.
        widen = out_of_fold if len(splits) > 1 else {}
        for row in _ranking(risks, people, judged, widen):
            is_in_sample = row["method"] in in_sample[scheme]
            rows.append({"scheme": scheme, **row, "in_sample": is_in_sample, "weighted": people.weighted})
    return LeaderboardResult(
        table=pd.DataFrame(rows),
        notes=notes,
        methods=scores,
        adjustment=people.adjustment,
        roles=cohort.roles,
        event=people.event_name,
        in_sample=in_sample,
        backwards=backwards,
    )


def _schemes(cohort: Cohort, folds: Folds, period: tuple[str, float] | None) -> dict[str, list[Split]]:
    fold_of_row = folds.deal(cohort)
    by_fold = [Split(training=fold_of_row != fold, judged=fold_of_row == fold) for fold in range(folds.count)]
    schemes = {f"{folds.count}-fold cross-validation": by_fold}
    if period:
        column, cut = period
        when = cohort.variable(column).numbers
        schemes[f"{column} before {cut:g} against {cut:g} on"] = [Split(training=when < cut, judged=when >= cut)]
    return schemes


def _risks_out_of_sample(contestants: dict[str, Contestant], people: People, splits: list[Split], task: str) -> Risks:
    unknown = np.full(len(people.age), np.nan)
    risks = Risks(
        without_score=unknown.copy(),
        by_method={name: unknown.copy() for name in contestants},
        capped={name: np.zeros(len(unknown), bool) for name in contestants},
        failures={},
        backwards=set(contestants),
    )
    for split in track(splits, task, len(splits)):
        matrices = Matrices()
        measures = {}
        for name in list(risks.by_method):
            try:
                measures[name] = train_and_score(contestants[name], split, matrices)
            except BacalcError as error:
                risks.failures[name] = str(error)
                del risks.by_method[name]
        fitted_on = split.training & people.scored(*measures.values())
        if not people.event[fitted_on].any():
            raise InputError("in a training part, nobody with the event has every score. Rank fewer scores at a time.")
        without_score = _cox_model({}, people, fitted_on)
        risks.without_score[split.judged] = without_score.linear_predictor(people.covariates)[split.judged]
        for name, values in measures.items():
            try:
                capped = Limits.of(values[fitted_on], people.age[fitted_on]).apply(values, people.age)
                fit = _cox_model({SCORE: capped.values}, people, fitted_on)
            except InputError as error:
                risks.failures[name] = str(error)
                del risks.by_method[name]
            else:
                log_hazard = fit.linear_predictor({SCORE: capped.values, **people.covariates})
                risks.by_method[name][split.judged] = log_hazard[split.judged]
                risks.capped[name][split.judged] = capped.changed[split.judged]
                if fit.by_name[SCORE] >= 0:
                    risks.backwards.discard(name)
    return risks


def train_and_score(contestant: Contestant, split: Split, matrices: Matrices) -> Floats:
    """The measure of everyone in the split, by a fit on its training part."""
    trained_on = split.training & contestant.trainable
    part = contestant.sample.take(trained_on)
    fitted = fit_and_score(contestant.model, Samples(part, part), matrices)
    values = np.full(len(contestant.sample), np.nan)
    values[trained_on] = fitted.measure
    for rows in (split.judged, split.training & ~trained_on):
        if rows.any():
            unseen = contestant.sample.take(rows)
            values[rows] = fitted.model.measure(fitted.model.score_sample(unseen), unseen)
    return values


def _cox_model(score: dict[str, Floats], people: People, fitted_on: Mask) -> CoxFit:
    """A Cox model of the score, if there is one, and the covariates."""
    return adjusted_cox({name: values[fitted_on] for name, values in score.items()}, people.take(fitted_on))


def _ranking(risks: Risks, everyone: People, rows: Mask, widen: Mapping[str, float]) -> list[dict[str, object]]:
    """A row for each method, best first, by its C among the people of `rows`. `widen` is as in `Measure`."""
    people = everyone.take(rows)
    without_score = concordance(risks.without_score[rows], people.months, people.event, people.weights)
    c_indices = {
        name: concordance(risk[rows], people.months, people.event, people.weights)
        for name, risk in risks.by_method.items()
    }
    best_first = sorted(c_indices, key=lambda name: -c_indices[name].value)
    p_values = _tests_against_leader({name: c_indices[name] for name in best_first}, people.design, widen)
    return [
        {
            "rank": rank,
            "method": name,
            "n": len(people.age),
            "deaths": int(people.event.sum()),
            **(c_indices[name] - without_score).columns("gain", people.design),
            **(c_indices[name] - c_indices[best_first[0]]).columns("behind_leader", people.design),
            "p_holm": p_values.get(name, np.nan),
            **c_indices[name].columns("c_index", people.design),
            "c_covariates": without_score.value,
            "capped": int(np.count_nonzero(risks.capped[name][rows])),
        }
        for rank, name in enumerate(best_first, start=1)
    ]


def _tests_against_leader(
    best_first: Mapping[str, Estimate], design: Design | None, widen: Mapping[str, float]
) -> dict[str, float]:
    """Each other method's corrected p-value, by the rule of the head-to-head.

    The correction is over all pairs, because any of them could have come to hold the leader.
    """
    pairs = list(combinations(best_first, 2))
    if not pairs:
        return {}
    differences = np.empty(len(pairs))
    errors = np.empty(len(pairs))
    for place, (first, second) in enumerate(pairs):
        difference = best_first[first] - best_first[second]
        differences[place] = difference.value
        errors[place] = standard_error(difference.influence, design) * max(widen.get(first, 1), widen.get(second, 1))
    corrected = holm(wald_p(differences, errors, design))
    leader = next(iter(best_first))
    return {second: p for (first, second), p in zip(pairs, corrected, strict=True) if first == leader}
