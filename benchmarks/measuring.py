"""What the benchmark scripts share: measuring a whole process, and printing a Markdown table."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

BACALC_BENCH = (sys.executable, "-m", "bacalc_bench")
POLL_SECONDS = 0.01


class Cost(NamedTuple):
    """A process's time, and its peak memory. The latter is known on Linux only."""

    seconds: float
    gigabytes: float


def process(*arguments: object, repeats: int = 1, command: Sequence[str] = BACALC_BENCH) -> Cost:
    """Run a command as a whole process, and give the cost of its fastest run."""
    words = [*command, *map(str, arguments)]
    costs = [_run_once(words) for _ in range(repeats)]
    return min(costs, key=lambda cost: cost.seconds)


def _run_once(words: list[str]) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=log)
        gigabytes = 0.0
        while child.poll() is None:
            gigabytes = _peak_gigabytes(child.pid) or gigabytes
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - start
        log.seek(0)
        messages = log.read()
    # Status 1 is a verification that failed, as some are meant to.
    if child.returncode not in (0, 1) or "Traceback" in messages:
        raise RuntimeError(f"{words}: {messages}")
    return Cost(seconds, gigabytes)


def _peak_gigabytes(pid: int) -> float | None:
    """The kernel's own mark for a running process. In `getrusage`, a child starts with its parent's peak."""
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        for line in status.read_text().splitlines():
            if line.startswith("VmHWM"):
                kibibytes = int(line.split()[1])
                return kibibytes * 1024 / 1e9
    return None


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The best of several runs."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        seconds.append(time.process_time() - start)
    return min(seconds)


def spelled(seconds: float) -> str:
    """A time to three digits, with its unit."""
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")
