"""Maximum cliques, once or repeatedly."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from motifgraph._kernels.arrays import Ints, run_starts
from motifgraph.errors import InputError
from motifgraph.matching import clique_search as fields
from motifgraph.matching.clique_search import CliqueSearch, advance, new_search
from motifgraph.matching.sparse import Adjacency, adjacency_of, checked_edges, component_labels, peeling_order

#: Steps for one clique, each the visit of one candidate vertex. A billion take some tens of seconds.
BUDGET = 1_000_000_000
#: Steps per top vertex that may follow its first clique before equally large ones are passed over.
TIE_BUDGET = 200_000
#: Adjacency bitsets of a component this large take 1.25 GB.
MAX_COMPONENT = 100_000
_STEPS_PER_CALL = 500_000
_WEIGHT_STEPS = 1 << 24


class Clique(NamedTuple):
    """Vertices that are all joined to each other.

    Attributes
    ----------
    vertices
        Rising, from 0.
    weight
        The sum over its edges.
    proven
        False if the search stopped at its budget, so that a larger clique may exist.

    Examples
    --------
    >>> mg.maximum_clique(3, [(0, 1), (1, 2)], weights=[2, 1])
    Clique(vertices=(1, 2), weight=1.0, proven=True)
    """

    vertices: tuple[int, ...]
    weight: float
    proven: bool = True


def maximum_clique(
    size: int, edges: ArrayLike, weights: ArrayLike | None = None, *, budget: int = BUDGET
) -> Clique:
    """Find a largest clique of any undirected graph, exactly, by branch and bound.

    Parameters
    ----------
    size
        The number of vertices, which count from 0. Up to 100,000 may be connected to each other.
    edges
        Pairs of vertices. Loops and repeats are ignored.
    weights
        One number for each edge, not negative. Of equally large cliques, that with the lowest sum is
        preferred.
    budget
        The steps for one clique. A billion take some tens of seconds.

    Returns
    -------
    Clique
        It is `proven` unless the budget ran out.

    Examples
    --------
    >>> mg.maximum_clique(5, [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)]).vertices
    (0, 1, 2)
    """
    firsts = [next(cliques) for cliques in _by_component(size, edges, weights, budget)]
    return min(firsts, key=_rank, default=Clique((), 0.0))._replace(
        proven=all(first.proven for first in firsts)
    )


def clique_partition(
    size: int, edges: ArrayLike, weights: ArrayLike | None = None, *, budget: int = BUDGET
) -> list[Clique]:
    """Take a maximum clique out of a graph again and again, until no vertex is left.

    Parameters
    ----------
    size, edges, weights, budget
        As for `maximum_clique`. The budget holds for each clique.

    Returns
    -------
    list of Clique
        The largest first. Each vertex is in exactly one.

    Examples
    --------
    >>> [each.vertices for each in mg.clique_partition(6, [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)])]
    [(0, 1, 2), (3, 4), (5,)]
    """
    return sorted(
        (clique for cliques in _by_component(size, edges, weights, budget) for clique in cliques), key=_rank
    )


def _rank(clique: Clique) -> tuple[int, float, tuple[int, ...]]:
    return -len(clique.vertices), clique.weight, clique.vertices


def _by_component(
    size: int, edges: ArrayLike, weights: ArrayLike | None, budget: int
) -> Iterator[Iterator[Clique]]:
    pairs, values = checked_edges(size, edges, weights)
    graph = adjacency_of(size, pairs)
    component = component_labels(graph)
    order = peeling_order(graph)[::-1]
    order = order[np.argsort(component[order], kind="stable")]
    starts = np.flatnonzero(run_starts(component[order]))
    counts = np.diff(starts, append=size)
    if counts.max(initial=0) > MAX_COMPONENT:
        raise InputError(f"{counts.max()} vertices are connected; the limit is {MAX_COMPONENT}")
    number = np.empty(size, np.int32)
    number[order] = np.arange(size) - np.repeat(starts, counts)
    graph = Adjacency(graph.starts, number[graph.neighbours], graph.edges)
    unit = (values.max(initial=0) or 1) / _WEIGHT_STEPS
    steps = np.rint(values / unit).astype(np.int32)[graph.edges]
    below = np.bincount(
        np.where(number[pairs[:, 0]] > number[pairs[:, 1]], pairs[:, 0], pairs[:, 1]), minlength=size
    )
    for start, count in zip(starts.tolist(), counts.tolist()):
        rows = order[start : start + count]
        if count == 1:
            yield iter([Clique((int(rows[0]),), 0.0)])
        else:
            ceilings = below[rows] + 1
            yield _peel(new_search(graph, rows, steps, ceilings.max()), ceilings, float(unit), budget)


def _peel(search: CliqueSearch, ceilings: Ints, unit: float, budget: int) -> Iterator[Clique]:
    """The cliques of one component, in the order in which they are taken out.

    Each vertex is queued by the best clique that it could top. Removing vertices only makes that worse, so
    the queue stays optimistic and few vertices need solving again.
    """
    queue = [(-ceiling, 0, top) for top, ceiling in enumerate(ceilings.tolist())]
    heapq.heapify(queue)
    solutions: dict[int, list[int]] = {}
    removed: set[int] = set()
    floor, left, proven = 1, budget, True
    # The top of a clique of `floor` vertices that weighs nothing. Above it, only a larger one can win.
    weightless = len(ceilings)
    while queue:
        negated, weight, top = heapq.heappop(queue)
        if top in removed:
            continue
        members = solutions.pop(top, None)
        if members and removed.isdisjoint(members):
            yield Clique(tuple(sorted(search.rows[members].tolist())), weight * unit, proven)
            removed.update(members)
            gone = np.array(members, np.uint64)
            np.bitwise_and.at(search.alive, gone >> 6, ~(np.uint64(1) << (gone & 63)))
            floor, left, weightless = 1, budget if proven else budget // 100, len(ceilings)
            continue
        wanted = floor + (top > weightless)
        done = advance(search, top, wanted, TIE_BUDGET, min(_STEPS_PER_CALL, max(left, 1)))
        left -= int(search.state[fields.WORK])
        while not done and left > 0:
            done = advance(search, top, 0, 0, min(_STEPS_PER_CALL, left))
            left -= int(search.state[fields.WORK])
        # After one search is cut off, the queue may underrate a vertex, so nothing later is proven either.
        proven &= done
        state = search.state.tolist()
        if size := state[fields.BEST_SIZE]:
            solutions[top], floor = search.best[:size].tolist(), size
            weightless = len(ceilings) if state[fields.BEST_WEIGHT] else top
            heapq.heappush(queue, (-size, state[fields.BEST_WEIGHT], top))
        else:
            heapq.heappush(queue, (-min(state[fields.CEILING], wanted - 1, -negated), 0, top))
