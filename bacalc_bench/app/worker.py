"""Each job in a process of its own, since only a process can be stopped in the middle of a fit or of a call to R."""

import gc
import multiprocessing
import signal
import sys
import tempfile
import threading
import traceback
import warnings
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil

import r_bridge
from bacalc_bench.app.jobs import Job, Product, as_bytes, carry_out
from bacalc_bench.support.errors import BacalcError
from bacalc_bench.support.progress import listening

# Where forking is safe, each job is a copy of one process that has loaded the libraries, and so starts at once.
if sys.platform == "linux":
    PROCESSES = multiprocessing.get_context("forkserver")
else:
    PROCESSES = multiprocessing.get_context("spawn")
LOADED_AHEAD = [__name__, "bacalc_bench.report.style", "lifelines", "pingouin"]
LOST = "The job's process has ended unexpectedly, perhaps for lack of memory."


class Progress(NamedTuple):
    """How far a job has come. `total` is 0 for a step of unknown length."""

    task: str
    done: int = 0
    total: int = 0


@dataclass(frozen=True)
class Finished:
    """What the page shows of a job. `downloads` has each file's label by its name; the worker keeps the files."""

    title: str
    notes: list[str]
    downloads: dict[str, str]
    page: str
    first_rows: pd.DataFrame


class Failed(NamedTuple):
    message: str


def load_ahead() -> None:
    """Load the jobs' libraries while the user is still choosing."""
    multiprocessing.set_forkserver_preload(LOADED_AHEAD)
    threading.Thread(target=PROCESSES.Process(daemon=True).start, daemon=True).start()


class Worker:
    """A job under way. Once it has finished, its process stays to make the downloads, until it is stopped."""

    def __init__(self, job: Job, folder: Path) -> None:
        self._connection, other_end = PROCESSES.Pipe()
        self._one_download_at_a_time = threading.Lock()
        process = PROCESSES.Process(target=_work, args=(job, folder, other_end), daemon=True)
        process.start()
        other_end.close()
        self._process = psutil.Process(process.pid)

    def receive(self) -> Progress | Finished | Failed:
        """Wait for the job's next word."""
        try:
            return self._connection.recv()
        except (EOFError, OSError):
            return Failed(LOST)

    def download(self, name: str) -> bytes:
        """Have one of a finished job's files made."""
        with self._one_download_at_a_time:
            self._connection.send(name)
            return self._connection.recv_bytes()

    def stop(self) -> None:
        """End the job's process and all that it has started, such as R."""
        with suppress(psutil.NoSuchProcess):
            # While it is suspended, it can start nothing that the list of its children would miss.
            self._process.suspend()
            for process in [*self._process.children(recursive=True), self._process]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def _work(job: Job, folder: Path, connection: Connection) -> None:
    """The whole life of a job's process."""
    _set_up_process(folder)
    with suppress(EOFError, ConnectionError):
        notes: list[str] = []
        product = _product_of(job, notes, connection)
        r_bridge.session.close()
        if isinstance(product, Failed):
            connection.send(product)
            # However soon a job fails, its process must last until the server has found it, and stops it.
            connection.recv()
        else:
            _hand_over(product, notes, connection)


def _set_up_process(folder: Path) -> None:
    # Ctrl-C reaches every process of the app, and the server then stops its jobs.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # What a killed job leaves in its tab's folder goes when the tab closes.
    tempfile.tempdir = str(folder)
    # joblib must find an ordinary process. In a daemon it would count one core, and leave semaphores behind.
    multiprocessing.current_process().daemon = False
    multiprocessing.set_start_method(None, force=True)
    # As for the command line: the libraries' many lasting objects need not be searched for garbage again and again.
    gc.set_threshold(100_000)


def _product_of(job: Job, notes: list[str], connection: Connection) -> Product | Failed:
    """Do the job, send its progress, and add to `notes` what the command line would print beside the result."""
    one_at_a_time = threading.Lock()

    def send_progress(task: str, done: int, total: int) -> None:
        with one_at_a_time:
            connection.send(Progress(task, done, total))

    try:
        with listening(send_progress), warnings.catch_warnings(record=True) as caught:
            product = carry_out(job, tell=lambda *told: notes.extend(told))
    except (BacalcError, OSError, MemoryError) as error:
        return Failed(str(error) or "There is not enough memory.")
    except Exception as error:
        traceback.print_exc()
        return Failed(f"This is a fault of bacalc-bench, and its terminal has the details: {error!r}")
    notes += [str(warning.message) for warning in caught]
    return product


def _hand_over(product: Product, notes: list[str], connection: Connection) -> None:
    """Send what the page shows, and then each file that is asked for."""
    labels = {download.name: download.label for download in product.downloads}
    makers = {download.name: download.make for download in product.downloads}
    connection.send(Finished(product.title, list(dict.fromkeys(notes)), labels, product.page, product.first_rows))
    while True:
        make = makers[connection.recv()]
        connection.send_bytes(as_bytes(make()))
