"""What every imputer promises, and how imputation treats groups and people with many gaps."""

import numpy as np
import pytest
from helpers import PANEL, same
from hypothesis import given
from hypothesis import strategies as st

from bacalc_bench import get_method
from bacalc_bench.data.impute.imputation import IMPUTERS, median
from bacalc_bench.data.impute.names import OWN_IMPUTERS

every_imputer = pytest.mark.parametrize("kind", OWN_IMPUTERS)
number_or_gap = st.floats(-1e6, 1e6) | st.just(np.nan)


def has_a_number(values):
    return not np.isnan(values).all()


def kdm_with_medians(**options):
    return get_method("kdm", markers=PANEL, impute="median", **options)


@given(st.lists(number_or_gap, min_size=1).filter(has_a_number))
def test_the_median_against_numpy(values):
    assert median(np.array(values)) == np.nanmedian(values)


@every_imputer
def test_known_values_stay_as_they_are(markers_with_gaps, kind):
    x = markers_with_gaps(400)
    known = ~np.isnan(x)
    filled = IMPUTERS[kind](x).fill(x)
    same(filled[known], x[known], 0)


@every_imputer
def test_a_row_is_filled_alike_whichever_rows_come_with_it(markers_with_gaps, kind):
    x = markers_with_gaps(400)
    among_all = IMPUTERS[kind](x).fill(x)[5:12]
    among_few = IMPUTERS[kind](x).fill(x[5:12])
    same(among_few, among_all)


@every_imputer
def test_units_and_the_order_of_rows_and_markers_do_not_matter(markers_with_gaps, kind):
    x = markers_with_gaps(400)
    factors = np.array([1000, -1, 0.5, 88.4])
    rearranged = np.fliplr(x * factors)
    filled = IMPUTERS[kind](np.flipud(rearranged)).fill(rearranged)
    same(np.fliplr(filled) / factors, IMPUTERS[kind](x).fill(x), 1e-7)


def test_who_lacks_over_a_quarter_is_not_scored(demo):
    demo.loc[:99, PANEL[:4]] = np.nan
    notes = kdm_with_medians().fit(demo).details(demo)["note"]
    assert set(notes[:100]) == {"no score: too many markers are missing"}


def test_who_lacks_over_a_quarter_has_no_part_in_the_fit(demo):
    demo.loc[:99, PANEL[:4]] = np.nan
    others = demo[100:]
    fitted_on_all = kdm_with_medians().fit(demo).predict(demo)
    fitted_on_the_others = kdm_with_medians().fit(others).predict(others)
    same(fitted_on_all[100:], fitted_on_the_others)


def test_each_group_is_imputed_and_fitted_by_itself(demo):
    together = kdm_with_medians(by="sex").fit(demo).predict(demo)
    for _, group in demo.groupby("sex"):
        alone = kdm_with_medians().fit(group).predict(group)
        same(together[group.index], alone)
