"""Search by shape, as FR3D does (Sarver et al. 2008): all the nucleotides that lie like a query's."""

import logging
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, norms
from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, format_units
from motifgraph.inputs.excerpts import superposed_on_first
from motifgraph.search import shape_kernel as fields
from motifgraph.search.by_site import SiteQuery
from motifgraph.search.results import Found, Hits, Search, read_selection
from motifgraph.search.shape_kernel import ShapeSearch, advance
from motifgraph.search.shape_plan import plan_passes
from motifgraph.search.site_kernel import Bases
from motifgraph.structure.files.paths import Inputs
from motifgraph.structure.geometry.discrepancy import SUMS, poses_of

CUTOFF = 0.4
#: Unrelated parts of a ribosome match 76 bases at about 0.47, 200 at 0.39 and 300 at 0.35. From this size on,
#: the default cutoff falls so as to stay below them.
_FULL_CUTOFF_SIZE = 150
#: Past both this many nucleotides and this n * cutoff, the variants of a hit are too many to list.
_SMALL_QUERY, _SMALL_ALLOWANCE = 20, 8.0
#: Steps for one structure, each about the trial of one base. A billion take some ten seconds.
BUDGET = 10_000_000_000
MAX_CUTOFF, MAX_QUERY, MAX_EXHAUSTIVE_QUERY, MAX_HITS = 100, 1000, 200, 1_000_000
_STEPS_PER_CALL, _HITS_PER_CALL = 5_000_000, 4096
_log = logging.getLogger(__name__)


class ShapeHit(NamedTuple):
    """Nucleotides that lie like those of a query.

    Attributes
    ----------
    query
        The query's structure and selection.
    units
        The nucleotides, in the order of the query's.
    discrepancy
        From the query, in Å per nucleotide.
    superposed
        The nucleotides with their coordinates, moved onto the query, or None if that was not asked for.

    Examples
    --------
    >>> sarcin = "structures/1q9a.cif.gz", "A:2655-2657,2664,2665"
    >>> best = mg.search_shape("structures/430d.cif.gz", *sarcin, superposed=True)[0]
    >>> [unit.number for unit in best.units], round(best.discrepancy, 2), best.superposed.sequence
    ([10, 11, 12, 19, 20], 0.12, 'GUAGA')
    """

    query: str
    units: tuple[UnitId, ...]
    discrepancy: float
    superposed: InteractionGraph | None = None


class ShapeHits(Hits[ShapeHit]):
    """A list with each `ShapeHit` that a search by shape found, best first.

    Attributes
    ----------
    failures, limits_reached
        A message for each input that could not be read, and for each whose search stopped at a limit.
    exhaustive
        False if only the best match at each site is listed, as for a large query.

    Examples
    --------
    >>> hits = mg.search_shape("structures/6tna.cif.gz", "structures/1ehz.cif.gz")
    >>> len(hits), hits.exhaustive, list(hits.table())
    (1, False, ['query', 'units', 'discrepancy', 'complete'])
    """

    COLUMNS = ("query", "units", "discrepancy", "complete")

    def rows(self) -> Iterator[tuple[object, ...]]:
        """The rows of `table`, one at a time."""
        complete = not self.limits_reached
        return ((hit.query, format_units(hit.units), round(hit.discrepancy, 5), complete) for hit in self)


