"""The report of a verification."""

import numpy as np
import pandas as pd

from bacalc_bench.agreement.statistics import FEWEST_PAIRS
from bacalc_bench.agreement.verdict import Verification
from bacalc_bench.analyses.comparison.computation import TwoColumns
from bacalc_bench.analyses.comparison.wording import agreement_section
from bacalc_bench.analyses.fidelity.wording import CAUSE_COLUMNS, CAUSE_DETAILS, DEPENDENCE_COLUMNS, formula_table
from bacalc_bench.methods.entries import EXACT
from bacalc_bench.methods.naming import DISPLAY_NAMES
from bacalc_bench.report import provenance
from bacalc_bench.report.changes import changes_section
from bacalc_bench.report.document import Document
from bacalc_bench.report.formats import Column
from bacalc_bench.report.section import Prose, Section, Table, Verdict

QUESTION = "Does it match?"


def verification_document(result: Verification, column: str) -> Document:
    """The whole report of `verify`. `column` is the name of the user's scores."""
    against = DISPLAY_NAMES.get(result.against, result.against)
    verdicts = _verdicts(result, headline=_headline(result, column, against))
    sections = [Section("What it computes" if result.passed else "Why it differs", _tables(result), verdicts)]

    scored_by_both = np.isfinite(result.given) & np.isfinite(result.expected)
    if np.count_nonzero(scored_by_both) >= FEWEST_PAIRS:
        pair = TwoColumns.of((column, against), result.given, result.expected, result.unit)
        sections.append(agreement_section(pair))

    counts = [
        len(result.given),
        int(np.count_nonzero(~np.isnan(result.given))),
        int(np.count_nonzero(~np.isnan(result.expected))),
        int(np.count_nonzero(scored_by_both)),
    ]
    flow = dict(zip(_flow_labels(column, result.against), counts, strict=True))
    sections.append(changes_section(result.changes, flow, labels_as_read=_flow_labels(column, against)))

    record = provenance.Record(bioage={result.against: result.reference} if result.reference else {})
    sections.append(Section("Provenance", [Prose(record.lines())], rank=provenance.RANK))
    return Document(
        title=f"{column} against {against}",
        sections=sections,
        numbers={"provenance": record.to_dict(), "verification": result.to_dict()},
    )


def _flow_labels(column: str, against: str) -> list[str]:
    return ["Rows read", f"With a value in {column}", f"Scored by {against}", "With both"]


def _headline(result: Verification, column: str, against: str) -> str:
    """Yes or no, and the cause that accounts for most."""
    if result.passed:
        is_exact = result.tolerance <= EXACT and not result.rounding
        within = "" if is_exact else f", within {result.allowed}"
        return f"Yes: the column “{column}” matches {against}{within}."
    sentences = [f"No: the column “{column}” does not match {against}."]
    if result.causes:
        largest = max(result.causes, key=lambda cause: cause.years)
        sentences += ["The cause:" if len(result.causes) == 1 else "The largest cause:", largest.text]
    return " ".join(sentences)


def _verdicts(result: Verification, headline: str) -> list[Verdict]:
    outcome, *explanation = result.summary(DISPLAY_NAMES)
    verdicts = [Verdict(QUESTION, outcome, "good" if result.passed else "bad", headline=headline)]
    return verdicts + [Verdict(QUESTION, sentence) for sentence in [*explanation, *result.notes]]


def _tables(result: Verification) -> list[Table]:
    """All but the formula are empty, and so left out, where the column passes."""
    return [
        Table(
            "causes",
            pd.DataFrame(result.causes),
            "The causes",
            "Years are the mean absolute change that each makes. Causes can pull in opposite directions.",
            columns=CAUSE_COLUMNS,
            hide=CAUSE_DETAILS,
        ),
        formula_table("formula", result.formula),
        Table(
            "dependence",
            result.diagnosis.dependence,
            "What the unexplained difference goes with",
            "Slopes hold the other variables fixed.",
            columns=DEPENDENCE_COLUMNS,
        ),
        Table(
            "worst_rows",
            result.worst,
            "The worst rows",
            columns={
                "yours": Column(format="precise"),
                "expected": Column(format="precise"),
                "difference": Column(format=2),
            },
        ),
    ]
