import itertools
import os
import signal
import threading

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motifgraph.errors import InputError
from motifgraph.matching import common_subgraphs, vf2
from motifgraph.matching.canonical import canonical_order
from motifgraph.matching.common_subgraphs import (
    BUDGET,
    CommonSubgraphs,
    find_seeds,
    grow_matches,
    maximum_common_subgraphs,
)
from motifgraph.matching.labelled import directed_graph
from motifgraph.matching.vf2 import find_matches
from tests.reference.subgraphs import all_matches, all_maximal_common

seeds = st.integers(0, 1 << 30)


def maximal_common_subgraphs(first, second):
    """All that the search finds, before the largest are chosen."""
    parts = list(common_subgraphs._all_maximal(first, second, BUDGET))
    return CommonSubgraphs(sorted(each for part in parts for each in part.subgraphs), parts[-1].complete)


def random_graph(rng, sizes, densities, labels=2, loops=True):
    size, density = int(rng.integers(*sizes)), rng.uniform(*densities)
    triples = itertools.product(range(size), range(size), range(labels))
    return size, [(i, j, label) for i, j, label in triples if rng.random() < density and (loops or i != j)]


def as_networkx(size, edges):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(size))
    for i, j, label in edges:
        graph.add_edge(i, j, labels=graph.get_edge_data(i, j, {"labels": set()})["labels"] | {label})
    return graph


def complete(size):
    return directed_graph(size, [(i, j, 0) for i, j in itertools.permutations(range(size), 2)])


@settings(max_examples=300)
@given(seeds)
def test_matches_are_networkx_monomorphisms(seed):
    rng = np.random.default_rng(seed)
    pattern, target = random_graph(rng, (1, 5), (0.05, 0.25)), random_graph(rng, (0, 9), (0.1, 0.6))
    matcher = nx.isomorphism.DiGraphMatcher(
        as_networkx(*target), as_networkx(*pattern), edge_match=lambda a, b: a["labels"] >= b["labels"]
    )
    expected = sorted(tuple(sorted(match, key=match.get)) for match in matcher.subgraph_monomorphisms_iter())
    matches = find_matches(directed_graph(*pattern), directed_graph(*target))
    assert matches.complete
    assert sorted(matches.mappings()) == expected
    assert sorted(map(sorted, matches.distinct().mappings())) == sorted(
        map(sorted, set(map(frozenset, expected)))
    )


@settings(max_examples=200)
@given(seeds, st.integers(1, 3))
def test_missing_edges_agree_with_brute_force(seed, max_missing):
    rng = np.random.default_rng(seed)
    pattern, target = (
        random_graph(rng, (2, 6), (0.1, 0.3), loops=False),
        random_graph(rng, (3, 7), (0.2, 0.5)),
    )
    matches = find_matches(directed_graph(*pattern), directed_graph(*target), max_missing=max_missing)
    expected = all_matches(*pattern, target[0], set(target[1]), max_missing)
    assert sorted(zip(matches.mappings(), matches.missing.tolist())) == sorted(expected.items())


def test_a_wildcard_over_parallel_edges_matches_once_and_masks_choose_nodes():
    pattern, target = directed_graph(2, [(0, 1, 0)]), directed_graph(3, [(0, 1, 0), (0, 1, 1), (2, 1, 1)])
    forwards = np.array([[True, False, True, False], [False] * 4])
    assert sorted(find_matches(pattern, target, accepts=forwards).mappings()) == [(0, 1), (2, 1)]
    masked = find_matches(
        pattern, target, accepts=forwards, masks=np.array([2, 3]), kinds=np.array([1, 1, 2])
    )
    assert masked.mappings() == [(2, 1)]


