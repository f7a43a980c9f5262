"""Levine's published PhenoAge (Aging 2018; 10: 573), which needs no training but exact units."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from bacalc_bench.data.catalogue import catalogue
from bacalc_bench.data.cohort import build_cohort
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.impute.imputation import Imputation
from bacalc_bench.data.markers import MarkerColumn, Units
from bacalc_bench.data.names import matching_headers, refuse_mixed_visits
from bacalc_bench.data.roles import Roles
from bacalc_bench.data.sample import Sample, sample_of
from bacalc_bench.data.screening import Screening
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.equations import linear_equation
from bacalc_bench.methods.formula import Formula, Term
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.notes import Notes, note_on_markers
from bacalc_bench.methods.phenoage import RiskClock
from bacalc_bench.methods.published.columns import column_for_formula
from bacalc_bench.methods.scales import TrainingScales
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

# Each marker's unit and coefficient.
TERMS = {
    "albumin": ("g/L", -0.03359355),
    "creatinine": ("µmol/L", 0.009506491),
    "glucose": ("mmol/L", 0.1953192),
    "crp": ("mg/dL", 0.09536762),
    "lymph": ("%", -0.01199984),
    "mcv": ("fL", 0.02676401),
    "rdw": ("%", 0.3306156),
    "alp": ("U/L", 0.001868778),
    "wbc": ("10^9/L", 0.05542406),
}
UNITS = {name: unit for name, (unit, _) in TERMS.items()}
CRP = list(TERMS).index("crp")
CONSTANTS = {
    **{name: coefficient for name, (_, coefficient) in TERMS.items()},
    "age": 0.08035356,
    "intercept": -19.90667,
    "growth": 1.51714 / 0.007692696,
    "scale": 0.0055305,
    "divisor": 0.090165,
    "offset": 141.50225,
    # Only on the way through the risk: what it is subtracted from, and its largest value.
    "whole": 1.0,
    "cap": 1.0,
}
# Each marker's lowest value, median and highest value among the adults of NHANES III, on whom the clock was fitted,
# as BioAge keeps them. The rows are in the order of TERMS.
IN_NHANES_III = np.array(
    [
        (22, 41, 61),
        (9.2, 68.6, 247),
        (2.05, 5.11, 16.7),
        (0.21, 0.21, 4.9),
        (3.2, 32.3, 76.8),
        (59.8, 89.8, 117.6),
        (10.9, 13.0, 19.6),
        (17, 82, 264),
        (2.1, 6.9, 18.6),
    ]
)
FITTED_ON = TrainingScales(dict(UNITS), limits=IN_NHANES_III[:, [0, 2]], medians=IN_NHANES_III[:, 1])
# A value is far outside those if it lies this many times beyond them.
FAR = 1.5
CRP_FORMS: dict[str, Callable[[Floats], Floats]] = {
    "log": np.log,
    "log1p": np.log1p,
    "log10": np.log10,
    "raw": np.positive,
}


@dataclass(eq=False, repr=False, kw_only=True)
class PublishedClock(Method):
    """Reads the nine markers of Levine's clock in its own units. `markers` may say which columns those are."""

    crp: Literal["log", "log1p", "log10", "raw"] = "log"

    trained = False

    def panel(self) -> tuple[str, ...]:
        return tuple(TERMS)

    def require_fit(self) -> None:
        """With nothing to impute and no groups, there is nothing to learn from data."""
        if not self.__sklearn_is_fitted__() and self.impute == "none" and self.by is None:
            no_values = np.empty((0, len(TERMS)))
            nobody = Sample(self.panel(), no_values, np.empty(0), dict(UNITS), FITTED_ON.limits, FITTED_ON.medians)
            self.fit_prepared(nobody, Imputation(None, self.max_missing))
        super().require_fit()

    def _fit_groups(self, sample: Sample) -> tuple[dict[str, Any], list[str]]:
        """Every group gets the same clock, however small it is."""
        try:
            return dict.fromkeys(sample.group_masks(), self.fit_group(sample)), []
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    def _sample(self, people: Dataset, training: bool, wanted_units: Units | None) -> Sample:
        markers = tuple(self._find(people, name) for name in TERMS)
        if markers[CRP].unit is None:
            raise InputError(
                f"{self.name} needs the unit of '{markers[CRP].source.header}', because no range can tell mg/L from "
                "mg/dL. Give it in the header, or with --unit crp=mg/L or --unit crp=mg/dL."
            )
        refuse_mixed_visits([people.variable(self.age).header, *(one for marker in markers for one in marker.headers)])
        cohort = build_cohort(people, Roles(age=self.age, by=self.by))
        sample = sample_of(replace(cohort, markers=markers), self.screening, dict(UNITS))
        FITTED_ON.check_units(sample, self.screening)
        return replace(sample, units=dict(UNITS))

    def _find(self, people: Dataset, name: str) -> MarkerColumn:
        if name == "crp" and self._reads_bioages_lncrp(people):
            lncrp = people.variable("lncrp")
            return MarkerColumn(name, lncrp, np.expm1(lncrp.numbers), "mg/dL", catalogue()[name])
        return column_for_formula(people, name, UNITS[name], self.markers or (), self.units)

    def row_notes(self, score: Floats, sample: Sample) -> list[Notes]:
        lowest, highest = FITTED_ON.limits.T
        is_far = (sample.x < lowest / FAR) | (sample.x > highest * FAR)
        # The assay of NHANES III reported no CRP below 0.21 mg/dL, though most people had less.
        is_far[:, CRP] = sample.x[:, CRP] > highest[CRP] * FAR
        note = note_on_markers(
            "far outside what the clock was fitted on", is_far & ~np.isnan(score)[:, None], self.panel()
        )
        return [*super().row_notes(score, sample), note]

    def _reads_bioages_lncrp(self, people: Dataset) -> bool:
        """In BioAge's own layout no unit is declared, and lncrp is ln(1 + CRP in mg/dL)."""
        if self.crp != "log1p" or not people.has("lncrp"):
            return False
        return not any(people.unit_of(header, self.units) for header in matching_headers(people.headers, "crp"))


