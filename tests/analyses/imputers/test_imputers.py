"""The comparison of imputers."""

import math

from bacalc_bench import Study, run_study
from bacalc_bench.analyses.imputers import Imputers


def best_imputer(people, folder):
    people.to_csv(folder / "people.csv", index=False)
    keys = {"markers": list(people.columns[1:]), "max_missing": 0.5, "analyses": ["imputers"]}
    results = run_study(Study(data=[str(folder / "people.csv")], methods=["kdm"], **keys))
    return Imputers().section(results.findings.of(Imputers)).verdicts[-1]


def test_the_imputation_study(real):
    real("nhanes4")
    tables = run_study("nhanes-imputation").tables
    table = tables["imputers"].query("second != 'lowrank'")
    assert len(table) == 18 and table["claim_holds"].all() and table["pearson"].max() < 1
    assert math.isclose(table["pearson"].min(), 0.9914, abs_tol=1e-4)
    assert len(tables["imputers"]) == 30
    gains = tables["imputers_hidden"].query("imputer == 'lowrank'").set_index("hidden")["gain"]
    assert 0 < gains["whole panels"] < gains["cells at random"]


def test_the_verdict_rests_on_whole_panels(two_panels, tmp_path):
    assert "none is clearly better than the median" in best_imputer(two_panels, tmp_path).headline


def test_a_panel_that_the_others_tell_of_has_a_winner(two_panels, tmp_path):
    related = two_panels.assign(**{name: two_panels[name] + 2 * two_panels["a1"] for name in ("b1", "b2", "b3")})
    headline = best_imputer(related, tmp_path).headline
    assert headline.startswith("On gaps like the real ones, imputing by")


def test_without_gaps_there_is_no_winner(two_panels, tmp_path):
    assert "no gaps" in best_imputer(two_panels.dropna(), tmp_path).headline
