"""Reading a column's whole formula back: its terms, pooled or by group, and any curve or limits around them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from bacalc_bench.agreement.diagnosis.reading.estimate import Estimate, estimate_formula, rows_needed, spread_rows
from bacalc_bench.agreement.diagnosis.reading.further import select_markers
from bacalc_bench.agreement.diagnosis.reading.least_squares import LARGEST_RESIDUAL, Rows
from bacalc_bench.agreement.diagnosis.reading.outer import Curve, Limits, find_limits, fit_curve, likely_at_a_limit
from bacalc_bench.agreement.diagnosis.reading.quick_fits import error_by_group, error_under, share_left_by_a_curve
from bacalc_bench.agreement.diagnosis.reading.shapes import UnitSizes, defined_on
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.sample import EVERYONE
from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.support.arrays import Floats, Integers, Mask

ROWS_TO_WEIGH_IDEAS = 1000
FEWEST_ROWS_FOR_A_CURVE = 100
MOST_ROUNDS = 4
# An idea is tried if a quick fit leaves less than the first share of the residuals. Below the second, it goes first.
PROMISING = 0.75
COMPELLING = 0.3
# Rounding alone leaves a mean residual of half the allowed error.
MORE_THAN_ROUNDING = 0.6
# An inexact reading replaces a simpler one if it leaves less than this share of its error.
CLEARLY_CLOSER = 0.6
# A value goes with an inexact formula if it lies within this many times the median residual.
WITHIN_NOISE = 7


@dataclass(frozen=True)
class Surroundings:
    """What else a column may rest on. The two functions are called only if the reference's markers do not explain it.

    `groupings` gives the columns that part some rows into a few classes, and `grouping` one of them for every row.
    """

    unit_sizes: UnitSizes
    curves: Sequence[Curve]
    other_markers: Callable[[], Mapping[str, Floats]]
    groupings: Callable[[Integers], Mapping[str, Integers]]
    grouping: Callable[[str], Groups]


@dataclass(frozen=True)
class Idea:
    """The kind of formula that a column may have. The terms of further markers have a coefficient of 0."""

    expected: Formula
    by: str | None = None
    curve: Curve | None = None

    @property
    def spline_error(self) -> float:
        """How far the curve may be off. It is 0 for a known curve, and for none."""
        return self.curve.error if self.curve else 0.0


@dataclass(frozen=True)
class Reading:
    """What a column computes. `estimates` and `members` are by group, and the arrays have a value for every row.

    `sums` are the formula's scores before any curve or limit, with NaN for a person who lacks a marker. A value that
    follows the formula lies within `slack` of it, and those that do are `matched`. `error` is the mean residual.
    """

    idea: Idea
    estimates: dict[str, Estimate]
    members: dict[str, Mask]
    limits: list[Limits]
    columns: Mapping[str, Floats]
    sums: Floats
    slack: Floats
    matched: Mask
    misses: int
    error: float

    @property
    def is_exact(self) -> bool:
        """Whether the formula gives most people's values, to within their rounding."""
        covers_most = self.misses < np.count_nonzero(self.matched)
        return bool(covers_most) and all(estimate.is_exact for estimate in self.estimates.values())

    @property
    def blur(self) -> float:
        return max(estimate.blur for estimate in self.estimates.values())

    @property
    def of_largest_group(self) -> Estimate:
        return max(self.estimates.values(), key=lambda estimate: len(estimate.rows))

    def finished(self, sums: Floats, age: Floats) -> Floats:
        """The column's values for these sums of terms."""
        if self.idea.curve:
            sums = self.idea.curve.apply(sums, age)
        for limits in self.limits:
            sums = limits.apply(sums, age)
        return sums

    def beats(self, other: "Reading | None") -> bool:
        if other is None:
            return True
        if self.is_exact:
            return not other.is_exact or (self.misses < other.misses / 2 and not self.idea.spline_error)
        return not other.is_exact and self.error < CLEARLY_CLOSER * other.error


def read_formula(rows: Rows, expected: Formula, surroundings: Surroundings) -> Reading | None:
    """Read a column back, starting from the reference's formula. Return None if the rows cannot tell any formula."""
    return _Reader(rows, expected, surroundings).best_reading()


