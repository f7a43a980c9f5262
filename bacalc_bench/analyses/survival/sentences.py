"""What every section on outcomes may say: verdicts on hazard ratios, and sentences for the methods paragraph."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bacalc_bench.analyses.in_sample import in_sample_sentences
from bacalc_bench.data.event_names import counted_events, events_noun
from bacalc_bench.data.roles import Roles
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.report.formats import Column, in_sentence, value_range
from bacalc_bench.report.names import display_name
from bacalc_bench.report.section import Tone, Verdict, with_headline
from bacalc_bench.scoring.scores import Scores
from bacalc_bench.support.words import briefly_listed, counted, listed

HARRELL = (
    "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of medical tests. "
    "JAMA 1982;247:2543-2546. doi:10.1001/jama.1982.03320430047030."
)
HOLM = "Holm S. A simple sequentially rejective multiple test procedure. Scand J Stat 1979;6:65-70."
CAPPING = (
    "Each score's residual from age was capped at its median ± 5 × 1.4826 × MAD, but never inside its 1st and 99th "
    "percentiles."
)
# A residual with at least this share of its score's SD gives much the same hazard ratio per SD.
MOSTLY_NOT_AGE = 0.85
# Log hazard ratios that lie closer than this are not worth setting against each other.
SMALLEST_GAP = 0.05
MOST_IN_A_HEADLINE = 3


class Finding(NamedTuple):
    """What a hazard ratio shows, in words for one method and for several. The event's name goes into the braces."""

    tone: Tone
    of_one: str
    of_several: str

    def in_words(self, methods: int, event: str) -> str:
        template = self.of_one if methods == 1 else self.of_several
        return template.format(event=event, events=events_noun(event))


PREDICTS = Finding("good", "predicts {event}", "predict {event}")
REVERSED = Finding(
    "bad",
    "points the wrong way, with fewer {events} at higher scores,",
    "point the wrong way, with fewer {events} at higher scores,",
)
# Of a score that is not in years, such as a telomere's length, nothing says which way it should point.
INVERSE = Finding(
    "plain",
    "predicts {event} inversely, with fewer {events} at higher scores,",
    "predict {event} inversely, with fewer {events} at higher scores,",
)
UNCLEAR = Finding("plain", "shows no clear association with {event}", "show no clear association with {event}")
UNTESTED = Finding(
    "plain", "cannot be tested for an association with {event}", "cannot be tested for an association with {event}"
)


def hazard_verdicts(
    rows: pd.DataFrame,
    adjustment: str,
    event: str,
    in_sample: Mapping[str, int],
    scores: Scores,
    names: Mapping[str, str],
    concordance: pd.DataFrame | None = None,
) -> list[Verdict]:
    """A verdict for each row of capped, adjusted hazard ratios per SD. Methods whose figures agree share one.

    `names` has the display name for each row's method.
    """
    gains = {} if concordance is None else {row["method"]: row for row in concordance.to_dict("records")}
    sharing = defaultdict(list)
    for row in rows.to_dict("records"):
        evidence = (
            f"beyond {adjustment}: hazard ratio {in_sentence(row, 'hr_per_sd', 2)} per SD{_per_residual_sd(row)}, from "
            f"{counted_events(row['deaths'], event)} among {row['n']:,} people."
        )
        if row["method"] in gains:
            gain = gains[row["method"]]
            evidence += (
                f" Harrell's C goes from {gain['c_covariates']:.3f} to {gain['c_index']:.3f}, a gain of "
                f"{in_sentence(gain, 'gain', 4)}."
            )
        if row["capped"]:
            evidence += f" Extreme scores were capped for {row['capped']:,} of them."
        sharing[_finding(row), evidence].append(row["method"])
    verdicts = []
    for (finding, evidence), methods in sharing.items():
        marks = in_sample_sentences({name: in_sample[name] for name in methods if name in in_sample}, scores)
        subject = listed(names[name] for name in methods)
        text = " ".join([subject, finding.in_words(len(methods), event), evidence, *marks])
        verdicts.append(on_prediction(event, text, finding.tone))
    return with_headline(verdicts, _hazard_headline(rows, adjustment, event, names))


