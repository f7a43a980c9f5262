"""Later visits are scored as first ones are, and never by a fit that has seen the person's outcome."""

import pandas as pd
import pytest
from helpers import CLEAN_PANEL, FOLLOW_UP, same

from bacalc_bench import Study, run_study
from bacalc_bench.scoring.at_visits import at_visits, at_visits_for_outcomes


@pytest.fixture
def run_twice(clean, tmp_path):
    """Everyone comes again, in another order and with the same values."""

    def run(method, **keys):
        again = clean.assign(visit=2).sample(frac=1, random_state=0)
        pd.concat([again, clean.assign(visit=1)]).to_csv(tmp_path / "twice.csv", index=False)
        study = Study(data=[tmp_path / "twice.csv"], visit="visit", markers=CLEAN_PANEL, methods=[method], analyses=[])
        return run_study(study.updated(**keys)).scored[method]

    return run


def test_for_outcomes_every_visit_is_out_of_fold_by_person(run_twice):
    score = run_twice("phenoage", **FOLLOW_UP)
    person = score.cohort.visits.person
    safe = at_visits_for_outcomes(score)
    same(safe.measure, score.validation.measure.values[person])
    assert safe.widen == score.validation.measure.widen > 1
    same(at_visits(score).values, score.values[person])


@pytest.mark.parametrize("keys", [{}, {"by": "sex"}])
def test_ppa_scores_a_later_visit_by_the_booster_that_never_saw_the_person(ml, run_twice, keys):
    score = run_twice("ppa", set={"trees": 20, "folds": 3}, **keys)
    person = score.cohort.visits.person
    same(at_visits(score).values, score.values[person])
    same(at_visits(score).measure, score.measure[person])
