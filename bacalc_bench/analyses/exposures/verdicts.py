"""What goes with an exposure, in words that claim no cause."""

import numpy as np
import pandas as pd

from bacalc_bench.analyses.differences import MOVED, YEARS, Row, holm_sentence, in_words, short_number
from bacalc_bench.analyses.exposures.computation import CAPPED, ExposuresResult, Studied
from bacalc_bench.analyses.exposures.models import PER_SD
from bacalc_bench.analyses.survival.sentences import MOST_IN_A_HEADLINE
from bacalc_bench.outcomes.comparing import LEVEL
from bacalc_bench.outcomes.regression import SMALL_CLASS
from bacalc_bench.report.identical import shared_rows_in, without_repeats
from bacalc_bench.report.names import (
    display_name,
    display_names,
    marker_in_sentence,
    marker_name,
)
from bacalc_bench.report.section import Verdict, with_headline
from bacalc_bench.support.words import briefly_listed, counted, listed

QUESTION = "Who seems older?"
RANK = 20
MOST_CLASSES_QUOTED = 3
# In a large study, capping must also move a difference by this share of it to be worth a sentence.
LARGE_SHARE = 0.2


def verdicts(result: ExposuresResult) -> list[Verdict]:
    """One verdict for each exposure, and one on how to read them all."""
    main = result.tests[result.tests["main"]]
    distinct = without_repeats(main, shared_rows_in(main, result.methods))
    texts = []
    for exposure in result.exposures:
        tests = distinct[distinct["exposure"] == exposure.name]
        if len(tests):
            texts.append(_of_exposure(result, exposure, tests))
    caveat = "These are associations at one time. They do not show that an exposure changes how people age."
    texts.append(" ".join([caveat, *holm_sentence(int(main["p_holm"].notna().sum()))]))
    return with_headline([Verdict(QUESTION, text, rank=RANK) for text in texts], _headline(result, distinct))


def _headline(result: ExposuresResult, tests: pd.DataFrame) -> str:
    """What the first few exposures clearly go with, and which go with nothing."""
    sentences = []
    unclear = []
    for exposure in result.exposures:
        own = tests[tests["exposure"] == exposure.name]
        clear = own[own["p_holm"] < LEVEL]
        by_finding: dict[str, list[str]] = {}
        for test in clear.to_dict("records"):
            finding = _finding(exposure, test, _quoted(result, exposure, test, test["model"]))
            by_finding.setdefault(finding, []).append(display_name(result.methods[test["method"]]))
        if by_finding:
            findings = "; ".join(f"by {briefly_listed(names)}{finding}" for finding, names in by_finding.items())
            built_in = display_names(result.methods, clear.loc[clear["is_marker"], "method"])
            if built_in:
                findings += f". It is a marker of {briefly_listed(built_in)}, where an association is built in"
            sentences.append(f"{marker_name(exposure.name)}: {findings}.")
        elif len(own):
            unclear.append(marker_in_sentence(exposure.name))
    if len(sentences) > MOST_IN_A_HEADLINE:
        further = counted(len(sentences) - MOST_IN_A_HEADLINE, "more exposure")
        sentences[MOST_IN_A_HEADLINE:] = [f"The findings in full have {further} with a clear association."]
    if unclear:
        sentences.append(f"No score clearly differs with {briefly_listed(unclear, 'or')}.")
    return " ".join([*sentences, "Associations do not show a cause."])


def _of_exposure(result: ExposuresResult, exposure: Studied, tests: pd.DataFrame) -> str:
    adjustment = tests["adjusted_for"].iloc[0]
    sentences = [f"{marker_name(exposure.name)} was studied in {exposure.n:,} people, allowing for {adjustment}."]
    for test in tests.to_dict("records"):
        quoted = _quoted(result, exposure, test, test["model"])
        method = display_name(result.methods[test["method"]])
        sentences.append(f"By {method}{_finding(exposure, test, quoted)}: {_evidence(exposure, quoted)}.")
        if test["adjusted_for"] != adjustment:
            sentences.append(f"That allows for {test['adjusted_for']}.")
        if test["capped"]:
            sentences += _capping(result, exposure, test, quoted)
    bent = display_names(result.methods, tests.loc[tests["p_nonlinear_holm"] < LEVEL, "method"])
    if bent:
        curve = exposure.division.curve
        scale = " on the log scale" if curve is not None and curve.is_log else ""
        sentences.append(f"By {listed(bent)} the relation is clearly not a straight line{scale}, so read the curve.")
    built_in = display_names(result.methods, tests.loc[tests["is_marker"], "method"])
    if built_in:
        name = marker_name(exposure.name)
        sentences.append(f"{name} is a marker of {listed(built_in)}, where an association is built in.")
    return "\n".join(sentences)


