import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from motifgraph import InteractionGraph
from motifgraph.assembly import Constraints, Distance, read_fragments
from motifgraph.assembly.coarse import score
from motifgraph.assembly.coarse.annealing import Annealer, make_moves
from motifgraph.assembly.coarse.piece_search import PieceSearch
from motifgraph.assembly.coarse.spanning_tree import candidate_edges, random_tree
from motifgraph.assembly.finishing.restraint_minimiser import RestraintTerms, evaluate, minimise
from motifgraph.assembly.fragments.domains import find_domains
from motifgraph.assembly.rigid import chained
from motifgraph.assembly.target import make_target
from tests.reference.assembly import coarse_score, restraint_energy


@pytest.fixture(scope="module")
def domains():
    graph = InteractionGraph.from_dot_bracket("GGCGAAAGCCAGCGCAACGAGCGCAUCG", "(((....))).((((..[[.))))..]]")
    pairs = [(i, "cWW", j) for i, j in zip(graph.source, graph.target)]
    graph = graph.with_interactions([*pairs, (10, "s53", 24)])
    constraints = Constraints(
        pairs=[(4, "tSH", 7)], stacks=[(11, 16)], distances=[Distance(5, 16, 8, 14, ("P", "N1"))]
    )
    return find_domains(make_target(graph, constraints), read_fragments(), True, np.random.default_rng(0))


@settings(max_examples=12)
@given(st.integers(0, 10**6))
@example(238)  # Beads overlap here although their backbones' centres are beyond the cutoff.
def test_the_running_score_is_that_of_the_final_model(domains, seed):
    check_running_score(domains, seed, overlap_cutoff=9)


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="overlaps beyond the 9 A cutoff are missed")
def test_the_running_score_counts_every_overlap(domains):
    check_running_score(domains, 238, overlap_cutoff=np.inf)


def check_running_score(domains, seed, overlap_cutoff):
    random = np.random.default_rng(seed)
    tree = random_tree(domains.target, candidate_edges(domains), random)
    field = score.make_field(domains)[0]
    annealer = Annealer(field, make_moves(domains), tree, PieceSearch(domains).solve(tree, random)[0])
    weights = score.Weights(2.0, 0.6, 1.5, 1.0, 0.5, 8.0, 0.4)
    before = annealer.score(weights)
    running = annealer.run(weights, 1.0, 0.3, 1500, random)
    assert running < before
    frames, joints = annealer.pose.frames, annealer.joints
    children = tree.order[1:]
    assert np.allclose(frames[children], chained(frames[tree.parent[children]], joints.bent[children]))
    assert running == pytest.approx(coarse_score(field, frames, joints, weights, overlap_cutoff), abs=0.01)


def random_terms(random, points=7):
    def terms(width, low):
        atoms = np.array([random.choice(points, width, replace=False) for _ in range(9)])
        return RestraintTerms.of(
            atoms, low, low + random.choice([0, 1, np.inf], 9), random.uniform(0.5, 5, 9)
        )

    return (
        random.normal(0, 2, (points, 3)),
        terms(2, random.uniform(1, 4, 9)),
        terms(4, random.normal(0, 3, 9)),
    )


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_restraints_and_their_gradient(seed):
    points, distances, volumes = random_terms(np.random.default_rng(seed))
    gradient = np.empty(points.size)
    energy = evaluate(points.ravel(), distances, volumes, gradient)
    assert energy == pytest.approx(restraint_energy(points, distances, volumes))
    steps = 1e-5 * np.eye(points.size).reshape(-1, *points.shape)
    ahead, behind = (
        [restraint_energy(points + s * step, distances, volumes) for step in steps] for s in (1, -1)
    )
    assert gradient == pytest.approx(np.subtract(ahead, behind) / 2e-5, rel=1e-4, abs=1e-3)


@given(st.integers(0, 10**6))
def test_minimising_recovers_a_shape_from_its_distances(seed):
    random = np.random.default_rng(seed)
    shape = random.normal(0, 3, (8, 3))
    couples = np.argwhere(np.triu(np.ones((8, 8)), 1))
    gaps = np.linalg.norm(shape[couples[:, 0]] - shape[couples[:, 1]], axis=1)
    volume = np.linalg.det(shape[1:4] - shape[0])
    terms = (
        RestraintTerms.of(couples, gaps, gaps, 1.0),
        RestraintTerms.of(np.arange(4)[None], volume, volume, 0.01),
    )
    moved = (shape + random.normal(0, 0.2, shape.shape)).ravel()
    energy, _, converged = minimise(moved, *terms, 2000, 100.0, 1e-12)
    assert converged
    assert energy == pytest.approx(restraint_energy(moved.reshape(-1, 3), *terms), abs=1e-8)
    assert energy < 1e-4
