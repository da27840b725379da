from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import motifgraph as mg
from motifgraph.data import EXAMPLES
from motifgraph.structure.geometry.discrepancy import SUMS, extend_fit, poses_of
from motifgraph.structure.geometry.superposition import centred_rmsds
from tests.reference import geometry as slow

seeds = st.integers(0, 2**32 - 1)


@pytest.fixture(scope="module")
def trna():
    return mg.annotate(EXAMPLES / "1ehz.cif.gz")


@given(
    seeds,
    st.integers(1, 12),
    st.sampled_from([(1, 1, 1), (1, 1, 0), (1, 0, 0), (0, 0, 0)]),
    st.sampled_from([-1, 1]),
)
def test_superposition_equals_svd_also_on_planes_lines_and_mirror_images(seed, size, extent, hand):
    random = np.random.default_rng(seed)
    fixed = random.normal(size=(size, 3)) * 10 * extent
    moving = hand * (fixed + random.normal(size=(size, 3)) * extent) @ slow.random_rotation(random) + 500
    rotation, translation, rmsd = mg.superpose(fixed, moving)
    best = (moving - moving.mean(axis=0)) @ slow.kabsch(fixed, moving).T + fixed.mean(axis=0)
    assert rmsd == pytest.approx(np.sqrt(((best - fixed) ** 2).sum() / size), abs=5e-3)
    assert rotation @ rotation.T == pytest.approx(np.eye(3), abs=1e-5)
    assert np.linalg.det(rotation) > 0
    assert (moving @ rotation.T + translation).mean(axis=0) == pytest.approx(fixed.mean(axis=0))


@pytest.mark.parametrize("size", [2, 3, 5])
def test_points_on_one_line_are_laid_along_another(size):
    random = np.random.default_rng(size)
    for _ in range(100):
        steps = random.normal(size=(size, 1)) * 10
        fixed, moving = (steps * slow.random_rotation(random)[0] + random.normal(size=3) for _ in range(2))
        assert mg.superpose(fixed, moving).rmsd < 0.01


@given(seeds, st.integers(2, 9), st.booleans())
def test_matrix_equals_the_definition(trna, seed, size, flips):
    random = np.random.default_rng(seed)
    parts = [np.arange(start, start + size) for start in random.choice(len(trna) - size, 4)]
    expected = [[slow.between(trna, a, trna, b, flips) for b in parts] for a in parts]
    assert mg.discrepancy_matrix([trna.subgraph(part) for part in parts], flips=flips) == pytest.approx(
        np.array(expected), abs=1e-5
    )


def test_a_matrix_of_many_blocks_is_whole(trna):
    parts = [trna.subgraph(range(start, start + 4)) for start in range(70)]
    assert mg.discrepancy_matrix(parts * 10) == pytest.approx(
        np.tile(mg.discrepancy_matrix(parts), (10, 10)), abs=1e-5
    )


def test_a_flipped_base_is_forgiven_only_on_request(trna):
    part = trna.subgraph(range(5))
    frames = part.geometry.frames.copy()
    frames[2] = frames[2] @ slow.FLIP
    flipped = replace(part, geometry=replace(part.geometry, frames=frames))
    assert mg.discrepancy(part, flipped) == pytest.approx(np.pi / 5)
    assert mg.discrepancy(part, flipped, flips=True) == pytest.approx(0, abs=1e-5)


@given(seeds, st.integers(3, 9))
def test_the_running_bound_never_drops_a_match(trna, seed, size):
    own, other = (
        np.arange(start, start + size) for start in np.random.default_rng(seed).choice(len(trna) - size, 2)
    )
    limit = (size * slow.between(trna, own, trna, other, flips=True)) ** 2
    poses, sums = poses_of(trna.geometry), np.zeros((size + 1, SUMS))
    assert all(extend_fit(sums, step, poses[own[step]], poses[other[step]], limit) for step in range(size))


def test_unusable_instances_are_named(trna):
    with pytest.raises(mg.InputError, match="one size"):
        mg.discrepancy(trna.subgraph(range(3)), trna.subgraph(range(4)))
    with pytest.raises(mg.InputError, match="no 3D coordinates"):
        mg.discrepancy(trna, replace(trna, geometry=None))


def test_many_rmsds_at_once():
    sets = np.random.default_rng(0).normal(size=(6, 9, 3))
    sets -= sets.mean(axis=1, keepdims=True)
    expected = [mg.superpose(sets[0], each).rmsd for each in sets]
    assert centred_rmsds(sets, sets[0]) == pytest.approx(expected, abs=1e-6)
    assert centred_rmsds(sets[:0], sets[0]).size == 0
