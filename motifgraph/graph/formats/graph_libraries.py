"""To and from networkx and igraph, each of which is imported only when it is used."""

from typing import TYPE_CHECKING, Any

from motifgraph.graph.formats.attributes import (
    as_rows,
    build_graph,
    edge_columns,
    graph_attributes,
    node_columns,
    with_key_as_label,
)
from motifgraph.graph.interaction_graph import InteractionGraph

if TYPE_CHECKING:
    import igraph
    import networkx as nx


def to_networkx(graph: InteractionGraph, both_ways: bool = False) -> "nx.MultiDiGraph[str]":
    import networkx as nx

    nodes = node_columns(graph)
    units = nodes["unit"]
    sources, targets, edges = edge_columns(graph, both_ways)
    network: nx.MultiDiGraph[str] = nx.MultiDiGraph(**graph_attributes(graph))
    network.add_nodes_from(zip(units, as_rows(nodes)))
    for i, j, attributes in zip(sources, targets, as_rows(edges)):
        network.add_edge(units[i], units[j], attributes["label"], **attributes)
    return network


def from_networkx(network: "nx.Graph[Any]") -> InteractionGraph:
    import networkx as nx

    edges: Any = network.edges(data=True)
    if isinstance(network, nx.MultiGraph):
        edges = [
            (i, j, with_key_as_label(key, own)) for i, j, key, own in network.edges(keys=True, data=True)
        ]
    return build_graph(network.nodes(data=True), edges, network.graph, network.is_directed(), "rna")


def to_igraph(graph: InteractionGraph, both_ways: bool = False) -> "igraph.Graph":
    import igraph

    nodes = node_columns(graph)
    sources, targets, edges = edge_columns(graph, both_ways)
    return igraph.Graph(
        n=len(graph),
        edges=list(zip(sources, targets)),
        directed=True,
        graph_attrs=graph_attributes(graph),
        vertex_attrs={"name": nodes["unit"], **nodes},
        edge_attrs=edges,
    )


def from_igraph(network: "igraph.Graph") -> InteractionGraph:
    vertices = [_given(vertex.attributes()) for vertex in network.vs]
    keys = [attributes.get("name", index) for index, attributes in enumerate(vertices)]
    if len(set(keys)) < len(keys):
        keys = list(range(len(keys)))
    edges = [(keys[edge.source], keys[edge.target], _given(edge.attributes())) for edge in network.es]
    attributes = {name: network[name] for name in network.attributes()}
    return build_graph(zip(keys, vertices), edges, attributes, network.is_directed(), "rna")


def _given(attributes: dict[str, Any]) -> dict[str, Any]:
    """igraph fills in None or NaN where an attribute was never set."""
    return {name: value for name, value in attributes.items() if value is not None and value == value}
