"""Backbone links by distance, and the 5' to 3' order that follows from them."""

import numpy as np

from motifgraph.arrays import Bools, Floats, Ints, norms
from motifgraph.graph.geometry import SLOT
from motifgraph.structure.neighbours import close_pairs

_BOND = 2.3
#: Neighbours in numbering stay linked across the stretched bonds of predicted and low-resolution models.
_STRETCHED_BOND = 5.0
#: Without phosphates, or without sugars, the same test on whichever atom both residues have.
_STAND_INS = (("C4'", 8.0), ("P", 8.5))


def order_strands(atoms: Floats, chains: Ints, parts: Ints, numbers: Ints) -> tuple[Ints, Bools]:
    """An order with each chain together and each strand 5' to 3', and `linked` in that order.

    A residue is linked to the one whose P is bonded to its O3' (or its O2', in a 2'-5' link), wherever in
    the chain the file lists it. A circle is cut before its first residue.
    """
    size = len(atoms)
    phosphorus, end = atoms[:, SLOT["P"]], atoms[:, SLOT["O3'"]]
    bond = np.fmin(norms(phosphorus[1:] - end[:-1]), norms(phosphorus[1:] - atoms[:-1, SLOT["O2'"]]))
    numbered_on = (parts[1:] == parts[:-1]) & (np.abs(np.diff(numbers)) <= 1)
    bonded = (bond <= _BOND) & (chains[1:] == chains[:-1])
    following = np.append(np.where(bonded, np.arange(1, size), -1), -1)
    entered = np.append(False, bonded)

    tails, heads = np.flatnonzero(following < 0), np.flatnonzero(~entered)
    near_tails, near_heads = close_pairs(end[tails], phosphorus[heads], _BOND)
    for tail, head in zip(tails[near_tails].tolist(), heads[near_heads].tolist()):
        if tail != head and chains[tail] == chains[head] and following[tail] < 0 and not entered[head]:
            following[tail], entered[head] = head, True

    reach = norms(phosphorus[1:] - end[:-1]) / _STRETCHED_BOND
    for name, limit in _STAND_INS:
        reach = np.where(np.isnan(reach), norms(np.diff(atoms[:, SLOT[name]], axis=0)) / limit, reach)
    stretched = np.flatnonzero(numbered_on & (reach <= 1) & (following[:-1] < 0) & ~entered[1:])
    following[stretched], entered[stretched + 1] = stretched + 1, True

    order = np.array(_walk(following.tolist(), [*np.flatnonzero(~entered).tolist(), *range(size)]))
    linked = np.append(following[order[:-1]] == order[1:], False)
    strand = np.cumsum(np.append(True, ~linked[:-1])) - 1
    # Strands of a chain keep the order of the file, unless the file runs backwards.
    place = np.minimum.reduceat(order, np.flatnonzero(np.append(True, ~linked[:-1])))[strand]
    if 2 * (np.diff(order)[linked[:-1]] < 0).sum() > linked.sum():
        place = -place
    regroup = np.lexsort((place, chains[order]))
    return order[regroup], linked[regroup]


def _walk(following: list[int], starts: list[int]) -> list[int]:
    order, seen = [], bytearray(len(following))
    for index in starts:
        while index >= 0 and not seen[index]:
            seen[index] = True
            order.append(index)
            index = following[index]
    return order
