"""Differences in a score between groups of people: what the analyses of exposures and of trials share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.outcomes.regression import Estimate
from bacalc_bench.report.formats import Column, Format, number

YEARS = "years"
# A further check matters if it moves a difference by more than this many standard errors.
MOVED = 1
P_HOLM = Column("p, Holm", "p")
# One row of a table, by its columns' names.
Row = Mapping[Any, Any]


def without_covariate(cohort: Cohort, header: str) -> Cohort:
    """The cohort without this column among its covariates, since nothing is adjusted for itself."""
    is_sex = cohort.roles.sex is not None and cohort.variable(cohort.roles.sex).header == header
    adjust = tuple(variable for variable in cohort.adjust if variable.header != header)
    return replace(cohort, adjust=adjust, sex=None if is_sex else cohort.sex)


def difference_columns(name: str, estimate: Estimate, sd_of_score: float) -> dict[str, float]:
    """A difference in the score's own unit, and again in its SDs, as columns of a table."""
    return estimate.columns(name) | estimate.times(1 / sd_of_score).interval(f"{name}_in_sd")


def reported_column(name: str, unit: str) -> str:
    """The column that a reader is shown: years for an age, and SDs for any other score."""
    return name if unit == YEARS else f"{name}_in_sd"


def reported_unit(unit: str) -> str:
    return YEARS if unit == YEARS else "SD"


def in_words(row: Row, name: str) -> str:
    """A row's difference as "+1.20 years (95% CI +0.80 to +1.60)", or in SDs if the score is not an age."""
    column = reported_column(name, row["unit"])
    low, high = [_with_sign(row[column + end]) for end in ("_low", "_high")]
    interval = "no interval" if pd.isna(row[f"{column}_low"]) else f"95% CI {low} to {high}"
    return f"{signed(row, name)} ({interval})"


def signed(row: Row, name: str) -> str:
    """The same without its interval, as "+1.20 years"."""
    estimate = _with_sign(row[reported_column(name, row["unit"])])
    return f"{estimate} {reported_unit(row['unit'])}"


def _with_sign(value: float) -> str:
    return f"{value:+z.2f}".replace("-", "−")


def decimals_for(table: pd.DataFrame) -> Format:
    """Two decimals suit years and SDs. A column's own units may be small, so they get significant digits."""
    return 2 if table["unit"].isin([YEARS, "SD"]).all() else None


def short_number(value: float) -> str:
    """A value in a label, to four significant digits and without trailing zeros."""
    return number(float(f"{value:.4g}"), "precise")


def holm_sentence(tests: int) -> list[str]:
    """What "clear" means in a verdict that rests on one of several tests."""
    if tests < 2:
        return []
    return [f"Clear means p < {LEVEL} after Holm's correction over {tests:,} tests."]
