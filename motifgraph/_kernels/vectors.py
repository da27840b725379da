"""3D vectors and 3 x 3 matrices for kernels, held as tuples so that they stay in registers."""

from typing import TypeAlias

from motifgraph._kernels.arrays import Floats
from motifgraph._kernels.jit import inline

Vector: TypeAlias = tuple[float, float, float]
#: Three rows.
Matrix: TypeAlias = tuple[Vector, Vector, Vector]

ORIGIN: Vector = (0.0, 0.0, 0.0)
ZERO: Matrix = (ORIGIN, ORIGIN, ORIGIN)
IDENTITY: Matrix = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


@inline
def vector(values: Floats, start: int) -> Vector:
    return values[start], values[start + 1], values[start + 2]


@inline
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def add(a: Vector, b: Vector, scale: float) -> Vector:
    """a + scale * b."""
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@inline
def apply(m: Matrix, v: Vector) -> Vector:
    return dot(m[0], v), dot(m[1], v), dot(m[2], v)


@inline
def add_outer(m: Matrix, a: Vector, b: Vector, scale: float) -> Matrix:
    """m + scale * a b^T."""
    return add(m[0], b, scale * a[0]), add(m[1], b, scale * a[1]), add(m[2], b, scale * a[2])
