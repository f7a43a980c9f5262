"""Values that could be real, but look like a code, another unit or a slip. Only the user can tell."""

import math
from itertools import combinations
from typing import NoReturn

import numpy as np
import pandas as pd

from bacalc_bench.data.catalogue import Marker, catalogue
from bacalc_bench.data.markers import MarkerColumn
from bacalc_bench.data.variable import describe_row
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

# Up to this many wrong cells, or this share of a column, are slips.
MOST_SLIPS = 3
LARGEST_SHARE_OF_SLIPS = 0.01
# Squares of larger numbers overflow.
LARGEST_NUMBER = 1e100

LOW_CODES = (-9, -99, -999, -9999)
HIGH_CODES = (999, 9999, 99999)
DISTANT_CODES = (-99, -999, -9999, -99999, *HIGH_CODES)
# These are often real values too, so one of them alone says nothing.
WHOLE_CODES = (77, 88, 97, 98, 99, 777, 888, 997, 998, 7777, 8888, 9997, 9998, 77777, 88888, 888888, 999999)
DECIMAL_CODES = (8.88, 9.99, 88.8, 99.9, 99.99, 888.8, 999.9, 999.99, 9999.9)
CODES_IF_REPEATED = WHOLE_CODES + DECIMAL_CODES
# Surveys number their kinds of non-answer downwards, as UK Biobank does with -1 and -3.
NEGATIVE_CODES = (*range(-9, 0), -77, -88, -97, -98, -888, *LOW_CODES)
# A score may be negative or small, so only these codes can be told from its values, and only by standing apart.
LARGE_CODES = (*LOW_CODES, *HIGH_CODES, *WHOLE_CODES, -77, -88, -97, -98, -888, -99999, 99.9, 999.9, 9999.9)
# With no more values than this, a column may be a scale or a set of classes.
MOST_STEPS_OF_A_SCALE = 10

ROWS_TO_JUDGE_A_LONE_VALUE = 200
ROWS_TO_KNOW_A_SPREAD = 20
# On the log scale, in distances from the median to a quartile, each of which is two thirds of an SD.
ORDINARY_SPREADS = 3
SPREADS_THAT_PART_MANY = 8
SPREADS_THAT_PART_A_FEW = 18
ROWS_TO_SEE_A_CLUSTER = 50
NARROWEST_SPREAD = 0.05
# Cohorts that differ in age or health can have medians this many times apart.
ALIKE = 2.0


def is_more_than_slips(count: int, known: int) -> bool:
    return count > max(MOST_SLIPS, LARGEST_SHARE_OF_SLIPS * known)


def refuse_rows(column: MarkerColumn, rows: Mask, complaint: str, advice: str) -> NoReturn:
    """Raise for several cells. `complaint` goes on from "5 values"."""
    positions = np.flatnonzero(rows)
    first, last = (
        f"{describe_row(column.source.cells.index, position)} ({column.measured[position]:g})"
        for position in positions[[0, -1]]
    )
    header = column.source.header
    raise InputError(
        f"{len(positions):,} values of '{header}' {complaint}, from {first} to {last}. {advice} "
        f'If they are real, add --real "{header}".'
    )


def _refuse_cell(column: MarkerColumn, value: float, complaint: str) -> None:
    header = column.source.header
    advice = f'If it stands for missing, add --missing "{header}={value:.15g}"; if it is real, add --real "{header}".'
    column.source.refuse(column.measured == value, f"{complaint} {advice}")


def refuse_unusable(column: MarkerColumn) -> None:
    """Infinity is no measurement, and nor is a number near it."""
    if column.extent.lowest < -LARGEST_NUMBER or column.extent.highest > LARGEST_NUMBER:
        column.source.refuse(np.isinf(column.measured), "is not a finite number.")
        column.source.refuse(np.abs(column.measured) > LARGEST_NUMBER, "is too large to be a measurement.")


def refuse_codes(column: MarkerColumn) -> None:
    """A number such as -999 or 888 is a code if it stands far from every other value, or if values pile up on it."""
    values = column.measured
    lowest = column.extent.lowest
    highest = column.extent.highest
    complaint = "looks like a code for missing."
    if lowest in LOW_CODES and not ((values < 0) & (values != lowest)).any():
        _refuse_cell(column, lowest, complaint)
    if lowest in NEGATIVE_CODES and _is_positive_but_for_codes(values):
        _refuse_cell(column, lowest, complaint)
    if lowest == 0 and _zeros_stand_apart(column):
        _refuse_cell(column, 0, complaint)
    if highest in HIGH_CODES + CODES_IF_REPEATED and lowest < highest:
        others = values[values < highest]
        stands_apart = highest in HIGH_CODES and others.max() <= highest / 4
        in_upper_half = int(np.count_nonzero(others > highest / 2))
        piles_up = np.count_nonzero(values == highest) > max(MOST_SLIPS, in_upper_half)
        if stands_apart or piles_up:
            _refuse_cell(column, highest, complaint)


