"""Twenty scores head to head, beside R: python benchmarks/head_to_head.py [PEOPLE]

It needs R. Times are CPU times, so several cores do not flatter either side. R fits every score and takes all their
concordances, but only some of the pairs, whose time is scaled up to all of them. Like us, it fits a pair twice: capped
and plain.
"""

import sys
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import header, process, row, spelled

import r_bridge
from bacalc_bench.analyses.head_to_head.computation import Comparison, head_to_head
from bacalc_bench.outcomes.capping import cap_extremes
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People

NAMES = [f"score_{number}" for number in range(20)]
PAIRS = list(combinations(NAMES, 2))
PAIRS_IN_R = PAIRS[::19]
DAYS_PER_YEAR = 365.25

# coxph is what a user calls. coxph.fit is its bare engine, without the model frame, the residuals and the concordance.
IN_R = """function(d, scores, firsts, seconds) {
  library(survival)
  cpu <- function(work) sum(system.time(work)[1:2])
  y <- Surv(d$time, d$death)
  fit <- function(terms) coxph(reformulate(c(terms, "age", "sex"), "Surv(time, death)"), d)
  bare <- function(terms) coxph.fit(as.matrix(d[c(terms, "age", "sex")]), y, NULL, NULL, NULL, coxph.control(), NULL,
                                    "efron", NULL, resid = FALSE)
  singles <- cpu(predictors <- sapply(scores, function(score) fit(score)$linear.predictors))
  list(
    singles = singles,
    bare_singles = cpu(for (score in scores) bare(score)),
    concordances = cpu(c_index <- concordancefit(y, predictors, reverse = TRUE)),
    pairs = cpu(given <- mapply(function(a, b) coef(fit(c(a, b)))[[1]], firsts, seconds)),
    plain_pairs = cpu(mapply(function(a, b) fit(paste0("plain_", c(a, b)))$iter, firsts, seconds)),
    bare_pairs = cpu(mapply(function(a, b) bare(c(a, b))$iter + bare(paste0("plain_", c(a, b)))$iter, firsts, seconds)),
    c_index = unname(c_index$concordance), variance = c_index$var, given = unname(given)
  )
}"""


def simulate(size: int) -> pd.DataFrame:
    """A biobank with follow-up in days. Every score has heavy tails, so each pair is fitted both capped and plain."""
    random = np.random.default_rng(0)
    age = random.uniform(40, 70, size)
    sex = random.integers(1, 3, size)
    frailty = random.normal(size=size)
    lifetime = random.exponential(130 * np.exp(-0.09 * (age - 55) - 0.4 * (sex - 1.5) - 0.6 * frailty))
    watched = random.uniform(12, 16, size)
    days = np.ceil(DAYS_PER_YEAR * np.minimum(lifetime, watched))
    table = pd.DataFrame({"age": age, "sex": sex, "time": days, "death": (lifetime < watched).astype(float)})
    for name, signal in zip(NAMES, np.linspace(0, 4, len(NAMES)), strict=True):
        table[name] = age + signal * frailty + 3 * random.standard_t(5, size)
    return table


def compare_here(table: pd.DataFrame) -> tuple[Comparison, float]:
    """The whole analysis, and its CPU time."""
    age = table["age"].to_numpy()
    covariates = {"age": age, "sex": table["sex"].to_numpy(float)}
    people = People(age, covariates, months=table["time"].to_numpy(), event=table["death"].to_numpy())
    measures = {name: Measure(table[name].to_numpy() - age) for name in NAMES}
    start = time.process_time()
    found = head_to_head(measures, people)
    return found, time.process_time() - start


def compare_in_r(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """R's times and results. It is handed the capped scores ready-made, beside the plain ones."""
    age = table["age"].to_numpy()
    capped = {name: cap_extremes(table[name].to_numpy() - age, age).values for name in NAMES}
    plain = {f"plain_{name}": table[name].to_numpy() - age for name in NAMES}
    firsts = [first for first, _ in PAIRS_IN_R]
    seconds = [second for _, second in PAIRS_IN_R]
    return r_bridge.call(IN_R, table.assign(**capped, **plain), NAMES, firsts, seconds, timeout=3600)


def largest_difference(ours: Comparison, theirs: dict[str, np.ndarray]) -> float:
    """Between the two sides' concordances, errors of their paired differences, and coefficients given the other."""
    c_index = ours.scores.set_index("method").loc[NAMES, "c_index"]
    given = ours.given.set_index(["method", "given"]).loc[PAIRS_IN_R, "capped_coefficient"]
    first = ours.pairs["first"].map(NAMES.index)
    second = ours.pairs["second"].map(NAMES.index)
    variance = theirs["variance"]
    errors = np.sqrt(variance[first, first] + variance[second, second] - 2 * variance[first, second])
    differences = [c_index - theirs["c_index"], given - theirs["given"], ours.pairs["se"] - errors]
    return max(difference.abs().max() for difference in differences)


def whole_command(table: pd.DataFrame) -> None:
    """From reading a file to the written report, by the clock."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "people.parquet")
        table.to_parquet(path)
        scores = [word for name in NAMES for word in ("--score", name)]
        follow_up = ["--time", "time", "--time-unit", "days", "--event", "death"]
        cost = process("run", path, *scores, *follow_up, "--analyses", "head-to-head", "--out", Path(folder, "out"))
    print(f"\nThe whole command, with its report: {spelled(cost.seconds)} and {cost.gigabytes:.2f} GB.")


def main(size: int) -> None:
    table = simulate(size)
    ours, our_seconds = compare_here(table)
    theirs = compare_in_r(table)
    scale = len(PAIRS) / len(PAIRS_IN_R)
    peers = {
        "`coxph`": theirs["singles"] + theirs["concordances"] + scale * (theirs["pairs"] + theirs["plain_pairs"]),
        "`coxph.fit`": theirs["bare_singles"] + theirs["concordances"] + scale * theirs["bare_pairs"],
    }
    print(f"{len(NAMES)} scores, {size:,} people, {int(table['death'].sum()):,} deaths.")
    print(f"R's pairs are scaled from {len(PAIRS_IN_R)} of the {len(PAIRS)}.\n")
    header("Here", "Peer", "Its time", "Share")
    for peer, seconds in peers.items():
        share = our_seconds / seconds.item()
        row(spelled(our_seconds), f"R's {peer} and `concordancefit`", spelled(seconds.item()), f"{share:.1%}")
    print(f"\nThe largest difference from R: {largest_difference(ours, theirs):.1e}.")
    whole_command(table)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500_000)
