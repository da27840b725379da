"""Writing nucleotides as mmCIF.

A file is always one data block: of several, gemmi refuses the file, OpenMM and fr3d-python read only the
first, and Biopython only the last.
"""

import contextlib
import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import gemmi
import numpy as np
from xopen import xopen

from motifgraph._runtime.files import PathLike, read_blocks
from motifgraph._runtime.outputs import replacing
from motifgraph.errors import InputError
from motifgraph.graph.coordinates import SLOT, Geometry
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId, safe_field
from motifgraph.structure.reading.side_by_side import OWN_COLUMNS
from motifgraph.structure.writing.bonds import bond_order, residue_bonds
from motifgraph.structure.writing.polymers import GAP, Polymers, Site, in_backbone_order, lay_out

Graphs: TypeAlias = InteractionGraph | Iterable[InteractionGraph]

_ATOM_COLUMNS = (
    *("group_PDB", "id", "type_symbol", "label_atom_id", "label_alt_id", "label_comp_id", "label_asym_id"),
    *("label_entity_id", "label_seq_id", "pdbx_PDB_ins_code", "Cartn_x", "Cartn_y", "Cartn_z", "occupancy"),
    *("B_iso_or_equiv", "auth_seq_id", "auth_asym_id", "pdbx_PDB_model_num"),
)
_PARTNER_COLUMNS = (
    *("ptnr{}_label_asym_id", "ptnr{}_label_comp_id", "ptnr{}_label_seq_id", "ptnr{}_label_atom_id"),
    *("ptnr{}_auth_asym_id", "ptnr{}_auth_seq_id", "pdbx_ptnr{}_PDB_ins_code"),
)
_SIGNATURE = "_audit.creation_method motifgraph\n"
_POLYMER_TYPES = {
    frozenset(["RNA"]): "polyribonucleotide",
    frozenset(["DNA"]): "polydeoxyribonucleotide",
    frozenset(["DNA", "RNA"]): "'polydeoxyribonucleotide/polyribonucleotide hybrid'",
}
_RESIDUES_PER_PIECE = 2000
_quoted = functools.lru_cache(4096)(gemmi.cif.quote)


def write_mmcif(graphs: Graphs, path: PathLike, name: str = "motifgraph") -> None:
    """Write the coordinates of graphs as one mmCIF file, whole or not at all.

    Graphs with the same atoms become its models. Otherwise they lie side by side in one model, where strand s
    of graph k is the chain `k_s`; `Structures` reads either back as a model for each graph. A modified
    nucleotide keeps its name and the atoms that it shares with its parent. A symmetry copy's chain is named
    like A-2_555.

    Parameters
    ----------
    graphs
        One graph with coordinates, or many.
    path
        The file to write. It is compressed if its name ends in .gz.
    name
        The name of the data block.

    Raises
    ------
    InputError
        If a graph has no coordinates.

    Examples
    --------
    >>> mg.write_mmcif(mg.annotate("structures/1ehz.cif.gz").subgraph(range(52, 61)), "t-loop.cif")
    >>> mg.annotate("t-loop.cif").sequence
    'GUUCGAUCC'
    """
    _write(_format_block(graphs, name), path)


def format_mmcif(graphs: Graphs, name: str = "motifgraph") -> str:
    """The text that `write_mmcif` writes."""
    return "".join(_format_block(graphs, name))


def write_superposition(graphs: Graphs, path: PathLike, name: str) -> None:
    """Structures with different residues, as one model in which strand s of graph k is the chain `k_s`.

    `Structures` reads graph k back as model k, with its own chains.
    """
    _write(_format_block(graphs, name, side_by_side=True), path)


def was_written_as(path: Path, name: str) -> bool:
    """Whether this or an earlier release wrote the file, with this name for its data block."""
    starts = (f"data_{name}\n{rest}".encode() for rest in (_SIGNATURE, "loop_\n_atom_site.group_PDB\n"))
    with contextlib.suppress(InputError):
        return next(read_blocks(path, 200), b"").startswith(tuple(starts))
    return False


