"""The built-in studies of methylation clocks and of repeated examinations."""

import pytest

from bacalc_bench import load_study, run_study


def test_nhanes_dnam_ranks_every_clock_on_the_same_people_by_weight(real):
    real("nhanes-dnam")
    study = load_study("nhanes-dnam").updated(analyses=["leaderboard"], folds=2)
    results = run_study(study)
    ranking = results.tables["leaderboard"]
    assert len(ranking) == len(study.methods) + len(study.scores)
    assert ranking["n"].nunique() == 1
    assert ranking["weighted"].all()
    assert any("PhenoAge is Levine's methylation clock" in note for note in results.notes)
    assert any("Bortz clock is not the whole clock here" in note for note in results.notes)
    assert results.tables["missingness"].set_index("marker").loc["shbg", "share_missing"] == 1


def test_nhanes_retest_gives_every_clocks_reliability(real):
    real("nhanes-retest")
    real("nhanes-cdc")
    results = run_study("nhanes-retest")
    table = results.tables["reliability"].set_index("method")
    assert list(table.index) == results.study.methods
    assert table.loc["phenoage-levine", "n"] == 439
    assert table.loc["phenoage-levine", "icc"] == pytest.approx(0.9234, abs=5e-5)
