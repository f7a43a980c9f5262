"""A published clock as data. The fields of these classes are the keys of a clock's TOML file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.methods.steps import Kind

VERSION = 1


@dataclass(frozen=True, kw_only=True)
class ClockTerm:
    """coefficient × (transform(value) − mean) / sd, where the value is first held within `floor` and `cap`.

    `fitted` has the lowest, the median and the highest value among the people whom the clock was fitted on.
    An `optional` marker is held at its mean for whoever lacks it.
    """

    coefficient: float
    unit: str | None = None
    transform: Literal["none", "log", "log1p", "log10"] = "none"
    mean: float | None = None
    sd: float = 1.0
    floor: float = -math.inf
    cap: float = math.inf
    fitted: tuple[float, float, float] | None = None
    optional: bool = False

    @property
    def value_at_mean(self) -> float | None:
        """The measurement at which the term is 0, or None if the term has no mean."""
        if self.mean is None or self.transform == "none":
            return self.mean
        if self.transform == "log1p":
            return math.expm1(self.mean)
        return 10**self.mean if self.transform == "log10" else math.exp(self.mean)

    def in_formula(self, marker: str, multiplier: float) -> Term:
        """The term as a formula has it. The formula's constant must allow for its mean."""
        coefficient = multiplier * self.coefficient / self.sd
        centre = self.mean or 0.0
        if self.transform == "log10":
            coefficient /= math.log(10)
            centre *= math.log(10)
        return Term(
            marker,
            coefficient,
            transform="none" if self.transform == "none" else "log",
            shift=1.0 if self.transform == "log1p" else 0.0,
            low=self.floor,
            high=self.cap,
            centre=centre,
        )


@dataclass(frozen=True, kw_only=True)
class Risk:
    """PhenoAge's way from a log hazard xb to years: offset + (ln(scale × growth) + xb) / divisor."""

    growth: float
    scale: float
    divisor: float
    offset: float


@dataclass(frozen=True, kw_only=True)
class Population:
    """People whom a clock was fitted on: a study's, within some years and ages; or `only` so many of those."""

    study: Literal["NHANES III", "NHANES", "UK Biobank"]
    years: tuple[float, float] | None = None
    ages: tuple[float, float] | None = None
    only: int | None = None


@dataclass(frozen=True, kw_only=True)
class Clock:
    """The score is intercept + multiplier × the sum of the terms, taken through `risk` if any, plus age if `add_age`.

    `title` is how a manuscript names the clock, and `reference` the work that it cites.
    """

    version: int
    terms: Mapping[str, ClockTerm]
    name: str = ""
    title: str = ""
    reference: str = ""
    kind: Kind = "age"
    intercept: float = 0.0
    multiplier: float = 1.0
    add_age: bool = False
    risk: Risk | None = None
    fitted_on: tuple[Population, ...] = ()

    @cached_property
    def markers(self) -> dict[str, ClockTerm]:
        """The terms other than that of age."""
        return {name: term for name, term in self.terms.items() if name != AGE}

    @cached_property
    def formula(self) -> Formula:
        """The score as one constant, a term for age, and one for each marker."""
        means = sum(term.coefficient * term.mean / term.sd for term in self.terms.values() if term.mean is not None)
        constant = self.intercept - self.multiplier * means
        multiplier = self.multiplier
        if self.risk is not None:
            constant = self.risk.offset + (constant + math.log(self.risk.scale * self.risk.growth)) / self.risk.divisor
            multiplier /= self.risk.divisor
        age = self.terms.get(AGE, ClockTerm(coefficient=0.0)).in_formula(AGE, multiplier)
        if self.add_age:
            age = replace(age, coefficient=age.coefficient + 1)
        markers = [term.in_formula(name, multiplier) for name, term in self.markers.items()]
        return Formula(constant, (age, *markers))
