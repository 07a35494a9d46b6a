"""Mapping a function over items: here, in worker processes, or on a Dask cluster."""

import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from typing import TypeVar

from tempre.errors import TempreError

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Result = TypeVar("Result")

CONNECT_SECONDS = 10


def parallel_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    jobs: int = 1,
    cluster: str | None = None,
    eager: bool = False,
) -> Iterator[Result]:
    """The results in order. Unless `eager`, only a few items are read ahead, so memory is flat."""
    if jobs < 1:
        raise TempreError(f"--jobs cannot be {jobs}. Give 1 or more.")
    if jobs == 1 and not cluster:
        yield from map(function, items)
        return
    with _dask(cluster) if cluster else _processes(jobs) as (executor, workers):
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(executor.submit(function, item))
            if not eager and len(pending) > 2 * max(workers, jobs):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _processes(jobs: int) -> Iterator[tuple[Executor, int]]:
    import loky

    threads = os.environ.get("OMP_NUM_THREADS", str(max(loky.cpu_count() // jobs, 1)))
    # The time-out ends idle workers whose parent was killed.
    executor = loky.ProcessPoolExecutor(jobs, timeout=30, env={"OMP_NUM_THREADS": threads})
    try:
        yield executor, jobs
        executor.shutdown()  # Idle workers may tidy up. Only an interrupted job kills them.
    except BrokenExecutor as error:
        raise TempreError("A worker died, perhaps out of memory. Try fewer --jobs.") from error
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def _dask(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise TempreError("--cluster needs Dask: pip install 'dask[distributed]'.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TempreError(
            f"No Dask scheduler answers at {address} ({error}). Give the address that "
            "`dask scheduler` printed."
        ) from None
    with client:
        threads = client.nthreads()
        # Torch's seed belongs to the process, so two tasks in one would disturb each other.
        if any(count > 1 for count in threads.values()):
            raise TempreError("Start each Dask worker with one thread: `--nthreads 1`.")
        if not threads:
            log.warning(
                "The Dask cluster has no workers, so this waits for one. Start it with "
                "`dask worker %s --nthreads 1`.",
                address,
            )
        try:
            yield client.get_executor(pure=False), len(threads)
        except KilledWorker as error:
            raise TempreError(
                "Dask workers died again and again on one task, perhaps out of memory. Read their "
                "logs, and give each more with --memory-limit."
            ) from error
