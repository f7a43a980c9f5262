import pytest

from bacalc_bench import Scenario, Study, run_study, simulate_cohort


@pytest.fixture
def trial():
    """Three arms at months 0, 12 and 24, with a ready-made clock on which each treatment takes off two years."""
    scenario = Scenario(people=240, markers=6, visits=3, arms=3, effect=-2, dropout=0.15, mortality=0)
    return simulate_cohort(scenario, seed=1)


@pytest.fixture
def analyse(tmp_path):
    """Runs a table as a trial, by default of its ready-made clock."""

    def run(frame, **keys):
        path = tmp_path / "trial.csv"
        frame.to_csv(path, index=False)
        usual = {"visit": "month", "arm": "arm", "control": "control", "scores": ["clock:age"], "analyses": []}
        return run_study(Study(data=[path], **(usual | keys)))

    return run
