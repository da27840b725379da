"""Connected common edge subgraphs of two labelled graphs (Reinharz et al. 2018; Soulé et al. 2021).

A common subgraph is a one-to-one match of some nodes, with all the edges on which the two graphs then agree.
These must connect the nodes. It is maximal if no further couple of nodes can join it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph._kernels.jit import inline, kernel
from motifgraph.errors import InputError
from motifgraph.matching import common_search as fields
from motifgraph.matching.common_search import Growth, advance
from motifgraph.matching.labelled import LabelledGraph

#: Steps for one search, each about the visit of one arc.
BUDGET = 200_000_000
MAX_QUEUE = 100_000_000
_STEPS_PER_CALL = 5_000_000
_COUPLES_PER_CALL = 1 << 18


class CommonSubgraph(NamedTuple):
    #: (node of the first graph, node of the second), sorted.
    couples: tuple[tuple[int, int], ...]
    #: Indices of the first graph's edges.
    edges: tuple[int, ...]


class CommonSubgraphs(NamedTuple):
    subgraphs: list[CommonSubgraph]
    #: False if the search hit its budget, so that others, also larger ones, may exist.
    complete: bool


class Seeds(NamedTuple):
    """Node `nodes[k]` of the first graph starts a match with each of partners[spans[k, 0]:spans[k, 1]]."""

    nodes: Ints
    bits: Ints
    spans: Ints
    partners: Ints
    first_kinds: Ints
    second_kinds: Ints
    mirrored: bool

    def take(self, rows: slice) -> "Seeds":
        return self._replace(nodes=self.nodes[rows], bits=self.bits[rows], spans=self.spans[rows])


class SeedResults(NamedTuple):
    """Match k is couples[starts[k]:starts[k + 1]]. The arrays are reused for the next batch."""

    couples: Ints
    starts: Ints
    work: int
    #: How many seeds have so far been given up at their budget.
    cut_short: int
    last: bool


def find_seeds(first_kinds: Ints, second_kinds: Ints | None = None) -> Seeds:
    """The couples of nodes whose sets of up to 63 bits meet. With one graph, those of two different nodes."""
    mirrored = second_kinds is None
    own = first_kinds.astype(np.int64)
    other = own if second_kinds is None else second_kinds.astype(np.int64)
    bits = 1 << np.arange(int(own.max(initial=0)).bit_length())
    (own_bits, nodes), (other_bits, partners) = (np.nonzero(bits[:, None] & kinds) for kinds in (own, other))
    starts = np.arange(1, len(nodes) + 1) if mirrored else np.searchsorted(other_bits, own_bits)
    spans = np.column_stack([starts, np.searchsorted(other_bits, own_bits, "right")])
    return Seeds(nodes.copy(), bits[own_bits], spans, partners.copy(), own, other, mirrored)


def grow_matches(
    first: LabelledGraph,
    second: LabelledGraph,
    seeds: Seeds,
    min_size: int,
    seed_budget: int,
    steps: int | None = None,
) -> Iterator[SeedResults]:
    """Each maximal common subgraph that holds a seed, once. A batch takes about this many `steps`."""
    queued = 1 + len(first.heads) * int(np.diff(second.starts).max(initial=0))
    if queued > MAX_QUEUE:
        raise InputError("the graphs are too large and dense to compare")
    room = _COUPLES_PER_CALL + first.size
    growth = Growth(
        *(seeds.nodes, seeds.partners, seeds.spans, seeds.first_kinds, seeds.second_kinds, seeds.bits),
        mirrored=seeds.mirrored,
        min_size=max(min_size, 1),
        seed_budget=seed_budget,
        state=np.zeros(fields.WORK + 1, np.int64),
        levels=np.empty((first.size + 1, fields.BLOCKS + 1), np.int32),
        queue=np.empty((queued, 2), np.int32),
        excluded=np.empty(queued, np.int32),
        first_level=np.full(first.size, -1, np.int32),
        second_level=np.full(second.size, -1, np.int32),
        couples=np.empty((room, 2), np.int32),
        starts=np.zeros(room + 1, np.int64),
    )
    done = False
    while not done:
        done = advance(growth, first, second, steps or _STEPS_PER_CALL)
        found, work, cut_short = growth.state[[fields.FOUND, fields.WORK, fields.CUT_SHORT]].tolist()
        yield SeedResults(growth.couples, growth.starts[: found + 1], work, cut_short, done)


@inline
def list_common_edges(
    first: LabelledGraph, second: LabelledGraph, couples: Ints, image: Ints, out: Ints
) -> int:
    """Put the first graph's edges that a match keeps in `out`, and count them. `image` is all -1."""
    count = 0
    for index in range(len(couples)):
        image[couples[index, 0]] = couples[index, 1]
    for index in range(len(couples)):
        own, other = couples[index, 0], couples[index, 1]
        for arc in range(first.starts[own], first.starts[own + 1]):
            edge, colour = first.edges[arc], first.colours[arc]
            if first.ends[edge, 0] == own and first.edge_colours[edge] == colour:
                for twin in range(second.starts[other], second.starts[other + 1]):
                    if second.heads[twin] == image[first.heads[arc]] and second.colours[twin] == colour:
                        out[count] = edge
                        count += 1
                        break
    for index in range(len(couples)):
        image[couples[index, 0]] = -1
    return count


