"""Why the coefficients differ: a factor that all of them share, and then each one's own."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from bacalc_bench.agreement.diagnosis.cause import Cause
from bacalc_bench.agreement.diagnosis.inputs import Inputs
from bacalc_bench.agreement.diagnosis.known_options import CRP
from bacalc_bench.agreement.diagnosis.naming import wording
from bacalc_bench.agreement.diagnosis.naming.knowledge import Knowledge, Known
from bacalc_bench.agreement.diagnosis.reading.estimate import Estimate
from bacalc_bench.methods.formula import Formula, Term

# Rounded constants and conversions move a coefficient by less than the first share. A wrong unit is recognised
# through a further fault of up to the second.
NEARLY = 0.005
NEARLY_ANOTHER_UNIT = 0.02
# A coefficient must be known to within this share before its factor is taken for a unit's.
SURE_ENOUGH_FOR_A_UNIT = 0.5
# A factor that was fitted must account for this many more terms than none does.
PRICE_OF_A_FITTED_SCALE = 1.6
# A difference of this many years is one of arithmetic.
NEGLIGIBLE = 3e-8
UNCHANGED = Known(1.0, None)


@dataclass(frozen=True)
class Account:
    """The known factors on one coefficient, and whether they give the very number that was read."""

    factors: list[Known]
    is_whole: bool


class Coefficients:
    """The coefficients of a column beside the reference's."""

    def __init__(self, estimate: Estimate, expected: Formula, inputs: Inputs, knowledge: Knowledge) -> None:
        self.found = estimate.formula.by_marker
        self.expected = {term.marker: term for term in expected.terms if term.coefficient}
        self.inputs = inputs
        self.knowledge = knowledge
        self.margins = {}
        for marker, term in self.found.items():
            size = np.abs(term.shaped(estimate.rows.columns[marker][:500])).mean()
            self.margins[marker] = estimate.margins[marker] + NEGLIGIBLE / max(size, 1e-12)
            if not estimate.margins[marker]:
                # The marker is the same for everyone, so any coefficient fits.
                self.margins[marker] = np.inf
        self._known = cache(self._known_factors)

    def is_zero(self, marker: str) -> bool:
        return abs(self.found[marker].coefficient) <= self.margins[marker]

    def fits(self, marker: str, factor: float, nearly: float = 0) -> bool:
        """Whether the column's coefficient is the reference's times this factor."""
        predicted = self.expected[marker].coefficient * factor
        return abs(self.found[marker].coefficient - predicted) <= self.margins[marker] + nearly * abs(predicted)

    def mostly_fit(self) -> bool:
        """Whether most coefficients are the reference's."""
        return 2 * sum(self.fits(marker, 1) for marker in self.expected) > len(self.expected)

    def ratio(self, marker: str) -> float:
        return self.found[marker].coefficient / self.expected[marker].coefficient

    @property
    def comparable(self) -> list[str]:
        """The markers that vary and that both formulas use, with the same transform."""
        shared = [marker for marker in self.expected if np.isfinite(self.margins.get(marker, np.inf))]
        return [marker for marker in shared if self.found[marker].transform == self.expected[marker].transform]

    def _known_factors(self, marker: str) -> list[Known]:
        return self.knowledge.coefficients(self.inputs[marker], self.expected[marker])

    def _printed_factor(self, marker: str) -> float:
        printed = [known.value for known in self._known(marker) if known.cause is self.knowledge.as_printed]
        return printed[0] if printed else 1.0

    def common_scale(self) -> Known:
        """The factor that accounts for most coefficients. One that was fitted has no cause."""
        markers = [marker for marker in self.comparable if not self.is_zero(marker)]
        if len(self.expected) == 1 and markers and not self.fits(markers[0], 1):
            return Known(self.ratio(markers[0]), None)

        def support(scale: float) -> float:
            exact = [self.fits(name, scale) or self.fits(name, scale * self._printed_factor(name)) for name in markers]
            near = [self.fits(name, scale, NEARLY) for name in markers]
            return (sum(exact) + sum(near)) / 2

        supports = {UNCHANGED: support(1)}
        supports |= {known: support(known.value) - 0.75 for known in self.knowledge.scales}
        # The best measured coefficients come first, and so win a tie.
        for marker in sorted(markers, key=lambda name: self.margins[name] / abs(self.found[name].coefficient)):
            for scale in (self.ratio(marker), self.ratio(marker) / self._printed_factor(marker)):
                if support(scale) > len(markers) / 3:
                    supports.setdefault(Known(scale, None), support(scale) - PRICE_OF_A_FITTED_SCALE)
        return max(supports, key=lambda known: supports[known])

    def are_as_printed(self, scale: float) -> bool:
        """Whether clearly more coefficients are the paper's rounded ones than the exact ones."""
        printed = [self.fits(marker, scale * self._printed_factor(marker)) for marker in self.comparable]
        return sum(printed) > 1 + sum(self.fits(marker, scale) for marker in self.comparable)

    def account(self, marker: str, scale: float, are_as_printed: bool) -> Account:
        """The fewest known factors that give a coefficient, or else a wrong unit that nearly does."""
        usual = UNCHANGED
        if are_as_printed:
            usual = Known(self._printed_factor(marker), self.knowledge.as_printed)
        own = [usual, UNCHANGED, *self._known(marker)]
        units, conversions = self._factors_on_values(marker)
        if self.margins[marker] > SURE_ENOUGH_FOR_A_UNIT * abs(self.found[marker].coefficient):
            units = []
        fitting = []
        for first, second in product(own, [UNCHANGED, *units, *conversions]):
            if self.fits(marker, scale * first.value * second.value):
                fitting.append(([first, second], int(first != usual) + int(second != UNCHANGED)))
        if fitting:
            fewest = min(departures for _, departures in fitting)
            simplest = [factors for factors, departures in fitting if departures == fewest]
            values = {round(first.value * second.value, 9) for first, second in simplest}
            # If the column is too coarse to tell two names apart, neither is given.
            if len(values) == 1 or (simplest[0][0] == UNCHANGED and usual != UNCHANGED):
                return Account([known for known in simplest[0] if known.cause], is_whole=True)
        near_units = [unit for unit in units if self.fits(marker, scale * unit.value, NEARLY_ANOTHER_UNIT)]
        if self.is_zero(marker) or self.fits(marker, scale, NEARLY_ANOTHER_UNIT):
            near_units = []
        return Account(near_units[:1], is_whole=False)

    def possible_units(self, marker: str, scale: float) -> list[Known]:
        """The wrong units that a coefficient allows, however roughly it is known."""
        units, _ = self._factors_on_values(marker)
        return [unit for unit in units if self.fits(marker, scale * unit.value)]

    def _factors_on_values(self, marker: str) -> tuple[list[Known], list[Known]]:
        """The wrong units, and the other conversions. Inside a logarithm they would change only the constant."""
        source = self.inputs[marker]
        term = self.found[marker]
        if term.transform == "log":
            return [Known(1 / np.log(10), self._base_ten(term))], []
        if term.transform != "none":
            return [], []
        units = [Known(factor, wording.wrong_unit(source, factor)) for factor in source.other_units]
        if source.marker is None and not self.knowledge.is_published:
            units = []
        return units, [Known(factor, cause) for factor, cause in wording.other_conversions(source).items()]

    def _base_ten(self, term: Term) -> Cause:
        source = self.inputs[term.marker]
        text = f"{source.label} enters as its base-10 logarithm."
        cause = Cause("marker-transformed", text, "Use the natural logarithm.", source.header)
        return replace(cause, id=CRP["log10"].id, text=CRP["log10"].text) if source.is_crp else cause
