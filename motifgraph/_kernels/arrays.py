"""Array types, and the few index manipulations that NumPy lacks."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]

_CACHE_LINE = 64


def offsets(counts: Ints | Bools | list[int]) -> Ints:
    """Where each of several consecutive runs starts, followed by the total length."""
    result = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=result[1:])
    return result


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every value of every range, as (which range, value)."""
    counts = stops - starts
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + np.repeat(stops - np.cumsum(counts), counts)


def run_starts(*columns: Array) -> Bools:
    """True at each row that differs from the one before it in any column."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def norms(vectors: Floats) -> Floats:
    """Lengths along the last axis; several times faster than `np.linalg.norm` on 3-vectors."""
    lengths: Floats = np.sqrt(np.einsum("...k,...k->...", vectors, vectors))
    return lengths


def aligned(size: int, dtype: Any, allocate: Callable[[int, Any], Array] = np.empty) -> Array:
    """An array that starts on a cache line."""
    memory = allocate(size + _CACHE_LINE, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + size]


def frozen(values: Any, dtype: Any) -> Array:
    """A read-only copy, which nobody else can change either."""
    array = np.array(values, dtype=dtype, order="C")
    array.flags.writeable = False
    return array
