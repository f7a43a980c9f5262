"""`verify` and `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bacalc_bench.cli.options import FIGURES, READING, SCORING, Data, Force, Keys, shared
from bacalc_bench.cli.terminal import show, show_json, show_table, tell

if TYPE_CHECKING:
    from bacalc_bench.report.destination import Destination
    from bacalc_bench.study.study import Study

Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="Also write an HTML report into this folder.")]


def _checked_destination(study: "Study", command: str, out: Path | None, force: bool) -> "Destination | None":
    """Where the report goes, if one is wanted. Other columns of the same data are the same job."""
    if out is None:
        return None
    from bacalc_bench.report.destination import IN_EVERY_REPORT
    from bacalc_bench.study.destination import destination_of

    destination = destination_of(study, command, out, force)
    destination.check(IN_EVERY_REPORT)
    return destination


@shared(*SCORING, FIGURES)
def verify(
    keys: Keys,
    data: Data,
    column: Annotated[str, Option(metavar="COL", help="The column of your scores.")],
    against: Annotated[
        str | None, Option(metavar="NAME", help="The method that they should match. Default: the one they come from.")
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A saved model, a BioAge fit, or a paper's parameters, to match.")
    ] = None,
    tolerance: Annotated[
        float | None,
        Option(metavar="YEARS", help="Default: 1e-6, 0.02 for a trained PhenoAge, or the column's rounding."),
    ] = None,
    as_json: Json = False,
    out: Out = None,
    force: Force = False,
) -> None:
    """Check a column of scores against a method, and explain a failure. Exits with 1 if it fails."""
    from bacalc_bench.study.study import make_study
    from bacalc_bench.study.verifying import verify_as_asked
    from bacalc_bench.support.files import to_json

    if against:
        keys = {"methods": [against], **keys}
    study = make_study({"data": data, **keys})
    destination = _checked_destination(study, "verify", out, force)
    result = verify_as_asked(study, column, model, tolerance, tell)
    tell(*result.notes)
    if destination:
        from bacalc_bench.analyses.verification.wording import verification_document
        from bacalc_bench.report.outputs import write_document
        from bacalc_bench.report.page import Exports

        document = verification_document(result, column)
        report = write_document(document, destination, Exports(study.figures, study.width))
        tell(f"Report: {report}")
    if as_json:
        show_json(to_json(result.to_dict()))
    else:
        show(*result.summary())
        if result.formula and not (result.passed and result.method is None):
            show("", "The column's formula, in years for each unit:")
            show_table(result.formula.as_text())
            for sentence in result.formula.around:
                show(sentence)
    raise Exit(0 if result.passed else 1)


@shared(READING, FIGURES)
def compare(
    keys: Keys,
    data: Annotated[str, Argument(metavar="DATA", help="A data file or a built-in cohort.")],
    first: Annotated[str, Argument(metavar="COL_A")],
    second: Annotated[str, Argument(metavar="COL_B")],
    margin: Annotated[float | None, Option(metavar="YEARS", help="Test equivalence within this margin.")] = None,
    error_ratio: Annotated[float, Option(metavar="RATIO", help="For Deming: B's error variance over A's.")] = 1.0,
    as_json: Json = False,
    out: Out = None,
    force: Force = False,
) -> None:
    """The agreement of two columns, with intervals. Differences are A minus B."""
    from bacalc_bench.analyses.comparison.computation import TwoColumns
    from bacalc_bench.analyses.comparison.wording import agreement_sentences, comparison_document, statistics_as_text
    from bacalc_bench.study.opening import open_study
    from bacalc_bench.study.study import make_study
    from bacalc_bench.support.files import to_json

    study = make_study({"data": [data], **keys})
    destination = _checked_destination(study, "compare", out, force)
    opened = open_study(study, needs_markers=False)
    tell(*opened.notes)
    pair = TwoColumns.of(
        names=(first, second),
        first=opened.data.variable(first).numbers,
        second=opened.data.variable(second).numbers,
        margin=margin,
        error_ratio=error_ratio,
    )
    if destination:
        from bacalc_bench.report.outputs import write_document
        from bacalc_bench.report.page import Exports

        document = comparison_document(pair, opened.data.changes)
        report = write_document(document, destination, Exports(study.figures, study.width))
        tell(f"Report: {report}")
    if as_json:
        show_json(to_json(pair.to_dict()))
    else:
        show(*agreement_sentences(pair.statistics), "")
        show_table([("Statistic", "Estimate (95% CI)"), *statistics_as_text(pair.statistics).items()])
