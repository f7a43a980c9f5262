"""Diagnosis where no formula can be read: for a method that has none, for a few people, or for shuffled rows.

The method is run again under known conventions, and one is named only if it reproduces every row.
"""

from functools import partial

import numpy as np

from bacalc_bench.agreement.diagnosis.case import Case, Explanation
from bacalc_bench.agreement.diagnosis.conventions import (
    OUT_OF_ORDER,
    Convention,
    Recipe,
    constant_conventions,
    marker_conventions,
    other_groups,
)
from bacalc_bench.agreement.diagnosis.known_options import Stage
from bacalc_bench.agreement.diagnosis.known_tools import KNOWN_TOOLS
from bacalc_bench.agreement.diagnosis.naming import wording
from bacalc_bench.agreement.diagnosis.s2_ba import with_fitted_s2_ba
from bacalc_bench.agreement.diagnosis.search import Search
from bacalc_bench.agreement.diagnosis.target import Closeness
from bacalc_bench.agreement.diagnosis.variants import AS_IT_IS
from bacalc_bench.support.arrays import straight_line

MOST_CAUSES = 4
# Up to this many rows every single convention is extended, and the slow imputers are tried.
FEW_ROWS = 100
ROWS_FOR_SLOW_IMPUTERS = 5000
# Shuffled rows give no hint of which marker to refit without, and trying each would take too long beyond this.
ROWS_FOR_SHUFFLED_MARKERS = 20_000
# With more rows, the search goes on only while each step shrinks the distance to less than this share.
CLOSER = 0.9
# A match that chance would bring about more often than this, among the recipes tried, is not reported.
CHANCE = 0.05
# The width over which a wrong score is taken to scatter, in years or else in SDs.
SCATTER_IN_YEARS = 10
SCATTER_IN_SDS = 1
FEWEST_ROWS_TO_SORT = 10
SPARE_ROWS = 3
COARSEST_ROUNDING = 0.0051


def explain_in_order(case: Case, only_scale: bool = False) -> Explanation | None:
    """`only_scale` says that the column is known to be a function of the reference's scores."""
    conventions = [one for one in _conventions(case) if one.stage is Stage.SCALE or not only_scale]
    search = Search(partial(_closeness, case), conventions)
    if len(case.target.column) <= FEW_ROWS:
        pairs = search.closest(AS_IT_IS, most=2, width=FEW_ROWS, progress=np.inf)
    else:
        pairs = search.closest(AS_IT_IS, most=2, width=2, progress=CLOSER)
    recipes = [pairs]
    if not search.judge(pairs).matches:
        for tool in KNOWN_TOOLS:
            recipes.append(frozenset(one for one in search.conventions if one.cause.id in tool))
        if search.judge(pairs).distance < CLOSER * search.judge(AS_IT_IS).distance:
            recipes.append(search.closest(pairs, most=MOST_CAUSES - len(pairs), width=1, progress=CLOSER))
    return _first_match(case, search, recipes, AS_IT_IS)


def explain_out_of_order(case: Case, with_a_fault: bool) -> Explanation | None:
    """`with_a_fault` tries one further convention too."""
    if np.count_nonzero(np.isfinite(case.target.column)) < FEWEST_ROWS_TO_SORT or case.same_input:
        return None
    start = frozenset([OUT_OF_ORDER])
    if not with_a_fault:
        search = Search(partial(_closeness, case), [])
        return _explanation(case, search, start) if search.judge(start).matches else None
    conventions = _conventions(case)
    if case.model.trained and len(case.target.column) > ROWS_FOR_SHUFFLED_MARKERS:
        conventions = [convention for convention in conventions if not convention.marker]
    search = Search(partial(_closeness, case), conventions)
    return _first_match(case, search, [search.closest(start, most=1, width=1, progress=0)], start)


def explain_as_a_line(case: Case) -> Explanation | None:
    """A shift or a rescaling has so few numbers that a handful of people can show it."""
    column = case.target.column
    expected = case.reference.values
    both = np.isfinite(column) & np.isfinite(expected)
    # Coarse rounding can make any small fault look like a shift.
    if not both.any() or case.target.rounding_errors.max() > COARSEST_ROUNDING:
        return None
    differences = (column - expected)[both]
    shift = float(differences.min() + differences.max()) / 2
    intercept, slope = straight_line(expected[both], column[both])
    lines = [
        (wording.other_constant(shift, is_rounding=False), expected + shift),
        (wording.rescaled(slope, round(intercept, 6)), intercept + slope * expected),
    ]
    for numbers, (cause, scores) in enumerate(lines, start=1):
        has_spare_rows = len(np.unique(expected[both])) >= numbers + SPARE_ROWS
        if has_spare_rows and case.target.closeness(scores).matches and _is_beyond_chance(case, len(lines), numbers):
            return Explanation([case.measured(cause, scores, expected)], scores, case.target.allowed)
    return None


def _closeness(case: Case, recipe: Recipe) -> Closeness:
    return case.target.closeness(case.variants.scores(recipe), any_order=OUT_OF_ORDER in recipe)


def _conventions(case: Case) -> list[Convention]:
    model = case.model
    is_small = len(case.target.column) <= ROWS_FOR_SLOW_IMPUTERS
    conventions = [convention for convention in case.conventions if is_small or not convention.slow]
    conventions += constant_conventions(model)
    if case.same_input:
        return conventions
    if model.trained and model.by:
        conventions.append(other_groups(model, None, is_sex=False))
    if model.trained and case.sex and not case.is_sex(model.by):
        conventions.append(other_groups(model, case.sex, is_sex=True))
    terms = {term.marker: term for formula in case.formulas.values() for term in formula.terms}
    for name in case.variants.sample.names:
        conventions += marker_conventions(model, case.inputs[name], terms.get(name), case.variants.trained_apart)
    return conventions


def _first_match(case: Case, search: Search, recipes: list[Recipe], start: Recipe) -> Explanation | None:
    """A fixed convention outranks a fitted S²_BA."""
    fitted = [with_fitted_s2_ba(case.target.column, case.variants, recipe) for recipe in (start, recipes[0])]
    for recipe in [*recipes, *filter(None, fitted)]:
        fitted_numbers = 0 if recipe in recipes else 1
        if search.judge(recipe).matches and _is_beyond_chance(case, search.recipes_tried, fitted_numbers):
            return _explanation(case, search, search.proven(recipe, start, gain=1))
    return None


def _is_beyond_chance(case: Case, tries: int, fitted_numbers: int) -> bool:
    """Say whether the column has enough rows and digits for a match to be no accident."""
    # Each fitted number can always match one row.
    allowed = case.target.allowed[np.isfinite(case.target.column)][fitted_numbers:]
    scatter = SCATTER_IN_YEARS if case.model.in_years else SCATTER_IN_SDS
    chance_for_each_row = np.clip(2 * allowed / scatter, 1e-300, 1)
    # Bonferroni's bound over the recipes tried.
    return bool(np.log(tries) + np.log(chance_for_each_row).sum() < np.log(CHANCE))


def _explanation(case: Case, search: Search, recipe: Recipe) -> Explanation:
    scores = case.variants.scores(recipe)
    assert scores is not None, "A recipe that matches has scores."
    if OUT_OF_ORDER in recipe:
        scores = case.target.in_its_order(scores)
    return Explanation(case.causes_of(recipe, [search]), scores, case.target.allowed)
