"""Which known conventions account for a formula that was read back, and for the rows that it does not cover.

The formula shows by itself which markers were used, in which shapes, and in which groups. The rest is tried by
refitting, in stages that each look at their own evidence, so that a difference without a name hides no other.
"""

import numpy as np

from bacalc_bench.agreement.diagnosis.case import Case
from bacalc_bench.agreement.diagnosis.conventions import Convention, Recipe
from bacalc_bench.agreement.diagnosis.evident import evident_conventions, shares_most_terms, suspected_conventions
from bacalc_bench.agreement.diagnosis.known_options import Stage
from bacalc_bench.agreement.diagnosis.naming.coefficients import NEGLIGIBLE
from bacalc_bench.agreement.diagnosis.parts import corrected, measurements, parts_of, spread
from bacalc_bench.agreement.diagnosis.reading.least_squares import Projection
from bacalc_bench.agreement.diagnosis.reading.reader import Reading
from bacalc_bench.agreement.diagnosis.s2_ba import with_fitted_s2_ba
from bacalc_bench.agreement.diagnosis.search import Search
from bacalc_bench.agreement.diagnosis.target import NOT_COMPARABLE, Closeness
from bacalc_bench.agreement.differences import differs, gaps_between
from bacalc_bench.methods.formula import AGE
from bacalc_bench.support.arrays import Floats

ROWS_TO_COMPARE_FORMULAS = 2000
# If this many training rows with gaps are reproduced, no other rule for gaps can be behind the weights.
ROWS_THAT_SETTLE_GAPS = 100
# Short of a match, a convention is named only if the formulas, or the rows, would be this many times further apart
# without it.
GAIN_IN_FORMULA = 20
GAIN_IN_ROWS = 2
# For a published clock, these options are read from the formula instead.
READ_FROM_THE_FORMULA = ("option crp", "option route")
ONLY_IN_SCORING = ("option missing_marker", "option route")


