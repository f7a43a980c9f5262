"""The models of change beside R and lifelines: python benchmarks/trajectories.py [PEOPLE]

It needs R with lme4. Times are CPU times, so several cores do not flatter either side. Both sides get the same rows,
already in memory.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from lifelines import CoxTimeVaryingFitter
from measuring import cpu_seconds, header, process, row, spelled

import r_bridge
from bacalc_bench import Scenario, simulate_cohort
from bacalc_bench.outcomes.mixed import fit_mixed
from bacalc_bench.outcomes.people import People
from bacalc_bench.outcomes.time_varying import fit_time_varying, split_follow_up

VISITS = 4
REPEATS = 3
IN_R = """function(d) {
  library(survival); loadNamespace("lme4")
  cpu <- function(work) sum(system.time(work)[1:2])
  mixed <- cpu(m <- suppressWarnings(lme4::lmer(clock ~ years + (years | person), d)))
  first <- d[!duplicated(d$person), ]
  cox <- cpu({
    long <- tmerge(first[c("person", "entry")], first, id = person, died = event(exit, death))
    long <- tmerge(long, d, id = person, x = tdc(years, clock))
    b <- coef(coxph(Surv(tstart, tstop, died) ~ x + entry, long))[[1]]
  })
  list(mixed = mixed, cox = cox, slope = lme4::fixef(m)[[2]], b = b)
}"""


def simulate(people: int) -> pd.DataFrame:
    """Everyone comes four times, on days of their own, and may die after that."""
    table = simulate_cohort(Scenario(people=people, markers=1, visits=VISITS, visit_years=2, mortality=0))
    random = np.random.default_rng(0)
    person = table["id"].to_numpy() - 1
    days = np.round(table["month"] / 12 * 365.25 * random.uniform(0.9, 1.1, len(table)))
    last = table.groupby("id").last()
    lifetime = random.exponential(60 * np.exp(-0.09 * (last["true_age"].to_numpy() - 60)))
    exit_days = np.ceil(365.25 * (7 + np.minimum(lifetime, 8)))
    columns = {
        "person": person,
        "years": days / 365.25,
        "entry": table.groupby("id")["age"].transform("first"),
        "clock": table["clock"],
        "exit": exit_days[person] / 365.25,
        "death": (lifetime < 8).astype(float)[person],
    }
    return pd.DataFrame(columns)


def compare(people: int) -> None:
    table = simulate(people)
    person = table["person"].to_numpy()
    years = table["years"].to_numpy()
    clock = table["clock"].to_numpy()
    first = table.drop_duplicates("person")
    age = first["entry"].to_numpy()
    exits = first["exit"].to_numpy()
    followed = People(age, {"age": age}, 12 * exits, first["death"].to_numpy())

    def cox() -> float:
        return fit_time_varying(clock, split_follow_up(person, years, exits), followed).coefficients[0]

    runs = [r_bridge.call(IN_R, table) for _ in range(REPEATS)]
    mixed = partial(fit_mixed, person, years, clock)
    for label, work, key, ours, theirs in [
        ("Mixed model; lme4", mixed, "mixed", mixed().slope, runs[0]["slope"]),
        ("Time-varying Cox; tmerge and coxph", cox, "cox", cox(), runs[0]["b"]),
    ]:
        here = cpu_seconds(work)
        in_r = min(np.asarray(run[key]).item() for run in runs)
        difference = abs(ours - np.asarray(theirs).item())
        row(label, f"{people:,}", spelled(here), spelled(in_r), f"{in_r / here:.0f}", f"{difference:.0e}")

    intervals = split_follow_up(person, years, exits)
    long = pd.DataFrame({"start": intervals.start, "stop": intervals.stop, "x": clock[intervals.visit]})
    long = long.assign(age=age[intervals.person], event=followed.event[intervals.person] * intervals.is_last)
    here = cpu_seconds(cox)
    in_lifelines = cpu_seconds(lambda: CoxTimeVaryingFitter().fit(long, "event"), repeats=1)
    row(
        "Time-varying Cox; lifelines",
        f"{people:,}",
        spelled(here),
        spelled(in_lifelines),
        f"{in_lifelines / here:.0f}",
        "",
    )


def growth(people: int) -> None:
    """The mixed model alone, and the whole command with its report."""
    table = simulate(people)
    model = cpu_seconds(
        partial(fit_mixed, table["person"].to_numpy(), table["years"].to_numpy(), table["clock"].to_numpy())
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "visits.csv")
        table.to_csv(path, index=False)
        columns = ["--id", "person", "--visit", "years", "--age", "entry", "--score", "clock:age"]
        follow_up = ["--time", "exit", "--time-unit", "years", "--event", "death", "--landmark", 6.8]
        whole = process("run", path, *columns, *follow_up, "--analyses", "trajectories", "--out", Path(folder, "out"))
    row(f"{people:,}", spelled(model), spelled(whole.seconds))


def main() -> None:
    people = int(sys.argv[1]) if len(sys.argv) > 1 else 50_000
    header("Model; peer", "People", "Here", "Peer", "Times faster", "Difference")
    compare(people)
    print()
    header("People", "Mixed model", "Whole command, by the clock")
    for size in (people // 4, people, people * 4):
        growth(size)


if __name__ == "__main__":
    main()
