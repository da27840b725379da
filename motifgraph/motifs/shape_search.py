"""Search by shape, as FR3D does (Sarver et al. 2008): all the nucleotides that lie like a query's."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from motifgraph.arrays import Floats, Ints, norms
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.motifs import shape_search_kernel as fields
from motifgraph.motifs.shape_search_kernel import Scan, advance
from motifgraph.motifs.shape_search_plan import plan_passes
from motifgraph.structure.discrepancy import SUMS, poses_of
from motifgraph.structure.excerpts import superposed_on_first
from motifgraph.structure.searching import Found, Hits, read_selection, search_all
from motifgraph.structure.sources import Inputs

CUTOFF = 0.4
#: Steps for one structure, each about the trial of one base. A billion take some ten seconds.
BUDGET = 10_000_000_000
MAX_CUTOFF, MAX_QUERY, MAX_HITS = 100, 200, 1_000_000
_STEPS_PER_CALL, _HITS_PER_CALL = 5_000_000, 4096


class ShapeHit(NamedTuple):
    query: str
    #: In the order of the query's nucleotides.
    units: tuple[UnitId, ...]
    discrepancy: float
    #: Its nucleotides, moved onto the query, if that was asked for.
    superposed: InteractionGraph | None = None


class ShapeQuery:
    """Selected nucleotides made ready for searching. Calling it with a graph gives the hits, best first.

    A hit gives each nucleotide of the query a different one, from any chains and in any order, with a
    discrepancy of at most `cutoff`. `collapse` drops a hit that shares over half its nucleotides with a
    better one that is kept.
    """

    def __init__(
        self,
        like: Inputs,
        selection: str | None = None,
        *,
        cutoff: float = CUTOFF,
        same_bases: bool = False,
        collapse: bool = False,
        superposed: bool = False,
        budget: int = BUDGET,
    ) -> None:
        if not 0 <= cutoff <= MAX_CUTOFF:
            raise InputError(f"the cutoff must be from 0 to {MAX_CUTOFF}, not {cutoff}")
        if budget < 1:
            raise InputError("the budget must be at least 1")
        graph, indices = read_selection(like, selection)
        self.selected = graph.subgraph(indices)
        if len(indices) > MAX_QUERY:
            raise InputError(f"a query by shape is limited to {MAX_QUERY} nucleotides, not {len(indices)}")
        self.name = " ".join([graph.name, *(selection or "").split()])
        self.poses = poses_of(graph.coordinates, indices)
        for place in np.flatnonzero(np.isnan(self.poses).any(axis=1)).tolist():
            raise InputError(f"{graph.units[indices[place]]} has no base to compare")
        self.masks = 1 << graph.bases[indices].astype(int) if same_bases else np.full(len(indices), -1)
        self.distances = norms(self.poses[:, None, :3] - self.poses[:, :3])
        self.passes = plan_passes(self.distances, cutoff)
        self.cutoff, self.collapse, self.superposed, self.budget = float(cutoff), collapse, superposed, budget

    def __call__(self, graph: InteractionGraph) -> Found[ShapeHit]:
        rows, values, complete = self._scan(graph)
        ranks = np.lexsort((*rows.T[::-1], values.round(9)))
        ranked: Iterable[tuple[list[int], float]] = zip(rows[ranks].tolist(), values[ranks].tolist())
        hits = [
            ShapeHit(self.name, tuple(map(graph.units.__getitem__, row)), value, self._superpose(graph, row))
            for row, value in (_collapsed(ranked) if self.collapse else ranked)
        ]
        limit = f"{graph.name}: the search stopped at its limit, so hits are missing; lower the cutoff"
        return Found(hits, None if complete else limit)

    def _scan(self, graph: InteractionGraph) -> tuple[Ints, Floats, bool]:
        found: dict[bytes, float] = {}
        budget, complete = self.budget, True
        for rows, values, work in self._batches(graph):
            if budget <= 0 or len(found) >= MAX_HITS:
                complete = False
                break
            # Several passes may give the same hit.
            found.update(zip(map(bytes, rows.astype(np.int32, order="C")), values.tolist()))
            budget -= work
        rows = np.frombuffer(b"".join(found), np.int32).reshape(-1, len(self.poses))
        return rows, np.array(list(found.values())), complete

    def _batches(self, graph: InteractionGraph) -> Iterator[tuple[Ints, Floats, int]]:
        """Hits, their discrepancies, and the steps that they took."""
        poses, size = poses_of(graph.coordinates), len(self.poses)
        bases = np.flatnonzero(np.isfinite(poses).all(axis=1))
        bases = bases[np.argsort(poses[bases, 0], kind="stable")]
        scan = Scan(
            np.vstack([poses[bases], self.poses]),
            np.arange(size),
            poses[bases, :3].T.copy(),
            self.distances,
            self.masks,
            1 << graph.bases[bases].astype(int),
            self.cutoff,
            limits=np.zeros(size),
            state=np.zeros(fields.WORK + 1, np.int64),
            candidates=np.empty((size, len(bases)), np.int32),
            counts=np.zeros(size, np.int64),
            cursors=np.zeros(size, np.int64),
            chosen=np.zeros(size, np.int64),
            sums=np.zeros((size + 1, SUMS)),
            hits=np.empty((_HITS_PER_CALL, size), np.int32),
            values=np.empty(_HITS_PER_CALL),
        )
        for order, limits in self.passes if len(bases) >= size else ():
            distances = self.distances[np.ix_(order, order)]
            scan = scan._replace(
                query=len(bases) + order, distances=distances, masks=self.masks[order], limits=limits
            )
            scan.state[:], done = 0, False
            while not done:
                done = advance(scan, min(self.budget, _STEPS_PER_CALL))
                count, work = scan.state[[fields.FOUND, fields.WORK]].tolist()
                yield bases[scan.hits[:count, np.argsort(order)]], scan.values[:count], work

    def _superpose(self, graph: InteractionGraph, row: list[int]) -> InteractionGraph | None:
        if not self.superposed:
            return None
        return superposed_on_first([self.selected, graph.subgraph(row)], [range(len(row))] * 2)[1]


def _collapsed(ranked: Iterable[tuple[list[int], float]]) -> Iterator[tuple[list[int], float]]:
    holders: dict[int, list[int]] = {}
    for rank, (row, value) in enumerate(ranked):
        shared = Counter(better for index in row for better in holders.get(index, ()))
        if 2 * max(shared.values(), default=0) <= len(row):
            for index in row:
                holders.setdefault(index, []).append(rank)
            yield row, value


def search_shape(
    inputs: Inputs,
    like: Inputs,
    selection: str | None = None,
    *,
    cutoff: float = CUTOFF,
    same_bases: bool = False,
    collapse: bool = False,
    superposed: bool = False,
    budget: int = BUDGET,
    threads: int | None = None,
) -> Hits[ShapeHit]:
    """The hits of the selected nucleotides of `like`, or of all of them, best first. See `ShapeQuery`."""
    query = ShapeQuery(
        like,
        selection,
        cutoff=cutoff,
        same_bases=same_bases,
        collapse=collapse,
        superposed=superposed,
        budget=budget,
    )
    found = search_all(inputs, query, threads)
    return replace(found, hits=tuple(sorted(found, key=lambda hit: hit.discrepancy)))
