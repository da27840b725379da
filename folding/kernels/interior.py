"""Bulges and interior loops for a whole row of pairs at once, inwards or outwards.

Beyond the tabulated sizes a loop's weight is a product of three terms: one for each pair and one for its
shape. The far pairs wait in rings with their term applied. Wide loops follow Lyngsø, Zuker and Pedersen
(1999): one more base on each side keeps the asymmetry, so a sum per size carries over from row to row.
"""

from typing import Any

from motifgraph._kernels.algebra import plus, times, where_room
from motifgraph._kernels.arrays import Array
from motifgraph._kernels.jit import helper, inline
from motifgraph._kernels.lanes import LANES, at, load, put, spread, store
from motifgraph.folding.kernels.layout import (
    LOOP_SUMS,
    MARGIN,
    PAIR_RINGS,
    RING,
    ROOM,
    WIDE_RING,
    clear,
    scratch_row,
)
from motifgraph.folding.kernels.loop_weights import facing_in, interior
from motifgraph.folding.model import BULGE, MAX_INTERIOR, MIN_HAIRPIN, NARROW, WIDE

INWARDS, OUTWARDS = 1, -1


@inline
def _ring_row(stride: int, loop: int, i: int) -> int:
    return scratch_row(stride, PAIR_RINGS + loop * RING + (i & (RING - 1)))


@helper
def start_ring_row(scratch: Array, stride: int, i: int, last: int, zero: Any) -> None:
    for loop in range(WIDE + 1):
        row = _ring_row(stride, loop, i)
        clear(scratch, row + i, row + last + 1, zero)


@inline
def offer_pair(
    w: Any, sites: Array, scratch: Array, stride: int, i: int, j: int, step: int, weight: Any
) -> None:
    """Keep a pair for the rows that will reach it by going in the direction `step`."""
    p, q = (j, i) if step == INWARDS else (i, j)
    put(scratch, _ring_row(stride, BULGE, i) + j, times(weight, facing_in(w, sites, p, q, BULGE)))
    put(scratch, _ring_row(stride, NARROW, i) + j, times(weight, facing_in(w, sites, p, q, NARROW)))
    put(scratch, _ring_row(stride, WIDE, i) + j, times(weight, facing_in(w, sites, p, q, WIDE)))


@inline
def _far_pairs(scratch: Array, view: Any, loop: int, left: int, right: int) -> Any:
    stride, i, j, step, _, _ = view
    pairs = load(scratch, _ring_row(stride, loop, i + step * (left + 1)) + j - step * (right + 1))
    return _gate(scratch, view, pairs, left, right)


@inline
def _gate(scratch: Array, view: Any, weights: Any, left: int, right: int) -> Any:
    """Drop the loops that would leave a base unpaired which must pair."""
    stride, _, j, _, gated, left_room = view
    if gated:
        room = load(scratch, scratch_row(stride, ROOM) + j)
        return where_room(weights, room, right if left <= left_room else 1 << 30)
    return weights


@inline
def _both_ways(scratch: Array, view: Any, loop: int, short: int, size: int) -> Any:
    long = size - short
    return plus(_far_pairs(scratch, view, loop, short, long), _far_pairs(scratch, view, loop, long, short))


