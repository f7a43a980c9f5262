"""A search for the conventions that bring a method closest to a column.

A set of conventions is a *recipe*. The search tries each convention alone, then adds a second to the closest few,
and so on. What "close" means is up to a judge, which may look at the formula alone, or at certain rows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.conventions import Convention, Recipe
from bacalc_bench.agreement.diagnosis.target import Closeness

Judge = Callable[[Recipe], Closeness]


class Search:
    """A search among some conventions. It remembers the verdict on every recipe."""

    def __init__(self, judge: Judge, conventions: Sequence[Convention]) -> None:
        self.judge = cache(judge)
        self.conventions = conventions

    @property
    def recipes_tried(self) -> int:
        return self.judge.cache_info().currsize

    def closest(self, start: Recipe, *, most: int, width: int, progress: float) -> Recipe:
        """Add up to `most` conventions, and stop at the first size that has a match.

        The `width` closest recipes of each size are extended, as long as the best has less than `progress` times
        the distance of the best before it.
        """
        best = start
        frontier = [start]
        for _ in range(most):
            if self.judge(best).matches:
                break
            ranked = self._distinct(self._additions(frontier), unlike=frontier)
            if not ranked:
                break
            came_closer = self.judge(ranked[0]).distance < progress * self.judge(best).distance
            best = min(best, ranked[0], key=self._rank)
            if not came_closer:
                break
            frontier = ranked[:width]
        return best

    def proven(self, recipe: Recipe, start: Recipe, gain: float) -> Recipe:
        """Keep the conventions that a match needs or, short of a match, that each cut the distance `gain` times."""
        verdict = self.judge(recipe)
        for convention in reversed(self.conventions):
            if convention in recipe - start:
                without = self.judge(recipe - {convention})
                is_needed = not without.matches if verdict.matches else without.distance > gain * verdict.distance
                if not is_needed:
                    return self.proven(recipe - {convention}, start, gain)
        return recipe

    def alternatives(self, convention: Convention, recipe: Recipe) -> list[Convention]:
        """The conventions that match just as well in this one's place."""
        rest = recipe - {convention}
        found = {(convention.cause.id, convention.cause.marker): convention}
        for other in self.conventions:
            is_too_slow = other.slow and not convention.slow
            if not is_too_slow and _may_add(rest, other) and self.judge(rest | {other}).matches:
                found.setdefault((other.cause.id, other.cause.marker), other)
        return list(found.values())[1:]

    def _additions(self, recipes: list[Recipe]) -> Iterator[Recipe]:
        for recipe, convention in product(recipes, self.conventions):
            if _may_add(recipe, convention):
                yield recipe | {convention}

    def _rank(self, recipe: Recipe) -> tuple[bool, float]:
        verdict = self.judge(recipe)
        # Of matches that differ only by arithmetic, the earlier convention wins.
        return not verdict.matches, round(verdict.distance, 5) if verdict.matches else verdict.distance

    def _distinct(self, recipes: Iterator[Recipe], unlike: list[Recipe]) -> list[Recipe]:
        """The recipes, closest first. Those at the same distance have the same effect, so the first stands for all."""
        by_effect: dict[tuple[bool, str], Recipe] = {}
        for recipe in [*unlike, *recipes]:
            verdict = self.judge(recipe)
            if np.isfinite(verdict.distance):
                by_effect.setdefault((verdict.matches, f"{round(verdict.distance, 9):.6e}"), recipe)
        return sorted((recipe for recipe in by_effect.values() if recipe not in unlike), key=self._rank)


def _may_add(recipe: Recipe, convention: Convention) -> bool:
    return all(convention.slot != other.slot for other in recipe)


def as_alternative(other: Convention, cause: Cause) -> Cause:
    return replace(other.cause, years=cause.years, rows=cause.rows, instead_of=cause.id)
