"""What the two benchmark scripts share."""

import os
import subprocess
import sys
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "bacalc_bench"]


def process(*arguments: object, repeats: int = 1, command: list[str] = COMMAND) -> tuple[float, float]:
    """A whole process: its best time in seconds, and its peak memory in GB (on Linux)."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        child = subprocess.Popen([*command, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        # A child starts with its parent's peak in getrusage, so read the kernel's own mark while it runs.
        peak, status = 0, Path(f"/proc/{child.pid}/status")
        os.set_blocking(child.stderr.fileno(), False)
        messages = b""
        while child.poll() is None:
            marks = [line for line in status.read_text().splitlines() if "VmHWM" in line] if status.exists() else []
            peak, messages = (int(marks[0].split()[1]) if marks else peak, messages + (child.stderr.read() or b""))
            time.sleep(0.01)
        times.append(time.perf_counter() - start)
        if child.returncode not in (0, 1) or b"Traceback" in (messages := messages + (child.stderr.read() or b"")):
            raise RuntimeError(f"{arguments}: {(messages + (child.stderr.read() or b'')).decode()}")
    return min(times), peak * 1024 / 1e9


def spelled(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    row(*cells)
    print("|---" * len(cells) + "|")
