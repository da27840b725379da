"""Chains that a file does not keep apart: strands under one id, and residues under one number."""

import itertools
import string
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import norms, offsets
from motifgraph.errors import InputError
from motifgraph.graph.coordinates import Geometry
from motifgraph.graph.units import safe_field
from motifgraph.structure.reading.atoms import ResidueTable
from motifgraph.structure.reading.overlaps import OVERLAP
from motifgraph.structure.reading.strand_order import bonded_to_next, within_reach

_INSERTION_CODES = string.ascii_uppercase + string.ascii_lowercase
#: With fewer atoms, what follows a repeated name is a stray atom and not a residue of its own.
_FEWEST_ATOMS = 5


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
    #: Where each atom of each site was met.
    seen: dict[Hashable, int] = {}
    row, last_drop, previous = 0, 0, None
    for (chain, number, insertion, _), group in itertools.groupby(records, lambda record: record[:4]):
        for atoms in _residues([(number, insertion, record.atom) for record in group]):
            if previous and number < previous[1]:
                last_drop = row
            if previous and chain != previous[0]:
                starts.append(row)
                seen.clear()
            elif earlier := [seen[atom] for atom in atoms if atom in seen]:
                # The new strand may begin below the numbers of the old one.
                starts.append(last_drop if last_drop > max(earlier) else row)
                seen = {atom: place for atom, place in seen.items() if place >= starts[-1]}
            seen.update(dict.fromkeys(atoms, row))
            row, previous = row + len(atoms), (chain, number)
    return starts


def _residues(atoms: list[Hashable]) -> Iterator[list[Hashable]]:
    """Atoms that share a residue name and number, parted where a whole further residue begins."""
    runs: list[dict[Hashable, None]] = [{}]
    for atom in atoms:
        if atom in runs[-1]:
            runs.append({})
        runs[-1][atom] = None
    whole = all(len(run) >= _FEWEST_ATOMS for run in runs) or all(run == runs[0] for run in runs)
    yield from map(list, runs) if whole else [atoms]


def with_repeats_in_strand(table: ResidueTable, geometry: Geometry) -> tuple[ResidueTable, list[int]]:
    """The table with insertion codes where a number repeats within a strand, and the rows that got one."""
    if len(set(zip(table.chain, table.number, table.insertion))) == len(table.name):
        return table, []
    steps = np.diff(table.number)
    on_top = norms(np.diff(geometry.centres, axis=0)) <= OVERLAP
    carries_on = bonded_to_next(table, geometry.atoms) | (steps == 0) & (
        within_reach(geometry.atoms) | on_top
    )
    carries_on &= np.array(table.chain[1:]) == np.array(table.chain[:-1])
    part = offsets((np.diff(table.part) != 0) & ~carries_on)
    # A repeat at the start of a part, or after a break within one, begins another strand.
    may_carry_on = [False, *(carries_on | (steps == 1) & (np.diff(part) == 0)).tolist()]
    insertions, renamed = list(table.insertion), []
    taken = set(zip(part.tolist(), table.number, insertions))
    seen: set[tuple[int, int, str]] = set()
    for row, site in enumerate(zip(part.tolist(), table.number, table.insertion)):
        if site in seen and may_carry_on[row]:
            code = next((code for code in _INSERTION_CODES if (*site[:2], code) not in taken), None)
            if code is None:
                raise InputError(f"too many residues of one strand are numbered {site[1]}; renumber them")
            insertions[row] = code
            taken.add((*site[:2], code))
            renamed.append(row)
        elif site in seen:
            seen.clear()
        seen.add(site)
    return replace(table, part=part, insertion=insertions), renamed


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
