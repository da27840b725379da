"""Moving atoms to satisfy restraints on distances and signed volumes, by L-BFGS (Nocedal 1980)."""

import math
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.vectors import Vector, add, cross, dot
from motifgraph.assembly.rigid import squared_distance

_MEMORY, _LONGEST_STEP, _SUFFICIENT_DECREASE = 6, 0.5, 1e-4


class RestraintTerms(NamedTuple):
    """Each costs its weight times the square of its distance from the range between its limits."""

    #: (m, 2) for distances. (m, 4) for volumes: the triple product of the arms from the first atom.
    atoms: Ints
    #: (m, 3): low, high and weight.
    numbers: Floats

    @staticmethod
    def of(
        atoms: Ints, low: Floats | float, high: Floats | float, weight: Floats | float
    ) -> "RestraintTerms":
        """From arrays of any shape. Terms with a NaN limit or no weight are dropped."""
        numbers = np.stack(np.broadcast_arrays(low, high, weight, atoms[..., 0])[:3], axis=-1).astype(float)
        keep = ~np.isnan(numbers).any(axis=-1) & (numbers[..., 2] > 0)
        return RestraintTerms(atoms[keep].astype(np.int64), numbers[keep])

    @staticmethod
    def join(parts: list["RestraintTerms"]) -> "RestraintTerms":
        return RestraintTerms(*map(np.concatenate, zip(*parts)))


@inline
def _at(values: Floats, atom: int) -> Vector:
    start = np.uint64(3 * atom)
    return values[start], values[start + np.uint64(1)], values[start + np.uint64(2)]


@inline
def _push(gradient: Floats, atom: int, direction: Vector, scale: float) -> None:
    start = np.uint64(3 * atom)
    moved = add(_at(gradient, atom), direction, scale)
    gradient[start], gradient[start + np.uint64(1)], gradient[start + np.uint64(2)] = moved


@inline
def _excess(value: float, numbers: Floats, row: int) -> float:
    return float(value - min(max(value, numbers[row, 0]), numbers[row, 1]))


@helper
def evaluate(
    positions: Floats, distances: RestraintTerms, volumes: RestraintTerms, gradient: Floats
) -> float:
    """The energy at these flat positions. Fills in its gradient."""
    total = 0.0
    for k in range(len(gradient)):
        gradient[k] = 0.0
    atoms, numbers = distances
    for row in range(len(atoms)):
        arm = add(_at(positions, atoms[row, 0]), _at(positions, atoms[row, 1]), -1.0)
        length = math.sqrt(dot(arm, arm) + 1e-12)
        excess = _excess(length, numbers, row)
        if excess != 0:
            total += numbers[row, 2] * excess * excess
            slope = 2 * numbers[row, 2] * excess / length
            _push(gradient, atoms[row, 0], arm, slope)
            _push(gradient, atoms[row, 1], arm, -slope)
    atoms, numbers = volumes
    for row in range(len(atoms)):
        centre = _at(positions, atoms[row, 0])
        a = add(_at(positions, atoms[row, 1]), centre, -1.0)
        b = add(_at(positions, atoms[row, 2]), centre, -1.0)
        c = add(_at(positions, atoms[row, 3]), centre, -1.0)
        across_a, across_b, across_c = cross(b, c), cross(c, a), cross(a, b)
        excess = _excess(dot(a, across_a), numbers, row)
        total += numbers[row, 2] * excess * excess
        slope = 2 * numbers[row, 2] * excess
        _push(gradient, atoms[row, 0], add(add(across_a, across_b, 1.0), across_c, 1.0), -slope)
        _push(gradient, atoms[row, 1], across_a, slope)
        _push(gradient, atoms[row, 2], across_b, slope)
        _push(gradient, atoms[row, 3], across_c, slope)
    return total


@helper
def _inner(a: Floats, b: Floats) -> float:
    """Three sums side by side, so that no addition waits for the one before."""
    x, y, z = 0.0, 0.0, 0.0
    for atom in range(len(a) // 3):
        u, v = _at(a, atom), _at(b, atom)
        x, y, z = x + u[0] * v[0], y + u[1] * v[1], z + u[2] * v[2]
    return x + y + z


@helper
def _combine(result: Floats, a: Floats, b: Floats, scale: float) -> None:
    for k in range(len(result)):
        result[k] = a[k] + scale * b[k]


@helper
def _accumulate(result: Floats, values: Floats, scale: float) -> None:
    for k in range(len(result)):
        result[k] += scale * values[k]


@helper
def _farthest(a: Floats, b: Floats) -> float:
    squared = 0.0
    for atom in range(len(a) // 3):
        squared = max(squared, squared_distance(_at(a, atom), _at(b, atom)))
    return math.sqrt(squared)


@kernel
def minimise(
    positions: Floats,
    distances: RestraintTerms,
    volumes: RestraintTerms,
    steps: int,
    skin: float,
    tolerance: float,
) -> tuple[float, int, bool]:
    """Move the flat positions downhill. Returns the energy, the steps taken, and whether it has converged.

    It stops early once an atom has moved by `skin`, or ten steps gain less than `tolerance`.
    """
    size = len(positions)
    shifts, turns, curvature = np.zeros((_MEMORY, size)), np.zeros((_MEMORY, size)), np.zeros((2, _MEMORY))
    work = np.zeros((6, size))
    start, gradient, trial, new_gradient, ascent, zero = work[0], work[1], work[2], work[3], work[4], work[5]
    _accumulate(start, positions, 1.0)
    energy = earlier = evaluate(positions, distances, volumes, gradient)
    stored, scale = 0, 1e-3
    for step in range(1, steps + 1):
        _combine(ascent, zero, gradient, 1.0)
        for age in range(stored - 1, max(stored - _MEMORY, 0) - 1, -1):
            k = age % _MEMORY
            curvature[1, k] = _inner(shifts[k], ascent) / curvature[0, k]
            _accumulate(ascent, turns[k], -curvature[1, k])
        _combine(ascent, zero, ascent, scale)
        for age in range(max(stored - _MEMORY, 0), stored):
            k = age % _MEMORY
            _accumulate(ascent, shifts[k], curvature[1, k] - _inner(turns[k], ascent) / curvature[0, k])
        slope, length = _inner(ascent, gradient), min(1.0, _LONGEST_STEP / (_farthest(ascent, zero) + 1e-12))
        while True:
            _combine(trial, positions, ascent, -length)
            new_energy = evaluate(trial, distances, volumes, new_gradient)
            if new_energy < energy - _SUFFICIENT_DECREASE * length * slope:
                break
            length *= 0.4
            if not length > 1e-8:
                return energy, step, True
        k = stored % _MEMORY
        _combine(shifts[k], trial, positions, -1.0)
        _combine(turns[k], new_gradient, gradient, -1.0)
        curvature[0, k] = _inner(shifts[k], turns[k])
        stored = stored + 1 if curvature[0, k] > 1e-12 else 0
        scale = curvature[0, k] / _inner(turns[k], turns[k]) if stored else 1e-3
        _combine(positions, trial, zero, 0.0)
        energy, gradient, new_gradient = new_energy, new_gradient, gradient
        if _farthest(positions, start) > skin:
            return energy, step, False
        if step % 10 == 0:
            if earlier - energy < tolerance:
                return energy, step, True
            earlier = energy
    return energy, steps, False