def test_pausing_changes_nothing(monkeypatch):
    patterns, bounds = directed_graph(5, [(0, 1, 0), (1, 2, 0), (2, 0, 0), (3, 4, 0)]), np.array([0, 3, 5])
    first, second = (
        directed_graph(*random_graph(np.random.default_rng(n), (7, 8), (0.2, 0.2))) for n in (1, 2)
    )
    matches = find_matches(patterns, first, bounds=bounds, max_missing=1)
    common = maximal_common_subgraphs(first, second)
    assert set(matches.patterns) == {0, 1}
    assert len(common.subgraphs) > 50
    for module, room in (vf2, "_NODES_PER_CALL"), (common_subgraphs, "_COUPLES_PER_CALL"):
        monkeypatch.setattr(module, room, 2)
    for steps in 3, 1000:
        monkeypatch.setattr(vf2, "_STEPS_PER_CALL", steps)
        monkeypatch.setattr(common_subgraphs, "_STEPS_PER_CALL", steps)
        assert find_matches(patterns, first, bounds=bounds, max_missing=1).mappings() == matches.mappings()
        assert maximal_common_subgraphs(first, second) == common


@settings(max_examples=200)
@given(seeds)
def test_common_subgraphs_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    first, second = (random_graph(rng, (1, 7), (0.05, 0.3)) for _ in range(2))
    expected = all_maximal_common(*first, second[0], set(second[1]))
    graphs = directed_graph(*first), directed_graph(*second)
    found = maximal_common_subgraphs(*graphs)
    assert found.complete
    assert sorted(found.subgraphs) == sorted(expected.items())
    most = max(map(len, expected.values()), default=0)
    assert maximum_common_subgraphs(*graphs).subgraphs == sorted(
        each for each in expected.items() if len(each[1]) == most
    )


@given(seeds)
def test_seeds_within_one_graph_give_the_matches_that_hold_one(seed):
    rng = np.random.default_rng(seed)
    size, edges = random_graph(rng, (3, 7), (0.05, 0.25), loops=False)
    graph, kinds = directed_graph(size, edges), rng.integers(0, 4, size)

    def either_way(couples):
        return frozenset({frozenset(map(tuple, couples)), frozenset((j, i) for i, j in couples)})

    found = {
        either_way(batch.couples[start:stop].tolist())
        for batch in grow_matches(graph, graph, find_seeds(kinds), 2, 1 << 30)
        for start, stop in itertools.pairwise(batch.starts)
    }
    assert found == {
        either_way(couples)
        for couples in all_maximal_common(size, edges, size, set(edges))
        if any(i != j and kinds[i] & kinds[j] for i, j in couples)
    }


def test_searches_say_when_they_stop_at_their_budget(monkeypatch):
    assert not find_matches(complete(8), complete(30), budget=10_000).complete
    stopped = maximum_common_subgraphs(complete(12), complete(12), budget=10_000)
    assert not stopped.complete
    assert len(stopped.subgraphs[0].edges) == 12 * 11
    monkeypatch.setattr(vf2, "MAX_MATCHED_NODES", 1000)
    assert not find_matches(complete(8), complete(30)).complete


@pytest.mark.parametrize("search", [find_matches, maximum_common_subgraphs])
def test_searches_can_be_interrupted(search):
    search(complete(2), complete(2))
    # No two nodes of one class are joined, so there is no clique of 14, but finding that out takes for ever.
    turan = directed_graph(52, [(i, j, 0) for i, j in itertools.permutations(range(52), 2) if (i - j) % 13])
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            search(complete(14), turan, budget=1 << 60)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


@given(seeds)
def test_canonical_order_undoes_any_renumbering(seed):
    rng = np.random.default_rng(seed)
    size, edges = random_graph(rng, (1, 9), (0.05, 0.3))

    def form(edges):
        order = canonical_order(size, edges)
        return sorted((order.index(i), order.index(j), label) for i, j, label in edges)

    image = rng.permutation(size).tolist()
    assert form(edges) == form([(image[i], image[j], label) for i, j, label in reversed(edges)])


@pytest.mark.parametrize("edges", [[(0, 2, 0)], [(0, 1)], [(0, 1, -1)], [(0, 1, 0.5)], [(0, 1, 0)] * 2])
def test_bad_edges_are_refused(edges):
    with pytest.raises(InputError):
        directed_graph(2, edges)
