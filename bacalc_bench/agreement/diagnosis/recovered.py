"""A column's formula beside the reference's, as a table and as JSON."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.agreement.diagnosis.inputs import Inputs
from bacalc_bench.agreement.diagnosis.reading.estimate import rows_needed
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.methods.formula import Formula, Term
from bacalc_bench.scoring.fitting import Fitted

COLUMNS_AS_TEXT = ["Term", "Unit", "Your coefficient", "Reference's"]


class SideBySide(NamedTuple):
    """The column's formula and the reference's, for one group or, with no `group`, for everyone."""

    group: str | None
    found: Formula
    expected: Formula


@dataclass(frozen=True)
class RecoveredFormula:
    """What a column computes, beside what the reference does.

    Attributes
    ----------
    by : str or None
        The column by whose groups the formula or the reference's differs.
    around : list of str
        What is done to the sum afterwards, such as clipping, in sentences.
    """

    parts: Sequence[SideBySide]
    inputs: Inputs
    by: str | None
    around: list[str]

    @classmethod
    def of_a_match(cls, fitted: Fitted, people: Dataset) -> "RecoveredFormula | None":
        """A column that equals a method has that method's formula, if enough people show it."""
        inputs = Inputs.of(fitted, people, sex=None)
        members = fitted.sample.group_masks()
        parts = []
        for group, formula in inputs.formulas(fitted.model).items():
            if group in members and np.isfinite(fitted.values[members[group]]).sum() >= rows_needed(formula):
                parts.append(SideBySide(group if fitted.model.by else None, formula, formula))
        return cls(parts, inputs, fitted.model.by, around=[]) if parts else None

    def to_dict(self) -> dict[str, Any]:
        """`intercept` and `terms` are those of one formula. With groups, each is under `groups`."""
        groups = [self._part_as_dict(part) for part in self.parts]
        if self.by is None:
            return groups[0] | {"by": None, "groups": [], "around": self.around}
        terms = [term for group in groups for term in group["terms"]]
        pooled = {"group": None, "intercept": None, "expected_intercept": None, "terms": terms}
        return pooled | {"by": self.by, "groups": groups, "around": self.around}

    def _part_as_dict(self, part: SideBySide) -> dict[str, Any]:
        terms = []
        for term in part.found.terms:
            source = self.inputs[term.marker]
            name, found = self.inputs.as_stored(term)
            _, expected = self.inputs.as_stored(part.expected.by_marker.get(term.marker, Term(term.marker, 0.0)))
            terms.append(
                {
                    "marker": source.header if name == source.label else name,
                    "unit": source.unit,
                    "transform": _transform(found),
                    "shift": 0.0 if _transform(found) == "log1p" else found.shift,
                    "low": found.low if np.isfinite(found.low) else None,
                    "high": found.high if np.isfinite(found.high) else None,
                    "step": found.step or None,
                    "coefficient": found.coefficient,
                    "expected": expected.coefficient,
                    "expected_transform": _transform(expected),
                    "group": part.group,
                }
            )
        return {
            "group": part.group,
            "intercept": part.found.intercept,
            "expected_intercept": part.expected.intercept,
            "terms": terms,
        }

    def table(self) -> pd.DataFrame:
        """A row for each term. One whose shape differs has a row for each side."""
        rows = []
        for group, found, expected in self.parts:
            rows.append((group, "intercept", "", found.intercept, expected.intercept))
            for term in found.terms:
                other = expected.by_marker.get(term.marker, Term(term.marker, 0.0))
                ours = spelt(*self.inputs.as_stored(other))
                theirs = spelt(*self.inputs.as_stored(term))
                unit = self.inputs[term.marker].unit or ""
                if theirs == ours or not other.coefficient:
                    rows.append((group, theirs, unit, term.coefficient, other.coefficient))
                else:
                    rows.append((group, theirs, unit, term.coefficient, np.nan))
                    rows.append((group, ours, unit, np.nan, other.coefficient))
        table = pd.DataFrame(rows, columns=["group", "term", "unit", "coefficient", "expected"])
        return table if self.by else table.drop(columns="group")

    def as_text(self) -> list[tuple[str, ...]]:
        """The table's heading and rows, for a terminal."""
        table = self.table()
        for name in ("coefficient", "expected"):
            table[name] = ["" if np.isnan(value) else f"{value: z.6g}" for value in table[name]]
        heading = [self.by, *COLUMNS_AS_TEXT] if self.by else COLUMNS_AS_TEXT
        return [tuple(heading), *table.itertuples(index=False, name=None)]


def _transform(term: Term) -> str:
    return "log1p" if (term.transform, term.shift) == ("log", 1) else term.transform


def spelt(name: str, term: Term) -> str:
    """A term's shape as an expression, such as "ln(max(crp, 0.01))"."""
    text = name
    if term.step:
        text = f"{'floor' if term.rounding == 'down' else 'round'}({text}, to {term.step:.4g})"
    if np.isfinite(term.low):
        text = f"max({text}, {term.low:.5g})"
    if np.isfinite(term.high):
        text = f"min({text}, {term.high:.5g})"
    if term.shift:
        text = f"{text} + {term.shift:.5g}".replace("+ -", "− ")
    patterns = {"none": "{}", "log": "ln({})", "sqrt": "sqrt({})", "square": "({})²", "reciprocal": "1 / ({})"}
    return patterns[term.transform].format(text)
