"""Each job beside its peer, in one run: python benchmarks/against_peers.py [JOB...]

It needs NHANES, R and BioAge. BACALC_SOURCE names a clone of BACalc; agingclockbench and woodelf-explainer
are timed where they can be imported. A job whose peer is absent says so.
"""

import os
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from floor import bare_kdm
from measuring import header, process, row, spelled

import bacalc_bench as bb
import r_bridge
from bacalc_bench.analyses.survival.tables import survival_tables
from bacalc_bench.data.cohorts.built_in import PAPER_PANEL
from bacalc_bench.data.cohorts.cdc_nhanes import labs
from bacalc_bench.data.io.readers import read_files
from bacalc_bench.data.markers import find_marker
from bacalc_bench.data.screening import Screening
from bacalc_bench.evidence.timing import best_time, fit_and_predict, timing_matrix
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People

SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
# NHANES IV with its missing markers, and with those imputed.
RAW = bb.load_cohort("nhanes4")[["age", *PAPER_PANEL]]
IMPUTED = timing_matrix(len(RAW)).people
DAYS_PER_MONTH = 30.4375

# Its arguments are BACalc's folder, the data file and the folder for the results.
BACALC_PIPELINE = f"""
import sys, pathlib, pandas
sys.path.insert(0, sys.argv[1])
import ba_core
ba_core.run_ba_pipeline(pandas.read_csv(sys.argv[2]), "age", {PAPER_PANEL}, None, pathlib.Path(sys.argv[3]))
"""
BIOAGE_WORKFLOW = """
x <- cbind(kdm_nhanes(markers)$data, phenoage_nhanes(markers)$data["phenoage_advance"],
           hd_nhanes(markers)$data[c("hd", "hd_log")])
scores <- c("kdm_advance", "phenoage_advance", "hd", "hd_log")
table_surv(x, scores, scores)
table_health(x, scores, c("health", "adl", "lnwalk", "grip_scaled"), scores)
table_ses(x, scores, c("edu", "annual_income", "poverty_ratio"), scores)
"""
COX_IN_R = """
for (score in markers) {
  coxph(reformulate(score, "Surv(time, death)"), people)
  concordance(coxph(reformulate(c(score, "age", "sex"), "Surv(time, death)"), people))
}
"""


def report(job: str, ours: float, peer: str, theirs: float) -> None:
    """Print one row of the table, from the two times in seconds."""
    ratio = theirs / ours
    times_faster = f"{ratio:,.0f}" if ratio >= 20 else f"{ratio:.2f}"
    row(job, spelled(ours), peer, spelled(theirs), times_faster)


def seconds_in_r(code: str, people: pd.DataFrame | None, markers: list[str], repeats: int = 3) -> float:
    """The best time of R code that uses `people` and `markers`. By R's own clock, so passing them is not counted."""
    source = f"""function(people, markers) {{
      library(BioAge)
      library(survival)
      min(replicate({repeats}, system.time({{ {code} }})[["elapsed"]]))
    }}"""
    return r_bridge.call(source, people, markers)[0]


def seconds_of_kdm_calc() -> float:
    return seconds_in_r("kdm_calc(people, markers)", IMPUTED[["age", *PAPER_PANEL]], PAPER_PANEL)


def seconds_of_method(name: str) -> float:
    return best_time(lambda: fit_and_predict(name, IMPUTED, PAPER_PANEL))


def methods() -> None:
    report("KDM, fit and score", seconds_of_method("kdm"), "BioAge `kdm_calc`", seconds_of_kdm_calc())

    x = np.asfortranarray(IMPUTED[PAPER_PANEL])
    age = IMPUTED["age"].to_numpy()
    bare = best_time(lambda: bare_kdm(x, age))
    report("KDM, fit and score", seconds_of_method("kdm"), "the same sums in bare NumPy", bare)

    for_bioage = IMPUTED.drop(columns="crp").assign(status=IMPUTED["death"], sampleID=np.arange(len(IMPUTED)))
    hd_calc = seconds_in_r("hd_calc(people, people[people$age <= 30, ], markers)", for_bioage, PAPER_PANEL)
    report("HD, fit and score", seconds_of_method("hd"), "BioAge `hd_calc`", hd_calc)
    phenoage_calc = seconds_in_r("phenoage_calc(people, markers)", for_bioage, PAPER_PANEL)
    report("PhenoAge, fit and score", seconds_of_method("phenoage"), "BioAge `phenoage_calc`", phenoage_calc)