def _write(pieces: Iterable[str], path: PathLike) -> None:
    compression = "gz" if str(path).endswith(".gz") else None
    with (
        replacing(path) as scratch,
        xopen(scratch, "wt", 1, threads=0, format=compression, encoding="utf-8") as stream,
    ):
        stream.writelines(pieces)


def _same_atoms(one: InteractionGraph, other: InteractionGraph) -> bool:
    first, second = one.coordinates, other.coordinates
    return (
        [(unit.residue, unit.position) for unit in one.units]
        == [(unit.residue, unit.position) for unit in other.units]
        and np.array_equal(first.atom_names, second.atom_names)
        and np.array_equal(np.isfinite(first.atoms), np.isfinite(second.atoms))
    )


def _format_block(given: Graphs, name: str, side_by_side: bool = False) -> Iterator[str]:
    graphs = list(map(in_backbone_order, [given] if isinstance(given, InteractionGraph) else given))
    side_by_side = side_by_side or not all(_same_atoms(graphs[0], graph) for graph in graphs[1:])
    yield f"data_{safe_field(name)}\n{_SIGNATURE}_entry.id {_quoted(safe_field(name))}\n#\n"
    if not any(map(len, graphs)):
        return
    if side_by_side:
        polymers = lay_out(graphs, side_by_side)
        models = [polymers.geometry]
    else:
        linked = np.logical_and.reduce([graph.linked for graph in graphs])
        polymers = lay_out([replace(graphs[0], linked=linked)], side_by_side)
        models = [graph.coordinates for graph in graphs]
    yield from _format_entities(polymers)
    yield from _format_bonds(polymers)
    yield _loop_head("atom_site", [*_ATOM_COLUMNS, *(OWN_COLUMNS.values() if side_by_side else ())])
    written = 0
    for number, geometry in enumerate(models, 1):
        for start in range(0, len(polymers.sites), _RESIDUES_PER_PIECE):
            rows = slice(start, start + _RESIDUES_PER_PIECE)
            text, count = _format_atoms(
                polymers.sites[rows], geometry.take(rows), number, written, side_by_side
            )
            written += count
            yield text
    yield "#\n"


def _loop_head(category: str, columns: Sequence[str]) -> str:
    return "loop_\n" + "".join(f"_{category}.{column}\n" for column in columns)


def _loop(category: str, columns: Sequence[str], rows: Sequence[str]) -> str:
    return _loop_head(category, columns) + "\n".join(rows) + "\n#\n" if rows else ""


def _format_entities(polymers: Polymers) -> Iterator[str]:
    residues = [site.unit.residue for site in polymers.sites]
    sugars = np.isfinite(polymers.geometry.atoms[:, [SLOT["C2'"], SLOT["O2'"]], 0]).tolist()
    ribose = {residue for residue, (carbon, oxygen) in zip(residues, sugars) if oxygen or not carbon}
    kinds = {}
    for residue in dict.fromkeys(name for entity in polymers.entities for name in entity):
        known = gemmi.find_tabulated_residue(residue).kind.name
        kinds[residue] = known if known in ("RNA", "DNA") else "RNA" if residue in ribose else "DNA"
    numbered = list(enumerate(polymers.entities, 1))
    yield _loop("entity", ("id", "type"), [f"{number} polymer" for number, _ in numbered])
    yield _loop(
        "entity_poly",
        ("entity_id", "type"),
        [
            f"{number} {_POLYMER_TYPES[frozenset(map(kinds.__getitem__, set(entity) - {GAP} or entity))]}"
            for number, entity in numbered
        ],
    )
    yield _loop(
        "entity_poly_seq",
        ("entity_id", "num", "mon_id"),
        [f"{number} {k} {_quoted(name)}" for number, entity in numbered for k, name in enumerate(entity, 1)],
    )
    yield _loop(
        "chem_comp", ("id", "type"), [f"{_quoted(name)} '{kind} linking'" for name, kind in kinds.items()]
    )
    strands = {site.strand: site.entity for site in polymers.sites}
    yield _loop("struct_asym", ("id", "entity_id"), [f"{_quoted(name)} {k}" for name, k in strands.items()])
    yield _format_assembly(list(strands))


