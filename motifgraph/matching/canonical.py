"""Canonical forms of labelled graphs, by igraph's BLISS."""

from collections.abc import Iterable


def canonical_order(size: int, arcs: Iterable[tuple[int, int, int]]) -> list[int]:
    """The nodes in an order that makes isomorphic graphs equal. Arcs are (source, target, label from 0)."""
    import igraph

    # BLISS colours only vertices, so each arc becomes a path through a vertex of its own.
    colours = [0] * size
    paths: list[tuple[int, int]] = []
    for source, target, label in arcs:
        paths += (source, len(colours)), (len(colours), target)
        colours.append(label + 1)
    graph = igraph.Graph(len(colours), paths, directed=True)
    # Releases of igraph differ in which way round a permutation is written, but agree on applying it.
    graph.vs["node"] = range(len(colours))
    ordered = graph.permute_vertices(graph.canonical_permutation(color=colours))
    return [node for node in ordered.vs["node"] if node < size]
