"""The effect of each arm on one score at one visit, by analysis of covariance (ANCOVA)."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bacalc_bench.analyses.trial.arms import Arms
from bacalc_bench.outcomes.capping import cap_extremes
from bacalc_bench.outcomes.people import People
from bacalc_bench.outcomes.regression import Estimate, has_variance, regress
from bacalc_bench.support.arrays import Floats, Mask
from bacalc_bench.support.errors import InputError

BASELINE_SCORE = "the baseline score"
MEASURED_ONLY = "without imputed markers"
CAPPED = "with extreme scores capped"
UNSHRUNK = "before shrinkage towards age (BA_E)"
# A residual SD below this share of the scores' size is rounding.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Effects:
    """Each arm's effect against the control, the number of people in every arm, and the SD that the model leaves."""

    estimates: dict[str, Estimate]
    sizes: dict[str, int]
    residual_sd: float


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each of the cohort's people's score at baseline and at one later visit, and whether either `is_imputed`."""

    arms: Arms
    people: People
    baseline: Floats
    later: Floats
    is_imputed: Mask

    @property
    def rows(self) -> Mask:
        """Those with an arm, both scores and every covariate."""
        return self.people.known(self.baseline, self.later) & (self.arms.groups.codes >= 0)

    def effects(self) -> Effects:
        """Regress the later score on the arm, the baseline score and the covariates, in one model of all arms."""
        rows = self.rows
        members = self.arms.groups.take(rows).masks()
        control = self.arms.control
        if control not in members:
            raise InputError(f"nobody in the control arm, {control}, has a score then and at baseline.")
        if len(members) == 1:
            raise InputError("only people in the control arm have a score then and at baseline.")
        covariates = {BASELINE_SCORE: self.baseline, **self.people.covariates}
        people = replace(self.people, covariates=covariates).take(rows)
        treated = {label: own.astype(float) for label, own in members.items() if label != control}
        fit = regress(self.later[rows], treated, people)
        if fit.residual_sd <= ROUNDING * np.abs(self.later[rows]).max():
            raise InputError("the scores follow exactly from the baseline, as if it had been copied to later rows.")
        estimates = {}
        for label in treated:
            estimates[label] = fit.estimate(label)
            if not (has_variance(members[control], people) and has_variance(members[label], people)):
                estimates[label] = estimates[label].without_error()
        sizes = {label: int(np.count_nonzero(own)) for label, own in members.items()}
        return Effects(estimates, sizes, fit.residual_sd)

    def checks(self) -> "list[Check]":
        """The comparison without what could mislead it.

        An imputed marker comes from first visits, so it shows no treatment, and unequal gaps look like an effect.
        """
        rows = self.rows
        checks = []
        imputed = int(np.count_nonzero(rows & self.is_imputed))
        if imputed:
            measured = np.where(self.is_imputed, np.nan, self.later)
            checks.append(Check(MEASURED_ONLY, replace(self, later=measured), imputed))
        age = self.people.age[rows]
        held_baseline = cap_extremes(self.baseline[rows], age)
        held_later = cap_extremes(self.later[rows], age)
        capped = int(np.count_nonzero(held_baseline.changed | held_later.changed))
        if capped:
            baseline = self.baseline.copy()
            baseline[rows] = held_baseline.values
            later = self.later.copy()
            later[rows] = held_later.values
            checks.append(Check(CAPPED, replace(self, baseline=baseline, later=later), capped))
        return checks


class Check(NamedTuple):
    """A comparison that is made in another way, and the number of people whom that `concerns`."""

    name: str
    comparison: Comparison
    concerns: int
