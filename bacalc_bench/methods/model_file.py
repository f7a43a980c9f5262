"""The JSON file of a fitted model. It holds numbers and names, and never code or anybody's row."""

import hashlib
import json
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bacalc_bench import __version__
from bacalc_bench.data.impute.chained import ChainedEquations
from bacalc_bench.data.impute.imputation import Constants, Imputation
from bacalc_bench.data.impute.low_rank import LowRank
from bacalc_bench.data.io.limits import unpacked_bytes
from bacalc_bench.methods.model_checks import check_outline
from bacalc_bench.methods.model_versions import VERSION
from bacalc_bench.methods.scales import TrainingScales
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.files import to_json, write_text

FORMAT = "bacalc-bench model"
SAVABLE_IMPUTERS: dict[str, type] = {
    "median": Constants,
    "mean": Constants,
    "mice": ChainedEquations,
    "lowrank": LowRank,
}
# These describe the training file, not the model.
UNSAVED_OPTIONS = ("name", "units", "reference")
# No score depends on these, so they may be edited.
OUTSIDE_CHECKSUM = ("sha256", "written_by", "notes")


@dataclass(frozen=True, kw_only=True)
class ModelFile:
    """`implementation` is the registered method whose class made the fits, and `name` what the user called it.

    `fits` are as `store_fit` gives them.
    """

    name: str
    implementation: str
    options: dict[str, Any]
    scales: TrainingScales
    imputation: Imputation
    fits: dict[str, dict[str, Any]]
    notes: list[str]

    def write(self, path: Path) -> None:
        markers = list(self.scales.units)
        options = {name: value for name, value in self.options.items() if name not in UNSAVED_OPTIONS}
        fillers = self.imputation.fillers
        content = {
            "format": FORMAT,
            "version": VERSION,
            "written_by": __version__,
            "method": self.name,
            "implementation": self.implementation,
            "options": options | {"markers": markers},
            "markers": markers,
            "units": self.scales.units,
            "training_ranges": dict(zip(markers, self.scales.limits, strict=True)),
            "training_medians": dict(zip(markers, self.scales.medians, strict=True)),
            "imputation": None if fillers is None else {group: store_fit(one) for group, one in fillers.items()},
            "fits": self.fits,
            "notes": self.notes,
        }
        write_text(path, to_json(content | {"sha256": _checksum(content)}))

    @classmethod
    def of(cls, content: dict[str, Any]) -> "ModelFile":
        """The model that `read_content` has read."""
        check_outline(content)
        options = content["options"]
        markers = options["markers"]
        fillers = None
        if content["imputation"] is not None:
            imputer = SAVABLE_IMPUTERS[options["impute"]]
            fillers = {group: restore_fit(imputer, one) for group, one in content["imputation"].items()}
        return cls(
            name=content["method"],
            implementation=content.get("implementation", content["method"]),
            options=options,
            scales=TrainingScales(
                units={name: content["units"][name] for name in markers},
                limits=np.array([content["training_ranges"][name] for name in markers], dtype=float),
                medians=np.array([content["training_medians"][name] for name in markers], dtype=float),
                groups=tuple(content["fits"]),
            ),
            imputation=Imputation(fillers, options["max_missing"]),
            fits=content["fits"],
            notes=list(content["notes"]),
        )


def read_content(path: Path) -> dict[str, Any]:
    """The JSON of a model file in a format that this version knows."""
    content = json.loads(unpacked_bytes(path))
    if content["format"] != FORMAT:
        raise ValueError(f"its format is {content['format']}")
    if content["version"] not in range(1, VERSION + 1):
        raise InputError(f"{path.name} has model format {content['version']}. Upgrade bacalc-bench to read it.")
    return content


def refuse_if_edited(content: dict[str, Any], path: Path) -> None:
    """Only the checksum can tell a changed coefficient from a true one. A file need not have it."""
    if "sha256" in content and content["sha256"] != _checksum(content):
        raise InputError(
            f"{path.name} has been changed since it was saved, so its scores could be wrong. Save the model again; "
            'or, if the change is meant, delete "sha256" from the file.'
        )


def _checksum(content: dict[str, Any]) -> str:
    """It ignores what another program may change in saving JSON: the layout, the order of keys, and 1.0 against 1."""
    covered = {key: value for key, value in content.items() if key not in OUTSIDE_CHECKSUM}
    with_floats = json.loads(to_json(covered), parse_int=float)
    return hashlib.sha256(json.dumps(with_floats, sort_keys=True).encode()).hexdigest()


def store_fit(fit: Any) -> dict[str, Any]:
    """A fit's parts by name: what its `stored` method gives, or the fields of a dataclass, or a dict itself."""
    if hasattr(fit, "stored"):
        return fit.stored()
    if is_dataclass(fit) and not isinstance(fit, type):
        return asdict(fit)
    if isinstance(fit, dict):
        return fit
    raise InputError(f"A fit must be a dict or a dataclass to be saved, and this one is a {type(fit).__name__}.")


def restore_fit(fit_type: type, stored: dict[str, Any]) -> Any:
    """The inverse of `store_fit`."""
    if hasattr(fit_type, "restored"):
        return fit_type.restored(stored)
    return fit_type(**_from_json(stored))


def _from_json(value: Any) -> Any:
    """Lists of numbers as arrays, other lists as tuples, and null as NaN."""
    if isinstance(value, dict):
        return {name: _from_json(part) for name, part in value.items()}
    if value is None:
        return np.nan
    if not isinstance(value, list):
        return value
    if not value or isinstance(value[0], str):
        return tuple(value)
    array = np.array(value)
    # Only a null among numbers makes NumPy fall back to objects.
    return array.astype(float) if array.dtype == object else array