def refuse_distant_codes(column: MarkerColumn) -> None:
    """Among thousands of markers, some end on a round number by chance. So a code must lie far beyond all others."""
    values = column.measured
    for code in (column.extent.lowest, column.extent.highest):
        if code not in DISTANT_CODES:
            continue
        is_code = values == code
        stands_apart = not (values[~is_code] / code > 1 / 4).any()
        # A skewed count can have one such value by right.
        could_be_real = code > 0 and np.count_nonzero(is_code) == 1
        if stands_apart and not could_be_real:
            advice = f'If it is one, add --missing {code:g}; if it is real, add --real "{column.source.header}".'
            column.source.refuse(is_code, f"looks like a code for missing. {advice}")


def refuse_codes_among_scores(column: MarkerColumn, zero_is_ordinary: bool) -> None:
    """Scores have no known range, and may lie on both sides of 0. So a code is one that lies far beyond all others."""
    refuse_codes(column)
    values = column.measured
    extent = column.extent
    complaint = "looks like a code for missing."
    is_code = np.isin(values, LARGE_CODES)
    others = values[~is_code & ~np.isnan(values)]
    if is_code.any() and len(others):
        margin = (others.max() - others.min()) / 2
        stands_apart = is_code & ((values < others.min() - margin) | (values > others.max() + margin))
        if stands_apart.any():
            _refuse_cell(column, values[stands_apart][0], complaint)
    if extent.lowest == 0 and extent.median > 0 and not zero_is_ordinary:
        runs_down_to_zero = ((values > 0) & (values <= extent.median / 10)).any()
        if not runs_down_to_zero:
            _refuse_cell(column, 0, complaint)


def _zeros_stand_apart(column: MarkerColumn) -> bool:
    """Where 0 is real, values run down to it in their usual steps; or it means "below the limit", as for CRP."""
    if column.marker is None or column.marker.smallest_positive is not None:
        return False
    values = column.measured
    if ((values > 0) & (values <= column.extent.median / 4)).any():
        return False
    steps = np.unique(values[values > 0])
    is_many = is_more_than_slips(int(np.count_nonzero(values == 0)), int(np.count_nonzero(values >= 0)))
    return bool(is_many and len(steps) > MOST_STEPS_OF_A_SCALE and steps[0] > 4 * np.median(np.diff(steps)))


def _is_positive_but_for_codes(values: Floats) -> bool:
    """A measurement that can really be negative also has zeros or negative fractions."""
    only_codes = np.isin(values[values <= 0], NEGATIVE_CODES).all()
    return bool(only_codes and len(np.unique(values[values > 0])) > MOST_STEPS_OF_A_SCALE)


def refuse_lone_value(column: MarkerColumn) -> None:
    """For a marker without a range: one value must not carry most of the variance, unless skew explains that."""
    extent = column.extent
    if len(column.measured) < ROWS_TO_JUDGE_A_LONE_VALUE:
        return
    # Half of the values lie outside the quartiles, which bounds the variance without a pass over the column.
    least_variance = (extent.upper_quartile - extent.lower_quartile) ** 2 / 8
    if extent.complete and (extent.highest - extent.lowest) ** 2 < least_variance * len(column.measured):
        return
    known = column.measured[~np.isnan(column.measured)]
    if len(known) < ROWS_TO_JUDGE_A_LONE_VALUE:
        return
    for value in (extent.highest, extent.lowest):
        skew_explains_it = extent.lowest > 0 and not _carries_most_variance(math.log(value), np.log(known))
        if not skew_explains_it and _carries_most_variance(value, known):
            _refuse_cell(column, value, "carries most of the column's variance, and would move everyone's score.")


def _carries_most_variance(value: float, values: Floats) -> bool:
    varies = values.min() < values.max()
    return bool(varies and (value - values.mean()) ** 2 > values.var() * len(values) / 2)


