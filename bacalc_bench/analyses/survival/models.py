"""The Cox models and classes of people that the survival tables share, each worked out once and on first use."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bacalc_bench.outcomes.adjusted import SCORE, Spread, adjusted_cox, covariate_predictor
from bacalc_bench.outcomes.capping import Limits
from bacalc_bench.outcomes.cox import CoxFit, fit_to_risk_sets
from bacalc_bench.outcomes.discrimination import Estimate, auc, concordance
from bacalc_bench.outcomes.measure import Measure
from bacalc_bench.outcomes.people import People
from bacalc_bench.support.arrays import Floats, Integers, Mask, quantile_classes
from bacalc_bench.support.errors import InputError

# A table's rows, each from column name to value.
Rows = list[dict[str, object]]
DEATHS_FOR_DECILES = 100


class Baseline:
    """The model of the covariates alone, which a score must improve on. Scores of the same people share one."""

    def __init__(self, people: People, horizon: float) -> None:
        self.people = people
        self.horizon = horizon
        self.auc_horizons = (horizon / 2, horizon)

    @cached_property
    def linear_predictor(self) -> Floats:
        """Each person's log hazard ratio from the covariates, or 0 if none of them varies."""
        return covariate_predictor(self.people)

    @cached_property
    def concordance(self) -> Estimate:
        """Harrell's C of the covariates."""
        people = self.people
        return concordance(self.linear_predictor, people.months, people.event, people.weights)

    @cached_property
    def subgroups(self) -> dict[str, People]:
        """The people of each subgroup that has any."""
        return {name: self.people.take(members) for name, members in self.people.subgroups.items() if members.any()}

    @cached_property
    def aucs(self) -> list[Estimate]:
        """The AUC of the covariates at each of `auc_horizons`."""
        people = self.people
        return [
            auc(self.linear_predictor, people.months, people.event, horizon, people.weights, people.any_competing)
            for horizon in self.auc_horizons
        ]


class ScoreModel:
    """Some people's score, plain or capped, with its Cox models. The fit starts from that of a `similar` score."""

    def __init__(self, values: Floats, people: People, similar: "ScoreModel | None" = None) -> None:
        self.values = values
        self.similar = similar
        self.people = people

    @cached_property
    def spread(self) -> Spread:
        """The standard deviations of the score and of its residual."""
        return Spread.of(self.values, self.people)

    def unadjusted_fit(self) -> CoxFit:
        """The Cox model of the score alone."""
        return fit_to_risk_sets({SCORE: self.values}, self.people.risk_sets, self.people.design)

    @cached_property
    def fit(self) -> CoxFit:
        """The Cox model of the score and the covariates."""
        start = None if self.similar is None else self.similar.fit.by_name
        return adjusted_cox({SCORE: self.values}, self.people, start)

    @cached_property
    def linear_predictor(self) -> Floats:
        """Each person's log hazard ratio from the score and the covariates."""
        return self.fit.linear_predictor({SCORE: self.values, **self.people.covariates})

    @cached_property
    def concordance(self) -> Estimate:
        """Harrell's C of that model."""
        return concordance(self.linear_predictor, self.people.months, self.people.event, self.people.weights)


class Versions(NamedTuple):
    """A score as it is, without any infinite values, and held within its limits. `changed` is whom that changed.

    If it changed nobody, the two are one model, which is fitted once.
    """

    plain: ScoreModel
    capped: ScoreModel
    changed: Mask

    @classmethod
    def of(cls, values: Floats, people: People, limits: Limits) -> "Versions":
        held = limits.apply(values, people.age)
        capped = ScoreModel(held.values, people)
        if not held.changed.any():
            return cls(capped, capped, held.changed)
        finite = np.isfinite(values)
        return cls(ScoreModel(values[finite], people.take(finite), similar=capped), capped, held.changed)

    @property
    def people_capped(self) -> int:
        return int(np.count_nonzero(self.changed))


class Validation:
    """One score against survival, among people who have every value. Each survival table is a function of this."""

    def __init__(self, measure: Measure, baseline: Baseline, seed: int) -> None:
        self.measure = measure
        self.baseline = baseline
        self.people = baseline.people
        self.seed = seed
        self.limits = Limits.of(measure.values, self.people.age)
        self.score = Versions.of(measure.values, self.people, self.limits)

    @cached_property
    def residual(self) -> Floats:
        """The score's residual from age. Classes of the raw score would differ in age, and their curves show age.

        A coarse score, such as a count, stays as it is if its whole trend with age is less than one of its steps. Its
        residual would do nothing but part equal scores by age.
        """
        values = self.score.capped.values if self.limits.is_redrawn else self.limits.made_finite(self.measure.values)
        residual = self.people.residual_from_age(values)
        steps = np.diff(np.unique(values))
        if len(steps) > 0 and np.ptp(values - residual) < steps.min():
            return values
        return residual

    @cached_property
    def quartiles(self) -> Integers:
        """Each person's quartile of the residual, from 0."""
        if np.ptp(self.residual) <= 1e-9 * np.abs(self.score.capped.values).max():
            raise InputError("the score is the same for everyone of an age, so everyone is in one group.")
        return quantile_classes(self.residual, 4, self.people.weights)
