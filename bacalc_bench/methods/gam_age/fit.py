"""A fitted gam-age: for each marker, a table of years that anybody can read off."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from bacalc_bench.data.sample import Sample
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.broken_lines import Places


@dataclass(frozen=True)
class Curve:
    """What one marker adds to the score, at each of its `knots`. Between two knots the curve is a straight line.

    Attributes
    ----------
    years, with_age
        The years added at the central age, and their change for each year of age beyond it. Each has a row for each
        of the fit's `sexes`, and a last one for either sex.
    errors
        The standard errors of that last row of `years`.
    degrees_of_freedom
        How many coefficients the marker's effect is worth after the penalty.
    """

    knots: Floats
    years: Floats
    with_age: Floats
    errors: Floats
    degrees_of_freedom: float


@dataclass(frozen=True)
class GAMAgeFit:
    """The markers' curves.

    `per_year` is the rise in mean log hazard with a year of age, for each row of a curve. Unless the curves are
    `straight`, they are flat beyond their outer knots, and do not change with age beyond `age_range`.
    """

    curves: list[Curve]
    sexes: tuple[str, ...]
    per_year: Floats
    central_age: float
    age_range: Floats
    straight: bool
    notes: tuple[str, ...] = ()

    def beyond_central_age(self, age: Floats) -> Floats:
        """The years by which the curves of people of these ages have moved from those at the central age."""
        if not self.straight:
            age = np.clip(age, *self.age_range)
        return age - self.central_age

    def years_by_marker(self, sample: Sample) -> Iterator[Floats]:
        """For one marker after another, the years that it adds to each person."""
        beyond_central_age = self.beyond_central_age(sample.age)
        row = np.full(len(sample), len(self.sexes))
        if sample.sex is not None and self.sexes:
            codes = sample.sex.sex_codes_among(self.sexes)
            row = np.where(codes < 0, row, codes)
        for curve, values in zip(self.curves, sample.x.T, strict=True):
            held = values if self.straight else np.clip(values, curve.knots[0], curve.knots[-1])
            places = Places.of(held, curve.knots)
            # With the rows of the tables laid end to end, one look-up serves every sex.
            in_own_row = Places(places.knot + row * len(curve.knots), places.share)
            yield in_own_row.read(curve.years.ravel()) + beyond_central_age * in_own_row.read(curve.with_age.ravel())

    def log_hazard_ratios(self) -> Floats:
        """Of a fit with straight lines: the Cox model's coefficient for each marker, and lastly for age."""
        years_per_unit = [(np.diff(curve.years[-1]) / np.diff(curve.knots)).item() for curve in self.curves]
        years_per_year = 1 + sum(curve.with_age[-1, 0] for curve in self.curves)
        return np.array([*years_per_unit, years_per_year]) * self.per_year[-1]

    def stored(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def restored(cls, stored: dict[str, Any]) -> "GAMAgeFit":
        curves = [
            Curve(
                knots=np.array(curve["knots"], dtype=float),
                years=np.array(curve["years"], dtype=float),
                with_age=np.array(curve["with_age"], dtype=float),
                errors=np.array(curve["errors"], dtype=float),
                degrees_of_freedom=curve["degrees_of_freedom"],
            )
            for curve in stored["curves"]
        ]
        return cls(
            curves=curves,
            sexes=tuple(stored["sexes"]),
            per_year=np.array(stored["per_year"], dtype=float),
            central_age=stored["central_age"],
            age_range=np.array(stored["age_range"], dtype=float),
            straight=stored["straight"],
            notes=tuple(stored["notes"]),
        )
