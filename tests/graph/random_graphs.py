"""Awkward but legal graphs: several chains, gaps, pseudoknots and bases with two partners."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.graph.units import UnitId


def random_graph(seed, max_size=40):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(2, max_size))
    chains = np.cumsum(rng.random(size) < rng.choice([0, 0.05, 0.2]))
    letters = rng.choice(list("GGGCCCUUATN"), size)
    edges = []
    for _ in range(rng.integers(0, size // 3 + 2)):
        i, j = sorted(rng.choice(size, 2, replace=False).tolist())
        for step in range(min(rng.integers(1, 5), (j - i + 1) // 2)):
            edges.append((i + step, "cWW", j - step))
            if rng.random() < 0.8:
                letters[[i + step, j - step]] = rng.permutation(["G", "C"])
    for _ in range(rng.integers(0, size)):
        i, j = rng.choice(size, 2, replace=False).tolist()
        edges.append((i, rng.choice(labels.NAMES[2:]), j))
    numbers = np.cumsum(rng.integers(1, 3, size)) - 5
    units = tuple(
        UnitId(
            f"R{seed}", 1 + seed % 2, f"c{chain}", str(base), int(number), insertion="A" * int(number == 3)
        )
        for chain, base, number in zip(chains, letters, numbers)
    )
    linked = np.append((np.diff(chains) == 0) & (rng.random(size - 1) < 0.95), False)
    graph = InteractionGraph(units, "".join(letters), linked).with_interactions(edges)
    return replace(graph, score=rng.random(len(graph.label)))


graphs = st.integers(0, 10**6).map(random_graph)


def edge_set(graph, keep=slice(None)):
    return set(zip(graph.source[keep].tolist(), graph.target[keep].tolist()))


def named_edges(graph):
    return {(edge.unit1.number, edge.interaction, edge.unit2.number) for edge in graph.interactions()}


def nested_pairs(graph):
    return {(i, j) for i, j in enumerate(graph.partner.tolist()) if j > i}
