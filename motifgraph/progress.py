"""How long work reports its progress. The library shows nothing unless a display is set."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

Item = TypeVar("Item")
#: Passes on the items of a task, whose name and length it is told.
Display: TypeAlias = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextlib.contextmanager
def showing_progress(display: Display | None) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def track(items: Iterable[Item], task: str, total: int | None) -> Iterable[Item]:
    display = _display.get()
    return display(items, task, total) if display and task else items
