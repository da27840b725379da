"""A network: nucleotides without identity, and the edges among them."""

import functools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints, offsets
from motifgraph._runtime.grouping import paths_of
from motifgraph.graph import labels
from motifgraph.matching.canonical import canonical_order
from motifgraph.matching.labelled import LabelledGraph
from motifgraph.search import colours
from motifgraph.search.patterns import ANY_BASE, Link, Pattern

_LABEL, _REACH, _REVERSE = colours.LABEL.tolist(), colours.REACH.tolist(), colours.REVERSE.tolist()
_IS_MUTUAL = labels.IS_MUTUAL[colours.LABEL].tolist()


class Edge(NamedTuple):
    """A bond or an interaction of a `Network`.

    Attributes
    ----------
    source, target
        Its nodes, from 0.
    label
        b53 for the backbone, or an interaction as read from the source.
    long_range
        Its nucleotides share no secondary structure element.

    Examples
    --------
    >>> edge = mg.networks.Edge(0, 1, "cSS", long_range=True)
    >>> mg.networks.Network(2, (edge,)).notation
    '1 cSS* 2'
    """

    source: int
    target: int
    label: str
    long_range: bool = False

    @property
    def colour(self) -> int:
        """One number for its label and range, which is what searches compare."""
        return colours.colour_of(labels.CODES[self.label], int(self.long_range))


class Network(NamedTuple):
    """Nucleotides without identity, and the backbone and pairs among them.

    Attributes
    ----------
    size
        The number of nodes, which count from 0.
    edges
        Each `Edge`. A pair is listed once, with source < target.

    Examples
    --------
    >>> Edge = mg.networks.Edge
    >>> network = mg.networks.Network(3, (Edge(0, 2, "tSH"), Edge(1, 2, "b53")))
    >>> network.strands, network.notation, network.canonical().notation
    ([[0], [1, 2]], '2>3, 1 tSH= 3', '1>2, 2 tHS= 3')
    """

    size: int
    edges: tuple[Edge, ...]

    @staticmethod
    def from_colours(size: int, rows: Iterable[Sequence[int]]) -> "Network":
        """A network from (source, target, `Edge.colour`) rows, which may be read from either end."""
        turned = {(j, i, _REVERSE[c]) if j < i and _IS_MUTUAL[c] else (i, j, c) for i, j, c in rows}
        edges = (
            Edge(i, j, labels.NAMES[_LABEL[c]], _REACH[c] == colours.LONG_RANGE) for i, j, c in sorted(turned)
        )
        return Network(size, tuple(edges))

    @property
    def pairs(self) -> tuple[Edge, ...]:
        """The edges that are base pairs."""
        return tuple(edge for edge in self.edges if edge.label in labels.PAIRS)

    @property
    def strands(self) -> list[list[int]]:
        """The runs of backbone, each 5' to 3'."""
        return paths_of(range(self.size), {i: j for i, j, label, _ in self.edges if label == "b53"})

    @property
    def notation(self) -> str:
        """As a pattern for `search`, with nodes numbered from 1."""
        strands = [">".join(str(node + 1) for node in strand) for strand in self.strands if strand[1:]]
        others = [
            f"{i + 1} {label}{'*' if long_range else '='} {j + 1}"
            for i, j, label, long_range in self.edges
            if label != "b53"
        ]
        return ", ".join(strands + others)

    def canonical(self) -> "Network":
        """Renumbered so that isomorphic networks are equal: strand by strand, the longest first."""
        return canonical_network(self.size, [(edge.source, edge.target, edge.colour) for edge in self.edges])


def as_pattern(network: Network, name: str, two_elements: bool = False) -> Pattern:
    """As in CaRNAval, a pair of bonded neighbours matches only where the network has that bond too."""
    bonds = {(i, j) for i, j, label, _ in network.edges if label == "b53"}
    links = (
        Link(i, j, _exactly(label, colours.BONDED if (i, j) in bonds or (j, i) in bonds else int(far)))
        for i, j, label, far in network.edges
    )
    return Pattern(name, (ANY_BASE,) * network.size, tuple(links), two_elements)


@functools.cache
def _exactly(label: str, reach: int) -> frozenset[int]:
    return frozenset([colours.BACKBONE if label == "b53" else colours.colour_of(labels.CODES[label], reach)])


def canonical_network(size: int, rows: Sequence[Sequence[int]]) -> Network:
    """From (source, target, colour) rows."""
    arcs = [(i, j, c) for i, j, c in rows] + [(j, i, _REVERSE[c]) for i, j, c in rows if _IS_MUTUAL[c]]
    strands = paths_of(canonical_order(size, arcs), {i: j for i, j, c in rows if c == colours.BACKBONE})
    order = (node for strand in sorted(strands, key=len, reverse=True) for node in strand)
    number = {node: place for place, node in enumerate(order)}
    return Network.from_colours(size, ((number[i], number[j], c) for i, j, c in rows))


def side_by_side(networks: Sequence[Network]) -> tuple[LabelledGraph, Ints]:
    """The networks as one graph, and where the nodes of each start."""
    bounds = offsets([network.size for network in networks])
    rows = [
        (start + edge.source, start + edge.target, edge.colour)
        for start, network in zip(bounds.tolist(), networks)
        for edge in network.edges
    ]
    return colours.as_labelled(int(bounds[-1]), np.array(rows, int).reshape(-1, 3)), bounds
