"""The text of a study file, as people save it, with the line of each fault."""

import re
from pathlib import Path
from typing import Any

from bacalc_bench.data.io.toml_text import BACKSLASH_ADVICE, parse_toml, read_toml_text, respelled, usual_key
from bacalc_bench.study.study import Study, make_study
from bacalc_bench.support.errors import InputError

# What a backslash and a letter stand for between double quotes.
ESCAPES = {"\b": "\\b", "\t": "\\t", "\n": "\\n", "\f": "\\f", "\r": "\\r"}
# These tables hold one table of options for each method or analysis.
NESTED_TABLES = ("method", "analysis")


def read_study_text(path: Path) -> Study:
    """Read and check a study file. Its keys may be in any letter case, and have dashes for underscores."""
    text = read_toml_text(path)
    keys = parse_toml(text, path.name)
    lines = text.split("\n")
    try:
        study = make_study(_with_usual_keys(keys))
    except InputError as error:
        raise InputError(f"{path.name}{_line_of_key(str(error), lines)}: {error}") from None
    _refuse_escapes_in_paths(path.name, study, lines)
    return study


def _with_usual_keys(keys: dict[str, Any]) -> dict[str, Any]:
    """Respell the study's keys, but not the names of columns or methods that stand as keys in its tables."""
    keys = respelled(keys)
    for name in NESTED_TABLES:
        tables = keys.get(name)
        if isinstance(tables, dict) and all(isinstance(table, dict) for table in tables.values()):
            keys[name] = {owner: respelled(table) for owner, table in tables.items()}
    return keys


def _line_of_key(complaint: str, lines: list[str]) -> str:
    """The line of the key that a complaint starts with, as ", line 3", or nothing if the file lacks that key."""
    parts = complaint.split("'")[1].split(".")
    found = ""
    start = 0
    # Each part of a key such as method.kdm.impute stands at or below the one before it.
    for part in parts:
        key = re.compile(rf"""(^|[\[{{.,])[_"']*{re.escape(usual_key(part))}[_"']*[=.\]]""")
        numbers = [number for number in range(start, len(lines)) if key.search(usual_key(lines[number]))]
        if numbers:
            start = numbers[0]
            found = f", line {start + 1}"
    return found


def _refuse_escapes_in_paths(file_name: str, study: Study, lines: list[str]) -> None:
    """Refuse a Windows path between double quotes, in which a backslash and an n have become a line break."""
    paths = [*study.data, *study.join, *study.train, study.reference, *study.methods]
    for settings in study.method.values():
        paths += [settings.reference, settings.function]
    for path in filter(None, paths):
        as_typed = path.translate(str.maketrans(ESCAPES))
        if as_typed != path:
            number = next((number for number, line in enumerate(lines, 1) if as_typed in line), None)
            place = f"{file_name}, line {number}" if number else file_name
            raise InputError(f'{place}: "{as_typed}" is not read as a path. {BACKSLASH_ADVICE}')
