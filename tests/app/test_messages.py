"""Whatever the library tells a user to do, the app has a field for it, and the message names that field."""

import ast
import re
from pathlib import Path

import pytest

import bacalc_bench
from bacalc_bench import Study
from bacalc_bench.app.fields import COLUMNS_STEP, DATA_STEP, FIELDS
from bacalc_bench.app.messages import SHARED_OPTIONS, fields_named, in_the_forms_words, page_in_the_forms_words
from bacalc_bench.app.questions import QUESTIONS

PACKAGE = Path(bacalc_bench.__file__).parent
# The app has no folder for outputs, no cluster, no study file to read and no evidence to make.
# It writes the kinds of scores and the numbers of a trial's plan itself.
NEVER_SEEN_IN_THE_APP = (
    "cli/",
    "evidence/",
    "report/destination.py",
    "study/starter.py",
    "app/server.py",
    "app/messages.py",
    "The study file names the scheduler",
    "[analysis.X] has no option",
    "The table [method.",
    "[method.X] has",
    "[analysis.trial] takes a number",
    "--score X: the kind must be",
    "this looks like a study, not a clock",
)
# The app's downloads have every format, and its jobs use this computer's cores.
OPTIONS_WITHOUT_A_FIELD = {"figures", "width", "jobs", "scheduler"}
KEYS_THAT_ARE_NO_WORDS = "|".join(key for key in Study.model_fields if "_" in key)
NAMES_AN_OPTION_OR_KEY = re.compile(
    rf"(?<![\w-])--[a-z]|\[(analysis|method)\.|\bthe key |`bacalc-bench \w+`|:rate\b| ({KEYS_THAT_ARE_NO_WORDS})[ ,.]"
)


def texts_in(node):
    """The strings in some code, without its docstrings, and with X for each value that is put into one."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return []
    if isinstance(node, ast.JoinedStr):
        return ["".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)]
    if isinstance(node, ast.Constant):
        return [node.value] if isinstance(node.value, str) else []
    return [text for child in ast.iter_child_nodes(node) for text in texts_in(child)]


def remedies():
    """Every message, note and remedy in the package that names an option or a study's key, with its file."""
    found = []
    for path in sorted(PACKAGE.rglob("*.py")):
        place = path.relative_to(PACKAGE).as_posix()
        for text in texts_in(ast.parse(path.read_text("utf-8"))):
            is_exempt = place.startswith(NEVER_SEEN_IN_THE_APP) or text.startswith(NEVER_SEEN_IN_THE_APP)
            if NAMES_AN_OPTION_OR_KEY.search(text) and not is_exempt:
                found.append((place, text))
    return found


def test_every_remedy_names_a_field_and_no_option_or_key():
    found = remedies()
    assert len(found) > 100
    reworded = [(place, in_the_forms_words(text)) for place, text in found]
    assert [(place, text) for place, text in reworded if NAMES_AN_OPTION_OR_KEY.search(text)] == []
    assert [(place, text) for place, text in reworded if not fields_named(text)] == []


def test_every_shared_option_has_a_field():
    assert set(SHARED_OPTIONS) - set(FIELDS) == OPTIONS_WITHOUT_A_FIELD


def test_every_field_can_be_reached():
    always = {key for group in (*DATA_STEP, *COLUMNS_STEP) for key in group.keys}
    assert always.union(*(question.takes for question in QUESTIONS.values())) == set(FIELDS)


def test_no_two_fields_have_one_label():
    assert len({field.label for field in FIELDS.values()}) == len(FIELDS)


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        ('add --missing "sbp=888".', 'add “Also means missing”: "sbp=888".'),
        ("Give --time, --time-unit and --event.", "Give “Follow-up time”, “Unit of time” and “Event”."),
        ("with --unit crp=mg/L", "with “Units”: crp=mg/L"),
        (
            "The person's '--age' is no number. Use --missing.",
            "The person's '--age' is no number. Use “Also means missing”.",
        ),
        ("before--age", "before--age"),
    ],
)
def test_options_become_fields_and_the_users_text_stays(message, reworded):
    assert in_the_forms_words(message) == reworded


def test_a_page_is_reworded_only_in_its_text():
    page = '<style>a { --width: 1; --id: 2 }</style><p title="--id">&lt;b&gt; Use --id.</p><pre>--id</pre>'
    assert page_in_the_forms_words(page) == page.replace("Use --id", "Use “ID”")
