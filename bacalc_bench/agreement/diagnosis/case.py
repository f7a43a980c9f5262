"""What every part of a diagnosis works on, and what each gives back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.conventions import (
    OUT_OF_ORDER,
    Convention,
    Recipe,
    data_conventions,
    method_conventions,
)
from bacalc_bench.agreement.diagnosis.inputs import Inputs
from bacalc_bench.agreement.diagnosis.naming.knowledge import Knowledge
from bacalc_bench.agreement.diagnosis.naming.levine import LevineKnowledge
from bacalc_bench.agreement.diagnosis.recovered import RecoveredFormula
from bacalc_bench.agreement.diagnosis.search import Search, as_alternative
from bacalc_bench.agreement.diagnosis.target import Target
from bacalc_bench.agreement.diagnosis.variants import Variants
from bacalc_bench.agreement.differences import differs, gaps_between
from bacalc_bench.methods.formula import Formula
from bacalc_bench.methods.method import Method
from bacalc_bench.methods.published.levine import LevinePhenoAge
from bacalc_bench.scoring.fitting import Fitted
from bacalc_bench.support.arrays import Floats


@dataclass(frozen=True)
class Explanation:
    """Some causes, and the scores that they give together.

    A value is accounted for if it lies within `slack` of those. `is_exact` says that most values are.
    """

    causes: list[Cause]
    scores: Floats
    slack: Floats
    is_exact: bool = True
    formula: RecoveredFormula | None = None


@dataclass(frozen=True)
class Case:
    """A column and the method that it should match. `reference` is that method as it is, and `sex` a column's name.

    `same_input` says that both are known to have had the same matrix, so that only the formula can differ.
    """

    target: Target
    variants: Variants
    reference: Fitted
    sex: str | None
    same_input: bool

    @property
    def model(self) -> Method:
        return self.variants.model

    @property
    def can_refit(self) -> bool:
        return self.model.trained and not self.variants.is_frozen

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs.of(self.reference, self.variants.data, self.sex)

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        """The reference's formula for each of its groups. It is empty for a method that has none."""
        return self.inputs.formulas(self.reference.model)

    @cached_property
    def knowledge(self) -> Knowledge:
        if isinstance(self.model, LevinePhenoAge):
            return LevineKnowledge(self.model)
        return Knowledge(is_published=not self.model.trained)

    @cached_property
    def conventions(self) -> list[Convention]:
        """Those that concern no single marker, constant or group."""
        conventions = list(method_conventions(self.model))
        if not self.same_input:
            variants = self.variants
            conventions += data_conventions(
                self.model, len(variants.sample), variants.trained_apart, variants.has_missing
            )
        return conventions

    def is_sex(self, header: str | None) -> bool:
        people = self.variants.data
        return bool(header and self.sex and people.variable(header) is people.variable(self.sex))

    def cause_of_cap(self, cap: float, scale: float) -> Cause | None:
        """The known cause of a highest score. One of 110 or 120 was typed as such, whatever else lies near it."""
        if not np.isfinite(cap) or cap % 5 == 0:
            return None
        return self.knowledge.other_cap(cap, self.target.allowed.min() + 1e-4, scale)

    def measured(self, cause: Cause, with_it: Floats, without: Floats) -> Cause:
        """The cause, with the size of its effect."""
        gaps = gaps_between(with_it, without)
        rows = int(np.count_nonzero(differs(with_it, without, self.target.allowed)))
        return replace(cause, years=float(gaps.mean()) if len(gaps) else 0.0, rows=rows)

    def causes_of(self, recipe: Recipe, searches: Iterable[Search]) -> list[Cause]:
        """Each convention's effect is how the scores change when it alone is undone.

        The first of the `searches` that has a convention says which others would do as well.
        """
        scores = self.variants.scores(recipe)
        assert scores is not None, "A recipe is chosen by its scores."
        causes = []
        for convention in sorted(recipe, key=lambda convention: convention.cause.text):
            undone = self.variants.scores(recipe - {convention})
            if convention is OUT_OF_ORDER:
                undone = self.target.column
            cause = self.measured(convention.cause, scores, self.reference.values if undone is None else undone)
            causes.append(cause)
            for search in searches:
                if convention in search.conventions:
                    causes += [as_alternative(other, cause) for other in search.alternatives(convention, recipe)]
                    break
        return causes
