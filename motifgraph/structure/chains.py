"""Chains that a file does not keep apart: strands under one id, and alternative states of one strand."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from motifgraph.arrays import Bools, Floats, Ints
from motifgraph.graph.units import safe_field
from motifgraph.structure.atoms import ResidueTable
from motifgraph.structure.neighbours import close_pairs

#: Bases whose centres are nearer than this cannot both be there. Stacked ones are over 3 A apart.
OVERLAP = 2.5


class AtomRecord(NamedTuple):
    """What places an atom in a strand, in either file format."""

    #: The chain id, with the segment id or subchain.
    chain: Hashable
    number: int
    insertion: Hashable
    residue: Hashable
    #: The name, with the alt id.
    atom: Hashable


def strand_starts(records: Iterable[AtomRecord]) -> list[int]:
    """The atoms, counted in file order, that start a new segment or a strand that reuses residue numbers."""
    starts: list[int] = []
    seen: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
    row, last_drop, previous = 0, 0, None
    for (chain, number, insertion, _), group in itertools.groupby(records, lambda record: record[:4]):
        atoms = [record.atom for record in group]
        if previous and number < previous[1]:
            last_drop = row
        if previous and chain != previous[0]:
            starts.append(row)
            seen.clear()
        elif not seen[number, insertion].isdisjoint(atoms):
            # The new strand may begin below the numbers of the old one.
            starts.append(last_drop if last_drop > (starts[-1] if starts else 0) else row)
            seen.clear()
        seen[number, insertion].update(atoms)
        row, previous = row + len(atoms), (chain, number)
    return starts


def distinct_chains(table: ResidueTable) -> list[str]:
    """Each residue's chain id, such that no number repeats: a second strand of chain A becomes A-2."""
    safe = {name: safe_field(name) for name in set(table.chain)}
    names = [safe[name] for name in table.chain]
    sites = list(zip(table.number, table.insertion))
    if len(set(zip(names, sites))) == len(names):
        return names
    taken, current, copies = set(names), {name: name for name in names}, Counter(set(names))
    seen: set[tuple[str, tuple[int, str]]] = set()
    for _, group in itertools.groupby(range(len(names)), table.part.tolist().__getitem__):
        rows = list(group)
        name = names[rows[0]]
        clashes = any((current[name], sites[row]) in seen for row in rows)
        for row in rows:
            if clashes or (current[name], sites[row]) in seen:
                while current[name] in taken:
                    copies[name] += 1
                    current[name] = f"{name or 'chain'}-{copies[name]}"
                taken.add(current[name])
                clashes = False
            seen.add((current[name], sites[row]))
            names[row] = current[name]
    return names


def lesser_states(centres: Floats, chains: Ints, occupancy: Floats) -> Bools:
    """The nucleotides that lie on top of a more occupied chain, or of an earlier one as occupied.

    A chain goes as a whole if half of its bases do. Otherwise only those go that are partly occupied.
    """
    lesser = np.zeros(len(chains), bool)
    if chains.min() == chains.max():
        return lesser
    i, j = close_pairs(centres, centres, OVERLAP)
    i, j = i[chains[i] != chains[j]], j[chains[i] != chains[j]]
    rivals = np.unique(chains[i]).tolist()
    standing = np.zeros(len(chains), bool)
    for chain in sorted(rivals, key=lambda chain: -round(float(occupancy[chains == chain].mean()), 2)):
        own = chains == chain
        covered = np.unique(i[own[i] & standing[j]])
        if 2 * len(covered) >= np.isfinite(centres[own, 0]).sum():
            lesser |= own
        lesser[covered[occupancy[covered] < 1]] = True
        standing |= own & ~lesser
    return lesser
