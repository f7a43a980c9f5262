"""Every command and public function on a small and a large simulated cohort: python benchmarks/every_entry.py [PART...]

The parts are commands, functions, at_scale and long_studies. The last runs only if it is named.
"""

import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from measuring import Cost, header, process, row, spelled

import bacalc_bench as bb
from bacalc_bench import figures
from bacalc_bench.evidence.timing import best_time
from bacalc_bench.support.files import write_csv
from bacalc_bench.testing import assert_matches_bioage

SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
SMALL = 3000
LARGE = 200_000
BIOBANK = 501_936
FLEXIBLE = ("kdm-spline", "gam-age", "stack")
CLASSICAL = ["pca-dubina", "kdm", "phenoage", "phenoage-levine", "hd"]
FOLLOW_UP = ["--time=time", "--time-unit=months", "--event=death"]
UNITS = ["--unit=crp=mg/dL", "--unit=albumin=g/dL", "--unit=creatinine=mg/dL", "--unit=glucose=mg/dL"]
# Every job writes into one folder.
OUT = (f"--out={FOLDER / 'out'}", "--force")
MODEL = FOLDER / "model.json"


class Simulated(NamedTuple):
    """A simulated cohort, as a table and as a file."""

    table: pd.DataFrame
    scenario: bb.Scenario
    path: Path

    @property
    def markers_option(self) -> str:
        return f"--markers={','.join(self.scenario.panel)}"


def simulate(people: int, markers: int = 15) -> Simulated:
    """Up to the size LARGE, the cohort has a column `mine` of scores that fail verification."""
    scenario = bb.Scenario(people=people, markers=markers, missing=0.04, correlation=0.1)
    table = bb.simulate_cohort(scenario, seed=11)
    if people <= LARGE:
        model = bb.get_method("kdm", markers=scenario.panel, impute="median", r_char="signed")
        table["mine"] = model.fit(table).predict(table)
    path = FOLDER / f"{people}.csv"
    write_csv(table, path)
    return Simulated(table, scenario, path)


def time_commands(cohort: Simulated) -> dict[str, float]:
    """Each command's seconds as a whole process."""
    path = cohort.path
    people = len(cohort.table)
    run = ["run", path, cohort.markers_option, *FOLLOW_UP, *OUT]
    commands = {
        "score": ["score", path, "--method", "kdm", cohort.markers_option, "--save-model", MODEL],
        "score --model": ["score", path, "--model", MODEL],
        "run": run,
        "run --figures pdf,png": [*run, "--figures", "pdf,png"],
        "run --imputations 10": [*run, "--imputations", 10],
        "verify (a failure)": ["verify", path, "--column", "mine", "--against", "kdm", cohort.markers_option],
        "compare": ["compare", path, "mine", "true_age"],
        "init": ["init", path, "--out", FOLDER / f"{people}.toml"],
        "simulate --replicates 2": ["simulate", "--people", people, "--replicates", 2, *OUT],
        "bench --method pca-dubina": ["bench", "--sizes", people, "--method", "pca-dubina", *OUT],
        "methods": ["methods"],
        "doctor": ["doctor"],
    }
    return {name: process(*arguments).seconds for name, arguments in commands.items()}


