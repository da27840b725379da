"""Digests of a job's inputs and options, which are equal only if it must give the same result."""

import dataclasses
import functools
import hashlib
import os
import pickle
import sys
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from motifgraph._runtime.installation import file_state

_KNOWN_CODE = {"motifgraph", "numpy", *sys.stdlib_module_names}
#: File times come from a clock that may lag by this many nanoseconds.
_CLOCK_TICK = 20_000_000
_LONG_TEXT = 10_000


def fingerprint(value: object, since: int) -> bytes | None:
    """A function stands for its name, so options must come with it in a `partial` or a callable object.

    A path stands for the state of its file. None for what cannot be vouched for: a closure, code that is
    not ours, a folder, or a file that changed after the time `since`, in nanoseconds.
    """
    digest = hashlib.sha256()
    try:
        _Describer(digest, since).dump(value)
    except (pickle.PicklingError, TypeError, ValueError, KeyError, AttributeError, RecursionError, OSError):
        return None
    return digest.digest()


@functools.lru_cache(1)
def _text_digest(text: str) -> bytes:
    """A chromosome is part of many jobs in a row."""
    return hashlib.sha256(text.encode()).digest()


class _Describer(pickle.Pickler):
    """What it writes is only hashed, never loaded."""

    def __init__(self, digest: Any, since: int) -> None:
        super().__init__(SimpleNamespace(write=digest.update), protocol=5)
        # Without the memo, it does not matter which of two equal objects is used.
        self.fast, self._since = True, since

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType) and value.__module__.partition(".")[0] not in _KNOWN_CODE:
            raise pickle.PicklingError
        if isinstance(value, type):
            return NotImplemented
        parts: list[Any]
        if isinstance(value, tuple):
            parts = [_text_digest(x) if type(x) is str and len(x) > _LONG_TEXT else x for x in value]
            # Without its memo, pickle takes some fifty frozensets for a circle.
            parts = [{"set": sorted(x)} if type(x) is frozenset else x for x in parts]
        elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
            parts = [value.dtype.descr, value.shape, hashlib.sha256(value.tobytes()).digest()]
        elif isinstance(value, Path):
            parts = [*file_state(value)]
            if os.path.isdir(value) or parts[-1] > self._since - _CLOCK_TICK:  # noqa: PTH112 - never raises
                raise pickle.PicklingError
        elif dataclasses.is_dataclass(value):
            # Cached properties come and go.
            parts = [getattr(value, field.name) for field in dataclasses.fields(value)]
        else:
            return NotImplemented
        return tuple, ([type(value).__module__, type(value).__qualname__, *parts],)
