"""Graphs as nodes and edges with attributes: the form that networkx, igraph, GraphML and JSON share."""

from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from motifgraph._runtime.grouping import paths_of
from motifgraph._runtime.text import quoted
from motifgraph.errors import InputError
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.secondary import check_length, split_name
from motifgraph.graph.units import UnitId, parent_base

#: Of GraphML and JSON files.
FORMAT_VERSION = 1

Attributes = Mapping[str, Any]
#: Source, target and attributes.
AttributedEdge = tuple[Hashable, Hashable, Attributes]


def graph_attributes(graph: InteractionGraph) -> dict[str, Any]:
    return {"name": graph.name, "motifgraph_format": FORMAT_VERSION}


def node_columns(graph: InteractionGraph) -> dict[str, list[Any]]:
    return {
        "unit": [str(unit) for unit in graph.units],
        "index": list(range(len(graph))),
        "base": list(graph.sequence),
        "chain": [unit.chain for unit in graph.units],
        "number": [unit.number for unit in graph.units],
    }


def edge_columns(
    graph: InteractionGraph, both_ways: bool = False
) -> tuple[list[int], list[int], dict[str, list[Any]]]:
    """Sources, targets and attributes: the backbone first, then the interactions."""
    links = np.flatnonzero(graph.linked)
    back = np.flatnonzero(labels.IS_MUTUAL[graph.label] & both_ways)

    def column(backbone: Any, forward: Any, backward: Any) -> list[Any]:
        joined: list[Any] = np.concatenate([np.full(len(links), backbone), forward, backward[back]]).tolist()
        return joined

    # By way of text, 0.9 in single precision stays 0.9.
    score = graph.score.astype(str).astype(float)
    codes = column(labels.BACKBONE, graph.label, labels.REVERSE[graph.label])
    attributes = {
        "label": [labels.NAMES[code] for code in codes],
        "long_range": column(False, graph.long_range, graph.long_range),
        "crossing": column(0, graph.crossing, graph.crossing),
        "score": column(1.0, score, score),
    }
    return (
        column(links, graph.source, graph.target),
        column(links + 1, graph.target, graph.source),
        attributes,
    )


def as_rows(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, values)) for values in zip(*columns.values())]


def with_key_as_label(key: object, attributes: Attributes) -> Attributes:
    """In a multigraph, an edge's key stands in for its label, if it is text."""
    return {"label": key, **attributes} if isinstance(key, str) else attributes


def build_graph(
    nodes: Iterable[tuple[Hashable, Attributes]],
    edges: Iterable[AttributedEdge],
    attributes: Attributes,
    directed: bool,
    name: str,
) -> InteractionGraph:
    """The graph that nodes and edges describe, with defaults for whatever attributes they lack."""
    _check_version(attributes)
    entry, model = split_name(str(attributes.get("name") or name))
    units, bases, ranks = _read_nodes(list(nodes), entry, model)
    following: dict[int, int] = {}
    rows, scores = [], []
    for edge in edges:
        try:
            i, label, j = _read_edge(edge, ranks, units, directed)
            if label != labels.BACKBONE:
                rows.append((i, j, label))
                scores.append(parse_score(edge[2].get("score")))
            elif following.setdefault(i, j) != j:
                raise InputError("the backbone branches")
        except InputError as error:
            raise InputError(f"edge from {quoted(edge[0])} to {quoted(edge[1])}: {error}") from None
    order = _follow_backbone(following, units)
    places = np.argsort(order)
    source, target, codes = np.array(rows, int).reshape(-1, 3).T
    return InteractionGraph(
        tuple(units[i] for i in order),
        "".join(bases[i] for i in order),
        np.array([i in following for i in order]),
        places[source],
        places[target],
        codes,
        np.array(scores),
    )


def _check_version(attributes: Attributes) -> None:
    version = attributes.get("motifgraph_format", FORMAT_VERSION)
    if _whole_number(version) not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"has format version {quoted(version)}, and this release reads up to {FORMAT_VERSION}; "
            "upgrade motifgraph"
        )


def _whole_number(value: object) -> int | None:
    """igraph stores whole numbers as floats, and GraphML stores keys as text."""
    try:
        number = float(value) if isinstance(value, Real | str) else 0.5
    except (ValueError, OverflowError):
        return None
    return int(number) if number.is_integer() and abs(number) < 1e15 else None