def time_functions(cohort: Simulated) -> dict[str, float]:
    """Each public function's seconds."""
    table, scenario, path = cohort

    def fit(name: str, impute: str = "median", **own_options: object) -> bb.Method:
        return bb.get_method(name, markers=scenario.panel, impute=impute, **own_options).fit(table)

    def fit_and_predict(name: str) -> None:
        fit(name).predict(table)

    def save_and_load() -> None:
        kdm.save(MODEL)
        bb.load_model(MODEL)

    study = bb.Study(
        data=[path],
        markers=scenario.panel,
        methods=["pca-dubina", "kdm"],
        time="time",
        time_unit="months",
        event="death",
    )
    results = bb.run_study(study)
    kdm = fit("kdm")
    as_bioage = fit("kdm-bioage", impute="none").predict(table)
    ppa = fit("ppa", trees=100)
    # The first explanation compiles, which is not what is being timed.
    ppa.explain(table.head(50))

    work: dict[str, Callable[[], object]] = {
        "simulate_cohort": lambda: bb.simulate_cohort(scenario),
        "read_data": lambda: bb.read_data(path),
        **{f"{name}: fit, predict": partial(fit_and_predict, name) for name in (*CLASSICAL, *FLEXIBLE)},
        "kdm with lowrank: fit": lambda: fit("kdm", impute="lowrank"),
        "kdm with mice: fit": lambda: fit("kdm", impute="mice"),
        "kdm with knn: fit": lambda: fit("kdm", impute="knn"),
        "ppa, 100 trees: fit": lambda: fit("ppa", trees=100),
        "ppa, 100 trees: explain": lambda: ppa.explain(table),
        "details": lambda: kdm.details(table),
        "save, load_model": save_and_load,
        "verify (a failure)": lambda: bb.verify(table, "mine", "kdm", markers=scenario.panel, impute="median"),
        "assert_matches_bioage": lambda: assert_matches_bioage(as_bioage, table, markers=scenario.panel),
        "compare": lambda: bb.compare(table["mine"], table["true_age"]),
        "bootstrap, 100 resamples": lambda: bb.bootstrap(kdm, table, resamples=100),
        "simulation_study, 1 replicate": lambda: bb.simulation_study(scenario, replicates=1),
        "run_study": lambda: bb.run_study(study),
        "write_results": lambda: bb.write_results(results, FOLDER / "out", force=True),
        "figures.bland_altman": lambda: figures.bland_altman(results),
    }
    return {name: best_time(job) for name, job in work.items()}


def small_and_large(heading: str, measure: Callable[[Simulated], dict[str, float]]) -> None:
    small = measure(simulate(SMALL))
    large = measure(simulate(LARGE))
    header(heading, f"{SMALL:,} people", f"{LARGE:,} people")
    for name in small:
        row(f"`{name}`", spelled(small[name]), spelled(large[name]))
    print()


def cost_row(*labels: str, cost: Cost) -> None:
    row(*labels, spelled(cost.seconds), f"{cost.gigabytes:.2f} GB")


def at_scale() -> None:
    header("Job", "People", "Time", "Peak memory")
    for people in (BIOBANK // 10, BIOBANK):
        cohort = simulate(people, markers=29)
        methods = f"--method={','.join(CLASSICAL)}"
        cost = process("run", cohort.path, cohort.markers_option, methods, *UNITS, *FOLLOW_UP, *OUT)
        cost_row("`run`: five methods, 29 markers, survival", f"{people:,}", cost=cost)
    for people in (500_000, 5_000_000):
        cohort = simulate(people, markers=13)
        cost = process("score", cohort.path, cohort.markers_option, "--method", "kdm", "--out", FOLDER / "scores.csv")
        cost_row("`score`: KDM, 13 markers", f"{people:,}", cost=cost)
    cost_row("`compare`", "500,000", cost=process("compare", FOLDER / "500000.csv", "true_age", "age"))


def long_studies() -> None:
    header("Study", "Time", "Peak memory")
    for name in ("nhanes-bioage", "nhanes-leaderboard", "nhanes-ppa"):
        cost_row(f"`{name}`", cost=process("run", name, "--bioage", "recorded", "--out", Path("reports", name)))


def main(parts: list[str]) -> None:
    warnings.simplefilter("ignore")
    if "commands" in parts:
        small_and_large("Command", time_commands)
    if "functions" in parts:
        small_and_large("Function", time_functions)
    if "at_scale" in parts:
        at_scale()
    if "long_studies" in parts:
        long_studies()


if __name__ == "__main__":
    main(sys.argv[1:] or ["commands", "functions", "at_scale"])
