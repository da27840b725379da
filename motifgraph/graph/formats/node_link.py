"""Node-link JSON, as networkx reads it: an object for one graph, a list for several.

Going through a networkx graph would be slower; docs/performance.md has the times.
"""

import json
from collections.abc import Sequence
from typing import Any

from motifgraph._runtime.files import naming
from motifgraph._runtime.text import load_json
from motifgraph.errors import InputError
from motifgraph.graph.formats.attributes import (
    as_rows,
    build_graph,
    edge_columns,
    graph_attributes,
    node_columns,
    with_key_as_label,
)
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.secondary import Names


def to_node_link(graph: InteractionGraph) -> dict[str, Any]:
    nodes = node_columns(graph)
    units = nodes.pop("unit")
    sources, targets, edges = edge_columns(graph)
    ends = {"source": [units[i] for i in sources], "target": [units[j] for j in targets]}
    return {
        "directed": True,
        "multigraph": True,
        "graph": graph_attributes(graph),
        "nodes": as_rows({"id": units, **nodes}),
        "edges": as_rows(ends | edges),
    }


def from_node_link(data: object, name: str = "rna") -> InteractionGraph:
    if not isinstance(data, dict) or not isinstance(data.get("graph", {}), dict):
        raise InputError("not a node-link graph: expected an object with nodes and edges")
    nodes = _objects(data, "nodes", ["id"])
    # Older networkx calls them links.
    edges = _objects(data, "links" if "links" in data else "edges", ["source", "target"])
    return build_graph(
        [(node["id"], node) for node in nodes],
        [(edge["source"], edge["target"], with_key_as_label(edge.get("key"), edge)) for edge in edges],
        data.get("graph", {}),
        bool(data.get("directed", True)),
        str(data.get("id") or name),
    )


def _objects(data: dict[str, Any], key: str, required: list[str]) -> list[dict[str, Any]]:
    items = data.get(key)
    if not isinstance(items, list):
        raise InputError(f'not a node-link graph: it has no list of "{key}"')
    for place, item in enumerate(items, 1):
        if not isinstance(item, dict) or not all(isinstance(item.get(name), str | int) for name in required):
            raise InputError(f'item {place} of "{key}" needs a text or number as {" and ".join(required)}')
    return items


def format_node_link(graphs: Sequence[InteractionGraph]) -> str:
    objects = [json.dumps(to_node_link(graph)) for graph in graphs]
    return objects[0] + "\n" if len(objects) == 1 else "[\n" + ",\n".join(objects) + "\n]\n"


def parse_node_link(text: str, name: str = "rna") -> list[InteractionGraph]:
    data = load_json(text)
    if not isinstance(data, list):
        return [from_node_link(data, name)]
    names, graphs = Names(name), []
    for place, item in enumerate(data, 1):
        with naming(f"graph {place}"):
            graphs.append(from_node_link(item, names.take("")))
    return graphs
