"""Telling a base from its atoms, whatever it and they are called."""

import functools
import itertools

import numpy as np

from motifgraph._kernels.arrays import Floats, norms

#: Names of unmodified nucleotides in the PDB, Amber, CHARMM, GROMACS and Rosetta.
STANDARD_RESIDUES = {
    prefix + base + end: base
    for base in "ACGUT"
    for prefix in ("", "R", "D", "r", "d")
    for end in ("", "5", "3", "N")
}
STANDARD_RESIDUES |= {name: name[0] for name in ("ADE", "CYT", "GUA", "URA", "URI", "THY")}
STANDARD_RESIDUES |= {name: name[1] for name in ("RAD", "RCY", "RGU")}

_BOND_LENGTH = 1.95
_PURINE_RING = ("N1", "C2", "N3", "C4", "C5", "C6", "N7", "C8", "N9")


def _ring_through(start: int, size: int, bonds: list[list[int]], avoid: int) -> list[int] | None:
    paths = [[start]]
    for _ in range(size - 1):
        paths = [
            [*path, atom] for path in paths for atom in bonds[path[-1]] if atom != avoid and atom not in path
        ]
    return next((path for path in paths if start in bonds[path[-1]]), None)


def recognise_base(names: list[str], positions: Floats) -> tuple[str, dict[str, int]] | None:
    """The parent base, and which atom plays each of its atoms, from the bonds around C1'.

    Takes heavy atoms, with elements read from their names. In pseudouridine C5 plays N1. Inosine is a G
    that lacks N2. Where C1' carries no base, as in PNA, the atom on N9 or N1 plays C1'. None if nothing
    carries a purine-like or pyrimidine-like ring.
    """
    if {"C1'", "N9", "N1"}.isdisjoint(names):
        return None
    return _recognise_bonds(tuple(names), (norms(positions[:, None] - positions) < _BOND_LENGTH).tobytes())


@functools.lru_cache(512)
def _recognise_bonds(names: tuple[str, ...], matrix: bytes) -> tuple[str, dict[str, int]] | None:
    """The same few modified residues come again and again."""
    nitrogen = next((names.index(name) for name in ("N9", "N1") if name in names), None)
    close = np.frombuffer(matrix, bool).reshape(len(names), -1) & ~np.eye(len(names), dtype=bool)
    if close.sum(axis=1).max() > 6:
        return None
    bonds: list[list[int]] = [[] for _ in names]
    for atom, other in np.argwhere(close).tolist():
        bonds[atom].append(other)
    anchors = [names.index("C1'")] if "C1'" in names else []
    if nitrogen is not None:
        anchors += [atom for atom in bonds[nitrogen] if names[atom] not in _PURINE_RING]
    # Some analogues are numbered like any other compound, and only a ring with an oxygen shows the sugar.
    sugars = (
        atom
        for oxygen, name in enumerate(names)
        if name[0] == "O" and _ring_through(oxygen, 5, bonds, -1)
        for atom in bonds[oxygen]
    )
    for anchor in itertools.chain(anchors, sugars):
        if found := _base_on(anchor, names, bonds):
            return found[0], found[1] | {"C1'": anchor}
    return None


def _base_on(sugar: int, names: tuple[str, ...], bonds: list[list[int]]) -> tuple[str, dict[str, int]] | None:
    def outside(atom: int, ring: list[int], elements: str) -> int:
        return next((other for other in bonds[atom] if other not in ring and names[other][0] in elements), -1)

    for glycosidic in bonds[sugar]:
        if five := _ring_through(glycosidic, 5, bonds, sugar):
            for n9, c4, c5, n7, c8 in (five, five[:1] + five[:0:-1]):
                six = _ring_through(c4, 6, bonds, n9)
                if six and c5 in (six[1], six[-1]):
                    _, n3, c2, n1, c6, _ = six if six[-1] == c5 else six[:1] + six[:0:-1]
                    ring = dict(zip(_PURINE_RING, (n1, c2, n3, c4, c5, c6, n7, c8, n9)))
                    if (keto := outside(c6, six, "OS")) >= 0:
                        return "G", ring | {"O6": keto, "N2": outside(c2, six, "N")}
                    return "A", ring | {"N6": outside(c6, six, "N")}
        elif six := _ring_through(glycosidic, 6, bonds, sugar):
            # C2 is the neighbour that carries an oxygen, or failing that, is followed by a nitrogen.
            n1, c2, n3, c4, c5, c6 = max(
                (six, six[:1] + six[:0:-1]),
                key=lambda way: (outside(way[1], way, "OS") >= 0, names[way[2]][0] == "N"),
            )
            ring = {"N1": n1, "C2": c2, "N3": n3, "C4": c4, "C5": c5, "C6": c6, "O2": outside(c2, six, "OS")}
            if (keto := outside(c4, six, "OS")) >= 0:
                return "U", ring | {"O4": keto}
            return "C", ring | {"N4": outside(c4, six, "N")}
    return None