def parse_score(value: object) -> float:
    """A number from 0 to 1; 1 if there is none."""
    if value is None or value == "":
        return 1.0
    try:
        score = float(str(value).replace(",", "."))
    except ValueError:
        score = -1
    if not 0 <= score <= 1:
        raise InputError(f"the score {quoted(value)} is not a number from 0 to 1")
    return score


def _read_nodes(
    nodes: list[tuple[Hashable, Attributes]], entry: str, model: int
) -> tuple[list[UnitId], list[str], dict[Hashable, int]]:
    """Units and bases in sequence order, as far as the nodes alone tell it, and each key's place."""
    if not nodes:
        raise InputError("the graph has no nodes")
    check_length(len(nodes))
    units, bases = [], []
    for place, (key, attributes) in enumerate(nodes, 1):
        try:
            unit, base = _read_node(key, attributes, UnitId(entry, model, "A", "N", place))
        except InputError as error:
            raise InputError(f"node {quoted(key)}: {error}") from None
        units.append(unit)
        bases.append(base)
    indices = [_whole_number(attributes.get("index")) for _, attributes in nodes]
    if None in indices or len(set(indices)) < len(indices):
        chains = {chain: rank for rank, chain in enumerate(dict.fromkeys(unit.molecule for unit in units))}
        keys: list[Any] = [(chains[unit.molecule], unit.number, unit.insertion) for unit in units]
    else:
        keys = indices
    order = sorted(range(len(nodes)), key=keys.__getitem__)
    ranks = {nodes[i][0]: rank for rank, i in enumerate(order)}
    if len(ranks) < len(nodes):
        twice = next(nodes[i][0] for rank, i in enumerate(order) if ranks[nodes[i][0]] != rank)
        raise InputError(f"node {quoted(twice)} is listed twice")
    seen: dict[UnitId, int] = {}
    for row, unit in enumerate(units):
        if seen.setdefault(unit, row) != row:
            raise InputError(f"two nodes are the same nucleotide, {unit}")
    return [units[i] for i in order], [bases[i] for i in order], ranks


def _read_node(key: Hashable, attributes: Attributes, default: UnitId) -> tuple[UnitId, str]:
    base = str(attributes.get("base") or attributes.get("nt") or "").upper()
    if attributes.get("unit") or "|" in str(key):
        unit = UnitId.parse(str(attributes.get("unit") or key)).safe()
        return unit, parent_base(base or unit.residue)
    number = _whole_number(attributes.get("number", key))
    if number is None and "number" in attributes:
        raise InputError(f"its number {quoted(attributes['number'])} is not a whole number")
    unit = default._replace(
        chain=str(attributes.get("chain", default.chain)),
        residue=base or default.residue,
        number=default.number if number is None else number,
    )
    return unit.safe(), parent_base(unit.residue)


def _read_edge(
    edge: AttributedEdge, ranks: Mapping[Hashable, int], units: list[UnitId], directed: bool
) -> tuple[int, int, int]:
    source, target, attributes = edge
    if source not in ranks or target not in ranks:
        raise InputError("one of its ends is not a node")
    i, j = ranks[source], ranks[target]
    if i == j:
        raise InputError("it must join two different nucleotides")
    name = attributes.get("label") or attributes.get("interaction") or attributes.get("LW")
    if name is None:
        i, j = sorted((i, j))
        return i, labels.BACKBONE if j == i + 1 and units[i].precedes(units[j]) else labels.CWW, j
    if str(name).lower() == "b35":
        i, j, name = j, i, "b53"
    label = labels.parse_label(str(name).strip())
    if not directed and label == labels.BACKBONE:
        return min(i, j), label, max(i, j)
    if not directed and (labels.REVERSE[label] != label or not labels.IS_MUTUAL[label]):
        raise InputError(f"{labels.NAMES[label]} has a direction, so it needs a directed graph")
    return i, label, j


def _follow_backbone(following: Mapping[int, int], units: list[UnitId]) -> list[int]:
    entered: dict[int, int] = {}
    for i, j in following.items():
        if entered.setdefault(j, i) != i:
            raise InputError(f"two backbone edges enter {units[j]}")
    order = [node for strand in paths_of(range(len(units)), following) for node in strand]
    if len(order) < len(units):
        circle = min(set(range(len(units))) - set(order))
        raise InputError(f"the backbone is a circle; remove the b53 edge that enters {units[circle]}")
    return order
