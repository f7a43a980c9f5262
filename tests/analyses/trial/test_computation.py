"""A trial's effects, its dropout and its sample sizes."""

import numpy as np
import pandas as pd
import pytest
from helpers import same
from scipy import stats

from bacalc_bench import InputError, Scenario, simulate_cohort
from bacalc_bench.analyses.trial.sample_size import people_per_arm

ESTIMATE = ["effect", "effect_low", "effect_high", "p"]
IN_R = """function(d) {{
    first <- d[d$month == 0, ]
    unname(unlist(lapply(c(12, 24), function(month) {{
        later <- d[d$month == month, ]
        first$later <- later$score[match(first$id, later$id)]
        f <- later ~ arm + score + age + factor(sex) + crp
        m <- {model}
        t(cbind(coef(m), confint(m), summary(m)$coefficients[, 4])[2:3, ])
    }})))
}}"""


def verdict(results):
    (section,) = [section for section in results.sections if section.title == "Trial"]
    return " ".join(verdict.text for verdict in section.verdicts)


@pytest.mark.parametrize("method", ["clock", "kdm"])
def test_three_arms_with_a_covariate_against_lm(r, trial, analyse, method):
    trial.loc[::19, "clock"] = np.nan
    trial.loc[::13, "crp"] = np.nan
    results = analyse(trial, methods=["kdm"], adjust=["crp"])
    expected = r(IN_R.format(model="lm(f, first)"), trial.assign(score=results.scores[method]))
    effects = results.tables["trial_effects"]
    np.testing.assert_allclose(effects.loc[effects["method"] == method, ESTIMATE].to_numpy().ravel(), expected, 1e-7)


def test_a_trial_of_clusters_against_svyglm(r, trial, analyse):
    trial["clinic"] = trial["arm"] + (trial["id"] % 8).astype(str)
    effects = analyse(trial, adjust=["crp"], psu="clinic").tables["trial_effects"]
    model = "survey::svyglm(f, survey::svydesign(ids = ~clinic, weights = ~1, data = first))"
    expected = r(IN_R.format(model=model), trial.assign(score=trial["clock"]))
    np.testing.assert_allclose(effects[ESTIMATE].to_numpy().ravel(), expected, 1e-7)


def test_intervals_cover_where_only_those_who_seem_old_are_enrolled(analyse):
    # For speed, each trial is one column of accelerations, laid on the same people.
    scenario = Scenario(people=60, markers=1, visits=2, arms=2, effect=-2, enrol_oldest=0.2, mortality=0)
    trials = [simulate_cohort(scenario, seed).sort_values(["arm", "id", "month"]) for seed in range(200)]
    frame = trials[0][["id", "month", "arm", "age", "sex"]].reset_index(drop=True)
    columns = {f"trial {n}": frame["age"] + (one["clock"] - one["age"]).to_numpy() for n, one in enumerate(trials)}
    results = analyse(frame.join(pd.DataFrame(columns)), scores=list(columns))
    effects = results.tables["trial_effects"]
    covered = np.count_nonzero((effects["effect_low"] < -2) & (effects["effect_high"] > -2))
    assert stats.binomtest(covered, len(trials), 0.95).pvalue > 0.01
    assert abs(effects["effect"].mean() + 2) < 3 * effects["effect"].sem()


def test_a_shift_of_the_markers_moves_ba_e_by_as_many_years_and_kdm_by_fewer(analyse):
    found = []
    for effect in (0, -5):
        people = simulate_cohort(Scenario(people=600, markers=8, visits=2, arms=2, effect=effect, mortality=0))
        tables = analyse(people, scores=[], methods=["kdm"]).tables
        unshrunk = tables["trial_checks"][tables["trial_checks"]["check"].str.contains("BA_E")]
        found.append([tables["trial_effects"]["effect"].item(), unshrunk["effect"].item()])
    of_kdm, of_ba_e = np.diff(found, axis=0)[0]
    assert of_ba_e == pytest.approx(-5, rel=0.1)
    assert of_ba_e < of_kdm < 0


def test_an_effect_that_imputation_makes_is_pointed_out(analyse):
    people = simulate_cohort(Scenario(people=1500, markers=8, visits=2, arms=2, visit_years=20, mortality=0))
    lacks_markers = (people["arm"] == "treatment") & (people["month"] > 0) & (people["id"] % 5 > 1)
    people.loc[lacks_markers, ["sbp", "bun"]] = np.nan
    results = analyse(people, scores=[], methods=["pca-dubina"])
    check = results.tables["trial_checks"].set_index("check").loc["without imputed markers"]
    assert check["concerns"] == lacks_markers.sum()
    assert check["effect_low"] < 0 < check["effect_high"]
    assert "But without imputed markers" in verdict(results)


