"""From filled tables back to structures. One list of alternatives serves optima, samples and suboptima."""

from typing import Any

from motifgraph._kernels.algebra import beats, from_log, log_of, over, plus, settled, times
from motifgraph._kernels.arrays import Array
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.lanes import at, put
from motifgraph.folding.kernels.layout import Tables
from motifgraph.folding.kernels.loop_weights import hairpin, interior, multiloop_closing, probed_stack, stem
from motifgraph.folding.model import EXTERIOR, MAX_INTERIOR, MIN_HAIRPIN, MULTI

#: A part of a structure is a kind and an interval. STACKED is a pair that stacks on the one around it.
NOTHING, PAIR, STACKED, BRANCHES, SUFFIX = range(5)
#: An alternative is a row of two parts.
ROW = 6
#: The first entries of `weights`; the weights of the alternatives follow.
COUNTED, GOAL, WORST, WHOLE, LISTED = range(5)
_DOT, _OPEN, _CLOSE = b".()"


@helper
def _offer(
    found: Array, weights: Array, weight: Any, kind: int, i: int, j: int, rest: int, p: int, q: int
) -> bool:
    """List an alternative, over the last if there is no room. True once those listed reach the goal."""
    if not beats(settled(weight), at(weights, WORST)):
        return False
    count, room = at(found, 0), weights.size - LISTED
    slot = count if count < room else room - 1
    put(found, 0, count + 1)
    put(weights, LISTED + slot, weight)
    start = 1 + ROW * slot
    put(found, start, kind)
    put(found, start + 1, i)
    put(found, start + 2, j)
    put(found, start + 3, rest)
    put(found, start + 4, p)
    put(found, start + 5, q)
    put(weights, COUNTED, plus(at(weights, COUNTED), weight))
    return not beats(at(weights, GOAL), at(weights, COUNTED))


@inline
def _own(w: Any, bonus: Array, cell: int) -> Any:
    return at(bonus, cell) if bonus.size else w.one


@helper
def _first_branches(
    t: Tables, found: Array, weights: Array, i: int, j: int, before: Any, may_end: bool
) -> bool:
    """Alternatives for i..j in a multiloop that start with a branch at i."""
    w, sites = at(t.weights, 0), t.sites
    row = at(sites, i).row
    for index in range(at(sites, i).first, at(sites, i).stop):
        k = at(t.partners, index)
        if k > j:
            break
        branch = times(times(before, at(t.closed, row + k)), stem(w, sites, i, k, MULTI))
        branch = times(branch, _own(w, t.noise, row + k))
        if may_end and j - k <= at(sites, k).room_after:
            rest = from_log(log_of(w.unpaired) * (j - k), w.one)
            if _offer(found, weights, times(branch, rest), PAIR, i, k, NOTHING, 0, 0):
                return True
        weight = times(branch, at(t.multi, at(sites, k + 1).row + j))
        if _offer(found, weights, weight, PAIR, i, k, BRANCHES, k + 1, j):
            return True
    return False


@helper
def _loops(t: Tables, found: Array, weights: Array, i: int, j: int) -> None:
    """Alternatives for the loop that (i, j) closes."""
    w, sites, closed = at(t.weights, 0), t.sites, t.closed
    cell = at(sites, i).row + j
    if t.stacked_only:
        weight, kind = over(at(closed, cell), _own(w, t.bonus, cell)), STACKED
    else:
        weight = times(at(closed, at(sites, i + 1).row + j - 1), probed_stack(w, sites, t.probing, i, j))
        kind = PAIR
    if _offer(found, weights, weight, kind, i + 1, j - 1, NOTHING, 0, 0):
        return
    left_room, right_room = at(sites, i).room_after, at(sites, j).room_before
    if j - i - 1 <= left_room and _offer(
        found, weights, hairpin(w, sites, i, j), NOTHING, 0, 0, NOTHING, 0, 0
    ):
        return
    size = 1
    while size <= MAX_INTERIOR and j - i - size - 2 > MIN_HAIRPIN:
        for left in range(size + 1):
            p, q = i + left + 1, j - (size - left) - 1
            inner = at(closed, at(sites, p).row + q)
            if inner != w.zero and left <= left_room and size - left <= right_room:
                weight = times(inner, interior(w, sites, i, j, left, size - left))
                if _offer(found, weights, weight, PAIR, p, q, NOTHING, 0, 0):
                    return
        size += 1
    before, p = multiloop_closing(w, sites, i, j), i + 1
    while p - i - 1 <= left_room and p < j:
        if not beats(settled(times(before, at(t.multi, at(sites, p).row + j - 1))), at(weights, WORST)):
            return
        if _first_branches(t, found, weights, p, j - 1, before, p < 0):
            return
        before, p = times(before, w.unpaired), p + 1


