"""Methods that share a row."""

import pandas as pd

from bacalc_bench.report.identical import shared_rows, shared_rows_in, sharing_note


def test_identical_methods_share_a_row_that_says_so(small):
    rows = shared_rows(small.scored)
    assert [row.label for row in rows] == ["PCA-Dubina", "KDM [+1 identical]", "HD"]
    assert "KDM also stands for KDM (BioAge rules)" in sharing_note(rows)


def test_the_studys_first_stands_for_them_in_any_order(small):
    assert [row.name for row in shared_rows(small.scored, ["kdm-bioage", "hd", "kdm"])] == ["hd", "kdm"]


def test_identical_methods_whose_results_differ_stay_apart(small):
    table = pd.DataFrame({"method": ["kdm", "kdm-bioage"], "gain": [0.0111, 0.0112]})
    assert [row.label for row in shared_rows_in(table, small.scored)] == ["KDM", "KDM (BioAge rules)"]
