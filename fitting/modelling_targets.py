"""The modelling targets of the reference data, and the C4' RMSD of a model from each."""

from typing import NamedTuple

import numpy as np

from fitting.reference_data import read_table, reference_folder, structure_path
from motifgraph.assembly import read_fragments
from motifgraph.data import EXAMPLES
from motifgraph.graph.coordinates import SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.inputs.structures import annotate
from motifgraph.structure.geometry.superposition import superpose


class Case(NamedTuple):
    name: str
    graph: InteractionGraph
    native: np.ndarray

    def fragments(self):
        """The bundled library without the entry, and without chains over 80% identical to the target."""
        return read_fragments().without([self.name[:4]]).without_similar(self.graph.to_dot_bracket()[0])

    def rmsd(self, atoms):
        known = np.isfinite(self.native[:, 0])
        return superpose(self.native[known], atoms[known, SLOT["C4'"]]).rmsd

    def rmsds(self, models):
        return [self.rmsd(model.graph.coordinates.atoms) for model in models]


def _case(row, path, ranges):
    native = annotate(path)
    indices = [
        index
        for chain, first, last in ranges
        for index, unit in enumerate(native.units)
        if unit.chain == chain and int(first) <= unit.number <= int(last) and not unit.symmetry
    ]
    graph = InteractionGraph.from_dot_bracket(row["sequence"], row["structure"])
    assert len(indices) == len(graph), row["pdb"]
    return Case(row["pdb"], graph, native.coordinates.atoms[indices, SLOT["C4'"]])


def small_cases():
    for row in read_table(reference_folder() / "modelling" / "targets_small.tsv"):
        ranges = [part.replace(":", "-").split("-") for part in row["residues"].split(",")]
        yield _case(row, structure_path(row["pdb"]), ranges)


def large_cases():
    folder = reference_folder() / "modelling"
    for row in read_table(folder / "targets_large.tsv"):
        path = folder / "native" / f"{row['pdb'].lower()}.pdb.gz"
        yield _case(row, path, [(row["chain"], *row["residues"].split(".."))])


def trna_case(first=1, last=76):
    """Part of 1EHZ with all its interactions."""
    graph = annotate(EXAMPLES / "1ehz.cif.gz").subgraph(range(first - 1, last))
    return Case(f"1EHZ {first}-{last}", graph, graph.coordinates.atoms[:, SLOT["C4'"]])
