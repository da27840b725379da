"""Branch and bound for the best clique whose highest vertex is given: the largest, then the lightest.

Candidates are bitsets, and a greedy colouring bounds how many of them can join (Tomita and Seki 2003). The
stack is explicit, so a search can stop after some work and be resumed.
"""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph._kernels.bitsets import ONE, bit, count_common, insert, lowest, remove
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph.matching.sparse import Adjacency

#: Fields of `Search.state`. FLOOR is the smallest size of interest, CEILING a size that cannot be exceeded,
#: TIES the work that may still go into cliques that are merely lighter, and WEIGHED how many vertices of
#: the clique count in WEIGHT and in `cost`. While PROBING, the only question is whether FLOOR can be reached.
DEPTH, SIZE, WEIGHED, WEIGHT, BEST_SIZE, BEST_WEIGHT, FLOOR, CEILING, TIES, WORK, PROBING = range(11)
_NONE_LEFT, _TOO_FEW = -1, -2
_HEAVIEST = 1 << 62
# Larger cliques lie in nearly complete graphs, which only `_reduce` gets through quickly.
_LARGEST_PROBED = 32


class CliqueSearch(NamedTuple):
    """One connected component, with vertices numbered from 0, and the state of a search in it."""

    #: The whole graph's adjacency, with neighbours renumbered, and each vertex's row in it.
    graph: Adjacency
    rows: Ints
    #: Per edge, as integers so that sums can be undone exactly.
    weights: Ints
    #: Bitsets: each vertex's neighbours, and the vertices that have not been removed.
    adjacent: Ints
    alive: Ints
    state: Ints
    clique: Ints
    best: Ints
    #: Per vertex: the weight that it would add to the clique.
    cost: Ints
    #: Per depth: the candidates as a bitset, and the size of the clique that they extend.
    candidates: Ints
    sizes: Ints
    #: Per depth, while probing: the candidates of which a large enough clique must hold one.
    surplus: Ints
    #: Two scratch bitsets.
    spare: Ints


def new_search(graph: Adjacency, rows: Ints, weights: Ints, largest: int) -> CliqueSearch:
    size, words = len(rows), (len(rows) + 63) // 64
    adjacent = np.zeros((size, words), np.uint64)
    _fill_bitsets(graph, rows, adjacent)
    clique, best, sizes = np.zeros((3, largest + 2), np.int64)
    (candidates, surplus), spare = (
        np.zeros((2, largest + 2, words), np.uint64),
        np.zeros((2, words), np.uint64),
    )
    alive, state, cost = ~np.zeros(words, np.uint64), np.zeros(11, np.int64), np.zeros(size, np.int64)
    return CliqueSearch(
        graph, rows, weights, adjacent, alive, state, clique, best, cost, candidates, sizes, surplus, spare
    )


@kernel
def _fill_bitsets(graph: Adjacency, rows: Ints, adjacent: Ints) -> None:
    for vertex in range(len(rows)):
        for slot in range(graph.starts[rows[vertex]], graph.starts[rows[vertex] + 1]):
            insert(adjacent[vertex], graph.neighbours[slot])


@kernel
def advance(search: CliqueSearch, top: int, floor: int, ties: int, work: int) -> bool:
    """Search below vertex `top` for about `work` steps; True once done. A `floor` of 0 resumes."""
    words = (top >> 6) + 1
    state = search.state
    if floor:
        state[FLOOR], state[TIES] = floor, ties
        _begin(search, top, words)
        state[PROBING] = not state[BEST_SIZE] and 2 < floor <= _LARGEST_PROBED
        if state[PROBING]:
            state[CEILING] = 1 + _colour(search, search.candidates[0, :words], len(search.cost))[0]
            _find_surplus(search, 0, words)
    state[WORK] = 0
    while state[PROBING] and state[DEPTH] >= 0 and state[WORK] < work:
        if _probe(search, words):
            state[PROBING] = False
            _begin(search, top, words)
    while state[DEPTH] >= 0 and state[WORK] < work:
        _step(search, words)
    return bool(state[DEPTH] < 0)


@helper
def _begin(search: CliqueSearch, top: int, words: int) -> None:
    state, candidates, greedy = search.state, search.candidates[0], search.spare[0]
    _shrink_to(search, 0)
    _join(search, top)
    state[DEPTH], state[BEST_SIZE], state[BEST_WEIGHT], state[CEILING] = 0, 0, _HEAVIEST, 0
    search.sizes[0] = 1
    for word in range(words):
        candidates[word] = greedy[word] = search.adjacent[top, word] & search.alive[word]
    candidates[words - 1] &= bit(top) - ONE
    greedy[words - 1] = candidates[words - 1]
    # Low numbers lie in the densest part, so taking them in order gives a good clique to beat.
    for word in range(words):
        while greedy[word]:
            vertex = 64 * word + lowest(greedy[word])
            _join(search, vertex)
            for index in range(word, words):
                greedy[index] &= search.adjacent[vertex, index]
    if state[SIZE] >= state[FLOOR]:
        _offer(search)


@inline
def _join(search: CliqueSearch, vertex: int) -> None:
    search.clique[search.state[SIZE]] = vertex
    search.state[SIZE] += 1


@helper
def _change_costs(search: CliqueSearch, vertex: int, sign: int) -> None:
    graph, row = search.graph, search.rows[vertex]
    for slot in range(graph.starts[row], graph.starts[row + 1]):
        search.cost[graph.neighbours[slot]] += sign * search.weights[slot]
    search.state[WEIGHT] += sign * search.cost[vertex]
    search.state[WEIGHED] += sign


@inline
def _weigh(search: CliqueSearch) -> None:
    """Bring weight and costs up to date. Most branches end on size alone and never need them."""
    while search.state[WEIGHED] < search.state[SIZE]:
        _change_costs(search, search.clique[search.state[WEIGHED]], 1)


