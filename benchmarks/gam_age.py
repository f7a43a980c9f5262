"""gam-age beside R's mgcv, at biobank size, and against LinAge2: python benchmarks/gam_age.py [LINAGE2.csv]

It needs R with mgcv, and the CDC's files. LINAGE2.csv has the columns SEQN and linage2. Times are CPU times.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import cpu_seconds, header, process, row, spelled
from scipy import special, stats

import r_bridge
from bacalc_bench import BacalcWarning, get_method, load_cohort, load_study
from bacalc_bench.outcomes.discrimination import concordance
from bacalc_bench.report.formats import in_sentence

LEADERBOARD = load_study("nhanes-leaderboard")
IN_R = """function(d) {
  smooths <- paste0("s(", grep("^x", names(d), value = TRUE), ", bs = 'cr')", collapse = " + ")
  model <- as.formula(paste("time ~ age + sex +", smooths))
  loadNamespace("mgcv")
  list(seconds = sum(system.time(mgcv::gam(model, family = mgcv::cox.ph(), data = d, weights = death))[1:2]))
}"""


def beside_mgcv(nhanes: pd.DataFrame) -> None:
    """mgcv gets the same imputed markers as normal scores, and has no terms that vary with age or sex to fit."""
    people = nhanes[nhanes["age"].between(20, 79) & nhanes["time"].notna()]
    model = get_method("gam-age", markers=LEADERBOARD.markers, sex="sex", impute="median")
    ours = cpu_seconds(lambda: model.fit(people))
    sample = model.imputation_.apply(model.read(people, training=True))
    sample = sample.take(model.row_rules.trainable(sample))
    table = pd.DataFrame(special.ndtri((stats.rankdata(sample.x, axis=0) - 0.5) / len(sample))).add_prefix("x")
    table = table.assign(age=sample.age, sex=sample.sex.codes, time=sample.months, death=sample.event)
    theirs = r_bridge.call(IN_R, table)["seconds"].item()
    header("Job", "gam-age", "mgcv", "Times faster")
    row(f"{len(sample):,} people × {len(sample.names)} markers", spelled(ours), spelled(theirs), f"{theirs / ours:.0f}")


def at_biobank_size(people: int, markers: int) -> None:
    """Every death has a time of its own, which is the hardest case."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(people, markers)).round(3)).add_prefix("m")
    names = ",".join(table)
    table["age"] = random.uniform(40, 80, people).round(1)
    table["sex"] = random.integers(1, 3, people)
    log_hazard = 0.09 * (table["age"] - 60) + 0.2 * table["m0"] ** 2 + 0.1 * table.iloc[:, 1:10].sum(axis=1) - 5.3
    lifetime = random.exponential(np.exp(-log_hazard))
    table["time"] = np.minimum(lifetime, 12).round(6)
    table["death"] = (lifetime < 12).astype(int)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "people.parquet")
        table.to_parquet(file)
        follow_up = ["--time", "time", "--time-unit", "years", "--event", "death"]
        out = Path(folder, "scores.csv")
        cost = process("score", file, "--method", "gam-age", "--markers", names, *follow_up, "--out", out)
    row(f"`score`, {people:,} × {markers}", spelled(cost.seconds), f"{cost.gigabytes:.2f} GB")


def against_linage2(nhanes: pd.DataFrame, file: str) -> None:
    """Trained on the adults of the other cycles, and judged on those of 2001-2002 whom LinAge2 scores."""
    linage2 = pd.read_csv(file, index_col="SEQN")["linage2"]
    theirs = nhanes["SEQN"].astype(int).map(linage2)
    is_held_out = nhanes["year"] == 2001
    judged = nhanes[is_held_out & nhanes["age"].between(40, 84) & nhanes["time"].notna() & theirs.notna()]
    markers = [*LEADERBOARD.method["gam-age-wide"].markers, "cotinine"]
    model = get_method("gam-age", markers=markers, sex="sex", impute="median")
    model.fit(nhanes[~is_held_out & (nhanes["age"] >= 20)])
    follow_up = (judged["time"].to_numpy(), judged["death"].to_numpy(), None)
    our_c = concordance(model.predict(judged).to_numpy(), *follow_up)
    their_c = concordance(theirs[judged.index].to_numpy(), *follow_up)
    difference = in_sentence((our_c - their_c).columns("difference", None), "difference", 4)
    header("People; deaths", "C of gam-age", "C of LinAge2", "Difference")
    row(f"{len(judged):,}; {judged['death'].sum():.0f}", f"{our_c.value:.4f}", f"{their_c.value:.4f}", difference)


def main() -> None:
    warnings.simplefilter("ignore", BacalcWarning)
    nhanes = load_cohort("nhanes-cdc")
    beside_mgcv(nhanes)
    header("Whole process", "Time", "Peak memory")
    for people in (2000, 125_000, 500_000):
        at_biobank_size(people, markers=50)
    if len(sys.argv) > 1:
        against_linage2(nhanes, sys.argv[1])


if __name__ == "__main__":
    main()