class _Reader:
    def __init__(self, rows: Rows, expected: Formula, surroundings: Surroundings) -> None:
        self.rows = rows
        self.expected = expected
        self.surroundings = surroundings

    def best_reading(self) -> Reading | None:
        simplest = Idea(self.expected)
        if len(self._readable(simplest)) < rows_needed(self.expected):
            return None
        # Seeking shapes is slow and futile where a group or a known curve is at work, so an evident one goes first.
        evident = next(self._ideas(simplest, self.expected.terms, COMPELLING), None)
        best = self._read(evident) if evident else None
        if best is None or not best.is_exact:
            plain = self._read(simplest)
            if best is None or not best.beats(plain):
                best = plain
        for _ in range(MOST_ROUNDS):
            if best is None or (best.is_exact and not best.misses):
                break
            better = self._improved(best)
            if better is None:
                break
            best = better
        return best

    def _improved(self, best: Reading) -> Reading | None:
        for idea in self._ideas(best.idea, best.of_largest_group.formula.terms, PROMISING):
            reading = self._read(idea)
            if reading is not None and reading.beats(best):
                return reading
        return None

    # Reading under one idea

    @cached_property
    def _with_other_markers(self) -> Rows:
        return replace(self.rows, columns={**self.surroundings.other_markers(), **self.rows.columns})

    def _rows_for(self, idea: Idea) -> Rows:
        if idea.expected is self.expected:
            return self.rows
        columns = self._with_other_markers.columns
        return replace(self.rows, columns={term.marker: columns[term.marker] for term in idea.expected.terms})

    @cached_property
    def _complete(self) -> Mask:
        return np.isfinite(self.rows.response + sum(self.rows.columns.values()))

    @cached_property
    def _free(self) -> Mask:
        """The rows with a value and all of the reference's markers, except those that a limit may have held."""
        free = self._complete.copy()
        if free.any():
            ends = Rows(self.rows.response, self.rows.allowed, {AGE: self.rows.columns[AGE]})
            free[self._complete] = ~likely_at_a_limit(ends.take(self._complete))
        return free

    def _readable(self, idea: Idea) -> Integers:
        readable = self._free.copy()
        for term in idea.expected.terms[len(self.expected.terms) :]:
            readable &= np.isfinite(self._with_other_markers.columns[term.marker])
        return np.flatnonzero(readable)

    def _members(self, idea: Idea) -> dict[str, Mask]:
        if idea.by is None:
            return {EVERYONE: np.ones(len(self.rows), bool)}
        return self.surroundings.grouping(idea.by).masks()

    def _read(self, idea: Idea) -> Reading | None:
        rows = self._rows_for(idea)
        under = idea.curve.undo(rows) if idea.curve else rows
        readable = self._readable(idea)
        readable = readable[np.isfinite(under.response[readable])]
        estimates = {}
        members = {}
        sums = np.full(len(rows), np.nan)
        for label, mask in self._members(idea).items():
            own = under.take(readable[mask[readable]])
            estimate = estimate_formula(own, idea.expected, self.surroundings.unit_sizes)
            if estimate is not None:
                estimates[label] = estimate.with_bias(float(np.median(own.allowed)) / 4 if idea.spline_error else 0)
                members[label] = mask
                sums = np.where(mask, estimate.formula.scores(rows.columns), sums)
        if not estimates:
            return None

        age = rows.columns[AGE]
        scores = idea.curve.apply(sums, age) if idea.curve else sums
        compared = self._complete & np.isfinite(scores)
        allowed = rows.allowed + idea.spline_error
        slack = LARGEST_RESIDUAL * allowed
        if not all(estimate.is_exact for estimate in estimates.values()):
            slack = slack + WITHIN_NOISE * np.median(np.abs(rows.response - scores)[compared & self._free])
        limits = find_limits(Rows(rows.response, slack, {AGE: age}).take(compared), scores[compared])
        for one in limits:
            scores = one.apply(scores, age)
        with np.errstate(invalid="ignore"):
            residuals = np.abs(rows.response - scores)
        matched = compared & (residuals <= slack)
        return Reading(
            idea=idea,
            estimates=estimates,
            members=members,
            limits=limits,
            columns=rows.columns,
            sums=sums,
            slack=slack,
            matched=matched,
            misses=int(np.count_nonzero(self._complete & ~matched)),
            error=float(residuals[compared].mean()),
        )

    # Which idea to try next

    def _ideas(self, idea: Idea, shapes: Sequence[Term], largest_share: float) -> Iterator[Idea]:
        """Yield the ideas that go one step beyond this one, the most promising first."""
        positions = self._readable(idea)
        if idea.by:
            largest = max(self._members(idea).values(), key=np.count_nonzero)
            positions = positions[largest[positions]]
        some = np.random.default_rng(0).permutation(positions)[:ROWS_TO_WEIGH_IDEAS]
        rows = self._rows_for(idea).take(some)
        shapes = defined_on(rows, shapes)
        present = error_under(idea.curve, rows, shapes)
        if not present > MORE_THAN_ROUNDING * np.median(rows.allowed):
            return

        errors: dict[Callable[[], Idea | None], float] = {}
        for curve in self.surroundings.curves:
            errors[partial(replace, idea, curve=curve)] = error_under(curve, rows, shapes)
        if idea.by is None:
            for header, codes in self.surroundings.groupings(some).items():
                errors[partial(replace, idea, by=header)] = error_by_group(idea.curve, rows, shapes, codes)
        # A spline bends to almost anything, so it and further markers come only after the shapes have been sought.
        is_last_resort = largest_share == PROMISING and idea.curve is None
        if is_last_resort and len(rows) >= FEWEST_ROWS_FOR_A_CURVE:
            for of_acceleration in (False, True):
                error = present * share_left_by_a_curve(rows, idea.expected, of_acceleration)
                errors[partial(self._with_spline, idea, positions, of_acceleration)] = error
        promising = [make for make in sorted(errors, key=errors.__getitem__) if errors[make] < largest_share * present]
        makers = promising[:2]
        if is_last_resort:
            makers.append(partial(self._with_further_markers, idea, some, shapes))
        for make in makers:
            further = make()
            if further is not None:
                yield further

    def _with_spline(self, idea: Idea, positions: Integers, of_acceleration: bool) -> Idea | None:
        rows = self._rows_for(idea).take(positions)
        # The spline must reach the highest and the lowest score.
        with_scores = replace(rows, columns={"score": rows.response, "acceleration": rows.response - rows.columns[AGE]})
        some = rows.take(spread_rows(with_scores, ROWS_TO_WEIGH_IDEAS))
        curve = fit_curve(some, idea.expected, self.surroundings.unit_sizes, of_acceleration)
        return None if curve is None else replace(idea, curve=curve)

    def _with_further_markers(self, idea: Idea, some: Integers, shapes: Sequence[Term]) -> Idea | None:
        rows = self._with_other_markers.take(some)
        candidates = [name for name in rows.columns if name not in idea.expected.by_marker]
        added = [Term(term.marker, 0.0) for term in select_markers(rows, shapes, candidates)]
        if not added:
            return None
        return replace(idea, expected=Formula(idea.expected.intercept, (*idea.expected.terms, *added)))
