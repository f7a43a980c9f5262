"""Which column a published formula takes for each of its markers."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from bacalc_bench.data.catalogue import parse_header, simplify
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import MarkerColumn, find_marker, has_marker, split_logarithm
from bacalc_bench.data.names import header_in_unit, same_variable
from bacalc_bench.data.variable import Variable
from bacalc_bench.support.errors import InputError

# Two columns hold one measurement if they differ by no more than rounding and conversion factors can explain.
SAME_MEASUREMENT = 0.02


def column_for_formula(
    people: Dataset, name: str, unit: str | None, named: Sequence[str], units: Mapping[str, str] | None
) -> MarkerColumn:
    """The column that the user `named` for the marker, or else the one that goes by its name.

    If the same measurement also stands under a header with the formula's own `unit`, that spares a conversion.
    """
    chosen = _named_for(name, named)
    column = find_marker(people, chosen, units)
    if unit and not column.inputs and column.unit != unit:
        twin = find_marker(people, header_in_unit(people.headers, column.source.header, unit), units)
        if twin.source is not column.source and (chosen == name or _agree(column, twin, unit)):
            column = twin
    return replace(column, name=name)


def lacks_column(people: Dataset, name: str, named: Sequence[str]) -> bool:
    """Whether the data have nothing for the marker, and the user has named no other column for it."""
    return _named_for(name, named) == name and not has_marker(people, name)


def empty_column(people: Dataset, name: str, unit: str | None) -> MarkerColumn:
    """The marker as missing for everyone."""
    values = np.full(len(people), np.nan)
    source = Variable(name, pd.Series(values, index=people.frame.index, copy=False))
    return MarkerColumn(name, source, values, unit, parse_header(name).marker)


def _agree(column: MarkerColumn, twin: MarkerColumn, unit: str) -> bool:
    assert column.marker is not None
    own_unit = column.unit or column.marker.evident_unit(column.extent.median)
    values = replace(column, unit=own_unit).values(unit)
    return np.allclose(values, twin.measured, rtol=SAME_MEASUREMENT, equal_nan=True)


def _named_for(name: str, named: Sequence[str]) -> str:
    """The one of the user's names that means the clock's marker, or else its own. A name that only might is refused."""
    marker = parse_header(name).marker
    if marker is None or not named:
        return name
    bases = list(dict.fromkeys(split_logarithm(given)[1] for given in named))
    found = [base for base in bases if parse_header(base).marker is marker]
    if len(found) > 1:
        raise InputError(f"The published clock takes one {marker.name}, and the markers name {' and '.join(found)}.")
    if found:
        return found[0]
    spellings = {simplify(spelling) for spelling in (marker.name, *marker.aliases)}
    for base in bases:
        if parse_header(base).marker is None and spellings & set(re.findall(r"[a-z]+", base.lower())):
            raise InputError(
                f"The markers name '{base}', which may or may not be the {marker.name} of the published clock. "
                f'If it is, add --rename "{base}={marker.name}"; if not, name that column among the markers too.'
            )
    return name


def refuse_unused_markers(clock: str, panel: Sequence[str], named: Sequence[str]) -> None:
    """Where a published clock runs alone, markers that it cannot place were surely meant for it."""
    markers = {name: parse_header(split_logarithm(name)[1]).marker for name in named}
    unnamed = [name for name in panel if not any(same_variable(name, split_logarithm(given)[1]) for given in named)]
    outside_catalogue = [name for name, marker in markers.items() if marker is None]
    # BioAge's layout has lncrp and lncreat beside the columns that they are made from.
    unknown = [name for name in outside_catalogue if not name.startswith("ln")]
    unknown = [name for name in unknown if not any(same_variable(name, own) for own in panel)]
    if unknown and unnamed:
        raise InputError(
            f"{clock} cannot tell which of its markers '{unknown[0]}' is. Say so with "
            f'--rename "{unknown[0]}=MARKER", for one of {", ".join(unnamed)}; or leave it out of the markers.'
        )
