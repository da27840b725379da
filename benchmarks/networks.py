"""Searches beside igraph's VF2 and FR3D's recorded times, and `rins`."""

from dataclasses import replace

import igraph
import numpy as np

import motifgraph as mg
from benchmarks.table import Row, faster, under_gigabytes, within
from benchmarks.timing import best_cpu, time_ours
from fitting.published_rins import catalogue_path, shape_searches
from fitting.reference_data import reference_folder, structure_path
from motifgraph import networks
from motifgraph.data import EXAMPLES
from motifgraph.graph import labels
from motifgraph.networks.network import side_by_side
from motifgraph.search import colours
from motifgraph.search.by_shape import search_shape

#: fr3d-python on the four searches, as measured on this kind of machine.
FR3D_SECONDS = (3.1, 44.9, 3.5, 14.3)
#: The seconds that discovery may take on two cores, by scope.
SCOPES = {"two-elements": 60, "all": 300}
COPIES = 10


def for_igraph(graph):
    """The backbone one way, and each pair both ways."""
    keep = (graph.colours == colours.BACKBONE) | labels.IS_PAIR[colours.LABEL[graph.colours]]
    arcs = np.column_stack([graph.tails, graph.heads])[keep].tolist()
    return igraph.Graph(graph.size, arcs, directed=True), graph.colours[keep].tolist()


def by_graph(folder):
    """CaRNAval's catalogue in a ribosome that is already annotated."""
    ribosome = mg.annotate(structure_path("4V9F"), near=True)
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
    assert len(hits) == sum(len(set(map(frozenset, each))) for each in matches)
    yield Row(f"337 RINs in 4V9F, {len(hits)} hits", seconds, "igraph's VF2", peer, (faster(100),))


def by_shape(folder):
    """FR3D's four searches for the sarcin-ricin loop."""
    ribosome = mg.annotate(structure_path("4V9F"), near=True)
    for search, peer in zip(shape_searches(), FR3D_SECONDS):
        selection, cutoff = ",".join(search["query"]), search["cutoff"]
        seconds, hits = best_cpu(
            lambda s=selection, c=cutoff: search_shape(ribosome, ribosome, s, cutoff=c), 5
        )
        job = f"{len(search['query'])} nt at {cutoff} in 4V9F, {len(hits)} hits"
        yield Row(job, seconds, "FR3D, recorded", peer, (faster(100),))


def by_whole_rna(folder):
    """Large queries, as whole commands: in a like molecule, in a ribosome, and where there is no hit."""
    for target, query, selection in [
        ("1evv", "1ehz", ()),
        ("1xjr", "1xjr", ()),
        ("1s72", "1q9a", ()),
        ("1s72", "1ehz", ()),
        ("1s72", "4qk8", ()),
        ("1z58", "1s72", ("--select", "0:2345-2660")),
    ]:
        like = "--like", EXAMPLES / f"{query}.cif.gz", *selection
        usage = time_ours("search", EXAMPLES / f"{target}.cif.gz", *like, repeats=2)
        yield Row(" ".join(["search", target, "--like", query, *selection]), usage)


def sites(folder):
    """The search for sites against the exhaustive one, on random pieces of the examples."""
    rng = np.random.default_rng(2027)
    graphs = [graph for graph in mg.Structures(EXAMPLES, near=True, threads=1) if 26 <= len(graph) <= 120]
    expected = found = 0
    seconds = 0.0
    while expected < 60:
        source, target = (graphs[index] for index in rng.integers(len(graphs), size=2))
        distances = np.linalg.norm(source.geometry.centres - rng.choice(source.geometry.centres), axis=1)
        query = source.subgraph(np.argsort(distances)[: rng.integers(21, 25)])
        every = search_shape(target, query, cutoff=0.45, exhaustive=True, collapse=True, budget=10**8)
        if not every.limits_reached:
            cpu, hits = best_cpu(lambda t=target, q=query: search_shape(t, q, cutoff=0.45), 1)
            best, seconds = {hit.units for hit in hits}, seconds + cpu
            expected, found = expected + len(every), found + sum(hit.units in best for hit in every)
    yield Row(f"{found} of {expected} sites have the exhaustive search's best match", seconds)


def commands(folder):
    """Searches that read and annotate their inputs, and discovery."""
    everything, ribosome = reference_folder() / "structures", structure_path("4V9F")
    like = ("--like", ribosome, "--select", "0:2690-2694,0:2701-2704", "--cutoff", 0.3)
    for name, inputs in ("4V9F", ribosome), ("570 entries", everything):
        for query in ("--rins", catalogue_path()), like:
            yield Row(f"search {query[0]}, {name}", time_ours("search", inputs, *query))
    for scope, seconds in SCOPES.items():
        usage = time_ours("rins", everything, "--scope", scope, "-o", folder / "rins", threads=None)
        targets = within(seconds, wall=True), under_gigabytes(2)
        yield Row(f"rins --scope {scope}, 570 entries, all cores", usage, targets=targets)


def growth(folder):
    """A stand-in for a larger set: copies with random loop sequences, less a tenth of non-canonical pairs."""
    rng, graphs = np.random.default_rng(0), []
    for graph in mg.Structures(reference_folder() / "structures", near=True):
        graph = replace(graph.select(labels.IS_PAIR[graph.label]), geometry=None)
        for copy in range(COPIES):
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
        yield Row(f"find_rins, {scope}, {len(graphs):,} structures: {len(catalogue):,} RINs", seconds)


QUICK, SLOW = (by_graph, by_shape, by_whole_rna, commands), (sites, growth)
