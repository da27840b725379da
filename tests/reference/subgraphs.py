"""Subgraph matches and common subgraphs, by trying every assignment. Edges are (source, target, label)."""

from itertools import combinations, permutations

import networkx as nx


def components(nodes, edges):
    graph = nx.Graph([edge[:2] for edge in edges])
    graph.add_nodes_from(nodes)
    return nx.number_connected_components(graph)


def all_matches(size, pattern, target_size, target, max_missing=0):
    """{mapping: number of missing edges}"""
    found = {}
    for image in permutations(range(target_size), size):
        kept = [(i, j, label) for i, j, label in pattern if (image[i], image[j], label) in target]
        missing = len(pattern) - len(kept)
        if missing <= max_missing and components(range(size), kept) == components(range(size), pattern):
            found[image] = missing
    return found


def all_maximal_common(size, edges, other_size, other_edges):
    """{sorted couples: indices of the edges}"""
    connected = {}
    for count in range(1, min(size, other_size) + 1):
        for nodes in combinations(range(size), count):
            for images in permutations(range(other_size), count):
                image = dict(zip(nodes, images))
                kept = [
                    index
                    for index, (i, j, label) in enumerate(edges)
                    if (image.get(i), image.get(j), label) in other_edges
                ]
                if len(kept) >= max(count - 1, 1) and components(nodes, [edges[k] for k in kept]) == 1:
                    connected[tuple(image.items())] = tuple(kept)
    extendable = {smaller for couples in connected for smaller in combinations(couples, len(couples) - 1)}
    return {couples: kept for couples, kept in connected.items() if couples not in extendable}
