"""Every convention that a method can be run under is named when a column has it."""

import numpy as np
import others_code
import planted
import pytest
from helpers import PANEL
from planted import MARKERS, cohort

from bacalc_bench import Scenario, get_method, simulate_cohort, verify

FOLLOW_UP = {"time": "time", "time_unit": "months", "event": "death"}
NUMERATOR = {"missing_marker": "numerator"}


@pytest.fixture(scope="module")
def gappy():
    people = cohort(7, people=900, missing=0.06)
    # An impossible value, a pile at an assay's floor, and someone ill enough for the risk to overflow.
    people.loc[0, [*MARKERS, "rdw"]] = [120, 42, 0.9, 95, 30, 90, 70, 6, 0.2, 13]
    people["crp"] = people.crp.mask((people.age <= 30) & (people.crp < 0.15), 0.15)
    people.loc[1, [*MARKERS, "rdw", "age"]] = [190, 2.0, 6.0, 500, 5, 115, 400, 25, 9, 24, 80]
    return people


def found(against, ours, theirs, people, train=None):
    shared = {} if "levine" in against else {"markers": MARKERS}
    if against == "phenoage":
        shared |= FOLLOW_UP
    model = get_method(against, **shared | ours | theirs)
    column = model.fit(people if train is None else train).predict(people)
    result = verify(people, column, against, train=train, tolerance=1e-6, **shared | ours)
    assert not result.diagnosis.rest
    return [cause.id for cause in result.causes]


@pytest.mark.filterwarnings("ignore::bacalc_bench.BacalcWarning")
@pytest.mark.parametrize(
    ("cause", "against", "ours", "theirs"),
    [
        ("absolute-r-char", "kdm", {"r_char": "signed"}, {"r_char": "absolute"}),
        ("missing-in-numerator-only", "kdm", {}, NUMERATOR),
        ("missing-in-both-sums", "kdm", NUMERATOR, {"missing_marker": "omit"}),
        ("variance-from-all-rows", "kdm", {}, {"variance_rows": "all"}),
        ("variance-from-complete-rows", "kdm", {"variance_rows": "all"}, {"variance_rows": "complete"}),
        ("observed-age-variance", "kdm", {}, {"age_variance": "observed"}),
        ("range-age-variance", "kdm", {"age_variance": "none"}, {"age_variance": "range"}),
        ("variance-divisor", "kdm", {}, {"variance_divisor": "n-1"}),
        ("weights-k2-over-s4", "kdm", {}, {"weighting": "k2/s4"}),
        ("weights-k-over-s", "kdm", {}, {"weighting": "k/s"}),
        ("weights-by-r", "kdm", {}, {"weighting": "r"}),
        ("weights-equal", "kdm", {}, {"weighting": "equal"}),
        ("pooled-fit", "kdm", {"by": "sex"}, {"by": None}),
        ("imputed-median", "kdm", {}, {"impute": "median"}),
        ("nobody-left-out", "kdm", {"impute": "median"}, {"max_missing": 1.0}),
        ("quarter-left-out", "kdm", {"impute": "median", "max_missing": 1.0}, {"max_missing": 0.25}),
        ("implausible-values-scored", "kdm", {}, {"screen": False}),
        ("impossible-values-screened", "kdm", {"screen": False}, {"screen": True}),
        ("optimiser-stops-short", "phenoage", {}, {"optimiser": "flexsurv"}),
        ("optimiser-converges", "phenoage", {"optimiser": "flexsurv"}, {"optimiser": "newton"}),
        ("age-model-on-complete-rows", "phenoage", {}, {"age_model_rows": "complete"}),
        ("through-risk", "phenoage-levine", {}, {"route": "risk"}),
        ("closed-form", "phenoage-levine", {"route": "risk"}, {"route": "linear"}),
        ("implausible-values-scored", "phenoage-levine", {}, {"screen": False}),
        ("imputed-mean", "phenoage-levine", {}, {"impute": "mean"}),
        ("crp-log", "phenoage-levine", {"crp": "log1p"}, {"crp": "log"}),
        ("crp-log10", "phenoage-levine", {}, {"crp": "log10"}),
        ("crp-not-logged", "phenoage-levine", {}, {"crp": "raw"}),
        ("hd-unscaled", "hd", {}, {"scale": "none"}),
        ("hd-no-floor", "hd", {}, {"below_floor": "keep"}),
        ("hd-floor", "hd", {"below_floor": "keep"}, {"below_floor": "hold"}),
    ],
)
def test_an_option(gappy, cause, against, ours, theirs):
    assert found(against, ours, theirs, gappy) == [cause]


