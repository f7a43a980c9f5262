"""Joining files: whose values arrive in which row, under which header, and what the user is told."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers import same, saved
from hypothesis import given
from hypothesis import strategies as st

from bacalc_bench import InputError
from bacalc_bench.data.cohorts.built_in import load_built_in
from bacalc_bench.data.io.joining import join_files
from bacalc_bench.data.io.options import ReadOptions
from bacalc_bench.data.io.readers import read_files

PEOPLE = "id,age\n1,50\n2,60\n3,70\n"
VISITS = "id,day,age\n1,0,50\n1,30,50\n2,0,60\n"


def joined(folder, data, *files, visit=None, **options):
    """The text `data` with the `files` joined to it, which are saved as a.csv, b.csv and so on."""
    reading = ReadOptions(**options)
    paths = [saved(folder, text, f"{letter}.csv") for letter, text in zip("abc", files, strict=False)]
    return join_files(read_files([saved(folder, data)], reading), paths, reading, visit)


def test_rows_keep_their_order_and_the_note_counts_both_sides(tmp_path):
    people = joined(tmp_path, PEOPLE, "id,clock\n3,33\n9,99\n1,11\n")
    same(people.frame["clock"], [11, np.nan, 33])
    (note,) = people.notes
    assert "2 of the data's 3 rows matched" in note
    assert "nothing for the other 1 (such as '2')" in note
    assert "1 of its own 3 rows matched none and are not used (such as '9')" in note


@given(
    ours=st.lists(st.integers(0, 30), min_size=1, max_size=30),
    theirs=st.lists(st.integers(0, 30), unique=True, max_size=30),
)
def test_any_join_equals_the_left_merge_of_pandas(tmp_path_factory, ours, theirs):
    left = pd.DataFrame({"id": ours, "age": 50})
    right = pd.DataFrame({"id": list(dict.fromkeys([*theirs, ours[0]]))})
    right["clock"] = 100.0 + np.arange(len(right))
    people = joined(tmp_path_factory.mktemp("join"), left.to_csv(index=False), right.to_csv(index=False))
    same(people.frame["clock"], left.merge(right, how="left", on="id")["clock"])


def test_a_number_in_a_sas_file_joins_its_text_under_another_header(tmp_path):
    path = tmp_path / "clocks.xpt"
    pyreadstat.write_xport(pd.DataFrame({"SEQN": [2.0, 1.0], "CLOCK": [22.0, 11.0]}), path)
    people = join_files(read_files([saved(tmp_path, PEOPLE)]), [path], ReadOptions())
    same(people.frame["CLOCK"], [11, 22, np.nan])
    assert people.headers == ["id", "age", "CLOCK"]
    assert "joined by 'id' (there 'SEQN')" in people.notes[0]


@pytest.mark.parametrize(
    ("ours", "theirs"), [("007 012 100 1000", "7 12 100 1000"), ("7 12 100 1000", "007 012 100 1000")]
)
def test_zeros_that_one_file_has_lost_are_restored(tmp_path, ours, theirs):
    data = pd.DataFrame({"id": ours.split(), "age": 50})
    other = pd.DataFrame({"id": theirs.split(), "clock": [1, 2, 3, 4]})
    people = joined(tmp_path, data.to_csv(index=False), other.to_csv(index=False))
    same(people.frame["clock"], [1, 2, 3, 4])
    assert list(people.frame["id"]) == ours.split()
    assert "leading zeros" in people.notes[0]


def test_zeros_that_tell_people_apart_stay(tmp_path):
    people = joined(tmp_path, "id,age\n007,50\n7,60\n", "id,clock\n7,1\n")
    same(people.frame["clock"], [np.nan, 1])


def test_ids_that_nearly_match_are_counted(tmp_path):
    people = joined(tmp_path, "id,age\nA1,50\nA2,60\n", "id,clock\nA1,1\na2,2\n")
    assert "1 more would match but for leading zeros or letter case" in people.notes[0]


def test_rows_without_an_id_match_nobody(tmp_path):
    people = joined(tmp_path, "id,age\n1,50\n,60\nNA,70\n", "id,clock\n,5\n1,1\nNA,6\n")
    same(people.frame["clock"], [1, np.nan, np.nan])


def test_an_id_that_both_files_have_comes_before_a_guess(tmp_path):
    people = joined(tmp_path, "id,SEQN,age\n1,2,50\n2,1,60\n", "SEQN,clock\n1,11\n2,22\n")
    same(people.frame["clock"], [22, 11])


def test_a_joined_column_never_becomes_the_id(tmp_path):
    assert joined(tmp_path, "SEQN,age\n1,50\n2,60\n", "id,SEQN,clock\nx,1,11\nx,2,22\n").id_header == "SEQN"


def test_an_unusual_id_is_named_or_renamed(tmp_path):
    people = joined(tmp_path, "pid,age\n1,50\n2,60\n", "who,clock\n2,22\n", id="pid", rename={"who": "pid"})
    same(people.require_named_columns().frame["clock"], [np.nan, 22])


@pytest.mark.parametrize(
    ("data", "other", "message"),
    [
        (
            PEOPLE,
            "id,clock\nP1,5\n",
            r"a.csv matches nobody by 'id'. Its IDs are such as 'P1', and the data's such as '1'",
        ),
        (
            PEOPLE,
            "id,clock\n1,5\n2,6\n2.0,7\n",
            r"would multiply rows.*2 does in a.csv, row 4, after a.csv, row 3.*--visit",
        ),
        (PEOPLE, "who,clock\n1,5\n", r'no column \'id\' to be joined by.*--rename "OLD=id"'),
        (PEOPLE, "SEQN,sample_id,clock\n1,2,5\n", "among: SEQN, sample_id"),
        ("who,age\n1,50\n", "id,clock\n1,5\n", "no column of the data is called like one. Name it with --id"),
        (PEOPLE, PEOPLE, "adds nothing"),
        (PEOPLE, "id\n1\n2\n", "adds nothing"),
        (PEOPLE, "id,clock,clock\n1,5,6\n", "two columns named 'clock'"),
    ],
)
def test_refusals(tmp_path, data, other, message):
    with pytest.raises(InputError, match=message):
        joined(tmp_path, data, other)


def test_repeats_among_people_who_are_not_in_the_data_do_no_harm(tmp_path):
    people = joined(tmp_path, PEOPLE, "id,clock\ncontrol,5\n1,11\ncontrol,6\n")
    same(people.frame["clock"], [11, np.nan, np.nan])


def test_a_file_with_visits_joins_by_them(tmp_path):
    people = joined(tmp_path, VISITS, "ID,Day,clock\n1,30.0,2\n2,30,9\n1,0,1\n", visit="day")
    same(people.frame["clock"], [1, 2, np.nan])


def test_dates_of_visits_match_in_any_spelling(tmp_path):
    data = "id,seen,age\n1,2020-01-31,50\n1,2021-02-03,51\n"
    people = joined(tmp_path, data, "id,seen,clock\n1,03/02/2021,2\n1,31/01/2020,1\n", visit="seen")
    same(people.frame["clock"], [1, 2])


def test_a_file_without_visits_holds_for_all_of_them(tmp_path):
    people = joined(tmp_path, VISITS, "id,apoe\n1,4\n2,3\n", visit="day")
    same(people.frame["apoe"], [4, 4, 3])
    assert "not joined by visit" in people.notes[0]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("id,day,clock\n1,0,1\n1,0,2\n", "repeat an earlier 'id' and 'day'"),
        ("id,day,clock\n1,7,1\n", "none at the same 'day'"),
    ],
)
def test_refusals_by_visit(tmp_path, other, message):
    with pytest.raises(InputError, match=message):
        joined(tmp_path, VISITS, other, visit="day")


def test_columns_that_the_data_have_alike_are_not_added(tmp_path):
    people = joined(tmp_path, "id,age,sex\n1,50,1\n2,60,2\n", "id,RIDAGEYR,Gender,clock\n2,60,F,22\n1,,M,11\n")
    assert people.headers == ["id", "age", "sex", "clock"]


def test_a_column_that_differs_is_set_beside_the_datas(tmp_path):
    people = joined(tmp_path, PEOPLE, "id,Age\n1,50\n2,61\n")
    same(people.variable("age").numbers, [50, 60, 70])
    same(people.variable("Age (a.csv)").numbers, [50, 61, np.nan])
    assert "differs from the data's 'age' in 1 of 2 matched rows" in people.notes[1]


def test_a_column_that_was_set_beside_can_be_renamed(tmp_path):
    people = joined(tmp_path, PEOPLE, "id,age\n1,51\n", rename={"age (a.csv)": "later"}).require_named_columns()
    assert people.headers == ["id", "age", "later"]
    assert not people.rivals


def test_no_renaming_gives_the_data_two_columns_of_one_name(tmp_path):
    with pytest.raises(InputError, match="cannot be called 'age'"):
        joined(tmp_path, PEOPLE, "id,age\n1,51\n", rename={"age (a.csv)": "age"})


def test_batches_of_other_people_fill_one_column_in_one_unit(tmp_path):
    people = joined(tmp_path, PEOPLE, "id,albumin (g/L)\n3,43\n", "id,other\n1,7\n", "SEQN,ALB (g/dL)\n1,4.1\n")
    assert people.headers == ["id", "age", "albumin (g/L)", "other"]
    same(people.variable("albumin").numbers, [41, np.nan, 43])


def test_units_and_labels_come_along(tmp_path):
    path = tmp_path / "more.sav"
    table = pd.DataFrame({"id": [1.0, 2.0], "smoker": [1.0, 2.0], "LBXSAL": [4.1, 4.2]})
    pyreadstat.write_sav(table, path, variable_value_labels={"smoker": {1: "Never", 2: "Daily"}})
    people = join_files(read_files([saved(tmp_path, PEOPLE)]), [path], ReadOptions())
    assert people.unit_of("LBXSAL") == "g/dL"
    assert people.variable("smoker").groups.labels == ("Never", "Daily")
    assert list(people.rows_where({"smoker": 2.0})) == [False, True, False]


def test_a_fault_in_a_joined_cell_names_its_own_file_and_row(tmp_path):
    people = joined(tmp_path, PEOPLE, "id;clock\n3;high\n1;1,5\n2;2,5\n")
    with pytest.raises(InputError, match=r"a\.csv, row 2, column 'clock': 'high'"):
        _ = people.take(np.array([False, True, True])).variable("clock").numbers


def test_a_code_for_missing_may_name_a_joined_column(tmp_path):
    people = joined(tmp_path, PEOPLE, "id,clock\n1,-9\n2,22\n", missing=["clock=-9"]).require_named_columns()
    same(people.frame["clock"], [np.nan, 22, np.nan])
    assert people.changes[0][["file", "row"]].to_numpy().tolist() == [["a.csv", 2]]


def test_a_built_in_cohort_keeps_its_roles_and_units(tmp_path):
    demo = load_built_in("demo")
    people = join_files(demo, [saved(tmp_path, "id,clock\n2,22\n")], ReadOptions())
    assert people.roles == demo.roles
    assert people.unit_of("crp") == demo.unit_of("crp")
    same(people.frame["clock"][:3], [np.nan, 22, np.nan])
