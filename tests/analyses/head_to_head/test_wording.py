import numpy as np
import pytest
from helpers import FOLLOW_UP

from bacalc_bench import Study, load_cohort, run_study, write_results


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    people = load_cohort("demo")
    noise = np.random.default_rng(0).normal(size=(2, len(people)))
    columns = {
        "noise": people["age"] + 5 * noise[0],
        "<b>more noise</b>": people["age"] + 5 * noise[1],
        "twin": people["true_age"],
        "vigour": -people["true_age"],
        "vigour again": 100 - people["true_age"],
        "unit": 1,
    }
    path = tmp_path_factory.mktemp("head_to_head") / "people.csv"
    people.assign(**columns).to_csv(path, index=False)
    return path


def run(path, scores, **keys):
    return run_study(Study(data=[path], scores=scores, analyses=["head-to-head"], **FOLLOW_UP, **keys))


def verdict_of(results):
    (section,) = [section for section in results.sections if section.title == "Head to head"]
    (verdict,) = section.verdicts
    return verdict


def test_a_clear_winner(path):
    verdict = verdict_of(run(path, ["noise", "true_age"]))
    assert "true_age predicts death clearly better than noise" in verdict.text
    assert "noise adds nothing clear" in verdict.text
    assert verdict.tone == "good"


def test_among_noise_nothing_is_called_best_and_names_stay_text(path, tmp_path):
    results = run(path, ["noise", "<b>more noise</b>"])
    assert "no score predicts death clearly best" in verdict_of(results).text
    assert "<b>more" not in write_results(results, tmp_path).read_text()


def test_identical_scores_are_said_to_be_the_same(path):
    results = run(path, ["true_age", "twin"])
    assert "true_age and twin say the same" in verdict_of(results).text
    assert len(results.figure("head_to_head").source) == 2


def test_a_score_that_runs_backwards_is_said_to_and_has_no_ratio_per_year(path):
    results = run(path, ["vigour:score", "noise"])
    assert "For vigour it is the lower scores that go with death" in verdict_of(results).text
    assert results.tables["head_to_head_given"].set_index("method").loc["vigour"].filter(like="per_year").isna().all()


def test_in_one_psu_nothing_is_tested(path):
    assert "cannot be tested" in verdict_of(run(path, ["noise", "true_age"], psu="unit")).text


def test_only_an_age_can_point_the_wrong_way(path):
    results = run_study(Study(data=[path], scores=["vigour:score", "vigour again:age"], **FOLLOW_UP))
    (section,) = [section for section in results.sections if section.title == "Death"]
    assert [verdict.tone for verdict in section.verdicts] == ["plain", "bad"]
    assert "vigour predicts death inversely" in section.verdicts[0].text
