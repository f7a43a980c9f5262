"""One browser tab. Its uploads live in a folder of its own, and its results only in memory."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from shiny import Inputs, Outputs, Session, reactive, render, ui
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response, StreamingResponse

from bacalc_bench.app import preview, results
from bacalc_bench.app.answers import Answers
from bacalc_bench.app.asking import job_of
from bacalc_bench.app.fields import FIELDS, Kind
from bacalc_bench.app.form import Form, form_for
from bacalc_bench.app.messages import without_folders
from bacalc_bench.app.reading import Reader
from bacalc_bench.app.uploads import Uploads, with_upload, without_file
from bacalc_bench.app.worker import Failed, Finished, Progress, Worker
from bacalc_bench.support.errors import InputError


@dataclass(frozen=True)
class Run:
    """One press of Run, and the answers that it was for. One that never started, or was cancelled, has no worker."""

    answers: Answers
    worker: Worker | None = None
    outcome: Finished | Failed | None = None

    @property
    def is_under_way(self) -> bool:
        return self.worker is not None and self.outcome is None


def serve_tab(input: Inputs, output: Outputs, session: Session) -> None:
    """Shiny calls this for each tab that opens."""
    tab = Tab(input, session)
    tab.react_to_user()
    tab.fill_page(output)


class Tab:
    """A tab's state, and what it does and shows.

    Shiny notes which inputs and reactive values each of the methods reads, and runs it again when one changes.
    """

    def __init__(self, input: Inputs, session: Session) -> None:
        self.input = input
        self.session = session
        self.temporary = tempfile.TemporaryDirectory(prefix="bacalc-bench-", ignore_cleanup_errors=True)
        self.folder = Path(self.temporary.name)
        session.on_ended(self._close)

        self.reader = Reader()
        self.uploads: reactive.Value[Uploads] = reactive.value({})
        self.form = reactive.calc(self._form)
        self.run: reactive.Value[Run | None] = reactive.value(None)
        self.progress = reactive.value(Progress(""))
        self.worker: Worker | None = None
        # asyncio drops a task that nothing refers to.
        self.following: asyncio.Task[None] | None = None

    def react_to_user(self) -> None:
        """Connect uploads, choices and the buttons to what should follow."""
        for key, field in FIELDS.items():
            if field.kind in (Kind.FILE, Kind.FILES):
                self._accept_uploads(key)
        reactive.effect(reactive.event(self.input.remove_file)(self._remove_file))
        reactive.effect(self._send_form)
        reactive.effect(reactive.event(self.input.run)(self._start))
        reactive.effect(reactive.event(self.input.cancel)(self._cancel))

    def fill_page(self, output: Outputs) -> None:
        """Connect each place in the page, by its ID, to what it shows."""
        places: dict[str, Callable[[], ui.TagChild]] = {
            "refusal": self._show_refusal,
            "progress": self._show_progress,
            "result": self._show_result,
        }
        for place, show in places.items():
            output(id=place, suspend_when_hidden=False)(render.ui(show))

    def _close(self) -> None:
        self._stop_worker()
        self.temporary.cleanup()

    # The form

    def _accept_uploads(self, key: str) -> None:
        @reactive.effect
        @reactive.event(self.input[key])
        def accept() -> None:
            self.uploads.set(with_upload(self.uploads(), key, self.input[key](), self.folder))

    def _remove_file(self) -> None:
        self.uploads.set(without_file(self.uploads(), self.input.remove_file()))

    def _form(self) -> Form:
        choices = Answers.model_validate({**self.input.choices(), "files": self.uploads()})
        return form_for(choices, self.reader.read(choices))

    async def _send_form(self) -> None:
        """Tell form.js what to show. By the revision, it knows whether the user has gone on meanwhile."""
        form = self.form()
        run = self.run()
        table = form.reading.table
        message = {
            "revision": self.input.choices()["revision"],
            "shown": form.shown,
            "menus": form.menus,
            **form.answers.model_dump(exclude={"files"}),
            "files": {key: [path.name for path in paths] for key, paths in form.answers.files.items()},
            "hints": form.hints,
            "warnings": form.warnings,
            # As outputs of Shiny's these would arrive apart, and the browser would lay the page out twice.
            "size": str(preview.size_and_notes(table)) if table else "",
            "preview": preview.columns_table(table, form.answers) if table else "",
            "ready": form.question is not None or run is not None,
            "stale": run is not None and run.answers != form.answers,
        }
        await self.session.send_custom_message("form", message)

    # The job

    def _start(self) -> None:
        form = self.form()
        self._stop_worker()
        try:
            job = job_of(form)
        except InputError as error:
            self.run.set(Run(form.answers, outcome=Failed(str(error))))
            return
        self.worker = Worker(job, self.folder)
        run = Run(form.answers, self.worker)
        self.run.set(run)
        self.progress.set(Progress("Starting"))
        self.following = asyncio.create_task(self._follow(self.worker, run))

    def _cancel(self) -> None:
        run = self.run()
        if run and run.is_under_way:
            self._stop_worker()
            self.run.set(Run(run.answers))

    def _stop_worker(self) -> None:
        if self.worker:
            self.worker.stop()
        self.worker = None

    async def _follow(self, worker: Worker, run: Run) -> None:
        """Show the job's progress and then its end, unless it has been stopped meanwhile."""
        while True:
            news = await asyncio.to_thread(worker.receive)
            async with reactive.lock():
                if self.worker is not worker:
                    return
                if isinstance(news, Progress):
                    self.progress.set(news)
                else:
                    self.run.set(replace(run, outcome=news))
                await reactive.flush()
            if isinstance(news, Failed):
                worker.stop()
            if not isinstance(news, Progress):
                return

    # The page

    def _show_refusal(self) -> ui.Tag | None:
        message = self.form().reading.complaint
        return results.complaint(without_folders(message, self.folder), self.form().shown) if message else None

    def _show_progress(self) -> ui.Tag | None:
        run = self.run()
        return results.progress_bar(self.progress()) if run and run.is_under_way else None

    def _show_result(self) -> ui.Tag | None:
        run = self.run()
        if run is None or run.is_under_way:
            return None
        if isinstance(run.outcome, Failed):
            with reactive.isolate():
                return results.complaint(without_folders(run.outcome.message, self.folder), self.form().shown)
        if run.outcome is None or run.worker is None:
            return results.cancelled()
        return self._offer(run.outcome, run.worker)

    def _offer(self, finished: Finished, worker: Worker) -> ui.Tag:
        """Serve the report and the downloads at addresses of this tab's own."""
        page_address = self.session.dynamic_route("report", lambda _request: HTMLResponse(finished.page))
        addresses = {}
        for number, name in enumerate(finished.downloads):
            addresses[name] = self.session.dynamic_route(f"download{number}", partial(_download, worker, name))
        return results.result(finished, page_address, addresses)


def _download(worker: Worker, name: str, _request: Request) -> Response:
    """Starlette runs a plain generator in a thread, so the page stays responsive while the file is made."""

    def content() -> Iterator[bytes]:
        yield worker.download(name)

    return StreamingResponse(content(), media_type="application/octet-stream")