@kernel
def _common_edges(first: LabelledGraph, second: LabelledGraph, couples: Ints, image: Ints, out: Ints) -> int:
    return list_common_edges(first, second, couples, image, out)


def _all_maximal(first: LabelledGraph, second: LabelledGraph, budget: int) -> Iterator[CommonSubgraphs]:
    seeds = find_seeds(np.ones(first.size, int), np.ones(second.size, int))
    image, edges = np.full(first.size, -1), np.empty(len(first.heads), np.int32)
    for batch in grow_matches(first, second, seeds, 1, budget, min(_STEPS_PER_CALL, max(budget, 1))):
        found = []
        for start, stop in zip(batch.starts, batch.starts[1:]):
            couples = batch.couples[start:stop]
            if count := _common_edges(first, second, couples, image, edges):
                ordered = tuple(sorted(map(tuple, couples.tolist())))
                found.append(CommonSubgraph(ordered, tuple(sorted(set(edges[:count].tolist())))))
        # Making a result costs as much as some hundred steps of the search.
        budget -= batch.work + 100 * len(batch.starts)
        yield CommonSubgraphs(found, batch.last and not batch.cut_short)
        if budget <= 0:
            return


def maximum_common_subgraphs(
    first: LabelledGraph, second: LabelledGraph, *, budget: int = BUDGET
) -> CommonSubgraphs:
    """Find the connected common subgraphs of two graphs that have the most edges (Soulé et al. 2021).

    Parameters
    ----------
    first, second
        Results of `directed_graph`.
    budget
        The steps after which the search stops, each about the visit of one edge.

    Returns
    -------
    CommonSubgraphs
        Each of its `subgraphs` has `couples` of matched nodes, and the first graph's `edges` by index, all
        from 0. `complete` is false if the budget ran out, so that others, also larger ones, may exist.

    Examples
    --------
    >>> from motifgraph.matching.common_subgraphs import maximum_common_subgraphs
    >>> from motifgraph.matching.labelled import directed_graph
    >>> path = directed_graph(3, [(0, 1, 0), (1, 2, 7)])
    >>> ring = directed_graph(3, [(0, 1, 7), (1, 2, 5), (2, 0, 0)])
    >>> maximum_common_subgraphs(ring, path).subgraphs
    [CommonSubgraph(couples=((0, 1), (1, 2), (2, 0)), edges=(0, 2))]
    """
    best: list[CommonSubgraph] = []
    for part in _all_maximal(first, second, budget):
        most = max((len(each.edges) for each in (*best[:1], *part.subgraphs)), default=0)
        best = [each for each in (*best, *part.subgraphs) if len(each.edges) == most]
    return CommonSubgraphs(sorted(best), part.complete)
