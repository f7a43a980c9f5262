"""A variable as the columns of a regression."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bacalc_bench.data.variable import Variable
from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.errors import InputError

MOST_CLASSES = 50
MOST_NUMBERED_CLASSES = 10


def terms(variable: Variable) -> dict[str, Floats]:
    """Numbers as they are, and anything else as indicators against its first class."""
    name = variable.header
    if is_measurement(variable):
        return {name: variable.bounded_numbers}
    return indicators(name, variable.groups.labels, variable.groups.codes)


def is_measurement(variable: Variable) -> bool:
    """Whether a column holds numbers, perhaps with some text that reading it as numbers will point to."""
    if variable.is_sex or variable.is_categorical:
        return False
    if pd.api.types.is_numeric_dtype(variable.cells) or pd.api.types.is_timedelta64_dtype(variable.cells):
        return True
    return sum(map(_looks_like_a_number, variable.groups.labels)) > MOST_NUMBERED_CLASSES


def indicators(name: str, labels: Sequence[str], codes: Integers) -> dict[str, Floats]:
    """One column of 0 and 1 for each class but the first, with NaN where the class is unknown."""
    refuse_too_many_classes(name, labels)
    return {
        f"{name}: {labels[code]} (against {labels[0]})": np.where(codes < 0, np.nan, codes == code)
        for code in range(1, len(labels))
    }


def refuse_too_many_classes(name: str, labels: Sequence[str]) -> None:
    if len(labels) > MOST_CLASSES:
        raise InputError(f"'{name}' has {len(labels):,} different values; a variable may have {MOST_CLASSES} classes.")


def _looks_like_a_number(label: str) -> bool:
    return label.lstrip("<>-").replace(".", "").replace(",", "").isdigit()
