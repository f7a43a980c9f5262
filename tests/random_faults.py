"""Levine's clock with faults drawn at random. It knows nothing of the conventions that the diagnosis can name."""

from dataclasses import dataclass, field

import numpy as np
from planted import LEVINE_SLOPES

TRANSFORMS = {"none": np.positive, "log": np.log, "log1p": np.log1p, "sqrt": np.sqrt, "square": np.square}
KINDS = ["coefficient", "constant", "transform", "cap", "rounding"]


@dataclass
class Clock:
    """A formula in years, on markers in the published units."""

    intercept: float
    coefficients: dict
    transforms: dict
    lows: dict = field(default_factory=dict)
    highs: dict = field(default_factory=dict)
    decimals: int | None = None

    def term(self, name, table):
        held = np.clip(table[name].to_numpy(float), self.lows.get(name, -np.inf), self.highs.get(name, np.inf))
        return self.coefficients[name] * TRANSFORMS[self.transforms[name]](held)

    def unrounded(self, table):
        return self.intercept + sum(self.term(name, table) for name in self.coefficients)

    def column(self, table):
        scores = self.unrounded(table)
        return scores if self.decimals is None else scores.round(self.decimals)


def in_published_units(people):
    return people.assign(
        albumin=people.albumin * 10, creatinine=people.creatinine * 88.4, glucose=people.glucose * 0.05551
    )


def faulty_clock(table, random):
    """Draw one to five faults."""
    clock = Clock(
        intercept=141.50225 + (np.log(0.0055305 * 1.51714 / 0.007692696) - 19.90667) / 0.090165,
        coefficients={name: slope / 0.090165 for name, slope in LEVINE_SLOPES.items()},
        transforms=dict.fromkeys(LEVINE_SLOPES, "none") | {"crp": "log"},
    )
    for kind in random.choice(KINDS, random.integers(1, 6)):
        name = str(random.choice(list(LEVINE_SLOPES)))
        if kind == "coefficient":
            slight = 1 + random.choice([-1, 1]) * 10 ** random.uniform(-4, -1)
            gross = random.choice([-1, 1, 1, 1]) * 10 ** random.uniform(-1.3, 1.3)
            clock.coefficients[name] *= random.choice([slight, gross, 0], p=[0.4, 0.5, 0.1])
        elif kind == "constant" and random.random() < 0.3:
            divisor = random.uniform(0.8, 1.25)
            clock.intercept = 141.50225 + (clock.intercept - 141.50225) / divisor
            clock.coefficients = {name: value / divisor for name, value in clock.coefficients.items()}
        elif kind == "constant":
            clock.intercept += random.choice([-1, 1]) * 10 ** random.uniform(-3, 1.3)
        elif kind == "transform":
            clock.transforms[name] = str(random.choice([one for one in TRANSFORMS if one != clock.transforms[name]]))
        elif kind == "cap":
            share = 10 ** random.uniform(-2.3, -0.4)
            limits, quantile = (clock.lows, share) if random.random() < 0.5 else (clock.highs, 1 - share)
            limits[name] = float(table[name].quantile(quantile) * random.uniform(0.995, 1.005))
        else:
            clock.decimals = int(random.integers(1, 5))
    return clock


def is_recovered(clock, formula, table):
    """Whether each term of the JSON's `formula` is the clock's, as far as the rounding of the column lets it show.

    Without rounding, the transforms must be the very same, and each term and the intercept right to 1e-5 years.
    With it, each term must be right up to a constant, and the sum too, to half a step for everybody.
    """
    if formula is None or formula["by"] or formula["around"]:
        return False
    terms = {term["marker"]: term for term in formula["terms"]}
    if set(terms) != set(clock.coefficients) or any(term["transform"] not in TRANSFORMS for term in terms.values()):
        return False
    found = Clock(
        formula["intercept"],
        coefficients={name: term["coefficient"] for name, term in terms.items()},
        transforms={name: term["transform"] for name, term in terms.items()},
        lows={name: term["low"] for name, term in terms.items() if term["low"] is not None},
        highs={name: term["high"] for name, term in terms.items() if term["high"] is not None},
    )
    errors = [found.term(name, table) - clock.term(name, table) for name in terms]
    allowed = 1e-5
    if clock.decimals is not None:
        allowed = 10.0**-clock.decimals / 2
        errors = [error - error.mean() for error in errors]
    errors.append(found.unrounded(table) - clock.unrounded(table))
    return bool(np.abs(errors).max() <= allowed)