def screening() -> None:
    """Of 29 markers in 500,000 people, with gaps, and an impossible cell in every tenth marker."""
    cdc = bb.load_cohort("nhanes-cdc")
    markers = labs()[:29]
    people = cdc[["age", *markers]].dropna(thresh=25).sample(500_000, replace=True, random_state=0, ignore_index=True)
    people.loc[1234, markers[::10]] = -9
    people.to_csv(path := FOLDER / "large.csv", index=False)
    data = read_files([path])
    ours = best_time(lambda: [Screening().apply(find_marker(data, name)) for name in markers])
    report("Screening 500,000 × 29", ours, "reading that CSV", best_time(lambda: read_files([path])))


def workflow() -> None:
    study = bb.load_study("nhanes-bioage")
    study = study.updated(methods=["kdm-bioage", "phenoage", "hd-bioage"], analyses=["bioage-tables"])
    ours = min(best_time(lambda: bb.run_study(study)) for _ in range(2))
    theirs = seconds_in_r(BIOAGE_WORKFLOW, None, study.markers, repeats=2)
    report("Three measures and three tables", ours, "BioAge's own functions", theirs)


def commands() -> None:
    path = FOLDER / "nhanes.csv"
    RAW.to_csv(path, index=False)
    pipeline = [sys.executable, "-c", BACALC_PIPELINE]
    bacalc = process(os.environ["BACALC_SOURCE"], path, FOLDER / "bacalc", repeats=3, command=pipeline)

    options = ["--markers", ",".join(PAPER_PANEL), "--method", "pca-dubina,kdm", "--out", FOLDER / "scores.csv"]
    score = process("score", path, *options, repeats=5)
    report("`score` on the CSV, whole process", score.seconds, "BACalc's pipeline, whole process", bacalc.seconds)

    run = process("run", "nhanes", "--bioage", "recorded", "--out", FOLDER / "nhanes", repeats=3)
    theirs = bacalc.seconds + seconds_of_kdm_calc()
    report("`run nhanes`, recorded, with its report", run.seconds, "BACalc's pipeline and `kdm_calc`", theirs)


def imputers() -> None:
    from sklearn.experimental import enable_iterative_imputer  # noqa: F401
    from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

    four = [SimpleImputer(strategy="median"), SimpleImputer(), KNNImputer(), IterativeImputer(random_state=0)]
    theirs = best_time(lambda: [imputer.fit_transform(RAW[PAPER_PANEL]) for imputer in four])
    run = process("run", "nhanes-imputation", "--out", FOLDER / "imputers")
    report("`run nhanes-imputation`, whole process", run.seconds, "scikit-learn's four imputers alone", theirs)


def diagnosis() -> None:
    theirs = seconds_of_kdm_calc()
    people = bb.load_cohort("nhanes4")
    bacalcs = bb.get_method("kdm-bacalc", markers=PAPER_PANEL).fit(people).predict(people)
    trained_on_some = bb.get_method("kdm", markers=PAPER_PANEL, impute="median").fit(people[:9000])
    columns = {
        "Diagnosing BACalc's column": bacalcs,
        "Diagnosing BioAge's column": bb.get_method("kdm-bioage", markers=PAPER_PANEL).fit(people).predict(people),
        "Diagnosing a KDM that was trained on others": trained_on_some.predict(people),
        "Finding no cause for a column of noise": people["age"] + np.random.default_rng(0).normal(0, 8, len(people)),
    }
    for job, column in columns.items():
        ours = best_time(partial(bb.verify, people, column, "kdm", markers=PAPER_PANEL, impute="median"))
        report(job, ours, "one `kdm_calc`", theirs)


