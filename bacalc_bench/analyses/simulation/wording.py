"""The report of a simulation study."""

import pandas as pd

from bacalc_bench.analyses.ranking import ranking_table
from bacalc_bench.analyses.simulation.computation import AGE_ALONE, AS_GIVEN, Simulation, shown_name
from bacalc_bench.analyses.simulation.figures import simulation_errors
from bacalc_bench.report import provenance
from bacalc_bench.report.document import SYNTHETIC, Document
from bacalc_bench.report.formats import Column, number
from bacalc_bench.report.section import Picture, Prose, Section, Table, Verdict, with_headline
from bacalc_bench.support.words import counted, listed

HOW_EACH_DOES = "How close does each come in the scenario as given?"
WHERE_EACH_BREAKS = "Where does each break?"
COLUMNS = {
    "coverage": Column(format=3),
    "withheld": Column("Interval withheld", "share"),
    "failed": Column(format="share"),
}
NOTE = (
    "Means over the replicates ± Monte Carlo standard errors; bias and RMSE are in years. Coverage is among"
    " the people who got an interval. A method breaks if it refuses, or withholds its interval in, over 5% of"
    " cohorts, is biased by over half a year, is no better than age itself, or covers outside 93% to 97%."
    " HD is not in years."
)


def simulation_document(simulation: Simulation, cohort: pd.DataFrame) -> Document:
    """The whole report. `cohort` is one drawn from the scenario, which goes beside it for the user to try."""
    table = Table("simulation", simulation.table, "Each method in each scenario", NOTE, COLUMNS)
    against_truth = Section(
        "Against the truth",
        [Picture(simulation_errors, simulation), table],
        _verdicts(simulation.table),
        ranking=_ranking(simulation.table),
    )
    settings = "\n".join(f"{key} = {value}" for key, value in simulation.settings().items())
    record = provenance.Record(seed=simulation.seed)
    return Document(
        title="The methods against a known biological age",
        sections=[
            against_truth,
            Section("The scenario as given", [Prose([settings], verbatim=True)], files={"cohort.csv": cohort}),
            Section("Provenance", [Prose(record.lines())], rank=provenance.RANK),
        ],
        numbers={"provenance": record.to_dict(), "scenario": simulation.settings()},
        banner=SYNTHETIC,
    )


def _ranking(table: pd.DataFrame) -> Table:
    in_years = table[table["scenario"] == AS_GIVEN].dropna(subset="rmse")
    closest_first = in_years.sort_values("rmse", kind="stable").replace(AGE_ALONE, shown_name(AGE_ALONE))
    columns = {"rmse": Column("RMSE (years)", 2), "bias": Column("Bias (years)", 2)}
    return ranking_table(closest_first, "Closest to the true age", "In the scenario as given.", columns)


def _verdicts(table: pd.DataFrame) -> list[Verdict]:
    as_given = table[table["scenario"] == AS_GIVEN]
    how_each_does = [_how_it_does(row) for _, row in as_given.iterrows()]
    methods = [name for name in as_given["method"] if name != AGE_ALONE]
    where_each_breaks = [_where_it_breaks(shown_name(name), table[table["method"] == name]) for name in methods]
    broken = sum(verdict.tone == "bad" for verdict in where_each_breaks)
    breaking = f"Something goes wrong in some scenario for {broken} of {counted(len(methods), 'method')}."
    return [*with_headline(how_each_does, _closest(as_given)), *with_headline(where_each_breaks, breaking)]


def _closest(as_given: pd.DataFrame) -> str:
    """Which methods come closest to the truth, to the digits that are shown."""
    rmse = as_given.set_index("method")["rmse"].round(2)
    of_methods = rmse.drop(AGE_ALONE).dropna()
    if of_methods.empty:
        return "No method gave an age in years."
    closest = listed(map(shown_name, of_methods.index[of_methods == of_methods.min()]))
    return (
        f"The smallest error against the true age is {of_methods.min():.2f} years (RMSE), by {closest}. "
        f"That of age alone is {rmse[AGE_ALONE]:.2f}."
    )


def _how_it_does(row: pd.Series) -> Verdict:
    """One sentence, with those metrics that apply to the method."""
    phrases = {
        "rmse": f"misses the true age by {row['rmse']:.2f} years (RMSE)",
        "bias": f"has a bias of {number(row['bias'], 2)} years",
        "pearson_acceleration": f"correlates at {row['pearson_acceleration']:.2f} with the true acceleration",
        "coverage": f"has 95% intervals that cover the truth for {row['coverage']:.1%} of people",
    }
    applicable = [phrase for metric, phrase in phrases.items() if pd.notna(row[metric])]
    if row["withheld"] > 0:
        applicable.append(f"withholds its intervals in {row['withheld']:.0%} of cohorts")
    if not applicable:
        return Verdict(HOW_EACH_DOES, f"{shown_name(row['method'])} could not be fitted.")
    return Verdict(HOW_EACH_DOES, f"{shown_name(row['method'])} {'; '.join(applicable)}.")


def _where_it_breaks(name: str, rows: pd.DataFrame) -> Verdict:
    faults = [f"{row.scenario}: {row.breaks}" for row in rows.itertuples() if row.breaks]
    if not faults:
        return Verdict(WHERE_EACH_BREAKS, f"{name} breaks in none of the scenarios.", "good")
    return Verdict(WHERE_EACH_BREAKS, "\n".join([f"{name} breaks with", *faults]), "bad")
