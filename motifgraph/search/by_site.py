"""The search by shape for a large query: the best match at each site, without the variants of it.

With n bases and cutoff d a hit may have an error of (n d)^2, which lets a large query exchange almost any
of its partners. So superpositions are enumerated instead of partners. Each is grown from one base laid on
another. The most promising go first, and are refined by giving out the best partners and superposing in turn.
"""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, norms
from motifgraph.search.site_kernel import REACH, Bases, Grid, grid_of, grow, reassign
from motifgraph.structure.geometry.discrepancy import discrepancies
from motifgraph.structure.geometry.superposition import superpose

#: How many bases of the query, spread over it, are laid on every base of a structure.
ANCHORS = 32
#: Before it is refined, a superposition may have this many times the error of a hit.
SLACK = 1.5
#: Squared angstroms per base. Around some anchor, a site is this like the query at the first stage.
LOCAL_ERROR = 6.0
#: That holds up to this cutoff, and no stage is allowed over this many times as much.
_USUAL_CUTOFF, _MOST_WIDENED = 0.4, 3.5
#: Unrelated, packed RNA gives superpositions by the thousand with more error per base than this. They are
#: refined, best first, until `PATIENCE` in a row have led to no new site.
CHANCE_ERROR, PATIENCE = 10.0, 50
#: The bases of the first stage, and the factor from one stage to the next.
_FIRST_STAGE, _WIDENING = 5, 1.6
#: What a base placed costs of the budget, and how many costs of an assignment make a step.
_STEPS_PER_BASE, _COSTS_PER_STEP = 8, 3
_ROWS_PER_CALL = 256
#: How many of the worst placed bases try other partners at the end, and how many each.
_EXCHANGES = 4
#: That is tried up to this many times the error of a hit.
_NEAR_MISS = 1.1
#: Refinement stops if this many more rounds like the last would not reach the cutoff.
_HOPEFUL_ROUNDS = 5
#: Per base: covers rounding, and axes that are not exactly of length 1.
_ROUNDING = 1e-3


class SiteQuery:
    """Bases made ready for searching, with the distances between them. `cutoff` is a discrepancy."""

    def __init__(self, bases: Bases, distances: Floats, cutoff: float) -> None:
        size = len(distances)
        self.bases, self.size = bases, size
        self.error = (size * (cutoff + 1e-6)) ** 2
        #: Per anchor: the bases by their distance from it.
        self.orders = np.argsort(distances[_spread_out(distances)], axis=1, kind="stable")
        stages = np.arange(math.ceil(math.log(size / _FIRST_STAGE, _WIDENING)))
        self.sizes = np.array([*(_FIRST_STAGE * _WIDENING**stages).round(), size, size], int)
        # Bends add up, so a wider fit is allowed more error per base.
        local = LOCAL_ERROR * np.sqrt(self.sizes / _FIRST_STAGE).clip(max=_MOST_WIDENED)
        local *= max(1, cutoff / _USUAL_CUTOFF) ** 2
        self.limits = self.sizes * np.minimum(SLACK * self.error / size + _ROUNDING, local)

    def matches(self, target: Bases, budget: int) -> tuple[Ints, Floats, bool]:
        """Rows of partners, their discrepancies, and whether the budget sufficed. Rows may overlap."""
        search = _SiteSearch(self, target, budget)
        if len(target.poses) >= self.size:
            search.run()
        rows = np.array(search.rows, int).reshape(-1, self.size)
        return rows, np.sqrt(search.errors) / self.size, search.complete


def _spread_out(distances: Floats) -> list[int]:
    """From the middle of the query, always the base that is farthest from those taken."""
    anchors = [int(distances.sum(axis=1).argmin())]
    while len(anchors) < min(ANCHORS, len(distances)):
        anchors.append(int(distances[anchors].min(axis=0).argmax()))
    return anchors


