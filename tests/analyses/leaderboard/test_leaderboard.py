"""The leaderboard."""

import numpy as np
from helpers import FOLLOW_UP, same

from bacalc_bench import Study, load_study, run_study, write_results
from bacalc_bench.analyses.leaderboard import computation


def test_the_leaderboard_never_judges_on_training_rows(monkeypatch):
    seen = []
    fit_and_score = computation.fit_and_score
    train_and_score = computation.train_and_score

    def watched(contestant, split, matrices):
        assert not (split.training & split.judged).any()
        seen.append(split.judged)
        sample = contestant.sample

        def checked(model, samples, matrices):
            fitted = fit_and_score(model, samples, matrices)
            training_medians = np.nanmedian(sample.x[split.training & (sample.gaps <= 3)], axis=0)
            same(fitted.model.imputation_.fillers["All"].values, training_medians)
            return fitted

        monkeypatch.setattr(computation, "fit_and_score", checked)
        return train_and_score(contestant, split, matrices)

    monkeypatch.setattr(computation, "train_and_score", watched)
    study = Study(data=["demo"], methods=["hd", "kdm", "phenoage"], analyses=["leaderboard"], period=("id", 1000))
    table = run_study(study).tables["leaderboard"]
    assert len(seen) == 3 * 6 and (np.sum(seen[:15], axis=0) == 3).all()
    for _, rows in table.groupby("scheme"):
        assert rows["n"].nunique() == 1 and rows["gain"].is_monotonic_decreasing and rows["method"].iloc[0] == "kdm"


def test_a_weighted_study_on_the_cdcs_files(real, tmp_path):
    real("nhanes-cdc")
    results = run_study(load_study("nhanes-leaderboard").updated(methods=["kdm", "phenoage-levine"], folds=2))
    assert all(
        results.tables[name]["weighted"].all()
        for name in ("leaderboard", "hazard_ratios", "associations", "log_rank", "auc")
    )
    assert (results.tables["leaderboard"]["gain_low"] > 0).all() and len(results.scores) == 101_316
    assert (results.tables["associations"].query("variable == 'diabetes'")["coefficient_low"] > 0).all()
    assert "Survey-weighted" in write_results(results, tmp_path).read_text()


def test_the_limits_come_from_the_training_part(demo, tmp_path):
    """A twentieth of the late people are far out. Limits of their own, at the 99th percentile, would let them be."""
    number = demo["id"].astype(int)
    is_far_out = (number >= 1000) & (number % 20 == 0)
    demo.assign(own=demo["true_age"] + 200 * is_far_out).to_csv(tmp_path / "people.csv", index=False)
    study = Study(
        data=[tmp_path / "people.csv"], scores=["own"], analyses=["leaderboard"], period=("id", 1000), **FOLLOW_UP
    )
    late = run_study(study).tables["leaderboard"].iloc[-1]
    assert late["capped"] == is_far_out.sum()


def test_a_score_without_a_model_is_left_out_and_the_rest_are_ranked(demo, tmp_path):
    demo.assign(echo=demo["age"] + 3).to_csv(tmp_path / "people.csv", index=False)
    study = Study(data=[tmp_path / "people.csv"], scores=["echo", "true_age"], analyses=["leaderboard"], **FOLLOW_UP)
    results = run_study(study)
    assert results.tables["leaderboard"]["method"].tolist() == ["true_age"]
    assert any("echo is not ranked" in note for note in results.notes)


def test_a_lone_method_is_ahead_of_nothing():
    results = run_study(Study(data=["demo"], methods=["kdm"], analyses=["leaderboard"], folds=2))
    (section,) = [section for section in results.sections if section.title == "Leaderboard"]
    assert "ahead" not in section.verdicts[0].text


def test_scores_of_different_people_cannot_be_ranked(demo, tmp_path):
    is_early = demo.index < 1000
    apart = demo.assign(early=demo["true_age"].where(is_early), late=demo["true_age"].where(~is_early))
    apart.to_csv(tmp_path / "people.csv", index=False)
    study = Study(data=[tmp_path / "people.csv"], scores=["early", "late"], analyses=["leaderboard"], **FOLLOW_UP)
    assert any("nobody with the event has every score" in note for note in run_study(study).notes)


def test_on_the_methylation_clocks_the_leaderboard_and_head_to_head_agree(real):
    real("nhanes-dnam")
    tables = run_study(load_study("nhanes-dnam").updated(analyses=["leaderboard", "head-to-head"])).tables
    ranking = tables["leaderboard"]
    pairs = tables["head_to_head"]
    against_leader = pairs[pairs["first"] == ranking["method"].iloc[0]]
    close = set(ranking.loc[ranking["p_holm"] >= 0.05, "method"])
    assert close == set(against_leader.loc[against_leader["p_holm"] >= 0.05, "second"])
    assert "GrimAge2Mort" in close
