"""Recognising the people whom a published clock was fitted on."""

import numpy as np
import pandas as pd
import pytest

from bacalc_bench import get_method
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.methods.published.in_sample import in_sample


def found(name, table, counted=None):
    people = Dataset.of(pd.DataFrame(table))
    if counted is None:
        counted = np.ones(len(people), bool)
    return in_sample(get_method(name), people, people.variable("age").numbers, np.array(counted))


# People of 1999, 2001, 2003, 2011, 2017 and 2021, and a child of 2003.
CYCLES = {"SEQN": [5, 9966, 21005, 62161, 102956, 130378, 21006], "age": [50, 50, 85, 50, 20, 50, 19]}


def test_gold_and_light_each_have_their_cycles_and_ages():
    assert found("gold", CYCLES).rows.tolist() == [False, False, True, True, True, False, False]
    assert found("gold-light", CYCLES).rows.tolist() == [True, True, True, False, True, False, False]


@pytest.mark.parametrize("name", ["phenoage-levine", "gold-ukb", "bortz", "kdm"])
def test_the_continuous_nhanes_is_new_to_the_others(name):
    assert found(name, CYCLES) is None


def test_only_the_counted_rows_count():
    result = found("gold", CYCLES, counted=[True, False, True, False, False, False, False])
    assert result.people == 1
    assert "1 of the 2 people" in result.sentence


def test_a_few_people_of_a_cycle_are_a_bound_and_no_rows():
    result = found("gold", {"SEQN": np.arange(10000, 11000), "age": 50})
    assert result.people == 0
    assert "Up to 428 of the 1,000" in result.sentence


@pytest.mark.parametrize("name", ["phenoage-levine", "phenoage-levine-bioage", "r:phenoage-levine"])
@pytest.mark.parametrize("table", [{"sampleID": ["1991_3"], "age": 50}, {"SEQN": [3], "HSAGEIR": 50, "age": 50}])
def test_levines_clock_in_nhanes_iii(name, table):
    assert found(name, table).people == 1
    assert found("gold-light", table) is None


@pytest.mark.parametrize("table", [{"eid": [1000015], "age": 50}, {"30600-0.0": [45], "age": 50}])
def test_uk_biobank(table):
    assert "fitted on UK Biobank" in found("bortz", table).sentence
    assert found("gold-ukb", table).people == 1
    assert found("gold", table) is None


def test_another_studys_ids_are_not_taken_for_bioages():
    assert found("gold", {"sampleID": ["2003_1", "2004_1"], "age": 50}) is None
    assert found("gold", {"id": [21005, 21006], "age": 50}) is None


@pytest.mark.parametrize("cohort", ["nhanes4", "nhanes-cdc-raw"])
def test_ids_give_the_cohorts_own_years(real, cohort):
    people = real(cohort)
    expected = (people["year"] >= 2003) & people["age"].between(20, 85)
    assert (found("gold", people).rows == expected).all()
