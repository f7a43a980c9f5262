"""The scores against the event in the report."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

from bacalc_bench.analyses.in_sample import unless_marked
from bacalc_bench.analyses.ranking import GAIN, ranking_table
from bacalc_bench.analyses.survival import figures
from bacalc_bench.analyses.survival.computation import SurvivalResult
from bacalc_bench.analyses.survival.curves_figure import survival_curves
from bacalc_bench.analyses.survival.hazard_ratios import CAPPED
from bacalc_bench.analyses.survival.sentences import (
    CAPPING,
    HARRELL,
    cox_sentence,
    design_sentences,
    event_columns,
    hazard_verdicts,
    on_prediction,
)
from bacalc_bench.data.event_names import DEATH, events_noun
from bacalc_bench.report.cells import across, estimates
from bacalc_bench.report.formats import Column
from bacalc_bench.report.names import (
    display_name,
)
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict, with_headline
from bacalc_bench.report.style import Plate
from bacalc_bench.support.words import listed

RESIDUAL = (
    "With 95% CIs. Classes are of the score's residual from age. Where its spread grows with age, both outer classes "
    "are still older than the middle ones, which the curves show and these hazard ratios do not."
)
AALEN_JOHANSEN = (
    "Aalen OO, Johansen S. An empirical transition matrix for non-homogeneous Markov chains based on censored "
    "observations. Scand J Stat 1978;5:141-150."
)
COLUMNS = {
    "p_proportional": Column("p, proportional hazards", "p"),
    "c_index_plain": Column("C, plain score", 4),
    "gain_plain": Column("Gain, plain score", 4),
    "aic": Column("AIC", 1),
    "auc": Column("AUC", 4),
    "auc_covariates": Column("AUC without the score", 4),
    "chi_square": Column("χ²"),
    "risk": Column("Risk", "share"),
}
UNSHOWN = ("coefficient", "se", "capped_coefficient", "capped_se", "is_horizon")


def section(result: SurvivalResult) -> Section:
    verdicts = []
    counts = {}
    if len(result.hazard_ratios):
        capped = result.hazard_ratios[result.hazard_ratios["model"] == CAPPED]
        capped = result.best_first(capped)
        names = {name: display_name(score) for name, score in result.methods.items()}
        verdicts = hazard_verdicts(
            capped, result.adjustment, result.event, result.in_sample, result.methods, names, result.concordance
        )
        counts["with follow-up, every covariate and a score"] = int(capped["n"].max())
    references = []
    if len(result.concordance):
        references.append(HARRELL)
    if len(result.absolute_risks):
        references.append(AALEN_JOHANSEN)
        verdicts += _risk_verdicts(result)
    return Section(
        "Death" if result.event == DEATH else f"Time to {result.event}",
        [*_overall_blocks(result), *_class_blocks(result)],
        verdicts,
        notes=result.notes,
        methods=_methods(result),
        references=references,
        counts=counts,
        rank=55,
        ranking=_ranking(result),
    )


def _ranking(result: SurvivalResult) -> Table | None:
    if result.concordance.empty or result.hazard_ratios.empty:
        return None
    ratios = result.hazard_ratios[result.hazard_ratios["model"] == CAPPED]
    table = result.concordance.filter(regex="^(method|gain)").merge(ratios, on="method")
    columns = {"gain": GAIN, "hr_per_sd": Column("Hazard ratio per SD", 2)}
    note = f"By what each adds to {result.adjustment}. The order is not a test."
    if table["n"].nunique() > 1:
        note += " The scores cover different people; the analysis head-to-head compares them on the same."
        columns["n"] = Column("n")
    title = f"The scores, ranked as predictors of {result.event}"
    return ranking_table(result.best_first(table), title, note, columns)


def _picture(result: SurvivalResult, has_data: bool, draw: Callable[[SurvivalResult, str], Plate]) -> list[Picture]:
    return [Picture(draw, result)] if has_data else []


def _layout(result: SurvivalResult) -> tuple[Mapping[str, Column], Sequence[str]]:
    """The headings of this section's tables, and the columns that the page leaves out."""
    return COLUMNS | event_columns(result.event), [*UNSHOWN, *unless_marked(result.in_sample)]


