"""Trajectories in the report."""

import math

import pandas as pd

from bacalc_bench.agreement.intervals import Interval
from bacalc_bench.analyses.survival.sentences import MOST_IN_A_HEADLINE
from bacalc_bench.analyses.trajectories import figures
from bacalc_bench.analyses.trajectories.computation import ByScore, Paths, TrajectoriesResult, Trajectory
from bacalc_bench.analyses.trajectories.outcomes import Association
from bacalc_bench.data.event_names import counted_events, events_noun
from bacalc_bench.report.formats import Column, in_sentence, number
from bacalc_bench.report.identical import SharedRow, shared_rows_in
from bacalc_bench.report.names import (
    display_name,
    display_names,
)
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict, with_headline
from bacalc_bench.scoring.scores import Score
from bacalc_bench.support.words import briefly_listed, listed

TITLE = "Trajectories"
HOW_FAST = "How fast do people age?"
RANK = 38
RATES_FILE = "rates.csv"
MIXED_MODEL = (
    "Laird NM, Ware JH. Random-effects models for longitudinal data. Biometrics 1982;38:963-974. doi:10.2307/2529876."
)
LANDMARKING = (
    "van Houwelingen HC. Dynamic prediction by landmarking in event history analysis. Scand J Stat 2007;34:70-85. "
    "doi:10.1111/j.1467-9469.2006.00529.x."
)
MODEL_COLUMNS = {
    "rate": Column("Mean rate", 3),
    "rate_sd": Column("SD of true rates", 3),
    "p_spread": Column("p for any spread", "p"),
    "noise_share": Column("Noise in the seen change", "share"),
    "residual_sd": Column("Noise SD", 3),
    "correlation": Column("r of rate with entry level", 2),
}
CAPPED_COLUMNS = {f"capped_{name}": column for name, column in MODEL_COLUMNS.items()}


def section(result: TrajectoriesResult) -> Section:
    found = result.trajectories.found
    verdicts = [Verdict(HOW_FAST, _on_rates(one, row), rank=RANK) for row, one in result.distinct]
    verdicts = with_headline(verdicts, _headline_on_rates(result))
    for name, why in result.trajectories.failures.items():
        verdicts.append(
            Verdict(HOW_FAST, f"The trajectory of {_shown(result, name)} cannot be modelled: {why}", rank=RANK)
        )
    verdicts += _on_outcome(result)
    if not (found or result.latest.found):
        return Section(TITLE, verdicts=verdicts)
    return Section(
        TITLE,
        [*_blocks_on_rates(result), *_blocks_on_outcome(result)],
        verdicts,
        notes=_notes(result),
        methods=_methods(result),
        references=[MIXED_MODEL, LANDMARKING] if result.beyond_level.found else [MIXED_MODEL],
        counts=_counts(result),
        files={RATES_FILE: result.rates} if found else {},
        rank=RANK,
    )


def _shown(result: TrajectoriesResult, name: str) -> str:
    return display_name(result.methods[name])


def _counts(result: TrajectoriesResult) -> dict[str, int]:
    """Of the score that has the most."""
    counts = {
        "in the mixed model": [len(one.capped.series.members) for one in result.trajectories.found],
        "scored at two visits or more": [one.capped.fit.seen_again for one in result.trajectories.found],
        "in the time-varying model": [one.people for one in result.latest.found],
        "followed from the landmark": [one.people for one in result.beyond_level.found],
    }
    return {who: max(numbers) for who, numbers in counts.items() if numbers}


# The rates


def _blocks_on_rates(result: TrajectoriesResult) -> list[Block]:
    if not result.trajectories.found:
        return []
    table = result.table
    unshown = ("se", "intercept", "intercept_sd", "visits_capped")
    capped = table.loc[table["visits_capped"] > 0].filter(regex="^(method|visits_capped|capped_)")
    return [
        Picture(figures.trajectories, result),
        Table(
            "trajectories",
            table,
            "The rate at which each score changes",
            "Rates are in the score's unit per year, from a mixed model with a random intercept and slope. The noise "
            "is its share in how people differ in their change from first visit to last; it includes all ups and "
            f"downs about a straight path. Each person's rate is in {RATES_FILE}.",
            columns=MODEL_COLUMNS,
            hide=[name for name in table if name in unshown or name.startswith("capped_")],
        ),
        Table(
            "trajectories_capped",
            capped,
            "The same with extreme scores capped",
            f"The verdicts, the figure and {RATES_FILE} rest on these, so that a few visits cannot decide them.",
            columns=CAPPED_COLUMNS,
            hide=[f"capped_{name}" for name in unshown],
        ),
    ]


def _decimals(interval: Interval) -> int:
    """Enough to show the interval's width, and at least two."""
    size = (interval.high - interval.low) / 2
    if not 0 < size < math.inf:
        size = abs(interval.estimate) / 10
    return max(2, -math.floor(math.log10(size))) if size > 0 else 2


def _stated(interval: Interval) -> str:
    return in_sentence(interval.columns("value"), "value", _decimals(interval))


