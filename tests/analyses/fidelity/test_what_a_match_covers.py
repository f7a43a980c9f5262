"""A verdict that two methods match says what was compared."""

import numpy as np
import pytest
from helpers import PANEL

from bacalc_bench import Study, run_study, simulate_cohort
from bacalc_bench.analyses.fidelity import wording
from bacalc_bench.analyses.fidelity.computation import hold_to_references


def verdict(results):
    return wording.section(hold_to_references(results.cohort, results.scored)).verdicts[0].text


@pytest.fixture
def verdict_on(tmp_path):
    def run(people, **options):
        people.to_csv(tmp_path / "people.csv", index=False)
        data = [str(tmp_path / "people.csv")]
        return verdict(
            run_study(Study(data=data, markers=PANEL, methods=["kdm", "kdm-bioage"], analyses=[], **options))
        )

    return run


def test_a_match_with_bioage_on_imputed_values_says_so():
    text = verdict(run_study("demo"))
    assert text.startswith("KDM matches KDM (BioAge in R")
    assert "same imputed matrix; BioAge left alone treats gaps otherwise" in text


def test_a_match_on_complete_data_claims_nothing_of_gaps(verdict_on):
    text = verdict_on(simulate_cohort())
    assert "all 2,000 people" in text
    assert text.endswith("Only complete rows were compared.")


def test_people_without_a_score_are_counted(verdict_on):
    people = simulate_cohort()
    people.loc[:9, PANEL] = np.nan
    assert "the 1,990 people that both score (neither scores the other 10)" in verdict_on(people)


def test_groups_are_named(verdict_on):
    assert "within each group of 'sex'" in verdict_on(simulate_cohort(), by="sex")


def test_a_repeated_id_is_one_person(verdict_on):
    people = simulate_cohort()
    people["id"] //= 2
    assert "all 1,001 people" in verdict_on(people, id="id")
