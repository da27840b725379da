"""Many sequences on all cores, in order."""

import contextlib
import inspect
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

from motifgraph._runtime.parallel import parallel_map
from motifgraph._runtime.progress import Counted
from motifgraph.errors import InputError
from motifgraph.folding.interruption import Signals, stop_if_abandoned
from motifgraph.sequences import Record, SequenceInput, Sequences
from motifgraph.tables import Table

Result = TypeVar("Result")
Wrapped = TypeVar("Wrapped")
Attempt = Record | InputError
#: Gives the outcome of a function for each input: a result, or an InputError.
_Runner = Callable[[Callable[..., Any]], Generator[Any, None, None]]

TOO_LARGE = "too large for the available memory"
# Short sequences travel together until their squared lengths add up to this.
_JOB_SIZE = 1_000_000
_MOST_PER_JOB = 200
# Longer ones take turns, so that memory does not grow with the number of cores.
_ALONE_FROM = 10_000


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

    def __init__(self, _function: Callable[..., Result], _run: _Runner, _source: Sequences) -> None:
        self._function, self._run, self._source = _function, _run, _source
        self._tabulate: Callable[..., Table] = _own_table
        self._failures: list[str] = []
        self._results = _successes(_run(_function), _source, self._failures)

    def __next__(self) -> Result:
        return next(self._results)

    @property
    def failures(self) -> tuple[str, ...]:
        """A message for each input that has failed so far, naming it and the cause."""
        return tuple(self._failures)

    def close(self) -> None:
        """Stop the workers, if the rest is not wanted."""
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
        """In place of this batch, one of each result's table, for output that would not fit in memory."""
        return self.through(partial(self._tabulate, **options))

    def through(self, wrapper: Callable[..., Wrapped]) -> "Batch[Wrapped]":
        """In place of this batch, one whose workers call `wrapper(function, *records)`, not the function."""
        if inspect.getgeneratorstate(self._results) != inspect.GEN_CREATED:
            raise InputError("a batch can be read only once; keep its table, or a list of its results")
        self.close()
        wrapped = Batch(partial(wrapper, self._function), self._run, self._source)
        self._failures = wrapped._failures
        return wrapped


def _successes(
    outcomes: Generator[Any, None, None], source: Sequences, failures: list[str]
) -> Generator[Any, None, None]:
    def noted(outcome: object) -> object:
        if isinstance(outcome, InputError):
            failures.append(str(outcome))
        return outcome

    with contextlib.closing(outcomes):
        yield from source.successes(map(noted, outcomes))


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
    ['((((....))))', '(((......)))', '....']
    """
    sequences = Sequences.of(source)
    return Batch(function, partial(_outcomes, sequences, threads), sequences)


def _outcomes(
    sequences: Sequences, threads: int | None, function: Callable[[Record], Result]
) -> Generator[Result | InputError, None, None]:
    signals, jobs = Signals(), _jobs(sequences.attempts())
    run = partial(_run_job, function, sequences, signals)
    # The first records run here, where Ctrl-C can interrupt the compiler too, unless they are long.
    head = list(itertools.islice(jobs, 2))
    here = len(head) < 2 or _size(head[0]) < _JOB_SIZE * 2
    first = map(run, head[:here])

    def count_rest() -> int:
        return max(sum(1 for _ in _jobs(sequences.again())) - here, 0) if head[here:] else 0

    rest = parallel_map(run, Counted(itertools.chain(head[here:], jobs), count_rest), threads, task="folding")
    try:
        yield from itertools.chain.from_iterable(itertools.chain(first, rest))
    finally:
        signals.abandoned.set()


def _run_job(
    function: Callable[[Record], Result], source: Sequences, signals: Signals, job: list[Attempt]
) -> list[Result | InputError]:
    def attempt(record: Record) -> Result | InputError:
        try:
            with signals.turn if len(record.sequence) > _ALONE_FROM else contextlib.nullcontext():
                stop_if_abandoned()
                return function(record)
        except (InputError, MemoryError) as error:
            return source.blame(record.id, error if isinstance(error, InputError) else InputError(TOO_LARGE))

    with signals.watched():
        return [record if isinstance(record, InputError) else attempt(record) for record in job]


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
