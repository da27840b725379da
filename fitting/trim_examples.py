"""Write data/examples: the nucleic acids of some wwPDB entries, without their proteins and solvent.

python -m fitting.trim_examples
"""

import gzip

import gemmi

from fitting.reference_data import reference_folder
from motifgraph.data import EXAMPLES


def trim(source):
    structure = gemmi.read_structure(str(source))
    entry = source.name[:4].upper()
    del structure[1:]
    structure.setup_entities()
    structure.remove_hydrogens()
    for chain in structure[0]:
        for index in reversed(range(len(chain))):
            if not any(atom.name in ("C1'", "C1*") for atom in chain[index]):
                del chain[index]
    structure.remove_empty_chains()
    structure.name = structure.info["_entry.id"] = entry
    groups = gemmi.MmcifOutputGroups(False, block_name=True, entry=True, atoms=True, group_pdb=True)
    for atom in (atom for chain in structure[0] for residue in chain for atom in residue):
        atom.aniso = gemmi.SMat33f(0, 0, 0, 0, 0, 0)
    return entry, structure.make_mmcif_document(groups).as_string() + "#\n"


def main():
    for source in sorted((reference_folder() / "examples").iterdir()):
        entry, text = trim(source)
        (EXAMPLES / f"{entry.lower()}.cif.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
