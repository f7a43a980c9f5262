"""Leaving out each marker, held to studies that never had it and to R."""

import numpy as np
import pytest
from helpers import FOLLOW_UP, same, saved

from bacalc_bench import Scenario, Study, run_study, simulate_cohort, write_results
from bacalc_bench.analyses.sensitivity import Sensitivity

MARKERS = ["sbp", "bun", "hba1c", "rdw"]
RATIOS = ["hr_per_year", "hr_per_sd", "hr_per_sd_low", "hr_per_residual_sd", "hr_per_residual_sd_high"]
DESIGN = {"weights": "weight", "strata": "stratum", "psu": "psu"}
CLOCK = """version = 1
add_age = true
[terms]
sbp = { coefficient = 0.2, unit = "mmHg", mean = 120 }
rdw = { coefficient = 2, unit = "%", mean = 13 }
"""


@pytest.fixture(scope="module")
def people():
    table = simulate_cohort(Scenario(people=1200), 3)
    random = np.random.default_rng(0)
    rows = len(table)
    return table.assign(
        weight=random.uniform(1, 5, rows), stratum=random.integers(0, 8, rows), psu=random.integers(0, 3, rows)
    )


@pytest.fixture
def run(people, tmp_path):
    def run_on(table=people, **keys):
        table.to_csv(tmp_path / "people.csv", index=False)
        usual = {"data": [tmp_path / "people.csv"], "markers": MARKERS, "analyses": ["sensitivity"], **FOLLOW_UP}
        return run_study(Study(**usual | keys))

    return run_on


def row_without(results, marker):
    return results.tables["sensitivity"].set_index("left_out").loc[marker]


def said(results):
    section = Sensitivity().section(results.findings.of(Sensitivity))
    return " ".join([*(verdict.text for verdict in section.verdicts), *section.notes])


@pytest.mark.parametrize(
    ("method", "keys"), [("kdm", {"by": "sex"}), ("hd", DESIGN), ("phenoage", {"train_where": {"age": (30, 80)}})]
)
def test_a_row_is_the_study_without_that_marker(run, method, keys):
    found = row_without(run(methods=[method], **keys), "bun")
    without = run(methods=[method], markers=["sbp", "hba1c", "rdw"], analyses=["survival"], **keys)
    expected = without.tables["hazard_ratios"].set_index("model").loc["capped"]
    same(found[RATIOS], expected[RATIOS])
    assert found["c_index"] == pytest.approx(without.tables["concordance"]["c_index"].item(), abs=1e-12)


def test_the_scores_movement_is_weighted(run, people):
    results = run(methods=["kdm"], **DESIGN)
    change = run(methods=["kdm"], markers=MARKERS[1:], analyses=[], **DESIGN).scores["kdm"] - results.scores["kdm"]
    expected = np.average(change.abs(), weights=people["weight"])
    assert row_without(results, "sbp")["mean_absolute_change"] == pytest.approx(expected, abs=1e-9)


def test_a_published_clock_loses_only_that_term(run, people, tmp_path):
    found = row_without(run(methods=[saved(tmp_path, CLOCK, "two.toml")], markers=None), "sbp")
    expected = (0.2 * (people["sbp"] - people["sbp"].median())).abs().mean()
    assert found["mean_absolute_change"] == pytest.approx(expected, abs=1e-9)


def test_a_published_clocks_hazard_ratio_is_that_of_svycoxph(run, people, tmp_path, r):
    found = row_without(run(methods=[saved(tmp_path, CLOCK, "two.toml")], markers=None, **DESIGN), "sbp")
    code = """function(d) {
      design <- survey::svydesign(~psu, strata = ~stratum, weights = ~weight, nest = TRUE, data = d)
      fit <- survey::svycoxph(survival::Surv(time, death) ~ I(2 * rdw) + age + factor(sex), design)
      unname(c(coef(fit)[1], sqrt(vcov(fit)[1, 1])))
    }"""
    assert found["capped"] == 0
    same(found[["coefficient", "se"]], r(code, people.astype(float)), 1e-7)


def test_everyone_keeps_their_score_and_the_whole_row_is_the_studys(run, people):
    gappy = people.assign(bun=people["bun"].mask(people.index % 5 == 0))
    results = run(gappy, methods=["kdm"], analyses=["survival", "sensitivity"])
    assert set(results.tables["sensitivity"]["followed"]) == {1200}
    same(
        row_without(results, "(none)")[RATIOS], results.tables["hazard_ratios"].set_index("model").loc["capped", RATIOS]
    )


def test_the_verdict_names_a_marker_that_carries_the_association(run, people, tmp_path):
    noise = np.random.default_rng(1).normal(size=len(people))
    clock = saved(tmp_path, "version = 1\n[terms]\ntrue_age = 1\nnoise = 1", "truth.toml")
    results = run(people.assign(noise=noise), methods=[clock], markers=None)
    assert "no longer clear without true_age." in said(results)
    assert row_without(results, "true_age")["c_change_high"] < 0


def test_without_follow_up_only_the_scores_move(run, tmp_path):
    results = run(methods=["kdm"], time=None, event=None)
    assert "hr_per_sd" not in results.tables["sensitivity"]
    assert "moves most without" in write_results(results, tmp_path / "report").read_text("utf-8")


def test_a_column_and_a_single_marker_are_passed_over_with_the_reason(run):
    results = run(methods=["hd"], markers=["sbp"], scores=["true_age"])
    assert "HD: it has only one marker" in said(results)
    assert "true_age: it is a ready-made column" in said(results)


def test_a_variant_that_cannot_be_fitted_has_a_note(run, people, tmp_path):
    results = run(people.assign(flat=1.0), methods=["pca-dubina"], markers=["sbp", "flat"])
    assert row_without(results, "sbp")["note"]
    assert "results without systolic blood pressure are missing" in said(results)
    assert write_results(results, tmp_path / "report").exists()


def test_nobody_with_the_event(run, people, tmp_path):
    results = run(people.assign(death=0), methods=["kdm"])
    assert set(results.tables["sensitivity"]["note"]) == {"Nobody with this score has the event."}
    assert write_results(results, tmp_path / "report").exists()
