"""Reliability in the report."""

import math
from collections import defaultdict
from typing import Literal, NamedTuple

import pandas as pd

from bacalc_bench.analyses.amounts import amount
from bacalc_bench.analyses.ranking import ranking_table
from bacalc_bench.analyses.reliability import figures
from bacalc_bench.analyses.reliability.computation import ReliabilityResult, Retest
from bacalc_bench.data.time_units import DAYS_PER_YEAR
from bacalc_bench.report.cells import across, estimates
from bacalc_bench.report.formats import Column, in_sentence, number, value_range
from bacalc_bench.report.identical import shared_rows_in, without_repeats
from bacalc_bench.report.names import (
    display_name,
    marker_in_sentence,
)
from bacalc_bench.report.section import Block, Picture, Section, Table, Verdict, with_headline
from bacalc_bench.support.words import counted, listed

TITLE = "Reliability"
QUESTION = "Does it repeat?"
RANK = 39
# Koo and Li's words, each for an ICC from this value up.
GRADES = {"excellent": 0.9, "good": 0.75, "moderate": 0.5, "poor": -math.inf}
MARKERS_NAMED = 3
SMALLEST_SHARE_NAMED = 0.1
# A verdict mentions the extreme scores if they move the ICC by this much.
MOVED_BY_EXTREMES = 0.05
REFERENCES = [
    "Shrout PE, Fleiss JL. Intraclass correlations: uses in assessing rater reliability. Psychol Bull 1979;86:420-428. "
    "doi:10.1037/0033-2909.86.2.420.",
    "Koo TK, Li MY. A guideline of selecting and reporting intraclass correlation coefficients for reliability "
    "research. J Chiropr Med 2016;15:155-163. doi:10.1016/j.jcm.2016.02.012.",
]
COLUMNS = {
    "days_apart": Column("Days apart", 0),
    "icc": Column("ICC", 3),
    "icc_capped": Column("ICC if capped", 3),
    "icc_score": Column("ICC of the score", 3),
    "within_sd": Column("Within-person SD"),
    "smallest_change": Column("Smallest detectable change"),
    "mean_change": Column("Mean change", 3),
}


class Remark(NamedTuple):
    """The words before and after the names of the methods that share a remark."""

    before: str
    after: str


def section(result: ReliabilityResult) -> Section:
    failures = [
        Verdict(QUESTION, f"The reliability of {_shown(result, name)} cannot be told: {reason}", rank=RANK)
        for name, reason in result.failures.items()
    ]
    if not result.retests:
        return Section(TITLE, verdicts=failures)
    counts = {"measured more than once": result.measured_again, "measured once": result.measured_once}
    best_first = result.table.sort_values("icc", ascending=False, kind="stable")
    retests = {retest.name: retest for retest in result.retests}
    verdicts = [_verdict(retests[row.name], row.in_sentence) for row in shared_rows_in(best_first, result.methods)]
    return Section(
        TITLE,
        _blocks(result),
        with_headline([*_on_time_apart(result), *verdicts, *failures], _headline(result, best_first)),
        notes=_notes(result),
        methods=_methods(result),
        references=REFERENCES,
        counts={who: count for who, count in counts.items() if count},
        rank=RANK,
        ranking=_ranking(best_first),
    )


def _ranking(best_first: pd.DataFrame) -> Table:
    """Detectable changes are given only in years, since other units cannot be compared."""
    change = best_first.filter(like="smallest_change").where(best_first["unit"] == "years")
    return ranking_table(
        best_first.assign(**change),
        "The scores, ranked by how well they agree between visits",
        "The ICC is of the residual from age.",
        {"icc": Column("ICC", 2), "smallest_change": Column("Smallest detectable change, years", 1)},
    )


def _shown(result: ReliabilityResult, name: str) -> str:
    return display_name(result.methods[name])


