"""The diagnosis names the faults that were planted in a column, and invents none."""

import numpy as np
import pandas as pd
import planted
import pytest
from helpers import P
from planted import KDM_OPTIONS, MARKERS, cohort, correct_kdm, named_causes

from bacalc_bench import get_method, verify
from bacalc_bench.methods import registry

LEVINE_OPTIONS = {"against": "phenoage-levine", "units": {"crp": "mg/dL"}}


def planted_case(seed):
    """Verify a column with faults drawn at random. Return the verification, and each fault with its marker."""
    random = np.random.default_rng(seed)
    if seed % 3 == 0:
        faults, marker_of = planted.draw_faults(planted.LEVINE_FAULTS, random)
        data = cohort(seed, missing=0)
        scores = planted.levine(data, faults, marker_of)
        options = {"against": "phenoage-levine"}
    else:
        faults, marker_of = planted.draw_faults(planted.KDM_FAULTS, random)
        data = cohort(seed)
        train = data
        options = {"against": "kdm", **KDM_OPTIONS}
        if "marker-wrong-unit" in faults:
            # A unit matters only if the training people are others.
            train = cohort(seed + 10_000)
            options["train"] = train
        scores = planted.kdm(train, data, MARKERS, faults, marker_of, s2_ba=random.uniform(20, 900))
    column = planted.stored(scores, data, faults, random)
    result = verify(data, column, tolerance=1e-6, **options)
    return result, {(fault, marker_of.get(fault)) for fault in faults}


def causes_with_markers(result):
    """Return the causes found in the form in which `planted_case` gives the faults."""
    found = set()
    for cause in result.causes:
        if not cause.instead_of:
            marker = cause.marker if cause.id.startswith("marker") else None
            found.add((cause.id, marker))
    return found


def test_planted_faults_are_named():
    cases = 210
    missed = []
    for seed in range(cases):
        result, faults = planted_case(seed)
        found = causes_with_markers(result)
        if found != faults:
            missed.append((seed, faults, found))
    assert missed == []


@pytest.mark.parametrize("seed", range(12))
def test_noise_is_given_no_cause(seed):
    people = 150
    data = cohort(seed, people)
    random = np.random.default_rng(seed)
    columns = [
        random.normal(50, 20, people),
        data["age"] + random.normal(0, 8, people),
        correct_kdm(data) + random.normal(0, 0.3, people),
    ]
    decimals = [12, 2, 1, 0]
    # The twelve seeds pair each column with each rounding.
    column = np.round(columns[seed % 3], decimals[seed % 4])
    result = verify(data, column, "kdm", **KDM_OPTIONS)
    assert not result.passed
    assert result.causes == []
    assert "No known convention" in " ".join(result.summary())


def test_a_difference_with_no_name_is_traced_to_its_marker():
    data = cohort(0, missing=0)
    result = verify(data, correct_kdm(data) + 0.05 * data["alp"], "kdm", **KDM_OPTIONS)
    assert [(cause.id, cause.marker) for cause in result.causes] == [("other-coefficient", "alp")]
    assert result.causes[0].years == pytest.approx(0.05 * data["alp"].mean())


def test_a_fixed_cause_outranks_a_fitted_one():
    data = cohort(1)
    column = planted.kdm(data, data, MARKERS, {"signed-r-char"})
    result = verify(data, column, "kdm", **KDM_OPTIONS)
    assert [cause.id for cause in result.causes] == ["signed-r-char"]
    mean_difference = np.nanmean(np.abs(result.given - result.expected))
    assert result.causes[0].years == pytest.approx(mean_difference)


def test_another_s2_ba_is_recovered():
    data = cohort(1)
    column = planted.kdm(data, data, MARKERS, {"other-s2-ba"}, s2_ba=77)
    result = verify(data, column, "kdm", **KDM_OPTIONS)
    assert [cause.id for cause in result.causes] == ["other-s2-ba"]
    assert result.causes[0].value == pytest.approx(77)


def test_two_causes_that_cannot_be_told_apart_are_both_named():
    data = cohort(2, missing=0)
    data["twin"] = 3 * data["alp"]
    result = verify(data, correct_kdm(data), "kdm", markers=[*MARKERS, "twin"])
    found = {(cause.id, cause.marker) for cause in result.causes}
    assert found == {("marker-dropped", "alp"), ("marker-dropped", "twin")}


@pytest.mark.parametrize(
    ("against", "theirs", "output", "causes"),
    [
        ("pca-dubina", {}, "BA", {"no-dubina-correction"}),
        ("pca-dubina", {"direction": "against-age"}, "score", {"component-sign"}),
        ("hd", {}, "log", {"hd-log"}),
        ("phenoage", {"by": "sex"}, "score", {"by-sex-fit"}),
        ("kdm", {"impute": "knn"}, "score", {"imputed-knn"}),
        ("kdm", {"impute": "knn-sklearn"}, "score", {"imputed-knn-sklearn"}),
        ("kdm", {"impute": "mice"}, "score", {"imputed-mice"}),
        (
            "kdm",
            {"impute": "none", **registry.find_entry("kdm-bioage").options},
            "score",
            {"not-imputed", "missing-in-numerator-only", "variance-from-all-rows"},
        ),
    ],
)
def test_other_conventions(against, theirs, output, causes):
    data = cohort(3, people=800)
    their_options = KDM_OPTIONS | theirs
    column = get_method(against, **their_options).fit(data).details(data)[output]
    result = verify(data, column, against, **KDM_OPTIONS)
    assert named_causes(result) == causes


def test_a_slow_imputer_is_found_in_a_large_cohort():
    data = cohort(4, people=6000)
    column = get_method("kdm", markers=MARKERS, impute="mice").fit(data).predict(data)
    result = verify(data, column, "kdm", **KDM_OPTIONS)
    assert named_causes(result) == {"imputed-mice"}


def test_one_score_with_many_digits_is_diagnosed():
    result = verify(pd.DataFrame([P]), [44.37437], **LEVINE_OPTIONS)
    assert named_causes(result) == {"crp-log1p", "rounding"}


def test_one_score_with_few_digits_is_given_no_cause():
    result = verify(pd.DataFrame([P]), [47.0], **LEVINE_OPTIONS)
    assert result.causes == []
