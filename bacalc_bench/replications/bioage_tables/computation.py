"""The tables of BioAge's table_surv, table_health and table_ses, for any methods."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bacalc_bench.analyses.in_sample import count_in_sample
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.roles import Roles
from bacalc_bench.outcomes.people import People, sexes_of, standardise_within
from bacalc_bench.replications.bioage_tables.correlations import Correlations, correlate
from bacalc_bench.replications.bioage_tables.faults import reach_of_faults
from bacalc_bench.replications.bioage_tables.measures import measures_of
from bacalc_bench.replications.bioage_tables.models import (
    FULL_SAMPLE,
    capped_mortality_table,
    linear_table,
    mortality_table,
)
from bacalc_bench.replications.bioage_tables.readme import readme_table
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.arrays import Floats, Mask

# BioAge's columns and codes, with their names in the tables.
HEALTH = {
    "health": "self-rated health",
    "adl": "activities of daily living",
    "lnwalk": "log walking time",
    "grip_scaled": "grip strength",
}
SOCIOECONOMIC = {"edu": "education", "annual_income": "income", "poverty_ratio": "poverty ratio"}
RACES = {1: "White", 2: "Black", 3: "Other"}


@dataclass(frozen=True, eq=False)
class BioAgeResult:
    """`mortality` counts the deaths of BioAge's column `status`, and `all_cause` those of the study's own event.

    `capped` is the full sample of `all_cause` with capped measures, on which the verdicts rest. `event` names that
    event, and `in_sample` has the number of these people on whom a published clock was fitted, if any.

    `readme` is empty unless the study has the README's data. `adjustment` names the models' covariates, `roles` the
    columns of a survey's design, and `notes` say which measures were taken out of fold.
    """

    mortality: pd.DataFrame
    all_cause: pd.DataFrame
    capped: pd.DataFrame
    health: pd.DataFrame
    socioeconomic: pd.DataFrame
    correlations: Correlations
    readme: pd.DataFrame
    faults: pd.DataFrame
    adjustment: str
    event: str
    in_sample: dict[str, int]
    roles: Roles
    notes: list[str]
    scores: Scores


def bioage_tables(cohort: Cohort, scores: Scores) -> BioAgeResult:
    """Relate each measure, standardised within sex, to death, health and socioeconomic position."""
    strata = _shared_strata(cohort)
    mortality_strata = strata | {"Aged 65 and younger": cohort.age <= 65}
    linear_strata = strata | _age_strata(cohort.age)

    people = People.of(cohort)
    status = cohort.variable("status").numbers
    people_by_status = replace(people, event=status)

    measures = measures_of(scores)
    sexes = sexes_of(cohort)
    standardised = {measure.label: standardise_within(measure.values, sexes) for measure in measures}
    health = _standardised_columns(cohort, HEALTH)
    socioeconomic = _standardised_columns(cohort, SOCIOECONOMIC)
    judged = {name: people.scored(measure.values) for name, measure in scores.measures.items()}
    return BioAgeResult(
        mortality=mortality_table(standardised, people_by_status, mortality_strata),
        all_cause=mortality_table(standardised, people, mortality_strata),
        capped=capped_mortality_table({measure.label: measure.values for measure in measures}, people, sexes),
        health=linear_table(standardised, health, people, linear_strata, variables_are="outcomes"),
        socioeconomic=linear_table(standardised, socioeconomic, people, linear_strata, variables_are="exposures"),
        correlations=correlate(measures, scores),
        readme=readme_table(cohort, people_by_status),
        faults=reach_of_faults(scores, died=people.event, status=status),
        adjustment=people.adjustment,
        event=people.event_name,
        in_sample=count_in_sample(cohort, scores, judged),
        roles=cohort.roles,
        notes=scores.validation_notes,
        scores=scores,
    )


def _shared_strata(cohort: Cohort) -> dict[str, Mask]:
    """The strata of all three tables: everyone, each sex and each race."""
    strata = {FULL_SAMPLE: np.ones(len(cohort), bool)}
    sexes = sexes_of(cohort)
    for sex in sorted(sexes):
        strata[sex.capitalize()] = sexes[sex]
    race = cohort.variable("race").numbers
    for code, label in RACES.items():
        strata[label] = race == code
    return strata


def _age_strata(age: Floats) -> dict[str, Mask]:
    return {
        "Age 20-40": (age >= 20) & (age < 40),
        "Age 40-60": (age >= 40) & (age < 60),
        "Age 60-80": (age >= 60) & (age <= 80),
    }


def _standardised_columns(cohort: Cohort, labels: Mapping[str, str]) -> dict[str, Floats]:
    """Each column in SDs of everyone, under its label."""
    everyone = {FULL_SAMPLE: np.ones(len(cohort), bool)}
    return {label: standardise_within(cohort.variable(name).numbers, everyone) for name, label in labels.items()}
