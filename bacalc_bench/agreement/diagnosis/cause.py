"""One reason why a column differs from a method."""

from dataclasses import dataclass

from bacalc_bench.support.words import counted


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
        scores = counted(self.rows, "score")
        effect = f"It changes {scores} and accounts for {self.years:.3g} {unit} on average."
        return f"Cause ({self.id}): {self.text} {effect} {self.remedy}"
