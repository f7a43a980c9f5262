"""Comparing every pair of scores on the same people."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.analyses.head_to_head.entrants import choose_entrants
from bacalc_bench.analyses.head_to_head.models import Contender, Together, fit_alone, fit_together
from bacalc_bench.analyses.in_sample import count_in_sample
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.roles import Roles
from bacalc_bench.outcomes.adjusted import NO_EFFECT, covariate_predictor, normal_p
from bacalc_bench.outcomes.comparing import correlations_beyond, holm, wald_p
from bacalc_bench.outcomes.design import standard_error
from bacalc_bench.outcomes.discrimination import concordance
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.arrays import Z95, Mask
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.parallel import run_tasks

# Two scores that correlate this closely, beyond the covariates, differ by little more than rounding.
SAME_SCORE = 0.9999
# The models that are fitted at one time hold no more people than this, so that memory does not grow with the cores.
PEOPLE_AT_ONCE = 2_000_000


class Comparison(NamedTuple):
    """The tables of a head-to-head, the `rows` of the people in them, and notes on who and what was left out.

    `scores` has a row for each score, best first; `pairs` one for each pair, the better score first; and `given` two
    for each pair, one for each score's hazard ratio given the other.
    """

    scores: pd.DataFrame
    pairs: pd.DataFrame
    given: pd.DataFrame
    rows: Mask
    notes: list[str]


@dataclass(frozen=True)
class HeadToHeadResult:
    """The tables are those of `Comparison`. `methods` are the study's, in the order that gives each its colour.

    `in_sample` has, for each published clock that was fitted on some of these people, their number.
    """

    scores: pd.DataFrame
    pairs: pd.DataFrame
    given: pd.DataFrame
    in_sample: dict[str, int]
    notes: list[str]
    methods: Scores
    adjustment: str
    event: str
    roles: Roles


def compare_scores(cohort: Cohort, scores: Scores) -> HeadToHeadResult:
    """Compare a study's scores, and mark the published clocks that were fitted on its people."""
    if cohort.follow_up is None:
        raise InputError("it needs follow-up. Give --time, --time-unit and --event.")
    people = People.of(cohort)
    found = head_to_head(scores.measures, people, {name: display_name(score) for name, score in scores.items()})
    in_sample = count_in_sample(cohort, scores, dict.fromkeys(found.scores["method"], found.rows))
    marked = list(in_sample)
    return HeadToHeadResult(
        scores=found.scores.assign(in_sample=found.scores["method"].isin(marked)),
        pairs=found.pairs.assign(in_sample=found.pairs[["first", "second"]].isin(marked).any(axis=1)),
        given=found.given.assign(in_sample=found.given[["method", "given"]].isin(marked).any(axis=1)),
        in_sample=in_sample,
        notes=[*scores.validation_notes, *found.notes],
        methods=scores,
        adjustment=people.adjustment,
        event=people.event_name,
        roles=cohort.roles,
    )


