import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from motifgraph.assembly import solver
from motifgraph.assembly.solver import Distances, Problem, enumerate_solutions, sample_solutions
from tests.reference.assembly import brute_force


def random_problem(seed, bodies=6, values=3):
    """A random tree with followers, whose limits are set so that some values fail and some do not."""
    random = np.random.default_rng(seed)
    leader = np.arange(bodies)
    for k in range(1, bodies):
        leader[k] = leader[random.integers(k)] if random.random() < 0.25 else k
    size = random.integers(1, values + 1, bodies)[leader]
    rotations = np.linalg.qr(random.normal(size=(size.sum(), 3, 3)))[0]
    exempt = np.triu(random.random((bodies, bodies)) < 0.2)
    count = random.integers(4)
    low = random.uniform(0, 4, count)
    return Problem(
        np.array([-1, *(random.integers(max(k - 2, 0), k) for k in range(1, bodies))]),
        leader,
        np.cumsum(size) - size,
        size,
        np.concatenate([rotations, random.normal(0, 2, (size.sum(), 3, 1))], axis=2),
        random.normal(0, 0.6, (size.sum(), 3, 3)),
        np.array([0.7, 0.0, 0.4]),
        exempt | exempt.T,
        Distances(
            np.array([random.choice(bodies, 2, replace=False) for _ in range(count)], int).reshape(-1, 2),
            random.integers(3, size=(count, 2)),
            np.column_stack([low, low + random.uniform(2, 6, count)]),
        ),
    )


def rods(count, limits, bodies):
    """A chain of unit steps, each forwards or backwards along x."""
    transforms = np.tile(np.eye(3, 4), (2, 1, 1))
    transforms[:, 0, 3] = 1, -1
    index = np.arange(count)
    distances = Distances(np.array(bodies), np.zeros_like(bodies), np.array(limits, float))
    shape = np.zeros((2, 1, 3)), np.zeros(1), np.zeros((count, count), bool)
    return Problem(index - 1, index, 0 * index, 0 * index + 2, transforms, *shape, distances)


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.integers(2, 7))
def test_the_solutions_are_those_of_brute_force(seed, bodies):
    problem = random_problem(seed, bodies)
    expected = brute_force(problem)
    found = enumerate_solutions(problem)
    assert (found.values.tolist(), found.outcome) == (expected, "exhausted")
    sampled = sample_solutions(problem, len(expected) + 1, budget=10**6, seed=seed)
    assert (sorted(sampled.values.tolist()), sampled.outcome) == (expected, "exhausted")


def test_the_random_problems_are_neither_all_free_nor_all_impossible():
    problems = [random_problem(seed) for seed in range(60)]
    shares = [len(brute_force(p)) / p.size[np.unique(p.leader)].prod() for p in problems]
    assert sum(0 < share < 1 for share in shares) > 25


def test_a_search_resumes_where_it_paused(monkeypatch):
    problem = rods(9, [(0, 0.1)], [(0, 8)])
    whole = enumerate_solutions(problem)
    monkeypatch.setattr(solver, "_PLACEMENTS_PER_CALL", 7)
    monkeypatch.setattr(solver, "_SOLUTIONS_PER_CALL", 3)
    assert len(whole.values) == 2 * 70
    assert enumerate_solutions(problem).values.tolist() == whole.values.tolist()


def test_backjumping_skips_variables_that_have_no_part_in_a_failure():
    found = enumerate_solutions(rods(60, [(1.5, 1.6)], [(57, 59)]))
    assert (len(found.values), found.outcome) == (0, "exhausted")
    assert found.placements < 100
    assert found.failures.argmax() == 0


def test_bounds_prune_before_the_far_end_is_placed():
    found = enumerate_solutions(rods(60, [(70, 80)], [(0, 59)]), budget=1000)
    assert (len(found.values), found.outcome) == (0, "exhausted")


def test_limits_and_budgets_are_reported():
    problem = rods(41, [(0, 0.1)], [(0, 40)])
    assert enumerate_solutions(problem, limit=5).outcome == "enough"
    cut = enumerate_solutions(problem, budget=500)
    assert (cut.outcome, cut.placements) == ("budget", 500)


def test_samples_depend_on_the_seed_alone():
    problem = rods(41, [(0, 0.1)], [(0, 40)])
    first, again, other = (sample_solutions(problem, 8, budget=10**6, seed=seed).values for seed in (1, 1, 2))
    assert first.tolist() == again.tolist() != other.tolist()
    assert len(np.unique(first, axis=0)) == 8
    assert (first[:, 1:].sum(axis=1) == 20).all()


def test_a_distance_within_one_body_is_a_mistake():
    with pytest.raises(ValueError, match="two bodies"):
        enumerate_solutions(rods(3, [(0, 1)], [(1, 1)]))
