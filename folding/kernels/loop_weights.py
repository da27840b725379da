"""The weight of each kind of loop, for every algebra and every kernel.

`w` is the record from `loop_weights`, and `sites` holds the sequence from position 1.
"""

from typing import Any

from motifgraph._kernels.algebra import times
from motifgraph._kernels.arrays import Array
from motifgraph._kernels.jit import helper, inline
from motifgraph._kernels.lanes import at
from motifgraph.folding.model import (
    BULGE,
    HAIRPIN,
    LONGEST_ASYMMETRY,
    MAX_INTERIOR,
    MULTI,
    NARROW,
    TWO_BY_THREE,
    WIDE,
)


@inline
def facing_in(w: Any, sites: Array, i: int, j: int, loop: int) -> Any:
    """What the pair (i, j) adds to a loop that it closes."""
    pair = w.pair[at(sites, i).code, at(sites, j).code]
    return w.ends[pair, at(sites, i + 1).code, at(sites, j - 1).code, loop]


@inline
def stem(w: Any, sites: Array, i: int, j: int, loop: int) -> Any:
    """What the pair (i, j) adds as a branch of a MULTI or EXTERIOR loop."""
    pair = w.pair[at(sites, i).code, at(sites, j).code]
    return w.ends[pair, at(sites, i - 1).code, at(sites, j + 1).code, loop]


@inline
def multiloop_closing(w: Any, sites: Array, i: int, j: int) -> Any:
    return times(w.closing, stem(w, sites, j, i, MULTI))


@helper
def _special_hairpin(w: Any, sites: Array, i: int, j: int) -> int:
    code = 0
    for position in range(i, j + 1):
        code = 8 * code + at(sites, position).code
    row = 0
    while at(w.special_codes, row):
        if at(w.special_codes, row) == code:
            return row
        row += 1
    return -1


@inline
def hairpin(w: Any, sites: Array, i: int, j: int) -> Any:
    size = j - i - 1
    if size <= 6:
        row = _special_hairpin(w, sites, i, j)
        if row >= 0:
            return at(w.special, row)
    # The smallest loop is too tight for a mismatch, and its closing pair counts as at a bulge.
    return times(at(w.hairpin, size), facing_in(w, sites, i, j, BULGE if size == 3 else HAIRPIN))


@inline
def interior(w: Any, sites: Array, i: int, j: int, left: int, right: int) -> Any:
    """The stack, bulge or interior loop that (i, j) closes, with so many unpaired bases on each side.

    One with more than `MAX_INTERIOR` lacks its `extrapolation`.
    """
    p, q = i + left + 1, j - right - 1
    outer = w.pair[at(sites, i).code, at(sites, j).code]
    inner = w.pair[at(sites, q).code, at(sites, p).code]
    size, shorter = left + right, left if left < right else right
    if size == 0:
        return w.stack[outer, inner]
    if size == 1:
        return w.single_bulge[outer, inner]
    after_i, before_j = at(sites, i + 1).code, at(sites, j - 1).code
    before_p, after_q = at(sites, p - 1).code, at(sites, q + 1).code
    if left == 1 and right == 1:
        return w.one_by_one[outer, inner, after_i, before_j]
    if left == 1 and right == 2:
        return w.one_by_two[outer, inner, after_i, after_q, before_j]
    if left == 2 and right == 1:
        return w.one_by_two[inner, outer, after_q, after_i, before_p]
    if left == 2 and right == 2:
        return w.two_by_two[outer, inner, after_i, before_p, after_q, before_j]
    loop = BULGE if shorter == 0 else NARROW if shorter == 1 else TWO_BY_THREE if size == 5 else WIDE
    ends = times(w.ends[outer, after_i, before_j, loop], w.ends[inner, after_q, before_p, loop])
    listed, skew = size if size < MAX_INTERIOR else MAX_INTERIOR, size - 2 * shorter
    if shorter == 0:
        return times(ends, at(w.bulge, listed))
    asymmetry = at(w.asymmetry, skew if skew < LONGEST_ASYMMETRY else LONGEST_ASYMMETRY - 1)
    return times(ends, times(at(w.internal, listed), asymmetry))


@inline
def probed_stack(w: Any, sites: Array, probing: Array, i: int, j: int) -> Any:
    """The stack of (i, j) on (i + 1, j - 1), with the SHAPE term of its four bases if there is any."""
    weight = interior(w, sites, i, j, 0, 0)
    if probing.size:
        weight = times(weight, times(at(probing, i), at(probing, i + 1)))
        weight = times(weight, times(at(probing, j - 1), at(probing, j)))
    return weight
