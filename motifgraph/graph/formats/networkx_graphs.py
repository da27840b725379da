"""To and from networkx."""

from typing import Any

import networkx as nx

from motifgraph.graph.formats.attributes import (
    AttributedEdge,
    as_rows,
    build_graph,
    edge_columns,
    graph_attributes,
    node_columns,
)
from motifgraph.graph.interaction_graph import InteractionGraph


def to_networkx(graph: InteractionGraph, both_ways: bool = False) -> "nx.MultiDiGraph[str]":
    nodes = node_columns(graph)
    units = nodes["unit"]
    sources, targets, edges = edge_columns(graph, both_ways)
    network: nx.MultiDiGraph[str] = nx.MultiDiGraph(**graph_attributes(graph))
    network.add_nodes_from(zip(units, as_rows(nodes)))
    for i, j, attributes in zip(sources, targets, as_rows(edges)):
        network.add_edge(units[i], units[j], attributes["label"], **attributes)
    return network


def from_networkx(network: "nx.Graph[Any]") -> InteractionGraph:
    if isinstance(network, nx.MultiGraph):
        # A key that is text stands in for the label.
        edges = [
            AttributedEdge(i, j, {"label": key, **attributes} if isinstance(key, str) else attributes)
            for i, j, key, attributes in network.edges(keys=True, data=True)
        ]
    else:
        edges = [AttributedEdge(*edge) for edge in network.edges(data=True)]
    return build_graph(network.nodes(data=True), edges, network.graph, network.is_directed(), "rna")
