import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from motifgraph.errors import InputError
from motifgraph.structure.geometry.bases import HEAVY, fit_frames
from motifgraph.structure.geometry.neighbours import close_pairs
from tests.reference import base_geometry as slow

SEEDS = st.integers(0, 2**32 - 1)
# Small sets are measured directly, and large ones on the grid.
SIZES = st.sampled_from([0, 1, 30, 200, 300])


@given(SEEDS, SIZES, SIZES, st.floats(0.5, 12), st.sampled_from([0, -9e5]))
def test_close_pairs_are_those_that_a_double_loop_finds(seed, count, other_count, radius, origin):
    chance = np.random.default_rng(seed)
    points, others = (chance.uniform(-20, 20, (size, 3)) + origin for size in (count, other_count))
    points[::7], others[3::11] = np.nan, np.nan
    i, j = close_pairs(points, others, radius)
    assert sorted(zip(i.tolist(), j.tolist())) == slow.close_pairs(points, others, radius)
    assert (np.diff(i) >= 0).all()


def test_piled_points_are_refused_before_their_couples_are_listed():
    with pytest.raises(InputError, match="piled"):
        close_pairs(np.zeros((100_000, 3)), np.zeros((100_000, 3)), 5)


@given(SEEDS, st.integers(0, 3), st.integers(0, 3))
def test_frames_are_the_least_squares_superposition(seed, base, missing):
    chance = np.random.default_rng(seed)
    turn = np.linalg.qr(chance.normal(size=(3, 3)))[0]
    observed = HEAVY[base] @ turn + chance.normal(0, 0.2, HEAVY[base].shape) + chance.normal(0, 50, 3)
    observed[chance.choice(8, missing, replace=False)] = np.nan
    present = np.isfinite(observed[:, 0])
    centre, frame = slow.fit_frame(HEAVY[base][present], observed[present])
    centres, frames = fit_frames(np.array([base]), observed[None])
    np.testing.assert_allclose(centres[0], centre, atol=1e-8)
    np.testing.assert_allclose(frames[0], frame, atol=1e-8)


def test_four_atoms_give_no_frame():
    observed = HEAVY[:1].copy()
    observed[0, 4:] = np.nan
    assert all(np.isnan(part).all() for part in fit_frames(np.array([0]), observed))
