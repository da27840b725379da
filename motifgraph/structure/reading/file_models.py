"""Reading a structure into graphs that have a backbone and coordinates, but no interactions yet."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph._runtime.files import PathLike
from motifgraph.errors import InputError
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT, Geometry
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, safe_field
from motifgraph.structure.reading.assemblies import Operator, are_rigid, list_operators
from motifgraph.structure.reading.assembly_files import with_copies_joined
from motifgraph.structure.reading.atoms import ResidueTable
from motifgraph.structure.reading.boxes import made_whole, torn_residues
from motifgraph.structure.reading.chains import distinct_chains, with_repeats_in_strand
from motifgraph.structure.reading.gemmi_models import ParsedModel, parse_models
from motifgraph.structure.reading.in_memory import StructureObject, object_models
from motifgraph.structure.reading.nucleotides import Nucleotides, build_nucleotides
from motifgraph.structure.reading.overlaps import lesser_states
from motifgraph.structure.reading.strand_order import order_strands

Models: TypeAlias = Literal["first", "all"]
SEVERAL_MODELS = "has several models; using the first (--models all uses every one)"
UNWRAPPED = "nucleotides moved across the periodic box, which had split their molecule"
RECODED = "nucleotides given an insertion code because their strand repeats their number"


class Note(NamedTuple):
    """Something in a file that was skipped or repaired."""

    message: str
    units: tuple[UnitId, ...] = ()


@dataclass(frozen=True)
class FileModel:
    #: The deposited nucleotides.
    graph: InteractionGraph
    operators: list[Operator]
    notes: list[Note]


def read_models(
    path: "PathLike | StructureObject", entry: str, models: Models = "first"
) -> Iterator[FileModel]:
    """The models of a PDB or mmCIF file, a `gemmi.Structure` or a `Bio.PDB` structure.

    `entry` becomes the first field of the unit ids. An `InputError` gives the cause but not the file's name,
    which `files.naming` adds. docs/formats.md states the policies.
    """
    if models not in ("first", "all"):
        raise ValueError(f"models must be 'first' or 'all', not {models!r}")
    first_only = models == "first"
    file_name = os.fspath(path) if isinstance(path, str | os.PathLike) else ""

    def select(found: Iterator[ParsedModel]) -> Iterator[ParsedModel]:
        return itertools.islice(with_copies_joined(found, file_name), 1 if first_only else None)

    source = (
        parse_models(path, select) if isinstance(path, str | os.PathLike) else select(object_models(path))
    )
    table = None
    for parsed in source:
        in_ensemble = parsed.has_more or table is not None
        table, unwrapped = made_whole(parsed.residues, parsed.provenance, in_ensemble, table)
        model = _build_model(parsed, entry, table, unwrapped)
        if parsed.is_assembled:
            model.notes.append(Note("its models are the copies of one assembly, and are read together"))
        if first_only and parsed.has_more:
            model.notes.append(Note(SEVERAL_MODELS))
        yield model
    if table is None:
        raise InputError("the structure has no models")


def _build_model(parsed: ParsedModel, entry: str, table: ResidueTable, unwrapped: list[int]) -> FileModel:
    nucleotides = build_nucleotides(table)
    geometry = nucleotides.geometry
    if parsed.missing_end and parsed.model[-1][-1].name == table.name[-1]:
        _check_last_residue(table, geometry, parsed.missing_end)
    table, recoded = with_repeats_in_strand(table, geometry)
    chain_names = distinct_chains(table)
    safe = {name: safe_field(name) for name in {*table.chain, *table.name, *table.alt, *table.insertion}}
    units = [
        UnitId(entry, parsed.number, chain, safe[name], number, safe[alt], safe[insertion])
        for chain, name, number, alt, insertion in zip(
            chain_names, table.name, table.number, table.alt, table.insertion
        )
    ]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(chain_names))}
    chains = np.array([ranks[name] for name in chain_names])
    order, linked = order_strands(table, geometry.atoms, chains)

    ligands, order, linked = _leave_out(_are_ligands(table, nucleotides, order, linked), order, linked)
    if not order.size:
        raise InputError("no nucleotides, only free ligands")
    lesser = lesser_states(geometry, order, linked, chains, table.occupancy)
    states = order[lesser].tolist()
    if states:
        # A nucleotide that goes may have taken a link from the one that stays.
        rest = np.sort(order[~lesser])
        order, linked = order_strands(table.take(rest), geometry.atoms[rest], chains[rest])
        order = rest[order]

    kept = order.tolist()
    has_base = np.isfinite(geometry.centres[order, 0])
    remarks = {
        UNWRAPPED: unwrapped,
        "nucleotides whose atoms lie far apart; if a periodic box split them, make the molecule whole": (
            torn_residues(table)
        ),
        "free nucleotide ligands left out": ligands,
        "nucleotides left out as an alternative state of others, on which they lie": states,
        "nucleotides without a base, which make no pairs or stacks": order[~has_base].tolist(),
        "nucleotides that lack some base atoms": order[has_base & nucleotides.incomplete[order]].tolist(),
        "nucleotides whose name does not give their base, which was told from their atoms": order[
            nucleotides.misnamed[order]
        ].tolist(),
        "nucleotides with alternate conformers, of which the most occupied is used": [
            i for i in kept if table.alt[i]
        ],
        RECODED: sorted(set(recoded) - set(states)),
        "nucleotides given a new chain id because their chain and number are taken": [
            i for i in kept if chain_names[i] != safe[table.chain[i]]
        ],
    }
    notes = [Note(message, tuple(units[i] for i in rows)) for message, rows in remarks.items() if rows]
    graph = InteractionGraph(
        tuple(units[i] for i in kept),
        "".join(nucleotides.sequence[i] for i in kept),
        linked,
        geometry=geometry.take(order),
    )
    if parsed.copies is None or not are_rigid(parsed.copies):
        return FileModel(
            graph, [], [*notes, Note("its assembly is damaged or too large; no symmetry copies built")]
        )
    operators = list_operators(
        parsed.copies, [table.chain[i] for i in kept], [table.subchain[i] for i in kept]
    )
    return FileModel(graph, operators, notes)


def _are_ligands(table: ResidueTable, nucleotides: Nucleotides, order: Ints, linked: Bools) -> Bools:
    """Unlinked residues that are recorded as ligands, or lack a backbone or any sign of a base."""
    geometry = nucleotides.geometry
    no_backbone = np.isnan(geometry.atoms[:, :FIRST_BASE_SLOT, 0]).all(axis=1)
    no_base = np.array([letter == "N" for letter in nucleotides.sequence])
    alone = ~(linked | np.append(False, linked[:-1]))
    ligands: Bools = alone & (table.is_ligand_record | no_backbone | no_base)[order]
    return ligands


def _leave_out(unwanted: Bools, order: Ints, linked: Bools) -> tuple[list[int], Ints, Bools]:
    """The residues left out, and the order and links of the rest."""
    linked = linked & ~np.append(unwanted[1:], False)
    return order[unwanted].tolist(), order[~unwanted], linked[~unwanted]


def _check_last_residue(table: ResidueTable, geometry: Geometry, missing_end: str) -> None:
    """With no closing record, a last nucleotide unlike all the others is the only sign of a cut."""
    present = np.isfinite(geometry.atoms[..., 0])
    counts = present[:, SLOT["O5'"] :].sum(axis=1)
    # Where the density fades, a chain often ends in the phosphate of the next nucleotide.
    is_phosphate = counts[-1] <= 1 and present[-1, [SLOT["P"], SLOT["OP1"], SLOT["OP2"]]].all()
    if len(counts) == 1 or is_phosphate or table.is_ligand_record[-1]:
        return
    alike = [row for row, name in enumerate(table.name[:-1]) if name == table.name[-1]]
    if counts[-1] < (counts[alike] if alike else counts[:-1]).min():
        residue = f"{table.name[-1]} {table.number[-1]}"
        raise InputError(f"cut short: it stops inside {residue} (if it is whole, add the line {missing_end})")
