"""Choosing and reading the columns of blocks."""

import numpy as np
import pytest
from layered import layered_people

from bacalc_bench import InputError, Stack

PEOPLE = layered_people(people=40, markers=6)
MARKERS = tuple(PEOPLE.filter(like="::"))


def read(people, blocks, **options):
    return Stack(blocks=blocks, **options).read(people, training=True)


def test_a_glob_sweeps_in_nothing_that_has_another_role():
    random = np.random.default_rng(0)
    others = {"time": random.random(40), "Death": 1, "born": 2020 - PEOPLE["age"], "site": "Doha", "cancer": 0}
    sample = read(PEOPLE.assign(**others), {"all": "*"}, exclude=["cancer"])
    assert sample.names == MARKERS
    assert sample.derivations == (
        "The block 'all' leaves out the columns that have another role: id, age, sex, time, Death, cancer.",
        "The block 'all' leaves out the columns that are age in another form: born.",
        "The block 'all' leaves out the columns that hold classes or text: site.",
    )


def test_sex_can_be_named_exactly_and_age_cannot():
    assert read(PEOPLE, {"few": ["sex", "age", "S::m1"]}).names == ("sex", "S::m1")


def test_brackets_stand_for_themselves():
    people = PEOPLE.rename(columns={"S::m1": "PC[34:1]"})
    assert read(people, {"lipids": "PC[34*"}).names == ("PC[34:1]",)


def test_the_catalogue_has_no_say():
    people = PEOPLE.assign(albumin=PEOPLE["S::m1"], **{"log(crp)": PEOPLE["S::m2"]})
    sample = read(people, {"labs": ["albumin", "log*"]})
    assert sample.x.tolist() == PEOPLE[["S::m1", "S::m2"]].to_numpy().tolist()
    assert sample.units == {"albumin": None, "log(crp)": None}


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ({"a": "s::*"}, "No column matches 's::\\*'"),
        ({"a": "S::*", "b": "*m1"}, "'S::m1' is in both the blocks 'a' and 'b'"),
        ({"a": "ag?"}, "So it has no marker"),
        ({"a": []}, "has no pattern"),
    ],
)
def test_wrong_patterns(blocks, message):
    with pytest.raises(InputError, match=message):
        read(PEOPLE, blocks)


@pytest.mark.parametrize(
    ("cell", "message"), [(-999, "--missing -999"), (-np.inf, "not a finite number"), ("low", "not a number")]
)
def test_a_cell_that_is_no_measurement_is_refused(cell, message):
    people = PEOPLE.assign(**{"S::m1": [cell, *PEOPLE["S::m1"][1:]]})
    with pytest.raises(InputError, match=f"row 0, column 'S::m1'.*{message}"):
        read(people, {"a": "S::*"})