class ShapeQuery:
    """Nucleotides made ready for searching one graph at a time by shape, as in `Structures.map`.

    Calling it with a graph gives `Found`, best first. It matches as `search_shape` does.

    Parameters
    ----------
    like, selection, cutoff, same_bases, collapse, exhaustive, superposed, budget
        As for `search_shape`.

    Attributes
    ----------
    cutoff
        The one in use.
    exhaustive
        Whether it gives every hit, not the best match at each site.

    Examples
    --------
    >>> query = mg.ShapeQuery("structures/1q9a.cif.gz", "A:2655-2657,2664,2665")
    >>> structures = mg.Structures(["structures/430d.cif.gz", "structures/1dqf.cif.gz"])
    >>> [len(found.hits) for found in structures.map(query)]
    [1, 0]
    """

    def __init__(
        self,
        like: Inputs,
        selection: str | None = None,
        *,
        cutoff: float | None = None,
        same_bases: bool = False,
        collapse: bool = False,
        exhaustive: bool = False,
        superposed: bool = False,
        budget: int = BUDGET,
    ) -> None:
        if cutoff is not None and not 0 <= cutoff <= MAX_CUTOFF:
            raise InputError(f"the cutoff must be from 0 to {MAX_CUTOFF}, not {cutoff}")
        if budget < 1:
            raise InputError("the budget must be at least 1")
        graph, indices = read_selection(like, selection)
        if selection is None:
            indices = _with_bases(graph)
        size, most = len(indices), MAX_EXHAUSTIVE_QUERY if exhaustive else MAX_QUERY
        if size > most:
            kind = "an exhaustive search" if exhaustive else "a query"
            raise InputError(f"{kind} by shape is limited to {most} nucleotides, not {size}")
        if cutoff is None:
            cutoff = CUTOFF * min(1.0, math.cbrt(_FULL_CUTOFF_SIZE / size))
        self.selected = graph.subgraph(indices)
        self.name = " ".join([graph.name, *(selection or "").split()])
        self.poses = poses_of(graph.coordinates, indices)
        for place in np.flatnonzero(np.isnan(self.poses).any(axis=1)).tolist():
            raise InputError(f"{graph.units[indices[place]]} has no base to compare")
        self.masks = 1 << graph.bases[indices].astype(int) if same_bases else np.full(len(indices), -1)
        self.distances = norms(self.poses[:, None, :3] - self.poses[:, :3])
        large = size > MAX_EXHAUSTIVE_QUERY or (size > _SMALL_QUERY and size * cutoff > _SMALL_ALLOWANCE)
        self.exhaustive = exhaustive or not large
        self.passes = plan_passes(self.distances, cutoff) if self.exhaustive else []
        self.sites = SiteQuery(Bases(self.poses, self.masks), self.distances, cutoff) if large else None
        collapse = collapse or not self.exhaustive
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
        poses = poses_of(graph.coordinates)
        bases = np.flatnonzero(np.isfinite(poses).all(axis=1))
        bases = bases[np.argsort(poses[bases, 0], kind="stable")]
        target = Bases(poses[bases], 1 << graph.bases[bases].astype(int))
        # Also before an exhaustive search, which may well stop before it reaches the best hits.
        if self.sites:
            rows, values, complete = self.sites.matches(target, budget)
            found.update(zip(map(bytes, rows.astype(np.int32)), values.tolist()))
        for rows, values, work in self._batches(target) if self.exhaustive else ():
            if budget <= 0 or len(found) >= MAX_HITS:
                complete = False
                break
            # Several passes may give the same hit.
            found.update(zip(map(bytes, rows.astype(np.int32, order="C")), values.tolist()))
            budget -= work
        rows = np.frombuffer(b"".join(found), np.int32).reshape(-1, len(self.poses))
        return bases[rows], np.array(list(found.values())), complete

    def _batches(self, target: Bases) -> Iterator[tuple[Ints, Floats, int]]:
        """Hits, their discrepancies, and the steps that they took."""
        size, bases = len(self.poses), len(target.poses)
        scan = ShapeSearch(
            np.vstack([target.poses, self.poses]),
            np.arange(size),
            target.poses[:, :3].T.copy(),
            self.distances,
            self.masks,
            target.kinds,
            self.cutoff,
            limits=np.zeros(size),
            state=np.zeros(fields.WORK + 1, np.int64),
            candidates=np.empty((size, bases), np.int32),
            counts=np.zeros(size, np.int64),
            cursors=np.zeros(size, np.int64),
            chosen=np.zeros(size, np.int64),
            sums=np.zeros((size + 1, SUMS)),
            hits=np.empty((_HITS_PER_CALL, size), np.int32),
            values=np.empty(_HITS_PER_CALL),
        )
        for order, limits in self.passes if bases >= size else ():
            distances = self.distances[np.ix_(order, order)]
            scan = scan._replace(
                query=bases + order, distances=distances, masks=self.masks[order], limits=limits
            )
            scan.state[:], done = 0, False
            while not done:
                done = advance(scan, min(self.budget, _STEPS_PER_CALL))
                count, work = scan.state[[fields.FOUND, fields.WORK]].tolist()
                yield scan.hits[:count, np.argsort(order)], scan.values[:count], work

    def _superpose(self, graph: InteractionGraph, row: list[int]) -> InteractionGraph | None:
        if not self.superposed:
            return None
        return superposed_on_first([self.selected, graph.subgraph(row)], [range(len(row))] * 2)[1]


