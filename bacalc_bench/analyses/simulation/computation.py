"""Each method against a known true biological age, where its model holds and where it does not."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.data.cohorts.synthetic import Scenario, simulate_cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.methods.naming import DISPLAY_NAMES
from bacalc_bench.methods.registry import find_entry, get_method
from bacalc_bench.scoring.fitting import Fitted, Matrices, fit_and_score, read_samples
from bacalc_bench.support.arrays import Floats, correlation
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.parallel import run_tasks

METHODS = ("kdm", "kdm-spline", "kdm-bacalc", "kdm-bioage", "pca-dubina", "phenoage", "hd")
AS_GIVEN = "as given"
AGE_ALONE = "age alone"
# Each departure's label, and what it changes in the scenario.
DEPARTURES: dict[str, dict[str, Any]] = {
    "100 people": {"people": 100},
    "3 markers": {"markers": 3},
    "bell-shaped ages": {"ages": "bell"},
    "skewed ages": {"ages": "skewed"},
    "correlated noise (0.3)": {"correlation": 0.3},
    "non-linear markers": {"curvature": 1.0},
    "15% missing at random": {"missing": 0.15, "mechanism": "random"},
    "15% missing with age": {"missing": 0.15, "mechanism": "age"},
    "15% missing when high": {"missing": 0.15, "mechanism": "value"},
}
METRICS = ("bias", "rmse", "pearson_acceleration", "coverage")

# Beyond these, a method counts as broken.
MOST_REFUSALS = 0.05
LARGEST_BIAS = 0.5
LARGEST_SHARE_OF_AGES_ERROR = 0.99
LOWEST_COVERAGE = 0.93
HIGHEST_COVERAGE = 0.97


@dataclass(frozen=True)
class Simulation:
    """What `simulation_study` found.

    `table` has each method's means over the replicates of each scenario, with their Monte Carlo standard errors.
    """

    scenario: Scenario
    replicates: int
    seed: int
    table: pd.DataFrame

    def settings(self) -> dict[str, object]:
        """Everything that is needed to repeat the simulation."""
        return {**asdict(self.scenario), "replicates": self.replicates, "seed": self.seed}


def shown_name(method: str) -> str:
    """What readers see of a method in the table. A user's own keeps its name."""
    return {**DISPLAY_NAMES, AGE_ALONE: "Age alone"}.get(method, method)


class Replicate(NamedTuple):
    """One cohort to draw: its scenario with that scenario's label, and its number among the replicates."""

    label: str
    scenario: Scenario
    number: int


class Performance(NamedTuple):
    """How one method did in one cohort. What does not apply to the method is NaN."""

    scenario: str
    method: str
    failed: bool = False
    bias: float = np.nan
    rmse: float = np.nan
    pearson_acceleration: float = np.nan
    coverage: float = np.nan
    withheld: float = np.nan


def simulation_study(
    scenario: Scenario | None = None,
    methods: Sequence[str] = METHODS,
    replicates: int = 50,
    seed: int = 0,
    departures: bool = True,
) -> Simulation:
    """Draw cohorts whose true biological age is known, and hold each method to it.

    Parameters
    ----------
    scenario : Scenario, optional
        How the cohorts are drawn. By default, every assumption of KDM holds. Of several visits, the first is judged.
    methods : list of str
        The methods' names. Chronological age itself is always judged too, as "age alone".
    replicates : int, default 50
        The number of cohorts for each scenario.
    seed : int, default 0
        The seed of the cohorts.
    departures : bool, default True
        Also try nine changes to the scenario, such as few people, correlated noise and missing values.

    Returns
    -------
    Simulation
        Its `table` has a row for each scenario and method. `bias` and `rmse` are in years, `pearson_acceleration`
        is the correlation with the true acceleration, and `coverage` is that of the method's 95% intervals, among
        the people who got one. Each is a mean over the replicates, with its Monte Carlo standard error in
        ``NAME_mcse``. `failed` is the share of cohorts that the method refused to fit, and `withheld` the share of
        the others in which it gave no interval. `breaks` says in words what goes wrong.

    Examples
    --------
    >>> from bacalc_bench import simulation_study
    >>> table = simulation_study(methods=["kdm"], replicates=5, departures=False).table
    >>> table.sort_values("rmse")["method"].tolist()
    ['kdm', 'age alone']
    """
    if scenario is None:
        scenario = Scenario()
    if replicates < 1:
        raise InputError(f"replicates must be at least 1, not {replicates}.")
    for name in methods:
        # A misspelt name should stop it before the long work.
        find_entry(name)

    scenarios = {AS_GIVEN: scenario}
    if departures:
        scenarios |= _departures_from(scenario)
    tasks = []
    for label, variant in scenarios.items():
        tasks += [Replicate(label, variant, number) for number in range(replicates)]

    performances = []
    for in_one_cohort in run_tasks("Simulating", partial(_run_replicate, list(methods), seed), tasks):
        performances += in_one_cohort
    table = _means_over_replicates(pd.DataFrame(performances))
    return Simulation(scenario, replicates, seed, table.assign(breaks=_what_breaks(table)))


