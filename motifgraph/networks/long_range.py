"""The long-range networks of one structure."""

from typing import NamedTuple

import numpy as np

from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.networks.named_networks import known_query, name_of
from motifgraph.networks.network import Network
from motifgraph.networks.sites import split_parts
from motifgraph.search import colours
from motifgraph.search.patterns import connected_parts
from motifgraph.tables import Results, Table


class LongRangeNetwork(NamedTuple):
    indices: tuple[int, ...]
    units: tuple[UnitId, ...]
    network: Network
    name: str


class LongRangeNetworks(Results[LongRangeNetwork]):
    def table(self) -> Table:
        """A row for each network: its `name`, its `units`, and its `pattern` as `search` takes it."""
        rows = ((each.name, each.units, each.network.notation) for each in self)
        return Table.from_rows(("name", "units", "pattern"), rows)


def long_range_networks(graph: InteractionGraph, *, min_pairs: int = 1) -> LongRangeNetworks:
    """The connected networks of the nucleotides that make long-range pairs and of those that they pair with.

    Each has all the backbone and pairs among its nucleotides, and at least `min_pairs` long-range pairs.
    They do not overlap, and are in the order of their first nucleotide.
    """
    edges = colours.coloured_edges(graph, colours.IN_RINS)
    pairs = edges[edges[:, 2] != colours.BACKBONE]
    member = np.zeros(len(graph), bool)
    member[pairs[colours.REACH[pairs[:, 2]] == colours.LONG_RANGE, :2]] = True
    member[pairs[member[pairs[:, :2]].any(axis=1), :2]] = True
    edges = edges[member[edges[:, :2]].all(axis=1)]
    parts = np.array(connected_parts(len(graph), edges.tolist()), int)
    matches = known_query().match(colours.as_labelled(len(graph), edges), graph.bases)
    motifs: dict[int, dict[str, None]] = {}
    for known, part in zip(matches.patterns.tolist(), parts[matches.nodes[matches.starts[:-1]]].tolist()):
        motifs.setdefault(part, {})[known_query().names[known]] = None
    found = []
    for nodes, rows in split_parts(edges, parts[edges[:, 0]]):
        network = Network.from_colours(len(nodes), rows.tolist())
        if sum(edge.long_range for edge in network.edges) >= min_pairs:
            held = ", ".join(motifs.get(parts[nodes[0]], ()))
            name = held and (name_of(network.canonical()) or held)
            found.append(
                LongRangeNetwork(tuple(nodes.tolist()), tuple(graph.units[i] for i in nodes), network, name)
            )
    return LongRangeNetworks(sorted(found))
