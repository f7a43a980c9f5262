import numpy as np
import pytest
from survey_data import simulate_survey

from bacalc_bench import Study, run_study


@pytest.fixture
def people():
    """A survey in which `x`, smoking and a bend in `x` make a ready-made clock older."""
    frame = simulate_survey().drop(columns=["time", "event"])
    random = np.random.default_rng(1)
    n = len(frame)
    frame["domain"] = frame["domain"].astype(int)
    frame["sex"] = random.choice(["F", "M"], n)
    frame["smoking"] = random.choice(["never", "former", "current"], n)
    frame["region"] = random.choice(["east", "north", "west"], n)
    frame["income"] = frame["x"] + random.normal(size=n)
    frame["pack_years"] = np.where(frame["smoking"] == "never", 0, random.gamma(2, 10, n))
    smokes = frame["smoking"] == "current"
    frame["clock"] = frame["age"] + frame["x"] + 0.5 * frame["x"] ** 2 + 2 * smokes + random.normal(0, 4, n)
    return frame


@pytest.fixture
def study(tmp_path):
    """Runs the exposures of a table, by default for its ready-made clock."""

    def run(frame, *exposures, classes=None, **keys):
        path = tmp_path / "people.csv"
        frame.to_csv(path, index=False)
        keys = {"data": [path], "scores": ["clock:age"], "analyses": [], **keys}
        return run_study(Study(exposures=exposures, analysis={"exposures": {"classes": classes or {}}}, **keys))

    return run
