"""PhenoAge trained on a cohort's own deaths."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.by_group import Outputs
from bacalc_bench.methods.equations import by_marker, linear_equation, marker_terms
from bacalc_bench.methods.flexsurv_path import fit_as_flexsurv
from bacalc_bench.methods.formula import Formula
from bacalc_bench.methods.gompertz import Gompertz, fit_gompertz
from bacalc_bench.methods.outcome_trained import OutcomeTrained
from bacalc_bench.methods.rows import RowRules
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.errors import InputError

HORIZON_MONTHS = 120


@dataclass(frozen=True)
class RiskClock:
    """Age as offset + ln(scale × H) / divisor, where H = growth × exp(xb) is the 120-month cumulative hazard."""

    coefficients: Floats
    age_coefficient: float
    intercept: float
    growth: float
    scale: float
    divisor: float
    offset: float
    log_likelihood: float = np.nan

    @property
    def constant_in_years(self) -> float:
        return self.offset + (self.intercept + np.log(self.scale * self.growth)) / self.divisor

    @property
    def years_per_unit(self) -> Floats:
        """Years of the score for one unit of each marker."""
        return self.coefficients / self.divisor

    @property
    def years_per_year(self) -> float:
        """Years of the score for one year of age."""
        return self.age_coefficient / self.divisor

    def ages(self, x: Floats, age: Floats) -> Floats:
        """The closed form, which is linear."""
        return self.constant_in_years + x @ self.years_per_unit + self.years_per_year * age

    def ages_through_risk(self, x: Floats, age: Floats, whole: float = 1, cap: float = 1) -> Floats:
        """The route that other tools take. It loses digits for the very ill, and then overflows.

        The risk is held at `cap`, and subtracted from `whole`.
        """
        with np.errstate(over="ignore", divide="ignore", invalid="ignore"):
            hazard = self.growth * np.exp(self.intercept + x @ self.coefficients + self.age_coefficient * age)
            risk = np.minimum(1 - np.exp(-hazard), cap)
            return self.offset + np.log(-self.scale * np.log(whole - risk)) / self.divisor


@dataclass(eq=False, repr=False, kw_only=True)
class TwoGompertzModels(OutcomeTrained):
    """A method with one model of the markers and another of age alone, for which incomplete rows stay in training."""

    @property
    def row_rules(self) -> RowRules:
        return replace(super().row_rules, trains_on_incomplete_rows=True)


@dataclass(eq=False, repr=False, kw_only=True)
class PhenoAge(TwoGompertzModels):
    """The age at which a Gompertz model of age alone gives the person's 120-month risk of death.

    It also takes the options of `Method` and of `OutcomeTrained`.

    Parameters
    ----------
    route : {"linear", "risk"}
        The closed form, or the way through the risk, which overflows for the very ill.
    optimiser : {"newton", "flexsurv"}
        Find the maximum of the likelihood, or stop where BioAge's search does.
    age_model_rows : {"all", "complete"}
        Fit the model of age alone to everyone with follow-up, or only to those with every marker.

    Examples
    --------
    >>> from bacalc_bench import PhenoAge, load_cohort
    >>> people = load_cohort("demo")
    >>> model = PhenoAge(["sbp", "bun", "hba1c"], time="time", time_unit="months", event="death").fit(people)
    >>> model.predict(people).shape
    (2000,)
    """

    route: Literal["linear", "risk"] = "linear"
    optimiser: Literal["newton", "flexsurv"] = "newton"
    age_model_rows: Literal["all", "complete"] = "all"

    registered_as = "phenoage"
    fit_type = RiskClock
    uses_weights = True
    choices: ClassVar[dict[str, tuple[object, ...]]] = {
        "route": ("linear", "risk"),
        "optimiser": ("newton", "flexsurv"),
        "age_model_rows": ("all", "complete"),
    }

    def fit_group(self, sample: Sample) -> RiskClock:
        complete = sample.take(sample.gaps == 0)
        for_age_model = sample if self.age_model_rows == "all" else complete
        age_alone = self._gompertz(for_age_model, for_age_model.age[:, None], ["age"])
        markers_and_age = np.vstack([complete.x.T, complete.age]).T
        full = self._gompertz(complete, markers_and_age, [*sample.names, "age"], nested=age_alone)
        (log_hazard_per_year,) = age_alone.coefficients
        if log_hazard_per_year <= 0:
            raise InputError("mortality does not rise with age in the training rows, so risk has no age.")
        return RiskClock(
            coefficients=full.coefficients[:-1],
            age_coefficient=full.coefficients[-1],
            intercept=full.log_rate,
            growth=full.growth(HORIZON_MONTHS),
            scale=1.0,
            divisor=log_hazard_per_year,
            offset=-(np.log(age_alone.growth(HORIZON_MONTHS)) + age_alone.log_rate) / log_hazard_per_year,
            log_likelihood=full.log_likelihood,
        )

    def _gompertz(self, sample: Sample, x: Floats, names: list[str], nested: Gompertz | None = None) -> Gompertz:
        assert sample.months is not None and sample.event is not None
        deaths = int(sample.event.sum())
        if deaths < len(names) + 2:
            raise InputError(f"{deaths} deaths among complete rows are too few to train on {', '.join(names)}.")
        if np.ptp(sample.months[sample.event > 0]) == 0:
            raise InputError("all deaths are at one time, which gives the hazard no shape.")
        weights = np.ones(len(sample)) if sample.weights is None else sample.weights / sample.weights.mean()
        if self.optimiser == "flexsurv":
            return fit_as_flexsurv(x, sample.months, sample.event, weights)
        return fit_gompertz(x, names, sample.months, sample.event, weights, nested)

    def score_group(self, fit: RiskClock, sample: Sample) -> Outputs:
        if self.route == "risk":
            return {"score": fit.ages_through_risk(sample.x, sample.age)}
        return {"score": fit.ages(sample.x, sample.age)}

    def formula(self, fit: RiskClock) -> Formula:
        return Formula.linear(fit.constant_in_years, fit.years_per_year, self.panel(), fit.years_per_unit)

    def equations(self, fit: RiskClock) -> list[str]:
        terms = {"age": fit.years_per_year, **marker_terms(self.panel(), fit.years_per_unit)}
        return [linear_equation("PhenoAge", fit.constant_in_years, terms)]

    def parameters(self, fit: RiskClock) -> dict[str, float]:
        return {
            "intercept": fit.constant_in_years,
            "age": fit.years_per_year,
            **by_marker("coefficient", self.panel(), fit.years_per_unit),
        }