def on_prediction(event: str, text: str, tone: Tone = "plain") -> Verdict:
    """A verdict under the question of what predicts the event."""
    question = f"What predicts {event}"
    return Verdict(question, text, tone, rank=40, heading=f"{question}?")


def _hazard_headline(rows: pd.DataFrame, adjustment: str, event: str, names: Mapping[str, str]) -> str:
    """Which scores predict the event and which do not, and how large the hazard ratios are."""
    by_finding = defaultdict(list)
    for row in rows.to_dict("records"):
        by_finding[_finding(row)].append(row["method"])
    sentences = []
    for finding in (PREDICTS, REVERSED, INVERSE, UNCLEAR, UNTESTED):
        methods = by_finding[finding]
        if not methods:
            continue
        if len(methods) <= MOST_IN_A_HEADLINE:
            subject = listed(names[name] for name in methods)
        elif len(methods) == len(rows):
            subject = f"All {len(rows)} scores"
        else:
            subject = f"{len(methods)} of the {len(rows)} scores"
        sentence = f"{subject} {finding.in_words(len(methods), event)} beyond {adjustment}"
        if finding is PREDICTS:
            ratios = value_range(rows.loc[rows["method"].isin(methods), "hr_per_sd"], decimals=2)
            sentence += f", with a hazard ratio of {ratios} per SD"
        sentences.append(f"{sentence}.")
    return " ".join(sentences)


def _per_residual_sd(row: Mapping[str, float]) -> str:
    """The hazard ratio per SD of the residual too, where so much of the score's SD is age that the two part."""
    if "hr_per_residual_sd" not in row:
        return ""
    per_sd = abs(np.log(row["hr_per_sd"]))
    per_residual_sd = abs(np.log(row["hr_per_residual_sd"]))
    if per_residual_sd < min(MOSTLY_NOT_AGE * per_sd, per_sd - SMALLEST_GAP):
        return f", but {row['hr_per_residual_sd']:.2f} per SD of its residual from age"
    return ""


def _finding(row: Mapping[str, float]) -> Finding:
    if pd.isna(row["hr_per_sd_low"]):
        return UNTESTED
    if row["hr_per_sd_low"] > 1:
        return PREDICTS
    if row["hr_per_sd_high"] >= 1:
        return UNCLEAR
    if "hr_per_year" in row and pd.isna(row["hr_per_year"]):
        return INVERSE
    return REVERSED


def capped_sentences(table: pd.DataFrame, scores: Scores) -> list[str]:
    """How many of each method's scores were capped, from a table with a row for each; nothing if none was."""
    capped = table[table["capped"] > 0]
    if capped.empty:
        return []
    most = counted(capped["capped"].max(), "person", "people")
    if len(capped) == 1:
        return [f"Extreme values of {display_name(scores[capped['method'].iloc[0]])} were capped for {most}."]
    return [f"Extreme values of {len(capped)} scores were capped, for at most {most} each."]


def backwards_sentences(names: Sequence[str], event: str) -> list[str]:
    """A Cox model gains as much from a score that runs backwards, which C alone would hide."""
    if not names:
        return []
    return [f"For {briefly_listed(names)} it is the lower scores that go with {event}."]


def meaning_of_clear(pairs: int) -> str:
    """What a verdict means by a clear difference, where so many pairs of scores are tested."""
    correction = f" after Holm's correction over {pairs:,} pairs" if pairs > 1 else ""
    return f"Clear means p < {LEVEL}{correction}."


def event_columns(event: str) -> dict[str, Column]:
    """The heading of the column `deaths`, which counts the study's event, whatever that is."""
    return {"deaths": Column(events_noun(event).capitalize())}


def cox_sentence(adjustment: str, event: str) -> str:
    return f"Scores were related to {event} by Cox models with Efron's method for ties, adjusted for {adjustment}."


def design_sentences(roles: Roles) -> list[str]:
    """What the methods paragraph says of a survey's design, if there is one."""
    columns = {"weights": roles.weights, "strata": roles.strata, "sampling units": roles.psu}
    parts = [part for part, column in columns.items() if column]
    if not parts:
        return []
    return [
        f"Outcome models used the survey's {listed(parts)}, with variances by Taylor linearisation and subgroups as "
        "domains."
    ]