@inline
def _sum_block(w: Any, scratch: Array, view: Any, largest: int) -> None:
    stride, i, j, step, _, _ = view
    total, size = spread(w.zero), 2
    while size <= largest:
        total = plus(total, times(_both_ways(scratch, view, BULGE, 0, size), at(w.bulge, size)))
        size += 1
    store(scratch, scratch_row(stride, LOOP_SUMS + BULGE) + j, total)

    total, size = spread(w.zero), 4
    while size <= largest:
        shape = times(at(w.internal, size), at(w.asymmetry, size - 2))
        total = plus(total, times(_both_ways(scratch, view, NARROW, 1, size), shape))
        size += 1
    store(scratch, scratch_row(stride, LOOP_SUMS + NARROW) + j, total)

    # Neither i + j nor size + 2 * step * i changes as a loop grows, so its sum stays in one place.
    sums, turn = WIDE_RING * stride + MARGIN + i + j, 2 * step * i
    store(scratch, sums + ((4 + turn) & (RING - 1)) * 2 * stride, _far_pairs(scratch, view, WIDE, 2, 2))
    fresh = times(_both_ways(scratch, view, WIDE, 2, 5), at(w.asymmetry, 1))
    store(scratch, sums + ((5 + turn) & (RING - 1)) * 2 * stride, fresh)
    total, size = spread(w.zero), 6
    while size <= largest:
        place = sums + ((size + turn) & (RING - 1)) * 2 * stride
        fresh = times(_both_ways(scratch, view, WIDE, 2, size), at(w.asymmetry, size - 4))
        loops = plus(_gate(scratch, view, load(scratch, place), 1, 1), fresh)
        store(scratch, place, loops)
        total = plus(total, times(loops, at(w.internal, size)))
        size += 1
    store(scratch, scratch_row(stride, LOOP_SUMS + WIDE) + j, total)


@helper
def sum_large_loops(
    w: Any, sites: Array, scratch: Array, stride: int, i: int, last: int, step: int, gated: bool
) -> None:
    """For every j up to `last`, sum the loops between (i, j) and the pairs in the direction `step`."""
    left_room = at(sites, i).room_after if step == INWARDS else at(sites, i).room_before
    j = i + MIN_HAIRPIN + 1
    while j <= last:
        largest = j + LANES - i - MIN_HAIRPIN - 4 if step == INWARDS else i + sites.size - j - 5
        largest = largest if largest < MAX_INTERIOR else MAX_INTERIOR
        # Two calls, so that the usual one is compiled without its gates.
        if gated:
            _sum_block(w, scratch, (stride, i, j, step, gated, left_room), largest)
        else:
            _sum_block(w, scratch, (stride, i, j, step, gated, left_room), largest)
        j += LANES


@inline
def _small_loop(w: Any, sites: Array, table: Array, i: int, j: int, step: int, left: int, right: int) -> Any:
    p, q = i + step * (left + 1), j - step * (right + 1)
    if step == INWARDS:
        if left > at(sites, i).room_after or right > at(sites, j).room_before:
            return w.zero
    elif left > at(sites, i).room_before or right > at(sites, j).room_after:
        return w.zero
    outer_i, outer_j = (i, j) if step == INWARDS else (p, q)
    return times(at(table, at(sites, p).row + q), interior(w, sites, outer_i, outer_j, left, right))


@inline
def unstacked_loops(
    w: Any, sites: Array, table: Array, scratch: Array, stride: int, i: int, j: int, step: int
) -> Any:
    """All bulges and interior loops from (i, j) to the pairs of `table` in the direction `step`."""
    p, q = (i, j) if step == INWARDS else (j, i)
    sums = scratch_row(stride, LOOP_SUMS) + j
    total = times(at(scratch, sums + BULGE * stride), facing_in(w, sites, p, q, BULGE))
    total = plus(total, times(at(scratch, sums + NARROW * stride), facing_in(w, sites, p, q, NARROW)))
    total = plus(total, times(at(scratch, sums + WIDE * stride), facing_in(w, sites, p, q, WIDE)))
    # The shapes with tables of their own, spelled out so that each call is compiled for its shape.
    total = plus(total, _small_loop(w, sites, table, i, j, step, 0, 1))
    total = plus(total, _small_loop(w, sites, table, i, j, step, 1, 0))
    total = plus(total, _small_loop(w, sites, table, i, j, step, 1, 1))
    total = plus(total, _small_loop(w, sites, table, i, j, step, 1, 2))
    total = plus(total, _small_loop(w, sites, table, i, j, step, 2, 1))
    total = plus(total, _small_loop(w, sites, table, i, j, step, 2, 2))
    total = plus(total, _small_loop(w, sites, table, i, j, step, 2, 3))
    return plus(total, _small_loop(w, sites, table, i, j, step, 3, 2))
