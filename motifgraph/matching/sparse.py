"""Undirected weighted graphs as adjacency lists."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import kernel
from motifgraph.errors import InputError


class Adjacency(NamedTuple):
    """The neighbours of v are neighbours[starts[v]:starts[v + 1]], reached by those `edges`."""

    starts: Ints
    neighbours: Ints
    edges: Ints


def checked_edges(size: int, edges: ArrayLike, weights: ArrayLike | None) -> tuple[Ints, Floats]:
    """(m, 2) edges without loops or repeats, and their weights. A repeated edge keeps its first weight."""
    given = np.asarray(edges)
    if given.size and (given.shape[1:] != (2,) or given.dtype.kind not in "iu"):
        raise InputError("edges must be pairs of vertex numbers")
    if size < 0 or (given.size and not 0 <= given.min() <= given.max() < size):
        raise InputError(f"edges must join vertices from 0 to {size - 1}")
    values = np.zeros(len(given)) if weights is None else np.asarray(weights, float)
    if values.shape != (len(given),) or not (np.isfinite(values) & (values >= 0)).all():
        raise InputError("each edge needs one weight, finite and not negative")
    first, second = given.reshape(-1, 2).astype(np.int32).T
    pairs = np.column_stack([np.minimum(first, second), np.maximum(first, second)])
    keys = pairs[:, 0] * np.int64(size) + pairs[:, 1]
    if (keys[1:] > keys[:-1]).all() and (first != second).all():
        return pairs, values
    rows = np.unique(keys, return_index=True)[1]
    rows = rows[first[rows] != second[rows]]
    return pairs[rows], values[rows]


@kernel
def adjacency_of(size: int, edges: Ints) -> Adjacency:
    starts = np.zeros(size + 2, np.int64)
    for edge in range(len(edges)):
        starts[edges[edge, 0] + 2] += 1
        starts[edges[edge, 1] + 2] += 1
    for vertex in range(size):
        starts[vertex + 2] += starts[vertex + 1]
    neighbours, ids = np.empty(2 * len(edges), np.int32), np.empty(2 * len(edges), np.int32)
    for edge in range(len(edges)):
        for end in range(2):
            slot = starts[edges[edge, end] + 1]
            neighbours[slot], ids[slot] = edges[edge, 1 - end], edge
            starts[edges[edge, end] + 1] += 1
    return Adjacency(starts[: size + 1], neighbours, ids)


@kernel
def component_labels(graph: Adjacency) -> Ints:
    """Per vertex, the lowest vertex that it is connected to."""
    size = len(graph.starts) - 1
    label, stack = np.full(size, -1), np.empty(size, np.int64)
    for root in range(size):
        if label[root] < 0:
            label[root], stack[0], height = root, root, 1
            while height:
                height -= 1
                vertex = stack[height]
                for neighbour in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
                    if label[neighbour] < 0:
                        label[neighbour], stack[height] = root, neighbour
                        height += 1
    return label


@kernel
def peeling_order(graph: Adjacency) -> Ints:
    """The order in which vertices go when one of the lowest remaining degree is removed again and again."""
    size = len(graph.starts) - 1
    degree, order, place = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    # order is sorted by degree, and ends[d] is where the vertices of degree d end.
    ends = np.zeros(size + 1, np.int64)
    for vertex in range(size):
        degree[vertex] = graph.starts[vertex + 1] - graph.starts[vertex]
        ends[degree[vertex] + 1] += 1
    for value in range(size):
        ends[value + 1] += ends[value]
    for vertex in range(size):
        place[vertex] = ends[degree[vertex]]
        order[place[vertex]] = vertex
        ends[degree[vertex]] += 1
    for done in range(size):
        vertex = order[done]
        for neighbour in graph.neighbours[graph.starts[vertex] : graph.starts[vertex + 1]]:
            if place[neighbour] > done:
                degree[neighbour] -= 1
                front = max(ends[degree[neighbour]], done + 1)
                displaced = order[front]
                order[front], order[place[neighbour]] = neighbour, displaced
                place[displaced], place[neighbour] = place[neighbour], front
                ends[degree[neighbour]] = front + 1
    return order
