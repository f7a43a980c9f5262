"""Age and the markers as a formula takes them: as measured, before any logarithm, and under the user's own headers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bacalc_bench.agreement.diagnosis.reading.outer import Curve
from bacalc_bench.agreement.diagnosis.reading.reader import Surroundings
from bacalc_bench.agreement.diagnosis.reading.shapes import plain
from bacalc_bench.data.catalogue import Marker, catalogue, parse_header, simplify
from bacalc_bench.data.dataset import Dataset
from bacalc_bench.data.groups import Groups
from bacalc_bench.data.markers import LOGARITHMS, split_logarithm
from bacalc_bench.data.names import catalogued_headers
from bacalc_bench.data.sample import Sample
from bacalc_bench.methods.formula import AGE, Formula, Term
from bacalc_bench.methods.method import Method
from bacalc_bench.scoring.fitting import Fitted
from bacalc_bench.support.arrays import Floats, Integers
from bacalc_bench.support.errors import InputError

# The relative sizes of the units that a marker outside the catalogue is taken to have.
USUAL_UNIT_SIZES = [1.0, 10.0, 1000.0]
MOST_GROUPS = 12
ROWS_AT_A_GLANCE = 60
# Beyond this many columns, a table holds omics, and not all of them are tried.
MOST_COLUMNS = 300
# BioAge's column of this name holds ln(1 + CRP).
LOGGED_CRP = "lncrp"


@dataclass(frozen=True)
class Input:
    """`name` is as the panel spells it, and `header` as the user's file does. The panel asks for its `logarithm`."""

    name: str
    header: str
    unit: str | None = None
    marker: Marker | None = None
    logarithm: str | None = None

    @classmethod
    def of(cls, name: str, header: str, unit: str | None) -> "Input":
        if simplify(name) == LOGGED_CRP:
            return cls(name, header, None, catalogue()["crp"], "log1p")
        logarithm, base = (None, name) if name == header else split_logarithm(name)
        return cls(name, header, unit, parse_header(base).marker, logarithm)

    @property
    def label(self) -> str:
        """What sentences call it. The header may name another unit than the one that the method takes."""
        return split_logarithm(self.name)[1] if self.logarithm else self.name

    @property
    def is_crp(self) -> bool:
        return self.marker is not None and self.marker.name == "crp"

    @property
    def is_stored_as_logarithm(self) -> bool:
        return simplify(self.name) == LOGGED_CRP

    def measured(self, values: Floats) -> Floats:
        """The measurements behind a `Sample`'s column."""
        return LOGARITHMS[self.logarithm].undo(values) if self.logarithm else values

    def term(self, of_sample: Term) -> Term:
        """A term in a `Sample`'s column, as one in the measurements."""
        if self.logarithm is None:
            return of_sample
        coefficient = of_sample.coefficient / np.log(10) if self.logarithm == "log10" else of_sample.coefficient
        return Term(self.name, coefficient, "log", shift=-LOGARITHMS[self.logarithm].undefined_from + 0.0)

    @cached_property
    def other_units(self) -> dict[float, str | None]:
        """How many times as large the values are in each other unit, with that unit's name if this one is known."""
        if self.name == AGE:
            return {12.0: "months"}
        if self.marker is None:
            return dict.fromkeys(_ratios(USUAL_UNIT_SIZES))
        sizes_by_unit = {unit: size for unit, (size, offset) in self.marker.conversions.items() if not offset}
        factors: dict[float, str | None] = dict.fromkeys(_ratios(list(sizes_by_unit.values())))
        if self.unit in sizes_by_unit:
            for unit, size in sizes_by_unit.items():
                factor = round(sizes_by_unit[self.unit] / size, 12)
                if factor != 1 and not factors[factor]:
                    factors[factor] = unit
        return factors


def _ratios(unit_sizes: list[float]) -> list[float]:
    """Every factor that leads from one of the units to another, smallest first."""
    ratios = {round(one / other, 12) for one in unit_sizes for other in unit_sizes}
    return sorted(ratios - {1})


