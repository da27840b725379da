"""The long-range networks of one structure."""

from typing import NamedTuple

import numpy as np

from motifgraph._runtime.grouping import connected_parts, grouped
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId
from motifgraph.networks.named_networks import known_query, name_of
from motifgraph.networks.network import Network
from motifgraph.networks.sites import split_parts
from motifgraph.search import colours
from motifgraph.tables import Results, Table


class LongRangeNetwork(NamedTuple):
    """A connected set of long-range pairs in one structure, with the pairs and backbone around them.

    Attributes
    ----------
    indices
        Its nucleotides in the graph, from 0 and rising. The k-th is node k of `network`.
    units
        Their unit ids.
    network
        The backbone and pairs among them.
    name
        Its own name, or else those of the known networks in it, joined by commas. It may be empty.

    Examples
    --------
    >>> knot = mg.InteractionGraph.from_dot_bracket("GGGAGGACCCAACC", "(((.[[.)))..]]")
    >>> [found] = mg.long_range_networks(knot)
    >>> found.indices, found.name
    ((4, 5, 12, 13), 'pseudoknot stack of 2')
    """

    indices: tuple[int, ...]
    units: tuple[UnitId, ...]
    network: Network
    name: str


class LongRangeNetworks(Results[LongRangeNetwork]):
    """A list with each `LongRangeNetwork` of one structure.

    Examples
    --------
    >>> knot = mg.InteractionGraph.from_dot_bracket("GGGAGGACCCAACC", "(((.[[.)))..]]")
    >>> mg.long_range_networks(knot).table()["pattern"]
    ['1>2, 3>4, 1 cWW* 4, 2 cWW* 3']
    """

    def table(self) -> Table:
        """A row for each network: its `name`, its `units`, and its `pattern` as `search` takes it."""
        rows = ((each.name, each.units, each.network.notation) for each in self)
        return Table.from_rows(("name", "units", "pattern"), rows)


def long_range_networks(graph: InteractionGraph, *, min_pairs: int = 1) -> LongRangeNetworks:
    """Split the long-range pairs of one structure into networks. They need not recur.

    It takes the nucleotides that make long-range pairs and those that they pair with. Each connected part,
    with all the backbone and pairs among its nucleotides, is a network. Here an A-minor needs an A.

    Parameters
    ----------
    graph
        An annotated structure, or a secondary structure with pseudoknots.
    min_pairs
        The fewest long-range pairs that a network must have.

    Returns
    -------
    LongRangeNetworks
        They do not overlap, and are in the order of their first nucleotide.

    Examples
    --------
    >>> found = mg.long_range_networks(mg.annotate("structures/2gdi.cif.gz"), min_pairs=2)
    >>> [(len(each.units), each.name) for each in found]
    [(14, 'A-minor type I'), (6, 'ribose zipper')]
    """
    edges = colours.coloured_edges(graph, colours.IN_RINS)
    pairs = edges[edges[:, 2] != colours.BACKBONE]
    member = np.zeros(len(graph), bool)
    member[pairs[colours.REACH[pairs[:, 2]] == colours.LONG_RANGE, :2]] = True
    member[pairs[member[pairs[:, :2]].any(axis=1), :2]] = True
    edges = edges[member[edges[:, :2]].all(axis=1)]
    parts = np.array(connected_parts(len(graph), edges.tolist()), int)
    matches = known_query().match(colours.as_labelled(len(graph), edges), graph.bases)
    hosts = parts[matches.nodes[matches.starts[:-1]]].tolist()
    motifs = grouped((part, known_query().names[known]) for part, known in zip(hosts, matches.patterns))
    found = []
    for nodes, rows in split_parts(edges, parts[edges[:, 0]]):
        network = Network.from_colours(len(nodes), rows.tolist())
        if sum(edge.long_range for edge in network.edges) >= min_pairs:
            held = ", ".join(dict.fromkeys(motifs.get(parts[nodes[0]], ())))
            name = held and (name_of(network.canonical()) or held)
            found.append(
                LongRangeNetwork(tuple(nodes.tolist()), tuple(graph.units[i] for i in nodes), network, name)
            )
    return LongRangeNetworks(sorted(found))
