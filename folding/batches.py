"""Many sequences on all cores, in order, with Ctrl-C still working."""

import contextlib
import itertools
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from typing import TypeVar

from motifgraph._runtime.parallel import parallel_map
from motifgraph._runtime.progress import Counted
from motifgraph.errors import InputError
from motifgraph.sequences import Record, SequenceInput, Sequences

Result = TypeVar("Result")
Attempt = Record | InputError

# Short sequences travel together until their squared lengths add up to this.
_JOB_SIZE = 1_000_000
_MOST_PER_JOB = 200
# Longer ones take turns, so that memory does not grow with the number of cores.
_ALONE_FROM = 10_000
_worker = threading.local()


def checkpoint() -> None:
    """Call between slices of long work. It ends a worker whose results are no longer awaited."""
    if (abandoned := getattr(_worker, "abandoned", None)) and abandoned.is_set():
        raise CancelledError


class Signals:
    """What the threads of one batch share. Another machine gets its own."""

    def __init__(self) -> None:
        self.abandoned, self.turn = threading.Event(), threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Signals, ()

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        """Within it, `checkpoint` looks at this batch."""
        _worker.abandoned = self.abandoned
        try:
            yield
        finally:
            _worker.abandoned = None


def map_sequences(
    function: Callable[[Record], Result], source: SequenceInput, threads: int | None = None
) -> Generator[Result, None, None]:
    """The function's result for each record. One that raises `InputError` fails as in `Sequences`."""
    sequences, signals = Sequences.of(source), Signals()

    def attempt(record: Attempt) -> Result | InputError:
        if isinstance(record, InputError):
            return record
        try:
            with signals.turn if len(record.sequence) > _ALONE_FROM else contextlib.nullcontext():
                checkpoint()
                return function(record)
        except InputError as error:
            return sequences.blame(record.id, error)
        except MemoryError:
            return sequences.blame(record.id, InputError("too large for the available memory"))

    def run(job: list[Attempt]) -> list[Result | InputError]:
        with signals.watched():
            return [attempt(record) for record in job]

    jobs = _jobs(sequences.attempts())
    # The first records run here, where Ctrl-C can interrupt the compiler too, unless they are long.
    head = list(itertools.islice(jobs, 2))
    here = len(head) < 2 or _size(head[0]) < _JOB_SIZE * 2
    first = map(run, head[:here])

    def count_rest() -> int:
        return max(sum(1 for _ in _jobs(sequences.again())) - here, 0) if head[here:] else 0

    rest = parallel_map(run, Counted(itertools.chain(head[here:], jobs), count_rest), threads, task="folding")
    try:
        yield from sequences.successes(itertools.chain.from_iterable(itertools.chain(first, rest)))
    finally:
        signals.abandoned.set()


def _size(job: list[Attempt]) -> int:
    return sum(len(record.sequence) ** 2 for record in job if isinstance(record, Record))


def _jobs(attempts: Iterable[Attempt]) -> Iterator[list[Attempt]]:
    job: list[Attempt] = []
    size, most = 0, 1
    for record in attempts:
        job.append(record)
        size += _size([record])
        if size >= _JOB_SIZE or len(job) >= most:
            yield job
            # Jobs start small, so that a short file still reaches every core.
            job, size, most = [], 0, min(most + 1, _MOST_PER_JOB)
    if job:
        yield job
