"""The text of a TOML file, as people save it, with advice on the usual faults."""

import re
import tomllib
from pathlib import Path
from typing import Any

from bacalc_bench.data.io.text import decoded
from bacalc_bench.support.errors import InputError

CURLY_QUOTES = re.compile("[“”„‘’«»]")
BACKSLASH_ADVICE = "Between double quotes a backslash starts an escape. Write a path with / or between single quotes."


def read_toml_text(path: Path) -> str:
    """The file's text, with every line ending in a line feed."""
    text = decoded(path.read_bytes())
    if text is None:
        raise InputError(f"{path.name} is not text. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def parse_toml(text: str, file_name: str) -> dict[str, Any]:
    """The keys of what `read_toml_text` gave."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = _advice_on_line(str(error), text.split("\n"))
        raise InputError(f"{file_name} is not valid TOML: {error}.{advice}") from None


def _advice_on_line(complaint: str, lines: list[str]) -> str:
    """Quote the line that the parser complains of, and name the cause if it is a usual one."""
    place = re.search(r"at line (\d+)", complaint)
    number = int(place[1]) if place else len(lines)
    line = lines[number - 1]
    quoted = f" Line {number} is: {line.strip()}"
    if CURLY_QUOTES.search(line):
        return f' Replace its curly quotes with straight ones (").{quoted}'
    if "\\" in line:
        return f" {BACKSLASH_ADVICE}{quoted}"
    if "\xa0" in line:
        return f" Replace its non-breaking spaces with plain ones.{quoted}"
    if "−" in line or "–" in line:
        return f" Replace its typeset minus sign with a plain one (-).{quoted}"
    if re.search(r"=\s*-?\d+,\d", line):
        return f" Write numbers with a decimal point.{quoted}"
    return quoted if line.strip() else ""


def usual_key(key: str) -> str:
    """A key in lower case, with underscores for its dashes and spaces."""
    return re.sub(r"[-\s]+", "_", key.strip().lower())


def respelled(table: dict[str, Any]) -> dict[str, Any]:
    """A table with its own keys in their usual spelling."""
    keys = {}
    for key, value in table.items():
        if usual_key(key) in keys:
            raise InputError(f"'{key}' is given twice, in different spellings.")
        keys[usual_key(key)] = value
    return keys
