"""Sets of small integers as arrays of 64-bit words, for kernels."""

from typing import Any

import numpy as np
from numba.extending import intrinsic, overload

from motifgraph._kernels.arrays import Ints
from motifgraph._kernels.jit import inline

ONE = np.uint64(1)


def popcount(word: int) -> int:
    return int(word).bit_count()


@intrinsic  # type: ignore[untyped-decorator]
def _ctpop(_: Any, word: Any) -> Any:
    from numba import int64

    return int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@overload(popcount, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _compiled_popcount(word: Any) -> Any:
    def count(word: Any) -> Any:
        return _ctpop(word)

    return count


@inline
def lowest(word: Any) -> int:
    """The position of the lowest set bit."""
    return popcount(~word & (word - ONE))


@inline
def bit(member: int) -> Any:
    return ONE << np.uint64(member & 63)


@inline
def contains(words: Ints, member: int) -> bool:
    return bool(words[member >> 6] & bit(member))


@inline
def insert(words: Ints, member: int) -> None:
    words[member >> 6] |= bit(member)


@inline
def remove(words: Ints, member: int) -> None:
    words[member >> 6] &= ~bit(member)


@inline
def count_common(first: Ints, second: Ints) -> int:
    total = 0
    for index in range(len(first)):
        total += popcount(first[index] & second[index])
    return total
