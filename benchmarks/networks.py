"""Time the searches beside igraph's VF2 and FR3D's recorded times, and `rins`.

python -m benchmarks.networks [--copies 10]
"""

import argparse
import resource
import tempfile
from dataclasses import replace

import igraph
import numpy as np

import motifgraph as mg
from benchmarks.timing import MOTIFGRAPH, best_cpu, time_command
from fitting.published_rins import catalogue_path, shape_searches
from fitting.reference_data import reference_folder, structure_path
from motifgraph import networks
from motifgraph.graph import labels
from motifgraph.motifs.shape_search import search_shape
from motifgraph.networks import colours
from motifgraph.networks.network import side_by_side

#: fr3d-python on the four searches, as measured on this kind of machine.
FR3D_SECONDS = (3.1, 44.9, 3.5, 14.3)
SCOPES = ("two-elements", "long-range", "all")


def for_igraph(graph):
    """The backbone one way, and each pair both ways."""
    keep = (graph.colours == colours.BACKBONE) | labels.IS_PAIR[colours.LABEL[graph.colours]]
    arcs = np.column_stack([graph.tails, graph.heads])[keep].tolist()
    return igraph.Graph(graph.size, arcs, directed=True), graph.colours[keep].tolist()


def time_graph_search(ribosome):
    rins = networks.read_rins(catalogue_path())
    target, own = for_igraph(
        colours.as_labelled(len(ribosome), colours.coloured_edges(ribosome, colours.IN_RINS))
    )
    patterns = [for_igraph(side_by_side([rin.network])[0]) for rin in rins]
    peer, matches = best_cpu(
        lambda: [
            target.get_subisomorphisms_vf2(each, edge_color1=own, edge_color2=theirs)
            for each, theirs in patterns
        ],
        repeats=1,
    )
    # Copies, so that nesting, elements and patterns are worked out in every run.
    seconds, hits = best_cpu(lambda: networks.search_rins(replace(ribosome), list(map(replace, rins))), 5)
    print(f"337 RINs in 4V9F: {len(hits)} occurrences in {seconds * 1000:.1f} ms")
    sets = sum(len(set(map(frozenset, each))) for each in matches)
    print(f"  igraph: {sets} in {peer:.2f} s, {peer / seconds:.0f} times as long")


def time_shape_searches(ribosome):
    for search, peer in zip(shape_searches(), FR3D_SECONDS):
        selection, cutoff = ",".join(search["query"]), search["cutoff"]
        seconds, hits = best_cpu(
            lambda s=selection, c=cutoff: search_shape(ribosome, ribosome, s, cutoff=c), 5
        )
        print(
            f"{len(search['query'])} nt at {cutoff}: {len(hits)} hits in {seconds * 1000:.1f} ms, "
            f"{peer / seconds:.0f} times FR3D"
        )


def time_commands():
    everything, ribosome = reference_folder() / "structures", structure_path("4V9F")
    like = ("--like", ribosome, "--select", "0:2690-2694,0:2701-2704", "--cutoff", 0.3)
    for inputs in ribosome, everything:
        for query in ("--rins", catalogue_path()), like:
            usage = time_command(*MOTIFGRAPH, "search", inputs, *query, "--threads", 1, repeats=2)
            print(f"search {inputs.name} {query[0]}:", usage)
    with tempfile.TemporaryDirectory() as scratch:
        for scope in SCOPES:
            usage = time_command(*MOTIFGRAPH, "rins", everything, "--scope", scope, "-o", scratch, repeats=2)
            print(f"rins --scope {scope}:", usage)


def time_growth(copies):
    """A stand-in for a larger set: copies with random loop sequences, less a tenth of non-canonical pairs."""
    rng, graphs = np.random.default_rng(0), []
    for graph in mg.Structures(reference_folder() / "structures"):
        graph = replace(graph.select(labels.IS_PAIR[graph.label]), geometry=None)
        for copy in range(copies):
            bases, free = np.array(list(graph.sequence)), np.ones(len(graph), bool)
            free[graph.source[graph.canonical]] = free[graph.target[graph.canonical]] = False
            bases[free] = rng.choice(list("ACGU"), free.sum())
            units = tuple(unit._replace(entry=f"{unit.entry}-{copy}") for unit in graph.units)
            kept = graph.select(graph.canonical | (rng.random(len(graph.label)) > 0.1))
            graphs.append(replace(kept, units=units, sequence="".join(bases)))
    for scope in SCOPES:
        seconds, catalogue = best_cpu(
            lambda scope=scope: networks.find_rins(graphs, scope=scope, threads=1), 1
        )
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(
            f"{len(graphs)} structures, {scope}: {catalogue}, {seconds:.0f} s CPU, {megabytes} MB", flush=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--copies", type=int, help="only time discovery, on this many variants of each structure"
    )
    if copies := parser.parse_args().copies:
        time_growth(copies)
        return
    time_commands()
    ribosome = mg.annotate(structure_path("4V9F"), near=True)
    time_graph_search(ribosome)
    time_shape_searches(ribosome)


if __name__ == "__main__":
    main()