@dataclass(eq=False, repr=False, kw_only=True)
class LevinePhenoAge(PublishedClock):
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

    crp_limit: float | None = None
    route: Literal["linear", "risk"] = "linear"
    implausible: Literal["no-score", "score"] = "no-score"
    constants: Mapping[str, float] | None = None

    registered_as = "phenoage-levine"
    fit_type = RiskClock
    choices: ClassVar[dict[str, tuple[object, ...]]] = {
        "crp": tuple(CRP_FORMS),
        "route": ("linear", "risk"),
        "implausible": ("no-score", "score"),
    }

    def _constants(self) -> dict[str, float]:
        replaced = self.constants or {}
        if not isinstance(replaced, Mapping) or not set(replaced) <= set(CONSTANTS):
            raise InputError(f"constants must be a table with keys among: {', '.join(CONSTANTS)}.")
        return {**CONSTANTS, **replaced}

    def fit_group(self, sample: Sample) -> RiskClock:
        if self.crp_limit is not None and not (isinstance(self.crp_limit, int | float) and self.crp_limit > 0):
            raise InputError(f"crp_limit must be a positive number in mg/dL, not {self.crp_limit!r}.")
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

    def score_group(self, fit: RiskClock, sample: Sample) -> Outputs:
        x = np.array(sample.x, order="F")
        if self.crp_limit is not None:
            x[:, CRP] = np.maximum(x[:, CRP], self.crp_limit)
        with np.errstate(divide="ignore", invalid="ignore"):
            x[:, CRP] = CRP_FORMS[self.crp](x[:, CRP])
            if self.route == "risk":
                constants = self._constants()
                score = fit.ages_through_risk(x, sample.age, constants["whole"], constants["cap"])
            else:
                score = fit.ages(x, sample.age)
        score[self._lacks_logarithm(sample)] = np.nan
        return {"score": score}

    @property
    def screening(self) -> Screening:
        return replace(super().screening, is_on=self.screen and self.implausible == "no-score")

    def _lacks_logarithm(self, sample: Sample) -> Mask:
        if self.implausible == "no-score" and self.crp in ("log", "log10") and self.crp_limit is None:
            return sample.x[:, CRP] == 0
        return np.zeros(len(sample), bool)

    def _status_notes(self, score: Floats, sample: Sample) -> dict[str, Mask]:
        note = "no score: CRP is 0 and has no logarithm; give a detection limit in crp_limit"
        return {note: self._lacks_logarithm(sample)} | super()._status_notes(score, sample)

    def formula(self, fit: RiskClock) -> Formula:
        linear = Formula.linear(fit.constant_in_years, fit.years_per_year, self.panel(), fit.years_per_unit)
        terms = [self._crp_term(term.coefficient) if term.marker == "crp" else term for term in linear.terms]
        return Formula(linear.intercept, tuple(terms))

    def _crp_term(self, coefficient: float) -> Term:
        return Term(
            "crp",
            coefficient / np.log(10) if self.crp == "log10" else coefficient,
            transform="none" if self.crp == "raw" else "log",
            shift=1.0 if self.crp == "log1p" else 0.0,
            low=-np.inf if self.crp_limit is None else self.crp_limit,
        )

    def equations(self, fit: RiskClock) -> list[str]:
        symbols = list(TERMS)
        if self.crp != "raw":
            symbols[CRP] = f"{self.crp}(crp)"
        terms = {"age": fit.years_per_year, **dict(zip(symbols, fit.years_per_unit, strict=True))}
        return [linear_equation("PhenoAge", fit.constant_in_years, terms)]
