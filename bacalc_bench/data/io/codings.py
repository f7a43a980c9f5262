"""One coding for a column that several files have: the same type, the same classes, and the same sexes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bacalc_bench.data.conditions import listed_values
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.io.labels import are_classes, as_classes, code_order
from bacalc_bench.data.io.text import as_text
from bacalc_bench.data.sexes import FEMALE, MALE
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.errors import InputError


def file_name(part: Dataset) -> str:
    """The name of the one file that a table was read from."""
    return str(part.frame.index[0][0])


def with_one_coding(parts: list[Dataset], header: str) -> list[Dataset]:
    """The files, with a column coded alike in all that have it."""
    having = [part for part in parts if header in part.positions]
    if len(having) == 1:
        return parts
    if header in having[0].sex_headers:
        having = _with_same_sexes(having, header)
    if any(part.variable(header).is_categorical for part in having):
        having = _with_same_classes(having, header)
    if len({part.frame[header].dtype == float for part in having}) > 1:
        having = [_as_text(part, header) for part in having]
    recoded = iter(having)
    return [next(recoded) if header in part.positions else part for part in parts]


def _with_column(part: Dataset, header: str, values: object, label_codes: Mapping[str, str]) -> Dataset:
    frame = part.frame.copy(deep=False)
    frame[header] = values
    all_codes = {name: codes for name, codes in part.label_codes.items() if name != header}
    if label_codes:
        all_codes[header] = label_codes
    return replace(part, frame=frame, label_codes=all_codes)


def _as_text(part: Dataset, header: str) -> Dataset:
    """A column that is text in one file becomes text in all."""
    text = pd.array(as_text(part.frame[header]), "string[pyarrow]")
    return _with_column(part, header, text, part.label_codes.get(header, {}))


def _with_same_sexes(parts: list[Dataset], header: str) -> list[Dataset]:
    """Write out male and female if the files code them differently, and refuse if some file does not tell them."""
    variables = [part.variable(header) for part in parts]
    untold = [variable for variable in variables if variable.sexes.labels and not _tells_sexes(variable)]
    if untold:
        _refuse_other_codings(parts, header, widest=max(untold, key=lambda variable: len(variable.sexes.labels)))
        return parts
    if all(_is_plainly_numbered(variable) for variable in variables) or _share_their_labels(variables):
        return parts
    written_out = []
    for part, variable in zip(parts, variables, strict=True):
        # A row without a sex has the code -1, which picks the None.
        words = np.array([*variable.sexes.labels, None], object)[variable.sexes.codes]
        part = _with_column(part, header, pd.array(words, "string[pyarrow]"), label_codes={})
        written_out.append(replace(part, changes=(*part.changes, variable.sex_changes)))
    return written_out


def _tells_sexes(variable: Variable) -> bool:
    return MALE in variable.sexes.labels or FEMALE in variable.sexes.labels


def _is_plainly_numbered(variable: Variable) -> bool:
    return variable.cells.dtype == float and variable.sex_codes is None


def _share_their_labels(variables: list[Variable]) -> bool:
    first = variables[0].label_codes
    return bool(first) and all(variable.label_codes == first for variable in variables)


def _refuse_other_codings(parts: list[Dataset], header: str, widest: Variable) -> None:
    """Beside a file whose codes do not say which sex is which, all others must use those very codes."""
    codes = {code.casefold() for code in widest.sexes.typed}
    for part in parts:
        variable = part.variable(header)
        has_own_meaning = variable.label_codes != widest.label_codes or variable.sex_codes != widest.sex_codes
        has_other_codes = not {code.casefold() for code in variable.sexes.typed} <= codes
        if variable.sexes.labels and (has_own_meaning or has_other_codes):
            raise InputError(
                f"'{header}' is coded {listed_values(widest.sexes.typed)} in {widest.cells.index[0][0]}, where "
                f"nothing says which sex is which, and {listed_values(sorted(variable.sexes.typed))} in "
                f"{file_name(part)}. Write sex as M and F, or code it alike in both files."
            )


def _with_same_classes(parts: list[Dataset], header: str) -> list[Dataset]:
    """Match classes by their labels. A file without labels takes those of the others, if they agree on their codes."""
    variables = [part.variable(header) for part in parts]
    label_codes = _agreed_codes(variables)
    labels = {code: label for label, code in label_codes.items()}
    unlabelled = [variable for variable in variables if not variable.is_categorical]
    numeric = [variable for variable in unlabelled if variable.cells.dtype == float]
    if labels and not all(are_classes(variable.cells, labels) for variable in numeric):
        # One file shows that this is a measurement, of which another happens to have only labelled values.
        return [_with_column(part, header, part.variable(header).numbers, label_codes) for part in parts]

    columns = []
    for variable in variables:
        columns.append(variable.cells.array if variable.is_categorical else as_classes(variable.cells, labels))
    categories: list[str] = list(dict.fromkeys(category for column in columns for category in column.categories))
    if label_codes:
        code_of_category = {category: category for category in categories} | label_codes
        categories.sort(key=lambda category: code_order(code_of_category[category]))
    return [
        _with_column(part, header, column.set_categories(categories), label_codes)
        for part, column in zip(parts, columns, strict=True)
    ]


def _agreed_codes(variables: list[Variable]) -> dict[str, str]:
    """The code of each label, or nothing if the files contradict each other."""
    pairs = {pair for variable in variables for pair in variable.label_codes.items()}
    meanings = {(label.casefold(), code) for label, code in pairs}
    labels = {label for label, _ in meanings}
    codes = {code for _, code in meanings}
    return dict(sorted(pairs)) if len(labels) == len(codes) == len(meanings) else {}
