"""What a diagnosis finds, and how it is put into words."""

from dataclasses import dataclass, field, replace

import pandas as pd

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.recovered import RecoveredFormula

# A cause is a trifle if it is worth less than this share of the largest one.
TRIFLE = 0.01
MOST_CAUSES_SPELT_OUT = 6
# These are told first, whatever their size, since the other causes make sense only under them.
OUTERMOST = ("constant-column", "rising-curve")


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
        if all(cause.is_rounding for cause in causes) and not self.rest and {"rounding"} != {one.id for one in causes}:
            listed = " ".join(cause.text for cause in causes)
            return [f"The only cause is the rounding of constants. {listed} Use every published digit to remove it."]
        for outer in causes:
            if outer.id in OUTERMOST and len(causes) > 1:
                under = replace(self, causes=[cause for cause in self.causes if cause is not outer])
                return [outer.sentence(unit), "What lies under it:", *under._cause_sentences(unit)]
        # A cause that decides who gets a score at all has no size in years, and is no trifle.
        trifles = [
            cause
            for number, cause in enumerate(causes)
            if cause.years and (cause.years < TRIFLE * causes[0].years or number >= MOST_CAUSES_SPELT_OUT)
        ]
        if len(trifles) < 2:
            return [cause.sentence(unit) for cause in self.causes]
        folded = {cause.id for cause in trifles}
        spelt_out = [cause for cause in self.causes if cause not in trifles and cause.instead_of not in folded]
        return [*(cause.sentence(unit) for cause in spelt_out), _one_line(trifles, unit)]


def _one_line(trifles: list[Cause], unit: str) -> str:
    markers: dict[str, list[str]] = {}
    for cause in trifles:
        of_id = markers.setdefault(cause.id, [])
        if cause.marker:
            of_id.append(f"{cause.marker} × {cause.value:.3g}" if cause.id == "other-weight" else cause.marker)
    names = [f"{id} ({', '.join(dict.fromkeys(of_id))})" if of_id else id for id, of_id in markers.items()]
    return f"Smaller causes, of at most {trifles[0].years:.2g} {unit} each: {'; '.join(names)}."
