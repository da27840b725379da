"""Writing nucleotides as mmCIF."""

import functools
from collections.abc import Iterable, Iterator

import gemmi
import numpy as np
from xopen import xopen

from motifgraph.files import PathLike
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import safe_field
from motifgraph.outputs import replacing

_COLUMNS = (
    *("group_PDB", "id", "type_symbol", "label_atom_id", "label_alt_id", "label_comp_id", "label_asym_id"),
    *("label_seq_id", "pdbx_PDB_ins_code", "occupancy", "B_iso_or_equiv", "auth_seq_id", "auth_asym_id"),
    *("pdbx_PDB_model_num", "Cartn_x", "Cartn_y", "Cartn_z"),
)
_quoted = functools.lru_cache(4096)(gemmi.cif.quote)


def write_mmcif(path: PathLike, models: Iterable[InteractionGraph], name: str = "motifgraph") -> None:
    """One model per graph, compressed if the path ends in .gz.

    A modified nucleotide keeps its name and the atoms that it shares with its parent. A symmetry copy's
    chain is named like A-2_555.
    """
    compression = "gz" if str(path).endswith(".gz") else None
    with (
        replacing(path) as scratch,
        xopen(scratch, "wt", 1, threads=0, format=compression, encoding="utf-8") as stream,
    ):
        stream.writelines(_format_block(models, name))


@functools.cache
def _describe_atom(name: bytes) -> str:
    text = name.decode("latin-1")
    element = next((symbol for symbol in ("SE", "BR", "CL") if text.startswith(symbol)), text[0])
    return f"{element} {_quoted(text)}"


def _format_block(models: Iterable[InteractionGraph], name: str) -> Iterator[str]:
    yield f"data_{safe_field(name)}\nloop_\n" + "".join(f"_atom_site.{column}\n" for column in _COLUMNS)
    written = 0
    for number, graph in enumerate(models, 1):
        geometry = graph.coordinates
        residues = []
        for place, (unit, b_factor) in enumerate(zip(graph.units, geometry.b_factors.tolist()), 1):
            chain = _quoted(unit.chain_label)
            insertion = _quoted(unit.insertion) if unit.insertion else "?"
            residues.append(
                f"{_quoted(unit.residue)} {chain} {place} {insertion} 1 {b_factor:.2f} "
                f"{unit.number} {chain} {number}"
            )
        present = np.isfinite(geometry.atoms[..., 0])
        fields = np.empty((present.sum(), 6), object)
        fields[:, 0] = np.arange(written + 1, written + len(fields) + 1)
        fields[:, 1] = list(map(_describe_atom, geometry.atom_names[present].tolist()))
        fields[:, 2] = np.array(residues, object)[np.nonzero(present)[0]]
        fields[:, 3:] = geometry.atoms[present]
        yield ("ATOM %d %s . %s %.3f %.3f %.3f\n" * len(fields)) % tuple(fields.ravel().tolist())
        written += len(fields)
    yield "#\n"
