"""Where one base lies in the frame of another: the quantities that pairs and stacks are judged by.

Arrays keep the couple as their last axis, so that every NumPy loop is long and contiguous.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.graph.coordinates import SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.geometry.bases import HEAVY, HYDROGENS
from motifgraph.structure.geometry.neighbours import close_pairs

#: The farthest that the centres of two interacting bases lie apart, and the nearest that is not a clash.
REACH, CLASH = 10.2, 2.0
_BLOCK = 2048

# Heavy atoms, hydrogens and a 1 A stub along the glycosidic bond. Unused slots hold the centre.
_ALL_ATOMS = np.concatenate([HEAVY, HYDROGENS, HEAVY[:, :1] - [0, 1, 0]], axis=1)
#: (2, 16, 5): x and y, by atom and base.
OUTLINE_ATOMS = np.nan_to_num(_ALL_ATOMS[..., :2]).T.astype(np.float32)
#: (16, 5): 0 for a real atom, infinity for an unused slot.
UNUSED = np.where(np.isnan(_ALL_ATOMS[..., 0]), np.inf, 0).T.astype(np.float32)


@dataclass(frozen=True)
class Placements:
    """m couples of nearby bases, each seen from both sides: rows r and r + m are one couple."""

    #: (2m,) the nucleotide whose frame is used, the other one, and their bases.
    own: Ints
    other: Ints
    own_base: Ints
    other_base: Ints
    #: (3, 3, 2m) the other's frame.
    rotation: Floats
    #: (3, 2m) the other's centre.
    offset: Floats
    #: (3, 16, 2m) the other's standard atoms, the glycosidic one first.
    atoms: Floats
    #: (3, 2m) the O2' of each. NaN in DNA.
    own_hydroxyl: Floats
    other_hydroxyl: Floats
    #: (2m,) the shortest distance between the bases, hydrogens included.
    closest: Floats

    def opposite(self, rows: Ints) -> Ints:
        return (rows + len(self.own) // 2) % max(len(self.own), 1)


def find_placements(
    graph: InteractionGraph, frames: Floats, first: Ints, second: Ints
) -> Iterator[Placements]:
    """The given couples, a block at a time."""
    geometry = graph.coordinates
    axes = np.ascontiguousarray(frames.transpose(1, 2, 0), np.float32)
    hydroxyls = (geometry.atoms[:, SLOT["O2'"]] - geometry.centres).T
    hydroxyls = np.einsum("kin,kn->in", axes, hydroxyls.astype(np.float32))
    for start in range(0, len(first), _BLOCK):
        i, j = first[start : start + _BLOCK], second[start : start + _BLOCK]
        own, other = np.concatenate([i, j]), np.concatenate([j, i])
        own_base, other_base = graph.bases[own], graph.bases[other]
        own_axes = axes.take(own, axis=2)
        rotation = np.einsum("kin,kjn->ijn", own_axes, axes.take(other, axis=2))
        shift = np.ascontiguousarray((geometry.centres[other] - geometry.centres[own]).T, np.float32)
        offset = np.einsum("kin,kn->in", own_axes, shift)
        standard = OUTLINE_ATOMS.take(other_base, axis=2)
        atoms = place(rotation, offset, standard)

        x, y, z = atoms[:, :, : len(i)]
        squared = (x[:, None] - standard[0, :, len(i) :]) ** 2
        squared += (y[:, None] - standard[1, :, len(i) :]) ** 2
        closest = np.sqrt((squared.min(axis=1) + z * z).min(axis=0))
        other_hydroxyl = offset + np.einsum("ijn,jn->in", rotation, hydroxyls.take(other, axis=1))
        yield Placements(
            own, other, own_base, other_base, rotation, offset, atoms,
            hydroxyls.take(own, axis=1), other_hydroxyl, np.tile(closest, 2),
        )  # fmt: skip


def place(rotation: Floats, offset: Floats, planar: Floats) -> Floats:
    """(3, k, n): points (2, k, n) of the other's standard base, in the own frame."""
    points: Floats = offset[:, None] + rotation[:, None, 0] * planar[0] + rotation[:, None, 1] * planar[1]
    return points


def nearby_couples(graph: InteractionGraph, frames: Floats, boundary: int = 0) -> tuple[Ints, Ints]:
    """The couples (i < j) that are close enough to stack, or level enough to pair.

    Given a boundary, only those with i before it and j at or beyond it.
    """
    centres = graph.coordinates.centres
    i, j = close_pairs(centres[: boundary or None], centres[boundary:], REACH)
    j += boundary
    i, j = i[i < j], j[i < j]
    shift = centres[j] - centres[i]
    normals = frames[:, :, 2]
    height = np.minimum(*(np.abs(np.einsum("nk,nk->n", shift, normals[side])) for side in (i, j)))
    squared = np.einsum("nk,nk->n", shift, shift)
    keep = (squared > CLASH**2) & ((height < 3.4) | (squared < 8.3**2))
    return i[keep], j[keep]
