"""The form as it stands: which fields it shows, and what they hold, offer and say."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.fields import COLUMNS_STEP, FORMAT, OWN_FILES
from bacalc_bench.app.filling import Survivors, with_guesses
from bacalc_bench.app.menus import Menus, classes_of, menus_of_answers, menus_of_columns, standing_menus
from bacalc_bench.app.questions import FOLLOW_UP, QUESTIONS, Question
from bacalc_bench.app.reading import READING_FIELDS, Reading
from bacalc_bench.app.study_keys import parsed_lines
from bacalc_bench.data.cohorts.built_in import COHORTS
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.follow_up import states_of
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.registry import find_entry
from bacalc_bench.study.scoring import SETTLED_BY_FITTING
from bacalc_bench.study.setups import set_up
from bacalc_bench.study.study import NOT_FOR_BLOCKS, Study
from bacalc_bench.support.errors import BacalcError
from bacalc_bench.support.words import listed

TRAINING_FIELDS = ("markers", "train", "train_files", "train_where")
REFERENCE_FIELDS = ("reference", "reference_file")
TOO_LATE_FOR_A_MODEL = (*SETTLED_BY_FITTING, *TRAINING_FIELDS, *REFERENCE_FIELDS, "methods", "clocks", "against")


@dataclass(frozen=True, kw_only=True)
class Form:
    """`answers` are those of the `shown` fields alone, so nothing that the user cannot see has any effect.

    `choices` are those that the user has set. `hints` add to a field's own, and `warnings` tell of lost choices.
    """

    reading: Reading
    choices: Answers
    answers: Answers
    shown: list[str]
    menus: Menus
    question: Question | None = None
    hints: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, str] = field(default_factory=dict)


def form_for(choices: Answers, reading: Reading) -> Form:
    """The form for some data, given what the user has chosen so far, on these data or on earlier ones."""
    shown = _fields_of_reading(choices, reading)
    menus = standing_menus()
    if reading.table is None:
        return Form(reading=reading, choices=choices, answers=choices.only(shown), shown=shown, menus=menus)

    data = reading.table.data
    menus |= menus_of_columns(reading.table)
    survivors = Survivors(data, _new_names(choices))
    choices = survivors.among(choices, menus)
    answers = with_guesses(choices, reading.table, reading.training)
    dependent_menus = menus_of_answers(data, answers)
    answers = survivors.among(answers, dependent_menus)
    menus |= dependent_menus

    question = QUESTIONS.get(choices.text("question"))
    shown += [key for group in COLUMNS_STEP for key in group.keys]
    shown.append("question")
    needless = {key for key in ("units", "score_kinds") if not menus[key]}
    if not (answers.has("event") or answers.has("competing")):
        needless.add("competing")
    hints = _hints_on_data(data, answers)
    if question:
        models = _chosen_models(answers, question)
        shown += _fields_taken(question, answers)
        needless |= _needless_fields(answers, question, models)
        hints |= _hints_on_methods(_without_blocks(models, answers))
    shown = [key for key in dict.fromkeys(shown) if key not in needless]
    return Form(
        reading=reading,
        choices=choices,
        answers=answers.only(shown),
        shown=shown,
        menus=menus,
        question=question,
        hints=hints,
        warnings={key: _on_lost_choices(names) for key, names in survivors.lost.items()},
    )


def _fields_of_reading(choices: Answers, reading: Reading) -> list[str]:
    """These are shown even if the data were refused, since they are the way on."""
    shown = ["source"]
    if choices.text("source") not in COHORTS:
        shown.append("data")
        if choices.has("data") or choices.has("more_rows"):
            shown.append("more_rows")
    if reading.table or reading.complaint:
        shown += ["join", *FORMAT.keys, *READING_FIELDS]
    return shown


def _new_names(choices: Answers) -> dict[str, str]:
    """The renamings. These have been parsed before, or there would be no data."""
    new_names = parsed_lines(choices, "rename")
    assert isinstance(new_names, dict)
    return new_names


def _fields_taken(question: Question, answers: Answers) -> list[str]:
    """A further analysis brings the fields of its own question along."""
    taken = list(question.takes)
    if "analyses" in taken:
        for name in answers.picks["analyses"]:
            if name in QUESTIONS:
                taken += QUESTIONS[name].takes
    return taken


def _chosen_models(answers: Answers, question: Question) -> list[Method]:
    """The chosen methods, each with the defaults that it has in this question's command."""
    names = answers.picks["methods"]
    if question.command == "verify":
        names = [answers.text("against")] if answers.has("against") else []
    without_options = Study(data=["demo"])
    try:
        return [set_up(without_options, name, alone=question.command != "run").model for name in names]
    except BacalcError:
        # An installed package's method may fail to load. The job says why.
        return []


def _without_blocks(models: list[Method], answers: Answers) -> list[Method]:
    """Blocks are the panel of a method that takes them, and it fills no gaps."""
    return [model for model in models if not (answers.has("blocks") and "blocks" in model.get_params())]


def _needless_fields(answers: Answers, question: Question, models: list[Method]) -> set[str]:
    """Of the fields that the question takes, those that would have no effect beside the other answers."""
    options = {option for model in models for option in model.get_params()}
    method_is_open = question.command == "verify" and not models
    needless: set[str] = set()
    if "model" in question.takes and answers.has("model"):
        needless.update(TOO_LATE_FOR_A_MODEL, ["blocks"])
    without_blocks = _without_blocks(models, answers)
    if models and not without_blocks:
        needless.update(NOT_FOR_BLOCKS)
    if not (method_is_open or any(model.trained for model in without_blocks)):
        needless.add("markers")
    if not (method_is_open or "reference" in options):
        needless.update(REFERENCE_FIELDS)
    if "blocks" not in options:
        needless.add("blocks")
    if answers.text("train") != OWN_FILES:
        needless.add("train_files")
    if not answers.has("period"):
        needless.add("late_from")
    if not any(name.startswith("ppa") for name in answers.picks["analyses"]):
        needless.add("effort")
    return needless


def _hints_on_data(data: Dataset, answers: Answers) -> dict[str, str]:
    hints = {}
    if data.provenance.cohort:
        hints["source"] = data.provenance.credit
    if classes_of(data, answers.text("event")):
        hints["event"] = f"It holds {states_of(data.variable(answers.text('event')))}."
    if answers.has("time") or answers.has("event"):
        hints |= {key: "Without it, no follow-up is used." for key in FOLLOW_UP if not answers.has(key)}
    return hints


def _hints_on_methods(models: list[Method]) -> dict[str, str]:
    """The defaults for missing markers differ between methods, presets and published clocks."""
    if not models:
        return {"markers": "Choose none, and they are found from the column."}
    return {
        "impute": _defaults(models, lambda model: model.impute),
        "max_missing": _defaults(models, lambda model: f"{model.max_missing:g}"),
    }


def _defaults(models: list[Method], default_of: Callable[[Method], str]) -> str:
    names_by_default = defaultdict(list)
    for model in models:
        names_by_default[default_of(model)].append(find_entry(model.name).display_name)
    clauses = [f"{default} for {listed(names)}" for default, names in names_by_default.items()]
    return f"The default is {'; '.join(clauses)}."


def _on_lost_choices(names: list[str]) -> str:
    quoted = listed(f"'{name}'" for name in names)
    return f"You chose {quoted}, which these data do not have."