def _departures_from(scenario: Scenario) -> dict[str, Scenario]:
    """The changed scenarios by their labels, except any that is the given one again."""
    changed = {label: replace(scenario, **change) for label, change in DEPARTURES.items()}
    return {label: variant for label, variant in changed.items() if variant != scenario}


def _run_replicate(methods: list[str], seed: int, replicate: Replicate) -> list[Performance]:
    """Draw one cohort, and judge age itself and each method in it."""
    cohort = simulate_cohort(replicate.scenario, [seed, replicate.number])
    people = Dataset.of(cohort.drop_duplicates("id") if replicate.scenario.visits > 1 else cohort)
    true_age = people.variable("true_age").numbers
    error_of_age = people.variable("age").numbers - true_age
    performances = [Performance(replicate.label, AGE_ALONE, bias=error_of_age.mean(), rmse=_rmse(error_of_age))]

    matrices = Matrices()
    for name in methods:
        # However far a bent marker strays, it is no slip of units for screening to refuse.
        model = get_method(name, markers=replicate.scenario.panel, real=replicate.scenario.panel)
        if find_entry(name).is_plain:
            # A preset keeps its own tool's rule for missing markers.
            model.set_params(impute="median")
        try:
            fitted = fit_and_score(model, read_samples(model, people, train=None), matrices)
        except InputError:
            performances.append(Performance(replicate.label, name, failed=True))
        else:
            performances.append(_judge(replicate.label, fitted, true_age))
    return performances


def _judge(label: str, fitted: Fitted, true_age: Floats) -> Performance:
    """Hold a method to the truth, among the people whom it scored."""
    scored = np.isfinite(fitted.values)
    true_acceleration = true_age - fitted.sample.age
    pearson = correlation(fitted.measure[scored], true_acceleration[scored])
    performance = Performance(label, fitted.model.name, pearson_acceleration=pearson)
    if fitted.model.in_years:
        error = fitted.values[scored] - true_age[scored]
        performance = performance._replace(bias=error.mean(), rmse=_rmse(error))
    details = fitted.model.tabulate(fitted.outputs, fitted.sample)
    if "low" not in details:
        return performance
    has_interval = details["low"].notna()
    if not has_interval.any():
        return performance._replace(withheld=1.0)
    covered = (details["low"] <= true_age) & (true_age <= details["high"])
    return performance._replace(coverage=covered[has_interval].mean(), withheld=0.0)


def _rmse(error: Floats) -> float:
    return np.sqrt(np.mean(error**2))


def _means_over_replicates(performances: pd.DataFrame) -> pd.DataFrame:
    """One row for each scenario and method, in which each mean has its Monte Carlo standard error beside it."""
    grouped = performances.groupby(["scenario", "method"], sort=False)
    columns = {}
    for metric in METRICS:
        columns[metric] = grouped[metric].mean()
        columns[f"{metric}_mcse"] = grouped[metric].sem()
    columns["withheld"] = grouped["withheld"].mean()
    columns["failed"] = grouped["failed"].mean()
    return pd.DataFrame(columns).reset_index()


def _what_breaks(table: pd.DataFrame) -> list[str]:
    """Each row's faults in words, or an empty text where it has none."""
    is_age = table["method"] == AGE_ALONE
    rmse_of_age = table["scenario"].map(table[is_age].set_index("scenario")["rmse"])
    faults = pd.DataFrame(
        {
            "often refuses to fit": table["failed"] > MOST_REFUSALS,
            "often gives no interval": table["withheld"] > MOST_REFUSALS,
            "biased": table["bias"].abs() > LARGEST_BIAS,
            "no better than age alone": ~is_age & (table["rmse"] > LARGEST_SHARE_OF_AGES_ERROR * rmse_of_age),
            "intervals too narrow": table["coverage"] < LOWEST_COVERAGE,
            "intervals too wide": table["coverage"] > HIGHEST_COVERAGE,
        }
    )
    return ["; ".join(faults.columns[found]) for found in faults.to_numpy()]
