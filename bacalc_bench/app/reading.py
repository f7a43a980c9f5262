"""Reading the data for the form, so that it can offer their columns. A job reads them anew, as any command does."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from bacalc_bench.app.answers import Answers
from bacalc_bench.app.study_keys import data_names, plain_keys, study_of, training_names
from bacalc_bench.cli.options import Keys
from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import has_marker
from bacalc_bench.data.names import catalogued_headers
from bacalc_bench.study.opening import read_people
from bacalc_bench.study.study import Study
from bacalc_bench.support.errors import BacalcError, InputError

SOURCE_FIELDS = ("source", "data", "more_rows")
READING_FIELDS = ("sheet", "decimal", "encoding", "rename", "missing", "below_limit")
# The data alone, the data with their roles and joins, and the training data.
TABLES_REMEMBERED = 3
FIRST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Table:
    """A table that has been read, and what the form asks about it at every change."""

    data: Dataset

    @cached_property
    def missing_shares(self) -> list[float]:
        return [np.count_nonzero(pd.isna(cells.array)) / len(cells) for _, cells in self.data.frame.items()]

    @cached_property
    def first_cells(self) -> list[list[object]]:
        return [list(cells.array[:FIRST_ROWS]) for _, cells in self.data.frame.items()]

    @cached_property
    def catalogued(self) -> list[str]:
        return catalogued_headers(self.data.headers)

    @cached_property
    def computable(self) -> list[str]:
        """The markers that have no column, but can be computed from others."""
        derived = [name for name, marker in catalogue().items() if marker.derivation]
        return [name for name in derived if has_marker(self.data, name) and not self.data.has(name)]


@dataclass(frozen=True)
class Reading:
    """The data, as far as they could be read, and why no further. Without data or a complaint, none were given."""

    table: Table | None = None
    training: Table | None = None
    complaint: str = ""


class Reader:
    """Reads one tab's data, and reads them again only if something has changed that bears on the reading."""

    def __init__(self) -> None:
        self._read = lru_cache(TABLES_REMEMBERED)(_read)

    def read(self, choices: Answers) -> Reading:
        """Read in stages. If a later one fails, the columns of the earlier are still on offer to mend it with."""
        if not data_names(choices):
            return Reading()
        table = None
        try:
            keys = plain_keys(choices.only([*SOURCE_FIELDS, *READING_FIELDS]))
            table = self._table(keys)
            with_roles = keys | plain_keys(choices.only([*SOURCE_FIELDS, "join"])) | _roles(choices, table.data)
            table = self._table(with_roles)
            table.data.require_named_columns()
        except InputError as error:
            return Reading(table, complaint=str(error))
        return Reading(table, self._training(keys, training_names(choices)))

    def _table(self, keys: Keys) -> Table:
        table = self._read(study_of(keys).model_dump_json())
        if isinstance(table, str):
            raise InputError(table)
        return table

    def _training(self, keys: Keys, names: list[str]) -> Table | None:
        """Only the default markers depend on it. Not every question takes it, so a fault is left for the job."""
        if not names:
            return None
        table = self._read(study_of(keys | {"data": names}).model_dump_json())
        return table if isinstance(table, Table) else None


def _roles(choices: Answers, data: Dataset) -> Keys:
    """The chosen columns by which files are stacked and joined, and whose codes are spared."""
    roles: Keys = {}
    for role in ("id", "sex", "event", "visit"):
        name = choices.texts.get(role)
        if name == "" or (name and data.has(name)):
            roles[role] = name
    return roles


def _read(study_as_json: str) -> Table | str:
    """A study's data, or why they cannot be read. A refusal is returned, so that it is remembered too."""
    study = Study.model_validate_json(study_as_json)
    try:
        return Table(read_people(study.data, study, is_scored=True))
    except (BacalcError, OSError, MemoryError) as error:
        return str(error)
