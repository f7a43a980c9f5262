"""A KDM from the parameters that a paper prints, typed into a TOML file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np

from bacalc_bench.data.catalogue import parse_header, standard_unit
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.markers import split_logarithm
from bacalc_bench.data.sample import EVERYONE, Sample
from bacalc_bench.methods.kdm import KDM, KDMFit
from bacalc_bench.methods.scales import TrainingScales
from bacalc_bench.support.errors import InputError


def kdm_from_parameters(content: Mapping[str, Any], name: str) -> KDM:
    """The fitted model of a file with this content. `name` is the file's, for messages."""
    # Imported here, since the other kinds of model open without pydantic.
    from pydantic import BaseModel, ConfigDict, Field, ValidationError

    class Strict(BaseModel):
        model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    class Line(Strict):
        k: float
        q: float
        s: Annotated[float, Field(gt=0)]
        unit: str | None = None

    class Group(Strict):
        s2_ba: Annotated[float, Field(gt=0)]
        markers: Annotated[dict[str, Line], Field(min_length=1)]

    class Outline(Strict):
        version: Literal[1]
        method: Literal["kdm"]
        by: str | None = None
        groups: Annotated[dict[str, Group], Field(min_length=1)]

    outline = dict(content)
    if "by" not in outline:
        outline["groups"] = {EVERYONE: {key: outline.pop(key) for key in Group.model_fields if key in outline}}
    try:
        parameters = Outline.model_validate(outline)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])).removeprefix(f"groups.{EVERYONE}.")
        raise InputError(f"In {name}, '{place}' is wrong: {fault['msg']}. See docs/verifying.md.") from None

    first, *_ = parameters.groups.values()
    markers = list(first.markers)
    units = {marker: line.unit for marker, line in first.markers.items()}
    fits = {}
    for label, group in parameters.groups.items():
        if {marker: line.unit for marker, line in group.markers.items()} != units:
            raise InputError(f"In {name}, every group must have the same markers in the same units.")
        k, q, s = np.array([[getattr(group.markers[marker], part) for marker in markers] for part in "kqs"])
        if not k.any():
            raise InputError(f"In {name}, every k is 0, so no marker tells anything of age.")
        fits[label] = KDMFit(k, q, s, np.full(len(k), np.nan), r_char=np.nan, correction=np.nan, s2_ba=group.s2_ba)

    model = KDM(markers, name="kdm", by=parameters.by)
    model.fits_ = fits
    model.imputation_ = Imputation(None, model.max_missing)
    scales = scales_from_lines(markers, list(fits.values()))
    declared = {marker: _known_unit(marker, unit, name) for marker, unit in units.items() if unit}
    model.scales_ = replace(scales, units=scales.units | declared, groups=tuple(fits) if parameters.by else ())
    model.notes_ = []
    return model


def _known_unit(name: str, text: str, file_name: str) -> str:
    marker = parse_header(split_logarithm(name)[1]).marker
    unit = standard_unit(text, marker)
    if marker and unit not in marker.conversions:
        known = ", ".join(marker.conversions)
        raise InputError(f"In {file_name}, '{text}' is not a unit of {marker.name}. Its units are: {known}.")
    return unit


def scales_from_lines(markers: list[str], fits: list[KDMFit]) -> TrainingScales:
    """Without training ranges, the lines still tell roughly where adults lie, and so in which units."""
    at_50 = np.array([fit.q + 50 * fit.k for fit in fits])
    reach = 2 * np.array([fit.s + 30 * abs(fit.k) for fit in fits])
    limits = np.column_stack([(at_50 - reach).min(axis=0), (at_50 + reach).max(axis=0)])
    ages = np.full(len(fits), 50.0)
    typical_people = Sample(tuple(markers), at_50, ages, dict.fromkeys(markers), limits, at_50.mean(axis=0))
    return TrainingScales.of(typical_people)
