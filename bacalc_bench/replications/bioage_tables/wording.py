"""BioAge's tables as a section of the report."""

from dataclasses import replace
from functools import partial

import pandas as pd

from bacalc_bench.analyses.ranking import ranking_table
from bacalc_bench.analyses.survival.sentences import CAPPING, cox_sentence, design_sentences, hazard_verdicts
from bacalc_bench.data.event_names import DEATH
from bacalc_bench.methods.naming import DISPLAY_NAMES
from bacalc_bench.replications.bioage_tables.computation import BioAgeResult
from bacalc_bench.replications.bioage_tables.figures import correlation_matrix
from bacalc_bench.replications.bioage_tables.measures import ENDINGS, LOG, log_label, measures_of
from bacalc_bench.replications.bioage_tables.readme import MARKERS, NOT_REPRODUCED
from bacalc_bench.report.cells import across, estimates
from bacalc_bench.report.formats import Column
from bacalc_bench.report.section import Block, Picture, Section, Table

WITHIN_SEX = "Each measure is standardised within sex, and models adjust for age and sex."


def section(result: BioAgeResult) -> Section:
    """The tables, laid out as BioAge prints them, and what those of all causes say about death."""
    own_event = "Mortality from all causes" if result.event == DEATH else f"Hazard of {result.event}"
    blocks: list[Block] = [
        _mortality_table("bioage_mortality", result.mortality, "Mortality, by BioAge's status"),
        Table(
            "bioage_readme",
            result.readme,
            "The hazard ratios in BioAge's README",
            f"The README trains on twelve markers ({', '.join(MARKERS)}), so the presets were trained again on those.",
            columns={"method": Column(), "readme": Column("As printed")},
            shape=_presets_named,
            flagged=NOT_REPRODUCED,
        ),
        _mortality_table("bioage_all_cause", result.all_cause, own_event),
        Table(
            "bioage_capped",
            result.capped,
            f"{own_event}, with extreme scores capped",
            WITHIN_SEX,
            hide=["stratum"],
            endings=ENDINGS,
        ),
        _linear_table("bioage_health", result.health, "Health outcomes", "SDs of the outcome per SD of the measure"),
        _linear_table(
            "bioage_socioeconomic",
            result.socioeconomic,
            "Socioeconomic exposures",
            "SDs of the measure per SD of the exposure",
        ),
        Table("correlations", result.correlations.table),
    ]
    if len(result.correlations.table):
        blocks.append(Picture(correlation_matrix, result.correlations))
    faults = Table(
        "bioage_faults",
        result.faults,
        "How far each of BioAge's faults reaches",
        "Each is applied by itself to our default. Changes are among the people affected.",
    )
    names = {measure.label: measure.display_name for measure in measures_of(result.scores)}
    return Section(
        "BioAge's three tables",
        [*blocks, faults],
        verdicts=hazard_verdicts(
            result.capped, result.adjustment, result.event, result.in_sample, result.scores, names
        ),
        notes=result.notes,
        methods=[cox_sentence(result.adjustment, result.event), CAPPING, *design_sentences(result.roles)],
        rank=50,
        ranking=_ranking(result),
    )


def _mortality_table(name: str, data: pd.DataFrame, title: str) -> Table:
    shape = partial(_methods_across, rows=["stratum"], column="hr_per_sd")
    return Table(name, data, title, f"Hazard ratio per SD (95% CI). {WITHIN_SEX}", shape=shape, endings=ENDINGS)


def _linear_table(name: str, data: pd.DataFrame, title: str, unit: str) -> Table:
    shape = partial(_methods_across, rows=["stratum", "variable"], column="coefficient")
    return Table(name, data, title, f"{unit} (95% CI). {WITHIN_SEX}", shape=shape, endings=ENDINGS)


def _methods_across(table: pd.DataFrame, rows: list[str], column: str) -> pd.DataFrame:
    """A column for each method, whose cells hold the estimate with its interval and its n."""
    with_intervals = estimates(table, column, format=2)
    cells = [f"{estimate}\nn = {n:,}" for estimate, n in zip(with_intervals, table["n"], strict=True)]
    return across(table, rows, cells)


def _presets_named(table: pd.DataFrame) -> pd.DataFrame:
    """The README's presets need not be among the study's methods, which are all that the page can name."""
    names = DISPLAY_NAMES | {log_label(name): shown + ENDINGS[LOG] for name, shown in DISPLAY_NAMES.items()}
    return table.assign(method=table["method"].map(names))


def _ranking(result: BioAgeResult) -> Table | None:
    if result.capped.empty:
        return None
    ranking = ranking_table(
        result.capped.sort_values("hr_per_sd", ascending=False, kind="stable"),
        f"The scores, ranked by their hazard ratio for {result.event}",
        f"Of capped scores, adjusted for {result.adjustment}. The order is not a test, and the people can differ.",
        {"hr_per_sd": Column("Hazard ratio per SD", 2), "n": Column("n")},
    )
    return replace(ranking, endings=ENDINGS)
