"""The ways to say what to build, each turned into a graph."""

import os
from pathlib import Path

from motifgraph.assembly.target import check_length
from motifgraph.errors import InputError
from motifgraph.files import PathLike
from motifgraph.graph.formats import read_graphs
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.inputs import annotate

_STRUCTURE_SUFFIXES = {".cif", ".mmcif", ".pdbx", ".pdb", ".pdb1", ".ent"}


def as_graph(target: InteractionGraph | PathLike, structure: str | None = None) -> InteractionGraph:
    """Text is a sequence. A `Path` is a file that holds one graph, or a structure to annotate."""
    if not isinstance(target, str) and structure is not None:
        raise InputError("give a graph, or a sequence with a structure, not both")
    if isinstance(target, InteractionGraph):
        return target
    if isinstance(target, os.PathLike):
        return _read_graph(Path(target))
    sequence = "".join(target.split())
    check_length(len(sequence.replace("&", "").replace("+", "")))
    if structure is None:
        raise InputError("give the sequence's structure as a dot-bracket")
    return InteractionGraph.from_dot_bracket(sequence, "".join(structure.split()))


def _read_graph(path: Path) -> InteractionGraph:
    if _STRUCTURE_SUFFIXES & {suffix.lower() for suffix in path.suffixes[-2:]}:
        return annotate(path)
    graphs = read_graphs(path)
    if len(graphs) > 1:
        raise InputError(f"{path}: holds {len(graphs)} graphs, and models are built of one at a time")
    return graphs[0]
