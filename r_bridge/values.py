"""Python values as tagged tuples of NumPy arrays and lists, so that the worker needs no pandas."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

R_INTEGER_NA = -(2**31)


def to_wire(value: Any) -> tuple[Any, ...]:
    """Tag a value with the R type that it becomes."""
    if value is None:
        return ("null",)
    if isinstance(value, pd.DataFrame):
        return ("frame", [str(name) for name in value.columns], [to_wire(part) for _, part in value.items()])
    if isinstance(value, Mapping):
        return ("list", [str(name) for name in value], [to_wire(part) for part in value.values()])
    if isinstance(value, np.ndarray) and value.ndim == 2:
        return ("matrix", value.astype(float).ravel(order="F"), value.shape)
    column = pd.Series([value] if np.isscalar(value) else value)
    kind = pd.api.types.infer_dtype(column, skipna=True)
    if kind == "boolean":
        return ("logical", column.astype("Int32").to_numpy(np.int32, na_value=R_INTEGER_NA))
    if kind == "integer" and not (column.dropna().astype(float).abs() >= -R_INTEGER_NA).any():
        return ("integer", column.astype("Int32").to_numpy(np.int32, na_value=R_INTEGER_NA))
    if kind in ("integer", "floating", "mixed-integer-float", "empty"):
        return ("double", column.to_numpy(float, na_value=np.nan) if column.dtype != float else column.to_numpy())
    return ("character", [None if pd.isna(text) else str(text) for text in column])


def from_wire(message: tuple[Any, ...]) -> Any:
    """Doubles become NumPy arrays; integers and logicals, pandas arrays that keep NA; text, lists."""
    kind, *parts = message
    if kind == "null":
        return None
    if kind in ("frame", "list"):
        names, values = parts[0], [from_wire(part) for part in parts[1]]
        if kind == "frame":
            return pd.DataFrame(dict(enumerate(values))).set_axis(names, axis=1)
        return values if names is None else dict(zip(names, values, strict=True))
    if kind == "matrix":
        return parts[0].reshape(parts[1], order="F")
    if kind in ("integer", "logical"):
        integers = pd.arrays.IntegerArray(parts[0], parts[0] == R_INTEGER_NA)
        return integers if kind == "integer" else integers.astype("boolean")
    return parts[0]
