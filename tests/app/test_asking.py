"""The study that the rarer fields make. These tests need no browser."""

import pytest

from bacalc_bench import InputError, get_method
from bacalc_bench.app.answers import Answers
from bacalc_bench.app.asking import job_of
from bacalc_bench.app.form import form_for
from bacalc_bench.app.jobs import carry_out
from bacalc_bench.app.reading import Reader
from bacalc_bench.study.opening import open_study


def form_of(question, *, picks=None, files=None, **texts):
    choices = Answers(texts={"question": question, **texts}, picks=picks or {}, files=files or {})
    return form_for(choices, Reader().read(choices))


def test_the_keys_that_only_a_study_file_has():
    form = form_of("leaderboard", source="demo", period="age", late_from="60", folds="3", validate_where="age=50:")
    study = job_of(form).study
    assert study.period == ("age", 60)
    assert study.folds == 3
    assert study.validate_where == {"age": (50, float("inf"))}


def test_a_further_analysis_brings_its_fields():
    assert "horizon" not in form_of("agreement", source="demo").shown
    form = form_of("agreement", source="demo", horizon="5", picks={"analyses": ["survival"]})
    assert job_of(form).study.analyses == ["agreement", "survival"]
    assert job_of(form).study.horizon == 5


def test_a_built_in_cohorts_follow_up_can_be_declined():
    study = job_of(form_of("agreement", source="demo", time="")).study
    assert open_study(study).cohort_to_analyse([]).follow_up is None


def test_a_chosen_follow_up_must_be_whole_but_a_guessed_one_need_not(people, save):
    files = {"data": [save(people)]}
    assert job_of(form_of("agreement", files=files)).study.event is None
    with pytest.raises(InputError, match="Fill in “Unit of time” first"):
        job_of(form_of("agreement", files=files, event="death"))


def test_a_choice_follows_its_column_to_a_new_name(people, save):
    form = form_of("score", files={"data": [save(people)]}, by="true_age", rename="true_age=site")
    assert job_of(form).study.by == "site"


def test_files_for_a_reference_and_for_a_clock(people, save, tmp_path):
    clock = tmp_path / "mine.toml"
    clock.write_text(get_method("gold-light").definition.replace('"gold-light"', '"mine"'), "utf-8")
    reference = save(people, "young.csv")
    files = {"reference_file": [reference], "clocks": [clock]}
    job = job_of(form_of("score", source="demo", picks={"methods": ["hd"], "markers": ["sbp", "bun"]}, files=files))
    assert job.study.reference == str(reference)
    assert {"hd", "mine"} <= set(carry_out(job, tell=print).first_rows)


def test_a_guessed_sex_is_not_forced_on_a_saved_model(demo, tmp_path):
    get_method("kdm", markers=["sbp", "bun", "hba1c"]).fit(demo).save(tmp_path / "kdm.json")
    study = job_of(form_of("score", source="demo", files={"model": [tmp_path / "kdm.json"]})).study
    assert not {"sex", "markers", "methods"} & study.model_fields_set


def test_a_model_that_cannot_be_saved_is_not_offered_and_a_note_says_why():
    notes = []
    job = job_of(form_of("score", source="demo", impute="knn", picks={"methods": ["kdm"]}))
    product = carry_out(job, tell=lambda *told: notes.extend(told))
    assert [download.name for download in product.downloads] == ["scores.csv"]
    assert any("cannot be saved" in note for note in notes)


@pytest.mark.parametrize("question", ["agreement", "head-to-head"])
def test_one_score_cannot_be_compared(question):
    with pytest.raises(InputError, match="add a second to “Methods” or “Ready-made scores”"):
        job_of(form_of(question, source="demo", picks={"methods": ["kdm"]}))
    assert job_of(form_of(question, source="demo", picks={"methods": ["kdm"], "scores": ["true_age"]}))


def test_a_surveys_cohort_starts_with_its_own_design_which_can_be_declined(real):
    real("nhanes-dnam")
    reader = Reader()
    usual = Answers(texts={"question": "survival", "source": "nhanes-dnam"})
    study = job_of(form_for(usual, reader.read(usual))).study
    assert (study.weights, study.strata, study.psu) == ("WTDN4YR", "stratum", "psu")
    declined = Answers(texts=usual.texts | {"weights": ""})
    assert job_of(form_for(declined, reader.read(declined))).study.weights is None


def test_a_declined_follow_up_is_not_trained_on_but_other_peoples_is():
    phenoage = {"methods": ["phenoage"], "markers": ["sbp", "bun", "hba1c"]}
    with pytest.raises(InputError, match=r"^Trained PhenoAge is trained on deaths"):
        carry_out(job_of(form_of("score", source="demo", time="", picks=phenoage)), tell=print)
    projected = job_of(form_of("score", source="demo", time="", train="demo", picks=phenoage))
    assert "phenoage" in carry_out(projected, tell=print).first_rows


def test_the_notes_on_scores_have_display_names(demo, save):
    bell_shaped = demo[(demo["age"] - 50).abs() < 30 * demo.index / len(demo)]
    notes = []
    job = job_of(form_of("score", files={"data": [save(bell_shaped)]}, picks={"methods": ["kdm"]}))
    carry_out(job, tell=lambda *told: notes.extend(told))
    assert any(note.startswith("KDM: S²_BA came out as") for note in notes)
    assert any(note.startswith("KDM: ") and "imputed" in note for note in notes)
    assert "kdm" not in " ".join(notes)
