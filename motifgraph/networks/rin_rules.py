"""What a RIN must satisfy, as pruning. Each rule survives the union of graphs, so one largest part remains.

- Every nucleotide makes a base pair, and lies on a cycle.
- A local cWW pair has a nucleotide that makes, or is next to one that makes, a long-range or non-cWW pair.
- It is connected, with enough long-range pairs and, if asked, a pair that is not cWW.
"""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints, frozen
from motifgraph._kernels.jit import helper, kernel
from motifgraph.graph import labels
from motifgraph.matching.sparse import Adjacency, adjacency_of
from motifgraph.search import colours

#: Bits of an edge's role. The backbone has none.
PAIR, LONG_RANGE, NOT_CWW = 1, 2, 4
#: By colour.
ROLES = frozen(
    labels.IS_PAIR[colours.LABEL]
    * (PAIR + LONG_RANGE * (colours.REACH == colours.LONG_RANGE) + NOT_CWW * (colours.LABEL != labels.CWW)),
    np.int8,
)
_ROOT, _PARENT, _TREE_EDGE, _DEPTH, _QUEUE, _OWN_ROLES, _NEAR_ROLES, _ON_CYCLE = range(8)


class RinRules(NamedTuple):
    min_long_range: int
    noncanonical: bool


@kernel
def prune(size: int, edges: Ints, roles: Ints, constraints: RinRules) -> Ints:
    """Per (source, target, colour) edge: the lowest node of the valid network that keeps it, or -1."""
    alive, nodes = np.ones(len(edges), np.bool_), np.empty((8, size), np.int64)
    graph = adjacency_of(size, edges)
    while _drop_by_pairing(edges, roles, alive, nodes) or _drop_off_cycles(graph, edges, alive, nodes):
        pass
    long_range, seen = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for edge in range(len(edges)):
        if alive[edge]:
            root, role = nodes[_ROOT, edges[edge, 0]], roles[edges[edge, 2]]
            long_range[root] += (role & LONG_RANGE) > 0
            seen[root] |= role
    parts = np.full(len(edges), -1)
    for edge in range(len(edges)):
        root = nodes[_ROOT, edges[edge, 0]]
        has_family = (seen[root] & NOT_CWW) > 0 or not constraints.noncanonical
        if alive[edge] and long_range[root] >= constraints.min_long_range and has_family:
            parts[edge] = root
    return parts


@helper
def _drop_by_pairing(edges: Ints, roles: Ints, alive: Bools, nodes: Ints) -> bool:
    own, near, dropped = nodes[_OWN_ROLES], nodes[_NEAR_ROLES], False
    for node in range(len(own)):
        own[node] = near[node] = 0
    for edge in range(len(edges)):
        if alive[edge]:
            own[edges[edge, 0]] |= roles[edges[edge, 2]]
            own[edges[edge, 1]] |= roles[edges[edge, 2]]
    for edge in range(len(edges)):
        if alive[edge]:
            near[edges[edge, 0]] |= own[edges[edge, 1]]
            near[edges[edge, 1]] |= own[edges[edge, 0]]
    for edge in range(len(edges)):
        source, target = edges[edge, 0], edges[edge, 1]
        plain_helix = roles[edges[edge, 2]] == PAIR and near[source] | near[target] == PAIR
        if alive[edge] and (plain_helix or not (own[source] and own[target])):
            alive[edge], dropped = False, True
    return dropped


@helper
def _drop_off_cycles(graph: Adjacency, edges: Ints, alive: Bools, nodes: Ints) -> bool:
    """An edge outside a spanning forest closes a cycle with the tree path between its ends."""
    _span_forest(graph, alive, nodes)
    on_cycle, dropped = nodes[_ON_CYCLE], False
    for edge in range(len(edges)):
        low, high = int(edges[edge, 0]), int(edges[edge, 1])
        if alive[edge] and edge != nodes[_TREE_EDGE, low] and edge != nodes[_TREE_EDGE, high]:
            while low != high:
                if nodes[_DEPTH, low] < nodes[_DEPTH, high]:
                    low, high = high, low
                on_cycle[low], low = 1, nodes[_PARENT, low]
            on_cycle[low] = 1
    for edge in range(len(edges)):
        if alive[edge] and not (on_cycle[edges[edge, 0]] and on_cycle[edges[edge, 1]]):
            alive[edge], dropped = False, True
    return dropped


@helper
def _span_forest(graph: Adjacency, alive: Bools, nodes: Ints) -> None:
    roots, queue = nodes[_ROOT], nodes[_QUEUE]
    for node in range(len(roots)):
        roots[node], nodes[_TREE_EDGE, node], nodes[_DEPTH, node], nodes[_ON_CYCLE, node] = -1, -1, 0, 0
    for root in range(len(roots)):
        if roots[root] >= 0:
            continue
        roots[root], queue[0], head, tail = root, root, 0, 1
        while head < tail:
            node, head = queue[head], head + 1
            for arc in range(graph.starts[node], graph.starts[node + 1]):
                other = graph.neighbours[arc]
                if alive[graph.edges[arc]] and roots[other] < 0:
                    roots[other] = root
                    nodes[_PARENT, other], nodes[_TREE_EDGE, other] = node, graph.edges[arc]
                    nodes[_DEPTH, other], queue[tail] = nodes[_DEPTH, node] + 1, other
                    tail += 1
