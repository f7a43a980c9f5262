"""From the form to the job that it asks for."""

from pathlib import Path

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.fields import FIELDS, OWN_FILES
from bacalc_bench.app.form import Form
from bacalc_bench.app.jobs import Job
from bacalc_bench.app.questions import FOLLOW_UP, Question
from bacalc_bench.app.study_keys import fitting_keys, number_in, plain_keys, report_keys, study_of
from bacalc_bench.cli.options import Keys
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.methods.published.clock_file import names_a_clock_file
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.words import listed


def job_of(form: Form) -> Job:
    """The job, or an InputError that names the field to fill in or correct."""
    if form.reading.complaint:
        raise InputError(form.reading.complaint)
    if form.reading.table is None or form.question is None:
        raise InputError("Choose the data and a question first.")
    answers = form.answers
    question = form.question
    _refuse_empty_fields(form, question)
    if question.compares:
        _refuse_one_score(answers)

    keys = plain_keys(answers) | fitting_keys(answers) | _method_keys(answers, question)
    if not all(answers.has(key) for key in FOLLOW_UP):
        keys = {key: value for key, value in keys.items() if key not in ("time", "event")}
    keys |= _declined_roles(keys, form.reading.table.data)
    if answers.has("model") and "sex" not in form.choices.texts:
        # Whether a saved model takes sex was settled by its fit, which a mere guess must not overrule.
        del keys["sex"]
    if question.command == "run":
        keys |= report_keys(answers)
        keys["analyses"] = list(dict.fromkeys([*question.analyses, *answers.picks["analyses"]]))
    return Job(
        command=question.command,
        study=study_of(keys),
        column=answers.text("column"),
        model=Path(answers.paths("model")[0]) if answers.has("model") else None,
        tolerance=number_in(answers.text("tolerance"), "tolerance") if answers.has("tolerance") else None,
    )


def _refuse_empty_fields(form: Form, question: Question) -> None:
    answers = form.answers
    needed = ["age", *question.needs]
    # A follow-up that was only guessed may stay incomplete, and is then not used.
    if any(form.choices.has(key) for key in ("time", "event", "event_value")):
        needed += FOLLOW_UP
    if answers.text("train") == OWN_FILES:
        needed.append("train_files")
    if answers.has("period"):
        needed.append("late_from")
    if "methods" in form.shown and not any(answers.has(key) for key in ("scores", "clocks")):
        needed.append("methods")
    if "markers" in form.shown and (answers.has("methods") or answers.has("against")):
        needed.append("markers")
    empty = [FIELDS[key].quoted for key in dict.fromkeys(needed) if not answers.has(key)]
    if empty:
        raise InputError(f"Fill in {listed(empty)} first.")


def _refuse_one_score(answers: Answers) -> None:
    chosen = [*answers.picks["methods"], *answers.paths("clocks"), *answers.picks["scores"]]
    if len(chosen) < 2:
        raise InputError(
            f"This question compares scores, so add a second to {FIELDS['methods'].quoted} or "
            f"{FIELDS['scores'].quoted}."
        )


def _method_keys(answers: Answers, question: Question) -> Keys:
    """With a saved model, or a column whose method is to be found, the study must name no method."""
    if answers.has("against"):
        return {"methods": [answers.text("against")]}
    if question.command == "verify" or answers.has("model"):
        return {}
    if not all(names_a_clock_file(path) for path in answers.paths("clocks")):
        raise InputError(f"{FIELDS['clocks'].quoted} takes only files whose names end in .toml.")
    return {"methods": [*answers.picks["methods"], *answers.paths("clocks")]}


def _declined_roles(keys: Keys, data: Dataset) -> Keys:
    """Say outright that a role is empty, wherever a study would otherwise fill it in by itself."""
    filled_in = ["id", "sex", *(role for role in ("visit", "time", "event") if getattr(data.roles, role))]
    return {role: "" for role in filled_in if role not in keys}