def _with_bases(graph: InteractionGraph) -> list[int]:
    """Whole structures often end in a nucleotide of which only the backbone was seen."""
    has_base = np.isfinite(poses_of(graph.coordinates)).all(axis=1)
    if has_base.sum() < 2:
        raise InputError(f"{graph.name}: a query needs at least two nucleotides with a base to compare")
    if lacking := [graph.units[index] for index in np.flatnonzero(~has_base)]:
        _log.warning("left out of the query, for lack of a base: %s", format_units(lacking))
    return list(np.flatnonzero(has_base).tolist())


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
    cutoff: float | None = None,
    same_bases: bool = False,
    collapse: bool = False,
    exhaustive: bool = False,
    superposed: bool = False,
    budget: int = BUDGET,
    threads: int | None = None,
) -> ShapeHits:
    """Find the nucleotides that lie like those of a query, as `motifgraph search --like` does.

    A hit gives each nucleotide of the query a different one, from any chains and in any order, with an FR3D
    discrepancy (Sarver et al. 2008) of at most `cutoff`. None is missed. But a large query, of over 200
    nucleotides or of n over 20 with n * cutoff over 8, gives only the best match at each site.

    Parameters
    ----------
    inputs
        The structures: files, folders, archives, indexes, PDB ids, graphs or `Structures`.
    like
        The structure that holds the query. Its first model is used.
    selection
        The query's nucleotides, written like "A:10-14,A:22"; by default all that have a base. From 2 to
        1,000.
    cutoff
        The largest discrepancy, in Å per nucleotide. By default 0.4, times (150 / n)^(1/3) for n over 150.
    same_bases
        Require the query's bases.
    collapse
        Drop a hit that shares over half its nucleotides with a better one that is kept.
    exhaustive
        List every hit of a large query too, of up to 200 nucleotides.
    superposed
        Give each hit its coordinates, moved onto the query.
    budget
        The steps after which the search of one structure stops. A billion take some ten seconds.
    threads
        How many cores to use; by default all.

    Returns
    -------
    ShapeHits
        Best first over all inputs.

    Examples
    --------
    >>> sarcin = "structures/1q9a.cif.gz", "A:2655-2657,2664,2665"
    >>> hits = mg.search_shape(["structures/430d.cif.gz", "structures/1ehz.cif.gz"], *sarcin)
    >>> hits.table()["units"], round(hits[0].discrepancy, 2)
    (['430D|1|A|G|10,430D|1|A|U|11,430D|1|A|A|12,430D|1|A|G|19,430D|1|A|A|20'], 0.12)
    """
    query = ShapeQuery(
        like,
        selection,
        cutoff=cutoff,
        same_bases=same_bases,
        collapse=collapse,
        exhaustive=exhaustive,
        superposed=superposed,
        budget=budget,
    )
    if not query.exhaustive:
        _log.info(
            "a large query (%d nt): listing only the best match at each site, up to a discrepancy of %.3g",
            len(query.poses),
            query.cutoff,
        )
    hits = ShapeHits(Search(inputs, query, threads), query.exhaustive)
    hits.sort(key=lambda hit: hit.discrepancy)
    return hits
