"""Counting people and missing values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import SupportsInt

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.cohorts.built_in import COHORTS
from bacalc_bench.data.markers import split_logarithm
from bacalc_bench.methods.published.method import PublishedClock
from bacalc_bench.methods.published.optional import held_at_mean, sentences_on_held_markers
from bacalc_bench.outcomes.people import People
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.report.section import Section
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.scoring.table import note_counts
from bacalc_bench.support.words import listed


@dataclass(frozen=True)
class PeopleResult:
    """`left_out` counts each method's notes. `missingness` has a row for each marker, and a last one for all.

    `flow` counts people from the file to each analysis, and `flow_as_read` is the same with display names.
    `block_markers` are headers that only resemble the catalogue's markers, and so must be shown as they are.
    """

    changes: list[pd.DataFrame]
    derivations: list[str]
    flow: dict[str, int]
    flow_as_read: dict[str, int]
    left_out: pd.DataFrame
    missingness: pd.DataFrame
    block_markers: set[str]
    notes: list[str]


def count_people(cohort: Cohort, scores: Scores, sections: Sequence[Section]) -> PeopleResult:
    one_for_each_panel: dict[tuple[str, ...], Score] = {}
    for score in scores.values():
        if not score.is_column:
            one_for_each_panel.setdefault(score.sample.names, score)
    panels = list(one_for_each_panel.values())
    notes = [note for score in panels for note in _scored_without_markers(score)]
    notes += [note for score in scores.values() for note in _held_at_means(score)]
    if cohort.follow_up is None and cohort.people.guess("time") and cohort.people.guess("event"):
        notes.append("The data seem to have follow-up. To use it, give --time, --time-unit and --event.")
    in_reading = [*cohort.everyone.changes, *(cohort.training.changes if cohort.training else ())]
    before = _in_study(cohort)
    after = _followed(cohort) | _in_analyses(sections)
    return PeopleResult(
        changes=[
            *in_reading,
            *cohort.screened_covariates.changes,
            *(record for score in scores.values() for record in score.changes),
        ],
        derivations=list(dict.fromkeys(sentence for score in panels for sentence in score.sample.derivations)),
        flow=before | _scored(scores) | after,
        flow_as_read=before | _scored({display_name(score): score for score in scores.values()}) | after,
        left_out=note_counts(scores),
        missingness=_missingness(panels, len(cohort)),
        block_markers={name for score in panels if not score.sample.uses_catalogue for name in score.sample.names},
        notes=notes + _in_one_psu(cohort) + _cautions(cohort, scores),
    )


def _in_study(cohort: Cohort) -> dict[str, int]:
    counts: dict[str, SupportsInt] = {
        "Rows read": len(cohort.everyone),
        **{f"Rows that matched in {file.name}": np.count_nonzero(file.matched) for file in cohort.everyone.joined},
        "Outside the study's conditions": np.count_nonzero(~cohort.included & ~cohort.later),
        "Later rows of the same people, which are only scored": np.count_nonzero(cohort.later),
        "People in the study": len(cohort),
        "Without an age": np.count_nonzero(np.isnan(cohort.age)),
    }
    return {who: int(count) for who, count in counts.items() if count}


def _scored(scores: Mapping[str, Score]) -> dict[str, int]:
    """Methods that scored as many people, and imputed for as many, share a line."""
    methods: dict[tuple[int, int], list[str]] = {}
    for name, score in scores.items():
        scored = int(np.count_nonzero(~np.isnan(score.values)))
        methods.setdefault((scored, int(np.count_nonzero(score.imputed))), []).append(name)
    counts = {}
    for (scored, imputed), names in methods.items():
        with_imputed = f" ({imputed:,} with an imputed marker)" if imputed else ""
        counts[f"Scored by {listed(names)}{with_imputed}"] = scored
    return counts


def _in_analyses(sections: Sequence[Section]) -> dict[str, int]:
    return {f"{section.title}: {who}": count for section in sections for who, count in section.counts.items()}


def _followed(cohort: Cohort) -> dict[str, int]:
    if cohort.follow_up is None:
        return {}
    has_follow_up = ~np.isnan(cohort.follow_up.months + cohort.follow_up.event)
    followed = People.of(cohort).followed()
    counts = {
        "Without follow-up": np.count_nonzero(~has_follow_up),
        "With follow-up, but not eligible or lacking a covariate or a weight": np.count_nonzero(
            has_follow_up & ~followed
        ),
        "Followed for survival": np.count_nonzero(followed),
    }
    shown = {who: int(count) for who, count in counts.items() if count}
    return shown | {"Events among them": int(cohort.follow_up.event[followed].sum())}


def _in_one_psu(cohort: Cohort) -> list[str]:
    if cohort.survey is None or cohort.survey.psu is None:
        return []
    people = People.of(cohort, subgroups=True)
    assert people.design is not None
    rows = people.followed() if cohort.follow_up else people.known()
    reason = "Variance is measured between PSUs, so the estimates have no interval and no p value."
    if people.design.take(rows).lies_in_one_psu:
        return [f"Everyone who is analysed is in one primary sampling unit (PSU). {reason}"]
    alone = [name for name, members in people.subgroups.items() if people.design.take(rows & members).lies_in_one_psu]
    return [f"The subgroup '{name}' lies in one primary sampling unit (PSU). {reason}" for name in alone]


def _cautions(cohort: Cohort, scores: Scores) -> list[str]:
    """What a built-in cohort warns of, for these years, markers and weights."""
    name = cohort.people.provenance.cohort
    if name is None or not cohort.people.has("year"):
        return []
    years = {int(year) for year in np.unique(cohort.variable("year").numbers)}
    markers = {split_logarithm(marker)[1] for score in scores.values() for marker in score.sample.names}
    return COHORTS[name].cautions(years, markers, cohort.roles.weights)


def _missingness(panels: list[Score], people: int) -> pd.DataFrame:
    rows: dict[str, tuple[str, str, int, float]] = {}
    for score in panels:
        by_marker = score.missing.by_marker
        if isinstance(score.model, PublishedClock):
            by_marker = by_marker + held_at_mean(score.model.clock, score.sample).sum(axis=0)
        for marker, missing in zip(score.sample.names, by_marker, strict=True):
            unit = score.model.scales_.units[marker] or ""
            rows.setdefault(marker, (marker, unit, int(missing), missing / people))
    table = pd.DataFrame(list(rows.values()), columns=["marker", "unit", "missing", "share_missing"])
    if table.empty:
        return table
    missing_cells = table["missing"].sum()
    table.loc[len(table)] = ["all markers", "", missing_cells, missing_cells / len(rows) / people]
    return table


def _held_at_means(score: Score) -> list[str]:
    """What must be said of a published clock that lacks some of its optional markers."""
    if not isinstance(score.model, PublishedClock):
        return []
    return sentences_on_held_markers(display_name(score), score.model.clock, score.sample)


def _scored_without_markers(score: Score) -> list[str]:
    markers = len(score.sample.names)
    people = np.count_nonzero((score.missing.by_person == markers) & ~np.isnan(score.values))
    if not people:
        return []
    return [
        f"{people:,} people have none of the {markers} markers and are scored all the same, wholly from imputed "
        f"values, because max_missing is {score.model.max_missing:g}."
    ]
