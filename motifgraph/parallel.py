"""The one executor: independent jobs on threads, processes or a Dask cluster, with results in input order."""

import contextlib
import functools
import operator
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeVar

from motifgraph.errors import InputError, WorkerError
from motifgraph.progress import track

Job = TypeVar("Job")
Result = TypeVar("Result")

SINGLE_THREADED_BLAS = {"OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
_JOBS_AHEAD = 32
_CONNECT_SECONDS, _WORKER_SECONDS = 15, 3600

_client: ContextVar[Any] = ContextVar("client", default=None)


def worker_count(threads: int | None) -> int:
    """`threads`, or else the number of cores that this process may use."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if threads < 1:
        raise ValueError("threads must be at least 1")
    return threads


@contextlib.contextmanager
def use_scheduler(scheduler: Any) -> Iterator[None]:
    """Inside this block, work goes to a running Dask scheduler: an address, a cluster or a client.

    Its workers need the same motifgraph, and the input files at the same paths.
    """
    try:
        import distributed
    except ImportError:
        raise InputError("a scheduler needs the extra `distributed`: pip install '.[distributed]'") from None
    if not scheduler:
        # Dask would start a cluster of its own, which listens on ports.
        raise InputError("the scheduler's address is empty")
    with contextlib.ExitStack() as stack:
        if not isinstance(scheduler, distributed.Client):
            try:
                client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError) as error:
                raise InputError(f"{scheduler}: cannot reach a Dask scheduler: {error}") from None
            scheduler = stack.enter_context(client)
        stack.callback(_client.reset, _client.set(scheduler))
        yield


def parallel_map(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    threads: int | None,
    *,
    processes: bool = False,
    task: str = "",
) -> Iterator[Result]:
    """`map` on several cores, never far ahead of the consumer. Use `processes` for jobs that hold the GIL.

    Jobs that have a `task` name show progress, and go to the scheduler if there is one. Such a function must
    give all it makes as its result, since it may run on another machine, and more than once.
    """
    workers = worker_count(threads)
    if task and _client.get():
        results = _on_cluster(_client.get(), function, jobs)
    elif workers == 1:
        results = map(function, jobs)
    else:
        results = (_on_processes if processes else _on_threads)(function, jobs, workers)
    yield from track(results, task, operator.length_hint(jobs) or None)


def _in_order(submit: Callable[[Job], Any], jobs: Iterable[Job], ahead: Callable[[], int]) -> Iterator[Any]:
    pending: deque[Any] = deque()
    for job in jobs:
        pending.append(submit(job))
        if len(pending) > ahead():
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _on_threads(function: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> Iterator[Result]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    try:
        yield from _in_order(lambda job: pool.submit(function, job), jobs, lambda: workers * _JOBS_AHEAD // 4)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_processes(function: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> Iterator[Result]:
    # Unlike the standard pool, loky neither forks threads nor runs the caller's script again.
    import loky

    pool = loky.ProcessPoolExecutor(
        workers, env=SINGLE_THREADED_BLAS, initializer=_start_worker, initargs=[function, os.getpid()]
    )
    try:
        yield from _in_order(functools.partial(pool.submit, _run_job), jobs, lambda: workers * _JOBS_AHEAD)
    except loky.BrokenProcessPool:
        raise WorkerError("a worker process died, perhaps for lack of memory; try fewer --threads") from None
    finally:
        pool.shutdown(kill_workers=True)


_worker_function: list[Callable[[Any], Any]] = []


def _start_worker(function: Callable[[Any], Any], parent: int) -> None:
    """The function is sent once. The parent handles Ctrl-C, and a worker does not outlive it."""
    import signal
    import threading
    import time

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
    _worker_function.append(function)


def _run_job(job: Any) -> Any:
    return _worker_function[0](job)


def _on_cluster(client: Any, function: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    import logging
    import time
    import warnings
    from concurrent.futures import CancelledError

    import cloudpickle
    import distributed

    @functools.lru_cache(1)
    def slots(_second: int) -> int:
        return int(sum(client.nthreads().values()))

    try:
        if not slots(-1):
            logging.getLogger(__name__).info("waiting for the scheduler to have a worker")
            client.wait_for_workers(1, _WORKER_SECONDS)
        # As the result of a task, the function is sent once, and made again if its worker dies.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            shared = client.submit(pickle.loads, cloudpickle.dumps(function), pure=False)
        # A job goes as bytes, since Dask would look for tasks inside lists and tuples.
        yield from _in_order(
            lambda job: client.submit(_run_sent, shared, cloudpickle.dumps(job), pure=False),
            jobs,
            lambda: slots(int(time.monotonic())) * _JOBS_AHEAD,
        )
    except (
        distributed.KilledWorker,
        CancelledError,
        TimeoutError,
        distributed.comm.CommClosedError,
    ) as error:
        raise WorkerError(f"the Dask cluster failed: {error}") from None


def _run_sent(function: Callable[[Any], Any], job: bytes) -> Any:
    return function(pickle.loads(job))
