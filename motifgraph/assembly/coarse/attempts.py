"""One attempt at a coarse model: draw a tree, solve it by backtracking, and anneal the solution.

The settings were chosen on other molecules than those whose accuracy docs/performance.md reports.
"""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.assembly.coarse.annealing import Annealer, make_moves
from motifgraph.assembly.coarse.piece_search import PieceSearch
from motifgraph.assembly.coarse.score import BACKBONE_BEADS, Pose, Weights, make_field
from motifgraph.assembly.coarse.spanning_tree import candidate_edges, random_tree
from motifgraph.assembly.fragments.domains import Domains
from motifgraph.graph.coordinates import SLOT

_STAGES, _MOVES_PER_JOINT, _FEWEST_JOINTS = 12, 500, 10
#: Each goes from its first value to its second, in equal ratios.
_TEMPERATURE, _BENDING = (2.5, 0.5), (0.1, 0.6)
_OVERLAP, _CONTACTS, _CONSTRAINTS = (0.7, 4.0), (0.4, 0.7), (0.3, 3.0)
_REWARDS = 1.0
#: Finishing closes small gaps, so they count for less in the score than at the end of annealing.
_SCORED_CONSTRAINTS = 1.5
#: The radius of gyration of the most compact RNAs is about this factor times their length to this power.
_RADIUS_FACTOR, _RADIUS_POWER = 3.4, 0.41
#: The pull towards that radius, per nucleotide, and the share of it for a molecule that is one stem.
_COMPACTNESS, _UNBRANCHED = 0.015, 0.2
#: So many attempts give optional interactions less weight, down to this share, in case not all can be had.
_LENIENT, _LEAST_FIRMNESS = 0.3, 0.03
_STRAINED = 2.0


class Attempt(NamedTuple):
    score: float
    pose: Pose
    #: The constraints that annealing left most strained, and the one that the solver failed most.
    troubles: list[str]

    @property
    def trace(self) -> Floats:
        """The C4' atoms."""
        return self.pose.beads[:, BACKBONE_BEADS.index(SLOT["C4'"])]


class Sampler:
    """What all attempts at one target share."""

    def __init__(self, domains: Domains) -> None:
        self._target, graph = domains.target, domains.target.graph
        self._field, self._names = make_field(domains)
        self._moves, self._edges = make_moves(domains), candidate_edges(domains)
        self._search = PieceSearch(domains)
        hairpins = sum(element.type == "HL" for element in graph.elements)
        branched = hairpins > 1 or (self._target.partner != graph.partner).any()
        self._pull = _COMPACTNESS * len(graph) * (1.0 if branched else _UNBRANCHED)
        self._radius = _RADIUS_FACTOR * len(graph) ** _RADIUS_POWER
        self._joints = max(int((graph.linked & ~self._target.helical).sum()), _FEWEST_JOINTS)

    def attempt(self, seed: int | tuple[int, ...]) -> Attempt:
        random = np.random.default_rng(seed)
        tree = random_tree(self._target, self._edges, random)
        joints, failures = self._search.solve(tree, random)
        annealer = Annealer(self._field, self._moves, tree, joints)
        # Molecules differ in how compact they are, so attempts do too.
        pull = 2 * self._pull * random.random()
        firmness = _LEAST_FIRMNESS ** max(1 - random.random() / _LENIENT, 0)
        first, last = zip(_TEMPERATURE, _BENDING, _OVERLAP, _CONTACTS, _CONSTRAINTS)
        for temperature, bending, overlap, contacts, constraints in np.geomspace(first, last, _STAGES):
            weights = Weights(overlap, contacts, constraints, _REWARDS, pull, self._radius, firmness)
            annealer.run(weights, temperature, bending, _MOVES_PER_JOINT * self._joints // _STAGES, random)
        score = annealer.score(
            weights._replace(constraints=_SCORED_CONSTRAINTS, compactness=self._pull, optional=1.0)
        )
        strained = [self._names[k] for k in np.argsort(-annealer.links)[:2] if annealer.links[k] > _STRAINED]
        return Attempt(score, annealer.pose, strained + [name for name, _ in failures.most_common(1)])
