"""The kernels of the search for sites: growing a superposition from one base, and giving out partners.

A motion (Q, t) takes the query onto the structure. Under it, a query base costs its partner's squared centre
distance plus their squared angle, and these costs add up to (n D)^2.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.vectors import ORIGIN, ZERO, Matrix, Vector, add, add_outer, apply, dot, vector
from motifgraph.matching.assignment import assign_row
from motifgraph.structure.geometry.discrepancy import CENTRE, X, Y, Z
from motifgraph.structure.geometry.superposition import best_rotation

Motion: TypeAlias = tuple[Matrix, Vector]
#: Angstroms: the edge of a grid cell, and how far a growing superposition looks for a partner.
CELL, REACH = 3.0, 6.0
#: The cost of a base without a partner within reach.
UNMATCHED = REACH**2
#: The cost of a partner of the wrong kind.
_BARRED = 1e12
#: Squared angstroms beyond which a base's angle is too small a part of its cost to be worth computing.
_FAR = 400.0


class Bases(NamedTuple):
    poses: Floats
    #: Two bases may be partners if these have a bit in common.
    kinds: Ints


class Grid(NamedTuple):
    """members[starts[c] : starts[c + 1]] has every base within REACH of cell c. The grid wraps round."""

    side: int
    starts: Ints
    members: Ints


@kernel
def grid_of(poses: Floats, side: int) -> tuple[Ints, Ints]:
    """The starts and members of a `Grid`. `side` is a power of two."""
    starts, members = np.zeros(side**3 + 2, np.int32), np.zeros(0, np.int32)
    width = math.ceil(REACH / CELL)
    for filling in range(2):
        for base in range(len(poses)):
            centre = vector(poses[base], CENTRE)
            for x in range(-width, width + 1):
                for y in range(-width, width + 1):
                    for z in range(-width, width + 1):
                        gap = _gap(centre[0], x), _gap(centre[1], y), _gap(centre[2], z)
                        if dot(gap, gap) <= REACH**2:
                            cell = _cell(centre, x, y, z, side)
                            if filling:
                                members[starts[cell + 1]] = base
                            starts[cell + 2 - filling] += 1
        if not filling:
            for cell in range(1, len(starts)):
                starts[cell] += starts[cell - 1]
            members = np.zeros(starts[-1], np.int32)
    return starts, members


@inline
def _gap(value: float, cells: int) -> float:
    """From a coordinate to the cell that is this many cells further on."""
    low = (math.floor(value / CELL) + cells) * CELL
    return max(low - value, value - low - CELL, 0.0)


@inline
def _cell(point: Vector, x: int, y: int, z: int, side: int) -> int:
    cell = (math.floor(point[0] / CELL) + x) & (side - 1)
    cell = cell * side + ((math.floor(point[1] / CELL) + y) & (side - 1))
    return cell * side + ((math.floor(point[2] / CELL) + z) & (side - 1))


@kernel
def grow(
    query: Bases,
    target: Bases,
    grid: Grid,
    seed: int,
    sizes: Ints,
    limits: Floats,
    partners: Ints,
    errors: Floats,
) -> tuple[int, int, int]:
    """Lay the query's first base on each base of the target, from `seed` on, and widen the fit in stages.

    At stage s the first sizes[s] bases take their cheapest partners, which they may share, and the motion is
    fitted to these. A seed is dropped if the error then exceeds limits[s]. Those that last fill the rows of
    `partners`, with -1 for none, and `errors`. Returns the next seed, the rows filled and the bases placed.
    """
    found = placed = 0
    while seed < len(target.poses) and found < len(errors):
        if query.kinds[0] & target.kinds[seed]:
            partners[found, 0] = seed
            motion, error = _fit(query.poses, target.poses, partners[found], 1, 0.5)
            for stage in range(len(sizes)):
                _take_cheapest(query, target, grid, motion, partners[found], sizes[stage])
                motion, error = _fit(query.poses, target.poses, partners[found], sizes[stage], 0.5)
                placed += sizes[stage]
                if error > limits[stage]:
                    break
            else:
                errors[found] = error
                found += 1
        seed += 1
    return seed, found, placed


@inline
def _moved(pose: Floats, motion: Motion) -> tuple[Vector, Matrix]:
    turn, shift = motion
    axes = apply(turn, vector(pose, X)), apply(turn, vector(pose, Y)), apply(turn, vector(pose, Z))
    return add(apply(turn, vector(pose, CENTRE)), shift, 1.0), axes


@inline
def _trace(axes: Matrix, pose: Floats) -> float:
    """1 + 2 cos(angle)."""
    return dot(axes[0], vector(pose, X)) + dot(axes[1], vector(pose, Y)) + dot(axes[2], vector(pose, Z))


@helper
def _take_cheapest(
    query: Bases, target: Bases, grid: Grid, motion: Motion, partners: Ints, size: int
) -> None:
    """2 - 2 cos(angle) stands in for the squared angle, which it never exceeds."""
    for place in range(size):
        centre, axes = _moved(query.poses[place], motion)
        cell, best, least = _cell(centre, 0, 0, 0, grid.side), -1, UNMATCHED
        for member in range(grid.starts[cell], grid.starts[cell + 1]):
            base = grid.members[member]
            apart = add(centre, vector(target.poses[base], CENTRE), -1.0)
            cost = dot(apart, apart) + 3 - _trace(axes, target.poses[base])
            if (cost < least) & (query.kinds[place] & target.kinds[base] != 0):
                best, least = base, cost
        partners[place] = best


@helper
def _fit(query: Floats, target: Floats, partners: Ints, size: int, weight: float) -> tuple[Motion, float]:
    """The motion of least error, and that error. The tips of the axes count with this weight."""
    covariance, own_sum, other_sum, squares, count = ZERO, ORIGIN, ORIGIN, 0.0, 0
    for place in range(size):
        if partners[place] >= 0:
            own, other = query[place], target[partners[place]]
            a, b = vector(own, CENTRE), vector(other, CENTRE)
            covariance = add_outer(covariance, b, a, 1.0)
            for axis in range(X, Z + 1, 3):
                covariance = add_outer(covariance, vector(other, axis), vector(own, axis), weight)
            own_sum, other_sum = add(own_sum, a, 1.0), add(other_sum, b, 1.0)
            squares += dot(a, a) + dot(b, b) + 6 * weight
            count += 1
    share = 1 / max(count, 1)
    turn, overlap = best_rotation(add_outer(covariance, other_sum, own_sum, -share))
    squares -= share * (dot(own_sum, own_sum) + dot(other_sum, other_sum))
    shift = add(ORIGIN, add(other_sum, apply(turn, own_sum), -1.0), share)
    return (turn, shift), squares - 2 * overlap + UNMATCHED * (size - count)


@kernel
def reassign(query: Bases, target: Bases, partners: Ints, limit: float, better: Ints) -> tuple[bool, int]:
    """Superpose the centres of `partners`, and put in `better` the different partners of least total cost.

    Returns False as soon as the total exceeds `limit`, and the number of costs looked at.
    """
    size, count = len(query.poses), len(target.poses)
    motion = _fit(query.poses, target.poses, partners, size, 0.0)[0]
    costs, prices, holder = np.empty((size, count)), np.zeros(count), np.empty(count, np.int64)
    for base in range(count):
        holder[base] = -1
    total, work = 0.0, 0
    for first in range(size):
        _fill_costs(query, target, motion, first, costs[first])
        total, looked_at = assign_row(costs, first, better, holder, prices, total, limit)
        work += looked_at
        if total > limit:
            return False, work
    return True, work


@helper
def _fill_costs(query: Bases, target: Bases, motion: Motion, place: int, costs: Floats) -> None:
    centre, axes = _moved(query.poses[place], motion)
    for base in range(len(costs)):
        apart = add(centre, vector(target.poses[base], CENTRE), -1.0)
        costs[base] = dot(apart, apart)
        if not query.kinds[place] & target.kinds[base]:
            costs[base] = _BARRED
        elif costs[base] < _FAR:
            costs[base] += math.acos(min(max((_trace(axes, target.poses[base]) - 1) / 2, -1.0), 1.0)) ** 2
        else:
            costs[base] += math.pi**2
