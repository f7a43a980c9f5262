"""Reading an exposure's column."""

import numpy as np
import pandas as pd
import pytest

from bacalc_bench import InputError
from bacalc_bench.analyses.exposures.exposure import read_exposure
from bacalc_bench.data.cohort import build_cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.roles import Roles


def read(values, listed=(), real=()):
    frame = pd.DataFrame({"answer": pd.concat([pd.Series(values)] * 20, ignore_index=True)})
    return read_exposure(build_cohort(Dataset(frame), Roles(real=real)), "answer", listed)


@pytest.mark.parametrize(
    "in_order",
    [
        ["Never", "Former", "Current"],
        ["non-smoker", "ex-smoker", "current smoker"],
        ["low", "medium", "high"],
        ["<5", "5-9", "10-19", "20+"],
        ["(0,5]", "(5,10]", "(10,Inf]"],
        [-1.5, 0.25, 2, 10],
    ],
)
def test_classes_take_the_order_that_they_imply(in_order):
    exposure = read(in_order[::-1])
    assert list(exposure.groups.labels) == [str(label) for label in in_order]
    assert exposure.is_ordered
    assert list(exposure.groups.codes[: len(in_order)]) == list(range(len(in_order)))[::-1]


def test_labelled_classes_keep_the_files_order_and_have_no_trend():
    labels = ["white", "black", "asian"]
    exposure = read(pd.Categorical(labels, labels))
    assert list(exposure.groups.labels) == labels
    assert not exposure.is_ordered


def test_the_unexposed_are_the_reference():
    exposure = read(["beer", "none", "wine"])
    assert exposure.groups.labels[exposure.reference] == "none"


def test_a_refusal_is_no_class():
    exposure = read(["Never", "Don't know", "Current", "Refused", "Former"])
    assert exposure.groups.labels == ("Never", "Former", "Current")
    assert list(exposure.groups.codes[:5]) == [0, -1, 2, -1, 1]


def test_none_in_a_text_file_is_a_class(people, study):
    people["alcohol"] = people["smoking"].map({"never": "None", "former": "Light", "current": "Heavy"})
    classes = study(people, "alcohol").tables["exposure_classes"]
    assert classes["class"].tolist()[:3] == ["None", "Light", "Heavy"]


def test_one_listed_class_is_the_reference():
    exposure = read(["east", "north", "west"], listed=["WEST"])
    assert exposure.groups.labels[exposure.reference] == "west"
    assert not exposure.is_ordered


def test_all_listed_classes_give_the_order():
    exposure = read([1, 2, 3, np.nan], listed=["3", "1", "2"])
    assert exposure.groups.labels == ("3", "1", "2")
    assert list(exposure.groups.codes[:4]) == [1, 2, 0, -1]
    assert exposure.numbers is None


@pytest.mark.parametrize("listed", [["south"], ["east", "west"], ["east", "east", "west"]])
def test_a_wrong_list_of_classes_is_refused_with_the_right_ones(listed):
    with pytest.raises(InputError, match="It holds east, north, west"):
        read(["east", "north", "west"], listed)


@pytest.mark.parametrize(
    "values", [[1, 2, 7, 9], [0, 1, 9], [1, 2, 3, 4, 5, 7, 9], [-3, 0, 1, 2], [1, 2, 3, 99], [*range(30), 7777, 9999]]
)
def test_codes_for_no_answer_are_refused_unless_they_are_real(values):
    with pytest.raises(InputError, match='--missing "answer='):
        read(values)
    assert set(read(values, real=["answer"]).numbers) == set(values)


@pytest.mark.parametrize("values", [range(8), range(10), [-2, -1, 0, 1, 2], [0, 1, 2, 3, 4, 5, 7], [0, 1, 2, 4, 9]])
def test_counts_and_scales_are_not_taken_for_codes(values):
    assert len(read(list(values)).groups.labels) == len(values)


@pytest.mark.parametrize("values", [[3.0], [np.nan], ["yes", None]])
def test_an_exposure_that_does_not_vary_is_refused(values):
    with pytest.raises(InputError, match="nothing to compare"):
        read(values)


def test_age_is_no_exposure(people, study):
    with pytest.raises(InputError, match="every model is adjusted for age"):
        study(people, "Age")


def test_classes_for_another_column_are_refused(people, study):
    with pytest.raises(InputError, match="'region', which is not an exposure"):
        study(people, "smoking", classes={"region": "east"})


def test_an_impossible_value_is_screened_out(demo, study):
    demo.loc[0, "sbp"] = 1400
    slopes = study(demo, "sbp", scores=["true_age"]).tables["exposure_slopes"]
    assert slopes["n"].iloc[0] == demo["sbp"].count() - 1
