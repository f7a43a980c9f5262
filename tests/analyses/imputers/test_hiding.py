"""The test of imputers on hidden values."""

import numpy as np
import pandas as pd
import pytest

from bacalc_bench import get_method
from bacalc_bench.analyses.imputers.hiding import AT_RANDOM, WHOLE_PANELS, hide_and_impute
from bacalc_bench.data.impute.imputation import IMPUTERS
from bacalc_bench.data.impute.names import IMPUTER_NAMES, IN_WORDS, OWN_IMPUTERS


def sample_of(people):
    markers = [name for name in people if name != "age"]
    return get_method("kdm", markers=markers).read(people, training=True)


def hidden_in(people, max_missing=0.5):
    return hide_and_impute(sample_of(people), max_missing, seed=0)


@pytest.fixture(scope="module")
def table(two_panels):
    return hidden_in(two_panels).table.set_index(["hidden", "imputer"])


def test_every_name_has_an_imputer_and_words():
    assert set(IMPUTER_NAMES) == {*IMPUTERS, "none"}
    assert tuple(IN_WORDS) == OWN_IMPUTERS


def test_the_hidden_panels_are_those_that_people_really_lack(table):
    panels = table.loc[WHOLE_PANELS]
    assert (panels["values"] == 3 * panels["n"]).all()


def test_the_median_errs_as_it_must_on_normal_values(table):
    assert table.loc[(WHOLE_PANELS, "median"), "mae"] == pytest.approx(np.sqrt(2 / np.pi), abs=0.06)
    assert table.loc[(WHOLE_PANELS, "median"), "rmse"] == pytest.approx(1, abs=0.07)


def test_no_imputer_gains_on_a_panel_that_the_others_say_nothing_of(table):
    # One that had seen the hidden values, as the nearest neighbours could, would gain here.
    assert (table.loc[WHOLE_PANELS, "gain_low"] <= 0).all()


def test_cells_at_random_are_told_by_the_rest_of_their_panel(table):
    assert (table.loc[AT_RANDOM].loc[["knn", "mice", "lowrank"], "gain_low"] > 0.3).all()


def test_without_gaps_only_cells_at_random_are_hidden(two_panels):
    found = hidden_in(two_panels.dropna())
    assert not found.has_gaps
    assert set(found.table["hidden"]) == {AT_RANDOM}


def test_gaps_for_which_people_are_left_out_are_not_borrowed(two_panels):
    assert set(hidden_in(two_panels, max_missing=0.25).table["hidden"]) == {AT_RANDOM}


def test_an_imputer_that_cannot_be_fitted_leaves_the_others(two_panels):
    complete = two_panels.dropna()[:300]
    one_gap_each = np.arange(300)[:, None] % 6 + 1 == np.arange(7)
    found = hidden_in(complete.mask(pd.DataFrame(one_gap_each, complete.index, complete.columns)))
    assert list(found.refusals) == ["knn"]
    assert set(found.table["imputer"]) == set(OWN_IMPUTERS) - {"knn"}


def test_only_those_that_err_much_more_are_clearly_behind(table):
    at_random = table.loc[AT_RANDOM]
    assert at_random.loc[["median", "mean"], "clearly_behind"].all()
    assert not at_random.loc[at_random["mae"].idxmin(), "clearly_behind"]
