"""Holding each variant of a method to its reference: BioAge where it ran, and otherwise the plain method."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from bacalc_bench.agreement.diagnosis.diagnose import diagnose
from bacalc_bench.agreement.diagnosis.results import Diagnosis
from bacalc_bench.agreement.differences import differs, gaps_between
from bacalc_bench.data.cohort import Cohort
from bacalc_bench.methods.registry import Copy, python_twin
from bacalc_bench.scoring.scores import Score, Scores
from bacalc_bench.support.progress import announce


@dataclass(frozen=True)
class Comparison:
    """One variant against its reference. `n` counts the people whom both score; differences are among those."""

    variant: Score
    reference: Score
    n: int
    differing: int
    scored_by_one: int
    mae: float
    largest_difference: float
    tolerance: float
    diagnosis: Diagnosis | None

    @property
    def matches(self) -> bool:
        return self.differing == 0


@dataclass(frozen=True)
class FidelityResult:
    comparisons: list[Comparison]

    @property
    def references(self) -> dict[str, str]:
        """The name of each variant's reference."""
        return {one.variant.name: one.reference.name for one in self.comparisons}


def hold_to_references(cohort: Cohort, scores: Scores) -> FidelityResult:
    announce("Holding the variants to their references")
    families = defaultdict(list)
    for score in scores.values():
        # A copy is meant to differ from its original.
        if not isinstance(score.setup.entry, Copy):
            families[score.setup.entry.family].append(score)
    comparisons = []
    for members in families.values():
        reference, *variants = sorted(members, key=_standing)
        comparisons += [_compare(variant, reference, cohort) for variant in variants]
    return FidelityResult(comparisons)


def _standing(score: Score) -> int:
    """BioAge itself comes first, then the plain method, then the rest."""
    if score.setup.entry.is_bioage:
        return 0
    return 1 if score.setup.entry.is_plain else 2


def _compare(variant: Score, reference: Score, cohort: Cohort) -> Comparison:
    tolerance = reference.setup.entry.tolerance
    differing = int(differs(variant.values, reference.values, tolerance).sum())
    gaps = gaps_between(variant.values, reference.values)
    return Comparison(
        variant=variant,
        reference=reference,
        n=len(gaps),
        differing=differing,
        scored_by_one=int(np.count_nonzero(np.isnan(variant.values) != np.isnan(reference.values))),
        mae=gaps.mean() if len(gaps) else np.nan,
        largest_difference=gaps.max(initial=0),
        tolerance=tolerance,
        diagnosis=_diagnose(variant, reference, cohort) if differing else None,
    )


def _diagnose(variant: Score, reference: Score, cohort: Cohort) -> Diagnosis | None:
    """None where the reference cannot be run again under other conventions."""
    if reference.setup.entry.is_function or reference.model.scores_out_of_fold:
        return None
    # Of two of our own methods that were given one matrix, only the formulas can differ.
    same_input = variant.sample.x is reference.sample.x and isinstance(variant.setup.entry.implementation, str)
    same_input = same_input and not _has_own_options(variant) and not _has_own_options(reference)
    return diagnose(
        variant.values,
        python_twin(reference.model),
        cohort.people,
        train=reference.setup.training_people(cohort),
        sex=cohort.roles.sex,
        tolerance=reference.setup.entry.tolerance,
        same_input=same_input,
    )


def _has_own_options(score: Score) -> bool:
    """Whether published constants were replaced, which can amount to leaving a marker out or changing its unit."""
    return bool(score.model.get_params().get("constants"))
