"""kdm-spline against kdm on simulated cohorts, and its time and memory. Run: python benchmarks/kdm_spline.py"""

import time
import tracemalloc
import warnings
from dataclasses import replace

from measuring import header, row, spelled

from bacalc_bench import Scenario, get_method, simulate_cohort, simulation_study

REPLICATES = 50
SCENARIOS = {
    "2,000 people, 12 markers": Scenario(),
    "100 people": Scenario(people=100),
    "300 people": Scenario(people=300),
    "20,000 people": Scenario(people=20_000),
    "3 markers": Scenario(markers=3),
    "8 markers": Scenario(markers=8),
    "40 markers": Scenario(markers=40),
    "Bell-shaped ages": Scenario(ages="bell"),
    "Skewed ages": Scenario(ages="skewed"),
    "15% missing": Scenario(missing=0.15),
    "Noise correlated at 0.3": Scenario(correlation=0.3),
}


def errors() -> None:
    header("Scenario", "Straight: `kdm`", "`kdm-spline`", "Change", "Curvature 2: `kdm`", "`kdm-spline`", "Change")
    for label, scenario in SCENARIOS.items():
        cells = []
        for curvature in (0, 2):
            bent = replace(scenario, curvature=curvature)
            table = simulation_study(bent, ["kdm", "kdm-spline"], REPLICATES, departures=False).table
            rmse = table.set_index("method")["rmse"]
            cells += [
                f"{rmse['kdm']:.2f}",
                f"{rmse['kdm-spline']:.2f}",
                f"{rmse['kdm-spline'] / rmse['kdm'] - 1:+z.1%}",
            ]
        row(label, *cells)


def costs() -> None:
    header("People", "Fit", "Score", "Peak memory")
    for people in (5_000, 50_000, 500_000):
        scenario = Scenario(people=people, curvature=1)
        cohort = simulate_cohort(scenario)
        model = get_method("kdm-spline", markers=scenario.panel, screen=False)
        start = time.process_time()
        model.fit(cohort)
        fitted = time.process_time()
        model.predict(cohort)
        scored = time.process_time()
        tracemalloc.start()
        model.fit(cohort).predict(cohort)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        row(f"{people:,}", spelled(fitted - start), spelled(scored - fitted), f"{peak / 1e6:.0f} MB")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    errors()
    print()
    costs()
