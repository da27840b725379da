"""Where the kernels keep things. Positions count from 1, so that both ends have a neighbour.

A table holds a row for each 5' position i, and cell (i, j) is at `sites[i].row + j`. Rows are padded with
zero weights to whole lanes, so that no loop needs a remainder.
"""

from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Array, Floats
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.lanes import LANES, at, put, store
from motifgraph.folding.model import MIN_HAIRPIN, PAIR_TYPES

SITE = np.dtype(
    (
        np.record,
        [
            ("row", np.int64),
            # (i, j) may pair only if `opens` of i equals `closes` of j.
            ("opens", np.int32),
            ("closes", np.int32),
            # How many bases in a row may stay unpaired on either side.
            ("room_before", np.int32),
            ("room_after", np.int32),
            # The range of `partners` that this base can pair with.
            ("first", np.int32),
            ("stop", np.int32),
            # The base, as in `TURNER_CODES`.
            ("code", np.uint8),
            ("must_pair", np.bool_),
        ],
    ),
    align=True,
)
#: Small interior loops read this far beyond either end of a row.
OVERHANG = 8
#: Recent rows are kept in rings of this many.
RING = 32
#: The rows of the scratch array: three rings of pairs, a ring of double rows, and single rows.
PAIR_RINGS, WIDE_RING, LOOP_SUMS = 0, 3 * RING, 5 * RING
ONE, MANY, BRANCH, FOLLOWING, ROOM, STACKED, SCRATCH_ROWS = range(LOOP_SUMS + 3, LOOP_SUMS + 10)
MARGIN = RING


class Tables(NamedTuple):
    """A sequence, its weights, and the dynamic programming tables. Optional arrays are empty if unused."""

    weights: Array
    sites: Array
    partners: Array
    #: Per position: the SHAPE term.
    probing: Array
    #: Per cell: the weight of the pair itself.
    bonus: Array
    #: Per cell: the perturbation of a multiloop branch. With it, branches compete instead of adding up.
    noise: Array
    #: Per cell: all structures that the pair (i, j) closes.
    closed: Array
    #: Per cell: all ways to fill i..j with one or more branches of a multiloop.
    multi: Array
    #: Per position: `log_of` all structures of the sequence from there on.
    exterior: Floats
    scratch: Array
    length: int
    #: The most positions that a pair may span.
    span: int
    stride: int
    #: Some base must pair.
    gated: bool
    #: Pairs that can stack on neither side are left out.
    stackable_only: bool
    #: Every pair must stack.
    stacked_only: bool
    #: Alternatives compete, so that one which is no candidate can be skipped.
    sparse: bool


def scratch_stride(length: int) -> int:
    # An odd number of blocks, so that the rows of a ring fall into different cache sets.
    return ((length + 2 * MARGIN) // LANES + 2 | 1) * LANES


@inline
def scratch_row(stride: int, row: int) -> int:
    """The index of position 0 in a row of the scratch array."""
    return row * stride + MARGIN


@inline
def block_of(position: int) -> int:
    return position & -LANES


@inline
def last_partner(i: int, length: int, span: int) -> int:
    return i + span - 1 if i + span <= length else length


@helper
def clear(array: Array, start: int, stop: int, zero: Any) -> None:
    """Set whole lanes from `start` until `stop` is covered."""
    while start < stop:
        store(array, start, zero)
        start += LANES


@inline
def may_pair(w: Any, sites: Array, i: int, j: int, span: int, stackable_only: bool) -> bool:
    """For complementary bases: the constraints allow the pair."""
    if at(sites, i).opens != at(sites, j).closes:
        return False
    if not stackable_only:
        return True
    outside = j - i + 2 < span and w.pair[at(sites, i - 1).code, at(sites, j + 1).code] > 0
    inside = j - i - 2 > MIN_HAIRPIN and w.pair[at(sites, i + 1).code, at(sites, j - 1).code] > 0
    return bool(outside or inside)


@kernel
def lay_out(sites: Array, partners: Array, span: int) -> int:
    """Fill in what follows from the bases and constraints, and return the size of a table."""
    length, size, count = sites.size - 2, 0, 0
    for i in range(length + 2):
        start = block_of(i - OVERHANG)
        at(sites, i).row = size - start
        size += block_of(last_partner(i, length, span) + OVERHANG) + LANES - start
    for i in range(1, length):
        before, after = at(sites, i), at(sites, length + 1 - i)
        at(sites, i + 1).room_before = 0 if before.must_pair else before.room_before + 1
        at(sites, length - i).room_after = 0 if after.must_pair else after.room_after + 1
    for base in range(5):
        first = stop = count
        for j in range(1, length + 1):
            if PAIR_TYPES[base, at(sites, j).code]:
                put(partners, count, j)
                count += 1
        for i in range(1, length + 1):
            while first < count and at(partners, first) <= i + MIN_HAIRPIN:
                first += 1
            while stop < first or (stop < count and at(partners, stop) < i + span):
                stop += 1
            if at(sites, i).code == base:
                at(sites, i).first, at(sites, i).stop = first, stop
    return size
