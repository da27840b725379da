"""Subgraph matching by VF2 (Cordella et al. 2004).

A match sends the pattern's nodes to distinct nodes of the target, so that each edge of the pattern lies on
one with the same label. It is not induced: the target may have further edges among those nodes.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints, offsets, ranges, run_starts
from motifgraph.errors import InputError
from motifgraph.matching import vf2_search as fields
from motifgraph.matching.labelled import LabelledGraph
from motifgraph.matching.vf2_search import Vf2Search, advance, plan_search

#: Steps for one search, each about the visit of one arc. A billion take some ten seconds.
BUDGET = 5_000_000_000
#: A search stops once its matches hold this many nodes between them.
MAX_MATCHED_NODES = 20_000_000
_STEPS_PER_CALL = 5_000_000
_NODES_PER_CALL = 1 << 16


class Matches(NamedTuple):
    """Match k sends the nodes of pattern `patterns[k]`, in order, to nodes[starts[k]:starts[k + 1]]."""

    patterns: Ints
    #: How many of the pattern's edges each match lacks.
    missing: Ints
    starts: Ints
    nodes: Ints
    #: False if the search stopped at a limit, so that matches may be lacking.
    complete: bool

    def mappings(self) -> list[tuple[int, ...]]:
        """For each match, where the pattern's nodes go."""
        nodes, starts = self.nodes.tolist(), self.starts.tolist()
        return [tuple(nodes[start:stop]) for start, stop in pairwise(starts)]

    def take(self, rows: Ints) -> "Matches":
        nodes = self.nodes[ranges(self.starts[rows], self.starts[rows + 1])[1]]
        starts = offsets(np.diff(self.starts)[rows])
        return Matches(self.patterns[rows], self.missing[rows], starts, nodes, self.complete)

    def distinct(self) -> "Matches":
        """One match per pattern and set of nodes, the most complete. Sorted by pattern and first node."""
        keys, firsts = set_keys(self.nodes, self.starts), self.nodes[self.starts[:-1]]
        order = np.lexsort((firsts, self.missing, keys, self.patterns))
        rows = order[run_starts(self.patterns[order], keys[order])]
        seconds = self.nodes[np.minimum(self.starts[rows] + 1, self.starts[rows + 1] - 1)]
        return self.take(rows[np.lexsort((seconds, firsts[rows], self.patterns[rows]))])


def set_keys(members: Ints, starts: Ints) -> Ints:
    """A 64-bit key for each run of members, whatever their order: a sum of SplitMix64 hashes."""
    mixed = (members.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return np.add.reduceat(mixed, starts[:-1])


def find_matches(
    patterns: LabelledGraph,
    target: LabelledGraph,
    *,
    bounds: Ints | None = None,
    accepts: Bools | None = None,
    masks: Ints | None = None,
    kinds: Ints | None = None,
    max_missing: int = 0,
    budget: int = BUDGET,
) -> Matches:
    """Find every match of a pattern in a graph, by VF2 (Cordella et al. 2004).

    Matches are not induced: the target may have further edges among the nodes.

    Parameters
    ----------
    patterns
        A result of `directed_graph`: one pattern, or several side by side.
    target
        The graph to search.
    bounds
        For several patterns, the first node of each, followed by the number of nodes.
    accepts
        `accepts[c, d]` lets a pattern's edge of colour c lie on one of colour d. By default they must be
        equal.
    masks, kinds
        Bits for each node of the patterns and of the target: v may go to w if `masks[v] & kinds[w]`.
    max_missing
        How many edges may be absent, provided that the others still hold each connected part together.
    budget
        The steps after which the search stops. A billion take some ten seconds.

    Returns
    -------
    Matches
        `mappings()` gives the target's nodes for each match. `complete` is false if a limit stopped the
        search.

    Examples
    --------
    >>> from motifgraph.matching.labelled import directed_graph
    >>> from motifgraph.matching.vf2 import find_matches
    >>> path = directed_graph(3, [(0, 1, 0), (1, 2, 7)])
    >>> ring = directed_graph(3, [(0, 1, 7), (1, 2, 5), (2, 0, 0)])
    >>> find_matches(path, ring).mappings()
    [(2, 0, 1)]
    """
    bounds = np.array([0, patterns.size] if bounds is None else bounds, np.int64)
    sizes = np.diff(bounds)
    if sizes.min(initial=1) < 1:
        raise InputError("a pattern needs at least one node")
    if max_missing < 0:
        raise InputError("the number of missing edges cannot be negative")
    if accepts is None:
        accepts = np.eye(len(patterns.reverse), len(target.reverse), dtype=bool)
    counts = np.bincount(target.colours, minlength=len(target.reverse))
    present, arcs, costs = accepts & (counts > 0), offsets(counts), accepts @ counts
    first, last = present.argmax(axis=1), len(counts) - present[:, ::-1].argmax(axis=1)
    spans = np.column_stack([arcs[first], arcs[last]]) * (costs > 0)[:, None]
    plan, rows = plan_search(patterns, bounds, costs, max_missing)
    room = _NODES_PER_CALL + int(sizes.max(initial=0))
    search = Vf2Search(
        plan,
        rows,
        bounds,
        np.array(accepts, bool, order="C"),
        np.ones(patterns.size, np.int64) if masks is None else masks.astype(np.int64),
        np.ones(target.size, np.int64) if kinds is None else kinds.astype(np.int64),
        np.argsort(target.colours, kind="stable"),
        spans,
        max_missing,
        state=np.zeros(fields.WORK + 1, np.int64),
        levels=np.zeros((np.diff(rows).max(initial=0) + 1, fields.NEW_TARGET + 1), np.int64),
        verdicts=np.zeros(len(plan), np.int8),
        image=np.full(patterns.size, -1, np.int32),
        used=np.zeros(target.size, bool),
        found=np.empty((room // 2, 2), np.int32),
        nodes=np.empty(room, np.int32),
    )
    search.state[fields.ENTERING] = 1
    found, nodes, space = [], [], MAX_MATCHED_NODES
    while True:
        done = advance(search, target, min(budget, _STEPS_PER_CALL))
        found.append(search.found[: search.state[fields.FOUND]].copy())
        nodes.append(search.nodes[: search.state[fields.WRITTEN]].copy())
        budget, space = budget - int(search.state[fields.WORK]), space - len(nodes[-1])
        if done or budget <= 0 or space <= 0:
            which, missing = np.concatenate(found).T
            return Matches(which, missing, offsets(sizes[which]), np.concatenate(nodes), done)
