"""With NUMBA_BOUNDSCHECK=1, every way in which a kernel reaches into an array raises when it misses."""

import re
from pathlib import Path

import numba
import numpy as np
import pytest

import motifgraph
from motifgraph._kernels.algebra import plus_lanes
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.lanes import LANES, WIDE, at, load, load_wide, put, spread, store
from motifgraph.covariance.searching.base_lanes import choose
from motifgraph.folding.joint.recurrences.tape import fetch, lane_of, make_quad, quad, store_quad

SIZE = 40
checked = pytest.mark.skipif(not numba.config.BOUNDSCHECK, reason="NUMBA_BOUNDSCHECK is not 1")


@kernel
def with_at(array, index):
    return at(array, index)


@kernel
def with_put(array, index):
    put(array, index, 1)


@kernel
def with_load(array, index):
    return plus_lanes(load(array, index))


@kernel
def with_load_wide(array, index):
    return plus_lanes(load_wide(array, index))


@kernel
def with_store(array, index):
    store(array, index, spread(np.float32(1)))


@kernel
def with_fetch(array, index):
    return lane_of(fetch(array, quad(index), 0), 0)


@kernel
def with_store_quad(array, index):
    one = np.float32(1)
    store_quad(array, index, make_quad(one, one, one, one))


@kernel
def with_choose(array, index):
    return plus_lanes(choose(array, index, load_wide(np.zeros(WIDE, np.int32), 0)))


@kernel
def with_lane_of(array, index):
    return lane_of(fetch(array, quad(0), 0), index)


@inline
def _inlined(array, index, raw):
    return at(array, index) if raw else array[index]


@helper
def _inner(array, index, raw):
    array[0] = _inlined(array, index, raw)


@helper
def _outer(array, index, raw):
    _inner(array, index, raw)


@kernel
def through_parts(array, index, raw):
    _outer(array, index, raw)


@checked
@pytest.mark.parametrize(
    "access, width",
    [
        (with_at, 1),
        (with_put, 1),
        (with_load, LANES),
        (with_load_wide, WIDE),
        (with_store, LANES),
        (with_fetch, 4),
        (with_store_quad, 4),
        (with_choose, 4),
    ],
)
def test_the_last_place_is_reached_and_none_beyond_either_end(access, width):
    memory = np.zeros(3 * SIZE, np.float32)
    array = memory[SIZE:-SIZE]
    for index in 0, SIZE - width:
        access(array, index)
    for part, index in (array, -1), (array, SIZE - width + 1), (array[: width - 1], 0):
        with pytest.raises(IndexError):
            access(part, index)
    assert not memory[:SIZE].any() and not memory[-SIZE:].any()


@checked
def test_a_quad_has_four_lanes():
    array = np.arange(SIZE, dtype=np.float32)
    assert with_lane_of(array, 3) == 3
    with pytest.raises(IndexError):
        with_lane_of(array, 4)


@checked
@pytest.mark.parametrize("raw", [False, True])
def test_an_error_in_a_part_reaches_python(raw):
    array = np.arange(SIZE + 1, dtype=np.float32)[:SIZE]
    through_parts(array, SIZE - 1, raw)
    assert array[0] == SIZE - 1
    with pytest.raises(IndexError):
        through_parts(array, SIZE, raw)


def test_only_the_checked_helper_makes_raw_pointers():
    sources = [path for folder in Path(motifgraph.__path__[0]).iterdir() for path in folder.rglob("*.py")]
    sources += Path(motifgraph.__path__[0]).glob("*.py")
    makers = [path.name for path in sources for _ in re.findall(r"\.gep\(|carray\(", path.read_text("utf-8"))]
    assert makers == ["lanes.py"]
