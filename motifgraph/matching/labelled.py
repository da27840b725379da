"""Edge-labelled graphs, in the form that the subgraph searches take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from motifgraph._kernels.arrays import Ints, offsets
from motifgraph.errors import InputError

MAX_LABELS = 10_000


class LabelledGraph(NamedTuple):
    """Each edge is two arcs, one from either end. Those of node v are starts[v]:starts[v + 1], by head.

    An edge has its colour as seen from its source, and `reverse[colour]` as seen from its target. So one
    graph can hold directed edges, undirected ones, and those with a different name from each end.
    """

    #: Per edge: source and target, and its colour.
    ends: Ints
    edge_colours: Ints
    reverse: Ints
    starts: Ints
    #: Per arc.
    tails: Ints
    heads: Ints
    colours: Ints
    edges: Ints

    @property
    def size(self) -> int:
        return len(self.starts) - 1


def coloured_graph(size: int, ends: ArrayLike, colours: ArrayLike, reverse: Ints) -> LabelledGraph:
    """From edges that are known to be valid and distinct."""
    pairs, forward = np.array(ends, np.int32, order="C").reshape(-1, 2), np.array(colours, np.int16)
    tails, heads = pairs.ravel(), pairs[:, ::-1].ravel()
    order = np.argsort(tails * np.int64(size) + heads, kind="stable")
    reverse = reverse.astype(np.int16)
    both = np.column_stack([forward, reverse[forward]]).ravel()
    starts = offsets(np.bincount(tails, minlength=size))
    return LabelledGraph(
        pairs,
        forward,
        reverse,
        starts,
        tails[order],
        heads[order],
        both[order],
        (order >> 1).astype(np.int32),
    )


def directed_graph(size: int, edges: ArrayLike) -> LabelledGraph:
    """Make a graph for `find_matches` and `maximum_common_subgraphs`.

    Parameters
    ----------
    size
        The number of nodes, which count from 0.
    edges
        Distinct (source, target, label) triples, with labels from 0 to 9,999. Loops and parallel edges may
        occur.

    Returns
    -------
    LabelledGraph
        An edge with the label k has the colour 2k as seen from its source, and 2k + 1 from its target.

    Examples
    --------
    >>> from motifgraph.matching.labelled import directed_graph
    >>> path = directed_graph(3, [(0, 1, 0), (1, 2, 7)])
    >>> path.size, path.edge_colours.tolist()
    (3, [0, 14])
    """
    given = np.asarray(edges)
    if given.size and (given.shape[1:] != (3,) or given.dtype.kind not in "iu"):
        raise InputError("edges must be (source, target, label) triples of whole numbers")
    rows = given.reshape(-1, 3).astype(int)
    if size < 0 or rows.min(initial=0) < 0 or rows[:, :2].max(initial=-1) >= size:
        raise InputError(f"edges must join nodes from 0 to {size - 1}, with labels that are not negative")
    if rows[:, 2].max(initial=0) >= MAX_LABELS:
        raise InputError(f"labels must be below {MAX_LABELS}")
    if len(np.unique(rows, axis=0)) < len(rows):
        raise InputError("an edge is listed twice")
    return coloured_graph(size, rows[:, :2], 2 * rows[:, 2], np.arange(2 * rows[:, 2].max(initial=0) + 2) ^ 1)
