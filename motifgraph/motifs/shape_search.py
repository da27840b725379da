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
from motifgraph.structure.discrepancy import SUMS, poses_of
from motifgraph.structure.searching import Found, Hits, read_selection, search_all
from motifgraph.structure.sources import Inputs
from motifgraph.structure.superposition import superpose

CUTOFF = 0.4
#: Steps for one structure, each about the trial of one base. A billion take some ten seconds.
BUDGET = 10_000_000_000
MAX_QUERY, MAX_HITS = 200, 1_000_000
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
        if not 0 <= cutoff < np.inf:
            raise InputError(f"the cutoff must be a number from 0 up, not {cutoff}")
        graph, indices = read_selection(like, selection)
        if len(indices) > MAX_QUERY:
            raise InputError(f"a query by shape is limited to {MAX_QUERY} nucleotides, not {len(indices)}")
        self.name = " ".join([graph.name, *(selection or "").split()])
        self.poses = poses_of(graph.coordinates, indices)
        for place in np.flatnonzero(np.isnan(self.poses).any(axis=1)).tolist():
            raise InputError(f"{graph.units[indices[place]]} has no base to compare")
        self.masks = 1 << graph.bases[indices].astype(int) if same_bases else np.full(len(indices), -1)
        self.distances = norms(self.poses[:, None, :3] - self.poses[:, :3])
        self.order = _placing_order(self.distances)
        self.cutoff, self.collapse, self.superposed, self.budget = float(cutoff), collapse, superposed, budget

    def __call__(self, graph: InteractionGraph) -> Found[ShapeHit]:
        rows, values, complete = self._scan(graph)
        ranks = np.lexsort((*rows.T[::-1], values))
        ranked: Iterable[tuple[list[int], float]] = zip(rows[ranks].tolist(), values[ranks].tolist())
        hits = [
            ShapeHit(self.name, tuple(map(graph.units.__getitem__, row)), value, self._superpose(graph, row))
            for row, value in (_collapsed(ranked) if self.collapse else ranked)
        ]
        limit = f"{graph.name}: the search stopped at its limit, so hits are missing; lower the cutoff"
        return Found(hits, None if complete else limit)

    def _scan(self, graph: InteractionGraph) -> tuple[Ints, Floats, bool]:
        poses, size = poses_of(graph.coordinates), len(self.poses)
        bases = np.flatnonzero(np.isfinite(poses).all(axis=1))
        bases = bases[np.argsort(poses[bases, 0], kind="stable")]
        scan = Scan(
            np.vstack([poses[bases], self.poses[self.order]]),
            np.arange(len(bases), len(bases) + size),
            poses[bases, :3].T.copy(),
            self.distances[np.ix_(self.order, self.order)],
            self.masks[self.order],
            1 << graph.bases[bases].astype(int),
            self.cutoff,
            state=np.zeros(fields.WORK + 1, np.int64),
            candidates=np.empty((size, len(bases)), np.int32),
            counts=np.zeros(size, np.int64),
            cursors=np.zeros(size, np.int64),
            chosen=np.zeros(size, np.int64),
            sums=np.zeros((size + 1, SUMS)),
            hits=np.empty((_HITS_PER_CALL, size), np.int32),
            values=np.empty(_HITS_PER_CALL),
        )
        rows, values, budget, room = [], [], self.budget, MAX_HITS
        while True:
            done = advance(scan, min(budget, _STEPS_PER_CALL))
            found, work = scan.state[[fields.FOUND, fields.WORK]].tolist()
            rows.append(bases[scan.hits[:found, np.argsort(self.order)]])
            values.append(scan.values[:found].copy())
            budget, room = budget - work, room - found
            if done or budget <= 0 or room <= 0:
                return np.vstack(rows), np.concatenate(values), done

    def _superpose(self, graph: InteractionGraph, row: list[int]) -> InteractionGraph | None:
        if not self.superposed:
            return None
        part = graph.subgraph(row)
        fixed, moving = (_landmarks(poses) for poses in (self.poses, poses_of(part.coordinates)))
        rotation, translation, _ = superpose(fixed, moving)
        return replace(part, geometry=part.coordinates.moved(rotation, translation))


def _landmarks(poses: Floats) -> Floats:
    """The centres. Two leave a turn free, so the tips of their axes join them."""
    centres = poses[:, :3]
    return (
        centres
        if len(poses) > 2
        else np.vstack([centres, *(centres + poses[:, k : k + 3] for k in (3, 6, 9))])
    )


def _placing_order(distances: Floats) -> Ints:
    """From the most central base outwards. Near bases have few candidates, and a compact set fails soon."""
    order = [int(np.sort(distances, axis=1)[:, :4].sum(axis=1).argmin())]
    while len(order) < len(distances):
        spread = distances[order].sum(axis=0)
        spread[order] = np.inf
        order.append(int(spread.argmin()))
    return np.array(order)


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
