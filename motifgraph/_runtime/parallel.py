"""The one executor: independent jobs on threads, processes or a Dask cluster, with results in input order."""

import contextlib
import functools
import operator
import os
import pickle
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from contextvars import Context, ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from motifgraph._runtime.progress import track
from motifgraph.errors import InputError, WorkerError

if TYPE_CHECKING:
    from distributed import Client
    from distributed.deploy import Cluster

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
def use_scheduler(scheduler: "str | Cluster | Client") -> Iterator[None]:
    """Inside this `with` block, work goes to the workers of a running Dask scheduler.

    They need the same motifgraph, and the input files at the same paths. Results are the same as without it.

    Parameters
    ----------
    scheduler
        An address such as "tcp://head-node:8786", or a cluster or client of `dask.distributed`.

    Raises
    ------
    InputError
        If the extra `distributed` is not installed, or the scheduler cannot be reached.

    Examples
    --------
    >>> from distributed import LocalCluster
    >>> with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
    ...     with mg.use_scheduler(cluster):
    ...         loops = mg.find_loops(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> len(loops)
    8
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
    resume: bool = True,
) -> Iterator[Result]:
    """`map` on several cores, never far ahead of the consumer. Use `processes` for jobs that hold the GIL.

    Jobs that have a `task` name show progress, go to the scheduler if there is one, and are not done again
    after an interruption, unless `resume` is false. Such a function must give all it makes as its result,
    since it may run on another machine, more than once, or not at all. It must leave its job unchanged, and
    get any file that it reads as a `Path`. A closure is never resumed, since its options cannot be seen.
    """
    workers, total = worker_count(threads), operator.length_hint(jobs) or None
    if task and _client.get():
        pool = _on_cluster(_client.get(), function)
    elif workers == 1 or (processes and not _may_have_children()):
        pool = _here(function)
    else:
        pool = (_on_processes if processes else _on_threads)(function, workers)
    yield from track(_in_order(pool, jobs, function if task and resume else None), task, total)


class _Pool(NamedTuple):
    #: Starts a job, and gives the function that waits for its result.
    submit: Callable[[Any], Callable[[], Any]]
    #: How many jobs may wait behind the one that is due.
    ahead: Callable[[], int]


def _in_order(opened: AbstractContextManager[_Pool], jobs: Iterable[Job], to_resume: object) -> Iterator[Any]:
    pending: deque[tuple[Job, Callable[[], Any], bool]] = deque()
    checkpoints = None

    def next_result() -> Any:
        job, wait, is_new = pending.popleft()
        result = wait()
        if checkpoints and is_new:
            checkpoints.keep(job, result)
        return result

    with opened as pool, contextlib.ExitStack() as stack:
        for job in jobs:
            if to_resume and not checkpoints:
                from motifgraph._runtime.checkpoints import Checkpoints

                checkpoints = stack.enter_context(Checkpoints(to_resume, job))
            earlier = checkpoints.recall(job) if checkpoints else []
            pending.append((job, earlier.pop, False) if earlier else (job, pool.submit(job), True))
            if len(pending) > pool.ahead():
                yield next_result()
        while pending:
            yield next_result()


@contextlib.contextmanager
def _here(function: Callable[[Job], Result]) -> Iterator[_Pool]:
    yield _Pool(lambda job: functools.partial(function, job), lambda: 0)


@contextlib.contextmanager
def _on_threads(function: Callable[[Job], Result], workers: int) -> Iterator[_Pool]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(workers)
    try:
        yield _Pool(lambda job: pool.submit(function, job).result, lambda: workers * _JOBS_AHEAD // 4)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    # Its threads are idle by now, and must be gone before a fork.
    pool.shutdown()


@contextlib.contextmanager
def _on_processes(function: Callable[[Job], Result], workers: int) -> Iterator[_Pool]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor

    # Unlike the standard pool, loky does not run the caller's script again, and can stop its workers.
    import loky

    pool = loky.ProcessPoolExecutor(
        workers,
        context=multiprocessing.get_context("fork") if _may_fork() else None,
        initializer=_start_worker,
        initargs=(function, os.getpid()),
        env=SINGLE_THREADED_BLAS,
    )
    # One large file takes as long as hundreds of small ones, which the other workers need meanwhile.
    ahead = max(workers, 8) * _JOBS_AHEAD
    try:
        yield _Pool(lambda job: pool.submit(_run_job, job).result, lambda: ahead)
    except BrokenExecutor:
        raise WorkerError("a worker process died, perhaps for lack of memory; try fewer --threads") from None
    finally:
        pool.shutdown(kill_workers=True)


def _may_have_children() -> bool:
    """The workers of a `multiprocessing.Pool` may not."""
    import multiprocessing

    return not multiprocessing.current_process().daemon


def _may_fork() -> bool:
    """A fork spares each worker its imports and its copy of the data. It is safe with no other thread."""
    threads = Path("/proc/self/task")
    if not threads.is_dir() or threading.active_count() > 1:
        return False
    # A thread that was just joined stays listed for a moment.
    for pause in (0, 0.002, 0.01):
        time.sleep(pause)
        if len(list(threads.iterdir())) == 1:
            return True
    return False


_worker_function: list[Callable[[Any], Any]] = []


def _start_worker(function: Callable[[Any], Any], parent: int) -> None:
    """The function is sent once. The parent handles Ctrl-C, and a worker does not outlive it."""
    import gc
    import signal

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
    _worker_function[:] = [function]
    # Collecting what a fork inherited would copy every page of it.
    gc.freeze()


def _run_job(job: Any) -> Any:
    # The parent's progress bar and checkpoints are not the worker's.
    return Context().run(_worker_function[0], job)


@contextlib.contextmanager
def _on_cluster(client: Any, function: Callable[[Job], Result]) -> Iterator[_Pool]:
    import logging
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
        yield _Pool(
            lambda job: client.submit(_run_sent, shared, cloudpickle.dumps(job), pure=False).result,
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
