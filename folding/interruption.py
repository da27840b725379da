"""Ending the threads of a batch that nobody waits for, since Ctrl-C reaches only the main one."""

import contextlib
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError

_worker = threading.local()


def stop_if_abandoned() -> None:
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
        """Within it, `stop_if_abandoned` looks at this batch."""
        _worker.abandoned = self.abandoned
        try:
            yield
        finally:
            _worker.abandoned = None