def head_to_head(
    measures: Mapping[str, Measure], everyone: People, shown_as: Mapping[str, str] | None = None
) -> Comparison:
    """Fit each score and each pair among the people who have every score. `shown_as` has the names that notes use."""
    if shown_as is None:
        shown_as = {name: name for name in measures}
    entrants = choose_entrants(measures, everyone, shown_as)
    # Sorting by time once makes the sort within each model cheap.
    chosen = np.flatnonzero(entrants.rows)
    chosen = chosen[np.argsort(everyone.months[chosen], kind="stable")]
    people = everyone.take(chosen)
    people = replace(people, covariates=people.varying_covariates())

    threads = max(2, PEOPLE_AT_ONCE // len(chosen))
    named = [(name, replace(measures[name], values=measures[name].values[chosen])) for name in entrants.names]
    fitted = run_tasks("Head to head, each score", partial(fit_alone, people, shown_as), named, threads)
    failures = [message for message in fitted if isinstance(message, str)]
    contenders = [contender for contender in fitted if isinstance(contender, Contender)]
    if len(contenders) < 2:
        raise InputError(f"fewer than two scores can be fitted. {' '.join(failures)}")
    contenders.sort(key=lambda contender: -round(contender.concordance.value, 12))

    pairs = _pairs(contenders, people)
    distinct = [(pair.first, pair.second) for pair in pairs if not pair.is_one_score]
    fits = run_tasks("Head to head, each pair", partial(fit_together, people), distinct, threads)
    return Comparison(
        scores=_score_table(contenders, people),
        pairs=_pair_table(pairs, people),
        given=_given_table(distinct, fits, people),
        rows=entrants.rows,
        notes=[*entrants.notes, *failures],
    )


class _Pair(NamedTuple):
    """Two scores, the better first, and the correlation of their residuals from age."""

    first: Contender
    second: Contender
    correlation: float
    is_one_score: bool


def _pairs(contenders: list[Contender], people: People) -> list[_Pair]:
    capped = [contender.capped.values for contender in contenders]
    beyond_age = correlations_beyond(capped, [people.age], people.weights)
    beyond_covariates = correlations_beyond(capped, list(people.covariates.values()), people.weights)
    is_one_score = np.abs(beyond_covariates) > SAME_SCORE
    return [
        _Pair(contenders[first], contenders[second], beyond_age[first, second], bool(is_one_score[first, second]))
        for first, second in combinations(range(len(contenders)), 2)
    ]


def _counts(people: People) -> dict[str, int]:
    return {"n": len(people.age), "deaths": int(people.event.sum())}


def _score_table(contenders: list[Contender], people: People) -> pd.DataFrame:
    without_score = concordance(covariate_predictor(people), people.months, people.event, people.weights)
    rows = []
    for rank, contender in enumerate(contenders, start=1):
        (effect,) = contender.alone.effects
        gain = contender.concordance - without_score
        row = {
            "rank": rank,
            "method": contender.name,
            **_counts(people),
            **contender.concordance.columns("c_index", people.design),
            "c_covariates": without_score.value,
            **gain.columns("gain", people.design, contender.measure.widen),
            **effect.columns(prefix="capped_"),
            "capped": contender.people_capped,
        }
        rows.append(row)
    return pd.DataFrame(rows).assign(weighted=people.weighted)


def _pair_table(pairs: list[_Pair], people: People) -> pd.DataFrame:
    counts = _counts(people)
    rows = []
    for pair in pairs:
        difference = pair.first.concordance - pair.second.concordance
        widen = max(pair.first.measure.widen, pair.second.measure.widen)
        error = np.nan if pair.is_one_score else widen * standard_error(difference.influence, people.design)
        row = {
            "first": pair.first.name,
            "second": pair.second.name,
            **counts,
            "c_first": pair.first.concordance.value,
            "c_second": pair.second.concordance.value,
            "difference": difference.value,
            "difference_low": difference.value - Z95 * error,
            "difference_high": difference.value + Z95 * error,
            "se": error,
            "p": normal_p(difference.value, error),
            "residual_correlation": pair.correlation,
            "same_score": pair.is_one_score,
        }
        rows.append(row)
    table = pd.DataFrame(rows)
    p_values = wald_p(table["difference"].to_numpy(), table["se"].to_numpy(), people.design)
    table.insert(table.columns.get_loc("p") + 1, "p_holm", holm(p_values))
    return table.assign(weighted=people.weighted)


def _given_table(pairs: list[tuple[Contender, Contender]], fits: list[Together], people: People) -> pd.DataFrame:
    counts = _counts(people)
    rows = []
    model_errors = []
    for pair, fit in zip(pairs, fits, strict=True):
        for own, other in ((0, 1), (1, 0)):
            plain = fit.plain.effects[own] if fit.plain else NO_EFFECT
            capped = fit.capped.effects[own] if fit.capped else NO_EFFECT
            model_errors.append(fit.capped.model_errors[own] if fit.capped else np.nan)
            names = {"method": pair[own].name, "given": pair[other].name}
            rows.append({**names, **counts, **plain.columns(), **capped.columns(prefix="capped_"), "note": fit.note})
    if not rows:
        return pd.DataFrame(columns=["method", "given"])
    table = pd.DataFrame(rows)
    coefficients = table["capped_coefficient"].to_numpy()
    # Where a few events carry much of a survey's weight, design-based errors often come out too small, and noise would
    # add something too often. So a score must pass the test on the model's own errors too.
    by_design = wald_p(coefficients, table["capped_se"].to_numpy(), people.design)
    by_model = wald_p(coefficients, np.array(model_errors))
    table.insert(table.columns.get_loc("note"), "p_holm", holm(np.maximum(by_design, by_model)))
    return table.assign(weighted=people.weighted)
