"""`run`, `score` and `init`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bacalc_bench.cli.options import (
    FIGURES,
    PARALLEL,
    READING,
    REPORT,
    SCORING,
    Data,
    Force,
    Keys,
    Methods,
    method_names,
    shared,
)
from bacalc_bench.cli.terminal import clear_progress, show, tell
from bacalc_bench.support.errors import InputError

Details = Annotated[bool, Option("--details", help="Add each method's other outputs, such as KDM's 95% interval.")]
ScoreColumns = Annotated[
    list[str] | None,
    Option(
        "--score",
        metavar="COL[:KIND]",
        help="A column of ready-made scores, judged like a method. KIND is age, rate or score. Repeatable.",
    ),
]
OTHER_FORMATS = (".xlsx", ".xls", ".parquet", ".dta", ".sav", ".rds", ".json", ".tsv", ".gz")
PACKED = (".gz", ".bz2", ".xz")


def _method_keys(methods: list[str] | None, scores: list[str] | None, details: bool) -> Keys:
    """Give --method, --score and --details as keys of a study. Left out, they must not replace a study file's own."""
    keys: Keys = {}
    names = method_names(methods)
    if names:
        keys["methods"] = names
    if scores:
        keys["scores"] = scores
    if details:
        keys["details"] = True
    return keys


def _names_data(names: list[str]) -> bool:
    """Whether the arguments of `run` are data, and not a study."""
    from bacalc_bench.data.cohorts.built_in import COHORTS
    from bacalc_bench.study.study_file import built_in_studies

    if len(names) > 1:
        return True
    name = names[0]
    if name in built_in_studies() or name.lower().endswith(".toml"):
        return False
    return name in COHORTS or Path(name).exists() or Path(name).suffix != ""


def _default_folder(name: str) -> Path:
    """reports/NAME, where NAME lacks the file's type: cohort.2019.csv.gz gives cohort.2019."""
    path = Path(name)
    if path.suffix.lower() in PACKED:
        path = Path(path.stem)
    return Path("reports", path.stem.strip(".") or "study")


@shared(*SCORING, REPORT, FIGURES, PARALLEL)
def run(
    keys: Keys,
    what: Annotated[
        list[str] | None,
        Argument(metavar="[STUDY | DATA...]", help="A built-in study (default: demo), a study file, or data files."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: reports/NAME, or NAME-2 if taken.")] = None,
    force: Force = False,
    methods: Methods = None,
    scores: ScoreColumns = None,
    details: Details = False,
) -> None:
    """Run a study and write its report."""
    from bacalc_bench.data.cohorts.built_in import COHORTS
    from bacalc_bench.report.document import NOTES
    from bacalc_bench.report.outputs import write_document
    from bacalc_bench.report.page import Exports
    from bacalc_bench.study.destination import destination_of, files_expected
    from bacalc_bench.study.results import DID_NOT_RUN, study_document
    from bacalc_bench.study.running import check_scheduler, run_study
    from bacalc_bench.study.study import make_study
    from bacalc_bench.study.study_file import load_study

    names = what or ["demo"]
    keys = keys | _method_keys(methods, scores, details)
    if names[0] in COHORTS:
        # The name is also a study's, whose methods the user has not asked for.
        if "blocks" in keys:
            keys.setdefault("methods", ["stack"])
        if scores:
            keys.setdefault("methods", [])
    study = make_study({"data": names, **keys}) if _names_data(names) else load_study(names[0]).updated(**keys)
    check_scheduler(study)
    wanted = destination_of(study, "run", out or _default_folder(names[0]), force)
    expected = files_expected(study)
    destination = wanted if out else wanted.or_next_free(expected)
    destination.check(expected)

    document = study_document(run_study(study))
    if out is None:
        # Another run may have taken the folder meanwhile.
        destination = wanted.or_next_free(expected)
    report = write_document(document, destination, Exports(study.figures, study.width))

    for question, verdicts in document.verdicts.items():
        bullets = ["- " + verdict.text.replace("\n", "\n  ") for verdict in verdicts]
        if question in (DID_NOT_RUN, NOTES):
            tell(question, *bullets, "")
        else:
            show(question, *bullets, "")
    show(f"Report: {report}")


@shared(*SCORING)
def score(
    keys: Keys,
    data: Data,
    methods: Methods = None,
    columns: ScoreColumns = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A saved model, or a BioAge fit in an .rds file.")
    ] = None,
    save_model: Annotated[Path | None, Option(metavar="FILE", help="Save the fitted model as JSON.")] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: standard output.")] = None,
    details: Details = False,
) -> None:
    """Score every row of a cohort, as CSV."""
    from bacalc_bench.scoring.table import scores_table
    from bacalc_bench.study.scoring import score_as_asked
    from bacalc_bench.study.study import make_study
    from bacalc_bench.study.study_file import files_read
    from bacalc_bench.support.files import check_file, write_csv

    if not (methods or model or columns or "blocks" in keys):
        raise InputError("Name a method with --method, a saved model with --model, or a column with --score.")
    if out and out.suffix.lower() in OTHER_FORMATS:
        raise InputError(f"Scores are written as CSV, so {out.name} would be misnamed. Let it end in .csv.")
    study = make_study({"data": data, **keys, **_method_keys(methods, columns, details)})
    if save_model:
        same_file = out is not None and out.resolve() == save_model.resolve()
        if model or columns or len(study.methods) > 1 or same_file:
            raise InputError("--save-model takes one --method, no --model or --score, and another file than --out.")
    inputs = files_read(study)
    if model:
        inputs.append(str(model))
    for path in (out, save_model):
        if path:
            check_file(path, inputs)

    cohort, scores = score_as_asked(study, model, tell)
    if save_model:
        (scored,) = scores.values()
        scored.model.save(save_model)
    table = scores_table(cohort, scores, study.details)
    clear_progress()
    write_csv(table, out or sys.stdout.buffer)


@shared(READING)
def init(
    keys: Keys,
    data: Data,
    out: Annotated[Path, Option(metavar="FILE", help="The study file to write.")] = Path("study.toml"),
) -> None:
    """Write a commented study file, with guesses of the columns."""
    from bacalc_bench.study.starter import starter_study
    from bacalc_bench.support.files import write_text

    if out.exists():
        raise InputError(f"{out} exists and will not be overwritten. Choose another file with --out.")
    write_text(out, starter_study(data, out.parent, keys, tell))
    show(f"Wrote {out}. Check its guesses, then: bacalc-bench run {out}")
