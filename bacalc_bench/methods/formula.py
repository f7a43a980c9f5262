"""A score as a constant plus one term for age and for each marker. Most clocks can be written so."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bacalc_bench.support.arrays import Floats

AGE = "age"
TRANSFORMS: dict[str, Callable[[Floats], Floats]] = {
    "none": np.positive,
    "log": np.log,
    "sqrt": np.sqrt,
    "square": np.square,
    "reciprocal": np.reciprocal,
}
ROUNDINGS: dict[str, Callable[[Floats], Floats]] = {
    "half to even": np.round,
    "half up": lambda values: np.floor(values + 0.5),
    "down": np.floor,
}


@dataclass(frozen=True)
class Term:
    """coefficient × transform(value + shift), where the value is first held within `low` and `high`.

    `marker` is a name of the method's panel, or "age". The value is in the unit of the method's `Sample`, and is
    first of all rounded to a multiple of `step`, if that is not 0. `centre` is the transformed value about which the
    term was published. The formula's intercept already allows for it, so it changes no score.
    """

    marker: str
    coefficient: float
    transform: str = "none"
    shift: float = 0.0
    low: float = -np.inf
    high: float = np.inf
    step: float = 0.0
    rounding: str = "half to even"
    centre: float = 0.0

    def shaped(self, values: Floats) -> Floats:
        """What the coefficient multiplies."""
        if self.step:
            values = ROUNDINGS[self.rounding](values * (1 / self.step)) * self.step
        if self.low > -np.inf or self.high < np.inf:
            values = np.clip(values, self.low, self.high)
        if self.shift:
            values = values + self.shift
        with np.errstate(divide="ignore", invalid="ignore"):
            return TRANSFORMS[self.transform](values)


@dataclass(frozen=True)
class Formula:
    """The score of a person who has every marker."""

    intercept: float
    terms: tuple[Term, ...]

    @classmethod
    def linear(cls, intercept: float, age: float, markers: Sequence[str], coefficients: Floats) -> "Formula":
        """The formula in which age and every marker enter as they are."""
        terms = [Term(name, float(coefficient)) for name, coefficient in zip(markers, coefficients, strict=True)]
        return cls(float(intercept), (Term(AGE, float(age)), *terms))

    def scores(self, columns: Mapping[str, Floats]) -> Floats:
        """Each person's score, from the values of age and of each marker by name."""
        scores = np.full(len(columns[AGE]), self.intercept)
        with np.errstate(invalid="ignore"):
            for term in self.terms:
                # A marker that is not used may be missing.
                if term.coefficient:
                    scores += term.coefficient * term.shaped(columns[term.marker])
        return scores

    @property
    def by_marker(self) -> dict[str, Term]:
        return {term.marker: term for term in self.terms}

    def with_term(self, term: Term) -> "Formula":
        """The formula with this term in place of its marker's."""
        return Formula(self.intercept, tuple((self.by_marker | {term.marker: term}).values()))
