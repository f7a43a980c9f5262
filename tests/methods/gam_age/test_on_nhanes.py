"""What the manual says of gam-age on real people."""

from bacalc_bench import load_study, run_study


def test_it_clearly_beats_phenoage_on_the_same_markers_out_of_sample(real):
    real("nhanes-cdc")
    study = load_study("nhanes-leaderboard")
    study = study.updated(methods=["gam-age", "phenoage"], analyses=["leaderboard"], associations=[], seed=7)
    table = run_study(study).tables["leaderboard"]
    by_folds, early_against_late = table.query("method == 'gam-age'")["gain"]
    assert by_folds >= 0.042
    assert early_against_late >= 0.052
    assert (table.query("method == 'phenoage'")["p_holm"] < 0.01).all()
