"""Least-squares superposition.

The best rotation comes from the largest root of a quartic in the covariance (Theobald 2005; Markley 1993).
"""

import math
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, norms
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.vectors import (
    IDENTITY,
    ORIGIN,
    Matrix,
    Vector,
    add,
    add_outer,
    apply,
    cross,
    dot,
    vector,
)
from motifgraph.errors import InputError


class Superposition(NamedTuple):
    """A rigid motion, which takes the point x to `rotation @ x + translation`.

    Attributes
    ----------
    rotation
        A 3 x 3 matrix, never a reflection.
    translation
        A vector, in the unit of the points.
    rmsd
        The root mean square distance that is left, in the same unit.

    Examples
    --------
    >>> motion = mg.superpose([[1, 2, 3], [2, 2, 3], [1, 3, 3]], [[0, 0, 0], [1, 0, 0], [0, 1, 0]])
    >>> motion.translation.round(3).tolist(), round(motion.rmsd, 3)
    ([1.0, 2.0, 3.0], 0.0)
    """

    rotation: Floats
    translation: Floats
    rmsd: float


def superpose(fixed: Floats, moving: Floats) -> Superposition:
    """Find the rotation and translation that bring one set of points closest to another, by least squares.

    Parameters
    ----------
    fixed, moving
        Coordinates of shape (n, 3), matched in order. Those of a graph are in angstroms.

    Returns
    -------
    Superposition
        The motion for `moving`, and the RMSD after it.

    Raises
    ------
    InputError
        If the shapes differ, or a coordinate is missing.

    Examples
    --------
    >>> first, second = mg.Structures(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> round(mg.superpose(first.coordinates.centres, second.coordinates.centres).rmsd, 1)
    1.2
    """
    fixed, moving = np.asarray(fixed, float), np.asarray(moving, float)
    if fixed.shape != moving.shape or fixed.shape[1:] != (3,) or not len(fixed):
        raise InputError(f"cannot superpose points of shape {moving.shape} on {fixed.shape}")
    if not np.isfinite(fixed + moving).all():
        raise InputError("cannot superpose points whose coordinates are missing")
    fixed_mean, moving_mean = fixed.mean(axis=0), moving.mean(axis=0)
    rotation = np.array(_fit((fixed - fixed_mean).T @ (moving - moving_mean))[0])
    translation = fixed_mean - rotation @ moving_mean
    misfit = norms(moving @ rotation.T + translation - fixed)
    return Superposition(rotation, translation, math.sqrt(misfit @ misfit / len(misfit)))


def centred_rmsds(many: Floats, points: Floats) -> Floats:
    """After superposition, from each of many sets of points to one. All have their mean at the origin."""
    overlaps = np.array([_fit(covariance)[1] for covariance in points.T @ many])
    squares = (many**2).sum(axis=(1, 2)) + (points**2).sum() - 2 * overlaps
    rmsds: Floats = np.sqrt(squares.clip(0) / len(points))
    return rmsds


def best_rotations(covariances: Floats) -> Floats:
    """`best_rotation` for each of (n, 3, 3) covariances."""
    return np.array([_fit(covariance)[0] for covariance in np.ascontiguousarray(covariances)])


@kernel
def _fit(covariance: Floats) -> tuple[Matrix, float]:
    return best_rotation((vector(covariance[0], 0), vector(covariance[1], 0), vector(covariance[2], 0)))


@inline
def _invariants(m: Matrix) -> tuple[Matrix, float, float, float]:
    """The cofactors, the determinant, and the squared norms of the matrix and of its cofactors."""
    c = cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])
    norm = dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2])
    return c, dot(m[0], c[0]), norm, dot(c[0], c[0]) + dot(c[1], c[1]) + dot(c[2], c[2])


@inline
def overlap_is_below(covariance: Matrix, level: float) -> bool:
    """Whether no rotation reaches this sum of a . Q b, told from the quartic's signs without solving it."""
    _, determinant, norm, cofactor_norm = _invariants(covariance)
    excess = level * level - norm
    return (
        (level > 0)
        & (3 * level * level > norm)
        & (level * excess > 2 * determinant)
        & (excess * excess > 8 * level * determinant + 4 * cofactor_norm)
    )


@helper
def best_rotation(covariance: Matrix) -> tuple[Matrix, float]:
    """For a covariance sum a b^T: the rotation Q that maximises the sum of a . Q b, and that sum."""
    m, first_overlap = covariance, 0.0
    for attempt in range(4):
        c, determinant, norm, cofactor_norm = _invariants(m)
        if norm == 0:
            break
        overlap = math.sqrt(norm + 2 * math.sqrt(3 * cofactor_norm))
        for _ in range(60):
            excess = overlap * overlap - norm
            slope = 4 * overlap * excess - 8 * determinant
            value = excess * excess - 8 * overlap * determinant - 4 * cofactor_norm
            # At the double root of points on a line, both are only rounding, and a step would go anywhere.
            if slope <= 0 or value <= 1e-13 * overlap * slope + 1e-14 * norm * norm:
                break
            overlap -= value / slope
        first_overlap = first_overlap if attempt else overlap
        if slope > 1e-5 * overlap * norm:
            weights = (4 * (overlap * overlap + norm) / slope, 8 * overlap / slope, -8 / slope)
            return (
                _row(m, m[0], c[0], weights),
                _row(m, m[1], c[1], weights),
                _row(m, m[2], c[2], weights),
            ), first_overlap
        # Points on a line leave a turn about it free. A nudge picks one.
        m = add_outer(m, IDENTITY[attempt % 3], IDENTITY[attempt % 3], 1e-4 * overlap)
    return IDENTITY, first_overlap


@inline
def _row(m: Matrix, row: Vector, cofactors: Vector, weights: Vector) -> Vector:
    mixed = apply(m, row)
    cubed = add(add(add(ORIGIN, m[0], mixed[0]), m[1], mixed[1]), m[2], mixed[2])
    return add(add(add(ORIGIN, row, weights[0]), cofactors, weights[1]), cubed, weights[2])