def bootstrap() -> None:
    model = bb.get_method("kdm", markers=PAPER_PANEL, impute="median", max_missing=1)
    ours = best_time(lambda: bb.bootstrap(model, RAW))
    report("1,000 bootstrap refits of imputation and KDM", ours, "two `kdm_calc`", 2 * seconds_of_kdm_calc())


def survival() -> None:
    scenario = bb.Scenario(people=500_000, markers=6)
    table = bb.simulate_cohort(scenario, seed=5)
    # Follow-up in days, as biobanks have it, so that there are thousands of distinct times.
    days_before_months_end = np.random.default_rng(0).uniform(0, 30, len(table))
    table["time"] = np.ceil(table["time"] * DAYS_PER_MONTH - days_before_months_end)
    age = table["age"].to_numpy()
    people = People(
        age=age,
        covariates={"age": age, "sex": table["sex"].to_numpy(float)},
        months=table["time"].to_numpy(),
        event=table["death"].to_numpy(float),
    )
    scores = {name: Measure(table[name].to_numpy()) for name in scenario.panel}

    peer = "R's `coxph` and `concordance`"
    theirs = seconds_in_r(COX_IN_R, table, scenario.panel, repeats=1)
    the_same = best_time(lambda: survival_tables(scores, people, tables=["hazard_ratios", "concordance"]))
    report("Hazard ratios and C for 6 scores, 500,000 people", the_same, peer, theirs)
    everything = best_time(lambda: survival_tables(scores, people))
    report("The same, with classes, curves, AUC and calibration", everything, peer, theirs)


def agingclockbench() -> None:
    from agingclockbench.clocks.kdm import KDM

    our_names = ["albumin", "creat", "glucose", "rdw", "mcv", "wbc", "alp", "lymph"]
    their_names = list(KDM().required_columns[1:])
    table = IMPUTED[["age", *our_names]].set_axis(["age", *their_names], axis="columns")
    ours = best_time(lambda: fit_and_predict("kdm", table, their_names))
    theirs = best_time(lambda: KDM().fit(table).transform(table))
    report("KDM on eight markers", ours, "agingclockbench", theirs)


def woodelf() -> None:
    from woodelf import WoodelfExplainer

    from bacalc_bench.methods.ppa.boosting import Boosting
    from bacalc_bench.methods.ppa.shapley import contextual_shap

    people = bb.load_cohort("nhanes-cdc").query("20 <= age <= 79")
    people = people[people[labs()].isna().mean(axis=1) <= 0.1]
    x = people[labs()].to_numpy(np.float32)
    years = people["age"].to_numpy(int)
    booster = Boosting(trees=500, depth=6).train(x, years.astype(float), seed=0, threads=2)
    rows_of_age = {age: np.flatnonzero(years == age) for age in set(years)}

    # The first call compiles, which is not what is being timed.
    contextual_shap(booster, x, rows_of_age[20], years[rows_of_age[20]], rows_of_age)
    ours = best_time(lambda: contextual_shap(booster, x, np.arange(len(x)), years, rows_of_age))
    tables = [pd.DataFrame(x[rows]).add_prefix("f") for rows in rows_of_age.values()]
    theirs = best_time(lambda: [WoodelfExplainer(booster, table).shap_values(table) for table in tables])
    report(f"Contextualised SHAP: {len(x):,} people, 60 ages, 500 trees", ours, "woodelf-explainer, age by age", theirs)


JOBS = (methods, screening, workflow, commands, imputers, diagnosis, bootstrap, survival, agingclockbench, woodelf)


def main(wanted: list[str]) -> None:
    """Time the jobs that are named, or all of them."""
    warnings.simplefilter("ignore")
    header("Job", "Ours", "Peer", "The peer's", "Times faster")
    for job in JOBS:
        if wanted and job.__name__ not in wanted:
            continue
        try:
            job()
        except (ImportError, KeyError, r_bridge.RError) as error:
            print(f"{job.__name__} was not timed: {error!r}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