def _headline_on_rates(result: TrajectoriesResult) -> str:
    """The mean rates of the first few scores, and whether people differ in theirs."""
    distinct = result.distinct
    if not distinct:
        return ""
    rates = []
    for row, one in distinct[:MOST_IN_A_HEADLINE]:
        rate = one.capped.rate
        unit = "" if one.unit == "own units" else f" {one.unit}"
        rates.append(f"{display_name(row.score)} changes by {number(rate.estimate, _decimals(rate))}{unit}")
    shrunk = [display_name(row.score) for row, _ in distinct[:MOST_IN_A_HEADLINE] if _is_shrunk(row.score)]
    sentence = " ".join([f"In a year, on average, {listed(rates)}.", *_on_shrinking(shrunk)])
    varying = [display_name(row.score) for row, one in distinct if one.capped.rate_sd.low > 0]
    return f"{sentence} People clearly differ in their rates of {briefly_listed(varying)}." if varying else sentence


def _is_shrunk(score: Score) -> bool:
    """Whether a method's acceleration is not its score minus age, as where scores are drawn towards the mean age."""
    return score.in_years and "accel" in score.outputs


def _on_shrinking(names: list[str]) -> list[str]:
    if not names:
        return []
    verb = "is" if len(names) == 1 else "are"
    return [f"{listed(names)} {verb} drawn towards the mean age, so a rate under 1 does not show slower ageing."]


def _on_rates(trajectory: Trajectory, row: SharedRow) -> str:
    paths = trajectory.capped
    rate = paths.rate
    unit = "" if trajectory.unit == "own units" else f" {trajectory.unit}"
    mean = f"{row.in_sentence} changes by {_stated(rate)}{unit} per year on average"
    shrunk = [display_name(row.score)] if _is_shrunk(row.score) else []
    if trajectory.unit == "years" and not shrunk and (rate.low > 1 or rate.high < 1):
        mean += f", which is {'faster' if rate.estimate > 1 else 'slower'} than the calendar"
    sentences = [f"{mean}, among {len(paths.series.members):,} people.", *_on_shrinking(shrunk), *_on_spread(paths)]
    if paths.series.visits_capped:
        sentences.append(f"Extreme scores are capped, at {paths.series.visits_capped:,} of the visits.")
    return " ".join(sentences)


def _on_spread(paths: Paths) -> list[str]:
    if not paths.fit.has_slopes:
        return ["Whether people differ in their rates cannot be told from noise; that takes a third visit."]
    spread = paths.rate_sd
    if spread.estimate == 0 or spread.low == 0:
        sentence = "The visits show no differences between people's rates beyond noise"
        if math.isfinite(spread.high):
            sentence += f", though they allow an SD of up to {spread.high:.{_decimals(spread)}f}"
        return [f"{sentence}."]
    sentences = [
        f"People's true rates have an SD of {_stated(spread)}.",
        f"Of the differences in their seen change, {paths.noise_share:.0%} is noise.",
    ]
    if paths.fit.is_singular:
        sentences.append("The fit is on its boundary, where a person's rate follows wholly from their level.")
    return sentences


# The outcome


def _association_table(associations: ByScore[Association], weighted: bool) -> pd.DataFrame:
    return pd.DataFrame([one.row() for one in associations.found]).assign(weighted=weighted)


def _blocks_on_outcome(result: TrajectoriesResult) -> list[Block]:
    blocks: list[Block] = []
    columns = {"deaths": Column(events_noun(result.event_name).capitalize())}
    if result.latest.found:
        table = _association_table(result.latest, result.weighted)
        note = (
            "Cox models in which each visit's acceleration, or its score if that is not in years, is carried forward "
            f"to the next, adjusted for {result.adjustment} at entry. SDs are of first visits."
        )
        title = f"The latest score and {result.event_name}"
        blocks.append(Table("time_varying", table, title, note, columns, _hidden(table, "hr_per_sd")))
    if result.beyond_level.found:
        table = _association_table(result.beyond_level, result.weighted)
        table = table.drop(columns=table.filter(regex="hr_per_year").columns)
        note = (
            f"Among those still followed at {_years(result.landmark)}, the effect of the rate until then, adjusted "
            f"for the fitted score at that time and for {result.adjustment}. The residual SD is that of the estimated "
            "rates among people of one level."
        )
        title = f"The rate and {result.event_name}, beyond the level"
        blocks.append(Table("landmark", table, title, note, columns, _hidden(table, "hr_per_sd")))
    return blocks


def _hidden(table: pd.DataFrame, *further: str) -> list[str]:
    """The page shows hazard ratios, and the capped ones only if anything was capped."""
    hidden = ["coefficient", "se", *further]
    if table["visits_capped"].any():
        return [*hidden, *(f"capped_{name}" for name in hidden)]
    return [*hidden, *(name for name in table if "capped" in name)]


def _years(landmark: float | None) -> str:
    return "1 year" if f"{landmark:.3g}" == "1" else f"{landmark:.3g} years"


def _among(association: Association, event_name: str) -> str:
    capped = ", with extreme scores capped" if association.visits_capped else ""
    return f"among {association.people:,} people with {counted_events(association.events, event_name)}{capped}"