def _overall_blocks(result: SurvivalResult) -> list[Block]:
    """Hazard ratios and discrimination among everyone."""
    columns, hide = _layout(result)
    kind = "Cause-specific Cox models" if result.competing else "Cox models"
    events = events_noun(result.event).capitalize()
    return [
        *_picture(result, not result.hazard_ratios.empty, figures.forest),
        Table(
            "hazard_ratios",
            result.hazard_ratios,
            f"{kind} of {result.event}",
            "Per year and per SD of acceleration (for a score that is not in years, of the score), and per SD of the "
            "residual from age. The capped row is the adjusted model with extreme scores held within limits. Ties "
            "are Efron's, and proportional hazards are tested as by R's cox.zph.",
            columns,
            hide,
        ),
        Table(
            "cause_specific_hazard_ratios",
            result.cause_specific_hazard_ratios,
            "Cause-specific hazard ratios of each event",
            f"Adjusted for {result.adjustment}, with the other events censored.",
            {**columns, "deaths": Column("Events")},
            [*hide, "sd", "hr_per_residual_sd"],
        ),
        Table(
            "absolute_risks",
            result.absolute_risks,
            "Absolute risk of each event",
            "Aalen-Johansen estimates, among everyone with follow-up and every covariate.",
            columns,
            hide,
        ),
        Table(
            "concordance",
            result.concordance,
            "Harrell's C",
            "Of the adjusted model of the capped score, with its gain over the covariates alone and a paired interval.",
            columns,
            hide,
        ),
        Table(
            "auc",
            result.auc,
            "Time-dependent AUC",
            f"Of the same model. {events} by the horizon against people followed past it, weighted for censoring.",
            columns,
            hide,
        ),
    ]


def _class_blocks(result: SurvivalResult) -> list[Block]:
    """Results within classes of people: quartiles, deciles, subgroups and classes of predicted risk."""
    columns, hide = _layout(result)
    has_curves = not (result.survival_curves.empty and result.cumulative_incidence.empty)
    tests = "Tests of the cause-specific hazard" if result.competing else "Tests"
    return [
        *_picture(result, has_curves, survival_curves),
        Table("survival_curves", result.survival_curves),
        Table("cumulative_incidence", result.cumulative_incidence),
        Table(
            "quartiles",
            result.quartiles,
            "Adjusted hazard ratios against the first quartile",
            RESIDUAL,
            columns,
            shape=partial(_by_class, noun="Quartile"),
        ),
        Table("log_rank", result.log_rank, f"{tests} across the quartiles", columns=columns, hide=hide),
        *_picture(result, not result.deciles.empty, figures.deciles),
        Table(
            "deciles",
            result.deciles,
            "Adjusted hazard ratios against the fifth decile",
            RESIDUAL,
            columns,
            shape=partial(_by_class, noun="Decile"),
        ),
        Table(
            "subgroup_hazard_ratios",
            result.subgroup_hazard_ratios,
            "Adjusted hazard ratios by subgroup",
            "The SD and the limits of the capped score are those of everyone.",
            {**columns, "hr_per_sd": Column("Plain HR per SD", 3)},
            [*hide, "hr_per_year", "p", "hr_per_residual_sd", "capped_hr_per_residual_sd"],
        ),
        *_picture(result, not result.risk_calibration.empty, figures.risk_calibration),
        Table("risk_calibration", result.risk_calibration),
    ]


def _by_class(table: pd.DataFrame, noun: str) -> pd.DataFrame:
    """Methods down and classes across, with each model's AIC at the end."""
    table = table.assign(method=table["method"].mask(table["in_sample"], table["method"] + " (in sample)"))
    table = table.assign(heading=[f"{noun} {number}" for number in table["class"]])
    ratios = across(table, ["method"], estimates(table, "hr", 2), spread="heading").fillna("")
    return ratios.assign(aic=ratios["method"].map(table.groupby("method")["aic"].first()))


def _risk_verdicts(result: SurvivalResult) -> list[Verdict]:
    """Each event's absolute risk at the horizon, unless that lies beyond follow-up."""
    risks = result.absolute_risks[result.absolute_risks["is_horizon"]]
    if risks.empty:
        return []
    shares = [f"{risk:.1%} for {event}" for event, risk in zip(risks["event"], risks["risk"], strict=True)]
    text = (
        f"Follow-up can also end by {listed(result.competing)}, so hazard ratios are cause-specific. The absolute risk "
        f"by year {risks['years'].iloc[0]:.3g} is {listed(shares)} (Aalen-Johansen)."
    )
    headline = f"Hazards are cause-specific, with {listed(result.competing)} as competing."
    return with_headline([on_prediction(result.event, text)], headline)


def _methods(result: SurvivalResult) -> list[str]:
    if result.hazard_ratios.empty:
        return []
    sentences = [cox_sentence(result.adjustment, result.event), CAPPING]
    if result.competing:
        sentences.append(
            f"Hazards were cause-specific, with {listed(result.competing)} as competing, and absolute risks were "
            "estimated as cumulative incidences (Aalen and Johansen, 1978)."
        )
    if len(result.concordance):
        sentences.append(
            "Discrimination was measured by the C-index (Harrell et al., 1982) of the capped score's model, with "
            "paired intervals for its gain over the covariates."
        )
    if len(result.log_rank):
        test = result.log_rank["test"].iloc[0]
        compared = "Cause-specific hazards" if result.competing else "Kaplan-Meier curves"
        sentences.append(f"{compared} by quartile of the residual from age were compared by the {test} test.")
    return sentences + design_sentences(result.roles)