def _rows_of(table: pd.DataFrame, test: Row, model: str) -> pd.DataFrame:
    is_own = (table["exposure"] == test["exposure"]) & (table["method"] == test["method"])
    return table[is_own & (table["model"] == model)]


def _quoted(result: ExposuresResult, exposure: Studied, test: Row, model: str) -> pd.DataFrame:
    """The rows that a verdict quotes: the slope per SD, the top class of a skewed exposure, or up to three classes."""
    if test["test"] == "per SD":
        slopes = _rows_of(result.slopes, test, model)
        return slopes[slopes["per"] == PER_SD]
    classes = _rows_of(result.classes, test, model)
    classes = classes[classes["note"] != "reference"]
    if exposure.division.is_measured:
        return classes.tail(1)
    sizeable = classes[classes["n"] >= SMALL_CLASS]
    if exposure.division.steps is not None and len(sizeable) > MOST_CLASSES_QUOTED:
        return sizeable.tail(MOST_CLASSES_QUOTED)
    return classes.nlargest(MOST_CLASSES_QUOTED, "n").sort_index()


def _finding(exposure: Studied, test: Row, quoted: pd.DataFrame) -> str:
    """What a test shows, in words that follow "By KDM"."""
    if pd.isna(test["p_holm"]):
        return " it cannot be tested"
    if test["p_holm"] >= LEVEL:
        what = "trend" if exposure.division.is_measured else "difference"
        after_correction = " after correction" if test["p"] < LEVEL else ""
        finding = f" there is no clear {what}{after_correction}"
        if test["test"] == "classes" and test["p_trend"] < LEVEL:
            finding += f", though the classes' order suggests a trend (uncorrected p = {test['p_trend']:.2g})"
        return finding
    if exposure.division.is_measured:
        slope = test["trend"] if test["test"] == "trend" else quoted["difference"].iloc[0]
        return f", people with higher values {_seem(slope, test['unit'])}"
    if len(quoted) == 1:
        (only,) = quoted.to_dict("records")
        return f", people with “{only['class']}” {_seem(only['difference'], test['unit'])}"
    if test["p_trend"] < LEVEL:
        return f" the classes clearly differ, with a trend {'upwards' if test['trend'] > 0 else 'downwards'}"
    return " the classes clearly differ"


def _seem(difference: float, unit: str) -> str:
    if unit == YEARS:
        return "seem clearly older" if difference > 0 else "seem clearly younger"
    return "score clearly higher" if difference > 0 else "score clearly lower"


def _evidence(exposure: Studied, quoted: pd.DataFrame) -> str:
    division = exposure.division
    rows = quoted.to_dict("records")
    if "per" in quoted:
        return f"{in_words(rows[0], 'difference')} per SD of {short_number(division.sd)}"
    parts = []
    for row in rows:
        few = f" (only {row['n']:,} of the people)" if row["n"] < SMALL_CLASS else ""
        parts.append(f"{in_words(row, 'difference')} for “{row['class']}”{few}")
    text = f"{listed(parts)}, against “{division.groups.labels[division.reference]}”"
    others = len(division.groups.masks()) - 1 - len(rows)
    if others > 0 and not division.is_measured:
        text += f"; the table has {others} more"
    return text


def _capping(result: ExposuresResult, exposure: Studied, test: Row, quoted: pd.DataFrame) -> list[str]:
    """What is left once extreme scores are capped, if that is another answer."""
    capped = _quoted(result, exposure, test, CAPPED)
    capped_p = _rows_of(result.tests, test, CAPPED)["p"].iloc[0]
    shifts = abs(capped["difference"].to_numpy() - quoted["difference"].to_numpy())
    tolerated = np.maximum(MOVED * capped["se"].to_numpy(), LARGE_SHARE * abs(quoted["difference"].to_numpy()))
    if not (shifts > tolerated).any() and (capped_p < LEVEL) == (test["p"] < LEVEL):
        return []
    return [f"Extreme scores matter here: with {test['capped']:,} capped, it is {_evidence(exposure, capped)}."]