def _headline(result: ReliabilityResult, best_first: pd.DataFrame) -> str:
    """The best and the worst score, and how much change may be noise."""
    if any(retest.is_far_apart for retest in result.retests):
        return "These visits are too far apart to tell: real ageing and changes in health are counted as noise."
    table = without_repeats(best_first, shared_rows_in(best_first, result.methods))
    best, worst = [
        f"{number(row.icc, 2)} for {_shown(result, row.method)} ({_grade(row.icc)})"
        for row in table.iloc[[0, -1]].itertuples()
    ]
    sentence = f"The ICC runs from {worst} to {best}."
    if len(table) == 1:
        only = table.iloc[0]
        name = _shown(result, only["method"])
        sentence = f"The reliability of {name} is {_grade(only['icc'])}, with an ICC of {number(only['icc'], 2)}."
    changes = table.loc[table["unit"] == "years", "smallest_change"]
    if changes.empty:
        return sentence
    by_clock = ", depending on the clock," if len(changes) > 1 else ""
    return f"{sentence} One person's change of less than {value_range(changes, 1)} years{by_clock} may be noise."


def _blocks(result: ReliabilityResult) -> list[Block]:
    table = result.table
    blocks: list[Block] = [
        Picture(figures.reliability, result),
        Table(
            "reliability",
            table,
            "How well each score repeats",
            "The ICC is for absolute agreement, and of the score's residual from one line on age. That of the score "
            "itself is high for anything that follows age. Capping holds extreme residuals within limits, as in the "
            "models of outcomes.",
            columns=COLUMNS,
            hide=[name for name in table if name.startswith(("unit", "within_sd", "smallest_change", "mean_change"))],
        ),
        Table(
            "detectable_change",
            table.filter(regex="^(method|n$|unit|within_sd|smallest_change|mean_change)"),
            "The noise in each score",
            "The smallest detectable change is 1.96 × √2 × the within-person SD: noise alone moves 5% of people by "
            "more. The mean change, from the first visit to the last, is part of that noise.",
            columns=COLUMNS,
        ),
    ]
    if len(result.shares):
        shares = Table(
            "noise_shares",
            result.shares,
            "Each marker's share of the within-person variance",
            "A method's shares add up to 100%. A marker whose changes offset those of others has a negative one.",
            shape=_methods_across,
        )
        blocks += [Picture(figures.noise_shares, result), shares]
    return blocks


def _methods_across(shares: pd.DataFrame) -> pd.DataFrame:
    return across(shares, ["marker"], estimates(shares, "share", "share"))


def _grade(icc: float) -> str:
    """The grade of an ICC as a verdict prints it, so that 0.90 is never called less than excellent."""
    for word, lowest in GRADES.items():
        if round(icc, 2) >= lowest:
            return word
    return "unknown"


def _verdict(retest: Retest, name: str) -> Verdict:
    what = "agreement between visits" if retest.is_far_apart else "reliability"
    grade = _grade(retest.icc.estimate)
    # The interval's grades, where the people are too few to settle one.
    grades = dict.fromkeys([_grade(retest.icc.low), _grade(retest.icc.high)])
    if len(grades) > 1:
        grade += f" (the interval allows {' to '.join(grades)})"
    sentences = [
        f"{name} has an ICC of {in_sentence(retest.icc.columns('icc'), 'icc', 2)} beyond age, among "
        f"{retest.people:,} people: its {what} is {grade}.",
        f"One person's change of less than {amount(retest.smallest_change.estimate, retest.unit)} may be noise.",
    ]
    if abs(retest.icc_capped - retest.icc.estimate) >= MOVED_BY_EXTREMES:
        sentences.append(f"With a few extreme scores capped, the ICC is {number(retest.icc_capped, 2)}.")
    if retest.mean_change.low > 0 or retest.mean_change.high < 0:
        direction = "higher" if retest.mean_change.estimate > 0 else "lower"
        shift = amount(abs(retest.mean_change.estimate), retest.unit)
        sentences.append(f"At the later visit it is on average {direction} by {shift}.")
    sentences += _on_noisiest_markers(retest)
    return Verdict(QUESTION, " ".join(sentences), _tone(retest), RANK)


def _tone(retest: Retest) -> Literal["plain", "good", "bad"]:
    if min(retest.icc.low, retest.icc_capped) >= GRADES["good"]:
        return "good"
    if retest.icc.high < GRADES["moderate"] and not retest.is_far_apart:
        return "bad"
    return "plain"


