"""The order of construction: a spanning tree of steps and relations. Edges left out become constraints."""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.assembly.fragments.domains import Domains, Level, linkers
from motifgraph.assembly.target import Target, name_of
from motifgraph.errors import InputError

#: Edges are taken by rising rank, each with a random part of up to 1.
_FIXED, _CANONICAL, _HELIX, _STEP, _STACK = -9.0, -6.0, -4.0, 0.0, 0.9
_LOCAL_PAIR, _DISTANT_PAIR, _STACKED_STEP, _PER_LINKER_NUCLEOTIDE = -0.5, 0.0, -0.5, 0.08


class Tree(NamedTuple):
    """Nucleotides keep the target's indices."""

    #: -1 at the root.
    parent: Ints
    #: The `Level` of the joint to the parent.
    level: Ints
    #: Depth first, small branches before large ones, so that loops close early.
    order: Ints
    #: Each nucleotide's place in `order`, and the place after its last descendant.
    rank: Ints
    stop: Ints


class TreeEdges(NamedTuple):
    #: (m, 2)
    ends: Ints
    level: Ints
    rank: Floats


def candidate_edges(domains: Domains) -> TreeEdges:
    target = domains.target
    looseness = np.zeros(len(target))
    for first, last in linkers(target):
        looseness[first:last] = _PER_LINKER_NUCLEOTIDE * min(last - first, 8)
    relations = {relation[:2]: relation for relation in target.relations}
    rows = []
    for (i, j), piece in domains.joints.items():
        is_step = j == i + 1 and target.graph.linked[i]
        if piece.level == Level.HELIX:
            rank = _HELIX if is_step else _CANONICAL
        elif is_step:
            rank = _STEP + looseness[i] + _STACKED_STEP * ((i, j) in relations)
        elif relations[i, j].is_pair:
            is_local = set(target.graph.memberships[i]) & set(target.graph.memberships[j])
            rank = _LOCAL_PAIR if is_local else _DISTANT_PAIR
        else:
            rank = _STACK
        rows.append((i, j, piece.level, rank))
    for part in target.fixed_parts:
        rows += [(i, j, Level.FIXED, _FIXED) for i, j in zip(part.members, part.members[1:])]
    table = np.array(rows, float).reshape(-1, 4)
    return TreeEdges(table[:, :2].astype(np.int64), table[:, 2].astype(np.int64), table[:, 3])


def random_tree(target: Target, edges: TreeEdges, random: np.random.Generator) -> Tree:
    """Rooted at its centre, so that no joint moves more than half of the molecule."""
    size = len(target)
    component, adjacent = list(range(size)), [dict[int, int]() for _ in range(size)]

    def find(node: int) -> int:
        while component[node] != node:
            component[node] = component[component[node]]
            node = component[node]
        return node

    rows = np.argsort(edges.rank + random.random(len(edges.rank)))
    for (i, j), level in zip(edges.ends[rows].tolist(), edges.level[rows].tolist()):
        if (a := find(i)) != (b := find(j)):
            component[a] = b
            adjacent[i][j] = adjacent[j][i] = level
    if loose := [node for node in range(size) if find(node) != find(0)]:
        names = [name_of(target.graph, node) for node in (0, loose[0])]
        raise InputError(f"no pair, stack or template joins the strands that start at {' and '.join(names)}")
    sizes = _walk(adjacent, 0, [0] * size)[2]
    root = min((node for node in range(size) if 2 * sizes[node] > size), key=sizes.__getitem__)
    parent, order, sizes = _walk(adjacent, root, _walk(adjacent, root, sizes)[2])
    levels = [adjacent[node].get(parent[node], Level.FIXED) for node in range(size)]
    rank = np.argsort(order)
    return Tree(np.array(parent), np.array(levels), np.array(order), rank, rank + np.array(sizes))


def _walk(
    adjacent: list[dict[int, int]], root: int, keys: list[int]
) -> tuple[list[int], list[int], list[int]]:
    """Parents, the depth-first order with children by rising key, and the sizes of the subtrees."""
    parent, order, sizes, stack = [-1] * len(adjacent), [], [1] * len(adjacent), [root]
    while stack:
        order.append(node := stack.pop())
        for child in sorted(adjacent[node].keys() - {parent[node]}, key=keys.__getitem__, reverse=True):
            parent[child] = node
            stack.append(child)
    for node in order[:0:-1]:
        sizes[parent[node]] += sizes[node]
    return parent, order, sizes
