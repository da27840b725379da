"""From a coarse model to sound atoms: close the backbone and relieve clashes, holding the bases together."""

import itertools

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, norms
from motifgraph.assembly import nucleotide
from motifgraph.assembly.coarse.score import Pose
from motifgraph.assembly.finishing.restraint_minimiser import RestraintTerms, minimise
from motifgraph.assembly.fragments.domains import Domains
from motifgraph.assembly.nucleotide import (
    BACKBONE_BONDS,
    CORNER_SHAPES,
    CORNERS,
    SEPARATION,
    lengths,
    slots,
    volumes,
)
from motifgraph.assembly.rigid import between, deviations, placed
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT, SLOTS
from motifgraph.structure.geometry.neighbours import close_pairs

#: Weights, per square angstrom.
_BOND, _ANGLE, _CHIRALITY, _FLATNESS, _REPULSION = 100.0, 40.0, 5.0, 20.0, 12.0
_PUCKER, _TORSION, _INSISTENT = 4.0, 0.7, 10.0
_CANONICAL, _PAIR, _HELIX, _STACK, _CONTACT, _FIXED = 5.0, 3.0, 1.0, 0.7, 0.1, 20.0
_BACKBONE_CONTACT = 0.3
#: Distances across three bonds, which hold the conformer.
_SUGAR = slots("C5' O3', C5' C1', C5' C2', O3' C1', O3' O4', O2' O4', O2' C4', O2' O3', O2' N, C3' N, C4' N")
_GLYCOSIDIC = np.array([(SLOT[name], FIRST_BASE_SLOT + 1) for name in ("O4'", "C2'")])
_PHOSPHATE = slots("P C4', O5' C3', O5' O4'")
_ACROSS = slots("C4' +P, C2' +P, C3' +O5', O3' +C5'")
_FROM_BRIDGE = slots("O3' +OP1, O3' +OP2, O3' +O5'")
_RADIUS = {"C": 1.6, "N": 1.4, "O": 1.33, "P": 1.75, "": 0.0}
_RADII = np.array([[_RADIUS[name[:1]] for name in names] for names in nucleotide.ATOM_NAMES])
#: The share of their radii at which atoms repel, by the bonds between them.
_REPELLING = np.array([0, 0, 0, 0.8, 1.0])
_SKIN, _STEPS, _TOLERANCE = 1.0, 700, 0.003
_TOUCHING_BASES, _CLOSED, _OUT_OF_REACH = 6.5, 0.5, 12.0
_P, _OP1, _OP2, _O5, _O3 = (SLOT[name] for name in ("P", "OP1", "OP2", "O5'", "O3'"))
#: By base: what turns a volume over its corners into a height.
_AREAS = norms(np.cross(*(CORNER_SHAPES[:, k] - CORNER_SHAPES[:, 0] for k in (1, 2))))
_CORNER_COUPLES = np.array(list(itertools.product(range(3), range(3, 6))))
_CORNER_HEIGHTS = np.array(
    [(*base, other) for base in ((0, 1, 2), (3, 4, 5)) for other in range(6) if other not in base]
)


