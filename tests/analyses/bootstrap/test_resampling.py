"""The bootstrap, and the parallel work that it shares with other analyses."""

import threading
import time

import numpy as np
from helpers import PANEL, optional

from bacalc_bench import Scenario, bootstrap, get_method, simulate_cohort, workers
from bacalc_bench.data.cohorts.synthetic_model import MARKERS
from bacalc_bench.support.progress import listening


def test_bootstrap_intervals_cover_the_true_slopes():
    covered = []
    for seed in range(40):
        table = bootstrap(
            get_method("kdm", markers=PANEL, s2_ba=49.0),
            simulate_cohort(Scenario(people=400), seed),
            resamples=200,
            seed=seed,
        ).parameters
        slopes = table.set_index("parameter").loc[[f"k: {name}" for name in PANEL]]
        truth = np.array([MARKERS[name][1] for name in PANEL])
        covered += list((slopes["estimate_low"] < truth) & (truth < slopes["estimate_high"]))
    assert 0.93 <= np.mean(covered) <= 0.97


def resampled(people):
    return bootstrap(
        [get_method(name, markers=PANEL, impute="median") for name in ("kdm", "pca-dubina")], people, resamples=200
    )


def test_results_do_not_depend_on_the_number_of_workers():
    people, found = simulate_cohort(Scenario(people=12_000, missing=0.05)), []
    for jobs in (1, 3):
        with workers(jobs):
            found.append(resampled(people))
    assert found[0].parameters.equals(found[1].parameters) and found[0].differences.equals(found[1].differences)


def test_a_dask_cluster_gives_the_local_results_even_if_a_worker_is_killed():
    distributed, psutil = optional("distributed"), optional("psutil")
    people = simulate_cohort(Scenario(people=12_000, missing=0.05))
    local, killed = resampled(people), []
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, worker_dashboard_address=None
    ) as cluster:
        victim = psutil.Process(cluster.workers[0].pid)

        def kill_midway(_task, done, total):
            if total / 3 < done < total and not killed:
                killed.append(threading.Timer(0.05, victim.kill))
                killed[0].start()

        with workers(scheduler=cluster.scheduler_address):
            undisturbed = resampled(people)
            with listening(kill_midway):
                disturbed = resampled(people)
        time.sleep(0.1)
        assert killed and not (victim.is_running() and victim.status() != psutil.STATUS_ZOMBIE)
    for found in (undisturbed, disturbed):
        assert found.parameters.equals(local.parameters) and found.differences.equals(local.differences)


def test_models_of_one_name_keep_their_own_intervals(demo):
    first = get_method("kdm", markers=PANEL[:4])
    second = get_method("kdm", markers=PANEL[4:])
    both = bootstrap([first, second], demo, resamples=20)
    for name, model in (("kdm", first), ("kdm (2)", second)):
        own = both.parameters[both.parameters["method"] == name].reset_index(drop=True)
        alone = bootstrap(model, demo, resamples=20).parameters
        assert own.drop(columns="method").equals(alone.drop(columns="method"))
    assert set(both.differences["second"]) == {"kdm (2)"}
    assert second.name == "kdm"
