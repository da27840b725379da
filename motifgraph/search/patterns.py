"""What a search by graph looks for."""

from typing import NamedTuple

ANY_BASE = "ACGUN"
MAX_NODES = 10_000


class Link(NamedTuple):
    source: int
    target: int
    #: The colours that the edge may have, as read from the source.
    colours: frozenset[int]


class Pattern(NamedTuple):
    """What a search by graph looks for: a connected graph, whose nodes and edges may allow several labels.

    `parse_pattern`, `pattern_like` and `Rin.pattern` make one.

    Attributes
    ----------
    name
        The `query` of its occurrences.
    bases
        For each node, the bases that it may be.
    links
        Its edges: two nodes, counted from 0, and the set of `Edge.colour` that may join them.
    two_elements
        An occurrence must lie within two secondary structure elements.

    Examples
    --------
    >>> pattern = mg.networks.parse_pattern("1:G tSH 2:R")._replace(name="sheared")
    >>> pattern.bases
    ('G', 'AG')
    >>> mg.search_pattern("structures/430d.cif.gz", pattern).table()["query"]
    ['sheared', 'sheared']
    """

    name: str
    bases: tuple[str, ...]
    links: tuple[Link, ...]
    two_elements: bool = False
