"""Rigid motions. In arrays they are (..., 3, 4), a rotation beside a translation; in kernels, tuples."""

from typing import TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph._kernels.jit import inline
from motifgraph._kernels.vectors import ORIGIN, Matrix, Vector, add, apply, dot, vector

Rigid: TypeAlias = tuple[Matrix, Vector]

#: Turning a nucleotide by one radian moves its atoms by about the root of this, in angstroms.
LEVER_SQUARED = 9.0


def between(first: Floats, second: Floats) -> Floats:
    """Each second frame as seen from the first."""
    shifted: Floats = np.array(np.broadcast_arrays(first, second)[1], float)
    shifted[..., 3] -= first[..., 3]
    seen: Floats = np.swapaxes(first[..., :3], -1, -2) @ shifted
    return seen


def chained(first: Floats, second: Floats) -> Floats:
    """The inverse of `between`: the frame that the first sees as the second."""
    product = first[..., :3] @ second
    product[..., 3] += first[..., 3]
    return product


def placed(frames: Floats, points: Floats) -> Floats:
    """(..., points, 3) local coordinates, in the space of the frames."""
    return points @ np.swapaxes(frames[..., :3], -1, -2) + frames[..., None, :, 3]


def localised(frames: Floats, points: Floats) -> Floats:
    """The inverse of `placed`."""
    return (points - frames[..., None, :, 3]) @ frames[..., :3]


def deviations(first: Floats, second: Floats) -> Floats:
    """About the mean squared distance between the atoms of a nucleotide in two frames."""
    weighted: Floats = ((first - second) ** 2).sum(axis=-2) @ np.array([LEVER_SQUARED / 2] * 3 + [1.0])
    return weighted


@inline
def load(frames: Floats, k: int) -> Rigid:
    return (
        (frames[k, 0, 0], frames[k, 0, 1], frames[k, 0, 2]),
        (frames[k, 1, 0], frames[k, 1, 1], frames[k, 1, 2]),
        (frames[k, 2, 0], frames[k, 2, 1], frames[k, 2, 2]),
    ), (frames[k, 0, 3], frames[k, 1, 3], frames[k, 2, 3])


@inline
def store(frames: Floats, k: int, frame: Rigid) -> None:
    (x, y, z), shift = frame
    frames[k, 0, 0], frames[k, 0, 1], frames[k, 0, 2], frames[k, 0, 3] = x[0], x[1], x[2], shift[0]
    frames[k, 1, 0], frames[k, 1, 1], frames[k, 1, 2], frames[k, 1, 3] = y[0], y[1], y[2], shift[1]
    frames[k, 2, 0], frames[k, 2, 1], frames[k, 2, 2], frames[k, 2, 3] = z[0], z[1], z[2], shift[2]


@inline
def point(points: Floats, k: int, slot: int) -> Vector:
    return points[k, slot, 0], points[k, slot, 1], points[k, slot, 2]


@inline
def set_point(points: Floats, k: int, slot: int, value: Vector) -> None:
    points[k, slot, 0], points[k, slot, 1], points[k, slot, 2] = value


@inline
def squared_distance(a: Vector, b: Vector) -> float:
    difference = add(a, b, -1.0)
    return dot(difference, difference)


@inline
def unapply(m: Matrix, v: Vector) -> Vector:
    """The transpose of m, times v."""
    return add(add((m[0][0] * v[0], m[0][1] * v[0], m[0][2] * v[0]), m[1], v[1]), m[2], v[2])


@inline
def place(frame: Rigid, local: Vector) -> Vector:
    return add(apply(frame[0], local), frame[1], 1.0)


@inline
def compose(a: Rigid, b: Rigid) -> Rigid:
    """`chained`, for one frame."""
    return (unapply(b[0], a[0][0]), unapply(b[0], a[0][1]), unapply(b[0], a[0][2])), place(a, b[1])


@inline
def invert(frame: Rigid) -> Rigid:
    (x, y, z), shift = frame
    turned = (x[0], y[0], z[0]), (x[1], y[1], z[1]), (x[2], y[2], z[2])
    return turned, add(ORIGIN, apply(turned, shift), -1.0)


@inline
def deviation(a: Rigid, b: Rigid) -> float:
    """`deviations`, for one frame."""
    trace = dot(a[0][0], b[0][0]) + dot(a[0][1], b[0][1]) + dot(a[0][2], b[0][2])
    return squared_distance(a[1], b[1]) + LEVER_SQUARED * (3 - trace)


@inline
def nudge(uniforms: Floats, angle: float, shift: float) -> Rigid:
    """A small motion from six numbers in [0, 1), of up to about this angle and shift along each axis."""
    half = (-0.5, -0.5, -0.5)
    x, y, z = add(ORIGIN, add(half, vector(uniforms, 0), 1.0), angle)
    s = 2 / (1 + x * x + y * y + z * z)
    return (
        (1 - s * (y * y + z * z), s * (x * y - z), s * (x * z + y)),
        (s * (x * y + z), 1 - s * (x * x + z * z), s * (y * z - x)),
        (s * (x * z - y), s * (y * z + x), 1 - s * (x * x + y * y)),
    ), add(ORIGIN, add(half, vector(uniforms, 3), 1.0), 2 * shift)