@inline
def _shrink_to(search: CliqueSearch, size: int) -> None:
    search.state[SIZE] = size
    while search.state[WEIGHED] > size:
        _change_costs(search, search.clique[search.state[WEIGHED] - 1], -1)


@helper
def _offer(search: CliqueSearch) -> None:
    state = search.state
    _weigh(search)
    if state[SIZE] > state[BEST_SIZE] or state[WEIGHT] < state[BEST_WEIGHT]:
        state[BEST_SIZE], state[BEST_WEIGHT] = state[SIZE], state[WEIGHT]
        for place in range(state[SIZE]):
            search.best[place] = search.clique[place]


@helper
def _colour(search: CliqueSearch, candidates: Ints, most: int) -> tuple[int, int]:
    """The number of colours, and the least weight added by a clique that takes one vertex of each.

    The vertices that `most` colours do not cover are left in the first spare bitset.
    """
    words, adjacent, cost = np.uint64(len(candidates)), search.adjacent, search.cost
    left, free = search.spare[0], search.spare[1]
    for word in range(words):
        left[word] = candidates[word]
    colours = weight = visited = 0
    for start in range(words):
        while left[start] and colours < most:
            for word in range(start, words):
                free[word] = left[word]
            cheapest = _HEAVIEST
            for word in range(start, words):
                members = free[word]
                while members:
                    vertex, rest = (
                        np.uint64(64) * word + np.uint64(lowest(members)),
                        members & (members - ONE),
                    )
                    left[word] ^= members ^ rest
                    members = rest & ~adjacent[vertex, word]
                    cheapest, visited = min(cheapest, cost[vertex]), visited + 1
                    for index in range(word + ONE, words):
                        free[index] &= ~adjacent[vertex, index]
            colours, weight = colours + 1, weight + cheapest
    search.state[WORK] += visited
    return colours, weight


@inline
def _find_surplus(search: CliqueSearch, depth: int, words: int) -> None:
    _colour(search, search.candidates[depth, :words], search.state[FLOOR] - depth - 2)
    for word in range(words):
        search.surplus[depth, word] = search.spare[0, word]


@helper
def _probe(search: CliqueSearch, words: int) -> bool:
    """Close the deepest node, or try one more of its surplus. True if that completes a clique of FLOOR.

    Most tops have no such clique, and one partial colouring a node shows that far sooner than `_step` does.
    """
    state, depth, word = search.state, search.state[DEPTH], words - 1
    surplus, candidates = search.surplus[depth], search.candidates[depth]
    while word >= 0 and not surplus[word]:
        word -= 1
    if word < 0:
        state[DEPTH] -= 1
        return False
    if depth + 2 == state[FLOOR]:
        return True
    vertex = 64 * word + lowest(surplus[word])
    remove(surplus, vertex)
    remove(candidates, vertex)
    for word in range(words):
        search.candidates[depth + 1, word] = candidates[word] & search.adjacent[vertex, word]
    _find_surplus(search, depth + 1, words)
    state[DEPTH], state[WORK] = depth + 1, state[WORK] + 1
    return False


@helper
def _reduce(search: CliqueSearch, candidates: Ints, needed: int) -> int:
    """Drop candidates with too few neighbours to be among `needed`, and join those adjacent to all the rest.

    Returns the remaining candidate of the lowest degree, if there is one.
    """
    count, dropped = count_common(candidates, candidates), True
    universal = search.spare[0]
    while dropped:
        branch, fewest, dropped = _NONE_LEFT, count, False
        for word in range(len(candidates)):
            members, universal[word] = candidates[word], 0
            while members:
                vertex = 64 * word + lowest(members)
                members &= members - ONE
                degree = count_common(candidates, search.adjacent[vertex])
                if degree + 1 < needed:
                    remove(candidates, vertex)
                    count, dropped = count - 1, True
                elif degree + 1 == count:
                    insert(universal, vertex)
                elif degree <= fewest:
                    branch, fewest = vertex, degree
        search.state[WORK] += count
    if count < needed:
        return _TOO_FEW
    for word in range(len(candidates)):
        while universal[word]:
            vertex = 64 * word + lowest(universal[word])
            remove(universal, vertex)
            remove(candidates, vertex)
            _join(search, vertex)
    return branch


@helper
def _step(search: CliqueSearch, words: int) -> None:
    """Close the deepest node, or branch: first with one candidate, and on return without it."""
    state, depth = search.state, search.state[DEPTH]
    candidates = search.candidates[depth, :words]
    _shrink_to(search, search.sizes[depth])
    work_before = state[WORK]
    reach = state[SIZE] + _colour(search, candidates, len(search.cost))[0]
    if not state[CEILING]:
        state[CEILING] = reach
    wanted = max(state[FLOOR], state[BEST_SIZE] + (state[TIES] <= 0))
    promising = reach >= wanted
    if promising and reach == state[BEST_SIZE]:
        _weigh(search)
        promising = _colour(search, candidates, len(search.cost))[1] + state[WEIGHT] < state[BEST_WEIGHT]
    branch = _reduce(search, candidates, wanted - state[SIZE]) if promising else _TOO_FEW
    state[WORK] += 1
    if state[BEST_SIZE]:
        state[TIES] -= state[WORK] - work_before
    if branch == _NONE_LEFT:
        _offer(search)
    if branch < 0:
        state[DEPTH] -= 1
        return
    remove(candidates, branch)
    for word in range(words):
        search.candidates[depth + 1, word] = candidates[word] & search.adjacent[branch, word]
    search.sizes[depth], search.sizes[depth + 1] = state[SIZE], state[SIZE] + 1
    _join(search, branch)
    state[DEPTH] += 1
