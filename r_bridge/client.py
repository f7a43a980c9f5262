"""The caller's side of the bridge: starts the worker, sends one call at a time, survives its death."""

import atexit
import contextlib
import importlib.util
import os
import pickle
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

from r_bridge.values import from_wire, to_wire

START_SECONDS = 60.0
CALL_SECONDS = 600.0


class RError(RuntimeError):
    """R ran the call and signalled an error."""


class RUnavailable(RError):
    """R could not start, crashed, or did not answer in time."""


def worker_environment() -> dict[str, str]:
    """The caller's environment, with the R of a conda environment that was not activated as a last resort."""
    search_path = os.pathsep.join([os.environ.get("PATH", ""), str(Path(sys.executable).parent)])
    return {**os.environ, "PATH": search_path}


def installation_problems() -> list[str]:
    """What keeps R from starting, as far as can be seen without starting it."""
    found = []
    home = os.environ.get("R_HOME")
    if home and not (Path(home) / "library" / "base").is_dir():
        found.append(f"R_HOME is {home}, which holds no R. Unset it, or set it to what `R RHOME` prints.")
    if not home and not shutil.which("R", path=worker_environment()["PATH"]):
        found.append("R is not on the PATH. Install R 4.5; the project's environment.yml provides it.")
    if importlib.util.find_spec("rpy2") is None:
        found.append('rpy2 is not installed. With R in place, run pip install ".[r]" in the project\'s folder.')
    return found


class Session:
    """One R worker. It starts on first use, restarts after a crash, and serves any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self.close)

    def call(self, function: str, *arguments: Any, timeout: float | None = None) -> Any:
        """Evaluate the R source `function` and apply it to `arguments`, which travel as data, never as code.

        `timeout` is in seconds; it defaults to R_BRIDGE_TIMEOUT from the environment, or 600.
        """
        request = (function, [to_wire(argument) for argument in arguments])
        seconds = timeout or float(os.environ.get("R_BRIDGE_TIMEOUT", CALL_SECONDS))
        with self._lock:
            try:
                if self._process is None or self._process.poll() is not None:
                    self._start(min(START_SECONDS, float(os.environ.get("R_BRIDGE_TIMEOUT", START_SECONDS))))
                self._send(request)
                succeeded, value = self._receive(seconds)
            except BaseException:
                # An interrupted call would leave its answer behind for the next caller.
                self.close()
                raise
        if not succeeded:
            raise RError(value)
        return from_wire(value)

    def close(self) -> None:
        """Stop the worker. The next call starts another."""
        process, self._process = self._process, None
        if process is not None:
            process.kill()
            process.wait()
            assert process.stdin is not None
            with contextlib.suppress(OSError):
                process.stdin.close()
            self._scratch.cleanup()

    def _start(self, seconds: float) -> None:
        self.close()
        if found := installation_problems():
            raise RUnavailable(" ".join(found))
        self._scratch = tempfile.TemporaryDirectory(prefix="r-bridge-", ignore_cleanup_errors=True)
        self._log = Path(self._scratch.name, "console.log")
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**worker_environment(), "TMPDIR": self._scratch.name},
            )
        self._answers: queue.Queue[Any] = queue.Queue()
        threading.Thread(target=_forward, args=(self._process.stdout, self._answers), daemon=True).start()
        self._receive(seconds)

    def _send(self, request: object) -> None:
        assert self._process is not None and self._process.stdin is not None
        # A dead worker is reported by the read that follows.
        with contextlib.suppress(OSError):
            pickle.dump(request, self._process.stdin, protocol=pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()

    def _receive(self, seconds: float) -> Any:
        try:
            answer = self._answers.get(timeout=seconds)
        except queue.Empty:
            raise RUnavailable(
                f"R gave no answer in {seconds:g} s and was stopped. R_BRIDGE_TIMEOUT sets that limit."
            ) from None
        if answer is None:
            last_words = self._log.read_text(errors="replace").strip().splitlines()[-1:]
            raise RUnavailable(" ".join(["R stopped unexpectedly.", *last_words]))
        return answer


def _forward(stream: IO[bytes], answers: "queue.Queue[Any]") -> None:
    with stream, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            answers.put(pickle.load(stream))
    answers.put(None)


session = Session()
call = session.call
