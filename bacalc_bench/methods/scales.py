"""The units and ranges that a model was trained on, and the refusal of data that evidently differ."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bacalc_bench.data.catalogue import Marker, catalogue, parse_header
from bacalc_bench.data.markers import LOGARITHMS, Units, split_logarithm
from bacalc_bench.data.sample import Sample
from bacalc_bench.data.screening import Screening
from bacalc_bench.data.suspect_values import ALIKE
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

ROWS_FOR_A_MEDIAN = 5
ROWS_TO_JUDGE_A_COHORT = 20


class Measured(NamedTuple):
    """A marker's smallest, middle and largest value, before any logarithm."""

    lowest: float
    median: float
    highest: float


@dataclass(frozen=True)
class TrainingScales:
    """Each marker's unit, declared or evident, its smallest and largest training value and its median; the groups."""

    units: Units
    limits: Floats
    medians: Floats
    groups: tuple[str, ...] = ()

    @classmethod
    def of(cls, sample: Sample) -> "TrainingScales":
        units = dict(sample.units)
        for name, median in zip(sample.names, sample.medians, strict=True):
            marker = _catalogued(name) if sample.uses_catalogue else None
            if units[name] is None and marker:
                units[name] = marker.evident_unit(_before_logarithm(name, median))
        return cls(units, sample.limits, sample.medians, sample.groups.labels if sample.groups else ())

    def check(self, sample: Sample, screening: Screening) -> None:
        """Refuse a marker whose unit is not the model's, or whose values mostly lie where the model has seen none."""
        self.check_units(sample, screening)
        for name, values, median, (low, high) in zip(
            sample.names, sample.x.T, sample.medians, self.limits, strict=True
        ):
            if (median < low or median > high) and not screening.vouches_for(name):
                _check_range(name, values, median, low, high)

    def check_units(self, sample: Sample, screening: Screening) -> None:
        """Refuse a marker whose unit cannot be matched with the model's, or is evidently another."""
        for position, name in enumerate(sample.names):
            marker = _catalogued(name)
            low, high = self.limits[position]
            # A fit from BioAge may tell nothing of its training data.
            if marker is None or math.isnan(low):
                continue
            self._check_declared_unit(name, marker, sample.units[name])
            median = _before_logarithm(name, sample.medians[position])
            if not (math.isnan(median) or screening.vouches_for(name)):
                trained = Measured(*(_before_logarithm(name, value) for value in (low, self.medians[position], high)))
                _check_unit(
                    Given(name, sample.x[:, position], median, sample.units[name]), marker, self.units[name], trained
                )

    def _check_declared_unit(self, name: str, marker: Marker, declared: str | None) -> None:
        if declared and self.units[name] is None and len(marker.conversions) > 1:
            raise InputError(
                f"'{name}' is in {declared}, but its unit in the training data was never declared. "
                f"Train again with that unit in the header or in --unit {marker.name}=UNIT."
            )


class Given(NamedTuple):
    """A marker of the people to score. `median` is in the model's unit, if the data's own is as `declared`."""

    name: str
    values: Floats
    median: float
    declared: str | None

    def has_at_least(self, rows: int) -> bool:
        return bool(np.count_nonzero(~np.isnan(self.values)) >= rows)


def _catalogued(name: str) -> Marker | None:
    _, base = split_logarithm(name)
    return parse_header(base).marker


def _before_logarithm(name: str, value: float) -> float:
    logarithm, _ = split_logarithm(name)
    return float(LOGARITHMS[logarithm].undo(np.array(value))) if logarithm else float(value)


def _times_apart(first: float, second: float) -> float:
    return max(first / second, second / first) if first > 0 and second > 0 else math.inf


def _check_unit(given: Given, marker: Marker, unit: str | None, trained: Measured) -> None:
    if marker.typical is None and given.declared:
        return  # Illness and assays move CRP further than its units lie apart.
    if math.isnan(trained.median) and marker.typical and unit and unit in marker.conversions:
        trained = trained._replace(median=marker.convert_one(marker.typical, marker.unit, unit))
    is_alike = _times_apart(given.median, trained.median) < ALIKE
    if not is_alike and _is_in_doubt(given, trained):
        # If the model's own unit is unknown, it may be any of the marker's.
        for own_unit in [unit] if unit else marker.conversions:
            _refuse_better_unit(given, marker, own_unit, trained, knows_own_unit=unit is not None)
        _refuse_namesake(given, marker)
    is_left_open = marker.typical is None and unit is not None and given.declared is None
    if is_left_open and not (is_alike and given.has_at_least(ROWS_TO_JUDGE_A_COHORT)):
        raise InputError(
            f"The model has '{given.name}' in {unit}, and these values cannot tell whether they are in "
            f"{' or '.join(marker.conversions)}. Give their unit in the header, or with --unit {marker.name}=UNIT."
        )


def _is_in_doubt(given: Given, trained: Measured) -> bool:
    """A declared unit takes more to overrule than none, and one person's value more than a cohort's median."""
    is_cohort = given.has_at_least(ROWS_FOR_A_MEDIAN)
    if given.declared is None and is_cohort:
        return True
    margin = ALIKE if given.declared and not is_cohort else 1
    return not trained.lowest / margin <= given.median <= trained.highest * margin


def _refuse_better_unit(given: Given, marker: Marker, unit: str, trained: Measured, knows_own_unit: bool) -> None:
    if unit not in marker.conversions:
        return
    claimed = given.declared or unit
    as_typed = marker.convert_one(given.median, unit, claimed)
    apart = {
        other: _times_apart(marker.convert_one(as_typed, other, unit), trained.median) for other in marker.conversions
    }
    best = min(apart, key=lambda other: apart[other])
    # Far better means a third of the distance, on the log scale.
    if math.isinf(apart[best]) or not apart[best] ** 3 < apart[claimed]:
        return
    if knows_own_unit:
        advice = f"It is likely in {best}; if so, say so in its header or with --unit {marker.name}={best}."
    else:
        advice = f"They are likely in {unit} and it in {best}. Train again, with the unit in both headers."
    raise InputError(
        f"'{given.name}' has a median of {as_typed:.4g}, where the model's training data have "
        f"{marker.convert_one(trained.median, unit, claimed):.4g}{f' {claimed}' if knows_own_unit else ''}. {advice} "
        f'If the values are real, add --real "{given.name}".'
    )


def _refuse_namesake(given: Given, marker: Marker) -> None:
    """A bare `Lymphocytes` may be a count, and a bare `RDW` may be its SD."""
    if marker.namesake is None or given.declared is not None or marker.evident_unit(given.median):
        return
    namesake = catalogue()[marker.namesake]
    unit = namesake.evident_unit(given.median)
    if unit:
        raise InputError(
            f"'{given.name}' has a median of {given.median:.4g}, which suits {namesake.name} in {unit} better. "
            f'If it is that, say so with --rename "HEADER={namesake.name}"; '
            f"if not, add --unit {marker.name}={marker.unit}."
        )


def _check_range(name: str, values: Floats, median: float, low: float, high: float) -> None:
    outside = np.count_nonzero((values < low) | (values > high))
    known = np.count_nonzero(~np.isnan(values))
    if known >= ROWS_TO_JUDGE_A_COHORT and outside > 0.75 * known:
        raise InputError(
            f"'{name}' has a median of {median:.4g}, and most of its values lie outside the training range of "
            f"{low:.4g} to {high:.4g}. It is likely in another unit: declare it with --unit, or convert it. "
            f'If the values are real, add --real "{name}".'
        )
