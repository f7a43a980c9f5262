"""Fitting a table to the room that there is."""

import pandas as pd
import pytest

from bacalc_bench.report.table_layout import PAPER_WIDTH, parts_of


@pytest.mark.parametrize("columns", [1, 5, 7, 30])
def test_parts_fit_and_hold_every_column_once_beside_the_labels(columns):
    estimates = {f"Estimate {number}": ["1.234 (1.111 to 1.357)"] for number in range(columns)}
    parts = parts_of(pd.DataFrame({"Method": ["KDM"], **estimates}), PAPER_WIDTH)
    assert all(part.width <= PAPER_WIDTH for part in parts)
    assert all(part.columns[0].heading == "Method" for part in parts)
    assert [column.heading for part in parts for column in part.columns[1:]] == list(estimates)
