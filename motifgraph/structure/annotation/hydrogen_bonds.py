"""Every hydrogen bond that two bases and their O2' atoms could make."""

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.alphabet import BASES
from motifgraph.structure.annotation.placement import Placements, place
from motifgraph.structure.geometry.bases import BASE_ATOMS, DONOR, HEAVY, HYDROGENS

#: Per side: four hydrogens to three acceptors and O2', then the other's O2' to three acceptors and O2'.
BOND_SLOTS = 2 * 20
#: The margin of a bond that is far from holding, or whose atoms are absent.
NO_BOND = 1.5
_REACH, _HYDROXYL_REACH = 4, 4.5
_STRAIGHTNESS = np.float32(np.cos(np.radians(180 - 110)))

_ACCEPTORS = {"A": ("N1", "N3", "N7"), "C": ("O2", "N3", ""), "G": ("O6", "N3", "N7"), "U": ("O2", "O4", "")}


def _standard_xy(base: str, name: str) -> Floats:
    return HEAVY[BASES.index(base), BASE_ATOMS[base].index(name), :2] if name else np.full(2, np.nan)


#: By (x or y, atom, base).
_ACCEPTOR_XY = np.array([[_standard_xy(base, name) for name in _ACCEPTORS[base]] for base in BASES], "f4").T
_HYDROGEN_XY = HYDROGENS[:4, :, :2].T.astype(np.float32)
_DONOR_XY = np.take_along_axis(HEAVY, DONOR[..., None], axis=1)[:4, :, :2].T.astype(np.float32)


def bond_names(combination: str) -> list[str]:
    """What each slot means. 1:N6.2>O4 runs from hydrogen 2 of the first base, on N6, to the other's O4."""
    names = []
    for side in (0, 1):
        own, other = combination[side], combination[1 - side]
        for slot, atom in enumerate(DONOR[BASES.index(own)]):
            donor = f"{side + 1}:{BASE_ATOMS[own][atom]}.{slot}"
            names += [f"{donor}>{acceptor}" for acceptor in (*_ACCEPTORS[other], "O2'")]
        names += [f"{2 - side}:O2'>{acceptor}" for acceptor in (*_ACCEPTORS[own], "O2'")]
    return names


def measure_bonds(placed: Placements, rows: Ints) -> Floats:
    """(BOND_SLOTS, n): how far each possible hydrogen bond is from holding; negative where it holds.

    A bond holds within 4 A and above 110 degrees, or within 4.5 A from an O2', whose hydrogen turns.
    """
    both = np.concatenate([rows, placed.opposite(rows)])
    base, hydroxyl = placed.own_base[both], placed.other_hydroxyl.take(both, axis=1)[:, None]
    acceptors = place(
        placed.rotation.take(both, axis=2),
        placed.offset.take(both, axis=1),
        _ACCEPTOR_XY.take(placed.other_base[both], axis=2),
    )
    x, y, z = np.concatenate([acceptors, hydroxyl], axis=1)
    hydrogen, donor = _HYDROGEN_XY.take(base, axis=2)[:, :, None], _DONOR_XY.take(base, axis=2)[:, :, None]
    bond, dx, dy = hydrogen - donor, x - hydrogen[0], y - hydrogen[1]
    length, along, squared = np.hypot(*bond), dx * bond[0] + dy * bond[1], dx * dx + dy * dy + z * z
    with np.errstate(divide="ignore", invalid="ignore"):
        bend = 2.5 * (_STRAIGHTNESS - along / (length * np.sqrt(squared)))
        from_base = np.maximum(np.sqrt(squared + 2 * along + length**2) - _REACH, bend).reshape(16, -1)

    own = np.concatenate([_ACCEPTOR_XY.take(base, axis=2), np.zeros((1, 3, len(both)), np.float32)])
    own = np.concatenate([own, placed.own_hydroxyl.take(both, axis=1)[:, None]], axis=1)
    from_hydroxyl = np.sqrt(((own - hydroxyl) ** 2).sum(axis=0)) - _HYDROXYL_REACH
    margins = np.fmin(np.concatenate([from_base, from_hydroxyl]), NO_BOND)
    return np.concatenate([margins[:, : len(rows)], margins[:, len(rows) :]])
