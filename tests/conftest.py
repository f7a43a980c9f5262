import importlib.util
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import CASES, LONG_NAME, PANEL, absent, chromium, optional
from hypothesis import settings

import r_bridge
from bacalc_bench import Scenario, Study, load_cohort, run_study, simulate_cohort
from bacalc_bench.cli.main import main
from bacalc_bench.data.cohorts.built_in import COHORTS
from bacalc_bench.data.cohorts.sources import find_local
from bacalc_bench.methods import registry
from bacalc_bench.methods.bioage.calls import Origin, bioage_mode, live_bioage
from bacalc_bench.study import analyses
from bacalc_bench.support.extras import extra_problem

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache_and_recordings(tmp_path_factory):
    """No test touches the user's cache, and none starts BioAge unless it asks for it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BACALC_BENCH_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("BACALC_BENCH_BIOAGE", "recorded")
        yield


@pytest.fixture(autouse=True)
def _own_registries(monkeypatch):
    """What a test registers is forgotten after it."""
    monkeypatch.setattr(registry, "_entries", dict(registry._entries))
    monkeypatch.setattr(analyses, "_listings", dict(analyses._listings))


@pytest.fixture
def demo():
    return load_cohort("demo")


@pytest.fixture
def clean():
    """Synthetic people with no gaps, under headers that give no units."""
    return pd.read_csv(CASES / "clean.csv")


@pytest.fixture(scope="session")
def real():
    """Loads a real cohort, and never downloads it."""

    def load(name):
        if not all(map(find_local, COHORTS[name].sources())):
            absent(f"the files of {name} are not in BACALC_BENCH_DATA")
        return load_cohort(name)

    return load


@pytest.fixture(scope="session")
def data_file():
    def find(relative):
        path = Path(os.environ.get("BACALC_BENCH_DATA", "no-data-folder"), relative).resolve()
        if not path.is_file():
            absent(f"{relative} is not in BACALC_BENCH_DATA")
        return path

    return find


@pytest.fixture(scope="session")
def r():
    packages = ("survival", "survey", "mcr", "DescTools", "mice", "flexsurv", "lme4", "mgcv")
    if problems := r_bridge.problems(dict.fromkeys(packages, "")):
        absent(problems[0])
    return r_bridge.call


@pytest.fixture
def bioage():
    if not isinstance(origin := live_bioage(), Origin):
        pytest.skip(f"BioAge cannot run: {origin}")
    with bioage_mode("live"):
        yield origin


@pytest.fixture(scope="session")
def bacalc():
    """BACalc's own core, from a clone that BACALC_SOURCE names."""
    path = Path(os.environ.get("BACALC_SOURCE", "no-clone"), "ba_core.py")
    if not path.is_file():
        pytest.skip("BACALC_SOURCE does not name a clone of BACalc")
    specification = importlib.util.spec_from_file_location("ba_core", path)
    module = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def ml():
    if problem := extra_problem("ml"):
        absent(problem)


@pytest.fixture(scope="session")
def browser():
    """One for all tests, since Playwright cannot be started twice at a time."""
    with optional("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium(), args=optional("app_driver").QUIET)


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        sys.stdout.flush()
        return Outcome(stop.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def ppa_results(ml, tmp_path_factory):
    people = simulate_cohort(Scenario(people=2500, missing=0.02), 0).rename(columns={"alp": f"{LONG_NAME} (U/L)"})
    people.assign(noise=np.random.default_rng(9).standard_normal(2500)).to_csv(
        path := tmp_path_factory.mktemp("ppa") / "people.csv"
    )
    markers = [name for name in PANEL if name != "alp"] + [LONG_NAME, "noise"]
    keys = {
        "time": "time",
        "time_unit": "months",
        "event": "death",
        "effort": "quick",
        "set": {"trees": 60, "learning_rate": 0.15, "folds": 3},
    }
    return run_study(
        Study(data=[path], markers=markers, methods=["ppa", "kdm", "hd"], analyses=["ppa", "survival"], **keys)
    )
