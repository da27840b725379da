"""From residues to nucleotides: parent bases, atoms in fixed slots, and frames."""

from typing import NamedTuple

import gemmi
import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms
from motifgraph.alphabet import BASES, encode_bases
from motifgraph.errors import InputError
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT, SLOTS, Geometry
from motifgraph.graph.units import parent_base
from motifgraph.structure.geometry.bases import BASE_ATOMS, HEAVY, fit_frames
from motifgraph.structure.reading.atoms import ResidueTable, lookup, packed, unpacked
from motifgraph.structure.reading.recognition import STANDARD_RESIDUES, recognise_base

_SYNONYMS = {name.replace("'", "*"): name for name in SLOT} | {"O1P": "OP1", "O2P": "OP2"}
_BASE_NAMES = {name for names in BASE_ATOMS.values() for name in names}
_KNOWN = np.sort(packed(list({*SLOT, *_SYNONYMS, *_BASE_NAMES})))
_MODERN_NAMES = [_SYNONYMS.get(name, name) for name in unpacked(_KNOWN)]
_MODERN = packed(_MODERN_NAMES)
_BASE_SLOTS = [{name: slot for slot, name in enumerate(BASE_ATOMS[base], FIRST_BASE_SLOT)} for base in BASES]
#: By base and known atom name: the slot, or -1.
_SLOT_OF = np.array(
    [[(SLOT | slots).get(name, -1) for name in _MODERN_NAMES] for slots in [*_BASE_SLOTS, {}]]
)
_IS_BASE_NAME = np.array([name in _BASE_NAMES for name in _MODERN_NAMES])
_BASE_SIZE = np.isfinite(HEAVY[..., 0]).sum(axis=1)
_MAX_RESIDUE_ATOMS = 300


class Nucleotides(NamedTuple):
    """One row for each residue of a table."""

    sequence: str
    geometry: Geometry
    #: The atoms show another base than the name gives, or the name gives none.
    misnamed: Bools
    #: A standard residue lacks atoms of its base.
    incomplete: Bools


def build_nucleotides(table: ResidueTable) -> Nucleotides:
    """The parent base and geometry of every residue."""
    known, is_known = lookup(table.atom_name, _KNOWN)
    names = np.where(is_known, _MODERN[known], table.atom_name)
    letters = [STANDARD_RESIDUES.get(name) or _tabulated_parent(name) for name in table.name]
    bases = encode_bases("".join(letters))
    slots = np.where(is_known, _SLOT_OF[bases[table.residue], known], -1)
    placed = np.flatnonzero(slots >= 0)
    atom_at = np.full((len(letters), SLOTS), -1)
    atom_at[table.residue[placed], slots[placed]] = placed
    holder = atom_at[table.residue[placed], slots[placed]]
    repeated = placed[(holder != placed) & (table.atom_name[holder] == table.atom_name[placed])]
    if repeated.size:
        residue = table.residue[repeated[0]]
        name = unpacked(names[repeated[:1]])[0]
        raise InputError(
            f"{table.name[residue]} {table.number[residue]} has two atoms named {name}; give strands their "
            "own chain ids, conformers their own alt ids, and models their own MODEL records"
        )

    # Names are trusted only for a standard residue that has exactly the atoms of its base.
    standard = np.array([name in STANDARD_RESIDUES for name in table.name])
    doubtful = ~standard | _lack_base_atoms(atom_at, bases)
    doubtful[table.residue[is_known & _IS_BASE_NAME[known] & (slots < 0)]] = True
    bounds = np.searchsorted(table.residue, np.arange(len(letters) + 1))
    for residue in np.flatnonzero(doubtful).tolist():
        rows = np.arange(bounds[residue], bounds[residue + 1])
        letters[residue] = _recognise(table, names, rows, letters[residue], atom_at[residue])

    sequence = "".join(letters)
    atoms = np.vstack([table.position, np.full((1, 3), np.nan)])[atom_at]
    _check_scale(atoms)
    atom_names = np.append(names, np.uint64(0))[atom_at].view("S8")
    parents = encode_bases(sequence)
    centres, frames = fit_frames(parents, atoms[:, FIRST_BASE_SLOT:])
    geometry = Geometry(atoms, atom_names, centres, frames, table.b_factor)
    return Nucleotides(sequence, geometry, parents != bases, standard & _lack_base_atoms(atom_at, parents))


def _check_scale(atoms: Floats) -> None:
    """In nanometres, or with every atom at the origin, a structure would seem to have no interactions."""
    bonds = norms(atoms[:, SLOT["C1'"]] - atoms[:, SLOT["O4'"]])
    if 2 * ((bonds < 0.7) | (bonds > 2.4)).sum() > np.isfinite(bonds).sum():
        length = np.nanmedian(bonds)
        raise InputError(
            f"its C1'-O4' bonds are {length:.2f} long, not 1.4; coordinates must be in angstroms"
        )


def _lack_base_atoms(atom_at: Ints, bases: Ints) -> Bools:
    lacking: Bools = (atom_at[:, FIRST_BASE_SLOT:] >= 0).sum(axis=1) < _BASE_SIZE[bases]
    return lacking


def _tabulated_parent(name: str) -> str:
    known = gemmi.find_tabulated_residue(name) if name.isascii() else None
    letter = known.one_letter_code.upper() if known and known.is_nucleic_acid() else "N"
    return letter if letter in "ACGUT" else parent_base(name)


def _recognise(table: ResidueTable, names: Ints, rows: Ints, named: str, atom_at: Ints) -> str:
    """The parent base by its atoms, whose slots are filled in. If they do not tell, the name stands."""
    heavy = {
        name: row
        for name, row in zip(unpacked(names[rows]), rows.tolist())
        if name[:1].isalpha() and name[0] not in "HD"
    }
    positions = table.position[list(heavy.values())]
    if len(heavy) >= _MAX_RESIDUE_ATOMS or not (found := recognise_base(list(heavy), positions)):
        return named
    parent, roles = found
    # The substituent at position 4 or 6 tells C from U and A from G. Without it the name knows better.
    is_bare = min(roles.get("N4", 0), roles.get("N6", 0)) < 0
    if is_bare and named != "N" and (named in "AG") == (parent == "A"):
        parent = named.replace("T", "U")
    heavy_rows = [*heavy.values(), -1]
    atom_at[FIRST_BASE_SLOT:] = -1
    if atom_at[SLOT["C1'"]] < 0:
        atom_at[SLOT["C1'"]] = heavy_rows[roles["C1'"]]
    for name, slot in _BASE_SLOTS[BASES.index(parent)].items():
        atom_at[slot] = heavy_rows[roles.get(name, -1)]
    return "T" if parent == "U" and named == "T" else parent
