"""Running independent jobs on several cores, with results in input order."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

SINGLE_THREADED_BLAS = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
_JOBS_AHEAD = 8


def worker_count(threads: int | None) -> int:
    """`threads`, or else the number of cores that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if threads < 1:
        raise ValueError("threads must be at least 1")
    return threads


@contextlib.contextmanager
def _executor(workers: int, processes: bool) -> Iterator[Executor]:
    if processes:
        # Unlike the standard pool, loky neither forks threads nor runs the caller's script again.
        import loky

        pool = loky.ProcessPoolExecutor(workers, env=SINGLE_THREADED_BLAS, initializer=_ignore_interrupts)
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)
    else:
        threads = ThreadPoolExecutor(workers)
        try:
            yield threads
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _ignore_interrupts() -> None:
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)


def parallel_map(
    function: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None, *, processes: bool = False
) -> Iterator[Result]:
    """`map` on several cores, never far ahead of the consumer. Use `processes` for jobs that hold the GIL."""
    workers = worker_count(threads)
    if workers == 1:
        yield from map(function, jobs)
        return
    with _executor(workers, processes) as executor:
        pending: deque[Future[Result]] = deque()
        for job in jobs:
            pending.append(executor.submit(function, job))
            if len(pending) > workers * _JOBS_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
