"""Many sequences on all cores, in order."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar, cast

from motifgraph._runtime.parallel import parallel_map
from motifgraph._runtime.progress import Counted
from motifgraph.errors import InputError
from motifgraph.folding.workers import Attempt, Worker
from motifgraph.sequences import Record, SequenceInput, Sequences
from motifgraph.tables import Table

Result = TypeVar("Result")
Wrapped = TypeVar("Wrapped")
_Runner = Callable[[Worker], Iterable[Sequence[object]]]

# Short sequences travel together until their squared lengths add up to this.
_JOB_SIZE = 1_000_000
_MOST_PER_JOB = 200


class Batch(Iterator[Result]):
    """The results for many sequences, in order, computed on all cores as they are needed.

    It is an iterator, so it can be read once: by a loop, by `list` or by `table`. An input that fails is
    logged and passed over. If every input fails, the last error is raised.

    Examples
    --------
    >>> batch = mg.fold_all({"hairpin": "GGGGAAAACCCC", "typo": "GGJJ"})
    >>> batch.table()["energy"], batch.failures
    ([-5.4], ("record typo: 'J' at position 3 is not a base or an IUPAC code",))
    """

    def __init__(
        self,
        _function: Callable[..., Any],
        _run: _Runner,
        _source: Sequences,
        _blame: Callable[..., InputError],
    ) -> None:
        self._function, self._run, self._source, self._blame = _function, _run, _source, _blame
        self._tabulate: Callable[..., Table] = _own_table
        self._failures: list[str] = []
        self._results: Generator[Result, None, None] | None = None

    def __next__(self) -> Result:
        if not self._results:
            worker = Worker(self._function, self._blame)
            self._results = _successes(self._run, worker, self._source, self._failures)
        return next(self._results)

    @property
    def failures(self) -> tuple[str, ...]:
        """A message for each input that has failed so far, naming it and the cause."""
        return tuple(self._failures)

    def close(self) -> None:
        """Stop the workers, if the rest is not wanted."""
        if self._results:
            self._results.close()

    def table(self, **options: object) -> Table:
        """The tables of all results as one. The options are those of each result's `table`."""
        parts = self.tables(**options).through(_columns)
        whole = Table(next(parts))
        for part in parts:
            for name, column in part.items():
                whole[name] += column
        return whole

    def tables(self, **options: object) -> "Batch[Table]":
        """Make the batch give each result's table, for output too large to hold. Returns the batch."""
        return self.through(partial(self._tabulate, **options))

    def through(self, wrapper: Callable[..., Wrapped]) -> "Batch[Wrapped]":
        """Make the workers call `wrapper(function, *records)` in place of the function. Returns the batch."""
        if self._results:
            raise InputError("a batch can be read only once; keep its table, or a list of its results")
        self._function, self._tabulate = partial(wrapper, self._function), _own_table
        return cast("Batch[Wrapped]", self)


def _successes(
    run: _Runner, worker: Worker, source: Sequences, failures: list[str]
) -> Generator[Any, None, None]:
    def outcomes() -> Iterator[object]:
        for job in run(worker):
            failures.extend(str(each) for each in job if isinstance(each, InputError))
            yield from job

    try:
        yield from source.successes(outcomes())
    finally:
        worker.abandoned.set()


def _own_table(function: Callable[..., Any], *records: Record, **options: object) -> Any:
    return function(*records).table(**options)


def _columns(function: Callable[..., Table], *records: Record) -> dict[str, list[Any]]:
    # Unlike a Table, a plain dict can be read back from a checkpoint.
    return dict(function(*records))


def map_sequences(
    function: Callable[[Record], Result], source: SequenceInput, threads: int | None = None
) -> Batch[Result]:
    """Run a function on each record of a file or list, on all cores.

    Parameters
    ----------
    function
        It takes a record, as `fold`, `evaluate` and `ensemble` do. If it raises `InputError`, that record
        fails. Give it options with `functools.partial`: a lambda does not resume after an interruption.
    source
        A file, or any other source that `read_sequences` takes.
    threads
        The most cores to use; by default, all.

    Returns
    -------
    Batch
        The function's result for each record, in order.

    Examples
    --------
    >>> from functools import partial
    >>> near_best = partial(mg.suboptimal, band=2)
    >>> mg.folding.map_sequences(near_best, ["GGGGAAAACCCC", "AAAA"]).table()["structure"]
    ['((((....))))', '(((.....))).', '....']
    """
    sequences = Sequences.of(source)
    return Batch(function, partial(_run, sequences, threads), sequences, sequences.blame)


def _run(sequences: Sequences, threads: int | None, worker: Worker) -> Iterator[list[object]]:
    jobs = _jobs(sequences.attempts())
    # The first records run here, where Ctrl-C can interrupt the compiler too, unless they are long.
    head = list(itertools.islice(jobs, 2))
    here = len(head) < 2 or _size(head[0]) < _JOB_SIZE * 2

    def count_rest() -> int:
        return max(sum(1 for _ in _jobs(sequences.again())) - here, 0) if head[here:] else 0

    yield from map(worker, head[:here])
    yield from parallel_map(
        worker, Counted(itertools.chain(head[here:], jobs), count_rest), threads, task="folding"
    )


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
