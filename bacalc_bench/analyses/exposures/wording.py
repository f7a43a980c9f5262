"""The exposures in the report."""

from functools import partial

import pandas as pd

from bacalc_bench.analyses.characteristics import table_one
from bacalc_bench.analyses.differences import P_HOLM, reported_column, reported_unit, short_number
from bacalc_bench.analyses.exposures import figures
from bacalc_bench.analyses.exposures.computation import ADJUSTED, BASIC, CAPPED, ExposuresResult, Studied
from bacalc_bench.analyses.exposures.verdicts import verdicts
from bacalc_bench.analyses.survival.sentences import CAPPING, HOLM, design_sentences
from bacalc_bench.report.cells import across
from bacalc_bench.report.formats import Column, with_interval
from bacalc_bench.report.names import (
    marker_in_sentence,
)
from bacalc_bench.report.section import Block, Picture, Section, Table
from bacalc_bench.support.words import listed

HARRELL = "Harrell FE. Regression Modeling Strategies. 2nd ed. Cham: Springer; 2015. doi:10.1007/978-3-319-19425-7."
BY_CLASS = (
    "Each score's acceleration was regressed on each exposure by class, in the people who had every covariate. The "
    "tests of all exposures and scores were corrected together (Holm, 1979)."
)
BY_QUARTILE = (
    "Measured exposures were taken per SD and by quartile, with a trend over the quartiles' medians, and as restricted "
    "cubic splines with knots at the 5th, 35th, 65th and 95th percentiles (Harrell, 2015)."
)
HEADINGS = {BASIC: "Basic model", ADJUSTED: "Adjusted model", CAPPED: "Extreme scores capped"}
EXPOSURE = {"exposure": Column(format="marker")}
TEST_COLUMNS = {
    **EXPOSURE,
    "p_classes": Column("p, any class", "p"),
    "p_trend": Column("p, trend", "p"),
    "p_nonlinear": Column("p, bend", "p"),
    "p_nonlinear_holm": Column("p, bend, Holm", "p"),
    "test": Column("Main test"),
    "p_holm": P_HOLM,
}
UNSHOWN_TESTS = ("trend", "main", "capped", "is_marker", "unit", "sd_of_score", "adjusted_for")


def section(result: ExposuresResult) -> Section:
    methods = [BY_CLASS]
    references = [HOLM]
    if any(exposure.division.is_measured for exposure in result.exposures):
        methods.append(BY_QUARTILE)
        references.append(HARRELL)
    for exposure in result.exposures:
        if exposure.division.curve is not None and exposure.division.curve.is_log:
            name = marker_in_sentence(exposure.name)
            methods.append(f"The trend and the spline of {name} were fitted to its logarithm.")
    if result.tests["capped"].any():
        methods.append(CAPPING)
    is_weighted = bool(result.tests["weighted"].any())
    tables_one = [_table_one(exposure, place, is_weighted) for place, exposure in enumerate(result.exposures)]
    return Section(
        "Exposures",
        [*tables_one, *_estimates(result)],
        verdicts(result),
        notes=result.notes,
        methods=[*methods, *design_sentences(result.roles)],
        references=references,
        counts={"with an exposure, a score and every covariate": int(result.tests["n"].max())},
        rank=18,
    )


def _estimates(result: ExposuresResult) -> list[Block]:
    models = _models_sentence(result)
    blocks: list[Block] = [
        Picture(figures.exposure_classes, result),
        Table(
            "exposure_classes",
            result.classes,
            "Acceleration by class or quartile",
            " ".join([f"The difference from the reference class (95% CI). {models}", *_remarks(result)]),
            columns=EXPOSURE,
            shape=partial(_models_across, labels=["class", "n", "note"]),
        ),
        Table(
            "exposure_slopes",
            result.slopes,
            "Acceleration per SD",
            f"The slope of a straight line (95% CI); for a skewed, positive exposure also per doubling. {models}",
            columns={**EXPOSURE, "sd_of_exposure": Column("SD of the exposure")},
            shape=partial(_models_across, labels=["per", "sd_of_exposure", "n"]),
        ),
        Table(
            "exposure_tests",
            result.tests,
            "Tests of difference, trend and non-linearity",
            "The trend is over the quartiles' medians, a count's values, or the places of ordered classes; classes "
            "without a known order have none, unless the analysis's option 'classes' lists them. The bend is the "
            "spline's departure from a straight line. Holm's correction is over the exposures and scores, in the "
            "fullest model of each.",
            columns=TEST_COLUMNS,
            hide=UNSHOWN_TESTS,
        ),
        Table("exposure_curves", result.curves),
    ]
    if len(result.curves):
        blocks.insert(3, Picture(figures.exposure_curves, result))
    return blocks


def _models_sentence(result: ExposuresResult) -> str:
    """What each model allows for. An exposure that is a covariate has a shorter list, so the longest is quoted."""
    parts = []
    for model in (BASIC, ADJUSTED):
        adjustments = result.tests.loc[result.tests["model"] == model, "adjusted_for"]
        if len(adjustments):
            parts.append(f"the {model} model allows for {max(adjustments, key=len)}")
    sentence = f"Among the same people, {'; '.join(parts)}."
    covariates = [exposure.name for exposure in result.exposures if exposure.is_covariate]
    if covariates:
        sentence += f" The covariates include {listed(covariates)}, but no exposure is adjusted for itself."
    return sentence


def _remarks(result: ExposuresResult) -> list[str]:
    """Where the classes are not plain quartiles, and why."""
    remarks = []
    for exposure in result.exposures:
        division = exposure.division
        if division.has_pile:
            remarks.append(
                f"Over a quarter of the people share one end of {exposure.name}, so they are a class, and the others "
                "are cut into thirds."
            )
        if division.is_measured and len(division.groups.labels) < 4:
            remarks.append(f"Ties leave {exposure.name} with {len(division.groups.labels)} classes.")
    return remarks


def _models_across(table: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """A column for each model, in years or else in SDs of the score."""
    cells = []
    for row in table.to_dict("records"):
        column = reported_column("difference", row["unit"])
        cells.append(with_interval([row[column], row[f"{column}_low"], row[f"{column}_high"]], 2))
    shown = table.assign(unit=table["unit"].map(reported_unit), model=table["model"].map(HEADINGS))
    wide = across(shown, ["exposure", "method", "unit", *labels], cells, spread="model")
    return wide.fillna({column: "" for column in wide.columns if column not in labels})


def _table_one(exposure: Studied, place: int, is_weighted: bool) -> Table:
    note = ""
    if exposure.lack:
        note += f" Another {exposure.lack:,} have a score but lack the exposure or a covariate, and are in no model."
    if exposure.division.is_measured:
        note += f" The exposure's SD is {short_number(exposure.division.sd)}."
    name = f"table_one_{place + 1}" if place else "table_one"
    title = f"Characteristics of the people, by {marker_in_sentence(exposure.name)}"
    return table_one(name, exposure.table_one, title, is_weighted, note)
