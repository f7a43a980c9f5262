"""Covariates are screened as markers are, since one slip in them undoes an adjustment."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import MarkerColumn
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.screening import Screening
from bacalc_bench.data.suspect_values import MOST_STEPS_OF_A_SCALE
from bacalc_bench.data.variable import Variable


class ScreenedCovariates(NamedTuple):
    """The columns that lost a cell, by their headers, and the records of those cells."""

    columns: dict[str, Variable]
    changes: list[pd.DataFrame]

    def version_of(self, variable: Variable) -> Variable:
        """The column without its impossible cells."""
        return self.columns.get(variable.header, variable)


def screen_covariates(people: Dataset, roles: Roles) -> ScreenedCovariates:
    """Screen the numbers that outcome models adjust for, or that scores are related to."""
    screened = ScreenedCovariates({}, [])
    for name in filter(people.has, (*roles.adjust, *roles.associations, *roles.exposures)):
        variable = people.variable(name)
        if variable.is_sex or not pd.api.types.is_numeric_dtype(variable.cells):
            continue
        unit = people.unit_of(variable.header)
        column = MarkerColumn(name, variable, variable.bounded_numbers, unit, variable.marker)
        # A "cholesterol" of 0 or 1 is an answer, to which the catalogue's range does not apply.
        is_measured = variable.cells.nunique() > MOST_STEPS_OF_A_SCALE
        kept, blanked = Screening(is_on=is_measured, real=roles.real, swayed_by_one_value=False).apply(column)
        if blanked:
            screened.columns[variable.header] = replace(variable, cells=pd.Series(kept.measured, variable.cells.index))
            screened.changes.extend(cells.record(people.provenance.cohort or "") for cells in blanked)
    return screened
