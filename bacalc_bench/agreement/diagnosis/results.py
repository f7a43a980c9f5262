"""What a diagnosis finds, and how it is put into words."""

from dataclasses import dataclass, field, replace

import pandas as pd

from bacalc_bench.agreement.diagnosis.recovered import RecoveredFormula

# A cause is a trifle if it is worth less than this share of the largest one.
TRIFLE = 0.01
MOST_CAUSES_SPELT_OUT = 6


@dataclass(frozen=True)
class Cause:
    """One reason why a column differs from a method.

    Attributes
    ----------
    id : str
        The name of the cause, such as ``"signed-r-char"``. It is stable across releases.
    text : str
        The cause in a sentence.
    remedy : str
        What to change, for the column to match.
    marker : str or None
        The column of the marker concerned, or "age", if the cause concerns only one.
    value : float or None
        The number that was fitted to reproduce the column, if there is one.
    is_rounding : bool
        Whether it is no more than a rounded constant or value.
    years : float
        The mean absolute change that the cause makes to the scores, in their unit.
    rows : int
        The number of people whose score it changes.
    instead_of : str or None
        The id of another cause from which these data cannot tell this one apart.
    """

    id: str
    text: str
    remedy: str
    marker: str | None = None
    value: float | None = None
    is_rounding: bool = False
    years: float = 0.0
    rows: int = 0
    instead_of: str | None = None

    def sentence(self, unit: str) -> str:
        """Name the cause, and say how much it matters and what to change."""
        if self.instead_of:
            return f"Or, equally ({self.id}): {self.text}"
        scores = "1 score" if self.rows == 1 else f"{self.rows:,} scores"
        effect = f"It changes {scores} and accounts for {self.years:.3g} {unit} on average."
        return f"Cause ({self.id}): {self.text} {effect} {self.remedy}"


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    """Why a column differs from a method, as far as that can be told.

    Attributes
    ----------
    causes : list of Cause
        Largest first. It is empty if none were found.
    explained : float
        One minus the mean absolute remainder over the mean absolute difference, where both sides have a score.
    remainder : float
        The largest absolute difference that remains after the causes.
    formula : RecoveredFormula or None
        What the column computes, if that can be read back.
    rest : list of str
        Sentences on what the causes leave. It is empty if they reproduce every row.
    dependence : pandas.DataFrame
        How the remainder goes with each marker, age, sex and missingness: the columns are ``variable``, ``pearson``,
        ``slope_per_sd`` and ``explained``, and the last row is for all of them together. Only variables whose
        correlation is beyond chance are listed.
    """

    causes: list[Cause] = field(default_factory=list)
    explained: float
    remainder: float
    formula: RecoveredFormula | None = None
    rest: list[str] = field(default_factory=list)
    dependence: pd.DataFrame = field(default_factory=pd.DataFrame)

    def sentences(self, unit: str) -> list[str]:
        """Put the diagnosis into plain sentences, for scores that are in `unit`."""
        if not self.causes and self.formula:
            return ["The column has the reference's formula.", *self.rest]
        if not self.causes:
            return [
                "No known convention, and no formula in age and the markers, reproduces these scores.",
                *self.rest,
            ]
        sentences = self._cause_sentences(unit)
        if self.rest:
            # 99.96% must not read as all of it.
            share = min(self.explained, 0.999) if self.explained < 1 - 1e-6 else 1
            return [*sentences, f"That explains {share:.1%} of the difference where both have a score.", *self.rest]
        if self.remainder:
            return [*sentences, f"After that, no difference is larger than {self.remainder:.2g} {unit}."]
        return [*sentences, "After that, no difference remains."]

    def _cause_sentences(self, unit: str) -> list[str]:
        causes = [cause for cause in self.causes if not cause.instead_of]
        if all(cause.is_rounding for cause in causes) and causes[0].id != "rounding" and not self.rest:
            listed = " ".join(cause.text for cause in causes)
            return [f"The only cause is the rounding of constants. {listed} Use every published digit to remove it."]
        if len(causes) > 1 and any(cause.id == "rising-curve" for cause in causes):
            (curve,) = [cause for cause in causes if cause.id == "rising-curve"]
            under = replace(self, causes=[cause for cause in self.causes if cause is not curve])
            return [curve.sentence(unit), "Under that curve:", *under._cause_sentences(unit)]
        # A cause that decides who gets a score at all has no size in years.
        trifles = [
            cause
            for number, cause in enumerate(causes)
            if cause.years and (cause.years < TRIFLE * causes[0].years or number >= MOST_CAUSES_SPELT_OUT)
        ]
        if len(trifles) < 2:
            trifles = []
        folded = {cause.id for cause in trifles}
        sentences = [
            cause.sentence(unit) for cause in self.causes if cause not in trifles and cause.instead_of not in folded
        ]
        if trifles:
            names = ", ".join(f"{cause.id} ({cause.marker})" if cause.marker else cause.id for cause in trifles)
            sentences.append(f"Smaller causes, of at most {trifles[0].years:.2g} {unit} each: {names}.")
        return sentences
