"""Holding each option of a method to the type that its class declares, since `--set` can give any value."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import numpy as np

from bacalc_bench.methods.estimator import Estimator
from bacalc_bench.support.errors import InputError

IN_WORDS: dict[object, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Sequence[str]: "a list of column names",
    tuple[float, float]: "a pair of numbers",
    tuple[float, float, float]: "three numbers",
    Mapping[str, str]: "a table of texts",
    Mapping[str, str | Sequence[str]]: "a table of patterns",
    Mapping[str, float]: "a table of numbers",
}


def check_option_types(model: Estimator) -> None:
    """Refuse an option whose value is of the wrong type. The method itself judges the values of the right type."""
    for option in fields(model):
        value = getattr(model, option.name)
        if value is option.default:
            continue
        # The event's value is one of a column's own, which are often numbers.
        declared = str | float | bool | None if option.name == "event_value" else option.type
        if not has_type(value, declared):
            raise InputError(f"{model.name}: {option.name} must be {type_in_words(declared)}, not {value!r}.")


def is_number(value: object) -> bool:
    """Whether the value is a number. True, False and NaN are not."""
    return isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)


def has_type(value: object, declared: object) -> bool:
    """Whether a value, as TOML or a caller gives it, is of the declared type."""
    container = get_origin(declared)
    parts = get_args(declared)
    if container in (Union, UnionType):
        return any(has_type(value, part) for part in parts)
    if container is Mapping:
        return isinstance(value, Mapping) and all(has_type(item, parts[1]) for item in value.values())
    if container is Sequence:
        return not isinstance(value, str | Mapping) and _all_have_type(value, parts[0])
    if declared in (tuple[float, float], tuple[float, float, float]):
        return isinstance(value, list | tuple) and len(value) == len(parts) and _all_have_type(value, float)
    if container is Literal:
        # The method's `choices` name the values that are allowed.
        return True
    return _has_plain_type(value, container or declared)


def _all_have_type(values: object, declared: object) -> bool:
    return isinstance(values, Iterable) and all(has_type(value, declared) for value in values)


def _has_plain_type(value: object, declared: object) -> bool:
    if declared is bool:
        return isinstance(value, bool | np.bool_)
    if declared is int:
        return is_number(value) and isinstance(value, Integral)
    if declared is float:
        return is_number(value)
    try:
        return isinstance(value, declared)  # type: ignore[arg-type]
    except TypeError:
        # A user's own class may declare anything, such as `Any` or a type's name in quotes.
        return True


def type_in_words(declared: object) -> str:
    """The declared type as a message names it."""
    alternatives = get_args(declared) if get_origin(declared) in (Union, UnionType) else (declared,)
    alternatives = tuple(one for one in alternatives if one is not NoneType)
    words = [IN_WORDS[one] for one in alternatives if one in IN_WORDS]
    return " or ".join(words) if words else f"a {getattr(alternatives[0], '__name__', alternatives[0])}"
