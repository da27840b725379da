"""Structure files made on the spot from the bundled examples."""

import functools

import gemmi
import numpy as np

from motifgraph.data import DATA
from motifgraph.graph import labels
from motifgraph.structure.annotation.annotator import annotate_model
from motifgraph.structure.reading.file_models import read_models


def example(entry):
    return gemmi.read_structure(str(DATA / "examples" / f"{entry}.cif.gz"))


@functools.cache
def atom_lines(entry="1q9a"):
    """The PDB records of an example's polymer, in one conformer. 1q9a is a 27-nt sarcin-ricin hairpin."""
    structure = example(entry)
    structure.setup_entities()
    structure.remove_ligands_and_waters()
    structure.remove_alternative_conformations()
    lines = structure.make_pdb_string().splitlines()
    return tuple(line[:16] + " " + line[17:] for line in lines if line.startswith(("ATOM", "HETATM")))


def put(line, column, text):
    """Overwrite a record from a column, counted from 0."""
    return line[:column] + text + line[column + len(text) :]


def name_of(line):
    return line[12:16].strip()


def number_of(line):
    return int(line[22:26])


def position_of(line):
    return np.array([float(line[start : start + 8]) for start in (30, 38, 46)])


def moved(lines, rotation=None, shift=(0, 0, 0)):
    rotation = np.eye(3) if rotation is None else rotation
    return [
        put(line, 30, "{:8.3f}{:8.3f}{:8.3f}".format(*rotation @ position_of(line) + shift)) for line in lines
    ]


def pdb_text(lines):
    return "\n".join([*lines, "END", ""])


_CIF_COLUMNS = {
    "group_PDB": lambda line: line[:6],
    "id": lambda line: line[6:11],
    "type_symbol": lambda line: line[76:78],
    "label_atom_id": lambda line: f'"{name_of(line)}"',
    "label_alt_id": lambda line: line[16].strip() or ".",
    "label_comp_id": lambda line: line[17:20].strip(),
    "label_asym_id": lambda line: line[72:76].strip() or line[21],
    "label_seq_id": lambda line: ".",
    "pdbx_PDB_ins_code": lambda line: line[26].strip() or "?",
    "Cartn_x": lambda line: line[30:38],
    "Cartn_y": lambda line: line[38:46],
    "Cartn_z": lambda line: line[46:54],
    "occupancy": lambda line: line[54:60],
    "B_iso_or_equiv": lambda line: line[60:66],
    "auth_seq_id": lambda line: line[22:26],
    "auth_asym_id": lambda line: line[21],
}


def cif_text(lines, without=(), before="", after=""):
    """The same records as mmCIF, laid out as the wwPDB does. The segment id becomes `label_asym_id`."""
    columns = {tag: cell for tag, cell in _CIF_COLUMNS.items() if tag not in without}
    tags = "".join(f"_atom_site.{tag} \n" for tag in columns)
    rows = "".join("".join(f"{cell(line):9}" for cell in columns.values()) + "\n" for line in lines)
    return f"data_test\n# \n_entry.id test\n# \n{before}loop_\n{tags}{rows}# \n{after}"


def write(folder, content):
    path = folder / "input"
    path.write_bytes(content if isinstance(content, bytes) else content.encode("latin-1"))
    return path


def read(folder, content):
    (model,) = read_models(write(folder, content), "test")
    return model


def edges(graph):
    """Interactions by index, whatever the nucleotides are called."""
    columns = graph.source.tolist(), graph.label.tolist(), graph.target.tolist()
    return {(i, labels.NAMES[label], j) for i, label, j in zip(*columns)}


def summary(model):
    graph = annotate_model(model)
    return graph.sequence, graph.linked.tolist(), edges(graph)


def noted(model, words):
    """The units of the one note that has these words."""
    (note,) = (note for note in model.notes if words in note.message)
    return note.units
