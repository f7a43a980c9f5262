"""Each score, in its own SDs, regressed on one variable at a time: per class, or per SD of a measurement."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.variable import Variable
from bacalc_bench.outcomes.associations import associate
from bacalc_bench.outcomes.people import People, spread
from bacalc_bench.outcomes.terms import terms
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.progress import track


@dataclass(frozen=True)
class AssociationsResult:
    """`table` has a row for each variable's term and each method. `sd_of_score` there turns SDs back into years."""

    table: pd.DataFrame
    notes: list[str]
    roles: Roles


def relate_to_variables(scores: Scores, cohort: Cohort, variables: Sequence[Variable]) -> AssociationsResult:
    people = People.of(cohort)
    measures = {name: measure.values for name, measure in scores.measures.items()}
    sds = {name: _sd(values, people) or 1 for name, values in measures.items() if people.known(values).sum() > 2}
    rows = []
    notes = scores.validation_notes
    for variable in track(variables, "Associations", len(variables)):
        exposures = _exposures(cohort.screened_covariates.version_of(variable), people)
        own_terms = [variable.header, *exposures]
        other_covariates = {name: values for name, values in people.covariates.items() if name not in own_terms}
        for name, sd in sds.items():
            try:
                found = associate(measures[name] / sd, exposures, replace(people, covariates=other_covariates))
            except InputError as error:
                notes.append(f"{display_name(scores[name])} has no association with {variable.header}: {error}")
                continue
            labels = {"method": name, "variable": variable.header}
            rows += [{**labels, **row, "sd_of_score": sd, "weighted": people.weighted} for row in found]
    return AssociationsResult(pd.DataFrame(rows), notes, cohort.roles)


def _sd(values: Floats, people: People) -> float:
    known = people.known(values)
    return spread(values[known], people.take(known).weights)


def _exposures(variable: Variable, people: People) -> dict[str, Floats]:
    """A measurement in its SDs; a yes or no, or classes, as they are."""
    exposures = terms(variable)
    values = exposures.get(variable.header)
    if values is not None and len(np.unique(values[people.known(values)])) > 2:
        return {f"{variable.header} (per SD)": values / _sd(values, people)}
    return exposures
