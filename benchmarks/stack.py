"""`stack` beside scikit-learn's StackingRegressor on QMDiab, with ages shuffled, and on 2,000 people × 15,000 columns.

    python benchmarks/stack.py [SEED ...]

QMDiab's four files are looked for in cohorts/ under BACALC_BENCH_DATA. Times are seconds of CPU.
"""

import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from measuring import header, process, row
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import StackingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNetCV, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bacalc_bench import Stack, Study, run_study

PREFIXES = {"plasma": "P::", "urine": "U::", "saliva": "S::"}
BLOCKS = {fluid: f"{prefix}*" for fluid, prefix in PREFIXES.items()}
SHUFFLES = 20

Predictor = Callable[[pd.DataFrame, pd.DataFrame], np.ndarray]


def qmdiab() -> pd.DataFrame:
    folder = Path(os.environ["BACALC_BENCH_DATA"], "cohorts")
    people = pd.read_csv(folder / "qmdiab_people.csv")
    for fluid in PREFIXES:
        people = people.merge(pd.read_csv(folder / f"qmdiab_{fluid}.csv.gz"), on="id")
    return people


def by_stack(training: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    return Stack(blocks=BLOCKS).fit(training).predict(new).to_numpy()


def by_scikit_learn(training: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
    """Its search is narrower than ElasticNetCV's default, which takes far longer."""
    nets = []
    for fluid, prefix in PREFIXES.items():
        block = make_column_transformer((StandardScaler(), make_column_selector(f"^{prefix}")))
        nets.append((fluid, make_pipeline(block, ElasticNetCV(alphas=30, eps=0.01))))
    return StackingRegressor(nets, final_estimator=RidgeCV()).fit(training, training["age"]).predict(new)


def error_and_time(predict: Predictor, people: pd.DataFrame, seed: int) -> list[str]:
    start = time.process_time()
    predicted = np.empty(len(people))
    for seen, unseen in KFold(5, shuffle=True, random_state=seed).split(people):
        predicted[unseen] = predict(people.iloc[seen], people.iloc[unseen])
    return [f"{np.abs(predicted - people['age']).mean():.2f}", f"{time.process_time() - start:.1f}"]


def against_scikit_learn(people: pd.DataFrame, seeds: list[int]) -> None:
    header("Seed of the five folds", "MAE of stack", "Seconds", "MAE of StackingRegressor", "Seconds")
    for seed in seeds:
        row(seed, *error_and_time(by_stack, people, seed), *error_and_time(by_scikit_learn, people, seed))


def with_ages_shuffled(people: pd.DataFrame, folder: Path) -> None:
    findings = 0
    for seed in range(1000, 1000 + SHUFFLES):
        shuffled = people.assign(age=np.random.default_rng(seed).permutation(people["age"]))
        shuffled.to_parquet(folder / "shuffled.parquet")
        results = run_study(Study(data=[folder / "shuffled.parquet"], blocks=BLOCKS, analyses=[]))
        if results.tables["stack_errors"]["gain_low"].item() > 0:
            findings += 1
    print(f"\nWith ages shuffled, {findings} of {SHUFFLES} reports found anything.\n", flush=True)


def on_a_wide_file(folder: Path) -> None:
    """The file has every digit, as pandas and R write them, and so is over 500 MB."""
    random = np.random.default_rng(0)
    age = random.uniform(20, 80, 2000)
    columns = {"id": np.arange(len(age)), "age": age}
    for prefix in PREFIXES.values():
        values = random.normal(size=(5000, len(age)))
        values[:50] += random.normal(scale=0.3, size=(50, 1)) * (age - age.mean()) / age.std()
        columns |= {f"{prefix}{number}": marker for number, marker in enumerate(values)}
    pyarrow.csv.write_csv(pa.table(columns), folder / "wide.csv")
    header("From CSV to report, 2,000 × 15,000", "Seconds on the clock", "GB")
    for label, blocks in {"Three blocks": BLOCKS, "One block": {"all": "*"}}.items():
        options = [f"--block={name}={pattern}" for name, pattern in blocks.items()]
        cost = process("run", folder / "wide.csv", *options, "--out", folder / "report")
        row(label, f"{cost.seconds:.0f}", f"{cost.gigabytes:.2f}")


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    people = qmdiab()
    against_scikit_learn(people, seeds=[int(seed) for seed in sys.argv[1:]] or [100, 101, 102])
    with tempfile.TemporaryDirectory() as folder:
        with_ages_shuffled(people, Path(folder))
        on_a_wide_file(Path(folder))


if __name__ == "__main__":
    main()