class _SiteSearch:
    def __init__(self, query: SiteQuery, target: Bases, budget: int) -> None:
        self.query, self.target, self.budget, self.complete = query, target, budget, True
        self.poses = np.vstack([target.poses, query.bases.poses])
        #: The matches so far, and per base of the target those that have it.
        self.rows: list[Ints] = []
        self.errors: list[float] = []
        self.holders: dict[int, list[int]] = {}
        #: Partners that were refined already, and would only lead the same way again.
        self.seen: set[bytes] = set()

    def run(self) -> None:
        starts = {partners.tobytes(): error for partners, error in self._grown(reserve=self.budget // 2)}
        fruitless = 0
        for rank, (key, promise) in enumerate(sorted(starts.items(), key=lambda start: start[1])):
            if fruitless >= PATIENCE:
                return
            if rank and self.budget <= 0:
                self.complete = False
                return
            partners = np.frombuffer(key, np.int32).copy()
            rival = self._best_at(partners)
            limit = SLACK * min(rival, self.query.error) + _ROUNDING * len(partners)
            if promise > limit:
                continue
            # Further starts at a known site say nothing about whether other sites are left.
            fruitless += promise > CHANCE_ERROR * len(partners) and rival == math.inf
            error, row = min(
                self._refined(partners, limit), key=lambda step: step[0], default=(math.inf, partners)
            )
            if error < min(rival, _NEAR_MISS * self.query.error):
                error, row = self._exchanged(error, row)
            if error <= self.query.error:
                if self._best_at(row) == math.inf:
                    fruitless = 0
                for base in row.tolist():
                    self.holders.setdefault(base, []).append(len(self.rows))
                self.rows.append(row)
                self.errors.append(error)

    def _best_at(self, partners: Ints) -> float:
        """The least error of the matches that have over half of these bases."""
        shared = Counter(chain.from_iterable(self.holders.get(base, ()) for base in set(partners.tolist())))
        return min(
            (self.errors[row] for row, count in shared.items() if 2 * count > len(partners)), default=math.inf
        )

    def _grown(self, reserve: int) -> Iterator[tuple[Ints, float]]:
        """Cheapest partners and their error, until only `reserve` is left of the budget."""
        query, target = self.query, self.target
        side = 1 << math.ceil(math.log2(max(16, 4 * len(target.poses) ** (1 / 3))))
        grid = Grid(side, *grid_of(target.poses, side))
        partners, errors = np.empty((_ROWS_PER_CALL, query.size), np.int32), np.empty(_ROWS_PER_CALL)
        for order in query.orders:
            bases, seed = Bases(query.bases.poses[order], query.bases.kinds[order]), 0
            while seed < len(target.poses):
                if self.budget <= reserve:
                    self.complete = False
                    return
                seed, found, placed = grow(
                    bases, target, grid, seed, query.sizes, query.limits, partners, errors
                )
                self.budget -= _STEPS_PER_BASE * placed
                yield from zip(partners[:found, np.argsort(order)], errors[:found].tolist())

    def _refined(self, partners: Ints, limit: float) -> Iterator[tuple[float, Ints]]:
        """The error and partners of each round, until they repeat, exceed `limit` or gain too little."""
        query, poses, matched = self.query, self.target.poses, partners >= 0
        if matched.sum() < 3:
            return
        own = query.bases.poses[:, :3]
        apart = norms(poses[:, :3] - poses[partners[matched], :3].mean(axis=0))
        nearby = apart < norms(own - own[matched].mean(axis=0)).max() + REACH
        # In a small structure, a stray end may have to take a partner from far away.
        nearby[np.argsort(apart)[: 2 * query.size + 100]] = True
        nearby[partners[matched]] = True
        near = np.flatnonzero(nearby)
        local = Bases(poses[near], self.target.kinds[near])
        partners = np.where(matched, np.searchsorted(near, partners), -1)
        before = math.inf
        while True:
            better = np.empty_like(partners)
            fits, work = reassign(query.bases, local, partners, limit, better)
            self.budget -= work // _COSTS_PER_STEP
            if not fits or (row := near[better]).tobytes() in self.seen:
                return
            self.seen.add(row.tobytes())
            error = self._errors(row[None]).item()
            yield error, row
            if error - _HOPEFUL_ROUNDS * max(before - error, 0) > query.error:
                return
            partners, before = better, error

    def _exchanged(self, error: float, row: Ints) -> tuple[float, Ints]:
        """Another partner for a stray base turns the whole fit, a gain that a fixed motion cannot show."""
        own, centres = self.query.bases.poses[:, :3], self.target.poses[:, :3]
        while True:
            free = np.bincount(row, minlength=len(centres)) == 0
            fit = superpose(centres[row], own)
            moved = own @ fit.rotation.T + fit.translation
            trials = [row]
            for place in np.argsort(-norms(moved - centres[row]))[:_EXCHANGES]:
                others = np.flatnonzero(free & (self.target.kinds & self.query.bases.kinds[place] != 0))
                for other in others[np.argsort(norms(centres[others] - moved[place]))[:_EXCHANGES]]:
                    trials.append(row.copy())
                    trials[-1][place] = other
            errors = self._errors(np.array(trials))
            if not errors.min() < error:
                return error, row
            error, row = errors.min(), trials[errors.argmin()]

    def _errors(self, rows: Ints) -> Floats:
        own = len(self.target.poses) + np.arange(self.query.size)
        errors: Floats = (self.query.size * discrepancies(self.poses, own[None], rows, False)[0]) ** 2
        return errors
