"""A first coarse model by backtracking, with helices, loops and single nucleotides as the variables."""

from collections import Counter

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms, offsets
from motifgraph.assembly import nucleotide
from motifgraph.assembly.coarse.annealing import Joints
from motifgraph.assembly.coarse.score import BACKBONE_BEADS, RADII, closure_name
from motifgraph.assembly.coarse.spanning_tree import Tree
from motifgraph.assembly.fragments.domains import Domains, Level, Piece
from motifgraph.assembly.rigid import between, placed
from motifgraph.assembly.solver import Distances, Problem, sample_solutions
from motifgraph.graph.coordinates import SLOT

#: The solver's points are the six beads and O3'.
_SLOTS = (*BACKBONE_BEADS, SLOT["O3'"])
_PHOSPHORUS, _OXYGEN, _CORNERS = 0, 3, (4, 5, 6)
_RADII = np.array([*RADII[:3], 0, *RADII[3:]])
#: Each attempt allows distances to be off by so many angstroms, and shrinks the beads by this factor.
_ATTEMPTS = ((1.5, 0.85), (5.0, 0.75), (15.0, 0.6), (np.inf, 0.0))
_VALUES, _PLACEMENTS_PER_NUCLEOTIDE = 24, 60
_WHOLE_LOOPS = 0.7


class PieceSearch:
    """The constraints of one target, which every tree shares."""

    def __init__(self, domains: Domains) -> None:
        target = domains.target
        self.domains, self._corners = domains, nucleotide.CORNER_SHAPES[target.graph.bases]
        rows = [
            ((i, i + 1), (_OXYGEN, _PHOSPHORUS), (0.0, 1.6), closure_name(domains, i))
            for i in np.flatnonzero(target.graph.linked).tolist()
        ]
        for relation, examples in zip(target.relations, domains.examples):
            own, other = self._corners[list(relation[:2])]
            gaps = norms(placed(examples, other) - own)
            for corner, low, high in zip(_CORNERS, gaps.min(axis=0), gaps.max(axis=0)):
                rows.append((relation[:2], (corner, corner), (low, high), relation.name))
        for span in target.spans:
            (first, slack), (second, more) = map(self._stand_in, span[:2], span.slots)
            rows.append(
                (span[:2], (first, second), (span.low - slack - more, span.high + slack + more), span.name)
            )
        ends, points, limits, names = zip(*rows)
        self._distances = Distances(np.array(ends), np.array(points), np.array(limits))
        self._names = [*names, "clashes"]
        self._exempt = np.diag(target.graph.linked[:-1], 1)
        for part in target.parts:
            self._exempt[np.ix_(part.members, part.members)] |= part.fixed
        self._exempt |= self._exempt.T

    def _stand_in(self, member: int, slot: int) -> tuple[int, float]:
        """The solver's point that is nearest to an atom, and how far away it is."""
        backbone = self.domains.library.backbones[self.domains.fallback[[member]]]
        shape = nucleotide.whole_shapes(self.domains.target.graph.bases[[member]], backbone)[0]
        gaps = norms(np.vstack([shape[list(_SLOTS)], self._corners[member]]) - shape[slot])
        return int(gaps.argmin()), float(gaps.min())

    def solve(self, tree: Tree, random: np.random.Generator) -> tuple[Joints, Counter[str]]:
        """A solution at the tightest tolerance that gives one in time, and what failed at the first."""
        problem, conformers = self._problem(tree, random)
        failures: Counter[str] = Counter()
        for slack, shrinking in _ATTEMPTS:
            distances = problem.distances._replace(
                limits=problem.distances.limits + np.array([-slack, slack])
            )
            found = sample_solutions(
                problem._replace(distances=distances, radii=_RADII * shrinking),
                1,
                budget=_PLACEMENTS_PER_NUCLEOTIDE * len(tree.order),
                seed=int(random.integers(1 << 31)),
            )
            if len(found.values):
                break
            if not failures:
                for row in np.flatnonzero(found.failures).tolist():
                    failures[self._names[row]] += int(found.failures[row])
        rows = (problem.start + found.values[0])[tree.rank]
        frames = problem.transforms[rows]
        return Joints(
            frames, frames.copy(), conformers[rows], np.full(len(rows), -1), np.zeros(len(rows))
        ), failures

    def _variables(self, tree: Tree, random: np.random.Generator) -> list[tuple[Piece, Ints]]:
        """Pieces that share out the tree's joints, each with the nucleotides that it places."""
        domains, free, variables = self.domains, tree.parent >= 0, []
        wholes = [p for p in domains.pieces if p.whole and (p.level or random.random() < _WHOLE_LOOPS)]
        for piece in sorted(wholes, key=lambda piece: -piece.bonus.max()):
            own = piece.members[
                (tree.level[piece.members] == piece.level) & (tree.parent[piece.members] >= 0)
            ]
            own = own[(tree.parent[own, None] == piece.members).any(axis=1)]
            if len(own) and free[own].all():
                variables.append((piece, own))
                free[own] = False
        for child, parent in zip(np.flatnonzero(free).tolist(), tree.parent[free].tolist()):
            variables.append((domains.joints[min(child, parent), max(child, parent)], np.array([child])))
        return variables

    def _problem(self, tree: Tree, random: np.random.Generator) -> tuple[Problem, Ints]:
        """Bodies are nucleotides in the tree's order. Also returns each row's conformer."""
        domains, size, root = self.domains, len(tree.order), tree.order[0]
        leader = np.zeros(size, np.int64)
        sources, anchors = ([domains.fallback[[root]]] * size for _ in range(2))
        for piece, children in self._variables(tree, random):
            count = len(piece.sources)
            values = piece.sources[random.permutation(count)[: _VALUES // 4 if piece.level else _VALUES]].T
            leader[tree.rank[children]] = tree.rank[children].min()
            columns = np.searchsorted(piece.members, [children, tree.parent[children]]).tolist()
            for body, own, anchor in zip(tree.rank[children].tolist(), *columns):
                sources[body], anchors[body] = values[own], values[anchor]
        sizes = np.array(list(map(len, sources)))
        members, frames = np.repeat(tree.order, sizes), domains.library.frames
        conformers = domains.conformers(members, self._keep_fixed(members, np.concatenate(sources)))
        shapes = np.hstack([domains.library.backbones[conformers[:, None], _SLOTS], self._corners[members]])
        transforms: Floats = between(frames[np.concatenate(anchors)], frames[np.concatenate(sources)])
        parent = np.append(-1, tree.rank[tree.parent[tree.order[1:]]])
        exempt: Bools = np.ascontiguousarray(self._exempt[np.ix_(tree.order, tree.order)])
        # A joint of the tree holds by construction.
        ends = self._distances.bodies
        open_ = (tree.parent[ends[:, 0]] != ends[:, 1]) & (tree.parent[ends[:, 1]] != ends[:, 0])
        limits = np.where(open_[:, None], self._distances.limits, [0, np.inf])
        distances = Distances(tree.rank[ends], self._distances.points, limits)
        problem = Problem(
            parent, leader, offsets(sizes)[:-1], sizes, transforms, shapes, _RADII, exempt, distances
        )
        return problem, conformers

    def _keep_fixed(self, members: Ints, sources: Ints) -> Ints:
        """A nucleotide of a fixed template has the template's conformer, whatever places it."""
        fixed = np.full(len(self.domains.target), -1)
        for piece in self.domains.pieces:
            if piece.level == Level.FIXED:
                fixed[piece.members] = piece.sources[0]
        return np.where(fixed[members] >= 0, fixed[members], sources)
