"""Several files as one table."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import column, labels, same, saved

from bacalc_bench import InputError, read_data


def test_stacking_aligns_names_converts_units_and_tells_of_gaps(tmp_path):
    first = saved(tmp_path, "Age,Albumin (g/L),wbc\n50,45,6\n", "a.csv")
    frame = read_data([first, saved(tmp_path, "albumin_g_dl;AGE\n4,1;60\n", "b.csv")])
    same(frame, [[50, 45, 6], [60, 41, np.nan]])
    assert "Not in b.csv, so missing for those rows: wbc." in frame.attrs["notes"]
    with pytest.raises(InputError, match="units cannot be reconciled"):
        read_data([first, saved(tmp_path, "age,albumin\n60,4.1\n", "c.csv")])


def sexes_file(folder, name, cells):
    rows = [f"{name}{number},{cell}" for number, cell in enumerate(cells.split())]
    return saved(folder, "\n".join(["id,sex", *rows]), f"{name}.csv")


@pytest.mark.parametrize("other", ["M F", "Homme Femme", "1 2", "2=Male 1=Female"])
def test_known_codings_of_sex_are_stacked_by_their_meaning(tmp_path, other):
    frame = read_data([sexes_file(tmp_path, "a", "2 1"), sexes_file(tmp_path, "b", other)])
    assert labels(column(frame, "sex").sexes) == ["female", "male", "male", "female"]


@pytest.mark.parametrize("other", ["1 2", "M F", "2 2", "H M"])
def test_sex_as_0_and_1_is_not_stacked_on_another_coding(tmp_path, other):
    with pytest.raises(InputError, match=r"coded 0, 1 in a.csv, where nothing says"):
        read_data([sexes_file(tmp_path, "a", "0 1"), sexes_file(tmp_path, "b", other)])


def test_a_file_of_one_sex_takes_the_others_codes(tmp_path):
    frame = read_data([sexes_file(tmp_path, "a", "1 1"), sexes_file(tmp_path, "b", "0 1")])
    assert labels(column(frame, "sex").sexes) == ["1", "1", "0", "1"]


def test_labels_tell_how_0_and_1_stack_on_1_and_2(tmp_path):
    path = tmp_path / "b.sav"
    value_labels = {"gender": {0: "Male", 1: "Female"}}
    pyreadstat.write_sav(pd.DataFrame({"gender": [0.0, 1]}), str(path), variable_value_labels=value_labels)
    frame = read_data([sexes_file(tmp_path, "a", "1 2"), path])
    assert labels(column(frame, "sex").sexes) == ["male", "female", "male", "female"]


@pytest.mark.parametrize("name", ["a.csv", "copy.csv"])
def test_the_same_data_twice_are_refused(tmp_path, name):
    content = "age,crp\n50,\n60,1\n"
    with pytest.raises(InputError, match="given twice"):
        read_data([saved(tmp_path, content, "a.csv"), saved(tmp_path, content, name)])


def test_ids_agree_between_formats(tmp_path):
    path = tmp_path / "a.xpt"
    pyreadstat.write_xport(pd.DataFrame({"id": [2.0, 7.0], "age": [50.0, 60]}), str(path))
    ids = column(read_data([path, saved(tmp_path, "id,age\n2.0,51\n007,61\n")]), "id")
    assert ids.ids.tolist() == ["2", "7", "2", "007"]
    assert ids.cells.tolist() == ["2", "7", "2.0", "007"]


def test_id_sex_and_age_are_matched_under_other_usual_names(tmp_path):
    first = saved(tmp_path, "SEQN,RIDAGEYR,RIAGENDR\n1,50,1\n2,60,2\n", "first.csv")
    second = saved(tmp_path, "Participant ID,Age,Sex\n3,70,F\n4,80,M\n", "second.csv")
    people = read_data([first, second])
    assert list(people) == ["SEQN", "RIDAGEYR", "RIAGENDR"]
    assert people["SEQN"].tolist() == ["1", "2", "3", "4"]
    assert people["RIAGENDR"].tolist() == ["male", "female", "female", "male"]


def test_a_named_id_and_sex_are_matched_with_those_that_another_file_has_by_a_usual_name(tmp_path):
    first = saved(tmp_path, "code,age,mf\na,50,M\nb,60,F\n", "first.csv")
    second = saved(tmp_path, "id,age,gender\nc,70,F\nd,80,M\n", "second.csv")
    people = read_data([first, second], id="code", sex="mf")
    assert list(people) == ["code", "age", "mf"]
    assert people["code"].tolist() == ["a", "b", "c", "d"]