class Refitting:
    """The stages for one reading. `slow` is a slow imputer to which the evidence points."""

    def __init__(self, case: Case, reading: Reading, slow: Convention | None = None) -> None:
        self.case = case
        self.reading = reading
        readable = reading.matched & np.isfinite(case.reference.values)
        self._probe = spread(np.flatnonzero(readable), ROWS_TO_COMPARE_FORMULAS)
        # The formula has nothing to say on a row with a gap, or with no score on one side.
        self._others = np.flatnonzero(~np.isfinite(reading.sums + case.target.column + case.reference.values))

        conventions = [one for one in case.conventions if one is slow or not one.slow]
        if not case.model.trained:
            conventions = [one for one in conventions if one.slot not in READ_FROM_THE_FORMULA]
        of_rows = [one for one in conventions if one.stage is Stage.ROWS]
        of_weights = [one for one in conventions if one.stage is Stage.WEIGHTS]
        of_weights += [one for one in of_rows if one.slot not in ONLY_IN_SCORING]
        if case.variants.has_missing:
            # Without imputation each marker has its own n, and so its own change from another divisor.
            of_weights += [one for one in conventions if one.slot == "option sd_divisor"]
        self.rows = Search(self._judge_rows, of_rows)
        self.weights = Search(self._judge_weights, [*suspected_conventions(case, reading), *of_weights])
        self.scale = Search(self._judge_formula, [one for one in conventions if one.stage is Stage.SCALE])

    def recipe(self) -> Recipe:
        evident = evident_conventions(self.case, self.reading)
        plain = frozenset(one for one in evident if one.stage is not Stage.WEIGHTS)
        has_markers = any(estimate.has_markers for estimate in self.reading.estimates.values())
        if not self.case.model.trained or not has_markers:
            return self._with_rows(plain)
        if self.case.variants.fitted(evident) is None:
            evident = plain
        is_patched = shares_most_terms(self.case, self.reading, plain)

        recipe = self._with_rows(evident)
        recipe = self._with_weights(recipe)
        if self.weights.judge(recipe).matches:
            recipe = self._with_scale(recipe)
        # Someone who changed a few terms of the finished formula did not train it again.
        if is_patched and not self.scale.judge(recipe).matches:
            recipe = plain
        return self._with_rows(recipe)

    def alternatives(self, recipe: Recipe) -> list[Search]:
        """Searches that know which conventions would serve as well as those of the recipe."""
        if not self.scale.judge(recipe).matches:
            return []
        misses = self.rows.judge(recipe).distance

        def judge(other: Recipe) -> Closeness:
            is_as_good = self.scale.judge(other).matches and self.rows.judge(other).distance < misses + 0.5
            return Closeness(0.0, is_as_good)

        imputers = [one for one in self.rows.conventions if one.slot == "impute"]
        return [Search(judge, self.scale.conventions), Search(judge, imputers)]

    def _with_rows(self, start: Recipe) -> Recipe:
        def judge(recipe: Recipe) -> Closeness:
            for stage in (self.weights, self.scale):
                if stage.judge(start).matches and not stage.judge(recipe).matches:
                    return NOT_COMPARABLE
            return self.rows.judge(recipe)

        search = Search(judge, self.rows.conventions)
        return search.proven(search.closest(start, most=3, width=1, progress=0.999), start, GAIN_IN_ROWS)

    def _with_weights(self, start: Recipe) -> Recipe:
        search = self.weights
        has_many_gaps = len(self._others) >= ROWS_THAT_SETTLE_GAPS
        if has_many_gaps and not self.case.variants.trained_apart and self.rows.judge(start).matches:
            search = Search(search.judge, [one for one in search.conventions if one.stage is not Stage.ROWS])
        return search.proven(search.closest(start, most=3, width=2, progress=0.8), start, GAIN_IN_FORMULA)

    def _with_scale(self, start: Recipe) -> Recipe:
        closest = self.scale.closest(start, most=4, width=3, progress=np.inf)
        if self.scale.judge(closest).matches:
            return self.scale.proven(closest, start, GAIN_IN_FORMULA)
        column = np.where(self.reading.matched, self.reading.sums, np.nan)
        fitted = with_fitted_s2_ba(column, self.case.variants, start)
        return fitted if fitted and self.scale.judge(fitted).matches else start

    # The judges

    def _scores_of_complete_rows(self, recipe: Recipe) -> Floats | None:
        """How a gap is scored does not concern them, so a fit without that convention serves."""
        return self.case.variants.scores(frozenset(one for one in recipe if one.slot != "option missing_marker"))

    def _verdict(self, differences: Floats) -> Closeness:
        distance = float(np.sqrt(np.mean(differences**2)))
        if not np.isfinite(distance):
            return NOT_COMPARABLE
        return Closeness(distance, distance <= self.reading.blur + NEGLIGIBLE)

    def _judge_weights(self, recipe: Recipe) -> Closeness:
        """How far the formulas differ, beyond any multiple of the markers' sum, of age and of a constant."""
        scores = self._scores_of_complete_rows(recipe)
        if scores is None or not np.isfinite(scores[self._probe]).all() or not len(self._probe):
            return NOT_COMPARABLE
        residuals = []
        for members in self.reading.members.values():
            rows = self._probe[members[self._probe]]
            design = np.vstack([np.ones(len(rows)), self.reading.columns[AGE][rows], scores[rows]])
            residuals.append(Projection(design).residuals(self.reading.sums[rows]))
        return self._verdict(np.concatenate(residuals))

    def _judge_formula(self, recipe: Recipe) -> Closeness:
        """How far the formulas differ, beyond a constant."""
        scores = self._scores_of_complete_rows(recipe)
        if scores is None or not len(self._probe):
            return NOT_COMPARABLE
        with np.errstate(invalid="ignore"):
            differences = self.reading.sums[self._probe] - scores[self._probe]
            return self._verdict(differences - differences.mean())

    def _judge_rows(self, recipe: Recipe) -> Closeness:
        """How many of the other rows differ, once the formula is the column's.

        A row that only one side scores counts twice, and a fraction of one ranks the near misses.
        """
        case = self.case
        rows = self._others
        scores = case.variants.scores(recipe)
        if scores is None:
            return NOT_COMPARABLE
        if not len(rows):
            return Closeness(0.0, matches=True)
        sums = scores[rows]
        if not self._is_the_formula(scores):
            formulas = [(part, part.estimate.formula) for part in parts_of(case, self.reading, recipe)]
            sums = corrected(case, sums, measurements(case, self.reading, recipe, rows), rows, formulas)
        predicted = self.reading.finished(sums, self.reading.columns[AGE][rows])
        column = case.target.column[rows]
        # An overflow is no matter of who gets a score.
        misses = differs(predicted, column, self.reading.slack[rows] + case.target.tolerance)
        if not case.model.trained:
            misses &= ~np.isinf(column)
        one_sided = misses & (np.isnan(predicted) != np.isnan(column))
        gap = np.sqrt(gaps_between(predicted, column)).sum() / len(rows)
        return Closeness(float(misses.sum() + one_sided.sum() + gap / (1 + gap) / 2), matches=not misses.any())

    def _is_the_formula(self, scores: Floats) -> bool:
        with np.errstate(invalid="ignore"):
            return len(self._probe) > 0 and self._verdict(self.reading.sums[self._probe] - scores[self._probe]).matches
