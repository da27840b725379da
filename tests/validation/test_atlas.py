"""Clustering against the Atlas's published results. Run with -rP to see the figures."""

import igraph
import numpy as np
import pytest

import motifgraph as mg
from fitting.published_loops import benchmark_loops, locate_published
from tests.reference.agreement import adjusted_rand_index


@pytest.fixture(scope="module")
def benchmark(reference):
    loops, groups = benchmark_loops()
    return loops, groups, mg.match_loops(loops, rules="2013")


@pytest.fixture(scope="module")
def libraries(reference):
    default = mg.cluster(reference / "structures")
    return {"default": default, "linkage": mg.cluster_loops(default.loops, method="linkage")}


@pytest.fixture(scope="module")
def entries(reference):
    return {path.name[:4].upper() for path in (reference / "structures").iterdir()}


def motif_of(library):
    return {instance.loop.id: motif.id for motif in library for instance in motif.instances}


def test_match_values_of_2012(reference, benchmark):
    stored = np.load(reference / "atlas" / "benchmark_2012" / "matching_matrices.npz")["symmetrize"]
    ours = benchmark[2].to_matrix()
    matched = (stored <= 1) & ~np.eye(len(stored), dtype=bool)
    share, extra = (np.abs(ours - stored)[matched] < 0.001).mean(), np.isfinite(ours[stored > 1]).sum()
    print(f"{share:.4f} of {matched.sum()} stored values; {extra} further matches")
    assert share >= 0.996
    assert extra < 0.005 * matched.sum()


@pytest.mark.parametrize(
    "options, floor",
    [({"rules": "2013"}, 0.995), ({}, 0.76), ({"method": "linkage"}, 0.585)],
    ids=["2013 rules", "default", "linkage"],
)
def test_groups_of_2012(benchmark, options, floor):
    loops, groups, _ = benchmark
    ours = motif_of(mg.cluster_loops(loops, **options))
    index = adjusted_rand_index([ours.get(loop.id, loop.id) for loop in loops], groups)
    print(f"adjusted Rand index {index:.4f}")
    assert index >= floor


def test_clique_sizes_on_the_2012_graph_equal_igraphs(benchmark):
    """igraph cannot finish the largest groups, so it checks every step after them."""
    matches = benchmark[2]
    edges = np.column_stack([matches.first, matches.second])
    graph = igraph.Graph(matches.size, edges.tolist())
    left = set(range(matches.size))
    for clique in mg.clique_partition(matches.size, edges, matches.discrepancy):
        assert graph.is_clique(clique.vertices)
        if len(clique.vertices) < 100:
            assert len(clique.vertices) == max(map(len, graph.subgraph(left).maximal_cliques()))
        left -= set(clique.vertices)
    assert not left


def test_every_structure_is_read(libraries):
    for library in libraries.values():
        assert not library.failures
        assert not library.limits_reached


def score(library, entries, kind, left_out=()):
    """The share of published loops that we find, and the adjusted Rand index of their groups."""
    rows = [
        row for row in locate_published(kind, library.loops, entries) if row[0]["motif_id"] not in left_out
    ]
    found = sum(loop is not None for _, loop in rows) / len(rows)
    motifs = motif_of(library)
    # A published loop that we lack or leave out counts as a group of its own.
    ours = [motifs.get(loop and loop.id, row["loop_id"]) for row, loop in rows]
    index = adjusted_rand_index(ours, [row["motif_id"] for row, _ in rows])
    print(f"{kind}: {found:.3f} of {len(rows)} loops found; adjusted Rand index {index:.3f}")
    return found, index


@pytest.mark.parametrize("kind, floor", [("HL", 0.98), ("IL", 0.97), ("J3", 0.96), ("J4", 0.95)])
def test_the_loops_of_release_4_5_are_found(libraries, entries, kind, floor):
    assert score(libraries["default"], entries, kind)[0] >= floor


@pytest.mark.parametrize(
    "method, floors",
    [
        ("default", {"HL": 0.93, "IL": 0.635, "J3": 0.885, "J4": 0.72}),
        ("linkage", {"HL": 0.935, "IL": 0.695, "J3": 0.78, "J4": 0.79}),
    ],
)
def test_groups_of_release_4_5(libraries, entries, method, floors):
    indices = {kind: score(libraries[method], entries, kind)[1] for kind in floors}
    assert {kind: index for kind, index in indices.items() if index < floors[kind]} == {}


@pytest.mark.xfail(
    strict=True, reason="three published groups of one shape form one group here; see docs/performance.md"
)
def test_internal_loop_groups_of_release_4_5(libraries, entries):
    assert score(libraries["linkage"], entries, "IL")[1] >= 0.90


@pytest.mark.parametrize("method, floor", [("default", 0.80), ("linkage", 0.89)])
def test_the_other_internal_loop_groups_do_not_get_worse(libraries, entries, method, floor):
    assert score(libraries[method], entries, "IL", ("IL_01003.4", "IL_71625.3", "IL_68118.4"))[1] >= floor
