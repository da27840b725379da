"""The kernel that enumerates maximal common subgraphs. It can pause and resume.

The state is VF2's, a partial match that grows along arcs of equal colour, but no pattern is fixed. An edge
that fails to extend the match is dropped for good, since no larger match can take it either. Growth is
greedy: a couple of nodes is left out on a second pass only if it has stood in the way of another.
"""

from typing import NamedTuple

from motifgraph._kernels.arrays import Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph.matching.labelled import LabelledGraph

#: Columns of a level: its couple's place in the queue, the lengths of the queue and of the list of excluded
#: couples before it, and whether it has blocked another couple.
PLACE, QUEUED, EXCLUDED_BEFORE, BLOCKS = range(4)
#: Fields of the state.
SEED, PARTNER, DEPTH, HEAD, TAIL, EXCLUDED, SEED_WORK, CUT_SHORT, FOUND, WORK = range(10)


class Growth(NamedTuple):
    #: Seeds are the couples (seeds[k], partners[n]) for n from spans[k, 0] to spans[k, 1].
    seeds: Ints
    partners: Ints
    spans: Ints
    #: Bit sets per node. A couple whose sets meet is a seed, and is listed under the lowest shared bit.
    first_kinds: Ints
    second_kinds: Ints
    seed_bits: Ints
    #: The two graphs are one, so (v, w) and (w, v) are the same seed.
    mirrored: bool
    min_size: int
    seed_budget: int
    state: Ints
    levels: Ints
    queue: Ints
    excluded: Ints
    #: Per node of either graph: the level that matches it, or -1.
    first_level: Ints
    second_level: Ints
    #: Results: couples end to end, and where each match starts.
    couples: Ints
    starts: Ints


@kernel
def advance(growth: Growth, first: LabelledGraph, second: LabelledGraph, steps: int) -> bool:
    """Go on for about this many steps, or until the results need collecting. True once all is searched."""
    return _advance(growth, first, second, steps)


@helper
def _advance(growth: Growth, first: LabelledGraph, second: LabelledGraph, steps: int) -> bool:
    state, queue, levels = growth.state, growth.queue, growth.levels
    state[FOUND] = state[WORK] = 0
    while state[WORK] < steps:
        work = 1
        if state[DEPTH] == 0:
            if state[SEED] == len(growth.seeds):
                return True
            _next_seed(growth)
        while state[HEAD] < state[TAIL]:
            place = state[HEAD]
            own, other = queue[place, 0], queue[place, 1]
            own_level, other_level = growth.first_level[own], growth.second_level[other]
            state[HEAD] += 1
            work += 1
            if own_level == other_level >= 0 or _is_excluded(growth, own, other):
                continue
            if _is_earlier_seed(growth, own, other):
                _exclude(growth, place)
            elif own_level >= 0 or other_level >= 0:
                levels[max(own_level, 0), BLOCKS] = levels[max(other_level, 0), BLOCKS] = 1
            else:
                work += _include(growth, first, second, place)
        if state[DEPTH] >= growth.min_size and _is_maximal(growth):
            if not _record(growth):
                return False
            work += state[DEPTH]
        state[WORK] += work
        state[SEED_WORK] += work
        _backtrack(growth)
    return False


@inline
def _next_seed(growth: Growth) -> None:
    state, seed = growth.state, growth.state[SEED]
    place = growth.spans[seed, 0] + state[PARTNER]
    state[HEAD] = state[TAIL] = state[EXCLUDED] = state[SEED_WORK] = 0
    if place >= growth.spans[seed, 1]:
        state[SEED], state[PARTNER] = seed + 1, 0
        return
    state[PARTNER] += 1
    own, other = growth.seeds[seed], growth.partners[place]
    if not growth.first_kinds[own] & growth.second_kinds[other] & (growth.seed_bits[seed] - 1):
        growth.queue[0, 0], growth.queue[0, 1], state[TAIL] = own, other, 1


@inline
def _is_earlier_seed(growth: Growth, own: int, other: int) -> bool:
    """A match is reported from the lowest of its seeds alone."""
    if not growth.first_kinds[own] & growth.second_kinds[other]:
        return False
    if growth.mirrored and own >= other:
        if own == other:
            return False
        own, other = other, own
    return bool(own < growth.queue[0, 0] or (own == growth.queue[0, 0] and other < growth.queue[0, 1]))


@inline
def _is_excluded(growth: Growth, own: int, other: int) -> bool:
    for index in range(growth.state[EXCLUDED]):
        place = growth.excluded[index]
        if growth.queue[place, 0] == own and growth.queue[place, 1] == other:
            return True
    return False


@inline
def _exclude(growth: Growth, place: int) -> None:
    growth.excluded[growth.state[EXCLUDED]] = place
    growth.state[EXCLUDED] += 1


@inline
def _include(growth: Growth, first: LabelledGraph, second: LabelledGraph, place: int) -> int:
    state, queue, levels = growth.state, growth.queue, growth.levels
    own, other, depth, tail = queue[place, 0], queue[place, 1], state[DEPTH], state[TAIL]
    levels[depth, PLACE], levels[depth, QUEUED] = place, tail
    levels[depth, EXCLUDED_BEFORE], levels[depth, BLOCKS] = state[EXCLUDED], 0
    growth.first_level[own] = growth.second_level[other] = depth
    for arc in range(first.starts[own], first.starts[own + 1]):
        for twin in range(second.starts[other], second.starts[other + 1]):
            if first.colours[arc] == second.colours[twin]:
                queue[tail, 0], queue[tail, 1] = first.heads[arc], second.heads[twin]
                tail += 1
    state[DEPTH], state[TAIL] = depth + 1, tail
    return int(first.starts[own + 1] - first.starts[own])


@inline
def _is_maximal(growth: Growth) -> bool:
    """Every couple that was left out has since lost one of its nodes to another."""
    for index in range(growth.state[EXCLUDED]):
        place = growth.excluded[index]
        if growth.first_level[growth.queue[place, 0]] < 0 and growth.second_level[growth.queue[place, 1]] < 0:
            return False
    return True


@inline
def _record(growth: Growth) -> bool:
    """False if there is no room."""
    state = growth.state
    start = growth.starts[state[FOUND]]
    if start + state[DEPTH] > len(growth.couples):
        return False
    for depth in range(state[DEPTH]):
        place = growth.levels[depth, PLACE]
        growth.couples[start + depth, 0] = growth.queue[place, 0]
        growth.couples[start + depth, 1] = growth.queue[place, 1]
    state[FOUND] += 1
    growth.starts[state[FOUND]] = start + state[DEPTH]
    return True


@inline
def _backtrack(growth: Growth) -> None:
    """Undo levels down to the last couple that blocked another, and go on without that one."""
    state, levels, gave_up = growth.state, growth.levels, False
    for depth in range(state[DEPTH] - 1, -1, -1):
        place, state[DEPTH] = levels[depth, PLACE], depth
        growth.first_level[growth.queue[place, 0]] = growth.second_level[growth.queue[place, 1]] = -1
        if depth and levels[depth, BLOCKS]:
            gave_up = state[SEED_WORK] > growth.seed_budget
            if not gave_up:
                state[HEAD], state[TAIL] = place + 1, levels[depth, QUEUED]
                state[EXCLUDED] = levels[depth, EXCLUDED_BEFORE]
                _exclude(growth, place)
                return
    state[CUT_SHORT] += gave_up
