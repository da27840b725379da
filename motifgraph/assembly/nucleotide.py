"""One nucleotide: its frame, atoms, bonds and conformation.

The frame has the axes of the standard base and its origin where C1' belongs, so any base can take the place
of any other on the same sugar.
"""

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms
from motifgraph.alphabet import BASES
from motifgraph.graph.coordinates import BACKBONE_ATOMS, FIRST_BASE_SLOT, SLOT, SLOTS
from motifgraph.structure.geometry.bases import BASE_ATOMS, HEAVY

GLYCOSIDIC_BOND = 1.47
#: By base: the mean of its atoms, and the atoms, in the nucleotide's frame.
BASE_CENTRE = np.array([0, GLYCOSIDIC_BOND, 0]) - HEAVY[:4, 0]
BASE_SHAPE = HEAVY[:4] + BASE_CENTRE[:, None]
#: By base: the name in each slot, or "".
ATOM_NAMES = [[*BACKBONE_ATOMS, *BASE_ATOMS[base], "", "", ""][:SLOTS] for base in BASES]
#: By base: the slots of three atoms that span it.
CORNERS = np.array(
    [
        [ATOM_NAMES[code].index(name) for name in names.split()]
        for code, names in enumerate(("C8 C2 C6", "C6 C2 C4", "C8 C2 C6", "C6 C2 C4"))
    ]
)
CORNER_SHAPES = np.take_along_axis(BASE_SHAPE, CORNERS[..., None] - FIRST_BASE_SLOT, 1)

#: Slots from here on are those of the next nucleotide.
NEXT = SLOTS
_NAMED = SLOT | {"N": FIRST_BASE_SLOT} | {f"+{name}": NEXT + slot for name, slot in SLOT.items()}


def slots(groups: str) -> Ints:
    """Rows of slots from text like "O3' +P, C1' N". N is the glycosidic atom; + is the next nucleotide."""
    return np.array([[_NAMED[name] for name in group.split()] for group in groups.split(",")])


BACKBONE_BONDS = slots(
    "P OP1, P OP2, P O5', O5' C5', C5' C4', C4' O4', C4' C3', C3' O3', C3' C2', C2' O2', C2' C1', C1' O4', "
    "C1' N, O3' +P"
)
#: The medians in 1S72.
BOND_LENGTHS = np.array(
    [1.48, 1.48, 1.59, 1.44, 1.51, 1.45, 1.52, 1.42, 1.52, 1.41, 1.53, 1.42, GLYCOSIDIC_BOND, 1.61]
)
#: A centre and three of its neighbours, in the order that gives natural RNA a positive volume.
CHIRAL_CENTRES = slots("C1' O4' C2' N, C2' C1' O2' C3', C3' C2' O3' C4', C4' O4' C5' C3', P OP1 O5' OP2")

SOUTH, SYN = 1, 2


def _count_bonds(base: int) -> Ints:
    bonded = np.eye(2 * SLOTS, dtype=bool)
    bonded[tuple(BACKBONE_BONDS.T)] = bonded[tuple(BACKBONE_BONDS[:-1].T + NEXT)] = True
    bonded[FIRST_BASE_SLOT:SLOTS, FIRST_BASE_SLOT:SLOTS] = (
        norms(BASE_SHAPE[base, :, None] - BASE_SHAPE[base]) < 1.6
    )
    within = [np.linalg.matrix_power(bonded | bonded.T, steps) for steps in range(4)]
    counts: Ints = 4 - np.sum(within, axis=0)[:SLOTS]
    return counts


#: By base: the bonds from each atom to each atom of this nucleotide and the next, or 4 if there are more.
SEPARATION = np.array([_count_bonds(base) for base in range(4)])


def separations(bases: Ints, linked: Bools, first: Ints, second: Ints) -> Ints:
    """`SEPARATION` for atoms first < second, which are numbered through all nucleotides and slots."""
    owner = first // SLOTS
    ahead = second - owner * SLOTS
    near = ahead < SLOTS * (1 + linked[owner])
    return np.where(near, SEPARATION[bases[owner], first % SLOTS, np.where(near, ahead, 0)], 4)


def nucleotide_frames(bases: Ints, centres: Floats, rotations: Floats) -> Floats:
    """(n, 3, 4), from the base centres and frames of a `Geometry`."""
    origins = centres - np.einsum("nij,nj->ni", rotations, BASE_CENTRE[np.minimum(bases, 3)])
    return np.concatenate([rotations, origins[..., None]], axis=2)


def whole_shapes(bases: Ints, backbones: Floats) -> Floats:
    """(n, SLOTS, 3): these bases on these backbones, in their own frames."""
    return np.concatenate([backbones, BASE_SHAPE[bases]], axis=1)


def with_next(atoms: Floats, linked: Bools) -> Floats:
    """Each nucleotide's atoms followed by those of the next, which are NaN at a strand's end."""
    return np.concatenate([atoms, np.where(linked[:, None, None], np.roll(atoms, -1, 0), np.nan)], axis=1)


def lengths(atoms: Floats, couples: Ints) -> Floats:
    return norms(atoms[..., couples[:, 0], :] - atoms[..., couples[:, 1], :])


def volumes(atoms: Floats, quadruples: Ints) -> Floats:
    """The triple product of the arms from the first atom to the other three."""
    a, b, c = (atoms[..., quadruples[:, k], :] - atoms[..., quadruples[:, 0], :] for k in (1, 2, 3))
    product: Floats = (a * np.cross(b, c)).sum(axis=-1)
    return product


def torsions(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """In degrees, from -180 to 180."""
    first, second = np.cross(b - a, c - b), np.cross(c - b, d - c)
    angles: Floats = np.arctan2(norms(c - b) * ((b - a) * second).sum(-1), (first * second).sum(-1))
    return np.degrees(angles)


def conformations(atoms: Floats) -> Ints:
    """Per nucleotide: SOUTH if delta is over 115 degrees (C2'-endo), plus SYN if chi is within 90 of 0."""
    delta = torsions(*(atoms[:, SLOT[name]] for name in ("C5'", "C4'", "C3'", "O3'")))
    chi = torsions(*(atoms[:, k] for k in (SLOT["O4'"], SLOT["C1'"], FIRST_BASE_SLOT, FIRST_BASE_SLOT + 1)))
    return SOUTH * (np.abs(delta) > 115) + SYN * (np.abs(chi) < 90)
