"""The long work that a tab can ask for, and the files that come of it. Nothing here knows of the browser."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from bacalc_bench.analyses.verification.wording import verification_document
from bacalc_bench.report.document import Document
from bacalc_bench.report.outputs import report_files, write_content
from bacalc_bench.report.page import Content, Exports
from bacalc_bench.study.opening import open_study
from bacalc_bench.study.results import study_document
from bacalc_bench.study.running import run_study
from bacalc_bench.study.study import Study
from bacalc_bench.study.study_file import shareable
from bacalc_bench.study.verifying import verify_study


class Progress(NamedTuple):
    """How far a job has come. `total` is 0 for a step of unknown length."""

    task: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Job:
    """A study to run or, if `column` is given, a column to verify against the study's only method."""

    study: Study
    column: str | None = None

    @property
    def verifies(self) -> bool:
        return self.column is not None


@dataclass(frozen=True)
class Finished:
    """A job with its report, and that report's files by their paths."""

    job: Job
    document: Document
    files: dict[str, Content]


def carry_out(job: Job) -> Finished:
    """Do the work, and keep its report in memory."""
    if job.column is None:
        document = study_document(run_study(job.study))
    else:
        verification = verify_study(open_study(job.study), job.column)
        document = verification_document(verification, job.column)
    return Finished(job, document, report_files(document, Exports()))


def _as_bytes(content: Content) -> bytes:
    buffer = io.BytesIO()
    write_content(content, buffer)
    return buffer.getvalue()


def _scores(finished: Finished) -> bytes:
    return _as_bytes(finished.files["scores.csv"])


def _page(finished: Finished) -> bytes:
    return _as_bytes(finished.files["report.html"])


def _archive(finished: Finished) -> bytes:
    """The report's whole folder, with each figure in three formats."""
    files = report_files(finished.document, Exports(formats=("pdf", "svg", "png")))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, _as_bytes(content))
    return buffer.getvalue()


def _study_file(finished: Finished) -> bytes:
    return shareable(finished.job.study).to_toml().encode()


class Download(NamedTuple):
    """A button's ID and label, its file's name, and the function that makes the file."""

    id: str
    label: str
    filename: str
    make: Callable[[Finished], bytes]


DOWNLOADS = (
    Download("scores", "Scores (CSV)", "scores.csv", _scores),
    Download("report_file", "Report (HTML)", "report.html", _page),
    Download("everything", "Figures and tables (ZIP)", "report.zip", _archive),
    Download("study_file", "Study file (TOML)", "study.toml", _study_file),
)
