"""The one recurrence behind the minimum, the partition function and the perturbed folds.

Rows are filled from the 3' end. With u the weight of an unpaired base, and every structure derived once:

    closed(i, j) = hairpin + loops * closed(p, q) + closing * many(i + 1, j - 1)
    branch(i, k) = closed(i, k) * stem
    one(i, j)    = u * one(i + 1, j) + sum over k of branch(i, k) * u^(j - k)
    many(i, j)   = u * many(i + 1, j) + sum over k of branch(i, k) * multi(k + 1, j)
    multi(i, j)  = one(i, j) + many(i, j)
    exterior(i)  = exterior(i + 1) + sum over k of closed(i, k) * stem * exterior(k + 1)

Only `many` is cubic. Where alternatives compete, a branch that does not beat every other way to fill i..k
cannot improve any longer interval either, so only the remaining candidates are carried along the row.
"""

import math
from typing import Any

from motifgraph._kernels.algebra import beats, best, log_of, over, plus, settled, times
from motifgraph._kernels.arrays import Array
from motifgraph._kernels.jit import helper, kernel
from motifgraph._kernels.lanes import LANES, at, load, put, store
from motifgraph.folding.kernels.interior import (
    INWARDS,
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
    may_pair,
    scratch_row,
)
from motifgraph.folding.kernels.loop_weights import hairpin, multiloop_closing, probed_stack, stem
from motifgraph.folding.model import EXTERIOR, MIN_HAIRPIN, MULTI


@kernel
def fill_rows(t: Tables, top: int, bottom: int) -> None:
    """Fill the rows from `top` down to `bottom`. The first call starts at the length plus one."""
    w, sites, scratch = at(t.weights, 0), t.sites, t.scratch
    if top > t.length:
        clear(scratch, 0, scratch.size, w.zero)
        for j in range(1, top):
            put(scratch, scratch_row(t.stride, ROOM) + j, at(sites, j).room_before)
        put(scratch, scratch_row(t.stride, FOLLOWING) + top, w.one)
        put(t.exterior, top, 0.0)
        put(t.exterior, 0, 0.0)
    for i in range(top, bottom - 1, -1):
        last, row = last_partner(i, t.length, t.span), at(sites, i).row
        clear(t.closed, row + block_of(i - OVERHANG), row + last + OVERHANG + 1, w.zero)
        clear(t.multi, row + block_of(i - OVERHANG), row + last + OVERHANG + 1, w.zero)
        if i <= t.length:
            sum_large_loops(w, sites, scratch, t.stride, i, last, INWARDS, t.gated)
            paired = _close_pairs(t, i, last)
            _join_branches(w, sites, t.multi, scratch, t.stride, i, last, t.sparse, t.noise.size > 0)
            _extend_exterior(w, sites, t.exterior, scratch, t.stride, i, last, paired)