def _format_assembly(strands: list[str]) -> str:
    """All strands as they are. Without it fr3d-python gives each nucleotide a symmetry operator called I."""
    matrix = "".join(
        "".join(f"_pdbx_struct_oper_list.matrix[{i}][{j}] {int(i == j)}\n" for j in "123")
        + f"_pdbx_struct_oper_list.vector[{i}] 0\n"
        for i in "123"
    )
    lists = (",".join(strands[start : start + 100]) for start in range(0, len(strands), 100))
    return (
        "_pdbx_struct_assembly.id 1\n#\n"
        + _loop(
            "pdbx_struct_assembly_gen",
            ("assembly_id", "oper_expression", "asym_id_list"),
            [f"1 1 {_quoted(names)}" for names in lists],
        )
        + "_pdbx_struct_oper_list.id 1\n_pdbx_struct_oper_list.type 'identity operation'\n"
        + f"_pdbx_struct_oper_list.name 1_555\n{matrix}#\n"
    )


def _format_bonds(polymers: Polymers) -> Iterator[str]:
    sites = polymers.sites
    general, particular = residue_bonds(
        [site.unit.residue for site in sites], polymers.bases, polymers.geometry
    )
    yield _loop(
        "chem_comp_bond",
        ("comp_id", "atom_id_1", "atom_id_2", "value_order"),
        [_describe_bond(*bond) for bond in general],
    )
    partners = [(row, first, row, second) for row, first, second in particular]
    partners += [(row, atom, following, "P") for row, atom, following in polymers.links]
    yield _loop(
        "struct_conn",
        ("id", "conn_type_id", *(column.format(side) for side in "12" for column in _PARTNER_COLUMNS)),
        [
            f"covale{k} covale {_describe_partner(sites[i], first)} {_describe_partner(sites[j], second)}"
            for k, (i, first, j, second) in enumerate(partners, 1)
        ],
    )


@functools.lru_cache(4096)
def _describe_bond(residue: str, first: str, second: str) -> str:
    return f"{_quoted(residue)} {_quoted(first)} {_quoted(second)} {bond_order(residue, first, second)}"


def _describe_partner(site: Site, atom: str) -> str:
    label = f"{_quoted(site.strand)} {_quoted(site.unit.residue)} {site.place} {_quoted(atom)}"
    return f"{label} {_quoted(site.chain)} {site.unit.number} {_insertion(site.unit)}"


def _insertion(unit: UnitId) -> str:
    return _quoted(unit.insertion) if unit.insertion else "?"


@functools.cache
def _describe_atom(name: bytes) -> str:
    text = name.decode("latin-1")
    element = next((symbol for symbol in ("SE", "BR", "CL") if text.startswith(symbol)), text[0])
    return f"{element} {_quoted(text)}"


def _format_atoms(
    sites: list[Site], geometry: Geometry, model: int, written: int, side_by_side: bool
) -> tuple[str, int]:
    """The rows of atom_site, and how many they are."""
    labels = [
        (
            f"{_quoted(unit.residue)} {_quoted(strand)} {entity} {place} {_insertion(unit)}",
            f"1 {b_factor:.2f} {unit.number} {_quoted(chain)} {model}"
            + (f" {_quoted(unit.chain_label)} {member}" if side_by_side else ""),
        )
        for (unit, member, chain, strand, entity, place), b_factor in zip(sites, geometry.b_factors.tolist())
    ]
    present = np.isfinite(geometry.atoms[..., 0])
    fields = np.empty((present.sum(), 7), object)
    fields[:, 0] = np.arange(written + 1, written + len(fields) + 1)
    fields[:, 1] = list(map(_describe_atom, geometry.atom_names[present].tolist()))
    fields[:, [2, 6]] = np.array(labels, object)[np.nonzero(present)[0]]
    fields[:, 3:6] = geometry.atoms[present]
    return ("ATOM %d %s . %s %.3f %.3f %.3f %s\n" * len(fields)) % tuple(fields.ravel().tolist()), len(fields)
