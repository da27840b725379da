"""GraphML, with a `graph` element for each graph.

networkx returns only the first graph of a file, and is slower; docs/performance.md has the times.
"""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from motifgraph._runtime.files import naming
from motifgraph._runtime.text import line_error
from motifgraph.errors import InputError
from motifgraph.graph.formats.attributes import build_graph, edge_columns, graph_attributes, node_columns
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.secondary import Names

_KEYS = {
    "graph": {"name": "string", "motifgraph_format": "int"},
    "node": {"unit": "string", "index": "int", "base": "string", "chain": "string", "number": "int"},
    "edge": {"label": "string", "long_range": "boolean", "crossing": "int", "score": "double"},
}


def format_graphml(graphs: Sequence[InteractionGraph]) -> str:
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
    ]
    for owner, types in _KEYS.items():
        lines += [
            f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>'
            for name, kind in types.items()
        ]
    for graph in graphs:
        nodes = node_columns(graph)
        ids = [escape(unit) for unit in nodes["unit"]]
        sources, targets, edges = edge_columns(graph)
        lines.append('<graph edgedefault="directed">')
        lines += _format_data({name: [value] for name, value in graph_attributes(graph).items()})
        lines += [f'<node id="{key}">{data}</node>' for key, data in zip(ids, _format_data(nodes))]
        lines += [
            f'<edge source="{ids[i]}" target="{ids[j]}">{data}</edge>'
            for i, j, data in zip(sources, targets, _format_data(edges))
        ]
        lines.append("</graph>")
    return "\n".join([*lines, "</graphml>\n"])


def _format_data(columns: Mapping[str, list[Any]]) -> Iterator[str]:
    cells = []
    for name, values in columns.items():
        texts = {value: f'<data key="{name}">{_format_value(value)}</data>' for value in set(values)}
        cells.append([texts[value] for value in values])
    return map("".join, zip(*cells))


def _format_value(value: object) -> str:
    return escape(value) if isinstance(value, str) else str(value).lower()


def parse_graphml(text: str, name: str = "rna") -> list[InteractionGraph]:
    # Entities can expand without bound or name other files, and only a document type can declare them.
    if (start := text.find("<!DOCTYPE")) >= 0:
        raise line_error(text.count("\n", 0, start) + 1, "GraphML with a DOCTYPE is refused; remove it")
    stripped = text.lstrip()
    try:
        root = ElementTree.fromstring(stripped)
    except ElementTree.ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(stripped))
        raise line_error(line, f"not valid XML: {ErrorString(error.code)}") from None
    if root.tag.rpartition("}")[2] != "graphml":
        raise InputError("XML, but not GraphML")
    space = root.tag.removesuffix("graphml")
    keys: dict[str | None, str] = {}
    defaults: dict[str, dict[str, str]] = {owner: {} for owner in _KEYS}
    for key in root.findall(space + "key"):
        keys[key.get("id")] = key.get("attr.name") or key.get("id", "")
        for default in key.findall(space + "default"):
            for owner in _KEYS:
                if key.get("for", "all") in (owner, "all") and default.text:
                    defaults[owner][keys[key.get("id")]] = default.text.strip()

    def data(element: ElementTree.Element, owner: str) -> dict[str, str]:
        values = defaults[owner].copy()
        for child in element:
            if child.tag == space + "data":
                if value := (child.text or "").strip():
                    values[keys.get(child.get("key")) or child.get("key", "")] = value
            elif child.tag in (space + "graph", space + "hyperedge"):
                raise InputError("nested graphs and hyperedges cannot be read")
        return values

    names, graphs = Names(name), []
    for place, element in enumerate(root.findall(space + "graph"), 1):
        with naming(f"graph {place}"):
            nodes = [(node.get("id"), data(node, "node")) for node in element.findall(space + "node")]
            edges = [
                (edge.get("source", ""), edge.get("target", ""), data(edge, "edge"))
                for edge in element.findall(space + "edge")
            ]
            directed = element.get("edgedefault") != "undirected"
            graphs.append(build_graph(nodes, edges, data(element, "graph"), directed, names.take("")))
    return graphs
