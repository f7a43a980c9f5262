"""The result of verifying a column, in words and as JSON."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.recovered import RecoveredFormula
from bacalc_bench.agreement.diagnosis.results import Diagnosis
from bacalc_bench.agreement.differences import gaps_between
from bacalc_bench.support.arrays import Floats
from bacalc_bench.support.words import counted, listed


@dataclass(frozen=True, kw_only=True)
class Identified:
    """How a column relates to the method that was found for it.

    `settings` are the options that had to be set, and `preset_of` the plain method if the one found is its preset.
    """

    is_only_nearest: bool
    settings: Mapping[str, object]
    preset_of: str | None


@dataclass(frozen=True, kw_only=True)
class Verification:
    """What `verify` found.

    Attributes
    ----------
    passed : bool
        Whether every row is within the tolerance.
    causes : list of Cause
        Why it failed, largest first.
    explained : float
        The share of the mean absolute difference that the causes account for.
    formula : RecoveredFormula or None
        What the column computes, if that can be read back. Its `table()` sets each term beside the reference's.
    against : str
        The method's name.
    markers : list of str
        Its markers.
    method : str or None
        The same name, if no method was given and this one was found.
    finding : str
        In that case, a sentence on what was found.
    identified : Identified or None
        What that sentence rests on.
    tolerance : float
        The largest difference that passes, in `unit`.
    allowed : str
        The same in words, or the rounding.
    unit : str
        "years", or "SD" for a method that is not in years.
    rounding : str
        How the column is rounded, if it was held to that.
    given, expected : ndarray
        The column, and the method's scores.
    differing, one_sided : int
        The rows beyond the tolerance; and those of them that only one side scores.
    unscored : int
        The rows that neither side scores. They count neither as passed nor as failed.
    worst : pandas.DataFrame
        The rows that differ most.
    diagnosis : Diagnosis
        The causes, and what remains after them.
    reference : dict
        Which BioAge gave the expected scores, if it did.
    notes : list of str
        What the user should know about the method's fit.
    scope : str
        What the data did and did not put to the test.
    changes : list of pandas.DataFrame
        The cells that were not taken as they stand, each with its file, row and value.

    Examples
    --------
    >>> from bacalc_bench import load_cohort, verify
    >>> verify(load_cohort("demo"), "true_age", "kdm", markers=["sbp", "bun", "hba1c"]).passed
    False
    """

    against: str
    markers: list[str]
    unit: str
    tolerance: float
    rounding: str
    given: Floats
    expected: Floats
    differing: int
    worst: pd.DataFrame
    diagnosis: Diagnosis
    reference: dict[str, str]
    notes: list[str]
    scope: str
    changes: list[pd.DataFrame]
    identified: Identified | None = None

    @property
    def method(self) -> str | None:
        return self.against if self.identified else None

    @property
    def finding(self) -> str:
        return self._basis({}) if self.identified else ""

    @property
    def passed(self) -> bool:
        return self.differing == 0

    @property
    def causes(self) -> list[Cause]:
        return self.diagnosis.causes

    @property
    def explained(self) -> float:
        return self.diagnosis.explained

    @property
    def formula(self) -> RecoveredFormula | None:
        return self.diagnosis.formula

    @property
    def one_sided(self) -> int:
        return int(np.count_nonzero(np.isnan(self.given) != np.isnan(self.expected)))

    @property
    def unscored(self) -> int:
        return int(np.count_nonzero(np.isnan(self.given) & np.isnan(self.expected)))

    def summary(self, names: Mapping[str, str] | None = None) -> list[str]:
        """The verdict and its causes.

        Parameters
        ----------
        names : dict, optional
            What to call methods, by their code names. By default they keep those.

        Returns
        -------
        list of str
            Plain sentences, the verdict first.

        Examples
        --------
        >>> from bacalc_bench import load_cohort, verify
        >>> verify(load_cohort("demo"), "true_age", "kdm", markers=["sbp", "bun", "hba1c"]).summary()[0][:33]
        'FAIL: the column differs from kdm'
        """
        names = names or {}
        verdict, *details = self._verdict_and_details(names.get(self.against, self.against))
        return [verdict, self._basis(names), *details]

    @property
    def allowed(self) -> str:
        return f"its rounding to {self.rounding}" if self.rounding else f"{self.tolerance:g} {self.unit}"

    def _basis(self, names: Mapping[str, str]) -> str:
        """The method and its markers, and how they were found if they were not given."""
        name = names.get(self.against, self.against)
        markers = listed(self.markers)
        found = self.identified
        if found is None:
            return f"{name} was computed from {markers}."
        text = f"The column comes from {name}, on the markers {markers}"
        if found.is_only_nearest:
            text = f"The column comes from no method known here. It is nearest to {name}, on the markers {markers}"
        flags = [f"--{key.replace('_', '-')} {value}" for key, value in found.settings.items()]
        text += f", with {' '.join(flags)}." if flags else "."
        if found.preset_of:
            plain = names.get(found.preset_of, found.preset_of)
            text += f" That preset reproduces another tool. To compare it with {plain}, name that with --against."
        return text

    def _verdict_and_details(self, name: str) -> list[str]:
        gaps = gaps_between(self.given, self.expected)
        rows = len(self.given)
        against = f"{name} ({self.reference['source']})" if self.reference else name
        compared = f"{rows - self.unscored:,} rows that have a score" if self.unscored else f"{rows:,} rows"
        neither = f" Neither side scores the other {counted(self.unscored, 'row')}." if self.unscored else ""
        if self.passed:
            return [
                f"PASS: the column matches {against} within {self.allowed} in all {compared}; "
                f"the largest difference is {gaps.max(initial=0):.3g}.",
                self.scope + neither,
            ]
        lines = [
            f"FAIL: the column differs from {against} by more than {self.allowed} in {self.differing:,} of {compared}."
            + neither
        ]
        if len(gaps):
            lines.append(
                f"The mean absolute difference is {gaps.mean():.4g} {self.unit}, and the largest {gaps.max():.4g}."
            )
        if self.one_sided:
            who = counted(self.one_sided, "row has", "rows have")
            lines.append(f"{who} a score on one side only.")
        return lines + self.diagnosis.sentences(self.unit)

    def to_dict(self) -> dict[str, Any]:
        """What ``bacalc-bench verify --json`` prints.

        Returns
        -------
        dict
            The worst rows and the dependence of the difference are DataFrames.

        Examples
        --------
        >>> from bacalc_bench import load_cohort, verify
        >>> verify(load_cohort("demo"), "true_age", "kdm", markers=["sbp", "bun", "hba1c"]).to_dict()["rows"]
        2000
        """
        gaps = gaps_between(self.given, self.expected)
        return {
            "format": "bacalc-bench verification",
            "version": 1,
            "passed": self.passed,
            "against": self.against,
            "method": self.method,
            "markers": self.markers,
            "reference": self.reference,
            "tolerance": self.tolerance,
            "rounding": self.rounding,
            "rows": len(self.given),
            "differing": self.differing,
            "one_sided": self.one_sided,
            "unscored": self.unscored,
            "mae": gaps.mean() if len(gaps) else None,
            "largest_difference": gaps.max() if len(gaps) else None,
            "causes": [asdict(cause) for cause in self.causes],
            "explained": self.explained,
            "formula": self.formula.to_dict() if self.formula else None,
            "rest": self.diagnosis.rest,
            "remainder": self.diagnosis.remainder,
            "dependence": self.diagnosis.dependence,
            "worst_rows": self.worst,
        }
