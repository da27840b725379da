"""The progress bar of a terminal."""

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any

_QUIET_SECONDS = 1.0
_showing = threading.Lock()


def terminal_bar(items: Iterable[Any], task: str, total: int | None) -> Iterator[Any]:
    """Short work shows nothing, nor does work inside other work that is shown."""
    remaining, done, start = iter(items), 0, time.monotonic()
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() - start > _QUIET_SECONDS and done != total and _showing.acquire(blocking=False):
            break
    else:
        return
    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with contextlib.ExitStack() as stack:
        stack.callback(_showing.release)
        bar = stack.enter_context(
            progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        )
        line = bar.add_task(task, total=total, completed=done)
        for item in remaining:
            yield item
            bar.advance(line)
