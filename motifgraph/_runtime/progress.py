"""How long work reports its progress. The library shows nothing unless a display is set."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Any, Generic, TypeAlias, TypeVar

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


class Counted(Generic[Item]):
    """A stream of jobs whose number takes work to find, so that `count` is called only for a display."""

    def __init__(self, items: Iterable[Item], count: Callable[[], int]) -> None:
        self._items, self._count = items, count

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __length_hint__(self) -> int:
        return self._count() if _display.get() else 0
