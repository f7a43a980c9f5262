"""Every method's speed beside BioAge's, on the same matrix in one run."""

import os
import platform
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.cohorts.built_in import COHORTS, load_built_in
from bacalc_bench.data.cohorts.sources import find_local
from bacalc_bench.data.cohorts.synthetic import Scenario, simulate_cohort
from bacalc_bench.methods.bioage.calls import Origin, bioage_mode, live_bioage
from bacalc_bench.methods.published.levine import TERMS
from bacalc_bench.methods.registry import find_entry, get_method, list_methods
from bacalc_bench.support.extras import extra_problem
from bacalc_bench.support.progress import track

ENOUGH_SECONDS = 1.0
MOST_REPEATS = 50
CPU_INFO = Path("/proc/cpuinfo")


class Matrix(NamedTuple):
    """A table without missing markers, the markers to use, and in words where it came from."""

    people: pd.DataFrame
    markers: list[str]
    source: str


@dataclass(frozen=True)
class Timings:
    """`table` has a row for each size and method. The other fields say how and where it was measured."""

    table: pd.DataFrame
    notes: list[str]
    processor: str
    cores: int | None


def best_time(work: Callable[[], object]) -> float:
    """The shortest of as many runs as fit into a second."""
    times: list[float] = []
    while sum(times) < ENOUGH_SECONDS and len(times) < MOST_REPEATS:
        start = perf_counter()
        work()
        times.append(perf_counter() - start)
    return min(times)


def timing_matrix(size: int) -> Matrix:
    """Median-imputed people of NHANES IV where it is at hand, and otherwise of a simulation."""
    if all(find_local(source) for source in COHORTS["nhanes4"].sources()):
        nhanes = load_built_in("nhanes4")
        people = nhanes.to_frame()
        if size != len(people):
            people = people.sample(size, replace=size > len(people), random_state=0)
        markers = list(nhanes.roles.markers)
        source = "NHANES IV"
    else:
        scenario = Scenario(people=size)
        people = simulate_cohort(scenario)
        markers = scenario.panel
        source = "a simulated cohort"
    only_in_the_published_clock = [name for name in TERMS if name in people and name not in markers]
    measured = markers + only_in_the_published_clock
    table = people[[*measured, "age", "time", "death"]].fillna(people[measured].median())
    return Matrix(table.reset_index(drop=True), markers, source)


def fit_and_predict(name: str, people: pd.DataFrame, markers: list[str]) -> pd.Series:
    """What is timed: from a DataFrame to its scores. It is `fit` and `predict`, without the former's warnings."""
    model = get_method(name, markers=markers)
    return model.fit_sample(model.read(people, training=True)).predict(people)


def time_methods(sizes: list[int], names: list[str] | None = None) -> Timings:
    """Time the named methods, by default the plain ones, at each size.

    BioAge is timed in a warm R, with the passing of the data included, and never from a recording.
    """
    notes = []
    bioage_of_family = {}
    installed = live_bioage()
    if isinstance(installed, Origin):
        bioage_of_family = {entry.family: entry.name for entry in list_methods() if entry.is_bioage}
    else:
        notes.append(f"BioAge was not timed. {installed}")

    rows = []
    for size in track(sizes, "Timing", len(sizes)):
        matrix = timing_matrix(size)
        for name in names or _plain_methods():
            bioage = bioage_of_family.get(find_entry(name).family)
            seconds = _seconds(name, matrix)
            bioage_seconds = _seconds(bioage, matrix) if bioage else np.nan
            rows.append({"method": name, "n": size, "seconds": seconds, "bioage_seconds": bioage_seconds})
    notes.append(f"The matrix is {len(matrix.markers)} median-imputed markers of {matrix.source}.")
    table = pd.DataFrame(rows)
    table["times_faster"] = table["bioage_seconds"] / table["seconds"]
    return Timings(table, notes, processor=_processor(), cores=os.cpu_count())


def _plain_methods() -> list[str]:
    """Those that run on the paper's panel, which the clocks from files do not."""
    names = [entry.name for entry in list_methods() if entry.is_plain and "definition" not in entry.options]
    if extra_problem("ml"):
        names.remove("ppa")
    return names


def _seconds(name: str, matrix: Matrix) -> float:
    with bioage_mode("live"):
        return best_time(lambda: fit_and_predict(name, matrix.people, matrix.markers))


def _processor() -> str:
    """On Linux, `platform` knows only the architecture, but the kernel has the model's name."""
    if CPU_INFO.exists():
        for line in CPU_INFO.read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
