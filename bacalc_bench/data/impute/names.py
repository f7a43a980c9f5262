"""The imputers' names. This file loads no library, so that the command line's help can list them."""

from typing import Literal, get_args

Imputer = Literal["median", "mean", "knn", "knn-sklearn", "mice", "lowrank", "none"]

IMPUTER_NAMES: tuple[Imputer, ...] = get_args(Imputer)
# Those that are offered and compared. `knn-sklearn` only reproduces other tools.
OWN_IMPUTERS: tuple[Imputer, ...] = tuple(name for name in IMPUTER_NAMES if name not in ("knn-sklearn", "none"))
# What a report calls each of those, in the middle of a sentence.
IN_WORDS = {
    "median": "the median",
    "mean": "the mean",
    "knn": "nearest neighbours",
    "mice": "chained equations",
    "lowrank": "low-rank completion",
}


def imputer_label(name: str) -> str:
    """An imputer's name for a table or a legend."""
    return IN_WORDS[name].removeprefix("the ").capitalize()
