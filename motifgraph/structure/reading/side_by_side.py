"""Reading back the structures that we write side by side, as chains of one model."""

from pathlib import Path

import gemmi

from motifgraph._runtime.files import read_blocks

#: For each standard column of atom_site, ours that holds its value with the structures apart.
OWN_COLUMNS = {"auth_asym_id": "motifgraph_asym_id", "pdbx_PDB_model_num": "motifgraph_model_num"}


def part_superposition(block: gemmi.cif.Block) -> None:
    """If `write_superposition` wrote the block, make each of its structures a model."""
    for standard, own in OWN_COLUMNS.items():
        if column := block.find_values(f"_atom_site.{own}"):
            if replaced := block.find_values(f"_atom_site.{standard}"):
                replaced.tag = f"_atom_site.superposed_{standard}"
            column.tag = f"_atom_site.{standard}"


def is_superposition(path: Path) -> bool:
    """Whether `write_superposition` wrote the file. A block's end can split only one of the two tags."""
    return path.is_file() and any(b"\n_atom_site.motifgraph_" in block for block in read_blocks(path))