@helper
def _expand(
    t: Tables, found: Array, weights: Array, kind: int, i: int, j: int, goal: Any, worst: Any
) -> None:
    """List the alternatives for a part that beat `worst`, until they reach `goal`; both are shares of it."""
    w, sites = at(t.weights, 0), t.sites
    cell = at(sites, i).row + j
    if kind == SUFFIX:
        whole = w.one
    elif kind == BRANCHES:
        whole = at(t.multi, cell)
    else:
        outer = cell if kind == PAIR else at(sites, i - 1).row + j + 1
        whole = over(at(t.closed, outer), _own(w, t.bonus, outer))
        if kind == STACKED:
            whole = over(
                whole, times(probed_stack(w, sites, t.probing, i - 1, j + 1), _own(w, t.bonus, cell))
            )
    put(found, 0, 0)
    put(weights, COUNTED, w.zero)
    put(weights, WHOLE, whole)
    put(weights, GOAL, times(whole, goal))
    put(weights, WORST, settled(times(whole, worst)))
    free = not at(sites, i).must_pair
    if kind == SUFFIX:
        weight = times(w.free, from_log(at(t.exterior, i + 1) - at(t.exterior, i), w.one))
        if free and _offer(found, weights, weight, NOTHING, 0, 0, SUFFIX if i < j else NOTHING, i + 1, j):
            return
        for index in range(at(sites, i).first, at(sites, i).stop):
            k = at(t.partners, index)
            weight = times(at(t.closed, at(sites, i).row + k), stem(w, sites, i, k, EXTERIOR))
            weight = times(weight, from_log(at(t.exterior, k + 1) - at(t.exterior, i), w.one))
            if _offer(found, weights, weight, PAIR, i, k, SUFFIX if k < j else NOTHING, k + 1, j):
                return
    elif kind == BRANCHES:
        weight = times(w.unpaired, at(t.multi, at(sites, i + 1).row + j))
        if not (free and _offer(found, weights, weight, NOTHING, 0, 0, BRANCHES, i + 1, j)):
            _first_branches(t, found, weights, i, j, w.one, i > 0)
    elif kind == PAIR and t.stacked_only:
        _offer(found, weights, whole, STACKED, i + 1, j - 1, NOTHING, 0, 0)
    else:
        _loops(t, found, weights, i, j)


@kernel
def list_alternatives(t: Tables, found: Array, weights: Array, kind: int, i: int, j: int, band: int) -> None:
    """For energies: every alternative within `band` of the part's best. `found[0]` says how many."""
    one = at(t.weights, 0).one
    _expand(t, found, weights, kind, i, j, from_log(1.0, one), from_log(-1.0 - band, one))


@kernel
def trace(
    t: Tables, variates: Array, found: Array, weights: Array, pending: Array, out: Array, symbols: Array
) -> None:
    """Write structures one after another, as each base's partner from 0 (or -1) and as brackets.

    Each choice takes the first alternative at which the running total reaches a share of the whole. The
    shares come from `variates`: uniform ones give Boltzmann samples, and without any the choice is the best.
    """
    w, draws = at(t.weights, 0), 0
    for position in range(out.size):
        put(out, position, -1)
        put(symbols, position, _DOT)
    for start in range(0, out.size, t.length):
        put(pending, 0, SUFFIX)
        put(pending, 1, 1)
        put(pending, 2, t.length)
        top = 3
        while top:
            top -= 3
            kind, i, j = at(pending, top), at(pending, top + 1), at(pending, top + 2)
            if kind <= STACKED:
                put(out, start + i - 1, j - 1)
                put(out, start + j - 1, i - 1)
                put(symbols, start + i - 1, _OPEN)
                put(symbols, start + j - 1, _CLOSE)
            _expand(t, found, weights, kind, i, j, at(variates, draws) if variates.size else w.one, w.zero)
            draws += 1
            for part in range(1, 1 + ROW, 3):
                if at(found, 0) and at(found, part) != NOTHING:
                    for field in range(3):
                        put(pending, top + field, at(found, part + field))
                    top += 3
