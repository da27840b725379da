"""Which nucleotides of a model are the mirror image of the reference's."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms, run_starts
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT
from motifgraph.graph.interaction_graph import InteractionGraph

_SLOT = SLOT | {"N": FIRST_BASE_SLOT}
#: Each stereocentre of the sugar and three of its neighbours, ordered to span a positive volume in D-ribose.
_STEREOCENTRES = np.array(
    [
        [_SLOT[name] for name in names.split()]
        for names in ("C1' O4' C2' N", "C2' C3' C1' O2'", "C3' C4' C2' O3'", "C4' C3' O4' C5'")
    ]
)
#: A tetrahedral carbon has bonds of 1.5 angstroms, which span 2.5 cubic ones. Far from that it has no hand.
_BOND, _BOND_TOLERANCE, _LEAST_VOLUME = 1.5, 0.4, 1.0
_FEWEST_CENTRES = 3
#: A stretch is mirrored if its mirror image has under this share of its squared misfit.
_STRETCH, _SHORTEST_STRETCH, _MIRROR_MISFIT = 12, 6, 0.1


def mirrored_nucleotides(reference: InteractionGraph, model: InteractionGraph, partner: Ints) -> Bools:
    """Per nucleotide of the reference: its partner in the model has the other hand.

    The sugars tell. Where one is distorted or lacks atoms, as in a bead model, the path of the chain does.
    """
    own = np.flatnonzero(partner >= 0)
    fixed, moving = reference.coordinates.atoms[own], model.coordinates.atoms[partner[own]]
    agreement = _sugar_hands(fixed) * _sugar_hands(moving)
    wrong = agreement < 0
    for chain in np.split(np.arange(len(own)), np.flatnonzero(run_starts(reference.chains[own]))[1:]):
        # A lone distorted sugar among sound ones of the right hand is only distorted.
        sound_nearby = np.convolve(agreement[chain] > 0, np.ones(3))[1:-1] > 0
        if (unsure := (agreement[chain] == 0) & ~sound_nearby).any():
            wrong[chain] |= unsure & _has_mirrored_path(fixed[chain], moving[chain])
    mirrored = np.zeros(len(reference), bool)
    mirrored[own] = wrong
    return mirrored


def _sugar_hands(atoms: Floats) -> Ints:
    """1 for a D sugar, -1 for an L sugar, and 0 if unsure. One inverted centre makes no mirror image."""
    corners = atoms[:, _STEREOCENTRES]
    bonds = corners[:, :, 1:] - corners[:, :, :1]
    volumes = (bonds[:, :, 0] * np.cross(bonds[:, :, 1], bonds[:, :, 2])).sum(axis=2)
    sound = (np.abs(volumes) > _LEAST_VOLUME) & (np.abs(norms(bonds) - _BOND) < _BOND_TOLERANCE).all(axis=2)
    votes = np.where(sound, np.sign(volumes), 0).sum(axis=1)
    hands: Ints = (np.sign(votes) * (np.abs(votes) >= _FEWEST_CENTRES)).astype(int)
    return hands


def _has_mirrored_path(fixed: Floats, moving: Floats) -> Bools:
    """Per nucleotide of a chain: a stretch that holds it superposes far better when it is reflected."""
    shared = np.isfinite(fixed + moving)
    rows, mirrored = np.flatnonzero(shared.any(axis=(1, 2))), np.zeros(len(fixed), bool)
    if len(rows) < _SHORTEST_STRETCH:
        return mirrored
    length = min(_STRETCH, len(rows))

    def stretches(atoms: Floats) -> Floats:
        points = np.where(shared, atoms, 0)[rows].sum(axis=1, dtype=float) / shared[rows].sum(axis=1)
        windows = sliding_window_view(points, length, axis=0)
        centred: Floats = windows - windows.mean(axis=2, keepdims=True)
        return centred

    first, second = stretches(fixed), stretches(moving)
    covariances = first @ second.transpose(0, 2, 1)
    singular = np.linalg.svd(covariances, compute_uv=False)
    # A reflection changes the sign of the least singular value's share of the overlap (Kabsch 1978).
    misfit = (first**2 + second**2).sum(axis=(1, 2)) - 2 * singular[:, :2].sum(axis=1)
    handed = 2 * np.sign(np.linalg.det(covariances)) * singular[:, 2]
    reflected = (handed < 0) & (misfit + handed < _MIRROR_MISFIT * (misfit - handed))
    mirrored[rows] = np.convolve(reflected, np.ones(length)) > 0
    return mirrored
