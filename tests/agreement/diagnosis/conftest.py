import pytest
from others_code import KDM_MARKERS

from bacalc_bench import Scenario, simulate_cohort

COLUMNS = ["age", "sex", "crp", *KDM_MARKERS]


@pytest.fixture(scope="session")
def nhanes_people(real):
    """Draws people of NHANES IV who have every marker. There are 35,736, so more are drawn with replacement."""
    cohort = real("nhanes4").rename(columns={"creat": "creatinine", "gender": "sex"})
    complete = cohort[COLUMNS].dropna().query("crp > 0")
    complete.attrs = {"units": {"albumin": "g/dL", "creatinine": "mg/dL", "glucose": "mg/dL", "crp": "mg/dL"}}

    def draw(rows, seed=0):
        return complete.sample(rows, replace=rows > len(complete), random_state=seed).reset_index(drop=True)

    return draw


@pytest.fixture(scope="session")
def people():
    """Simulated people who have every marker."""
    return simulate_cohort(Scenario(people=600, aging_sd=12), seed=1)
