"""The survival models of every score."""

from dataclasses import dataclass, field

import pandas as pd

from bacalc_bench.analyses.in_sample import count_in_sample
from bacalc_bench.analyses.survival.tables import survival_tables
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.event_names import DEATH
from bacalc_bench.data.follow_up import FollowUp
from bacalc_bench.data.roles import Roles
from bacalc_bench.outcomes.people import People
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.scoring.scores import Scores


@dataclass(frozen=True)
class SurvivalResult:
    """Each table has rows for every method that it could be made for, and is empty if there is none.

    `methods` are the study's, in the order that gives each its colour; `adjustment` names the covariates.
    `event` and `competing` name the events. Where some compete, `cumulative_incidence` stands in for `survival_curves`.
    `in_sample` has, for each published clock that was fitted on some of these people, their number.
    """

    methods: Scores
    roles: Roles
    adjustment: str = ""
    event: str = DEATH
    competing: list[str] = field(default_factory=list)
    in_sample: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    hazard_ratios: pd.DataFrame = field(default_factory=pd.DataFrame)
    cause_specific_hazard_ratios: pd.DataFrame = field(default_factory=pd.DataFrame)
    absolute_risks: pd.DataFrame = field(default_factory=pd.DataFrame)
    concordance: pd.DataFrame = field(default_factory=pd.DataFrame)
    subgroup_hazard_ratios: pd.DataFrame = field(default_factory=pd.DataFrame)
    quartiles: pd.DataFrame = field(default_factory=pd.DataFrame)
    deciles: pd.DataFrame = field(default_factory=pd.DataFrame)
    survival_curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    cumulative_incidence: pd.DataFrame = field(default_factory=pd.DataFrame)
    log_rank: pd.DataFrame = field(default_factory=pd.DataFrame)
    auc: pd.DataFrame = field(default_factory=pd.DataFrame)
    risk_calibration: pd.DataFrame = field(default_factory=pd.DataFrame)

    def best_first(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table of methods in the order of their gain in C."""
        if self.concordance.empty:
            return table
        gains = self.concordance.set_index("method")["gain"].round(10)
        return table.sort_values("method", key=lambda names: -names.map(gains), kind="stable")


def relate_to_event(cohort: Cohort, scores: Scores, horizon_years: float | None, seed: int) -> SurvivalResult:
    """Make every survival table for every score, and mark the published clocks that were fitted on these people."""
    if cohort.follow_up is None:
        return SurvivalResult(scores, cohort.roles)
    people = People.of(cohort, subgroups=True)
    horizon_months = None if horizon_years is None else 12 * horizon_years
    measures = scores.measures
    shown_as = {name: display_name(score) for name, score in scores.items()}
    tables, messages = survival_tables(measures, people, horizon_months, seed, shown_as=shown_as)
    judged = {name: people.scored(measure.values) for name, measure in measures.items()}
    in_sample = count_in_sample(cohort, scores, judged)
    for table in tables.values():
        if "method" in table:
            table["in_sample"] = table["method"].isin(list(in_sample))
    return SurvivalResult(
        methods=scores,
        roles=cohort.roles,
        adjustment=people.adjustment,
        event=people.event_name,
        competing=list(people.competing),
        in_sample=in_sample,
        notes=[*scores.validation_notes, *_notes_on_censoring(cohort.follow_up), *_note_on_naming(cohort), *messages],
        **tables,
    )


def _notes_on_censoring(follow_up: FollowUp) -> list[str]:
    """Where some other event may end follow-up, and the user has named none, say what that does to risks."""
    if follow_up.note:
        return [follow_up.note]
    if follow_up.competing or follow_up.name == DEATH:
        return []
    return [
        f"Every end of follow-up but {follow_up.name} is taken as censoring. If people can die without it, its "
        "absolute risks are too high until those deaths are named with --competing."
    ]


def _note_on_naming(cohort: Cohort) -> list[str]:
    """Where the event goes by its column and its value, say how to give it a name."""
    value = cohort.roles.event_value
    if cohort.follow_up is None or cohort.follow_up.name != f"{cohort.roles.event} {value}":
        return []
    return [f'To call the event something other than "{cohort.follow_up.name}", write --event-value "{value}=NAME".']
