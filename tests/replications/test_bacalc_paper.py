"""The BACalc paper's study, on its own data."""

import pytest
from helpers import same

from bacalc_bench import Study, run_study
from bacalc_bench.replications.bacalc_paper.printed import MARKERS


@pytest.fixture(scope="module")
def nhanes(real):
    real("nhanes4")
    return run_study("nhanes")


@pytest.mark.parametrize("method", ["kdm", "kdm-bioage", "r:kdm"])
def test_kdm_is_bioages_person_by_person(nhanes, bioages_scores, method):
    same(nhanes.scores[method], bioages_scores["kdm_13_imputed"])


def test_every_method_is_given_the_same_matrix(nhanes):
    assert nhanes.tables["methods"]["matrix_sha256"].nunique() == 1


def test_which_figures_are_reproduced(nhanes):
    figures = nhanes.tables["bacalc_paper"]
    missed = figures[figures["verdict"] == "NOT reproduced"]
    assert set(missed["where"]) == {"Figure 4", "Results"}
    assert (figures["verdict"] == "reproduced").sum() == 29


def test_why_bacalcs_kdm_differs(nhanes):
    assert list(nhanes.tables["diagnosis"]["id"]) == ["signed-r-char", "residual-sd-divisor"]


def test_people_without_any_marker_are_pointed_out(nhanes):
    assert any("3,089 people have none" in note for note in nhanes.notes)


def test_the_hazard_ratios_are_those_of_rs_survival(nhanes):
    in_r = {
        "r:kdm": [1.026545, 1.024178, 1.028918],
        "kdm-bacalc": [1.020297, 1.018492, 1.022105],
        "pca-dubina": [1.018117, 1.016819, 1.019415],
    }
    adjusted = nhanes.tables["hazard_ratios"].query("model == 'adjusted'")
    ours = adjusted.set_index("method").loc[list(in_r)]
    same(ours[["hr_per_year", "hr_per_year_low", "hr_per_year_high"]], list(in_r.values()), 1e-6)
    assert set(ours["n"]) == {41_597}
    assert set(ours["deaths"]) == {5519}


def test_the_concordance_is_that_of_rs_survival(nhanes):
    in_r = {"kdm": [0.831606, 0.826011], "pca-dubina": [0.835651, 0.826011]}
    ours = nhanes.tables["concordance"].set_index("method").loc[list(in_r)]
    same(ours[["c_index_plain", "c_covariates"]], list(in_r.values()), 1e-6)


def test_the_figures_of_methods_that_did_not_run_are_not_computed():
    figures = run_study(Study(data=["demo"], methods=["hd"], analyses=["bacalc-paper"])).tables["bacalc_paper"]
    of_methods = figures[figures["where"] != "Results"]
    assert set(of_methods["verdict"]) == {"not computed"}


def papers_verdict(results):
    section = next(section for section in results.sections if "bacalc_paper" in section.tables)
    return section.verdicts[0].text


def study_like_the_papers(**changes):
    settings = {"data": ["nhanes4"], "markers": list(MARKERS), "methods": ["pca-dubina", "kdm-bacalc"]}
    settings |= {"impute": "median", "max_missing": 1.0, "analyses": ["bacalc-paper"]}
    return run_study(Study(**settings | changes))


def test_the_count_has_each_figure_once_and_none_that_is_zero_by_construction(nhanes):
    assert papers_verdict(nhanes).startswith("26 of the paper's 34 figures are reproduced to the digits printed. 8 are")


@pytest.mark.parametrize(
    ("changes", "difference"),
    [
        ({"data": ["demo"], "markers": ["sbp", "bun", "hba1c"]}, "other people"),
        ({"markers": list(MARKERS[:-1])}, "other markers"),
        ({"impute": "mean"}, "other settings"),
        ({"max_missing": 0.25}, "other settings"),
        ({"by": "gender"}, "other settings"),
        ({"train_where": {"age": [30, 75]}}, "other people to train on"),
    ],
)
def test_another_study_neither_reproduces_nor_misses(real, changes, difference):
    real("nhanes4")
    results = study_like_the_papers(**changes)
    assert f"it has {difference}" in papers_verdict(results)
    assert not results.tables["bacalc_paper"]["verdict"].str.contains("reproduced").any()


def test_a_shuffled_copy_is_the_papers_cohort_and_an_edited_one_is_not(real, tmp_path):
    people = real("nhanes4")[["age", "gender", *MARKERS]].sample(frac=1, random_state=0)
    people.to_csv(tmp_path / "copy.csv", index=False)
    people.assign(sbp=people["sbp"].round(-1)).to_csv(tmp_path / "edited.csv", index=False)
    assert "figures are reproduced" in papers_verdict(study_like_the_papers(data=[str(tmp_path / "copy.csv")]))
    assert "other values" in papers_verdict(study_like_the_papers(data=[str(tmp_path / "edited.csv")]))
