"""The library's messages in the form's words: where they name an option or a study's key, the app names its field."""

import html
import re
from pathlib import Path

from bacalc_bench.app.fields import FIELDS, Field
from bacalc_bench.app.questions import QUESTIONS
from bacalc_bench.cli.options import PANELS

SHARED_OPTIONS = {option.key: option for panel in PANELS for option in panel.options}
FIELD_OF_OPTION = {
    **{option.spelling: FIELDS[key] for key, option in SHARED_OPTIONS.items() if key in FIELDS},
    "--method": FIELDS["methods"],
    "--score": FIELDS["scores"],
    "--against": FIELDS["against"],
    "--model": FIELDS["model"],
}
# What only a study file or the command line can say, and what stands for it here.
PHRASES = {
    "the key validate_where": FIELDS["validate_where"].quoted,
    "the analysis 'trajectories'": f"the question “{QUESTIONS['trajectories'].title}”",
    "the analysis's option 'classes'": FIELDS["classes"].quoted,
    "[analysis.exposures]": FIELDS["classes"].quoted,
    "[analysis.trial] has an effect of 0 in 'effects'": f"{FIELDS['effects'].quoted} has an effect of 0",
    "[analysis.trial] has the power": f"{FIELDS['power'].quoted} is",
    "because max_missing is": f"because {FIELDS['max_missing'].quoted} is",
    "add :rate or :score to a name": f"use {FIELDS['score_kinds'].quoted}",
    "`bacalc-bench methods` lists them": f"{FIELDS['methods'].quoted} lists them",
}
ASKS_FOR_A_KIND = re.compile(r'Say what it is: ".*:rate" for a pace of ageing, .* if it is an age after all')
# The name of a column or the content of a cell stands in quotes, and must stay as it is.
USERS_TEXT = r"""(?<!\w)'[^'\n]*'(?!\w)|"[^"\n]*\""""
# A value that follows an option: in quotes, with an equals sign, a number, or a word from one of the menus.
VALUE = r""" (?=["'\d]|\S+=|(?:limit|days|months|years|mice|median|mean|none)\b)"""
OPTION = re.compile(rf"{USERS_TEXT}|(?<![\w-])(?P<option>--[a-z]+(?:-[a-z]+)*)(?P<value>{VALUE})?")
TEXT_OF_A_PAGE = re.compile(r"<(style|pre)\b.*?</\1>|<[^>]*>|(?P<text>[^<]+)", re.DOTALL)


def in_the_forms_words(message: str) -> str:
    for phrase, replacement in PHRASES.items():
        message = message.replace(phrase, replacement)
    message = ASKS_FOR_A_KIND.sub(f"Say what it is with {FIELDS['score_kinds'].quoted}", message)
    return OPTION.sub(_as_field, message)


def _as_field(found: re.Match[str]) -> str:
    if found["option"] not in FIELD_OF_OPTION:
        return found[0]
    name = FIELD_OF_OPTION[found["option"]].quoted
    return f"{name}: " if found["value"] else name


def page_in_the_forms_words(page: str) -> str:
    """A report's HTML, whose notes and remedies name options too."""

    def reworded(found: re.Match[str]) -> str:
        # A single word is a name or a cell, and no message.
        if found["text"] is None or " " not in found["text"]:
            return found[0]
        return html.escape(in_the_forms_words(html.unescape(found["text"])))

    return TEXT_OF_A_PAGE.sub(reworded, page)


def without_folders(message: str, folder: Path) -> str:
    """Name each upload as the user knows it, without the place in `folder` where the app keeps it."""
    return re.sub(rf"{re.escape(str(folder))}[/\\]\w+[/\\]", "", message)


def fields_named(message: str) -> list[Field]:
    """The fields that a reworded message names, in its order."""
    named = [field for field in FIELDS.values() if field.quoted in message]
    return sorted(named, key=lambda field: message.index(field.quoted))
