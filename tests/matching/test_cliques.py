from itertools import combinations

import igraph
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.matching import cliques
from motifgraph.matching.linkage import average_linkage
from tests.reference import partitions as slow

seeds, densities = st.integers(0, 2**32 - 1), st.floats(0, 1)


def random_graph(seed, size, density):
    random = np.random.default_rng(seed)
    edges = np.column_stack(np.triu_indices(size, 1))
    edges = random.permutation(edges[random.random(len(edges)) < density])
    return edges, random.random(len(edges))


@given(seeds, st.integers(0, 22), densities)
def test_partition_equals_exhaustive_search(seed, size, density):
    edges, weights = random_graph(seed, size, density)
    found = mg.clique_partition(size, edges, weights)
    assert sorted(clique.vertices for clique in found) == sorted(
        slow.clique_partition(size, edges.tolist(), weights)
    )
    assert all(clique.proven for clique in found)


@pytest.mark.parametrize(("size", "density"), [(40, 0.8), (64, 0.5), (65, 0.5), (130, 0.4), (700, 0.05)])
def test_sizes_equal_igraphs(size, density):
    edges, _ = random_graph(size, size, density)
    graph, found = igraph.Graph(size, edges.tolist()), mg.maximum_clique(size, edges)
    assert graph.is_clique(found.vertices)
    assert len(found.vertices) == graph.clique_number()


def test_pausing_the_search_changes_nothing(monkeypatch):
    edges, weights = random_graph(1, 70, 0.7)
    whole = mg.clique_partition(70, edges, weights)
    monkeypatch.setattr(cliques, "_STEPS_PER_CALL", 1)
    assert mg.clique_partition(70, edges, weights) == whole


def test_a_search_out_of_budget_says_so_and_still_gives_cliques():
    edges, _ = random_graph(2, 150, 0.9)
    found, graph = mg.clique_partition(150, edges, budget=1000), igraph.Graph(150, edges.tolist())
    assert not found[0].proven
    assert sorted(vertex for clique in found for vertex in clique.vertices) == list(range(150))
    assert all(graph.is_clique(clique.vertices) for clique in found)


def test_countless_ties_do_not_stall_it():
    edges = [(i, j) for i, j in combinations(range(200), 2) if i // 2 != j // 2]
    found = mg.clique_partition(200, edges, np.random.default_rng(0).random(len(edges)))
    assert [(len(clique.vertices), clique.proven) for clique in found] == [(100, True)] * 2


def test_loops_and_repeated_edges_are_harmless():
    assert mg.maximum_clique(3, [(0, 0), (1, 2), (2, 1)], [9, 2, 5]) == ((1, 2), pytest.approx(2), True)


@pytest.mark.parametrize(
    ("edges", "weights"), [([(0, 3)], None), ([(-1, 0)], None), ([0, 1], None), ([(0, 1)], [np.nan])]
)
def test_bad_graphs_are_refused(edges, weights):
    with pytest.raises(mg.InputError):
        mg.maximum_clique(3, edges, weights)


@given(seeds, st.integers(1, 14), densities)
def test_linkage_equals_the_dense_definition(seed, size, density):
    edges, distances = random_graph(seed, size, density)
    matrix = np.full((size, size), np.inf)
    matrix[tuple(edges.T)] = matrix[tuple(edges.T[::-1])] = distances
    expected = [
        (*sorted([min(a), min(b)]), block.mean(), block.min(), block.max())
        for a, b, block in slow.average_linkage(matrix)
    ]
    assert np.array(sorted(average_linkage(size, edges, distances))) == pytest.approx(
        np.array(sorted(expected))
    )


@given(seeds, st.integers(1, 40), densities)
def test_without_weights_each_clique_is_a_largest_of_what_is_left(seed, size, density):
    edges, _ = random_graph(seed, size, density)
    graph, left = igraph.Graph(size, edges.tolist()), set(range(size))
    found = mg.clique_partition(size, edges)
    assert sorted(vertex for clique in found for vertex in clique.vertices) == list(range(size))
    for clique in found:
        assert graph.is_clique(clique.vertices)
        assert len(clique.vertices) == graph.induced_subgraph(left).clique_number()
        left -= set(clique.vertices)