def refuse_mixed_units(column: MarkerColumn, marker: Marker, unit: str | None) -> None:
    """Refuse possible values that stand apart from the rest just where ordinary values in another unit would."""
    extent = column.extent
    if unit is None or unit not in marker.conversions or not extent.lower_quartile > 0:
        return
    # Values in another unit stretch only one side of the column, so the narrower side gives the spread.
    narrower_side = min(extent.median / extent.lower_quartile, extent.upper_quartile / extent.median)
    spread = max(math.log(narrower_side), NARROWEST_SPREAD)
    reach = math.exp(ORDINARY_SPREADS * spread)
    centres = {other_unit: marker.convert_one(extent.median, unit, other_unit) for other_unit in marker.conversions}
    if marker.namesake:
        namesake = catalogue()[marker.namesake]
        centres[f"{namesake.unit}, as {namesake.name}"] = namesake.typical or 0
    for other_unit, centre in centres.items():
        if centre <= 0 or centre * reach < extent.lowest or centre / reach > extent.highest:
            continue
        if abs(math.log(centre / extent.median)) > SPREADS_THAT_PART_MANY * spread:
            _refuse_cluster(column, centre, reach, other_unit)


def _refuse_cluster(column: MarkerColumn, centre: float, reach: float, other_unit: str) -> None:
    """Illness thins out as it goes from the usual values. Another unit leaves a valley, and then a second hill."""
    values = column.measured
    median = column.extent.median
    on_hill = (values >= centre / reach) & (values <= centre * reach)
    count = int(np.count_nonzero(on_hill))
    known = len(values) if column.extent.complete else int(np.count_nonzero(~np.isnan(values)))
    if not count or known < ROWS_TO_SEE_A_CLUSTER:
        return
    if centre > median:
        in_valley = np.count_nonzero((values < centre / reach) & (values > centre / reach / 2))
    else:
        in_valley = np.count_nonzero((values > centre * reach) & (values < centre * reach * 2))
    complaint = f"apart from the rest, and would be ordinary in {other_unit}"
    if is_more_than_slips(count, known) and in_valley < count / 2:
        halfway = math.sqrt(centre * median)
        rows = values > halfway if centre > median else values < halfway
        refuse_rows(column, rows, f"stand {complaint}", "Convert them, or give them a file and a header of their own.")
    # One person's lymphocytes can really be as low as a count, so only another unit makes a few values suspect.
    is_unit = column.marker is not None and other_unit in column.marker.conversions
    # A few values stretch neither side, so the wider one counts. That spares jaundice, where bilirubin is skewed.
    wider_side = max(median / column.extent.lower_quartile, column.extent.upper_quartile / median)
    least_distance = SPREADS_THAT_PART_A_FEW * max(math.log(wider_side), NARROWEST_SPREAD)
    if is_unit and not in_valley and abs(math.log(centre / median)) > least_distance:
        _refuse_cell(column, values[on_hill][0], f"stands {complaint}. If that is its unit, convert it.")


def refuse_files_in_other_units(column: MarkerColumn, marker: Marker) -> None:
    """BUN's and CRP's units overlap too much to show within a column, but the medians of stacked files show them."""
    index = column.source.cells.index
    if column.unit or not isinstance(index, pd.MultiIndex) or index.names[0] != "file" or len(index.levels[0]) < 2:
        return
    by_file = pd.Series(column.measured, index=index).groupby(level="file", observed=True)
    medians = by_file.median()[by_file.count() >= ROWS_TO_KNOW_A_SPREAD]
    if not 0 < ALIKE * medians.min() < medians.max():
        return
    distance = math.log(medians.max() / medians.min())
    for pair, factor in _factors_between_units(marker).items():
        if abs(distance - abs(math.log(factor))) < distance / 3:
            header = column.source.header
            raise InputError(
                f"'{header}' has a median of {medians.min():.4g} in {medians.idxmin()} and of {medians.max():.4g} in "
                f"{medians.idxmax()}, which are as far apart as {pair}. Give each file's unit in its header. "
                f'If the values are real, add --real "{header}".'
            )


def _factors_between_units(marker: Marker) -> dict[str, float]:
    """The factor between each pair of the marker's units, and to the marker that often goes by the same name."""
    factors = {}
    for (one, first), (other, second) in combinations(marker.conversions.items(), 2):
        factors[f"{one} and {other}"] = first.factor / second.factor
    if marker.namesake and marker.typical:
        namesake = catalogue()[marker.namesake]
        if namesake.typical:
            factors[f"{marker.name} and {namesake.name}"] = marker.typical / namesake.typical
    return factors
