"""Independent tasks through joblib, on local cores or on a Dask cluster that the user names."""

import ipaddress
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from bacalc_bench.support.errors import Unavailable
from bacalc_bench.support.extras import require_extra
from bacalc_bench.support.progress import announce

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
Result = TypeVar("Result")
CONNECT_SECONDS = 10
ALL_CORES = -1
MOST_ROUNDS = 10
# Only a bare host and port. Anything more, such as a user's name or a path, could be read otherwise by Dask.
PLAIN_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?(?P<host>localhost|[0-9.]+|\[[0-9a-fA-F:]+\])(:[0-9]+)?")


class _Workers(NamedTuple):
    """joblib's backend and number of jobs, and the address of the scheduler if the backend is Dask."""

    backend: str
    jobs: int
    scheduler: str | None = None


# Threads share the cohort, and NumPy and XGBoost release the GIL.
_LOCAL_THREADS = _Workers(backend="threading", jobs=ALL_CORES)
_workers: ContextVar[_Workers] = ContextVar("workers", default=_LOCAL_THREADS)


@contextmanager
def workers(jobs: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Choose where the work inside a ``with`` block runs: on local cores, or on a Dask cluster.

    The results are the same wherever they are computed. With neither argument, an enclosing choice stays in force;
    outside any, all local cores are used.

    Parameters
    ----------
    jobs : int, optional
        How many tasks run at once.
    scheduler : str, optional
        The address of a running Dask scheduler. This needs the extra ``cluster``.

    Yields
    ------
    None
        The choice holds until the block ends.

    Raises
    ------
    Unavailable
        If Dask is not installed, or no scheduler with a worker answers at the address.

    Examples
    --------
    >>> from bacalc_bench import run_study, workers
    >>> with workers(jobs=1):
    ...     results = run_study("demo")
    >>> "hazard_ratios" in results.tables
    True
    """
    if jobs is None and scheduler is None:
        yield
        return
    client = _connect(scheduler) if scheduler else None
    backend = "threading" if client is None else "dask"
    token = _workers.set(_Workers(backend, jobs if jobs else ALL_CORES, scheduler))
    try:
        yield
    finally:
        _workers.reset(token)
        if client is not None:
            client.close()


def is_loopback(address: str) -> bool:
    """Whether a scheduler's address is this machine's, going by its text alone. No name is looked up."""
    plain = PLAIN_ADDRESS.fullmatch(address)
    if plain is None:
        return False
    if plain["host"] == "localhost":
        return True
    try:
        return ipaddress.ip_address(plain["host"].strip("[]")).is_loopback
    except ValueError:
        return False


def is_in_use(address: str) -> bool:
    """Whether an enclosing `workers` has chosen the scheduler at this address."""
    chosen = _workers.get().scheduler
    return chosen is not None and chosen.removeprefix("tcp://") == address.removeprefix("tcp://")


def _connect(scheduler: str) -> "Client":
    """Connect to a Dask scheduler that has at least one worker."""
    require_extra("cluster")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise Unavailable(f"No Dask scheduler with a worker answers at {scheduler}: {error}") from None
    return client


def run_tasks(
    task: str, function: Callable[[Item], Result], items: Sequence[Item], most_threads: int | None = None
) -> list[Result]:
    """Apply `function` to each item, and give the results in order. `task` names the work in reports of progress.

    Items carry their own seeds, so the number of workers never changes a result. `most_threads` limits how many
    run at once on this machine, for tasks that each take much memory.
    """
    from joblib import Parallel, delayed, effective_n_jobs, parallel_config
    from threadpoolctl import threadpool_limits

    if len(items) == 1:
        return [function(items[0])]
    backend = _workers.get().backend
    jobs = _workers.get().jobs
    if most_threads is not None and backend == "threading":
        jobs = min(effective_n_jobs(jobs), most_threads)
    run_one = _on_one_blas_thread if backend == "dask" else _without_nesting
    results: list[Result] = []
    with parallel_config(backend=backend, n_jobs=jobs), threadpool_limits(1, "blas"), Parallel() as parallel:
        # Rounds give progress on every backend; Dask's cannot hand results over one by one.
        round_size = max(2 * effective_n_jobs(jobs), math.ceil(len(items) / MOST_ROUNDS))
        announce(task, 0, len(items))
        for start in range(0, len(items), round_size):
            this_round = items[start : start + round_size]
            results += parallel(delayed(run_one)(function, item) for item in this_round)
            announce(task, len(results), len(items))
    return results


def _without_nesting(function: Callable[[Item], Result], item: Item) -> Result:
    """Run one task. The cores are already taken, so any tasks that it starts run one at a time."""
    with workers(jobs=1):
        return function(item)


def _on_one_blas_thread(function: Callable[[Item], Result], item: Item) -> Result:
    """Run one task on a cluster's worker as it would run here."""
    from threadpoolctl import threadpool_limits

    # The last bits of a sum depend on how many threads BLAS splits it among.
    with threadpool_limits(1, "blas"):
        return _without_nesting(function, item)
