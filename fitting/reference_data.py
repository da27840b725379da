"""Published annotations and loops as interaction graphs. MOTIFGRAPH_REFERENCE_DATA names their folder."""

import csv
import gzip
import json
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from motifgraph.graph import labels
from motifgraph.graph.coordinates import BACKBONE_ATOMS, SLOTS, Geometry
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.structure.geometry.bases import BASE_ATOMS
from motifgraph.structure.reading.file_models import read_models


def reference_folder() -> Path:
    return Path(os.environ["MOTIFGRAPH_REFERENCE_DATA"])


def read_table(path: Path) -> list[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def structure_path(entry: str) -> Path:
    return next((reference_folder() / "structures").glob(f"{entry.lower()}.*"))


def annotated_entries() -> list[str]:
    return sorted(path.name[:4].upper() for path in (reference_folder() / "annotations").glob("*.tsv.gz"))


def published_annotation(entry: str) -> tuple[InteractionGraph, np.ndarray]:
    """The deposited nucleotides with the RNA 3D Hub's interactions, and which of them the Hub covers.

    The Hub's tables leave out modified residues, DNA and some chains.
    """
    graph = next(read_models(structure_path(entry), entry)).graph
    places = {unit.position: index for index, unit in enumerate(graph.units)}
    edges = []
    for row in read_table(reference_folder() / "annotations" / f"{entry.lower()}.tsv.gz"):
        i, j = (places.get(UnitId.parse(row[column]).position) for column in ("unit1", "unit2"))
        if i is not None and j is not None:
            edges.append((i, row["interaction"], j))
    covered_chains = {graph.units[i].chain for i, _, _ in edges}
    covered = np.array([unit.chain in covered_chains and unit.residue in BASE_ATOMS for unit in graph.units])
    return graph.with_interactions(edge for edge in edges if edge[0] != edge[2]), covered


def benchmark_records() -> list[dict]:
    with gzip.open(reference_folder() / "atlas" / "benchmark_2012" / "loops.jsonl.gz") as stream:
        return [json.loads(line) for line in stream]


def benchmark_graph(record: dict) -> InteractionGraph:
    """One loop of the 2012 benchmark, with its stored frames and interactions."""
    nucleotides = record["nts"]
    atoms = np.full((len(nucleotides), SLOTS, 3), np.nan)
    names = np.zeros(atoms.shape[:2], "S4")
    for row, nucleotide in enumerate(nucleotides):
        for slot, name in enumerate([*BACKBONE_ATOMS, *BASE_ATOMS[nucleotide["base"]]]):
            if name in nucleotide["atoms"]:
                atoms[row, slot], names[row, slot] = nucleotide["atoms"][name], name
    centres, frames = ([nucleotide[key] for nucleotide in nucleotides] for key in ("center", "rot"))
    linked = np.ones(len(nucleotides), bool)
    linked[[record["chain_breaks"][0] - 1, -1]] = False
    graph = InteractionGraph(
        tuple(UnitId.parse(nucleotide["unit_id"]) for nucleotide in nucleotides),
        "".join(nucleotide["base"] for nucleotide in nucleotides),
        linked,
    )
    # A label outside the vocabulary still shows that the two bases touch.
    edges = [(i, name if name in labels.CODES else "perp", j) for i, j, name, _ in record["interactions"]]
    geometry = Geometry(atoms, names, centres, frames, np.zeros(len(nucleotides)))
    return replace(graph.with_interactions(edges), geometry=geometry)
