"""Everything that a report says of each score and survival, gathered into tables."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.analyses.survival.curves import (
    absolute_risks,
    incidence_rows,
    log_rank_rows,
    survival_rows,
)
from bacalc_bench.analyses.survival.hazard_ratios import (
    cause_specific_rows,
    decile_rows,
    overall_rows,
    quartile_rows,
    subgroup_rows,
)
from bacalc_bench.analyses.survival.models import Baseline, Rows, Validation
from bacalc_bench.analyses.survival.prediction import auc_rows, calibration_rows, concordance_rows
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.parallel import run_tasks

# Each table's name, and the function that gives one score's rows of it.
TABLES: dict[str, Callable[[Validation], Rows]] = {
    "hazard_ratios": overall_rows,
    "cause_specific_hazard_ratios": cause_specific_rows,
    "concordance": concordance_rows,
    "subgroup_hazard_ratios": subgroup_rows,
    "quartiles": quartile_rows,
    "deciles": decile_rows,
    "survival_curves": survival_rows,
    "cumulative_incidence": incidence_rows,
    "log_rank": log_rank_rows,
    "auc": auc_rows,
    "risk_calibration": calibration_rows,
}


class _Task(NamedTuple):
    """All that a worker needs to make one score's tables."""

    name: str
    shown_as: str
    measure: Measure
    baseline: Baseline
    seed: int
    tables: list[str]


class _Findings(NamedTuple):
    """One score's rows of each table, and messages about the tables that could not be made."""

    rows: dict[str, Rows]
    messages: list[str]


def default_horizon(people: People) -> float:
    """The longest of 10, 5, 2 or 1 years that a tenth of the people outlast, or the median follow-up, in months."""
    outlasted_by_a_tenth = np.quantile(people.months, 0.9)
    for years in (10, 5, 2, 1):
        if 12 * years < outlasted_by_a_tenth:
            return 12.0 * years
    return float(np.median(people.months))


def survival_tables(
    measures: Mapping[str, Measure],
    people: People,
    horizon: float | None = None,
    seed: int = 0,
    tables: Iterable[str] = TABLES,
    shown_as: Mapping[str, str] | None = None,
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The named tables for every measure, and a message for each that cannot be made. `horizon` is in months.

    Where events compete, everyone's `absolute_risks` come too. `shown_as` has the names that messages use.
    """
    # Sorting by time once makes the sort within each model cheap.
    followed = np.flatnonzero(people.followed())
    followed = followed[np.argsort(people.months[followed], kind="stable")]
    people = people.take(followed)
    if not people.event.any():
        return {}, ["Survival was not analysed: nobody with follow-up and every covariate has the event."]
    if not horizon:
        horizon = default_horizon(people)

    table_names = list(tables)
    baselines: dict[bytes, Baseline] = {}
    tasks = []
    for name, measure in measures.items():
        values = measure.values[followed]
        scored = people.scored(values)
        who_is_scored = np.packbits(scored).tobytes()
        if who_is_scored not in baselines:
            baselines[who_is_scored] = Baseline(people.take(scored), horizon)
        known_measure = replace(measure, values=values[scored])
        shown_name = shown_as[name] if shown_as else name
        tasks.append(_Task(name, shown_name, known_measure, baselines[who_is_scored], seed, table_names))
    findings = run_tasks("Survival models", _validate, tasks)
    found, messages = _gather(findings, weighted=people.design is not None)
    if people.competing:
        found["absolute_risks"] = absolute_risks(people, horizon)
    return found, messages


def _validate(task: _Task) -> _Findings:
    """Make one score's tables. Those that fail for the same reason share a message."""
    if not task.baseline.people.event.any():
        message = f"{task.shown_as}: survival was not analysed, because nobody with a score has the event."
        return _Findings({}, [message])
    validation = Validation(task.measure, task.baseline, task.seed)
    rows: dict[str, Rows] = {}
    failed_by_reason = defaultdict(list)
    for table in task.tables:
        try:
            rows[table] = [{"method": task.name, **row} for row in TABLES[table](validation)]
        except InputError as error:
            failed_by_reason[str(error)].append(table.replace("_", " "))
    messages = [f"{task.shown_as} has no {', '.join(failed)}: {reason}" for reason, failed in failed_by_reason.items()]
    return _Findings(rows, messages)


def _gather(findings: list[_Findings], weighted: bool) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """Stack the scores' rows into tables, leaving out a table without rows, and join their messages."""
    stacked: dict[str, Rows] = defaultdict(list)
    messages = []
    for of_one_score in findings:
        messages += of_one_score.messages
        for table, rows in of_one_score.rows.items():
            stacked[table] += rows
    tables = {table: pd.DataFrame(rows).assign(weighted=weighted) for table, rows in stacked.items() if rows}
    return tables, messages
