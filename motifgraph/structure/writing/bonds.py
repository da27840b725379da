"""The covalent bonds of nucleotides, which a file must state where atoms of several structures overlap."""

from collections import defaultdict

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints, norms
from motifgraph._runtime.grouping import grouped
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT, Geometry
from motifgraph.structure.geometry.bases import HEAVY

#: Angstroms. Atoms that are two bonds apart are at about 2.4.
LONGEST_BOND = 2.3
_BACKBONE = "P-OP1 P-OP2 P-O5' O5'-C5' C5'-C4' C4'-O4' C4'-C3' C3'-O3' C3'-C2' C2'-O2' C2'-C1' C1'-O4'"
_DOUBLE = {
    "A": "N7-C8 C4-C5 C6-N1 C2-N3",
    "C": "C2-O2 N3-C4 C5-C6",
    "G": "N7-C8 C4-C5 C6-O6 C2-N3",
    "U": "C2-O2 C4-O4 C5-C6",
}
_DOUBLE |= {"DA": _DOUBLE["A"], "DC": _DOUBLE["C"], "DG": _DOUBLE["G"], "DT": _DOUBLE["U"]}
#: The residues whose bonds every program knows.
STANDARD = frozenset(_DOUBLE)


def _parent_bonds() -> Ints:
    """(5, bonds, 2) slots, indexed by `InteractionGraph.bases` and padded with (0, 0)."""
    table = np.zeros((len(HEAVY), 25, 2), int)
    backbone = [[SLOT[name] for name in bond.split("-")] for bond in _BACKBONE.split()]
    for base, atoms in enumerate(HEAVY):
        within = np.argwhere(np.triu(norms(atoms[:, None] - atoms) < 1.6, 1)) + FIRST_BASE_SLOT
        slots = [*backbone, [SLOT["C1'"], FIRST_BASE_SLOT], *within.tolist()]
        table[base, : len(slots)] = slots
    return table


_SLOTS = _parent_bonds()


def bond_order(residue: str, first: str, second: str) -> str:
    """As mmCIF spells it. A modification may change the parent's orders, so there they are unknown."""
    if residue not in STANDARD:
        return "?"
    double = f"P-OP1 {_DOUBLE[residue]}".split()
    return "doub" if f"{first}-{second}" in double or f"{second}-{first}" in double else "sing"


def residue_bonds(
    residues: list[str], bases: Ints, geometry: Geometry
) -> tuple[list[tuple[str, str, str]], list[tuple[int, str, str]]]:
    """The bonds within residues, between atoms by name: those of the parent base that the atoms show.

    First those that hold for every residue of a name, and then by row those that hold only for some, as
    where one name stands for both a purine and a pyrimidine.
    """
    slots = _SLOTS[bases]
    ends = geometry.atoms[np.arange(len(slots))[:, None, None], slots]
    bonded: Bools = (norms(ends[:, :, 0] - ends[:, :, 1]) <= LONGEST_BOND) & (slots[..., 1] > 0)
    names = np.where(np.isfinite(geometry.atoms[..., 0]), geometry.atom_names, b"")
    keys = np.column_stack([names.view(np.uint8), bonded, bases.astype(np.uint8)])
    alike = grouped(zip(zip(residues, keys.view(f"V{keys.shape[1]}").ravel().tolist()), range(len(keys))))
    forms = defaultdict(list)
    for (residue, _), rows in alike.items():
        atoms = [name.decode("latin-1") for name in names[rows[0]].tolist()]
        own = [sorted((atoms[i], atoms[j])) for i, j in slots[rows[0], bonded[rows[0]]].tolist()]
        forms[residue].append((rows, atoms, {(first, second) for first, second in own}))
    general, particular = [], []
    for residue, seen in forms.items():
        anywhere = set().union(*(bonds for _, _, bonds in seen))
        disputed = {
            (first, second)
            for _, atoms, bonds in seen
            for first, second in anywhere - bonds
            if first in atoms and second in atoms
        }
        general += [(residue, *bond) for bond in sorted(anywhere - disputed)]
        for rows, _, bonds in seen:
            particular += [(row, *bond) for bond in sorted(bonds & disputed) for row in rows]
    return general, particular
