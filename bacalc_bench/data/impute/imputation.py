"""Filling in missing markers: fitted on the training rows of each group, then frozen."""

from collections.abc import Callable
from dataclasses import Field, dataclass, replace
from typing import Any, ClassVar, Protocol

import numpy as np

from bacalc_bench.data.impute.chained import ChainedEquations
from bacalc_bench.data.impute.low_rank import LowRank
from bacalc_bench.data.impute.neighbours import NearestNeighbours, ScikitNeighbours
from bacalc_bench.data.sample import EVERYONE, MIN_GROUP, Sample
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError


class Filler(Protocol):
    """What an imputer has learnt from its training rows. It is a dataclass, so that its fields can be saved."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def fill(self, x: Floats) -> Floats:
        """Give a copy of `x`, people by markers, with every NaN replaced."""


def median(values: Floats) -> float:
    """Give the median of the known values. It takes one partition, where np.nanmedian makes several passes."""
    count = len(values) - np.count_nonzero(np.isnan(values))
    if count == 0:
        return np.nan
    middle = count // 2
    # np.fmin turns NaN into infinity, which sorts last.
    partitioned = np.partition(np.fmin(values, np.inf), middle)
    upper = partitioned[middle]
    if count % 2 == 1:
        return float(upper)
    lower = partitioned[:middle].max()
    return float((lower + upper) / 2)


@dataclass(frozen=True)
class Constants:
    """One value for each marker, which fills all of its gaps."""

    values: Floats

    @classmethod
    def medians(cls, x: Floats) -> "Constants":
        return cls(np.array([median(column) for column in x.T]))

    @classmethod
    def means(cls, x: Floats) -> "Constants":
        return cls(np.nanmean(x, axis=0))

    def fill(self, x: Floats) -> Floats:
        return self.fill_where(x, np.isnan(x))

    def fill_where(self, x: Floats, absent: Mask) -> Floats:
        filled = np.array(x, order="F")
        for column, gaps, value in zip(filled.T, absent.T, self.values, strict=True):
            column[np.flatnonzero(gaps)] = value
        return filled


# Each choice of --impute, and the function that fits it to training rows.
IMPUTERS: dict[str, Callable[[Floats], Filler]] = {
    "median": Constants.medians,
    "mean": Constants.means,
    "knn": NearestNeighbours.fit,
    "knn-sklearn": ScikitNeighbours.fit,
    "mice": ChainedEquations.fit,
    "lowrank": LowRank.fit,
}


def lacks_too_many(sample: Sample, max_missing: float) -> Mask:
    """Mark the people who lack more than the share `max_missing` of the markers."""
    # The margin keeps rounding from leaving out someone who is exactly at the limit.
    return sample.gaps > max_missing * len(sample.names) + 1e-9


def refuse_empty_markers(sample: Sample, group: str = EVERYONE) -> None:
    """Refuse training rows in which some marker has no value at all."""
    if sample.complete:
        return
    # np.fmax passes over NaN, so the largest value is NaN only where there is no other.
    largest = np.fmax.reduce(sample.x, axis=0, initial=np.nan)
    empty = [name for name, value in zip(sample.names, largest, strict=True) if np.isnan(value)]
    if empty:
        where = "the training rows" if group == EVERYONE else f"the training rows of group {group}"
        raise InputError(f"Nobody in {where} has a value for {', '.join(empty)}. Take it out of the markers.")


@dataclass(frozen=True)
class Imputation:
    """One filler for each group. `fillers` is None where nothing is imputed and nobody is left out."""

    fillers: dict[str, Filler] | None
    max_missing: float

    @classmethod
    def fit(cls, sample: Sample, kind: str, max_missing: float) -> "Imputation":
        """Fit the imputer `kind` in each group. A group with too few usable people gets no filler."""
        _check_options(kind, max_missing)
        if kind == "none":
            return cls(None, max_missing)
        refuse_empty_markers(sample)
        usable = _usable_for_training(sample, max_missing)
        fewest = 1 if sample.groups is None else MIN_GROUP
        fillers = {}
        for group, members in sample.group_masks().items():
            training = sample.take(members & usable)
            if len(training) >= fewest:
                refuse_empty_markers(training, group)
                fillers[group] = IMPUTERS[kind](training.x)
        return cls(fillers, max_missing)

    def apply(self, sample: Sample) -> Sample:
        """Fill the sample's gaps, and mark as left out the people who lack too many markers."""
        if self.fillers is None or sample.complete:
            return sample
        left_out = _left_out(sample, self.max_missing)
        if sample.groups is None:
            filler = self.fillers[EVERYONE]
            if isinstance(filler, Constants):
                # Filling those who are left out too is quicker than picking out the others.
                filled = filler.fill_where(sample.x, sample.absent)
                return replace(sample, x=filled, left_out=left_out, imputed=sample.absent, known_complete=True)

        x = np.array(sample.x, order="F")
        needs_filling = ~left_out & (sample.gaps > 0)
        for group, members in sample.group_masks().items():
            rows = np.flatnonzero(members & needs_filling)
            if group in self.fillers and len(rows) > 0:
                # The values are stored marker by marker, so rows are copied fastest through the transpose.
                incomplete = sample.x.T.take(rows, axis=1).T
                x.T[:, rows] = self.fillers[group].fill(incomplete).T
        return replace(sample, x=x, left_out=left_out, imputed=sample.absent & ~np.isnan(x))


def _check_options(kind: str, max_missing: float) -> None:
    if kind != "none" and kind not in IMPUTERS:
        raise InputError(f"impute must be one of {', '.join(IMPUTERS)} or none, not '{kind}'.")
    if not 0 <= max_missing <= 1:
        raise InputError(f"max_missing is a share of the markers, from 0 to 1, not {max_missing}.")


def _left_out(sample: Sample, max_missing: float) -> Mask:
    """Mark who lacks too many markers, without counting anybody's gaps where any number is allowed."""
    if max_missing < 1:
        return lacks_too_many(sample, max_missing)
    return np.zeros(len(sample), bool)


def _usable_for_training(sample: Sample, max_missing: float) -> Mask:
    """Mark the people with an age and enough markers, and refuse a sample that has none."""
    usable = ~np.isnan(sample.age) & ~_left_out(sample, max_missing)
    if not usable.any():
        raise InputError(
            f"Nobody has an age and lacks at most {max_missing:.0%} of the markers. "
            "Choose fewer markers, or raise --max-missing."
        )
    return usable
