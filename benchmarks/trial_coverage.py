"""How often a trial's 95% interval covers the true effect, from the file to the table.

    python benchmarks/trial_coverage.py [TRIALS]

The column `clock` has exactly the simulated effect. A method that is fitted on the trial's own first visits has a scale
of its own, so its true effect is found by scoring the same people again, drawn without the treatment.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from bacalc_bench import Results, Scenario, Study, run_study, simulate_cohort

TRIAL = Scenario(people=200, markers=8, visits=2, arms=2, effect=-2, dropout=0.1, mortality=0)
METHODS = ["kdm", "pca-dubina"]
BA_E = "kdm, BA_E"


def analyse(people: pd.DataFrame, folder: str) -> Results:
    path = Path(folder, "trial.csv")
    people.to_csv(path, index=False)
    keys = {"visit": "month", "arm": "arm", "control": "control", "markers": TRIAL.panel}
    return run_study(Study(data=[path], methods=METHODS, scores=["clock:age"], analyses=[], **keys))


def of_ba_e(results: Results) -> pd.Series:
    checks = results.tables["trial_checks"]
    return checks[checks["check"].str.contains("BA_E")].iloc[0]


def one_trial(scenario: Scenario, seed: int, folder: str) -> pd.DataFrame:
    """For each score: its error, whether the interval covers, and whether the untreated twin is significant."""
    people = simulate_cohort(scenario, seed)
    treated = analyse(people, folder)
    untreated = analyse(simulate_cohort(replace(scenario, effect=0), seed), folder)
    effects = treated.tables["trial_effects"].set_index("method")
    on_treatment = ((people["arm"] == "treatment") & (people["month"] > 0)).to_numpy()
    truth = (treated.scores[effects.index] - untreated.scores[effects.index])[on_treatment].mean()
    p_without_effect = untreated.tables["trial_effects"].set_index("method")["p"]

    # KDM's BA_E is on the scale of true age, so it is held to the simulated effect itself.
    if "kdm" not in treated.failures:
        effects.loc[BA_E] = of_ba_e(treated)
        truth[BA_E] = scenario.effect
        p_without_effect[BA_E] = of_ba_e(untreated)["p"]
    return pd.DataFrame(
        {
            "true effect": truth,
            "bias": effects["effect"] - truth,
            "coverage": truth.between(effects["effect_low"], effects["effect_high"]),
            "significant without effect": p_without_effect < 0.05,
        }
    )


def main(trials: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for share in (1.0, 0.25):
            found = [one_trial(replace(TRIAL, enrol_oldest=share), seed, folder) for seed in range(trials)]
            print(f"\n{trials} trials that enrol the {share:.0%} who seem oldest")
            by_score = pd.concat(found).groupby(level=0)
            print(by_score.mean().round(3).assign(fitted=by_score.size()).to_string(), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
