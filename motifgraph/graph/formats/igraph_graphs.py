"""To and from igraph."""

from typing import Any

import igraph

from motifgraph.graph.formats.attributes import (
    AttributedEdge,
    build_graph,
    edge_columns,
    graph_attributes,
    node_columns,
)
from motifgraph.graph.interaction_graph import InteractionGraph


def to_igraph(graph: InteractionGraph, both_ways: bool = False) -> igraph.Graph:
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


def from_igraph(network: igraph.Graph) -> InteractionGraph:
    vertices = [_given(vertex.attributes()) for vertex in network.vs]
    keys = [attributes.get("name", index) for index, attributes in enumerate(vertices)]
    if len(set(keys)) < len(keys):
        keys = list(range(len(keys)))
    edges = [
        AttributedEdge(keys[edge.source], keys[edge.target], _given(edge.attributes())) for edge in network.es
    ]
    attributes = {name: network[name] for name in network.attributes()}
    return build_graph(zip(keys, vertices), edges, attributes, network.is_directed(), "rna")


def _given(attributes: dict[str, Any]) -> dict[str, Any]:
    """igraph fills in None or NaN where an attribute was never set."""
    return {name: value for name, value in attributes.items() if value is not None and value == value}
