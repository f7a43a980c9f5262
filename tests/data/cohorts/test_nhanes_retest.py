"""The second-day examinations against the CDC's own files."""

import pytest
from helpers import P, same

from bacalc_bench.data.io.typed_formats import read_statistical


@pytest.fixture(scope="module")
def examinations(real):
    return real("nhanes-retest")


def test_everyone_has_two_rows_and_one_age(examinations):
    by_person = examinations.groupby("SEQN")
    assert set(by_person["visit"].agg(tuple)) == {(1, 2)}
    assert (by_person["age"].nunique() == 1).all()


def test_the_adults_with_levines_markers_twice(examinations):
    complete = examinations[examinations["age"] >= 20].dropna(subset=list(P))
    second = complete[complete.duplicated("SEQN")]
    assert len(second) == 439
    assert second["day"].median() == 17


@pytest.mark.parametrize(
    ("visit", "file", "variable", "marker"),
    [
        (1, "L40_B", "LBDSCR", "creatinine"),
        (2, "L40_2_B", "LB2SCR", "creatinine"),
        (2, "L25_2_B", "LB2LYPCT", "lymph"),
        (2, "L16_2_B", "UR2UMA", "urine_albumin"),
    ],
)
def test_each_examination_has_its_own_values(examinations, data_file, visit, file, variable, marker):
    published = read_statistical(data_file(f"cdc/2001/{file}.xpt.gz"), ".xpt").set_index("SEQN")[variable]
    rows = examinations[examinations["visit"] == visit]
    same(rows[marker], published.reindex(rows["SEQN"].astype(float)))
