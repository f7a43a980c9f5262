"""The documents of `verify`, `compare`, `simulate` and `bench`."""

from typing import Any

import numpy as np
import pandas as pd

from bacalc_bench.agreement.statistics import FEWEST_PAIRS
from bacalc_bench.agreement.verification import Verification
from bacalc_bench.analyses.provenance import environment
from bacalc_bench.analyses.simulation import AGE_ALONE, AS_GIVEN, Simulation
from bacalc_bench.analyses.two_columns import TwoColumns
from bacalc_bench.report.comparison import LEADING, agreement_sentences, in_words
from bacalc_bench.report.document import Document, Picture, Prose, Section, Table, Verdict
from bacalc_bench.report.study_report import SYNTHETIC, provenance_lines


def _provenance(**more: Any) -> tuple[Section, dict[str, Any]]:
    provenance = environment() | more
    return Section("Provenance", [Prose(provenance_lines(provenance))]), {"provenance": provenance}


def _agreement(pair: TwoColumns) -> tuple[Section, dict[str, pd.DataFrame]]:
    table = pair.statistics.rename(columns={"low": "estimate_low", "high": "estimate_high"}).reset_index()
    leading = table["statistic"].isin(LEADING)
    note = (
        f"Differences are {pair.first_name} minus {pair.second_name}, and regressions are of the first on the second."
    )
    blocks: list[Table | Picture | Prose] = [
        Table("agreement", "The statistics that matter most", note, shape=in_words),
        Picture("two_columns"),
        Table("further_agreement", "Further statistics", shape=in_words),
    ]
    return Section("Agreement", blocks), {"agreement": table[leading], "further_agreement": table[~leading]}


def comparison_document(pair: TwoColumns) -> Document:
    (section, tables), (provenance, numbers) = _agreement(pair), _provenance()
    verdicts = {"Do they agree?": [Verdict("plain", sentence) for sentence in agreement_sentences(pair.statistics)]}
    return Document(
        f"{pair.first_name} against {pair.second_name}", verdicts, [section, provenance], tables, pair, numbers
    )


def verification_document(result: Verification, column: str) -> Document:
    first, *rest = result.summary()
    verdicts = {
        "Does it match?": [
            Verdict("good" if result.passed else "bad", first),
            *(Verdict("plain", line) for line in [*rest, *result.notes]),
        ]
    }
    tables = {
        "causes": pd.DataFrame(result.causes),
        "dependence": result.diagnosis.dependence,
        "worst_rows": result.worst,
    }
    tables = {name: table for name, table in tables.items() if len(table)}
    blocks = [
        Table(
            "causes",
            "The causes",
            "Together they reproduce the column. Years are the mean absolute change that each makes.",
        ),
        Table("dependence", "What the unexplained difference goes with", "Slopes hold the other variables fixed."),
        Table("worst_rows", "The worst rows"),
    ]
    sections, pair = (
        [Section("Why it differs", [block for block in blocks if block.name in tables])] * bool(tables),
        None,
    )
    if np.count_nonzero(np.isfinite(result.given) & np.isfinite(result.expected)) >= FEWEST_PAIRS:
        pair = TwoColumns.of((column, result.against), result.given, result.expected, result.unit)
        section, more = _agreement(pair)
        sections, tables = [*sections, section], tables | more
    provenance, numbers = _provenance(bioage={result.against: result.reference} if result.reference else {})
    return Document(
        f"{column} against {result.against}",
        verdicts,
        [*sections, provenance],
        tables,
        pair,
        numbers | {"verification": result.to_dict()},
    )


def simulation_document(simulation: Simulation, cohort: pd.DataFrame) -> Document:
    table, given, breaks = simulation.table, [], []
    for name, rows in table.groupby("method", sort=False):
        row = rows[rows["scenario"] == AS_GIVEN].iloc[0]
        parts = {
            "rmse": f"misses the true age by {row['rmse']:.2f} years (RMSE)",
            "bias": f"has a bias of {round(row['bias'], 2) + 0:.2f} years",
            "pearson_acceleration": (f"correlates at {row['pearson_acceleration']:.2f} with the true acceleration"),
            "coverage": f"has 95% intervals that cover the truth for {row['coverage']:.1%} of people",
        }
        given.append(
            Verdict(
                "plain",
                f"{name}"
                f" {'; '.join(text for key, text in parts.items() if pd.notna(row[key])) or 'could not be fitted'}.",
            )
        )
        if name != AGE_ALONE:
            found = [f"{one.scenario}: {one.breaks}" for one in rows.itertuples() if one.breaks]
            breaks.append(
                Verdict("bad", "\n".join([f"{name} breaks with", *found]))
                if found
                else Verdict("good", f"{name} breaks in none of the scenarios.")
            )
    note = (
        "Means over the replicates ± Monte Carlo standard errors; bias and RMSE are in years. A method breaks"
        " if it refuses over 5% of cohorts, is biased by over half a year, is no better than age itself, or"
        " covers outside 93% to 97%. HD is not in years."
    )
    provenance, numbers = _provenance(seed=simulation.seed)
    settings = Prose(["\n".join(f"{key} = {value}" for key, value in simulation.settings().items())], verbatim=True)
    sections = [
        Section(
            "Against the truth",
            [Picture("simulation_errors"), Table("simulation", "Each method in each scenario", note)],
        ),
        Section("The scenario as given", [settings]),
        provenance,
    ]
    return Document(
        "The methods against a known biological age",
        {"In the scenario as given": given, "Where each breaks": breaks},
        sections,
        {"simulation": table},
        simulation,
        numbers | {"scenario": simulation.settings()},
        SYNTHETIC,
        {"cohort.csv": cohort},
    )


def timing_document(table: pd.DataFrame, machine: dict[str, Any], notes: list[str]) -> Document:
    largest = table[table["n"] == table["n"].max()]
    verdicts = [
        Verdict(
            "plain",
            f"{row.method} takes {1000 * row.seconds:,.1f} ms"
            + (f", {row.times_faster:,.0f} times faster than BioAge." if row.times_faster > 0 else "."),
        )
        for row in largest.itertuples()
    ]
    provenance, numbers = _provenance(**machine)
    sections = [
        Section(
            "Timings",
            [
                Picture("timings"),
                Table(
                    "timings", "Fitting and scoring one matrix", f"On {machine['processor']}, {machine['cores']} cores."
                ),
            ],
        ),
        provenance,
    ]
    questions = {
        f"With {table['n'].max():,} people": verdicts,
        "Also to know": [Verdict("plain", note) for note in notes],
    }
    return Document("The methods' speed beside BioAge", questions, sections, {"timings": table}, table, numbers)
