"""Levine's published PhenoAge (Aging 2018; 10: 573), with the conventions in which its implementations differ."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import LOGARITHMS, MarkerColumn
from bacalc_bench.data.names import matching_headers
from bacalc_bench.data.sample import Sample
from bacalc_bench.data.screening import Screening
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.equations import formula_equation
from bacalc_bench.methods.formula import Formula, Term
from bacalc_bench.methods.phenoage import RiskClock
from bacalc_bench.methods.published.clock import Clock, ClockTerm
from bacalc_bench.methods.published.clock_file import built_in_definition, parse_clock
from bacalc_bench.methods.published.method import FormulaClock, PublishedClock
from bacalc_bench.support.arrays import Mask
from bacalc_bench.support.errors import InputError

LEVINE = parse_clock(built_in_definition("phenoage-levine"), "phenoage-levine")
assert LEVINE.risk is not None
TERMS = LEVINE.markers
UNITS = {name: term.unit for name, term in TERMS.items()}
CRP = list(TERMS).index("crp")
CONSTANTS = {
    **{name: term.coefficient for name, term in TERMS.items()},
    "age": LEVINE.terms["age"].coefficient,
    "intercept": LEVINE.intercept,
    **asdict(LEVINE.risk),
    # Only on the way through the risk: what it is subtracted from, and its largest value.
    "whole": 1.0,
    "cap": 1.0,
}


@dataclass(eq=False, repr=False, kw_only=True)
class LevinesMarkers(PublishedClock):
    """Reads the nine markers of Levine's clock, also as BioAge lays them out."""

    crp: Literal["log", "log1p", "log10", "raw"] = "log"

    @property
    def clock(self) -> Clock:
        return LEVINE

    def _find(self, people: Dataset, name: str) -> MarkerColumn:
        if name == "crp" and self._reads_bioages_lncrp(people):
            lncrp = people.variable("lncrp")
            return MarkerColumn(name, lncrp, np.expm1(lncrp.numbers), "mg/dL", catalogue()[name])
        return super()._find(people, name)

    def _reads_bioages_lncrp(self, people: Dataset) -> bool:
        """In BioAge's own layout no unit is declared, and lncrp is ln(1 + CRP in mg/dL)."""
        if self.crp != "log1p" or not people.has("lncrp"):
            return False
        return not any(people.unit_of(header, self.units) for header in matching_headers(people.headers, "crp"))


@dataclass(eq=False, repr=False, kw_only=True)
class LevinePhenoAge(FormulaClock, LevinesMarkers):
    """Levine's published PhenoAge. It scores without being fitted; fitting only trains an imputer.

    It also takes the options of `Method`.

    Parameters
    ----------
    crp : {"log", "log1p", "log10", "raw"}
        How CRP in mg/dL enters.
    crp_limit : float, optional
        A detection limit in mg/dL, to which lower values are raised.
    route : {"linear", "risk"}
        The closed form, or the way through the risk, which overflows for the very ill.
    implausible : {"no-score", "score"}
        What a person gets who has an impossible value, or a CRP of 0 that has no logarithm.
    constants : dict, optional
        Replacements for published constants: a marker's coefficient by its name, or "age", "intercept", "growth",
        "scale", "divisor" or "offset".

    Examples
    --------
    >>> import pandas as pd
    >>> from bacalc_bench import get_method
    >>> person = {"age": 50, "albumin": 45, "creatinine": 80, "glucose": 5, "crp": 0.1,
    ...           "lymph": 30, "mcv": 90, "rdw": 13, "alp": 70, "wbc": 6}
    >>> round(get_method("phenoage-levine", units={"crp": "mg/dL"}).predict(pd.DataFrame([person])).item(), 2)
    41.84
    """

    route: Literal["linear", "risk"] = "linear"
    implausible: Literal["no-score", "score"] = "no-score"
    constants: Mapping[str, float] | None = None

    registered_as = "phenoage-levine"
    fit_type = RiskClock
    choices: ClassVar[dict[str, tuple[object, ...]]] = {
        "crp": ("log", "log1p", "log10", "raw"),
        "route": ("linear", "risk"),
        "implausible": ("no-score", "score"),
    }

    def _constants(self) -> dict[str, float]:
        replaced = self.constants or {}
        if not isinstance(replaced, Mapping) or not set(replaced) <= set(CONSTANTS):
            raise InputError(f"constants must be a table with keys among: {', '.join(CONSTANTS)}.")
        return {**CONSTANTS, **replaced}

    def fit_group(self, sample: Sample) -> RiskClock:
        super().fit_group(sample)
        constants = self._constants()
        return RiskClock(
            coefficients=np.array([constants[name] for name in TERMS]),
            age_coefficient=constants["age"],
            intercept=constants["intercept"],
            growth=constants["growth"],
            scale=constants["scale"],
            divisor=constants["divisor"],
            offset=constants["offset"],
        )

    def formula(self, fit: RiskClock) -> Formula:
        linear = Formula.linear(fit.constant_in_years, fit.years_per_year, self.panel(), fit.years_per_unit)
        terms = [self._crp_term(term.coefficient) if term.marker == "crp" else term for term in linear.terms]
        return self._with_crp_limit(Formula(linear.intercept, tuple(terms)))

    def _crp_term(self, coefficient: float) -> Term:
        transform = "none" if self.crp == "raw" else self.crp
        return ClockTerm(coefficient=coefficient, transform=transform).in_formula("crp", multiplier=1.0)

    def score_group(self, fit: RiskClock, sample: Sample) -> Outputs:
        if self.route == "linear":
            return super().score_group(fit, sample)
        x = np.array(sample.x, order="F")
        if self.crp_limit is not None:
            x[:, CRP] = np.maximum(x[:, CRP], self.crp_limit)
        if self.crp != "raw":
            with np.errstate(divide="ignore", invalid="ignore"):
                x[:, CRP] = LOGARITHMS[self.crp].take(x[:, CRP])
        constants = self._constants()
        score = fit.ages_through_risk(x, sample.age, constants["whole"], constants["cap"])
        return self._where_logarithms_exist(score, self.formula(fit), sample)

    @property
    def screening(self) -> Screening:
        return replace(super().screening, is_on=self.screen and self.implausible == "no-score")

    def _lacking_logarithms(self, formula: Formula, sample: Sample) -> dict[str, Mask]:
        if self.implausible == "score":
            return {}
        return super()._lacking_logarithms(formula, sample)

    def equations(self, fit: RiskClock) -> list[str]:
        return [formula_equation("PhenoAge", self.formula(fit), self.panel())]
