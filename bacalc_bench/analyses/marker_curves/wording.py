"""The markers' curves in the report."""

import pandas as pd

from bacalc_bench.analyses.marker_curves import figures
from bacalc_bench.analyses.marker_curves.computation import ClockCurves
from bacalc_bench.report.formats import Column
from bacalc_bench.report.names import display_name, marker_in_sentence
from bacalc_bench.report.section import Picture, Section, Table, Verdict
from bacalc_bench.support.words import listed

TITLE = "What each marker adds"
NAMED_MARKERS = 3
WOOD_AND_FASIOLO = (
    "Wood SN, Fasiolo M. A generalized Fellner-Schall method for smoothing parameter optimization with application "
    "to Tweedie location, scale and shape models. Biometrics 2017;73:1071-1081. doi:10.1111/biom.12666."
)
HOW = (
    "In the additive Cox model each marker entered as a penalised cubic spline of the normal score of its rank, which "
    "could change with age and sex, and the penalties were chosen by marginal likelihood (Wood and Fasiolo, 2017)."
)
HOW_IF_STRAIGHT = "In the Cox model behind {name}, each marker entered as a straight line."


def section(clocks: list[ClockCurves]) -> Section:
    if not clocks:
        return Section(TITLE)
    markers = Table(
        "marker_years",
        pd.concat([clock.markers for clock in clocks], ignore_index=True),
        "The years that each marker adds",
        "Over the scored people, unweighted. A person's years add up to their acceleration. Markers that go together "
        "share their years, and none of this says what changing a marker would do. A marker with df near 0 has been "
        "all but left out.",
        columns={
            "sd": Column("SD (years)", 2),
            "percentile_5": Column("5th percentile", 1),
            "percentile_95": Column("95th percentile", 1),
            "df": Column("Effective df", 1),
        },
        hide=["n"] if len(clocks) > 1 else ["n", "method"],
    )
    curves = Table("marker_curves", pd.concat([clock.curves for clock in clocks], ignore_index=True))
    blocks: list[Picture | Table] = [*figures.pictures(clocks), markers, curves]
    methods = [HOW_IF_STRAIGHT.format(name=display_name(clock.score)) for clock in clocks if clock.straight]
    references = []
    if not all(clock.straight for clock in clocks):
        methods.append(HOW)
        references.append(WOOD_AND_FASIOLO)
    return Section(
        TITLE,
        blocks,
        [_verdict(clock) for clock in clocks],
        methods=methods,
        references=references,
        terms={"effective df": "the number of coefficients that a curve is worth after its smoothing"},
        rank=60,
    )


def _verdict(clock: ClockCurves) -> Verdict:
    weightiest = clock.markers.head(NAMED_MARKERS)
    names = listed(marker_in_sentence(marker) for marker in weightiest["marker"])
    sds = listed(f"{sd:.1f}" for sd in weightiest["sd"])
    text = f"{display_name(clock.score)} varies most with {names}. The years that they add have SDs of {sds}."
    return Verdict("Which markers weigh most?", text, rank=75)
