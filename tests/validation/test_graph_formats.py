"""The formats and the long-range flag, against published annotations and structures."""

import csv
import gzip
import json

import gemmi
import igraph

from motifgraph.graph import labels
from motifgraph.graph.formats import format_graphs, parse_graphs, read_graphs
from motifgraph.graph.formats.annotation_tables import apply_annotations
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.reading.file_models import read_models


def published(reference, entry):
    graph = next(read_models(reference / "structures" / f"{entry.lower()}.cif.gz", entry)).graph
    return apply_annotations(graph, reference / "annotations" / f"{entry.lower()}.tsv.gz")


def test_hub_tables_give_each_pair_once(reference):
    for path in sorted((reference / "annotations").glob("*.tsv.gz"))[::5]:
        with gzip.open(path, "rt") as stream:
            pairs = sum(row["interaction"] in labels.PAIRS for row in csv.DictReader(stream, delimiter="\t"))
        assert sum(labels.IS_PAIR[graph.label].sum() for graph in read_graphs(path)) * 2 == pairs, path


def test_archive_structures_survive_every_secondary_format(reference):
    with (reference / "folding" / "archiveII.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))[::20]
    graphs = [
        InteractionGraph.from_dot_bracket(row["sequence"], row["structure"], f"rna{number}")
        for number, row in enumerate(rows)
    ]
    for format in "dbn", "bpseq", "ct":
        assert parse_graphs(format_graphs(graphs, format)) == graphs


def coloured(size, edges):
    """Both directions of each pair. Where a pair joins neighbours, the backbone wins."""
    colours = {}
    for i, j, name, long_range in sorted(edges, key=lambda edge: edge[2] == "b53"):
        code = labels.CODES[name]
        colours[i, j] = 2 * code + long_range
        colours.pop((j, i), None)
        if name != "b53":
            colours[j, i] = 2 * int(labels.REVERSE[code]) + long_range
    return igraph.Graph(size, list(colours), directed=True), list(colours.values())


def test_long_range_flags_reproduce_the_carnaval_catalogue(reference):
    whole = published(reference, "4V9F")
    graph = whole.subgraph([i for i, unit in enumerate(whole.units) if unit.chain == "0"])
    edges = graph.select(labels.IS_PAIR[graph.label]).to_igraph().es
    target, colours = coloured(
        len(graph), [(*edge.tuple, edge["label"], edge["long_range"]) for edge in edges]
    )
    chain = gemmi.read_structure(str(reference / "structures" / "4v9f.cif.gz"))[0]["0"]
    label_seq = {residue.seqid.num: residue.label_seq for residue in chain.get_polymer()}
    found, expected = set(), set()
    for rin in json.loads((reference / "carnaval" / "rins_2018.json").read_text()):
        rows = [(edge["source"], edge["target"], edge["label"], edge["long_range"]) for edge in rin["edges"]]
        pattern, pattern_colours = coloured(len(rin["nodes"]), rows)
        for match in target.get_subisomorphisms_vf2(
            pattern, edge_color1=colours, edge_color2=pattern_colours
        ):
            found.add((rin["id"], frozenset(label_seq[graph.units[i].number] for i in match)))
        for place in rin["occurrences"]:
            if (place["pdb"], place["chain"]) == ("4V9F", "0"):
                expected.add((rin["id"], frozenset(place["label_seq_ids"])))
    print(f"{len(found & expected)} of {len(expected)} occurrences, among {len(found)} found")
    assert len(found & expected) >= 855
    assert len(found & expected) >= 0.97 * len(found)
