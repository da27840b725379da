"""Base stacking: two bases stack if each covers part of the other's outline."""

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.graph import labels
from motifgraph.structure.annotation.perceptron import soften
from motifgraph.structure.annotation.placement import OUTLINE_ATOMS, Placements

_MIN_PARALLEL, _MAX_CLOSEST = 0.48, 5.5
#: By (near, the own face is 3', the other's face is 3').
_LABELS = np.array([[[labels.CODES[f"{near}s{a}{b}"] for b in "53"] for a in "53"] for near in ("", "n")])


def _outline(points: Floats) -> Floats:
    """(10, 3): the sides of the convex hull, as (a, b, c) with a x + b y + c the distance inside."""
    along = points[None] - points[:, None]
    normals = np.stack([-along[..., 1], along[..., 0]], axis=2) / (np.hypot(*along.T)[..., None] + 1e-9)
    sides = np.dstack([normals, -np.einsum("ijk,ik->ij", normals, points)])[along.any(axis=2)]
    sides = sides[(sides[:, :2] @ points.T + sides[:, 2:]).min(axis=1) > -1e-4]
    return np.resize(sides, (10, 3))


_OUTLINES = np.array([_outline(OUTLINE_ATOMS[:, :, base].T) for base in range(4)], np.float32).T.copy()


def measure_stacks(placed: Placements) -> tuple[Ints, Floats]:
    """The rows that may be stacks, one per couple, and their features."""
    half = len(placed.own) // 2
    parallel = np.abs(placed.rotation[2, 2, :half])
    heights = np.abs(placed.offset[2]).reshape(2, half)
    rows = np.flatnonzero(
        (parallel > _MIN_PARALLEL) & (placed.closest[:half] < _MAX_CLOSEST) & (heights.max(axis=0) > 1.6)
    )
    both = np.concatenate([rows, rows + half])
    x, y, z = placed.atoms.take(both, axis=2)
    a, b, c = _OUTLINES.take(placed.own_base[both], axis=2)[:, :, None]
    inside = a * x
    inside += b * y
    inside += c
    # How far the deepest atom lies inside the outline, and how far the lowest clears the plane.
    depth = soften(inside.min(axis=0).max(axis=0)).reshape(2, -1)
    clearance = np.minimum((z * np.sign(placed.offset[2, both])).min(axis=0), 4).reshape(2, -1)
    bases = np.eye(4, dtype=np.float32)[:, placed.own_base[both]].reshape(4, 2, -1)
    # The less covered base comes first, so that the order of the two does not matter.
    sides = np.concatenate([depth[None], clearance[None], bases])
    sides = np.where(depth[0] > depth[1], sides[:, ::-1], sides).reshape(12, -1)
    closest = placed.closest[rows]
    return rows, np.vstack(
        [sides, closest, soften(closest - 4), parallel[rows], soften(5 * (parallel[rows] - 0.6))]
    )


def stack_labels(placed: Placements, rows: Ints, near: Ints) -> Ints:
    """s35 and the like name the two faces that touch; +z is the 3' face."""
    faces = [(placed.offset[2, side] > 0).astype(int) for side in (rows, placed.opposite(rows))]
    found: Ints = _LABELS[near, faces[0], faces[1]]
    return found
