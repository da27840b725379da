"""Structures that are already in memory."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import gemmi

from motifgraph.structure.reading.assemblies import structure_copies
from motifgraph.structure.reading.gemmi_models import ParsedModel
from motifgraph.structure.reading.provenance import structure_provenance

if TYPE_CHECKING:
    from Bio.PDB.Structure import Structure as BiopythonStructure

StructureObject: TypeAlias = Union[gemmi.Structure, "BiopythonStructure"]


def object_models(structure: StructureObject) -> Iterator[ParsedModel]:
    if not isinstance(structure, gemmi.Structure):
        structure = _from_biopython(structure)
    copies, provenance = structure_copies(structure), structure_provenance(structure)
    distinct = len({model.num for model in structure}) == len(structure)
    for ordinal, model in enumerate(structure, 1):
        yield ParsedModel(
            model, model.num if distinct else ordinal, copies, provenance, has_more=ordinal < len(structure)
        )


def _from_biopython(source: Any) -> gemmi.Structure:
    """Goes by attributes, so Biopython is never imported."""
    if getattr(source, "level", None) != "S":
        raise TypeError(
            f"expected a path, a gemmi.Structure or a Bio.PDB structure, not {type(source).__name__}"
        )
    structure = gemmi.Structure()
    for source_model in source:
        model = gemmi.Model(max(source_model.serial_num, 1))
        for source_chain in source_model:
            chain = gemmi.Chain(source_chain.id.strip())
            for residue in source_chain.get_unpacked_list():
                chain.add_residue(_residue_from_biopython(residue))
            model.add_chain(chain)
        structure.add_model(model)
    return structure


def _residue_from_biopython(source: Any) -> gemmi.Residue:
    hetero, number, insertion = source.id
    residue = gemmi.Residue()
    residue.name, residue.seqid = source.resname.strip(), gemmi.SeqId(number, insertion)
    residue.het_flag = "H" if hetero.strip() else "A"
    for source_atom in source.get_unpacked_list():
        atom = gemmi.Atom()
        atom.name, atom.altloc = source_atom.name, source_atom.altloc.strip() or "\0"
        atom.pos = gemmi.Position(*source_atom.coord.tolist())
        atom.occ = 1 if source_atom.occupancy is None else source_atom.occupancy
        atom.b_iso = source_atom.bfactor or 0
        residue.add_atom(atom)
    return residue
