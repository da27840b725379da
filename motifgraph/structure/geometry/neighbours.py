"""Neighbour search on a grid."""

from collections.abc import Iterator

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, offsets, ranges
from motifgraph.errors import InputError

_AXIS_CELLS = 1 << 20
_COLUMNS = np.array([(dx * _AXIS_CELLS + dy) * _AXIS_CELLS for dx in (-1, 0, 1) for dy in (-1, 0, 1)])
_BLOCK_POINTS = 2048
#: Up to here, measuring every couple is quicker than building the grid.
_FEW_COUPLES = 20_000
#: Several times what the densest real structure reaches with any radius used here.
_MAX_CANDIDATES_PER_POINT = 2000


def close_pairs(points: Floats, others: Floats, radius: float) -> tuple[Ints, Ints]:
    """Every (i, j) with points[i] within `radius` of others[j], by rising i. NaN rows match nothing."""
    if len(points) * len(others) <= _FEW_COUPLES:
        squared = sum((own[:, None] - other) ** 2 for own, other in zip(points.T, others.T.copy()))
        i, j = np.nonzero(np.less_equal(squared, radius * radius))
        return i, j
    found = [(np.zeros(0, int), np.zeros(0, int)), *_close_blocks(points, others, radius)]
    return np.concatenate([i for i, _ in found]), np.concatenate([j for _, j in found])


def come_within(points: Floats, others: Floats, radius: float) -> bool:
    return close_pairs(points, others, radius)[0].size > 0


def _cell_keys(points: Floats, radius: float) -> tuple[Ints, Ints]:
    rows = np.flatnonzero(np.isfinite(points[:, 0]))
    cells = np.floor(points[rows] / radius).astype(np.int64)
    return rows, (cells[:, 0] * _AXIS_CELLS + cells[:, 1]) * _AXIS_CELLS + cells[:, 2]


def _close_blocks(points: Floats, others: Floats, radius: float) -> Iterator[tuple[Ints, Ints]]:
    rows, keys = _cell_keys(points, radius)
    other_rows, other_keys = _cell_keys(others, radius)
    order = np.argsort(other_keys, kind="stable")
    other_rows, other_keys = other_rows[order], other_keys[order]
    other_axes = np.ascontiguousarray(others[other_rows].T)
    for start in range(0, len(rows), _BLOCK_POINTS):
        block = rows[start : start + _BLOCK_POINTS]
        # Three cells along z are adjacent in the sorted keys, so nine runs cover the neighbourhood.
        columns = (keys[start : start + _BLOCK_POINTS, None] + _COLUMNS).ravel()
        first, last = np.searchsorted(other_keys, columns - 1), np.searchsorted(other_keys, columns + 2)
        counts = np.diff(offsets(last - first)[:: len(_COLUMNS)])
        if counts.max() > _MAX_CANDIDATES_PER_POINT:
            raise InputError("atoms are piled on top of each other; coordinates must be in angstroms")
        _, candidates = ranges(first, last)
        squared = sum(
            (axis[candidates] - np.repeat(own, counts)) ** 2 for axis, own in zip(other_axes, points[block].T)
        )
        close = np.flatnonzero(squared <= radius * radius)
        yield np.repeat(block, counts)[close], other_rows[candidates[close]]
