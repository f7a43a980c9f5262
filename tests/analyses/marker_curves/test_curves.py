import pandas as pd
import pytest
from helpers import same
from planted_hazards import MARKERS, bowl_and_line, no_effect, planted

from bacalc_bench import Study, run_study, write_results


def study_of(people, folder, **options):
    people.to_csv(folder / "people.csv", index=False)
    usual = {"methods": ["gam-age"], "markers": MARKERS, "time": "time", "time_unit": "months", "event": "death"}
    return run_study(Study(data=[folder / "people.csv"], **usual | options))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return study_of(planted(bowl_and_line, 3000), tmp_path_factory.mktemp("curves"), details=True)


def test_the_planted_markers_come_first(results):
    table = results.tables["marker_years"]
    assert set(table["marker"][:2]) == {"m0", "m1"}
    assert table["sd"][2] < 0.25 * table["sd"][1]


def test_the_scores_have_each_persons_years(results):
    years = results.scores[[f"gam-age_years_{name}" for name in MARKERS]]
    same(years.sum(axis=1), results.scores["gam-age_accel"])


def test_the_figure_draws_the_models_own_curves(results):
    plate = results.figure("marker_curves")
    assert len(plate.axes) == len(MARKERS)
    same(plate.source["years"], results.scored["gam-age"].model.marker_curves()["years"])
    assert list(plate.source["sex"].unique()) == ["female", "male", "either"]


def test_it_is_validated_out_of_fold(tmp_path):
    results = study_of(planted(no_effect, 3000), tmp_path)
    score = results.scored["gam-age"]
    assert "out of 5 folds" in score.validation.note
    assert results.tables["hazard_ratios"]["p"].min() > 0.01


def test_every_marker_of_a_wide_panel_gets_a_curve(tmp_path):
    people = planted(bowl_and_line, 1500)
    others = pd.concat([planted(no_effect, 1500, seed)[MARKERS].add_suffix(f"_{seed}") for seed in range(1, 5)], axis=1)
    results = study_of(people.join(others), tmp_path, markers=[*MARKERS, *others], by="sex", analyses=[])
    drawn = [results.figure(name).source["marker"].nunique() for name in ("marker_curves", "marker_curves_2")]
    assert drawn == [16, 4]
    write_results(results, tmp_path / "report")
    assert "What each marker adds" in (tmp_path / "report" / "report.html").read_text()
