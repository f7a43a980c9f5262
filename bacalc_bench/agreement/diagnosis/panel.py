"""Which of a table's columns a score was computed from, with no method to say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bacalc_bench.agreement.diagnosis.inputs import MOST_COLUMNS, Input, Inputs, numeric_columns
from bacalc_bench.agreement.diagnosis.reading.further import select_for_a_distance, select_markers
from bacalc_bench.agreement.diagnosis.reading.least_squares import Rows, least_squares
from bacalc_bench.agreement.diagnosis.reading.outer import likely_at_a_limit
from bacalc_bench.agreement.diagnosis.reading.reader import Reading, read_formula
from bacalc_bench.agreement.rounding import rounding_of
from bacalc_bench.data.catalogue import parse_header
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.markers import find_marker
from bacalc_bench.data.names import catalogued_headers
from bacalc_bench.methods.entries import EXACT
from bacalc_bench.methods.formula import AGE, Term
from bacalc_bench.support.arrays import Floats, Integers, Mask

ROWS_TO_SELECT_ON = 1000
# A formula in the right markers leaves less than this share of what age alone does, even if it is not exact.
NEARLY_EXACT = 0.1
LOGARITHMS = {("log", 0.0): "log", ("log", 1.0): "log1p"}


@dataclass(frozen=True)
class Panel:
    """The markers as a method's panel would spell them, and the column by whose groups the formula differs."""

    markers: list[str]
    by: str | None = None


class PanelFinder:
    """`named` are the markers that the user gave, if any. Otherwise every column of numbers may be one."""

    def __init__(self, people: Dataset, column: Floats, age: str, sex: str | None, named: Sequence[str] | None) -> None:
        self.people = people
        self.sex = sex
        self.named = named
        self.age = people.variable(age)
        self.rows = Rows(column, rounding_of(column)[0] + EXACT, {AGE: self.age.numbers})

    def of_a_formula(self) -> Panel | None:
        """The markers of a formula that gives the column, or very nearly. Each sex may have its own."""
        people = [np.ones(len(self.rows), bool)]
        if self.sex:
            people += sorted(self.people.variable(self.sex).sexes.masks().values(), key=np.count_nonzero)[-1:]
        for candidates in self._candidates():
            for members in people:
                reading = self._reading(candidates, self._some_rows(candidates, members))
                if reading is not None:
                    return Panel(self._used(reading), reading.idea.by)
        return None

    def _reading(self, candidates: dict[str, Floats], some: Rows) -> Reading | None:
        terms = [Term(AGE, 0.0), *select_markers(some, [Term(AGE, 0.0)], list(candidates))]
        fit = least_squares(some.take(np.isfinite(sum(some.columns[term.marker] for term in terms))), terms)
        if len(terms) == 1 or fit is None:
            return None
        inputs = Inputs(self.people, [self._input(term.marker) for term in terms[1:]], self.sex)
        columns = {AGE: self.age.numbers} | {term.marker: candidates[term.marker] for term in terms[1:]}
        surroundings = inputs.surroundings(with_other_markers=self.named is None)
        reading = read_formula(replace(self.rows, columns=columns), fit.formula, surroundings)
        if reading is None or reading.is_exact:
            return reading
        return reading if all(one.share_left < NEARLY_EXACT for one in reading.estimates.values()) else None

    def of_a_distance(self) -> Panel | None:
        """The markers of a Mahalanobis distance that gives the column, if it looks like one."""
        candidates = next(self._candidates())
        some = self._some_rows(candidates, np.ones(len(self.rows), bool))
        terms = select_for_a_distance(some, list(candidates), with_logarithms=self.named is None)
        return Panel(self._spelt(terms, candidates)) if terms else None

    def _candidates(self) -> Iterator[dict[str, Floats]]:
        """Yield the columns that the catalogue knows, and then all. Other scores in the table would mislead first."""
        if self.named is not None:
            yield {name: find_marker(self.people, name).values() for name in self.named}
            return
        headers = self.people.headers
        catalogued = [parse_header(header).key for header in catalogued_headers(headers)]
        yield self._numbers([find_marker(self.people, name).source.header for name in catalogued])
        if len(headers) <= MOST_COLUMNS:
            yield self._numbers([header for header in headers if header not in (self.people.id_header, self.sex)])

    def _numbers(self, headers: list[str]) -> dict[str, Floats]:
        columns = numeric_columns(self.people, [header for header in headers if header != self.age.header])
        column = self.rows.response
        itself = [column, column - self.age.numbers, column + self.age.numbers]
        allowed = 2 * self.rows.allowed.max()
        return {
            header: values
            for header, values in columns.items()
            if not any(np.allclose(values[:100], same[:100], atol=allowed, equal_nan=True) for same in itself)
        }

    def _some_rows(self, candidates: dict[str, Floats], members: Mask) -> Rows:
        """The people with the fewest gaps, without those whose score a limit may have held."""
        scored = np.flatnonzero(members & np.isfinite(self.rows.response + self.age.numbers))
        if len(scored):
            scored = scored[~likely_at_a_limit(self.rows.take(scored))]
        scored = np.random.default_rng(0).permutation(scored)
        gaps: Integers = sum((np.isnan(values[scored]) for values in candidates.values()), np.zeros(len(scored), int))
        rows = Rows(self.rows.response, self.rows.allowed, {**self.rows.columns, **candidates})
        return rows.take(scored[np.argsort(gaps, kind="stable")[:ROWS_TO_SELECT_ON]])

    def _input(self, name: str) -> Input:
        marker = find_marker(self.people, name)
        return Input(name, marker.source.header, marker.unit, marker.marker)

    def _used(self, reading: Reading) -> list[str]:
        """The markers whose coefficient is not zero."""
        estimates = list(reading.estimates.values())
        used = [
            term
            for term in estimates[0].formula.terms
            if term.marker != AGE and not all(estimate.is_zero(term.marker) for estimate in estimates)
        ]
        return self._spelt(used, reading.columns)

    def _spelt(self, terms: list[Term], columns: Mapping[str, Floats]) -> list[str]:
        """The markers in the order in which the user, or else the table, has them."""
        order = list(self.named or self.people.headers)
        terms = sorted(terms, key=lambda term: order.index(term.marker))
        return [term.marker if self.named else self._spelling(term, columns[term.marker]) for term in terms]

    def _spelling(self, term: Term, values: Floats) -> str:
        """A marker under its logarithm, or the column that already holds that, as BioAge's lncrp does."""
        logarithm = LOGARITHMS.get((term.transform, term.shift))
        if logarithm is None or np.isfinite(term.low):
            return term.marker
        for header, stored in numeric_columns(self.people, [f"ln{term.marker}"]).items():
            if np.nanmedian(np.abs(stored - term.shaped(values))) < EXACT:
                return header
        return f"{logarithm}({term.marker})"
