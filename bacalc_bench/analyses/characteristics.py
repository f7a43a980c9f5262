"""Table 1: what the people of each group are like."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.variable import Variable
from bacalc_bench.outcomes.people import spread
from bacalc_bench.outcomes.terms import is_measurement
from bacalc_bench.report.cells import across
from bacalc_bench.report.formats import Column, number
from bacalc_bench.report.names import (
    marker_names,
)
from bacalc_bench.report.section import Table
from bacalc_bench.scoring.scores import Score
from bacalc_bench.support.arrays import Floats, Integers, Mask

PEOPLE = "people"
ACCELERATION = ", acceleration"
ENDINGS = {ACCELERATION: " acceleration (years)"}


class Characteristic(NamedTuple):
    """Each person's value of a measurement; or, if it `is_class`, 1 for the members of a class and 0 for others."""

    name: str
    values: Floats
    is_class: bool = False


def characteristics_of(cohort: Cohort) -> list[Characteristic]:
    """Age, sex and the further covariates."""
    found = [Characteristic("age", cohort.age)]
    if cohort.sex:
        found += _each_class(str(cohort.roles.sex), cohort.sex)
    for variable in cohort.adjust:
        found += _of_covariate(variable)
    return found


def score_characteristic(score: Score, measure: Floats) -> Characteristic:
    """An age is described by its acceleration, and any other score by its measure as it is."""
    return Characteristic(score.name + ACCELERATION if score.in_years else score.name, measure)


def _of_covariate(variable: Variable) -> list[Characteristic]:
    if is_measurement(variable) and variable.cells.nunique() > 2:
        return [Characteristic(variable.header, variable.numbers)]
    return _each_class(variable.header, variable.groups)


def _each_class(name: str, groups: Groups) -> list[Characteristic]:
    return [
        Characteristic(f"{name}: {label}", np.where(groups.codes < 0, np.nan, members), is_class=True)
        for label, members in groups.masks().items()
    ]


def describe_groups(
    characteristics: list[Characteristic], groups: Mapping[str, Mask], weights: Floats | None
) -> pd.DataFrame:
    """A row for each characteristic and group, with a `mean` and `sd` or a class's `share`. `n` is never weighted."""
    rows: list[dict[str, object]] = []
    for label, members in groups.items():
        rows.append({"characteristic": PEOPLE, "group": label, "n": int(np.count_nonzero(members))})
    for characteristic in characteristics:
        is_known = np.isfinite(characteristic.values)
        for label, members in groups.items():
            summary = _summary(characteristic, np.flatnonzero(members & is_known), weights)
            rows.append({"characteristic": characteristic.name, "group": label, **summary})
    return pd.DataFrame(rows, columns=["characteristic", "group", "n", "mean", "sd", "share"])


def table_one(name: str, data: pd.DataFrame, title: str, is_weighted: bool, remarks: str = "") -> Table:
    """The table of what `describe_groups` gave. `remarks` end its caption."""
    weighting = " Means and shares are survey-weighted, and counts are not." if is_weighted else ""
    return Table(
        name,
        data,
        title,
        f"Mean (SD), or people (per cent).{weighting}{remarks}",
        columns={"characteristic": Column(format="method")},
        shape=groups_across,
        endings=ENDINGS,
    )


def _summary(characteristic: Characteristic, rows: Integers, weights: Floats | None) -> dict[str, float]:
    if len(rows) == 0:
        return {"n": 0}
    values = characteristic.values[rows]
    own_weights = None if weights is None else weights[rows]
    mean = float(np.average(values, weights=own_weights))
    if characteristic.is_class:
        return {"n": int(values.sum()), "share": mean}
    return {"n": len(rows), "mean": mean, "sd": spread(values, own_weights) if len(rows) > 1 else np.nan}


def groups_across(table: pd.DataFrame) -> pd.DataFrame:
    """The table as journals print it: a column for each group, with "mean (SD)" or "n (%)"."""
    cells = []
    for row in table.to_dict("records"):
        if not np.isnan(row["share"]):
            cells.append(f"{row['n']:,} ({row['share']:.1%})")
        elif np.isnan(row["mean"]):
            cells.append(f"{row['n']:,}" if row["characteristic"] == PEOPLE else "")
        else:
            cells.append(_mean_and_sd(row["mean"], row["sd"]))
    return across(with_covariates_named(table), ["characteristic"], cells, spread="group")


def with_covariates_named(table: pd.DataFrame) -> pd.DataFrame:
    """The table with the characteristics that are not scores in words too."""
    names = marker_names(table["characteristic"]) | {PEOPLE: "People", "age": "Age (years)"}
    return table.assign(characteristic=table["characteristic"].map(names))


def _mean_and_sd(mean: float, sd: float) -> str:
    """Both to the decimals that give the SD two digits, and at least one."""
    if not sd > 0:
        return number(mean)
    decimals = max(1, 1 - int(np.floor(np.log10(sd))))
    return f"{number(mean, decimals)} ({number(sd, decimals)})"
