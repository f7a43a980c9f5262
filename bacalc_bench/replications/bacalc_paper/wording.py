"""The comparison with the BACalc paper as a section of the report."""

from bacalc_bench.replications.bacalc_paper.computation import NOT_COMPUTED, NOT_REPRODUCED, REPRODUCED, PaperComparison
from bacalc_bench.report.formats import Column
from bacalc_bench.report.section import Section, Table, Verdict


def section(result: PaperComparison) -> Section:
    """The table of figures, and a verdict that counts those that are reproduced."""
    table = Table(
        "bacalc_paper",
        result.table,
        "As printed, and as computed here",
        "A figure is reproduced if ours rounds to it, on the paper's cohort, markers and settings. The count leaves "
        "out the two biases, which are 0 by construction, and the last row, which only explains the one above it. "
        "The paper's four imputers are in the study nhanes-imputation.",
        columns={"computed": Column(format="precise")},
        flagged=NOT_REPRODUCED,
    )
    verdict = Verdict("The BACalc paper", _finding(result), rank=60, heading="Is the BACalc paper reproduced?")
    return Section("The BACalc paper's figures", [table], verdicts=[verdict], rank=15)


def _finding(result: PaperComparison) -> str:
    if result.difference:
        return (
            f"This study is not the paper's: it has {result.difference}. So it says nothing for or against the "
            "paper's figures, which the study nhanes checks."
        )
    in_paper = result.counted
    reproduced = in_paper[in_paper["verdict"] == REPRODUCED]
    missed = in_paper[in_paper["verdict"] == NOT_REPRODUCED]
    text = f"{len(reproduced)} of the paper's {len(in_paper)} figures are reproduced to the digits printed."
    if len(missed):
        places = " and ".join(missed["where"].unique())
        text += f" {len(missed)} are not, in its {places}; the table below marks them."
    not_computed = in_paper[in_paper["verdict"] == NOT_COMPUTED]
    if len(not_computed):
        text += f" {len(not_computed)} need a method that did not run."
    return text
