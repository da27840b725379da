"""What the threads of a batch run, and how they end: Ctrl-C reaches only the main one."""

import contextlib
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError

from motifgraph.errors import InputError
from motifgraph.sequences import Record

#: A record, a pair of them, or what was wrong with one.
Attempt = Record | tuple[Record, ...] | InputError

# Longer sequences take turns, so that memory does not grow with the number of cores.
_ALONE_FROM = 10_000
_thread = threading.local()


def stop_if_abandoned() -> None:
    """Call between slices of long work. It ends a worker whose results are no longer awaited."""
    if (abandoned := getattr(_thread, "abandoned", None)) and abandoned.is_set():
        raise CancelledError


class Worker:
    """Gives the function's result, or its failure, for each attempt of a job. The threads share one."""

    def __init__(self, function: Callable[..., object], blame: Callable[..., InputError]) -> None:
        """`blame` takes the ids of the records and then an error, and puts their names in it."""
        self._function, self._blame = function, blame
        self.abandoned, self._turn = threading.Event(), threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Worker, (self._function, self._blame)

    def __call__(self, job: Iterable[Attempt]) -> list[object]:
        _thread.abandoned = self.abandoned
        try:
            return [each if isinstance(each, InputError) else self._outcome(each) for each in job]
        finally:
            _thread.abandoned = None

    def _outcome(self, given: Record | tuple[Record, ...]) -> object:
        records = (given,) if isinstance(given, Record) else given
        try:
            with self._turn if len(records[0].sequence) > _ALONE_FROM else contextlib.nullcontext():
                stop_if_abandoned()
                return self._function(*records)
        except InputError as error:
            cause = error
        except MemoryError:
            cause = InputError("too large for the available memory")
        return self._blame(*(record.id for record in records), cause)