class Finisher:
    """The restraints that all models of a target share."""

    def __init__(self, domains: Domains) -> None:
        self.domains, target = domains, domains.target
        self._bases, self._linked = target.graph.bases.astype(int), target.graph.linked
        self._first_atoms = SLOTS * np.arange(len(target))[:, None, None]
        self._distances, self._volumes = self._covalent_terms()
        for span in target.spans:
            atoms = SLOTS * np.array([span[:2]]) + span.slots
            self._distances.append(
                RestraintTerms.of(
                    atoms, span.low, span.high, _INSISTENT if span.required else _BACKBONE_CONTACT
                )
            )
        self._insistence = np.ones((len(target), 1))
        self._insistence[[index for index, _ in target.conformations]] = _INSISTENT

    def finish(self, pose: Pose) -> tuple[Floats, float]:
        """(n, SLOTS, 3) atoms, and the strain that is left in them."""
        shapes = nucleotide.whole_shapes(self._bases, self.domains.library.backbones[pose.conformers])
        atoms = placed(pose.frames, shapes)
        held, heights = self._base_terms(pose.frames)
        distances = [*self._distances, *self._conformer_terms(atoms), *self._fixed_terms(atoms), held]
        heights = RestraintTerms.join([*self._volumes, heights])
        absent, steps = np.isnan(atoms), _STEPS
        while steps > 0:
            _place_phosphate_oxygens(atoms, self._linked)
            terms = RestraintTerms.join([*distances, self._repulsions(atoms)])
            flat = np.nan_to_num(atoms).ravel()
            strain, taken, converged = minimise(flat, terms, heights, steps, _SKIN, _TOLERANCE * len(atoms))
            atoms = np.where(absent, np.nan, flat.reshape(atoms.shape))
            steps = 0 if converged else steps - max(taken, 10)
        return atoms, strain

    def _covalent_terms(self) -> tuple[list[RestraintTerms], list[RestraintTerms]]:
        """Angles are the library's medians."""
        library, bases = self.domains.library, self._bases
        rows = np.flatnonzero(library.runs > 1)
        rows = rows[:: 1 + len(rows) // 1000]
        shapes = np.hstack([library.backbones, np.zeros((len(library), SLOTS - FIRST_BASE_SLOT, 3))])
        shapes[:, FIRST_BASE_SLOT] = nucleotide.BASE_SHAPE[0, 0]
        sample = np.hstack([placed(library.frames[rows + k], shapes[rows + k]) for k in (0, 1)])
        couples = np.argwhere(np.triu(np.isin(SEPARATION, (1, 2)).any(axis=0)))
        ideal = np.tile(np.median(lengths(sample, couples), axis=0), (4, 1))
        for bond, length in zip(np.sort(BACKBONE_BONDS), nucleotide.BOND_LENGTHS):
            ideal[:, (couples == bond).all(axis=1)] = length
        # With the backbone at the origin, C1' is where it belongs.
        flat = nucleotide.whole_shapes(np.arange(4), np.zeros((4, FIRST_BASE_SLOT, 3)))
        in_base = (couples[:, 0] >= SLOT["C1'"]) & (couples[:, 1] < SLOTS)
        ideal[:, in_base] = lengths(flat, couples[in_base])
        weights = np.array([0, _BOND, _ANGLE, 0, 0])[SEPARATION[:, couples[:, 0], couples[:, 1]]][bases]
        weights *= self._linked[:, None] | (couples[:, 1] < SLOTS)
        hands = np.abs(np.median(volumes(sample, nucleotide.CHIRAL_CENTRES), axis=0))
        others = np.arange(SLOT["C1'"], SLOTS)
        planes = np.array([[(*corners, other) for other in others] for corners in CORNERS])
        free = np.isfinite(flat[:, others, 0]) & (planes[..., :3] != planes[..., 3:]).all(axis=2)
        flatness = free * np.where(others < FIRST_BASE_SLOT, 0.3, 1) * _FLATNESS / _AREAS[:, None] ** 2
        return [RestraintTerms.of(self._first_atoms + couples, ideal[bases], ideal[bases], weights)], [
            RestraintTerms.of(
                self._first_atoms + nucleotide.CHIRAL_CENTRES, hands - 0.1, hands + 0.1, _CHIRALITY
            ),
            RestraintTerms.of(self._first_atoms + planes[bases], 0.0, 0.0, flatness[bases]),
        ]

    def _conformer_terms(self, atoms: Floats) -> list[RestraintTerms]:
        both = nucleotide.with_next(atoms, self._linked)
        closed = np.abs(lengths(both, BACKBONE_BONDS[-1:]) - nucleotide.BOND_LENGTHS[-1]) < _CLOSED
        groups = (
            (_SUGAR, _PUCKER * self._insistence),
            (_GLYCOSIDIC, _PUCKER * self._insistence),
            (_PHOSPHATE, _TORSION),
            (_ACROSS, _TORSION * closed),
        )
        return [
            RestraintTerms.of(self._first_atoms + c, lengths(both, c), lengths(both, c), w) for c, w in groups
        ]

    def _fixed_terms(self, atoms: Floats) -> list[RestraintTerms]:
        """A net of distances over each fixed template, from neighbours to its whole width."""
        terms = []
        for part in self.domains.target.fixed_parts:
            members = np.array(part.members)
            backbone = np.tile([_P, SLOT["C4'"], SLOT["C1'"]], (len(members), 1))
            points = (SLOTS * members[:, None] + np.hstack([backbone, CORNERS[self._bases[members]]])).ravel()
            gaps = np.unique(np.geomspace(1, len(points) - 1, 16).astype(int))
            couples = np.concatenate([np.column_stack([points[:-gap], points[gap:]]) for gap in gaps])
            wanted = lengths(atoms.reshape(-1, 3), couples)
            terms.append(RestraintTerms.of(couples, wanted, wanted, _FIXED))
        return terms

    def _base_terms(self, frames: Floats) -> tuple[RestraintTerms, RestraintTerms]:
        """Related bases are drawn to their relation's nearest example. Others that touch stay so."""
        domains, target = self.domains, self.domains.target
        centres = placed(frames, nucleotide.BASE_CENTRE[self._bases, None])[:, 0]
        held = {(i, j): _CONTACT for i, j in zip(*close_pairs(centres, centres, _TOUCHING_BASES)) if i < j}
        held |= {(i, i + 1): _HELIX for i in np.flatnonzero(target.helical)}
        wanted = {}
        for relation, exemplars, examples in zip(target.relations, domains.exemplars, domains.examples):
            i, j = ends = relation[:2]
            choices = exemplars if relation.canonical else examples
            errors = deviations(choices, between(frames[i], frames[j]))
            wanted[ends] = choices[errors.argmin()]
            weight = _CANONICAL if relation.canonical else _PAIR if relation.is_pair else _STACK
            if relation.binding:
                held[ends] = weight * (2 if relation.required else 1)
            else:
                # Pulling hard on what is out of reach would only break bonds.
                held[ends] = weight / (1 + (errors.min() / _OUT_OF_REACH) ** 2)
        couples, weights = np.array(list(held), int).reshape(-1, 2), np.array(list(held.values()))[:, None]
        relative = between(frames[couples[:, 0]], frames[couples[:, 1]])
        for row, ends in enumerate(held):
            relative[row] = wanted.get(ends, relative[row])
        bases = self._bases[couples]
        corners = np.hstack([CORNER_SHAPES[bases[:, 0]], placed(relative, CORNER_SHAPES[bases[:, 1]])])
        atoms = (SLOTS * couples[..., None] + CORNERS[bases]).reshape(-1, 6)
        gaps, heights = lengths(corners, _CORNER_COUPLES), volumes(corners, _CORNER_HEIGHTS)
        # Distances alone would let a pair buckle, and cannot tell one face of a base from the other.
        flatness = (weights > _CONTACT) * weights / np.repeat(_AREAS[bases], 3, axis=1) ** 2
        return (
            RestraintTerms.of(atoms[:, _CORNER_COUPLES], gaps, gaps, weights),
            RestraintTerms.of(atoms[:, _CORNER_HEIGHTS], heights, heights, flatness),
        )

    def _repulsions(self, atoms: Floats) -> RestraintTerms:
        """A Verlet list: all atoms that could meet before one of them has moved by `_SKIN`."""
        points, radii = atoms.reshape(-1, 3), _RADII[self._bases].ravel()
        first, second = close_pairs(points, points, 2 * _RADIUS["C"] + _SKIN)
        first, second = first[first < second], second[first < second]
        share = _REPELLING[nucleotide.separations(self._bases, self._linked, first, second)]
        limits = share * (radii[first] + radii[second])
        near = (share > 0) & (norms(points[first] - points[second]) < limits + 1.3 * _SKIN)
        return RestraintTerms.of(np.column_stack([first, second])[near], limits[near], np.inf, _REPULSION)


def _place_phosphate_oxygens(atoms: Floats, linked: Bools) -> None:
    """Opposite O3' and O5', where they are in the way of either. Others only get their right names."""
    gaps = lengths(nucleotide.with_next(atoms, linked), _FROM_BRIDGE)
    inner = np.flatnonzero((np.abs(gaps - 2.52) > 0.12).any(axis=1)) + 1
    phosphorus = atoms[inner, _P]
    before, after = _unit(atoms[inner - 1, _O3] - phosphorus), _unit(atoms[inner, _O5] - phosphorus)
    for slot, side in ((_OP1, 1.28), (_OP2, -1.28)):
        atoms[inner, slot] = phosphorus - 0.74 * _unit(before + after) + side * _unit(np.cross(before, after))
    swapped = np.flatnonzero(volumes(atoms, nucleotide.CHIRAL_CENTRES[-1:])[:, 0] < 0)
    atoms[swapped[:, None], [_OP1, _OP2]] = atoms[swapped[:, None], [_OP2, _OP1]]


def _unit(vectors: Floats) -> Floats:
    return vectors / (norms(vectors)[:, None] + 1e-9)
