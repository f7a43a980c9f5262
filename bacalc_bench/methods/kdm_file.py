"""A KDM from the parameters that a paper prints, typed into a TOML file."""

from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bacalc_bench.data.catalogue import parse_header, standard_unit
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.io.toml_text import respelled
from bacalc_bench.data.markers import split_logarithm
from bacalc_bench.data.sample import EVERYONE
from bacalc_bench.methods.bioage.saved_fits import scales_from_lines
from bacalc_bench.methods.kdm import KDM
from bacalc_bench.methods.kdm_fit import KDMFit
from bacalc_bench.support.errors import InputError

Positive = Annotated[float, Field(gt=0)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _in_any_letter_case(cls, table: object) -> object:
        return respelled(table) if isinstance(table, dict) else table


class _Line(_Table):
    """A marker's regression on age: slope, intercept and residual SD."""

    k: float
    q: float
    s: Positive
    unit: str | None = None


class _Group(_Table):
    s2_ba: Positive
    markers: Annotated[dict[str, _Line], Field(min_length=1)]

    @property
    def units(self) -> dict[str, str | None]:
        return {marker: line.unit for marker, line in self.markers.items()}


class _Parameters(_Table):
    version: Literal[1]
    method: Literal["kdm", "KDM"]
    by: str | None = None
    groups: Annotated[dict[str, _Group], Field(min_length=1)]


def kdm_from_parameters(content: dict[str, Any], file_name: str) -> KDM:
    """The fitted model of a file with this content."""
    parameters = _checked(respelled(content), file_name)
    units = next(iter(parameters.groups.values())).units
    markers = list(units)
    fits = {}
    for label, group in parameters.groups.items():
        if group.units != units:
            raise InputError(f"In {file_name}, every group must have the same markers in the same units.")
        k, q, s = np.array([[getattr(group.markers[marker], part) for marker in markers] for part in "kqs"])
        if not k.any():
            raise InputError(f"In {file_name}, every k is 0, so no marker tells anything of age.")
        unknown = np.full(len(k), np.nan)
        fits[label] = KDMFit(k, q, s, r=unknown, r_char=np.nan, correction=np.nan, s2_ba=group.s2_ba)

    model = KDM(markers, name="kdm", by=parameters.by)
    model.fits_ = fits
    model.imputation_ = Imputation(None, model.max_missing)
    scales = scales_from_lines(markers, list(fits.values()))
    declared = {marker: _known_unit(marker, unit, file_name) for marker, unit in units.items() if unit}
    model.scales_ = replace(scales, units=scales.units | declared, groups=tuple(fits) if parameters.by else ())
    model.notes_ = []
    return model


def _checked(content: dict[str, Any], file_name: str) -> _Parameters:
    """Without `by`, the one group's keys stand at the top of the file."""
    if "by" not in content and "groups" not in content:
        content["groups"] = {EVERYONE: {key: content.pop(key) for key in _Group.model_fields if key in content}}
    elif "by" not in content:
        raise InputError(f'{file_name} has groups, so it must name their column, as in: by = "sex".')
    try:
        return _Parameters.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"])).removeprefix(f"groups.{EVERYONE}.")
        raise InputError(f"In {file_name}, '{key}' is wrong or missing ({fault['msg']}).") from None


def _known_unit(name: str, text: str, file_name: str) -> str:
    marker = parse_header(split_logarithm(name)[1]).marker
    unit = standard_unit(text, marker)
    if marker and unit not in marker.conversions:
        known = ", ".join(marker.conversions)
        raise InputError(f"In {file_name}, '{text}' is not a unit of {marker.name}. Its units are: {known}.")
    return unit