def _on_noisiest_markers(retest: Retest) -> list[str]:
    if not retest.shares:
        return []
    noisiest, *others = list(retest.shares)[:MARKERS_NAMED]
    named = [noisiest, *(name for name in others if retest.shares[name] >= SMALLEST_SHARE_NAMED)]
    shares = [f"{marker_in_sentence(name)} ({retest.shares[name]:.0%})" for name in named]
    return [f"The largest part of the noise comes from {listed(shares)}."]


def _span(days: float) -> str:
    if days >= 2 * DAYS_PER_YEAR:
        return f"{days / DAYS_PER_YEAR:.1f} years"
    return counted(round(days), "day")


def _on_time_apart(result: ReliabilityResult) -> list[Verdict]:
    """One verdict on the time between the visits, which comes before those that it qualifies."""
    far_apart = [retest for retest in result.retests if retest.is_far_apart]
    retest = max(far_apart or result.retests, key=lambda retest: retest.people)
    if far_apart:
        text = (
            "These visits are too far apart to measure reliability: more than a quarter of the people have over six "
            f"months between theirs, and the median is {_span(retest.days_apart)}. Real ageing and changes in health "
            "are counted as noise, so the ICCs are too low and the detectable changes too large."
        )
        return [Verdict(QUESTION, text, "bad", RANK)]
    if math.isnan(retest.days_apart):
        text = (
            "The data do not tell how far apart the visits were. If it is more than a few months, real ageing is "
            'counted as noise. To say so, give --visit a column of dates, or one whose header has a unit, as "day" has.'
        )
        return [Verdict(QUESTION, text, rank=RANK)]
    if not result.gaps_are_dated:
        return [Verdict(QUESTION, "Going by people's ages, the visits were less than six months apart.", rank=RANK)]
    return [Verdict(QUESTION, f"The visits were a median of {_span(retest.days_apart)} apart.", rank=RANK)]


def _notes(result: ReliabilityResult) -> list[str]:
    remarks: dict[Remark, list[str]] = defaultdict(list)
    for retest in result.retests:
        for remark in _remarks(retest):
            remarks[remark].append(_shown(result, retest.name))
    notes = [f"{remark.before} {listed(names)}{remark.after}" for remark, names in remarks.items()]
    if result.age_is_derived:
        notes.append(
            "Nobody's age changes between visits, so for reliability a later visit is scored at the age of entry plus "
            "the time since."
        )
    if result.has_survey:
        notes.append("Reliability is unweighted, and its intervals take no account of the survey's design.")
    return notes


def _remarks(retest: Retest) -> list[Remark]:
    """What a reader must know of one method."""
    remarks = []
    if retest.incomplete_visits:
        left_out = (
            f" leaves out {counted(retest.incomplete_visits, 'visit')} at which a marker was not measured, since an "
            "imputed value says nothing of its noise."
        )
        remarks.append(Remark("The reliability of", left_out))
    if retest.further_visits:
        rests_on = (
            f" rests on each person's first {retest.visits} scored visits, which is as many as everyone has. That "
            f"leaves out {counted(retest.further_visits, 'later visit')}."
        )
        remarks.append(Remark("The reliability of", rests_on))
    if retest.is_out_of_fold:
        refitted = (
            ", all of a person's visits are scored by a model that was fitted without that person, because the "
            "study's own model has seen their first visit and not the others."
        )
        remarks.append(Remark("For the reliability of", refitted))
    if retest.why_no_shares:
        remarks.append(Remark("The noise of", f" is not traced to markers: {retest.why_no_shares}."))
    return remarks


def _methods(result: ReliabilityResult) -> list[str]:
    sentences = [
        "Test-retest reliability was the intraclass correlation for absolute agreement, ICC(2,1) (Shrout and Fleiss, "
        "1979; graded after Koo and Li, 2016), of each score's residual from a line on age that was fitted to first "
        "visits; the smallest detectable change was 1.96 × √2 × the within-person SD."
    ]
    out_of_fold = [_shown(result, retest.name) for retest in result.retests if retest.is_out_of_fold]
    if out_of_fold:
        sentences.append(f"For this, {listed(out_of_fold)} scored each person by a model fitted to other people.")
    if len(result.shares):
        sentences.append(
            "The within-person variance was divided among the markers by exchanging them between a person's visits, "
            "one at a time."
        )
    return sentences
