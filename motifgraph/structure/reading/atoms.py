"""The atoms of a gemmi model as columns, one conformer per residue."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import gemmi
import numpy as np

from motifgraph._kernels.arrays import Array, Bools, Floats, Ints, offsets, ranges, run_starts
from motifgraph.errors import InputError
from motifgraph.structure.reading.recognition import STANDARD_RESIDUES

MAX_COORDINATE = 1e6


class NoNucleotidesError(InputError):
    """A model holds only other molecules."""


def packed(names: list[str] | Array) -> Ints:
    """Names of up to eight bytes as integers, which compare much faster."""
    return np.ascontiguousarray(names, "S8").view(np.uint64)


def unpacked(names: Ints) -> list[str]:
    return [name.decode("latin-1") for name in names.view("S8").tolist()]


_CHARACTERS = [chr(code).strip(" \0") for code in range(256)]
_SUGAR_MARKS = packed(["C1'", "C1*"])
#: Every purine and pyrimidine has these, whatever backbone carries it.
_RING_ATOMS = np.sort(packed(["N1", "C2", "N3", "C4", "C5", "C6"]))
_BEADS = np.sort(packed(["P", "C4'", "C4*", "C3'", "C3*"]))
_PAIRING_ATOMS = np.sort(packed(["N1", "N3", "O6"]))
_ATOM_COLUMNS = ("residue", "atom_name", "position")
_STANDARD_NAMES = np.sort(packed(list(STANDARD_RESIDUES)))


def lookup(values: Ints, ordered: Ints) -> tuple[Ints, Bools]:
    """Where each value is in a sorted array, and whether it is there."""
    places = np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)
    return places, ordered[places] == values


@dataclass(frozen=True)
class ResidueTable:
    """The residues that may be nucleotides, in file order."""

    #: Per residue. A part is a stretch of one chain that the file sets apart, as TER does.
    part: Ints
    chain: list[str]
    subchain: list[str]
    name: list[str]
    number: list[int]
    insertion: list[str]
    alt: list[str]
    is_ligand_record: Bools
    occupancy: Floats
    b_factor: Floats
    #: Per atom.
    residue: Ints
    atom_name: Ints
    position: Floats

    def repeats_numbers(self) -> bool:
        """Whether a part uses a residue number twice. gemmi merges such residues if their names agree."""
        sites = set(zip(self.part.tolist(), self.number, self.insertion))
        # A merged residue has its last atom twice, unless only one of the two has that atom.
        last_names = self.atom_name[np.append(run_starts(self.residue)[1:], True)]
        if np.count_nonzero(self.atom_name == last_names[self.residue]) > len(last_names):
            return True
        sugars = self.residue[(self.atom_name == _SUGAR_MARKS[0]) | (self.atom_name == _SUGAR_MARKS[1])]
        return len(sites) < len(self.number) or bool((sugars[1:] == sugars[:-1]).any())

    def pairing_atoms(self) -> Bools:
        """N1, N3 and O6: every canonical pair and every G tetrad has a hydrogen bond between two of them."""
        return lookup(self.atom_name, _PAIRING_ATOMS)[1]

    def positions_of(self, row: int) -> Floats:
        return self.position[slice(*np.searchsorted(self.residue, [row, row + 1]))]

    def take(self, rows: Ints) -> "ResidueTable":
        """These residues, in this order."""
        residue, atoms = ranges(np.searchsorted(self.residue, rows), np.searchsorted(self.residue, rows + 1))
        columns: dict[str, Any] = {
            name: [column[row] for row in rows.tolist()] if isinstance(column, list) else column[rows]
            for name, column in vars(self).items()
            if name not in _ATOM_COLUMNS
        }
        return ResidueTable(
            **columns, residue=residue, atom_name=self.atom_name[atoms], position=self.position[atoms]
        )

    @staticmethod
    def concatenate(tables: Sequence["ResidueTable"]) -> "ResidueTable":
        parts = offsets([int(table.part.max()) + 1 for table in tables])
        residues = offsets([len(table.name) for table in tables])
        tables = [
            replace(table, part=table.part + part, residue=table.residue + residue)
            for table, part, residue in zip(tables, parts, residues)
        ]
        columns: dict[str, Any] = {}
        for field in fields(ResidueTable):
            pieces = [getattr(table, field.name) for table in tables]
            is_list = isinstance(pieces[0], list)
            columns[field.name] = [*itertools.chain(*pieces)] if is_list else np.concatenate(pieces)
        return ResidueTable(**columns)


def _flatten(model: gemmi.Model) -> tuple[gemmi.FlatStructure, list[str], Ints]:
    """The model's columns, its chain names, and where each chain ends."""
    single = gemmi.Structure()
    single.add_model(model)
    names = [chain.name for chain in model]
    # FlatStructure holds only short names, so chains go by their position.
    for chain in single[0]:
        chain.name = "A"
    try:
        flat = gemmi.FlatStructure(single)
    except RuntimeError:
        for chain in single[0]:
            for residue in chain:
                residue.subchain, residue.entity_id, residue.name = residue.subchain[:7], "", residue.name[:7]
        flat = gemmi.FlatStructure(single)
    return flat, names, np.cumsum([chain.count_atom_sites() for chain in model])


