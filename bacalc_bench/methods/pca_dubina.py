"""The first principal component on the scale of age, with Dubina's correction."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.equations import by_marker, linear_equation, marker_terms
from bacalc_bench.methods.formula import Formula
from bacalc_bench.methods.method import Method
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True)
class PCAFit:
    """BAS = x·weights + offset; BA = BAS × years_per_unit + mean_age; b is the slope of BA on age."""

    loadings: Floats
    weights: Floats
    offset: float
    years_per_unit: float
    mean_age: float
    b: float
    notes: tuple[str, ...] = ()

    @property
    def intercept(self) -> float:
        """The constant of BAc."""
        return self.offset * self.years_per_unit + self.mean_age * self.b

    @property
    def coefficients(self) -> Floats:
        """Years of BAc for one unit of each marker."""
        return self.weights * self.years_per_unit


@dataclass(eq=False, repr=False, kw_only=True)
class PCADubina(Method):
    """Biological age from the first principal component. The score is BAc; `details` adds BAS and BA.

    It also takes the options of `Method`.

    Parameters
    ----------
    direction : {"with-age", "against-age"}
        The sign that the first component is given.

    Examples
    --------
    >>> from bacalc_bench import PCADubina, load_cohort
    >>> people = load_cohort("demo")
    >>> list(PCADubina(["sbp", "bun", "hba1c"]).fit(people).details(people))[:3]
    ['score', 'BAS', 'BA']
    """

    direction: Literal["with-age", "against-age"] = "with-age"

    registered_as = "pca-dubina"
    fit_type = PCAFit
    choices: ClassVar[dict[str, tuple[object, ...]]] = {"direction": ("with-age", "against-age")}

    def fit_group(self, sample: Sample) -> PCAFit:
        mean = sample.x.mean(axis=0)
        centred = sample.x - mean
        covariance = centred.T @ centred / len(sample)
        constant = np.diag(covariance) <= 1e-24 * mean**2
        if constant.all() or np.ptp(sample.age) == 0:
            raise InputError(f"age and at least one of {', '.join(sample.names)} must differ between people.")
        sd = np.sqrt(np.where(constant, 1, np.diag(covariance)))
        # eigh puts the largest component last.
        variances, components = np.linalg.eigh(covariance / np.outer(sd, sd))
        loadings = np.where(constant, 0, components[:, -1])

        centred_age = sample.age - sample.age.mean()
        covariance_with_age = centred_age @ centred @ (loadings / sd) / len(sample)
        direction = "against-age" if covariance_with_age < 0 else "with-age"
        if direction != self.direction:
            loadings = -loadings
            covariance_with_age = -covariance_with_age
        weights = loadings / sd
        years_per_unit = centred_age.std() / np.sqrt(variances[-1])
        constant_names = np.array(sample.names)[constant]
        return PCAFit(
            loadings=loadings,
            weights=weights,
            offset=float(-weights @ mean),
            years_per_unit=years_per_unit,
            mean_age=sample.age.mean(),
            b=years_per_unit * covariance_with_age / centred_age.var(),
            notes=tuple(f"'{name}' is the same for everyone, so it has no weight." for name in constant_names),
        )

    def score_group(self, fit: PCAFit, sample: Sample) -> Outputs:
        bas = sample.x @ fit.weights + fit.offset
        ba = bas * fit.years_per_unit + fit.mean_age
        return {"score": ba + (sample.age - fit.mean_age) * (1 - fit.b), "BAS": bas, "BA": ba}

    def formula(self, fit: PCAFit) -> Formula:
        return Formula.linear(fit.intercept, 1 - fit.b, self.panel(), fit.coefficients)

    def equations(self, fit: PCAFit) -> list[str]:
        return [
            linear_equation("BAS", fit.offset, marker_terms(self.panel(), fit.weights)),
            linear_equation("BA", fit.mean_age, {"BAS": fit.years_per_unit}),
            linear_equation("BAc", fit.intercept, {"age": 1 - fit.b, **marker_terms(self.panel(), fit.coefficients)}),
        ]

    def parameters(self, fit: PCAFit) -> dict[str, float]:
        return {
            "intercept": fit.intercept,
            "age": 1 - fit.b,
            **by_marker("coefficient", self.panel(), fit.coefficients),
            **by_marker("loading", self.panel(), fit.loadings),
        }
