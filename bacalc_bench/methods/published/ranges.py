"""Holding the data against what a published clock expects: its units, and the values that it was fitted on."""

import math
from collections.abc import Sequence

import numpy as np

from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.markers import MarkerColumn
from bacalc_bench.data.sample import Sample
from bacalc_bench.data.screening import Screening
from bacalc_bench.methods.published.clock import Clock, ClockTerm
from bacalc_bench.methods.scales import Measured, TrainingScales
from bacalc_bench.support.arrays import Mask
from bacalc_bench.support.errors import InputError

# A value is far outside those that a clock was fitted on if it lies this many times beyond them.
FAR = 1.5


def refuse_unknown_units(clock_name: str, columns: Sequence[MarkerColumn]) -> None:
    """Refuse an undeclared unit of a marker, such as CRP, whose values cannot show it."""
    for column in columns:
        marker = column.marker
        has_values = not math.isnan(column.extent.median)
        if column.unit is None and has_values and marker and marker.typical is None:
            units = list(reversed(marker.conversions))
            options = " or ".join(f"--unit {marker.name}={unit}" for unit in units)
            raise InputError(
                f"{clock_name} needs the unit of '{column.source.header}', because no range can tell "
                f"{' from '.join(units)}. Give it in the header, or with {options}."
            )


def refuse_doubtful_units(clock: Clock, sample: Sample, screening: Screening) -> None:
    """Refuse a marker whose values another unit explains far better. `sample.units` are the declared ones."""
    expected = np.array([_expected(name, term, sample.units[name]) for name, term in clock.markers.items()])
    units = {name: term.unit for name, term in clock.markers.items()}
    TrainingScales(units, limits=expected[:, [0, 2]], medians=expected[:, 1]).check_units(sample, screening)


def _expected(name: str, term: ClockTerm, declared_unit: str | None) -> Measured:
    """The values that the clock was fitted on or, where its file does not give them, the catalogue's typical one."""
    if term.fitted:
        return Measured(*term.fitted)
    marker = parse_header(name).marker
    if marker is None or marker.typical is None or term.unit is None:
        return Measured(math.nan, math.nan, math.nan)
    typical = marker.convert_one(marker.typical, marker.unit, term.unit)
    if declared_unit is None:
        return Measured(typical, typical, typical)
    # With nothing to say that a value is rare, a declared unit is believed for any that is possible.
    lowest, highest = marker.plausible_in(term.unit)
    return Measured(lowest, typical, highest)


def far_outside(clock: Clock, sample: Sample) -> Mask:
    """For each person and marker, whether the value lies far beyond those that the clock was fitted on."""
    is_far = np.zeros(sample.x.shape, bool, order="F")
    for position, term in enumerate(clock.markers.values()):
        if term.fitted is None:
            continue
        lowest, median, highest = term.fitted
        values = sample.x[:, position]
        is_far[:, position] = values > max(highest * FAR, highest / FAR)
        # A lowest value that half of the people share is an assay's limit, below which most of them really were.
        if lowest < median:
            is_far[:, position] |= values < min(lowest / FAR, lowest * FAR)
    return is_far