def _name_column(characters: object) -> Ints:
    """gemmi's (n, 8) characters as packed names."""
    return np.asarray(characters).view(np.uint64).ravel()


def _characters(codes: Ints) -> list[str]:
    return [_CHARACTERS[code] for code in codes.astype(np.uint8).tolist()]


def tabulate_residues(model: gemmi.Model) -> ResidueTable:
    try:
        flat, chain_names, chain_ends = _flatten(model)
    except (RuntimeError, UnicodeDecodeError) as error:
        raise InputError(f"unreadable names: {error}") from None
    atom_names, residue_names = _name_column(flat.atom_names), _name_column(flat.residue_names)
    numbers, insertions = flat.resnums, flat.icodes
    starts = run_starts(residue_names, numbers, insertions)
    starts[chain_ends[chain_ends < len(starts)]] = True
    residue: Ints = np.cumsum(starts, dtype=int) - 1
    wanted = lookup(residue_names[starts], _STANDARD_NAMES)[1]
    wanted[residue[(atom_names == _SUGAR_MARKS[0]) | (atom_names == _SUGAR_MARKS[1])]] = True
    first_atoms = np.flatnonzero(starts)
    molecules = run_starts(
        np.searchsorted(chain_ends, first_atoms, side="right"), _name_column(flat.subchains)[first_atoms]
    )
    wanted |= _sugarless_nucleotides(atom_names, residue, wanted, molecules)
    rows = np.flatnonzero(wanted[residue])
    if not rows.size:
        raise NoNucleotidesError("no nucleotides among its atoms")

    altlocs, occupancies = flat.altlocs[rows], flat.occ[rows]
    part = np.searchsorted(chain_ends, rows, side="right")
    if altlocs.any():
        sites = np.cumsum(run_starts(part, numbers[rows], insertions[rows]), dtype=int)
        keep = _most_occupied(sites, residue[rows], altlocs, occupancies)
        rows, part, altlocs, occupancies = rows[keep], part[keep], altlocs[keep], occupancies[keep]
    starts = run_starts(residue[rows])
    first_atoms = np.flatnonzero(starts)
    heads = rows[first_atoms]
    sizes = np.diff(first_atoms, append=len(rows))
    table = ResidueTable(
        part=part[first_atoms],
        chain=[chain_names[index] for index in part[first_atoms].tolist()],
        subchain=unpacked(_name_column(flat.subchains)[heads]),
        name=unpacked(residue_names[heads]),
        number=numbers[heads].tolist(),
        insertion=_characters(insertions[heads]),
        alt=_characters(np.maximum.reduceat(altlocs, first_atoms)),
        is_ligand_record=(flat.entity_type[heads] != gemmi.EntityType.Polymer.value)
        & (flat.het_flags[heads] == ord("H")),
        occupancy=np.add.reduceat(occupancies, first_atoms) / sizes,
        b_factor=np.add.reduceat(flat.b_iso[rows], first_atoms) / sizes,
        residue=np.cumsum(starts) - 1,
        atom_name=atom_names[rows],
        position=flat.pos[rows],
    )
    if not np.abs(table.position).max() < MAX_COORDINATE:
        bad = table.residue[np.argmin((np.abs(table.position) < MAX_COORDINATE).all(axis=1))]
        raise InputError(
            f"{table.name[bad]} {table.number[bad]} has a coordinate that is not a usable number"
        )
    return table


def _sugarless_nucleotides(atom_names: Ints, residue: Ints, known: Bools, molecule_starts: Bools) -> Bools:
    """Bases on another backbone, such as PNA, and lone beads, if a nucleotide is next to them."""
    rows = np.flatnonzero(~known[residue])
    if not rows.size:
        return known
    names, owners = atom_names[rows], residue[rows]
    ring_atoms, beads = (
        np.bincount(owners[lookup(names, wanted)[1]], minlength=len(known))
        for wanted in (_RING_ATOMS, _BEADS)
    )
    is_bead = (beads == 1) & (np.bincount(owners, minlength=len(known)) == 1)
    likely = known | (ring_atoms >= len(_RING_ATOMS)) | is_bead
    couples = likely[1:] & likely[:-1] & ~molecule_starts[1:]
    found: Bools = np.append(couples, False) | np.append(False, couples)
    return found


def _most_occupied(sites: Ints, residues: Ints, altlocs: Ints, occupancies: Floats) -> Bools:
    """Which atoms to keep: at each site the conformer of highest mean occupancy, the first letter on a tie.

    Two residue types at one site are conformers like any others.
    """
    alternate = np.flatnonzero(altlocs)
    keys = sites[alternate] * 256 + altlocs[alternate].astype(np.uint8)
    conformers, first, which, sizes = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    mean = (np.bincount(which, occupancies[alternate]) / sizes).round(3)
    order = np.lexsort((conformers, -mean, conformers // 256))
    winners = order[run_starts(conformers[order] // 256)]
    keep: Bools = altlocs == 0
    keep[alternate] = np.isin(which, winners)
    # Atoms that a losing residue type shares among its conformers go with it.
    losing = np.setdiff1d(residues[alternate], residues[alternate[first[winners]]])
    keep &= ~np.isin(residues, losing)
    return keep