def test_dropout_is_told_from_a_missed_visit(trial, analyse):
    ids = trial.query("arm == 'control' and month == 24")["id"]
    trial.loc[trial["id"].isin(ids[:3]) & (trial["month"] == 12), "clock"] = np.nan
    control = analyse(trial).tables["trial_dropout"].query("arm == 'control'")
    rows = trial.query("arm == 'control'")["month"].value_counts()
    assert control["missed"].tolist() == [3, 0]
    assert control["seen"].tolist() == [rows[12] - 3, rows[24]]
    assert control["dropped_out"].tolist() == [rows[0] - rows[12], rows[0] - rows[24]]


def test_those_who_dropped_out_are_described_at_baseline(trial, analyse):
    oldest = trial.query("month == 0 and arm == 'control' and age > 55")["id"]
    trial = trial[~trial["id"].isin(oldest) | (trial["month"] == 0)]
    results = analyse(trial)
    compared = results.tables["trial_dropout_baseline"].set_index(["visit", "arm", "characteristic"])
    first = trial.query("month == 0 and arm == 'control'")
    ages = first.groupby(first["id"].isin(trial.query("month == 24")["id"]))["age"]
    gone, stayed = ages.mean()
    expected = [stayed, gone, (gone - stayed) / np.sqrt(ages.var().mean())]
    same(compared.loc[("month 24", "control", "age")], expected)
    assert "The arms clearly differ in that" in verdict(results)


def test_people_per_arm_against_r(r):
    grid = pd.DataFrame([(d, power) for d in np.geomspace(0.01, 12, 40) for power in (0.8, 0.95)], columns=["d", "p"])
    expected = r(
        """function(g) mapply(function(d, p) {
        max(2, ceiling(power.t.test(delta = d, power = p, strict = TRUE, tol = 1e-9)$n)) }, g$d, g$p)""",
        grid,
    )
    assert list(people_per_arm(grid["d"].to_numpy(), grid["p"].to_numpy())) == list(expected)


def test_an_effect_that_no_trial_could_detect_has_no_sample_size():
    assert np.isnan(people_per_arm(np.array([1e-4]), np.array([0.8]))).all()


def test_the_sample_size_rests_on_the_residual_sd_and_the_loss(r, trial, analyse):
    sizes = analyse(trial, analysis={"trial": {"effects": -1.5, "power": 0.85}}).tables["trial_sample_size"]
    both = trial.query("month == 0").merge(trial.query("month == 24")[["id", "clock"]], on="id", suffixes=("", "2"))
    expected = r(
        """function(d) power.t.test(
        delta = 1.5, sd = sigma(lm(clock2 ~ arm + clock + age + sex, d)), power = 0.85, strict = TRUE)$n""",
        both,
    )
    needed = np.ceil(np.ravel(expected)[0])
    assert sizes["n_per_arm"].iloc[-1] == needed
    assert sizes["enrol_per_arm"].iloc[-1] == np.ceil(needed * trial["id"].nunique() / len(both))


@pytest.mark.parametrize("options", [{"effects": 0}, {"effects": "two"}, {"power": 80}, {"power": []}])
def test_a_senseless_target_is_refused(trial, analyse, options):
    with pytest.raises(InputError, match=r"\[analysis.trial\]"):
        analyse(trial, analysis={"trial": options})


def test_a_visit_without_controls_is_a_note(trial, analyse):
    results = analyse(trial[(trial["arm"] != "control") | (trial["month"] < 24)])
    assert set(results.tables["trial_effects"]["visit"]) == {"month 12"}
    assert any("nobody in the control arm" in note for note in results.notes)


def test_a_baseline_that_was_copied_to_every_row_gives_no_effect(trial, analyse):
    results = analyse(trial.assign(copied=trial.groupby("id")["clock"].transform("first")), scores=["clock", "copied"])
    assert set(results.tables["trial_effects"]["method"]) == {"clock"}


def test_an_arm_that_cannot_be_tested_is_not_said_to_be_like_the_control(analyse, trial):
    results = analyse(trial.assign(unit=1), psu="unit")
    (section,) = [section for section in results.sections if section.title == "Trial"]
    assert "cannot be tested against “control”" in section.verdicts[0].headline
    assert "does not clearly differ" not in section.verdicts[0].headline