class Inputs:
    """The inputs of a method on some people, and the further columns that another implementation might use."""

    def __init__(self, people: Dataset, markers: Iterable[Input], sex: str | None) -> None:
        self.people = people
        self.sex = people.variable(sex).header if sex else None
        self.panel = {AGE: Input(AGE, AGE, "years"), **{source.name: source for source in markers}}

    @classmethod
    def of(cls, fitted: Fitted, people: Dataset, sex: str | None) -> "Inputs":
        sample = fitted.sample
        units = fitted.model.scales_.units
        markers = [Input.of(name, sample.headers.get(name, name), units.get(name)) for name in sample.names]
        return cls(people, markers, sex)

    def __getitem__(self, name: str) -> Input:
        return self.panel[name] if name in self.panel else Input.of(name, name, self.people.unit_of(name))

    def columns(self, sample: Sample) -> dict[str, Floats]:
        measured = {name: self[name].measured(values) for name, values in zip(sample.names, sample.x.T, strict=True)}
        return {AGE: sample.age, **measured}

    def formulas(self, model: Method) -> dict[str, Formula]:
        """A fitted method's formula for each of its groups, in the measurements. It is empty if there is none."""
        formulas = {}
        for group, fit in model.fits_.items():
            formula = model.formula(fit)
            if formula is not None:
                terms = tuple(self[term.marker].term(term) for term in formula.terms)
                formulas[group] = Formula(formula.intercept, terms)
        return formulas

    def as_stored(self, term: Term) -> tuple[str, Term]:
        """The name and the term under which a formula shows it, which for BioAge's lncrp need more care."""
        source = self[term.marker]
        if not source.is_stored_as_logarithm:
            return source.label, term
        if plain(term) == Term(term.marker, 1.0, "log", shift=1.0):
            return source.label, Term(term.marker, term.coefficient)
        return f"expm1({source.label})", term

    def surroundings(self, curves: Sequence[Curve] = (), with_other_markers: bool = True) -> Surroundings:
        return Surroundings(
            unit_sizes=self._unit_sizes(),
            curves=curves,
            other_markers=self._other_markers if with_other_markers else dict,
            groupings=self._groupings,
            grouping=self._grouping,
        )

    def _unit_sizes(self) -> dict[str, list[float]]:
        return {
            name: [1.0, *(1 / factor for factor, unit in source.other_units.items() if unit and source.marker)]
            for name, source in self.panel.items()
        }

    def _other_markers(self) -> dict[str, Floats]:
        """The columns that the catalogue knows and the panel lacks, by header."""
        in_panel = [source.marker for source in self.panel.values()]
        others = [name for name in catalogued_headers(self.people.headers) if parse_header(name).marker not in in_panel]
        return numeric_columns(self.people, others)

    def _groupings(self, rows: Integers) -> dict[str, Integers]:
        """Each of these rows' class, for every column that parts them into a few. Sex comes first."""
        groupings = {}
        for header in self._with_few_classes:
            cells = self.people.variable(header).cells.iloc[rows]
            codes, classes = pd.factorize(cells.astype(str) if cells.dtype == object else cells)
            if 2 <= len(classes) <= MOST_GROUPS:
                groupings[header] = codes
        return groupings

    @cached_property
    def _with_few_classes(self) -> list[str]:
        """A glance at some rows rules most columns out."""
        headers = self.people.headers
        used = [source.header for source in self.panel.values()]
        glance = self.people.frame.iloc[:: max(1, len(self.people) // ROWS_AT_A_GLANCE), :MOST_COLUMNS].astype(str)
        classes = dict(zip(headers, glance.nunique(), strict=False))
        few = [header for header, count in classes.items() if count <= MOST_GROUPS + 1 and headers.count(header) == 1]
        first = [self.sex] if self.sex else []
        return [header for header in dict.fromkeys([*first, *few]) if header not in used]

    def _grouping(self, header: str) -> Groups:
        variable = self.people.variable(header)
        return variable.sexes if header == self.sex else Groups.of(variable.cells)


def numeric_columns(people: Dataset, headers: list[str]) -> dict[str, Floats]:
    """Those of the columns that hold numbers. Nobody asked for them, so one that does not is no error."""
    columns = {}
    for header in headers:
        try:
            columns[header] = people.variable(header).bounded_numbers
        except InputError:
            continue
    return columns
