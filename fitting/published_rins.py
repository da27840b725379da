"""The CaRNAval catalogue's occurrences, and FR3D's hits by shape."""

import json

import gemmi

from fitting.reference_data import reference_folder, structure_path
from motifgraph.networks import search_rins


def catalogue_path():
    return reference_folder() / "carnaval" / "rins_2018.json"


def compare_occurrences(graph, chain):
    """How many published occurrences in one chain are found, how many there are, and how many we list."""
    polymer = gemmi.read_structure(str(structure_path(graph.name)))[0][chain].get_polymer()
    label_seq = {(residue.seqid.num, residue.seqid.icode.strip()): residue.label_seq for residue in polymer}
    found = {
        (hit.query, frozenset(label_seq[unit.number, unit.insertion] for unit in hit.units))
        for hit in search_rins(graph, catalogue_path())
        if all(unit.chain == chain and not unit.symmetry for unit in hit.units)
    }
    published = {
        (rin["id"], frozenset(place["label_seq_ids"]))
        for rin in json.loads(catalogue_path().read_text())
        for place in rin["occurrences"]
        if (place["pdb"], place["chain"]) == (graph.name, chain)
    }
    return len(found & published), len(published), len(found)


def shape_searches():
    return [
        json.loads(path.read_text()) for path in sorted(reference_folder().glob("geometric_search/*.json"))
    ]
