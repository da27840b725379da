"""What a search by graph looks for."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from motifgraph.graph import labels
from motifgraph.networks import colours
from motifgraph.networks.network import Network

ANY_BASE = "ACGUN"
MAX_NODES = 10_000


class Link(NamedTuple):
    source: int
    target: int
    #: The colours that the edge may have, as read from the source.
    colours: frozenset[int]


class Pattern(NamedTuple):
    """A connected graph whose nodes and edges may each allow several labels."""

    name: str
    #: Per node, the bases that it may be.
    bases: tuple[str, ...]
    links: tuple[Link, ...]
    #: An occurrence must lie within two secondary structure elements.
    two_elements: bool = False

    @staticmethod
    def from_network(name: str, network: Network, two_elements: bool = False) -> "Pattern":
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


def connected_parts(size: int, links: Iterable[tuple[int, int, *tuple[object, ...]]]) -> list[int]:
    """Per node, a number that it shares with the nodes that it is connected to."""
    part = list(range(size))

    def root(node: int) -> int:
        while part[node] != node:
            part[node] = part[part[node]]
            node = part[node]
        return node

    for link in links:
        part[root(link[0])] = root(link[1])
    return list(map(root, range(size)))
