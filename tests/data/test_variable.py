"""A column as IDs, moments and covariates."""

import numpy as np
import pandas as pd
import pytest
from helpers import same

from bacalc_bench import InputError
from bacalc_bench.data.survey import Survey
from bacalc_bench.data.variable import Variable
from bacalc_bench.outcomes.terms import terms


def variable(cells):
    return Variable("x", pd.Series(cells))


def test_ids_agree_in_any_spelling_but_keep_leading_zeros():
    ids = variable([" 2", "2.0", 2.0, "007", "7", "", "NA", None, "1e+05", "1.10"])
    assert ids.ids.tolist() == ["2", "2", "2", "007", "7", None, None, None, "100000", "1.10"]
    assert ids.id_codes.tolist() == [0, 0, 0, 1, 2, -1, -1, -1, 3, 4]


@pytest.mark.parametrize(
    "cells",
    [
        [31, 12, None],
        ["31", "12", "NA"],
        ["1970-02-01", "1970-01-13T00:00:00Z", None],
        ["1970/2/1", "1970-01-13 00:00:00", ""],
        ["01/02/1970", "13/01/1970", None],
        ["2/1/1970 12:00 AM", "1/13/1970", None],
        ["01.02.1970", "13.01.1970", None],
        ["01FEB1970", "Jan 13, 1970", None],
        pd.to_datetime(["1970-02-01", "1970-01-13", None]),
        pd.to_datetime(["1970-02-01", "1970-01-13", None]).date,
    ],
)
def test_moments(cells):
    same(variable(cells).moments, [31, 12, np.nan])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "'01/02/2024' could start with the day or the month"),
        (["13/02/2024", "02/13/2024"], "could start with the day or the month"),
        (["2024-02-30"], "neither a number nor a date"),
        (["baseline", "unscheduled"], "'unscheduled' is neither a number nor a date"),
        (["V2", "month 6"], "labels of another kind"),
        (["2024-02-01", "45000"], "a number among dates"),
    ],
)
def test_moments_that_cannot_be_ordered_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        _ = variable(cells).moments


@pytest.mark.parametrize("huge", [1e200, np.inf, -1e200])
def test_huge_covariates_and_weights_are_refused(huge):
    with pytest.raises(InputError, match=r"row 1, column 'x'.*too large"):
        terms(variable([1, huge]))
    with pytest.raises(InputError, match="cannot be a weight"):
        Survey.read(2, weights=variable([1, huge]), strata=None, psu=None)
