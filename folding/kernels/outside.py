"""Pair probabilities, by running the recurrence of `inside` backwards (McCaskill 1990).

Each quantity here is the weight of everything around its namesake, divided by the partition function.
The table `around` collects that for `multi`. Once a row has been used, it holds that for its pairs' loops.
"""

from typing import Any

from motifgraph._kernels.algebra import beats, from_log, plus, plus_lanes, settled, times
from motifgraph._kernels.arrays import Array
from motifgraph._kernels.jit import helper, kernel
from motifgraph._kernels.lanes import LANES, at, load, put, spread, store
from motifgraph.folding.kernels.interior import (
    OUTWARDS,
    offer_pair,
    start_ring_row,
    sum_large_loops,
    unstacked_loops,
)
from motifgraph.folding.kernels.layout import (
    BRANCH,
    FOLLOWING,
    MANY,
    ONE,
    OVERHANG,
    ROOM,
    STACKED,
    Tables,
    block_of,
    clear,
    last_partner,
    scratch_row,
)
from motifgraph.folding.kernels.loop_weights import multiloop_closing, probed_stack, stem
from motifgraph.folding.model import EXTERIOR, MIN_HAIRPIN, MULTI

# Two rows that the inside pass has finished with: the share of structures whose exterior loop reaches
# each position, and what the pairs of the row before put around `many`.
_REACHED, _ENCLOSING = FOLLOWING, STACKED


@kernel
def sweep_rows(
    t: Tables, around: Array, first: int, final: int, least: Any, pairs: Array, shares: Array, count: int
) -> int:
    """Do the rows from `first` to `final`, and list the pairs above `least` from `count` on.

    `around` starts as zero weights. Returns the new count.
    """
    w, sites, scratch, stride, closed = at(t.weights, 0), t.sites, t.scratch, t.stride, t.closed
    reached, enclosing = scratch_row(stride, _REACHED), scratch_row(stride, _ENCLOSING)
    if first == 1:
        clear(scratch, 0, scratch.size, w.zero)
        for j in range(1, t.length + 1):
            put(scratch, scratch_row(stride, ROOM) + j, at(sites, j).room_after)
        put(scratch, reached + 1, w.one)
    for i in range(first, final + 1):
        last, row = last_partner(i, t.length, t.span), at(sites, i).row
        sum_large_loops(w, sites, scratch, stride, i, last, OUTWARDS, t.gated)
        _enter_row(w, sites, around, scratch, stride, i, last)
        start_ring_row(scratch, stride, i, last, w.zero)
        here, level = at(scratch, reached + i), at(t.exterior, i)
        is_reached = here != w.zero
        if is_reached and not at(sites, i).must_pair:
            skipped = times(times(here, w.free), from_log(at(t.exterior, i + 1) - level, here))
            put(scratch, reached + i + 1, settled(plus(at(scratch, reached + i + 1), skipped)))
        for index in range(at(sites, i).first, at(sites, i).stop):
            j = at(t.partners, index)
            inside = at(closed, row + j)
            if inside == w.zero:
                continue
            total = times(
                at(around, at(sites, i - 1).row + j + 1), probed_stack(w, sites, t.probing, i - 1, j + 1)
            )
            total = plus(total, unstacked_loops(w, sites, around, scratch, stride, i, j, OUTWARDS))
            total = plus(
                total, _as_branch(w, sites, t.multi, around, scratch, stride, i, j, last, inside, least)
            )
            if is_reached:
                exposed = times(here, from_log(at(t.exterior, j + 1) - level, here))
                exposed = times(exposed, stem(w, sites, i, j, EXTERIOR))
                total = plus(total, exposed)
                put(
                    scratch,
                    reached + j + 1,
                    settled(plus(at(scratch, reached + j + 1), times(exposed, inside))),
                )
            share = times(total, inside)
            # Written this way round, an overflow is listed too, and so is noticed.
            if not beats(least, share):
                put(pairs, 2 * count, i - 1)
                put(pairs, 2 * count + 1, j - 1)
                put(shares, count, share)
                count += 1
            total = settled(times(total, at(t.bonus, row + j)) if t.bonus.size else total)
            put(around, row + j, total)
            offer_pair(w, sites, scratch, stride, i, j, OUTWARDS, total)
            put(scratch, enclosing + j - 1, times(total, multiloop_closing(w, sites, i, j)))
    return count


@helper
def _enter_row(w: Any, sites: Array, around: Array, scratch: Array, stride: int, i: int, last: int) -> None:
    """Move `one` and `many` on to row i, and find what lies around a branch that ends its multiloop."""
    one, many, row = scratch_row(stride, ONE), scratch_row(stride, MANY), at(sites, i).row
    enclosing = scratch_row(stride, _ENCLOSING)
    skipped = w.zero if at(sites, i - 1).must_pair else w.unpaired
    for j in range(block_of(i), last + 1, LANES):
        either = load(around, row + j)
        store(scratch, one + j, settled(plus(times(load(scratch, one + j), skipped), either)))
        either = plus(either, load(scratch, enclosing + j))
        store(scratch, many + j, settled(plus(times(load(scratch, many + j), skipped), either)))
        store(scratch, enclosing + j, w.zero)
    clear(around, row + block_of(i - OVERHANG), row + last + 1, w.zero)
    trailing, k = w.zero, last
    while k > i + MIN_HAIRPIN:
        trailing = plus(trailing, at(scratch, one + k))
        put(scratch, scratch_row(stride, BRANCH) + k, trailing)
        trailing = w.zero if at(sites, k).must_pair else times(trailing, w.unpaired)
        k -= 1


@helper
def _as_branch(
    w: Any,
    sites: Array,
    multi: Array,
    around: Array,
    scratch: Array,
    stride: int,
    i: int,
    k: int,
    last: int,
    inside: Any,
    least: Any,
) -> Any:
    """What lies around (i, k) in multiloops. In turn it lies around the branches that follow it."""
    many, rest, start = scratch_row(stride, MANY), at(sites, k + 1).row, block_of(k + MIN_HAIRPIN + 2)
    lanes = spread(w.zero)
    for j in range(start, last + 1, LANES):
        lanes = plus(lanes, times(load(scratch, many + j), load(multi, rest + j)))
    followed, own = plus_lanes(lanes), stem(w, sites, i, k, MULTI)
    branch = times(inside, own)
    # The update hands on exactly this probability, which for most pairs is far too small to matter.
    if beats(times(followed, branch), least):
        for j in range(start, last + 1, LANES):
            store(around, rest + j, plus(load(around, rest + j), times(load(scratch, many + j), branch)))
    return times(plus(followed, at(scratch, scratch_row(stride, BRANCH) + k)), own)
