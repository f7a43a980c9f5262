"""The work that a tab can ask for, and the files that come of it. Nothing here knows of the browser."""

import io
import tempfile
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import pandas as pd

from bacalc_bench.analyses.verification.wording import verification_document
from bacalc_bench.app.messages import page_in_the_forms_words
from bacalc_bench.methods.method import Method
from bacalc_bench.report.document import Document
from bacalc_bench.report.names import display_name
from bacalc_bench.report.outputs import report_files, write_content
from bacalc_bench.report.page import Content, Exports
from bacalc_bench.scoring.table import scores_table
from bacalc_bench.study.results import study_document
from bacalc_bench.study.running import run_study
from bacalc_bench.study.scoring import score_as_asked
from bacalc_bench.study.study import Study
from bacalc_bench.study.study_file import shareable
from bacalc_bench.study.verifying import verify_as_asked
from bacalc_bench.support.errors import InputError
from bacalc_bench.support.files import to_json

FIRST_ROWS = 4
Tell = Callable[..., None]


@dataclass(frozen=True, kw_only=True)
class Job:
    """A command with its study. The others are the options that only `verify` or `score` have."""

    command: Literal["score", "verify", "run"]
    study: Study
    column: str = ""
    model: Path | None = None
    tolerance: float | None = None


class Download(NamedTuple):
    """A file's name, its button's label, and the function that makes it when it is asked for."""

    name: str
    label: str
    make: Callable[[], Content]


@dataclass(frozen=True)
class Product:
    """What a job made: a report's `page`, or else the `first_rows` of the scores."""

    title: str
    downloads: list[Download]
    page: str = ""
    first_rows: pd.DataFrame = field(default_factory=pd.DataFrame)


def carry_out(job: Job, tell: Tell) -> Product:
    """Do what the command of the same name does. `tell` is given the notes that no report holds."""
    if job.command == "score":
        return _score(job, tell)
    if job.command == "verify":
        return _verify(job, tell)
    return _run(job)


def as_bytes(content: Content) -> bytes:
    buffer = io.BytesIO()
    write_content(content, buffer)
    return buffer.getvalue()


def _score(job: Job, tell: Tell) -> Product:
    cohort, scores = score_as_asked(job.study, job.model, tell)
    table = scores_table(cohort, scores, job.study.details)
    downloads = [Download("scores.csv", "Scores (CSV)", lambda: table)]
    for name, score in scores.items():
        if job.model or not score.model.trained:
            continue
        try:
            saved = _saved(score.model)
        except InputError as error:
            tell(f"The model of {display_name(score)} cannot be saved. {error}")
        else:
            label = f"{display_name(score)} model (JSON)"
            downloads.append(Download(f"{name.replace(':', '-')}.json", label, partial(str, saved)))
    return Product(f"Scores for {len(table):,} rows", downloads, first_rows=table.head(FIRST_ROWS))


def _saved(model: Method) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        model.save(path)
        return path.read_text("utf-8")


def _verify(job: Job, tell: Tell) -> Product:
    result = verify_as_asked(job.study, job.column, job.model, job.tolerance, tell)
    document = verification_document(result, job.column)
    numbers = Download("verification.json", "Verdict and causes (JSON)", lambda: to_json(result.to_dict()))
    return _with_report(document, report_files(document, Exports()), [numbers])


def _run(job: Job) -> Product:
    document = study_document(run_study(job.study))
    files = report_files(document, Exports())
    downloads = [
        Download("scores.csv", "Scores (CSV)", lambda: files["scores.csv"]),
        Download("results.json", "All numbers (JSON)", lambda: files["results.json"]),
        Download("study.toml", "Study file (TOML)", shareable(job.study).to_toml),
    ]
    return _with_report(document, files, downloads)


def _with_report(document: Document, files: dict[str, Content], others: list[Download]) -> Product:
    page = page_in_the_forms_words(str(files["report.html"]))
    downloads = [
        Download("report.html", "Report (HTML)", lambda: page),
        Download("report.zip", "Figures, tables and all files (ZIP)", partial(_archive, document)),
    ]
    return Product(document.title, [*downloads, *others], page)


def _archive(document: Document) -> bytes:
    """The report's whole folder, with each figure in three formats."""
    files = report_files(document, Exports(formats=("pdf", "svg", "png")))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()
