"""When `verify` passes a column, and when it fails it."""

import numpy as np
import pandas as pd
import pytest
from helpers import PANEL, P
from planted import KDM_OPTIONS, cohort, correct_kdm

from bacalc_bench import InputError, get_method, load_model, verify


def test_one_person_can_be_verified():
    result = verify(pd.DataFrame([P]), [41.84], against="phenoage-levine", units={"crp": "mg/dL"})
    assert result.passed


@pytest.mark.parametrize("tolerance", [None, 0.5])
def test_a_column_that_passes_still_shows_its_formula(tolerance):
    data = cohort(5, missing=0)
    result = verify(data, correct_kdm(data), "kdm", tolerance=tolerance, **KDM_OPTIONS).to_dict()
    assert (result["passed"], result["explained"], result["causes"]) == (True, 1, [])
    formula = result["formula"]
    scores = formula["intercept"] + sum(term["coefficient"] * data[term["marker"]] for term in formula["terms"])
    assert scores.to_numpy() == pytest.approx(correct_kdm(data).to_numpy())


def test_a_rounded_column_is_held_to_its_rounding():
    data = cohort(5)
    scores = correct_kdm(data)
    shifted = scores + 0.02
    assert verify(data, scores.round(1), "kdm", **KDM_OPTIONS).passed
    assert not verify(data, shifted.round(1), "kdm", **KDM_OPTIONS).passed


@pytest.mark.parametrize("scores", [["old"], [[41.8, 41.9]]])
def test_scores_that_are_no_column_of_numbers_are_refused(scores):
    with pytest.raises(InputError, match="one column of numbers"):
        verify(pd.DataFrame([P]), np.array(scores), against="phenoage-levine", units={"crp": "mg/dL"})


def test_a_blank_is_a_difference():
    data = cohort(5)
    with_blank = correct_kdm(data).mask(data.index == 7)
    result = verify(data, with_blank, "kdm", **KDM_OPTIONS)
    assert not result.passed
    assert result.differing == 1
    assert result.one_sided == 1
    assert list(result.worst["row"]) == ["row 7"]


def test_a_fitted_model_is_used_as_it_is(demo):
    model = get_method("kdm", markers=PANEL, impute="median").fit(demo[:500])
    fit = model.fits_["All"]
    others = demo[500:]
    assert verify(others, model.predict(others), model).passed
    assert model.fits_["All"] is fit


def test_an_unfitted_model_is_left_unfitted(demo):
    model = get_method("kdm", markers=PANEL)
    assert not verify(demo, "true_age", model).passed
    assert not hasattr(model, "fits_")


def causes(*arguments, **options):
    return [cause.id for cause in verify(*arguments, **options).causes]


def test_a_frozen_model_is_diagnosed_without_being_refitted(demo, tmp_path):
    people = demo.dropna()
    get_method("kdm", markers=PANEL).fit(people[:500]).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    others = people[500:]
    retrained = get_method("kdm", markers=PANEL).fit(others).predict(others)
    assert causes(others, model.details(others)["BA_E"], model) == ["ba-e-for-ba-ec"]
    assert causes(others, retrained, model) == ["trained-on-scored-data"]


def test_with_its_training_people_a_fitted_model_is_diagnosed_in_full(demo):
    people = demo.dropna()
    train = people[:500]
    others = people[500:]
    model = get_method("kdm", markers=PANEL).fit(train)
    signed = get_method("kdm", markers=PANEL, r_char="signed").fit(train).predict(others)
    assert causes(others, signed, model, train=train) == ["signed-r-char"]


@pytest.mark.parametrize(("shift", "counted"), [(0, "in all 90 rows that have"), (1, "in 90 of 90 rows that have")])
def test_rows_that_neither_side_scores_neither_pass_nor_fail(demo, shift, counted):
    people = demo.dropna().head(100).copy()
    people.iloc[:10, people.columns.get_loc("sbp")] = np.nan
    model = get_method("kdm", markers=["sbp", "bun", "hba1c"], max_missing=0).fit(people)
    result = verify(people, model.predict(people) + shift, model)
    assert counted in result.summary()[0]
    assert "Neither side scores the other 10 rows." in " ".join(result.summary())
    assert result.to_dict()["unscored"] == 10


def test_the_summary_names_the_markers(demo):
    result = verify(demo, "true_age", "kdm", markers=["sbp", "bun", "hba1c"])
    assert result.summary()[1] == "kdm was computed from sbp, bun and hba1c."
