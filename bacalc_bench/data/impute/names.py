"""The imputers' names. This file loads no library, so that the command line's help can list them."""

from typing import Literal, get_args

Imputer = Literal["median", "mean", "knn", "knn-sklearn", "mice", "lowrank", "none"]

IMPUTER_NAMES: tuple[Imputer, ...] = get_args(Imputer)
# Those that are offered and compared. `knn-sklearn` only reproduces other tools.
OWN_IMPUTERS: tuple[Imputer, ...] = tuple(name for name in IMPUTER_NAMES if name not in ("knn-sklearn", "none"))
