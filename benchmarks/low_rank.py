"""lowrank on NHANES's 51 labs: its error on hidden values, and its time. Run: python benchmarks/low_rank.py

It reads ../expected/nhanes_labs.csv.gz, from the folder that BACALC_BENCH_DATA names.
"""

import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import header, row, spelled

from bacalc_bench.data.impute.imputation import IMPUTERS
from bacalc_bench.support.arrays import Floats

FOLDER = Path(os.environ["BACALC_BENCH_DATA"]).parent / "expected"
SHARE_HIDDEN = 0.2


def read_labs() -> Floats:
    names = pd.read_csv(FOLDER / "nhanes_labs_columns.csv")["column"]
    return pd.read_csv(FOLDER / "nhanes_labs.csv.gz")[names].to_numpy(float)


def with_hidden_cells(labs: Floats) -> Floats:
    return np.where(np.random.default_rng(0).random(labs.shape) < SHARE_HIDDEN, np.nan, labs)


def errors(labs: Floats) -> None:
    shown = with_hidden_cells(labs)
    hidden = np.isnan(shown) & ~np.isnan(labs)
    header("Imputer", "MAE, in SDs", "RMSE, in SDs", "Values below 0")
    for name in ("median", "mean", "mice", "lowrank"):
        filled = IMPUTERS[name](shown).fill(shown)
        error = ((filled - labs) / np.nanstd(labs, axis=0))[hidden]
        row(f"`{name}`", f"{np.abs(error).mean():.3f}", f"{np.sqrt(np.mean(error**2)):.3f}", f"{(filled < 0).sum():,}")


def times(labs: Floats) -> None:
    header("People", "Real gaps: fit", "Fill", "A pattern for each person: fit", "Fill")
    for people in (12_500, 50_000, 200_000):
        drawn = labs[np.random.default_rng(0).integers(len(labs), size=people)]
        cells = []
        for x in (drawn, with_hidden_cells(drawn)):
            start = time.process_time()
            filler = IMPUTERS["lowrank"](x)
            fitted = time.process_time()
            filler.fill(x)
            cells += [spelled(fitted - start), spelled(time.process_time() - fitted)]
        row(f"{people:,}", *cells)


if __name__ == "__main__":
    all_labs = read_labs()
    errors(all_labs)
    print()
    times(all_labs)
