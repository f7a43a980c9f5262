"""Without a method, `verify` finds the one that a column comes from, and its markers."""

import numpy as np
import planted
import pytest

from bacalc_bench import InputError, get_method, verify
from bacalc_bench.analyses.verification.wording import verification_document

PANEL = ["sbp", "bun", "hba1c", "albumin", "log(crp)"]


def scores(name, people, **options):
    return get_method(name, markers=PANEL, **options).fit(people).predict(people)


@pytest.mark.parametrize("name", ["kdm", "kdm-bacalc", "kdm-bioage", "pca-dubina", "hd"])
def test_a_trained_method_and_its_markers(demo, name):
    result = verify(demo, scores(name, demo))
    assert result.passed
    assert (result.method, result.markers) == (name, PANEL)


@pytest.mark.parametrize("name", ["phenoage-levine", "phenoage-levine-bioage"])
@pytest.mark.parametrize("rows", [3, 2000])
def test_a_published_clock(demo, name, rows):
    people = demo.dropna()[:rows]
    result = verify(people, get_method(name).predict(people))
    assert result.passed
    assert result.to_dict()["method"] == name


def test_the_trained_phenoage_is_found_where_follow_up_is_named(demo):
    follow_up = {"time": "time", "time_unit": "months", "event": "death"}
    assert verify(demo, scores("phenoage", demo, **follow_up), **follow_up).method == "phenoage"


def test_groups_and_imputation_are_found_too(demo):
    result = verify(demo, scores("kdm", demo, by="sex", impute="mean").round(2))
    assert result.passed
    assert result.finding.endswith("with --by sex --impute mean.")


def test_a_faulty_column_is_found_and_then_diagnosed(demo):
    people = demo.dropna()
    column = planted.levine(people, {"marker-wrong-unit", "crp-log1p"}, {"marker-wrong-unit": "albumin"})
    result = verify(people, column.clip(upper=100))
    assert result.method == "phenoage-levine"
    assert [cause.id for cause in result.causes] == ["marker-wrong-unit", "crp-log1p", "score-clipped"]


def test_kdm_on_the_published_clocks_markers_is_kdm(demo):
    markers = list(get_method("phenoage-levine").panel())
    assert verify(demo, get_method("kdm", markers=markers, s2_ba=60).fit(demo).predict(demo)).method == "kdm"


def test_markers_outside_the_catalogue_beside_another_score(demo):
    people = demo.dropna()[["age", "sbp", "bun", "hba1c", "mcv"]].set_axis(["age", "m1", "m2", "m3", "m4"], axis=1)
    people["mine"] = get_method("kdm", markers=["m1", "m2", "m3"]).fit(people).predict(people)
    people["mine_accel"] = people["mine"] - people["age"]
    assert verify(people, "mine").markers == ["m1", "m2", "m3"]


def test_a_formula_of_no_known_method_is_called_so(demo):
    result = verify(demo, demo.age + 0.1 * demo.sbp + 3 * demo.albumin - 0.2 * demo.mcv)
    assert "no method known here" in result.finding
    assert {term["marker"] for term in result.to_dict()["formula"]["terms"]} == {"age", "sbp", "albumin", "mcv"}


def test_a_clock_that_needs_a_unit_asks_for_it(demo):
    people = demo.dropna()
    column = get_method("phenoage-levine").predict(people)
    people.attrs = {"units": {name: unit for name, unit in people.attrs["units"].items() if name != "crp"}}
    with pytest.raises(InputError, match=r"markers of Levine PhenoAge.*unit"):
        verify(people, column)


def test_noise_comes_from_no_method(demo):
    with pytest.raises(InputError, match="--against"):
        verify(demo, demo.age + np.random.default_rng(0).normal(0, 5, len(demo)))


def test_the_report_has_display_names_and_the_terminal_code_names(demo):
    result = verify(demo, scores("kdm-bacalc", demo))
    assert result.summary()[0].startswith("PASS: the column matches kdm-bacalc within")
    document = verification_document(result, "mine")
    said = " ".join(verdict.text for verdict in document.verdicts["Does it match?"])
    assert said.startswith("PASS: the column matches KDM (BACalc rules) within")
    assert "kdm" not in said


def test_a_pass_says_at_once_how_much_it_allowed(demo):
    result = verify(demo, "true_age", "kdm", markers=PANEL, impute="median", max_missing=1, tolerance=100)
    (answer,) = verification_document(result, "true_age").answers
    assert answer.text == "Yes: the column “true_age” matches KDM, within 100 years."
