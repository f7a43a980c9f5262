"""The first screen's answers are true of the numbers, also where those are odd."""

import json

import numpy as np
import pytest
from helpers import FOLLOW_UP

from bacalc_bench import Section, Study, Verdict, load_cohort, run_study
from bacalc_bench.analyses.comparison.computation import TwoColumns
from bacalc_bench.analyses.comparison.wording import comparison_document
from bacalc_bench.report.document import Document
from bacalc_bench.study.results import study_document


@pytest.fixture(scope="module")
def document_of(tmp_path_factory):
    people = load_cohort("demo").head(700)
    random = np.random.default_rng(1)
    columns = {
        "noise": people["age"] + random.normal(0, 5, len(people)),
        "backwards": 2 * people["age"] - people["true_age"],
        "twin": people["true_age"],
        "near": people["true_age"] + random.normal(0, 1, len(people)),
        "lottery": random.permutation(people["death"]),
    }
    path = tmp_path_factory.mktemp("odd") / "people.csv"
    people.assign(**columns).to_csv(path, index=False)

    def run(**keys):
        return study_document(run_study(Study(data=[path], **keys)))

    return run


def test_every_heading_is_a_question(document_of):
    analyses = ["agreement", "survival", "head-to-head", "leaderboard", "bacalc-paper"]
    keys = {"methods": ["pca-dubina", "kdm", "kdm-bacalc"], "markers": ["sbp", "bun", "hba1c"], "exposures": ["sex"]}
    answers = document_of(analyses=analyses, **keys, **FOLLOW_UP).answers
    assert len(answers) == 7
    assert all(answer.question.endswith("?") for answer in answers)


def test_results_json_keeps_its_key_where_the_page_asks(small_folder):
    assert "What predicts death" in json.loads((small_folder / "results.json").read_text("utf-8"))["verdicts"]
    assert (small_folder / "report.html").read_text("utf-8").count("<h3>What predicts death?</h3>") == 2


@pytest.mark.parametrize("analysis", ["leaderboard", "head-to-head"])
def test_a_winner_that_runs_backwards_is_said_to_and_is_not_good(document_of, analysis):
    (answer,) = document_of(scores=["noise", "backwards"], analyses=[analysis], **FOLLOW_UP).answers
    assert "backwards comes first, clearly ahead" in answer.text
    assert answer.text.endswith("For backwards it is the lower scores that go with death.")
    assert answer.tone == "plain"


def test_a_leader_does_not_hide_its_twin(document_of):
    (answer,) = document_of(scores=["true_age", "twin"], analyses=["leaderboard"], **FOLLOW_UP).answers
    assert answer.text.endswith("The other methods give the same scores.")
    assert answer.tone == "good"


def test_an_association_that_is_not_there_is_not_called_robust(document_of):
    follow_up = FOLLOW_UP | {"event": "lottery"}
    (answer,) = document_of(methods=["kdm"], analyses=["sensitivity"], **follow_up).answers
    assert answer.text.startswith("Even with every marker, no score is clearly associated")


def test_an_exposure_that_is_a_marker_is_said_to_be(document_of):
    (answer,) = document_of(methods=["kdm"], exposures=["sbp"], analyses=[]).answers
    assert "It is a marker of KDM, where an association is built in." in answer.text


@pytest.mark.parametrize(("other", "conjunction"), [("near", "and"), ("noise", "but")])
def test_only_correlations_that_contrast_are_joined_by_but(document_of, other, conjunction):
    verdicts = document_of(scores=["true_age", other], analyses=["agreement"]).verdicts
    (verdict,) = verdicts["Do the ready-made ages agree with the others?"]
    assert f", {conjunction} their accelerations" in verdict.text


def test_a_comparison_answers_about_its_margin(demo):
    pair = TwoColumns.of(("age", "true_age"), demo["age"].to_numpy(), demo["true_age"].to_numpy(), "years", margin=1)
    (answer,) = comparison_document(pair).answers
    assert "of the pairs lie within that margin" in answer.text


@pytest.mark.parametrize(
    ("tones", "overall"), [(["good", "good"], "good"), (["plain", "bad"], "bad"), (["good", "bad"], "plain")]
)
def test_an_answers_tone_does_not_depend_on_the_order_of_its_verdicts(tones, overall):
    for order in (tones, tones[::-1]):
        section = Section("Frailty", verdicts=[Verdict("Who is frail?", "Some are.", tone) for tone in order])
        assert Document("A title", [section]).answers[0].tone == overall


def test_an_analysis_that_stopped_is_the_first_answer(document_of):
    first, _ = document_of(methods=["kdm"], analyses=["survival", "head-to-head"], **FOLLOW_UP).answers
    assert first.question == "What did not run?"
    assert first.text.startswith("The analysis 'head-to-head' could not be completed: it needs at least two scores.")
