"""Comparing each method with itself less one marker, always on the same people."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.analyses.in_sample import count_in_sample
from bacalc_bench.analyses.sensitivity.variants import Variant, variants_of
from bacalc_bench.analyses.survival.models import ScoreModel
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.roles import Roles
from bacalc_bench.outcomes.adjusted import Effect
from bacalc_bench.outcomes.capping import cap_extremes
from bacalc_bench.outcomes.comparing import correlations_beyond
from bacalc_bench.outcomes.discrimination import Estimate
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People
from bacalc_bench.report.identical import SharedRow, shared_rows_in
from bacalc_bench.report.names import display_name
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.arrays import Floats, Integers, Mask, quantile_classes
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.parallel import run_tasks

# What stands for the marker in the row of the whole method.
NOTHING = "(none)"

Row = dict[str, object]


@dataclass(frozen=True)
class SensitivityResult:
    """`table` has a row for each whole method, and then one for each marker that is left out of it.

    The columns on the outcome are absent without follow-up. `failures` say why a score has no rows, `held_fixed` are
    the methods that were not refitted, and `in_sample` counts the people whom such a clock was fitted on. `methods`
    are all the study's, which settles their colours.
    """

    table: pd.DataFrame
    failures: dict[str, str]
    held_fixed: list[str]
    in_sample: dict[str, int]
    notes: list[str]
    methods: Scores
    adjustment: str
    event: str
    roles: Roles

    @property
    def has_outcome(self) -> bool:
        return "c_index" in self.table

    @property
    def by_method(self) -> dict[str, pd.DataFrame]:
        return dict(list(self.table.groupby("method", sort=False)))

    @property
    def rows(self) -> list[SharedRow]:
        """The methods, of which those with identical scores and results share a row."""
        return shared_rows_in(self.table, self.methods)


def leave_out_each_marker(cohort: Cohort, scores: Scores) -> SensitivityResult:
    people = People.of(cohort)
    rows: list[Row] = []
    failures = {}
    followed = {}
    for name, score in scores.items():
        try:
            variants = [Variant(NOTHING, score.values, score.validation.measure), *variants_of(score)]
            movements = _movements(variants, people)
        except InputError as error:
            failures[name] = str(error)
            continue
        outcomes: list[Row] = [{}] * len(variants)
        if cohort.follow_up is not None and score.validation.measure is not None:
            followed[name] = people.scored(*(variant.measure.values for variant in variants if variant.measure))
            outcomes = _outcomes(score, variants, people, followed[name])
        for variant, movement, outcome in zip(variants, movements, outcomes, strict=True):
            label = {"method": name, "left_out": variant.left_out, "unit": score.unit}
            rows.append({**label, **movement, "note": variant.note, **outcome, "weighted": people.weighted})
    table = pd.DataFrame(rows)
    if rows:
        table["note"] = table.pop("note")
    return SensitivityResult(
        table=table,
        failures=failures,
        held_fixed=[name for name, score in scores.items() if name not in failures and not score.model.trained],
        in_sample=count_in_sample(cohort, scores, followed),
        notes=scores.validation_notes if cohort.follow_up else [],
        methods=scores,
        adjustment=people.adjustment,
        event=people.event_name,
        roles=cohort.roles,
    )


def _movements(variants: list[Variant], everyone: People) -> list[Row]:
    """How far each variant's scores lie from those of the first, among the people who have them all."""
    rows = np.isfinite(everyone.age)
    if everyone.weights is not None:
        rows &= everyone.weights > 0
    for variant in variants:
        if variant.values is not None:
            rows &= np.isfinite(variant.values)
    if np.count_nonzero(rows) < 3:
        raise InputError("fewer than 3 people have a score whichever marker is left out.")
    people = everyone.take(rows)
    assert variants[0].values is not None
    whole = variants[0].values[rows]
    quartiles = _quartiles(whole, people)
    unknown: Row = {"n": len(whole), "mean_absolute_change": np.nan, "correlation": np.nan, "changed_quartile": np.nan}
    movements = [unknown]
    for variant in variants[1:]:
        movement = dict(unknown)
        if variant.values is not None:
            values = variant.values[rows]
            movement |= {
                "mean_absolute_change": np.average(np.abs(values - whole), weights=people.weights),
                "correlation": correlations_beyond([whole, values], [people.age], people.weights)[0, 1],
                "changed_quartile": np.average(_quartiles(values, people) != quartiles, weights=people.weights),
            }
        movements.append(movement)
    return movements


def _quartiles(values: Floats, people: People) -> Integers:
    return quantile_classes(people.residual_from_age(values), 4, people.weights)


class _Model(NamedTuple):
    """What is kept of the adjusted Cox model of one capped score."""

    effect: Effect
    concordance: Estimate
    people_capped: int


def _outcomes(score: Score, variants: list[Variant], everyone: People, rows: Mask) -> list[Row]:
    """Each variant's hazard ratio, and its C against that of the first."""
    people = everyone.take(rows)
    counts = {"followed": len(people.age), "deaths": int(people.event.sum())}
    if not people.event.any():
        return [{**counts, "note": "Nobody with this score has the event."}] * len(variants)
    measures = [variant.measure for variant in variants]
    models = run_tasks(
        f"Relating each variant of {display_name(score)} to the outcome", partial(_fit, people, rows), measures
    )
    whole = models[0]
    outcomes = []
    for model, measure in zip(models, measures, strict=True):
        outcome: Row = dict(counts)
        if isinstance(model, str):
            outcome["note"] = model
        elif model is not None and measure is not None:
            outcome |= {**model.effect.columns(), "capped": model.people_capped, "c_index": model.concordance.value}
            if model is not whole and isinstance(whole, _Model):
                outcome |= (model.concordance - whole.concordance).columns("c_change", people.design, measure.widen)
        outcomes.append(outcome)
    return outcomes


def _fit(people: People, rows: Mask, measure: Measure | None) -> _Model | str | None:
    """The model of a measure, or why it cannot be fitted."""
    if measure is None:
        return None
    capped = cap_extremes(measure.values[rows], people.age)
    model = ScoreModel(capped.values, people)
    try:
        return _Model(Effect.of(model.fit, measure, model.spread), model.concordance, capped.people_capped)
    except InputError as error:
        return str(error)
