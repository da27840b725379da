"""Writers, readers and conversions of graphs, beside the time to annotate the structure."""

import io
import json

import networkx as nx

import motifgraph as mg
from benchmarks.table import Row
from benchmarks.timing import time_call, time_each
from fitting.reference_data import structure_path

FORMATS = "json", "graphml", "dbn", "bpseq", "ct"


def ribosome(folder):
    """One large graph."""
    graph, baseline = (
        mg.annotate(path := structure_path("4V9F")),
        ("annotating it", time_call(mg.annotate, path)),
    )
    for suffix in FORMATS:
        file = folder / f"graph.{suffix}"
        yield Row(f"write 4V9F as {suffix}", time_call(mg.write_graphs, graph, file), *baseline)
        yield Row(f"read 4V9F from {suffix}", time_call(mg.read_graphs, file), *baseline)
    yield Row("write 4V9F as mmCIF", time_call(mg.write_mmcif, graph, folder / "graph.cif"), *baseline)
    yield Row("4V9F to networkx", time_call(graph.to_networkx), *baseline)
    yield Row("4V9F to igraph", time_call(graph.to_igraph), *baseline)
    yield Row("find the loops of 4V9F", time_call(mg.find_loops, graph), *baseline)


def beside_networkx(folder):
    """Our readers and writers against converting the graph and using networkx's."""
    graph, convert = mg.annotate(structure_path("4V9F")), mg.InteractionGraph.from_networkx
    xml, text = graph.to_graphml(), graph.to_json()
    for job, ours, theirs in (
        (
            "write GraphML",
            graph.to_graphml,
            lambda: nx.write_graphml_xml(graph.to_networkx(), io.BytesIO(), prettyprint=False),
        ),
        (
            "read GraphML",
            lambda: graph.from_graphml(xml),
            lambda: convert(nx.parse_graphml(xml, force_multigraph=True)),
        ),
        (
            "write JSON",
            graph.to_json,
            lambda: json.dumps(nx.node_link_data(graph.to_networkx(), edges="edges")),
        ),
        (
            "read JSON",
            lambda: graph.from_json(text),
            lambda: convert(nx.node_link_graph(json.loads(text), edges="edges")),
        ),
    ):
        yield Row(f"{job} of 4V9F", time_call(ours), "networkx", time_call(theirs))


def hairpins(folder):
    """Thousands of tiny graphs."""
    folds = [mg.fold("GGGGCGAUCGCAAGAUCGCCUC")] * 2000
    graphs = [fold.to_graph() for fold in folds]
    yield Row("2,000 folds to graphs", time_each(lambda fold: fold.to_graph(), folds) * len(folds))
    for suffix in FORMATS:
        file = folder / f"graphs.{suffix}"
        yield Row(f"write 2,000 hairpins as {suffix}", time_call(mg.write_graphs, graphs, file, repeats=1))
        yield Row(f"read 2,000 hairpins from {suffix}", time_call(mg.read_graphs, file, repeats=1))


def drawing(folder):
    """Diagrams of a small and a large RNA, and of extreme shapes at two sizes."""
    for entry in ("1KXK", "4V9F"):
        yield Row(f"draw {entry}", time_call(mg.draw, mg.annotate(structure_path(entry)), repeats=1))
    for count in (300, 3000):
        for shape, structure in {
            "comb": "(((...))" * count + ")" * count,
            "junction": "((" + "((...))" * count + "))",
            "pseudoknots": "((.[.))" * count + "((.].))" * count,
        }.items():
            sequence = structure.translate(str.maketrans("(.)[]", "GACGU"))
            graph = mg.InteractionGraph.from_dot_bracket(sequence, structure)
            yield Row(f"draw {count} hairpins: {shape}", time_call(mg.draw, graph, repeats=1))


QUICK = ribosome, beside_networkx, hairpins, drawing