@pytest.mark.parametrize(
    ("cause", "against", "ours", "theirs"),
    [
        ("s2-ba-reestimated", "kdm", {}, {"s2_ba_on_new_data": "batch"}),
        ("s2-ba-frozen", "kdm", {"s2_ba_on_new_data": "batch"}, {"s2_ba_on_new_data": "frozen"}),
        ("through-risk", "phenoage", {}, {"route": "risk"}),
        ("closed-form", "phenoage", {"route": "risk"}, {"route": "linear"}),
        ("hd-batch-sd", "hd", {}, {"scale": "batch"}),
        ("hd-training-sd", "hd", {"scale": "batch"}, {"scale": "training"}),
    ],
)
def test_an_option_for_new_people(people, cause, against, ours, theirs):
    # Someone ill enough for the risk to overflow.
    people = people.copy()
    people.loc[0, ["age", "sbp", "albumin", "lymph"]] = [125, 290, 0.8, 1]
    people.loc[0, ["creatinine", "glucose", "wbc"]] = [4, 400, 25]
    assert found(against, ours, theirs, people, train=cohort(9, missing=0)) == [cause]


@pytest.mark.filterwarnings("ignore::bacalc_bench.BacalcWarning")
@pytest.mark.parametrize(("cause", "choice"), [("negative-s2-ba-kept", "keep"), ("s2-ba-floor", "floor")])
def test_an_option_for_a_negative_s2_ba(cause, choice):
    people = simulate_cohort(Scenario(people=600, ages="bell", aging_sd=4), seed=0)
    assert found("kdm", {}, {"nonpositive": choice}, people) == [cause]


@pytest.mark.parametrize("rows", [4, 600])
@pytest.mark.parametrize(
    ("cause", "constants"),
    [
        ("alp-0.0019", {"alp": 0.0019}),
        ("albumin-0.034", {"albumin": -0.034}),
        ("gamma-0.0077", {"growth": np.expm1(120 * 0.0077) / 0.0077}),
        ("intercept-19.907", {"intercept": -19.907}),
        ("offset-141.5", {"offset": 141.5}),
        ("risk-from-1.00001", {"whole": 1.00001}),
    ],
)
def test_a_constant_of_the_published_clock(people, rows, cause, constants):
    assert found("phenoage-levine", {}, {"constants": constants, "route": "risk"}, people[:rows]) == [cause]


def test_a_capped_risk(people):
    people = people.assign(rdw=people.rdw.mask(people.index < 5, 30))
    column = others_code.levine(people, largest_risk=0.9999)
    assert [cause.id for cause in verify(people, column, "phenoage-levine").causes] == ["risk-capped"]


@pytest.mark.parametrize("rows", [300, 800, 2000])
def test_a_large_s2_ba_is_not_taken_for_an_acceleration(demo, rows):
    options = {"markers": PANEL, "impute": "median", "max_missing": 0.25}
    column = get_method("kdm-bacalc", **options).fit(demo[:rows]).predict(demo[:rows])
    causes = verify(demo[:rows], column, "kdm", **options).causes
    assert [cause.id for cause in causes] == ["signed-r-char", "residual-sd-divisor"]


def test_the_raw_component(people):
    column = get_method("pca-dubina", markers=MARKERS).fit(people).details(people)["BAS"]
    assert [cause.id for cause in verify(people, column, "pca-dubina", markers=MARKERS).causes] == [
        "raw-component-score"
    ]


def test_training_on_the_complete_rows():
    people = cohort(7)
    column = get_method("kdm", **planted.KDM_OPTIONS).fit(people.dropna(subset=MARKERS)).predict(people)
    assert [cause.id for cause in verify(people, column, "kdm", **planted.KDM_OPTIONS).causes] == [
        "trained-on-complete-rows"
    ]
