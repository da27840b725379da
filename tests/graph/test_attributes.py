import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifgraph.errors import InputError
from motifgraph.graph.interaction_graph import InteractionGraph
from tests.graph.random_graphs import graphs, named_edges


@given(graphs, st.booleans(), st.randoms(use_true_random=True))
def test_round_trips_keep_even_a_shuffled_order(graph, both_ways, random):
    for written in graph, graph.subgraph(random.sample(range(len(graph)), len(graph))):
        for read in (
            InteractionGraph.from_networkx(written.to_networkx(both_ways)),
            InteractionGraph.from_igraph(written.to_igraph(both_ways)),
        ):
            assert read == written
            assert np.array_equal(read.score, written.score)


def test_what_networkx_users_see():
    graph = InteractionGraph.from_dot_bracket("GAC", "...", name="x").with_interactions([(0, "tSH", 1)])
    network = graph.to_networkx()
    assert network.nodes["x|1|A|A|2"] == {
        "unit": "x|1|A|A|2",
        "index": 1,
        "base": "A",
        "chain": "A",
        "number": 2,
    }
    edges = network["x|1|A|G|1"]["x|1|A|A|2"]
    assert list(edges) == ["b53", "tSH"]
    assert edges["tSH"] == {"label": "tSH", "long_range": False, "crossing": 0, "score": 1.0}
    assert network.number_of_edges() == 3
    assert list(graph.to_networkx(both_ways=True)["x|1|A|A|2"]["x|1|A|G|1"]) == ["tHS"]


def test_bare_edges_are_backbone_between_neighbours_and_pairs_elsewhere():
    edges = [(4, 0), (0, 1), (2, 1), (2, 3), (3, 4)]
    network = nx.Graph(edges)
    nx.set_node_attributes(network, dict(enumerate("gaaac")), "base")
    assert InteractionGraph.from_networkx(network).to_dot_bracket() == ("GAAAC", "(...)")
    built = igraph.Graph(edges, vertex_attrs={"base": list("GAAAC")})
    assert InteractionGraph.from_igraph(built).to_dot_bracket() == ("GAAAC", "(...)")
    assert InteractionGraph.from_networkx(nx.Graph([(1, 9)])).to_dot_bracket() == ("N&N", "(&)")


def test_the_backbone_orders_nodes_with_any_keys():
    network = nx.DiGraph()
    network.add_nodes_from([("last", {"nt": "C"}), ("first", {"nt": "G"}), ("middle", {"nt": "PSU"})])
    network.add_edges_from([("first", "middle"), ("middle", "last")], label="B53")
    network.add_edge("last", "first", label="THS")
    graph = InteractionGraph.from_networkx(network)
    assert (graph.sequence, graph.linked.tolist()) == ("GUC", [True, True, False])
    assert [(edge.unit1.residue, edge.interaction) for edge in graph.interactions()] == [("G", "tSH")]


def test_unit_ids_as_keys_are_enough():
    graph = InteractionGraph.from_networkx(nx.MultiDiGraph([("1ABC|1|B|A|20", "1ABC|1|B|G|3", "tHS", {})]))
    assert (graph.name, graph.sequence, named_edges(graph)) == ("1ABC", "GA", {(3, "tSH", 20)})


@pytest.mark.parametrize(
    ("kind", "edges", "message"),
    [
        (nx.DiGraph, [], "no nodes"),
        (nx.DiGraph, [(1, 2, "b53"), (1, 3, "b53")], "backbone branches"),
        (nx.DiGraph, [(1, 3, "b53"), (2, 3, "b53")], "two backbone edges enter"),
        (nx.DiGraph, [(1, 2, "b53"), (2, 1, "b53")], "circle"),
        (nx.DiGraph, [(1, 1, "cWW")], "two different nucleotides"),
        (nx.DiGraph, [(1, 5, "wobble")], "edge from '1' to '5': unknown interaction 'wobble'"),
        (nx.DiGraph, [(1, "1", "cWW")], "the same nucleotide"),
        (nx.Graph, [(1, 5, "tHS")], "needs a directed graph"),
    ],
)
def test_graphs_that_are_no_rna_are_refused(kind, edges, message):
    with pytest.raises(InputError, match=message):
        InteractionGraph.from_networkx(kind([(i, j, {"label": label}) for i, j, label in edges]))
