"""Any ordinary data file, or several stacked, as one table."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from bacalc_bench.data.changes import changed_cells, notes_on_reading
from bacalc_bench.data.dataset import Dataset, Provenance
from bacalc_bench.data.io import r_tables, typed_formats
from bacalc_bench.data.io.cells import NumberStyle, decimal_mark
from bacalc_bench.data.io.columns import ColumnReader
from bacalc_bench.data.io.delimited import read_delimited
from bacalc_bench.data.io.missing import MissingCodes
from bacalc_bench.data.io.options import ReadOptions as ReadOptions
from bacalc_bench.data.io.renaming import plan_renaming, renamed_roles
from bacalc_bench.data.io.sheets import Sheet, typed_column
from bacalc_bench.data.io.stacking import stack
from bacalc_bench.data.io.workbooks import read_workbook
from bacalc_bench.data.names import implied_units
from bacalc_bench.support.arrays import Integers
from bacalc_bench.support.errors import BacalcError, InputError

MOST_NOTES = 20

Reader = Callable[[Path, ReadOptions], Sheet]


def _format_of(path: Path) -> str:
    """The file's ending, without that of its compression."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix


def _workbook(path: Path, options: ReadOptions) -> Sheet:
    return read_workbook(path, options.sheet)


def _parquet(path: Path, options: ReadOptions) -> Sheet:
    return typed_formats.read_parquet(path)


def _statistical(path: Path, options: ReadOptions) -> Sheet:
    return typed_formats.read_labelled(path, _format_of(path), options.encoding)


def _r_table(path: Path, options: ReadOptions) -> Sheet:
    return r_tables.read_r_sheet(path, options.sheet, options.encoding)


def _delimited(path: Path, options: ReadOptions) -> Sheet:
    return read_delimited(path, options.encoding)


# By ending. Any other is read as delimited text.
READERS: dict[str, Reader] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), _workbook),
    **dict.fromkeys((".parquet", ".pq"), _parquet),
    **dict.fromkeys(typed_formats.READSTAT, _statistical),
    **dict.fromkeys(typed_formats.R_SUFFIXES, _r_table),
}


def read_data(
    paths: str | Path | Sequence[str | Path],
    *,
    id: str | None = None,
    decimal: Literal[".", ","] | None = None,
    missing: Sequence[str] = (),
    below_limit: Literal["limit", "half", "sqrt2", "missing"] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    rename: Mapping[str, str] | None = None,
    sex: str | None = None,
    event: str | None = None,
) -> pd.DataFrame:
    """Read a data file, or several stacked by row.

    Parameters
    ----------
    paths : path or list of paths
        Delimited text, spreadsheets, Parquet, or files of Stata, SPSS, SAS or R.
    id : str, optional
        The column of IDs, which stay as typed. By default it is recognised by its name.
    decimal : {".", ","}, optional
        The decimal mark, where a file leaves it open.
    missing : list of str
        Further spellings of missing, such as "-999", or "albumin=0" for one column.
    below_limit : {"limit", "half", "sqrt2", "missing"}, optional
        What a cell such as "<0.2" stands for. One such as "90+" becomes 90, unless this is "missing".
    sheet : str, optional
        The sheet of a workbook, or the table in an .rda file.
    encoding : str, optional
        The text encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    rename : dict, optional
        New names for columns, by any spelling of their old ones. A unit is kept unless the new name gives one.
    sex, event : str, optional
        Those columns, if their names do not tell. Files are stacked by what their codes for sex mean, and a bare
        code in `missing` spares the 0 and 1 of both.

    Returns
    -------
    pandas.DataFrame
        A column holds numbers only if every cell is a number or missing, and one of labelled classes is
        categorical. The index has each row's file and row number, and ``attrs["notes"]`` what was passed over,
        converted or set to missing.

    Examples
    --------
    >>> from pathlib import Path
    >>> from bacalc_bench import read_data
    >>> _ = Path("people.csv").write_text("age;crp\\n50;1,5\\n61;<0,2\\n")
    >>> read_data("people.csv", below_limit="half")["crp"].tolist()
    [1.5, 0.1]
    """
    if isinstance(paths, str | Path):
        paths = [paths]
    options = ReadOptions(
        id=id,
        decimal=decimal,
        missing=[missing] if isinstance(missing, str) else [str(code) for code in missing],
        below_limit=below_limit,
        sheet=sheet,
        encoding=encoding,
        rename=rename or {},
        sex=sex,
        event=event,
    )
    return read_files([Path(path) for path in paths], options).require_named_columns().to_frame()


