"""Models made by altering a structure in known ways."""

from dataclasses import replace

import gemmi
import numpy as np

from motifgraph.graph.coordinates import FIRST_BASE_SLOT
from motifgraph.graph.packing import concatenate
from motifgraph.structure.annotation.annotator import annotate_graph
from motifgraph.structure.geometry.bases import fit_frames
from tests.reference.geometry import random_rotation


def relabelled(graph, chains):
    """With other chain names, and numbers that say nothing."""
    units = [
        unit._replace(chain=str(chain), number=-3 * row, symmetry="")
        for row, (unit, chain) in enumerate(zip(graph.units, chains))
    ]
    return replace(graph, units=tuple(units))


def joined(chains):
    """Graphs of one chain each, as one structure."""
    return relabelled(concatenate(chains), np.repeat(range(len(chains)), list(map(len, chains))))


def scattered(chain, random, spread):
    geometry = chain.geometry.moved(random_rotation(random), 0)
    shift = random.normal(size=3) * spread - np.nanmean(geometry.centres, axis=0)
    return replace(chain, geometry=geometry.moved(np.eye(3), shift))


def with_atoms(graph, atoms):
    """Annotated again, with these coordinates."""
    centres, frames = fit_frames(graph.bases, atoms[:, FIRST_BASE_SLOT:])
    return annotate_graph(
        replace(graph, geometry=replace(graph.geometry, atoms=atoms, centres=centres, frames=frames))
    )


def shaken(graph, random, chains=None):
    """Each residue moved by 1 angstrom along each axis, the whole moved, and chains shuffled and renamed.

    Also gives the index in `graph` of each nucleotide of the result. `chains` are those to keep.
    """
    chains = random.permutation(np.unique(graph.chains) if chains is None else chains)
    origin = np.concatenate([np.flatnonzero(graph.chains == chain) for chain in chains])
    geometry, shifts = graph.geometry, random.normal(size=(len(graph), 3))
    geometry = replace(geometry, atoms=geometry.atoms + shifts[:, None], centres=geometry.centres + shifts)
    moved = replace(graph, geometry=geometry.moved(random_rotation(random), random.normal(size=3) * 50))
    return relabelled(moved.subgraph(origin), random.permutation(len(graph))[graph.chains[origin]]), origin


def without_header(source, path, value=None, header=""):
    """A PDB file of bare atom records. `value(residue's place, atom)` gives new B-factors."""
    structure = gemmi.read_structure(str(source))
    del structure[1:]
    structure.remove_waters()
    structure.shorten_chain_names()
    for place, residue in enumerate(residue for chain in structure[0] for residue in chain):
        for atom in residue if value else ():
            atom.b_iso = value(place, atom)
    lines = structure.make_pdb_string().splitlines(keepends=True)
    records = [line for line in lines if line.startswith(("ATOM", "HETATM", "TER"))]
    path.write_text("".join([header, *records, "END\n"]))
    return path
