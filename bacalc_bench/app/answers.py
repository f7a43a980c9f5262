"""The values of the form's fields."""

from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel


class Answers(BaseModel):
    """Each field's value by its key: one text, several picks, or a choice for each of some columns.

    The browser keeps those that the user has set, with columns by their names, and sends them all at every change.
    So they outlast any one file. The `files` are never the browser's word: the tab adds them from its uploads.
    """

    texts: dict[str, str] = {}
    picks: dict[str, list[str]] = {}
    per_column: dict[str, dict[str, str]] = {}
    files: dict[str, list[Path]] = {}

    def text(self, key: str) -> str:
        return self.texts.get(key, "")

    def lines(self, key: str) -> list[str]:
        """A field's lines, without the double quotes in which messages show them."""
        lines = [line.strip() for line in self.text(key).splitlines()]
        unquoted = [line[1:-1] if line.startswith('"') and line.endswith('"') else line for line in lines]
        return [line for line in unquoted if line]

    def paths(self, key: str) -> list[str]:
        return [str(path) for path in self.files.get(key, [])]

    def has(self, key: str) -> bool:
        return bool(self.text(key).strip() or self.picks.get(key) or self.per_column.get(key) or self.files.get(key))

    def only(self, keys: Collection[str]) -> "Answers":
        """Without the other fields. One that has been emptied is as one that was never filled in."""
        return Answers(
            texts={key: value for key, value in self.texts.items() if key in keys and value},
            picks={key: value for key, value in self.picks.items() if key in keys},
            per_column={key: value for key, value in self.per_column.items() if key in keys and value},
            files={key: value for key, value in self.files.items() if key in keys and value},
        )
