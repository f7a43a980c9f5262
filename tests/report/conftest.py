"""Studies whose reports the tests of this folder read."""

import numpy as np
import pytest
from helpers import FOLLOW_UP, LONG_NAME

from bacalc_bench import Study, load_cohort, run_study, write_results


@pytest.fixture(scope="session")
def small():
    """kdm and kdm-bioage give identical scores here, and neither BioAge nor any recording of it runs."""
    methods = ["pca-dubina", "kdm", "kdm-bioage", "hd"]
    return run_study(Study(data=["demo"], methods=methods, analyses=["agreement", "survival"], figures=["pdf"]))


@pytest.fixture(scope="session")
def small_folder(small, tmp_path_factory):
    return write_results(small, tmp_path_factory.mktemp("small")).parent


@pytest.fixture(scope="session")
def crowded(tmp_path_factory):
    """Twenty-two scores, of which the later ones are noisier. One name is long, and one has no place to break."""
    people = load_cohort("demo").head(600)
    names = [LONG_NAME, "x" * 70, "KDM", *(f"Clock {number}" for number in range(18))]
    random = np.random.default_rng(0)
    for noise, name in enumerate(names):
        people[name] = people["true_age"] + random.normal(0, 1 + noise, len(people))
    path = tmp_path_factory.mktemp("crowded") / "people.csv"
    people.to_csv(path, index=False)
    return run_study(Study(data=[path], methods=["kdm"], scores=names, analyses=["survival"], **FOLLOW_UP))