def read_files(paths: Sequence[Path], options: ReadOptions | None = None, beside: Sequence[Path] = ()) -> Dataset:
    """Read the files, and stack them if there are several. Messages tell them apart from the files `beside` them."""
    if not paths:
        raise InputError("No data file was given.")
    parts = [_read_file(path, shown_name(path, [*paths, *beside]), options or ReadOptions()) for path in paths]
    people = parts[0] if len(parts) == 1 else stack(parts, options.id if options else None)
    strays = [people.variable(header).sex_changes for header in people.sex_headers]
    changes = tuple(record for record in (*people.changes, *strays) if len(record))
    return replace(people, changes=changes, notes=(*people.notes, *notes_on_reading(changes)))


def with_options(cohort: Dataset, options: ReadOptions | None) -> Dataset:
    """A built-in cohort with its columns renamed, and with the codes that are named for one of them blanked."""
    if options is None or not (options.rename or options.missing):
        return cohort
    name = str(cohort.provenance.cohort)
    renaming = plan_renaming(name, cohort.headers, options.rename, cohort.units)
    missing = MissingCodes.of(options.missing, cohort.headers, renaming.headers)
    frame = cohort.frame.set_axis(renaming.headers, axis="columns")
    changes = []
    for position in missing.by_column:
        column = ColumnReader(renaming.headers[position], options, missing.only_for(position), NumberStyle())
        frame.isetitem(position, column.read(typed_column(frame.iloc[:, position])))
        changes += _records(name, np.arange(len(frame)) + 1, column)
    return replace(
        cohort,
        frame=frame,
        units=renaming.units,
        roles=renamed_roles(cohort.roles, cohort.headers, renaming),
        notes=(*cohort.notes, *renaming.notes, *notes_on_reading(changes)),
        changes=tuple(changes),
        unmatched=(*renaming.unmatched, *missing.unmatched),
    )


def shown_name(path: Path, paths: Sequence[Path]) -> str:
    """The file's name, with its folder if another file has the same name."""
    if any(other.name == path.name and other != path for other in paths):
        return Path(path.parent.name, path.name).as_posix()
    return path.name


def _read_file(path: Path, name: str, options: ReadOptions) -> Dataset:
    sheet = _read_sheet(path, options)
    if not len(sheet.lines):
        raise InputError(f"{name} has a header but no rows.")
    texts = [column for column in sheet.columns if isinstance(column, pa.ChunkedArray)]
    style = NumberStyle(options.decimal or decimal_mark(texts, sheet.usual_decimal), options.below_limit)
    del texts
    renaming = plan_renaming(name, sheet.names, options.rename, implied_units(sheet.names))
    missing = MissingCodes.of(options.missing, sheet.names, renaming.headers)

    columns = {}
    label_codes = {}
    changes = []
    for position, header in enumerate(renaming.headers):
        column = ColumnReader(header, options, missing.of_column(position), style)
        # Taking each column out of the sheet frees its text as soon as it has become numbers.
        columns[position] = column.read(sheet.columns.pop(0))
        changes += _records(name, sheet.lines, column)
        if column.label_codes:
            label_codes[header] = column.label_codes
    frame = pd.DataFrame(columns, copy=False)
    frame.columns = pd.Index(renaming.headers, dtype=object)
    frame.index = pd.MultiIndex(
        levels=[[name], sheet.lines],
        codes=[np.zeros(len(frame), np.int8), np.arange(len(frame))],
        names=["file", "row"],
        verify_integrity=False,
    )
    return Dataset(
        frame,
        units=renaming.units,
        number_style=style,
        notes=(*sheet.notes[:MOST_NOTES], *renaming.notes),
        changes=tuple(changes),
        provenance=Provenance(files=(path,)),
        label_codes=label_codes,
        sex_column=options.sex,
        unmatched=(*renaming.unmatched, *missing.unmatched),
    )


def _records(file_name: str, lines: Integers, column: ColumnReader) -> list[pd.DataFrame]:
    """The changes to a column, with the row of the file in which each cell stands."""
    return [
        changed_cells(file_name, lines[change.positions], column.header, change.values, change.reason)
        for change in column.changes
    ]


def _read_sheet(path: Path, options: ReadOptions) -> Sheet:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_dir():
        raise InputError(f"{path} is not a file.")
    read = READERS.get(_format_of(path), _delimited)
    try:
        return read(path, options)
    except (BacalcError, MemoryError):
        raise
    except Exception as error:
        # Each format's library has exceptions of its own for a damaged file.
        reason = str(error).strip().split("\n")[0][:200] or type(error).__name__
        raise InputError(f"{path.name} cannot be read as the format that its name gives: {reason}") from error