def _distinct(result: TrajectoriesResult, associations: ByScore[Association]) -> list[tuple[str, Association]]:
    """Each association under its method's display name. Those of identical scores count once."""
    found = {one.name: one for one in associations.found}
    if not found:
        return []
    rows = shared_rows_in(_association_table(associations, result.weighted), result.methods)
    return [(row.in_sentence, found[row.name]) for row in rows]


def _on_outcome(result: TrajectoriesResult) -> list[Verdict]:
    texts = []
    for name, one in _distinct(result, result.latest):
        step = "year" if one.capped.in_years else "residual_sd"
        ratio = in_sentence(one.capped.columns(), f"hr_per_{step}", 3 if one.capped.in_years else 2)
        per = "year of acceleration" if one.capped.in_years else "SD beyond age"
        texts.append(
            f"The latest value of {name} has a hazard ratio of {ratio} per {per}, {_among(one, result.event_name)}."
        )
    for name, why in result.latest.failures.items():
        texts.append(f"The latest value of {_shown(result, name)} cannot be tested: {why}")
    for name, one in _distinct(result, result.beyond_level):
        columns = one.capped.columns()
        texts.append(
            f"From {_years(result.landmark)} on, {_finding(columns)} the rate of {name} beyond its level: the "
            f"hazard ratio is {in_sentence(columns, 'hr_per_residual_sd', 2)} per SD, "
            f"{_among(one, result.event_name)}."
        )
    for name, why in result.beyond_level.failures.items():
        texts.append(f"The rate of {_shown(result, name)} cannot be tested: {why}")
    question = f"Does change in a score predict {result.event_name}?"
    return with_headline([Verdict(question, text, rank=RANK) for text in texts], _headline_on_outcome(result))


def _headline_on_outcome(result: TrajectoriesResult) -> str:
    """What the hazard does with the latest values, and with the rates."""
    sentences = []
    for finding, names in _by_finding(result, result.latest).items():
        sentences.append(f"{finding.capitalize()} the latest value of {briefly_listed(names)}.")
    for finding, names in _by_finding(result, result.beyond_level).items():
        sentences.append(f"Among people at one level, {finding} a faster rise in {briefly_listed(names)}.")
    return " ".join(sentences)


def _by_finding(result: TrajectoriesResult, associations: ByScore[Association]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, one in _distinct(result, associations):
        names.setdefault(_finding(one.capped.columns()), []).append(name)
    return names


def _finding(columns: dict[str, float]) -> str:
    if math.isnan(columns["p"]):
        return "there is no test of"
    if columns["p"] >= 0.05:
        return "there is no clear effect of"
    return "the hazard rises with" if columns["coefficient"] > 0 else "the hazard falls with"


# What a reader must know


def _notes(result: TrajectoriesResult) -> list[str]:
    found = result.trajectories.found
    notes = []
    if result.time_source == "ages":
        notes.append("The column of visits does not give their times, so trajectories take those from people's ages.")
    by_count: dict[int, list[str]] = {}
    for one in found:
        if one.visits_imputed:
            by_count.setdefault(one.visits_imputed, []).append(_shown(result, one.name))
    notes += [
        f"In the trajectories of {listed(names)}, {count:,} visits have an imputed marker, which draws a path towards "
        "the mean of first visits. To leave those visits out, give --impute none."
        for count, names in by_count.items()
    ]
    if result.weighted and found:
        notes.append(
            "Trajectories weight each person as at their first visit. The mean rate has a design-based interval, and "
            "the spread of rates has none."
        )
    return notes


def _methods(result: TrajectoriesResult) -> list[str]:
    sentences = [
        "Each score was modelled on the time since entry with a random intercept and slope (Laird and Ware, 1982), by "
        "restricted maximum likelihood; a person's rate was their predicted slope."
    ]
    two_visits = [_shown(result, one.name) for one in result.trajectories.found if not one.capped.fit.has_slopes]
    if two_visits:
        sentences.append(f"For {listed(two_visits)}, only the intercept was random, and standard errors were robust.")
    remembering = [_shown(result, one.name) for one in result.trajectories.found if one.is_out_of_fold]
    if remembering:
        sentences.append(f"For this, {listed(remembering)} scored each person by a model fitted to other people.")
    if result.latest.found:
        sentences.append(
            f"Time-varying Cox models of {result.event_name} carried the last value forward, and were adjusted for "
            f"{result.adjustment} at entry."
        )
    if result.beyond_level.found:
        sentences.append(
            f"From a landmark at {_years(result.landmark)} (van Houwelingen, 2007), the rate from the visits until "
            "then was tested with further adjustment for the fitted score at the landmark; both came from a mixed "
            "model of the score's residual from the path that the covariates predict, whose own uncertainty was added "
            "to the standard error by the delta method."
        )
    if result.out_of_fold:
        refitted = listed(display_names(result.methods, result.out_of_fold))
        sentences.append(
            f"In these Cox models, all of a person's visits were scored by a fit of {refitted} "
            "without that person, and standard errors were widened by √2."
        )
    return sentences
