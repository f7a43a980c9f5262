"""The people of NHANES 2001-2002 who were examined twice, with a row for each examination."""

from pathlib import Path

import pandas as pd

from bacalc_bench.data.cohorts import cdc_nhanes
from bacalc_bench.data.cohorts.cdc_nhanes import Cycle
from bacalc_bench.data.cohorts.sources import Source, cached_table

YEAR = 2001
# These come from the first examination, and stand in both of a person's rows.
PERSONAL_COLUMNS = ["age", "sex", "ethnicity", "pregnant"]
DAYS_BETWEEN = "LB2DAY"


def sources() -> list[Source]:
    """List the public files that the cohort is built from."""
    return [*cdc_nhanes.survey_sources(YEAR), *cdc_nhanes.survey_sources(YEAR, files="second_day_files")]


def load() -> pd.DataFrame:
    """Load the examinations. `visit` is 1 or 2, `day` counts from the first, and age is held fixed."""
    return cached_table("nhanes-retest", sources(), [Path(__file__), *cdc_nhanes.RECIPE], build=_build)


def _build(paths: list[Path]) -> pd.DataFrame:
    first_day_files = len(cdc_nhanes.survey_sources(YEAR))
    everyone = cdc_nhanes.read_cycle(YEAR, paths[:first_day_files])
    repeated = cdc_nhanes.read_cycle(YEAR, paths[first_day_files:])
    first = cdc_nhanes.cycle_table(everyone, calibrated=True).loc[repeated.people]
    second = cdc_nhanes.cycle_table(_on_second_day(everyone, repeated), calibrated=True)
    labs = [lab for lab in cdc_nhanes.labs() if second[lab].notna().any()]
    days_between = _days_between(paths[first_day_files])
    examinations = [first.assign(visit=1.0, day=0.0), second.assign(visit=2.0, day=days_between)]
    table = pd.concat(examinations).sort_index(kind="stable")
    return cdc_nhanes.with_ids(table[["visit", "day", *PERSONAL_COLUMNS, *labs]])


def _days_between(path: Path) -> pd.Series:
    """Read the gap from the file that has everyone. The others leave it empty where they have no result."""
    return cdc_nhanes.read_cycle(YEAR, [path]).variables[DAYS_BETWEEN]


def _on_second_day(everyone: Cycle, repeated: Cycle) -> Cycle:
    """Put each second result in the place of the first: LB2SAL for LBXSAL, and UR2UCR for URXUCR."""
    variables = {}
    for name, values in everyone.variables.items():
        if name.startswith(("LB", "UR")):
            variables[name] = repeated.variables.get(f"{name[:2]}2{name[3:]}", repeated.constant(float("nan")))
        else:
            variables[name] = values.reindex(repeated.people)
    return Cycle(YEAR, repeated.people, variables)
