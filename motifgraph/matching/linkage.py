"""Average linkage on a sparse graph, where a missing edge is infinitely long. Every cluster is a clique."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import kernel
from motifgraph.matching.sparse import Adjacency, adjacency_of, checked_edges

_TOTAL, _CLOSEST, _FARTHEST = range(3)


class Merge(NamedTuple):
    """Two clusters, named by their lowest vertices, and the mean, least and greatest distance across."""

    first: int
    second: int
    height: float
    closest: float
    farthest: float


def average_linkage(size: int, edges: ArrayLike, distances: ArrayLike) -> list[Merge]:
    """Every merge of finite height, each after those that it builds on."""
    pairs, values = checked_edges(size, edges, distances)
    clusters, heights = _follow_chains(adjacency_of(size, pairs), np.repeat(values[:, None], 3, axis=1))
    return [Merge(*names, *spans) for names, spans in zip(clusters.tolist(), heights.tolist())]


@kernel
def _follow_chains(graph: Adjacency, links: Floats) -> tuple[Ints, Floats]:
    """Follow nearest neighbours until two are each other's. An edge that is gone has an infinite total."""
    size = len(graph.starts) - 1
    members, chain, shared = np.ones(size, np.int64), np.empty(size, np.int64), np.full(size, -1)
    clusters, heights = np.empty((size, 2), np.int64), np.empty((size, 3))
    merges = length = start = 0
    while start < size:
        if not length:
            chain[0], length = start, 1
        current, previous = chain[length - 1], chain[length - 2] if length > 1 else -1
        nearest, link, height = -1, -1, np.inf
        for slot in range(graph.starts[current], graph.starts[current + 1]):
            other, edge = graph.neighbours[slot], graph.edges[slot]
            mean = links[edge, _TOTAL] / (members[current] * members[other])
            if mean < height or (mean == height < np.inf and other == previous):
                nearest, link, height = other, edge, mean
        if nearest < 0:
            length -= 1
            start += current == start
        elif nearest != previous:
            chain[length] = nearest
            length += 1
        else:
            kept, gone = min(current, nearest), max(current, nearest)
            clusters[merges, 0], clusters[merges, 1] = kept, gone
            heights[merges, 0], heights[merges, 1], heights[merges, 2] = (
                height,
                links[link, _CLOSEST],
                links[link, _FARTHEST],
            )
            for slot in range(graph.starts[gone], graph.starts[gone + 1]):
                shared[graph.neighbours[slot]] = graph.edges[slot]
            for slot in range(graph.starts[kept], graph.starts[kept + 1]):
                edge, twin = graph.edges[slot], shared[graph.neighbours[slot]]
                if twin < 0:
                    links[edge, _TOTAL] = np.inf
                else:
                    links[edge, _TOTAL] += links[twin, _TOTAL]
                    links[edge, _CLOSEST] = min(links[edge, _CLOSEST], links[twin, _CLOSEST])
                    links[edge, _FARTHEST] = max(links[edge, _FARTHEST], links[twin, _FARTHEST])
            for slot in range(graph.starts[gone], graph.starts[gone + 1]):
                shared[graph.neighbours[slot]], links[graph.edges[slot], _TOTAL] = -1, np.inf
            members[kept] += members[gone]
            merges, length = merges + 1, length - 2
    return clusters[:merges], heights[:merges]
