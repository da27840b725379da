"""Backbone links by distance, and the 5' to 3' order that follows from them."""

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms
from motifgraph.graph.coordinates import SLOT
from motifgraph.structure.geometry.neighbours import close_pairs, come_within
from motifgraph.structure.reading.atoms import ResidueTable

_BOND = 2.3
#: Neighbours in numbering stay linked across the stretched bonds of predicted and low-resolution models.
_STRETCHED_BOND = 5.0
#: Without phosphates, or without sugars, the same test on whichever atom both residues have.
_STAND_INS = (("C4'", 8.0), ("P", 8.5), ("C3'", 8.5), ("C1'", 11.0))
#: Between any atoms of two residues of another backbone. Hydrogen bonds are longer.
_OTHER_BOND = 1.75
#: So many atoms that are neither the base's nor ribose's make a backbone of another kind.
_OTHER_BACKBONE_ATOMS = 5


def bonded_to_next(table: ResidueTable, atoms: Floats) -> Bools:
    """Whether each residue but the last is bonded to the next in the file.

    That is by O3' or O2' to P or, in a backbone such as PNA's that lacks O3' and C4', by any two atoms.
    """
    phosphorus = atoms[1:, SLOT["P"]]
    bond = np.fmin(norms(phosphorus - atoms[:-1, SLOT["O3'"]]), norms(phosphorus - atoms[:-1, SLOT["O2'"]]))
    bonded: Bools = bond <= _BOND
    foreign = _lacks_ribose(atoms)
    if not foreign.any():
        return bonded
    # Beads have no bonds.
    foreign &= np.bincount(table.residue) > 1
    for row in np.flatnonzero(~bonded & (foreign[1:] | foreign[:-1])).tolist():
        bonded[row] = come_within(table.positions_of(row), table.positions_of(row + 1), _OTHER_BOND)
    return bonded


def _lacks_ribose(atoms: Floats) -> Bools:
    return np.isnan(atoms[:, SLOT["O3'"], 0]) & np.isnan(atoms[:, SLOT["C4'"], 0])


def within_reach(atoms: Floats) -> Bools:
    """Whether each residue but the last is near enough to the next to be its neighbour in a rough model."""
    reach = norms(atoms[1:, SLOT["P"]] - atoms[:-1, SLOT["O3'"]]) / _STRETCHED_BOND
    for name, limit in _STAND_INS:
        if not np.isnan(reach).any():
            break
        reach = np.where(np.isnan(reach), norms(np.diff(atoms[:, SLOT[name]], axis=0)) / limit, reach)
    return reach <= 1


def order_strands(table: ResidueTable, atoms: Floats, chains: Ints) -> tuple[Ints, Bools]:
    """An order with each chain together and each strand 5' to 3', and `linked` in that order.

    A residue is linked to the one whose P is bonded to its O3' (or its O2', in a 2'-5' link), wherever in
    the chain the file lists it. A circle is cut before its first residue.
    """
    size = len(atoms)
    phosphorus, end = atoms[:, SLOT["P"]], atoms[:, SLOT["O3'"]]
    numbered_on = (np.diff(table.part) == 0) & (np.abs(np.diff(table.number)) <= 1)
    # Ligands side by side are numbered on too. With all their atoms there, a stand-in is no sign of a bond.
    unplaced = np.bincount(table.residue) - np.isfinite(atoms[..., 0]).sum(axis=1)
    foreign = table.is_ligand_record & _lacks_ribose(atoms) & (unplaced >= _OTHER_BACKBONE_ATOMS)
    numbered_on &= ~(foreign[1:] & foreign[:-1])
    bonded = bonded_to_next(table, atoms) & (chains[1:] == chains[:-1])
    following = np.append(np.where(bonded, np.arange(1, size), -1), -1)
    entered = np.append(False, bonded)

    tails, heads = np.flatnonzero(following < 0), np.flatnonzero(~entered)
    near_tails, near_heads = close_pairs(end[tails], phosphorus[heads], _BOND)
    for tail, head in zip(tails[near_tails].tolist(), heads[near_heads].tolist()):
        if tail != head and chains[tail] == chains[head] and following[tail] < 0 and not entered[head]:
            following[tail], entered[head] = head, True

    stretched = np.flatnonzero(numbered_on & within_reach(atoms) & (following[:-1] < 0) & ~entered[1:])
    following[stretched], entered[stretched + 1] = stretched + 1, True

    order = np.array(walk_strands(following.tolist(), [*np.flatnonzero(~entered).tolist(), *range(size)]))
    linked = np.append(following[order[:-1]] == order[1:], False)
    strand = np.cumsum(np.append(True, ~linked[:-1])) - 1
    # Strands of a chain keep the order of the file, unless the file runs backwards.
    place = np.minimum.reduceat(order, np.flatnonzero(np.append(True, ~linked[:-1])))[strand]
    if 2 * (np.diff(order)[linked[:-1]] < 0).sum() > linked.sum():
        place = -place
    regroup = np.lexsort((place, chains[order]))
    return order[regroup], linked[regroup]


def walk_strands(following: list[int], starts: list[int]) -> list[int]:
    order, seen = [], bytearray(len(following))
    for index in starts:
        while index >= 0 and not seen[index]:
            seen[index] = True
            order.append(index)
            index = following[index]
    return order
