"""Repeated maximum clique and average linkage, by exhaustion."""

from itertools import combinations

import networkx as nx
import numpy as np


def clique_partition(size, edges, weights):
    graph = nx.empty_graph(size)
    graph.add_weighted_edges_from((i, j, weight) for (i, j), weight in zip(edges, weights))
    while graph:
        best = min(
            nx.find_cliques(graph), key=lambda found: (-len(found), graph.subgraph(found).size("weight"))
        )
        graph.remove_nodes_from(best)
        yield tuple(sorted(best))


def average_linkage(matrix):
    """Each merge of finite height, as its two sides and their block of distances."""
    clusters = [(index,) for index in range(len(matrix))]
    while len(clusters) > 1:
        first, second = min(combinations(clusters, 2), key=lambda sides: matrix[np.ix_(*sides)].mean())
        if np.isinf((block := matrix[np.ix_(first, second)]).mean()):
            return
        clusters = [other for other in clusters if other not in (first, second)] + [first + second]
        yield first, second, block