@helper
def _close_pairs(t: Tables, i: int, last: int) -> Any:
    """Fill row i of `closed` and `branch`, and return the exterior structures in which i pairs."""
    w, sites, scratch, stride, closed = at(t.weights, 0), t.sites, t.scratch, t.stride, t.closed
    probing, bonus, noise, partners = t.probing, t.bonus, t.noise, t.partners
    branches, stacked = scratch_row(stride, BRANCH), scratch_row(stride, STACKED)
    start_ring_row(scratch, stride, i, last, w.zero)
    clear(scratch, branches + i, branches + last + 1, w.zero)
    row, paired, index = at(sites, i).row, w.zero, at(sites, i).stop
    # Downwards, since `stacked` still holds the row before at j - 1.
    while index > at(sites, i).first:
        index -= 1
        j = at(partners, index)
        if not may_pair(w, sites, i, j, t.span, t.stackable_only):
            put(scratch, stacked + j, w.zero)
            continue
        inner = at(closed, at(sites, i + 1).row + j - 1)
        if t.stacked_only and j - i - 2 > MIN_HAIRPIN:
            inner = at(scratch, stacked + j - 1)
        on_stack = times(inner, probed_stack(w, sites, probing, i, j))
        total = plus(on_stack, unstacked_loops(w, sites, closed, scratch, stride, i, j, INWARDS))
        many = at(scratch, scratch_row(stride, MANY) + j - 1)
        total = plus(total, times(many, multiloop_closing(w, sites, i, j)))
        if j - i - 1 <= at(sites, i).room_after:
            total = plus(total, hairpin(w, sites, i, j))
        own = at(bonus, row + j) if bonus.size else w.one
        total = settled(times(total, own))
        if t.stacked_only:
            put(scratch, stacked + j, total)
            total = settled(times(on_stack, own))
        put(closed, row + j, total)
        offer_pair(w, sites, scratch, stride, i, j, INWARDS, total)
        branch = times(total, stem(w, sites, i, j, MULTI))
        put(scratch, branches + j, settled(times(branch, at(noise, row + j)) if noise.size else branch))
        following = at(scratch, scratch_row(stride, FOLLOWING) + j + 1)
        paired = plus(paired, times(times(total, stem(w, sites, i, j, EXTERIOR)), following))
    return paired


@helper
def _join_branches(
    w: Any,
    sites: Array,
    multi: Array,
    scratch: Array,
    stride: int,
    i: int,
    last: int,
    sparse: bool,
    noisy: bool,
) -> None:
    """Turn `one` and `many` of the row before into those of row i, and fill its row of `multi`."""
    one, many, branches = scratch_row(stride, ONE), scratch_row(stride, MANY), scratch_row(stride, BRANCH)
    zero, unpaired = w.zero, w.unpaired
    skipped = zero if at(sites, i).must_pair else unpaired
    for j in range(block_of(i), last + 1, LANES):
        store(scratch, one + j, settled(times(load(scratch, one + j), skipped)))
        store(scratch, many + j, settled(times(load(scratch, many + j), skipped)))
    trailing = zero
    for k in range(i + MIN_HAIRPIN + 1, last + 1):
        branch, single = at(scratch, branches + k), at(scratch, one + k)
        trailing = zero if at(sites, k).must_pair else times(trailing, unpaired)
        rival = zero
        if sparse:
            # Under noise `multi` is a sum, for which only a single branch is sure to be no worse.
            rival = best(single, trailing) if noisy else best(best(single, at(scratch, many + k)), trailing)
        if beats(branch, rival):
            rest, j = at(sites, k + 1).row, block_of(k + MIN_HAIRPIN + 2)
            while j <= last:
                joined, known = times(load(multi, rest + j), branch), load(scratch, many + j)
                store(scratch, many + j, best(known, joined) if noisy else plus(known, joined))
                j += LANES
        if noisy:
            trailing = best(trailing, branch)
            put(scratch, one + k, best(single, trailing))
        else:
            trailing = plus(trailing, branch)
            put(scratch, one + k, plus(single, trailing))
    row = at(sites, i).row
    for j in range(block_of(i), last + 1, LANES):
        store(multi, row + j, settled(plus(load(scratch, one + j), load(scratch, many + j))))


@helper
def _extend_exterior(
    w: Any, sites: Array, exterior: Array, scratch: Array, stride: int, i: int, last: int, paired: Any
) -> None:
    """The row FOLLOWING holds the exterior sums relative to the latest, whose logarithm is `exterior[0]`."""
    following = scratch_row(stride, FOLLOWING)
    skipped = w.zero if at(sites, i).must_pair else times(w.free, at(scratch, following + i + 1))
    total = settled(plus(paired, skipped))
    if total == w.zero:
        put(exterior, i, -math.inf)
        return
    put(exterior, 0, at(exterior, 0) + log_of(total))
    put(exterior, i, at(exterior, 0))
    factor = over(w.one, total)
    for j in range(block_of(i), last + 2, LANES):
        store(scratch, following + j, settled(times(load(scratch, following + j), factor)))
    put(scratch, following + i, w.one)
