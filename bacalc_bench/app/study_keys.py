"""From the form's answers to a study. Text is parsed as the command line parses the option of the same name."""

import re
from collections.abc import Mapping

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.fields import FIELDS, OWN_FILES, Kind
from bacalc_bench.app.messages import SHARED_OPTIONS
from bacalc_bench.cli.options import Keys, split_list
from bacalc_bench.data.cohorts.built_in import COHORTS
from bacalc_bench.methods.hd import AGE_RANGE
from bacalc_bench.study.study import Study, make_study
from bacalc_bench.support.errors import InputError

# SAS keeps value labels in a file of their own, which the reader finds beside the data.
SAS_LABELS = ".sas7bcat"
# These fields have a study's key for their name, but their values need more than parsing.
NOT_AS_THEY_STAND = ("train", "reference", "period", "details", "analyses", "methods", "scores")


def study_of(keys: Mapping[str, object]) -> Study:
    """Check the keys, with a message that names the field of each one at fault."""

    def as_field(found: re.Match[str]) -> str:
        return FIELDS[found[1]].quoted if found[1] in FIELDS else found[0]

    try:
        return make_study(keys)
    except InputError as error:
        raise InputError(re.sub(r"'(\w+)'(?= is )", as_field, str(error))) from None


def plain_keys(answers: Answers) -> Keys:
    """The keys of the fields that are filled in, and that go into a study one for one."""
    keys: Keys = {}
    for key, field in FIELDS.items():
        if key not in Study.model_fields or key in NOT_AS_THEY_STAND or not answers.has(key):
            continue
        match field.kind:
            case Kind.MENU:
                keys[key] = answers.text(key)
            case Kind.TEXT:
                keys[key] = answers.text(key).strip()
            case Kind.LINES:
                keys[key] = parsed_lines(answers, key)
            case Kind.PICKS:
                keys[key] = answers.picks[key]
            case Kind.MENU_PER_COLUMN:
                keys[key] = answers.per_column[key]
            case Kind.FILES:
                keys[key] = _tables(answers, key)
    keys["data"] = data_names(answers)
    return keys


def parsed_lines(answers: Answers, key: str) -> object:
    """A field's lines, each of which stands for one use of its option."""
    option = SHARED_OPTIONS["where" if key == "validate_where" else key]
    if option.parse is None:
        return answers.lines(key)
    try:
        return option.parse(answers.lines(key))
    except InputError as error:
        # Several fields share one parser, whose message starts with the name of only one.
        raise InputError(re.sub(r"^--[a-z-]+", FIELDS[key].quoted, str(error))) from None


def _tables(answers: Answers, key: str) -> list[str]:
    return [path for path in answers.paths(key) if not path.lower().endswith(SAS_LABELS)]


def data_names(answers: Answers) -> list[str]:
    """The built-in cohort, or the uploaded files."""
    if answers.text("source") in COHORTS:
        return [answers.text("source")]
    return [*_tables(answers, "data"), *_tables(answers, "more_rows")]


def training_names(answers: Answers) -> list[str]:
    """The same for the training data, if they are others."""
    if answers.text("train") in COHORTS:
        return [answers.text("train")]
    return _tables(answers, "train_files") if answers.text("train") == OWN_FILES else []


def fitting_keys(answers: Answers) -> Keys:
    """Whom the methods are trained on, HD's reference, and the columns of the scores."""
    keys: Keys = {}
    if answers.has("train"):
        keys["train"] = training_names(answers)
    if answers.has("reference_file"):
        keys["reference"] = answers.paths("reference_file")[0]
    elif answers.has("reference"):
        reference = answers.text("reference").strip()
        # Anything else would be opened as a path on this computer.
        if not (AGE_RANGE.match(reference) or reference in COHORTS):
            raise InputError(f"--reference takes two ages, such as 20-30, or one of {', '.join(COHORTS)}.")
        keys["reference"] = reference
    if answers.has("details"):
        keys["details"] = True
    return keys


def report_keys(answers: Answers) -> Keys:
    """The ready-made scores, the leaderboard's split, and the options that single analyses have."""
    keys: Keys = {}
    kinds = answers.per_column.get("score_kinds", {})
    keys["scores"] = [f"{name}:{kinds[name]}" if name in kinds else name for name in answers.picks.get("scores", [])]
    if answers.has("period"):
        keys["period"] = (answers.text("period"), number_in(answers.text("late_from"), "late_from"))
    own_options: dict[str, Mapping[str, object]] = {}
    planning = {key: _numbers(answers, key) for key in ("effects", "power") if answers.has(key)}
    if planning:
        own_options["trial"] = planning
    if answers.has("classes"):
        own_options["exposures"] = {"classes": dict(_classes(line) for line in answers.lines("classes"))}
    return keys | {"analysis": own_options}


def number_in(text: str, key: str) -> float:
    """The number that a field's text is."""
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{FIELDS[key].quoted} takes a number, with a decimal point, and not '{text}'.") from None


def _numbers(answers: Answers, key: str) -> list[float]:
    return [number_in(item, key) for item in split_list(answers.text(key))]


def _classes(line: str) -> tuple[str, str | list[str]]:
    """An exposure with its reference class, or with all its classes in order."""
    exposure, _, listed = line.partition("=")
    classes = split_list(listed)
    if not classes:
        raise InputError(f"{FIELDS['classes'].quoted} takes NAME=CLASS, not '{line}'.")
    return exposure.strip(), classes[0] if len(classes) == 1 else classes
