"""The arrays that a method works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bacalc_bench.data.cohort import Cohort
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.markers import Units
from bacalc_bench.data.screening import Screening
from bacalc_bench.support.arrays import Floats, Integers, Mask, fingerprint

EVERYONE = "All"
MIN_GROUP = 10
ONE_FOR_EACH_PERSON = ("age", "groups", "weights", "months", "event", "sex", "persons", "ids", "left_out")
ONE_FOR_EACH_CELL = ("x", "imputed", "screened")


@dataclass(frozen=True)
class Sample:
    """People by markers: what a method is given to fit and to score.

    Attributes
    ----------
    names : tuple of str
        The markers.
    x : ndarray
        One row for each person and one column for each marker, with NaN for a missing value.
    age : ndarray
        Age in years.
    units : dict
        The unit that each marker came in, or None.
    limits, medians : ndarray
        Each marker's smallest and largest value when it was read, and roughly its median.
    groups, sex : Groups or None
        The groups that are fitted one by one; and sex, for a method that asks for it.
    weights : ndarray or None
        Sampling weights, for a method that uses them.
    months, event : ndarray or None
        Follow-up, for a method that is trained on it.
    persons : ndarray or None
        Each row's person as a number, where folds or resamples need it and some person has several rows.
    ids : ndarray or None
        Each row's ID as text, where a method that scores out of fold must know its training people again.
    left_out : ndarray of bool or None
        The people who lack too many markers to be imputed.
    imputed : ndarray of bool or None
        For each person and marker, whether it was missing before imputation. None if nothing was imputed.
    screened : ndarray of bool or None
        For each person and marker, whether its value was impossible and is missing. None if none was.
    changes : tuple of DataFrame
        Those cells, each with its file, row and value.
    derivations : tuple of str
        A sentence on each marker that was computed from others, and on the columns that a block goes without.
    reference : Sample or None
        HD's reference group, if it is other people.
    known_complete : bool
        Spares the search for NaN where there is known to be none.
    headers : dict
        The column that each marker was read from.
    uses_catalogue : bool
        Whether the markers' names were looked up in the catalogue. Those of blocks are not.

    Examples
    --------
    >>> from bacalc_bench import get_method, load_cohort
    >>> sample = get_method("kdm", markers=["sbp", "bun"]).read(load_cohort("demo"), training=True)
    >>> sample.names, sample.x.shape
    (('sbp', 'bun'), (2000, 2))
    """

    names: tuple[str, ...]
    x: Floats
    age: Floats
    units: Units
    limits: Floats
    medians: Floats
    groups: Groups | None = None
    weights: Floats | None = None
    months: Floats | None = None
    event: Floats | None = None
    sex: Groups | None = None
    persons: Integers | None = None
    ids: NDArray[np.object_] | None = None
    left_out: Mask | None = None
    imputed: Mask | None = None
    screened: Mask | None = None
    changes: tuple[pd.DataFrame, ...] = ()
    derivations: tuple[str, ...] = ()
    reference: "Sample | None" = None
    known_complete: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)
    uses_catalogue: bool = True

    def __len__(self) -> int:
        return len(self.age)

    @cached_property
    def complete(self) -> bool:
        """Whether everyone has every marker."""
        return self.known_complete or not np.isnan(self.x.max(initial=0))

    @cached_property
    def gaps(self) -> Integers:
        """How many markers each person lacks."""
        if self.complete:
            return np.zeros(len(self), np.int32)
        return self.absent.sum(axis=1, dtype=np.int32)

    @cached_property
    def absent(self) -> Mask:
        """For each person and marker, whether it is missing."""
        return np.isnan(self.x)

    @cached_property
    def hash(self) -> str:
        """The SHA-256 of the markers and ages."""
        return fingerprint(self.x, self.age)

    def take(self, rows: Mask | Integers) -> "Sample":
        """Some of the people.

        Parameters
        ----------
        rows : ndarray
            A mask, or positions.

        Returns
        -------
        Sample

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> sample = get_method("kdm", markers=["sbp"]).read(load_cohort("demo"), training=True)
        >>> bool(sample.take(sample.age < 30).age.max() < 30)
        True
        """
        if rows.dtype == bool and rows.all():
            return self
        positions = np.flatnonzero(rows) if rows.dtype == bool else rows
        vectors = {name: getattr(self, name) for name in ONE_FOR_EACH_PERSON}
        taken = {name: vector.take(positions) for name, vector in vectors.items() if vector is not None}
        # Through the transpose, so that each marker's column stays contiguous.
        taken |= {name: matrix.T.take(positions, axis=1).T for name, matrix in self._matrices().items()}
        return replace(self, **taken)

    def _matrices(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ONE_FOR_EACH_CELL if getattr(self, name) is not None}

    def with_markers(self, names: Sequence[str]) -> "Sample":
        """The same people with some of the markers.

        Parameters
        ----------
        names : list of str
            The markers to keep.

        Returns
        -------
        Sample
            With a copy of their columns.

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> sample = get_method("kdm", markers=["sbp", "bun"]).read(load_cohort("demo"), training=True)
        >>> sample.with_markers(["bun"]).x.shape
        (2000, 1)
        """
        position = {name: place for place, name in enumerate(self.names)}
        columns = [position[name] for name in names]
        return replace(
            self,
            names=tuple(names),
            units={name: self.units[name] for name in names},
            limits=self.limits[columns],
            medians=self.medians[columns],
            reference=None if self.reference is None else self.reference.with_markers(names),
            known_complete=False,
            **{name: matrix.T[columns].T for name, matrix in self._matrices().items()},
        )

    def group_masks(self) -> dict[str, Mask]:
        """The members of each group that is fitted by itself.

        Returns
        -------
        dict
            A mask for each group's label. Without groups, everyone is in "All".

        Examples
        --------
        >>> from bacalc_bench import get_method, load_cohort
        >>> sample = get_method("kdm", markers=["sbp"], by="sex").read(load_cohort("demo"), training=True)
        >>> list(sample.group_masks())
        ['female', 'male']
        """
        if self.groups is None:
            return {EVERYONE: np.ones(len(self), bool)}
        return self.groups.masks()


def sample_of(cohort: Cohort, screening: Screening, wanted_units: Units | None = None) -> Sample:
    """The cohort's markers as one matrix, screened, and converted to the wanted units where their own are known."""
    columns = np.empty((len(cohort.markers), len(cohort)))
    ends_and_medians = np.empty((len(cohort.markers), 3))
    screened = None
    changes = []
    complete = True
    for position, as_read in enumerate(cohort.markers):
        unit = (wanted_units or {}).get(as_read.name)
        marker, blanked = screening.apply(as_read, unit)
        columns[position] = marker.values(unit)
        ends_and_medians[position] = marker.ends_and_median(unit)
        complete &= marker.extent.complete
        for cells in blanked:
            if screened is None:
                screened = np.zeros(columns.shape, bool).T
            screened[:, position] |= cells.rows
            changes.append(cells.record(cohort.people.provenance.cohort or ""))
    return Sample(
        names=tuple(marker.name for marker in cohort.markers),
        x=columns.T,
        age=cohort.age,
        units={marker.name: marker.unit for marker in cohort.markers},
        limits=ends_and_medians[:, :2],
        medians=ends_and_medians[:, 2],
        groups=cohort.by,
        weights=cohort.survey.weights[cohort.included] if cohort.survey else None,
        months=cohort.follow_up.months if cohort.follow_up else None,
        event=cohort.follow_up.event if cohort.follow_up else None,
        sex=cohort.sex,
        screened=screened,
        changes=tuple(changes),
        derivations=tuple(marker.derivation for marker in cohort.markers if marker.derivation),
        known_complete=complete,
        headers={marker.name: marker.source.header for marker in cohort.markers},
    )
