"""FR3D's geometric discrepancy between two aligned lists of bases (Sarver et al. 2008).

For three or more bases, D = sqrt(sum of squared centre distances + sum of squared rotation angles) / n,
after the superposition that fits the centres. It is in angstroms per nucleotide, with angles in radians.
"""

import math
from collections.abc import Sequence

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.vectors import ORIGIN, ZERO, Matrix, Vector, add, add_outer, apply, dot, vector
from motifgraph._runtime.parallel import parallel_map
from motifgraph.errors import InputError
from motifgraph.graph.coordinates import Geometry
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.structure.geometry.superposition import best_rotation, overlap_is_below

#: Columns of a pose: the base's centre, then its three axes.
CENTRE, X, Y, Z = 0, 3, 6, 9
#: Columns of a running sum: the covariance, both sums of centres, and the sum of squares.
SUMS = 16
MAX_MATRIX_ROWS = 30_000

_FLIP_ANGLE, _FLIP_GAIN, _FLIP_DISTANCE = 2.5, 2.0, 2.0
_PAIRS_PER_JOB = 200_000


def poses_of(geometry: Geometry, rows: Ints | list[int] | slice = slice(None)) -> Floats:
    """(n, 12): the form in which kernels take bases."""
    return np.hstack([geometry.centres[rows], geometry.frames[rows].transpose(0, 2, 1).reshape(-1, 9)])


def discrepancy(first: InteractionGraph, second: InteractionGraph, *, flips: bool = False) -> float:
    """FR3D's geometric discrepancy between two lists of bases (Sarver et al. 2008).

    For n bases it is sqrt(sum of d^2 + sum of a^2) / n, after the superposition that fits their centres. d is
    the distance between two centres in angstroms, and a the angle between the two bases in radians. For n =
    2, each base is measured from the other instead.

    Parameters
    ----------
    first, second
        Graphs with coordinates and equally many nucleotides, at least 2, which are matched in order.
    flips
        Forgive a base that is turned over about its glycosidic bond, as the current Atlas does.

    Returns
    -------
    float
        In angstroms per nucleotide.

    Raises
    ------
    InputError
        If the sizes differ, or a nucleotide has no base.

    Examples
    --------
    >>> first, second = mg.Structures(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> round(mg.discrepancy(first.subgraph(range(52, 61)), second.subgraph(range(52, 61))), 2)
    0.11
    """
    return float(discrepancy_matrix([first, second], flips=flips, threads=1)[0, 1])


def discrepancy_matrix(
    instances: Sequence[InteractionGraph], *, flips: bool = False, threads: int | None = None
) -> Floats:
    """The `discrepancy` between every two of many graphs.

    Parameters
    ----------
    instances
        Up to 30,000 graphs with coordinates and equally many nucleotides, which are matched in order.
    flips
        Forgive a base that is turned over about its glycosidic bond, as the current Atlas does.
    threads
        How many cores to use; all by default.

    Returns
    -------
    numpy.ndarray
        A symmetric matrix, in angstroms per nucleotide.

    Raises
    ------
    InputError
        If there are too many graphs, their sizes differ, or a nucleotide has no base.

    Examples
    --------
    >>> trnas = mg.Structures(["structures/1ehz.cif.gz", "structures/6tna.cif.gz"])
    >>> mg.discrepancy_matrix([trna.subgraph(range(52, 61)) for trna in trnas]).round(2).tolist()
    [[0.0, 0.11], [0.11, 0.0]]
    """
    if len(instances) > MAX_MATRIX_ROWS:
        raise InputError(f"a full matrix is limited to {MAX_MATRIX_ROWS} instances, not {len(instances)}")
    sizes = sorted(set(map(len, instances)))
    if len(sizes) != 1 or sizes[0] < 2:
        raise InputError(
            f"discrepancy needs instances of one size, at least 2 nucleotides; these have {sizes}"
        )
    poses = np.vstack([poses_of(instance.coordinates) for instance in instances])
    for row in np.flatnonzero(np.isnan(poses).any(axis=1)).tolist():
        raise InputError(f"{instances[row // sizes[0]].units[row % sizes[0]]} has no base to compare")
    rows = np.arange(len(poses)).reshape(len(instances), -1)
    matrix = np.zeros((len(rows), len(rows)))
    step = 1 + _PAIRS_PER_JOB // len(rows)

    def fill(start: int) -> None:
        stop = start + step
        block = discrepancies(poses, rows[start:stop], rows[:stop], flips)
        square = np.tril(block[:, start:], -1)
        block[:, start:] = square + square.T
        matrix[start:stop, :stop], matrix[:stop, start:stop] = block, block.T

    list(parallel_map(fill, range(0, len(rows), step), threads))
    return matrix


def discrepancies(poses: Floats, first: Ints, second: Ints, flips: bool, cutoff: float = math.inf) -> Floats:
    """Between each row of `first` and each of `second`, which index `poses`. Infinity above `cutoff`."""
    return _discrepancies(poses, np.ascontiguousarray(first), np.ascontiguousarray(second), flips, cutoff)


@kernel
def _discrepancies(poses: Floats, first: Ints, second: Ints, flips: bool, cutoff: float) -> Floats:
    result = np.empty((len(first), len(second)))
    for i in range(len(first)):
        for j in range(len(second)):
            result[i, j] = measure(poses, first[i], second[j], flips, cutoff)
    return result


@helper
def measure(poses: Floats, first: Ints, second: Ints, flips: bool, cutoff: float) -> float:
    """The discrepancy, or infinity as soon as it is known to exceed `cutoff`."""
    size = len(first)
    if size == 2:
        value = _measure_two(poses[first[0]], poses[first[1]], poses[second[0]], poses[second[1]])
        return value if value <= cutoff else math.inf
    first_mean = second_mean = ORIGIN
    for k in range(size):
        first_mean = add(first_mean, vector(poses[first[k]], CENTRE), 1 / size)
        second_mean = add(second_mean, vector(poses[second[k]], CENTRE), 1 / size)
    covariance, squares = ZERO, 0.0
    for k in range(size):
        a = add(vector(poses[first[k]], CENTRE), first_mean, -1.0)
        b = add(vector(poses[second[k]], CENTRE), second_mean, -1.0)
        covariance, squares = add_outer(covariance, a, b, 1.0), squares + dot(a, a) + dot(b, b)
    limit = (size * cutoff) ** 2
    if overlap_is_below(covariance, (squares - limit) / 2):
        return math.inf
    rotation, overlap = best_rotation(covariance)
    total = max(squares - 2 * overlap, 0.0)
    for k in range(size):
        own, other = poses[first[k]], poses[second[k]]
        along = dot(vector(own, Y), apply(rotation, vector(other, Y)))
        across = dot(vector(own, X), apply(rotation, vector(other, X)))
        across += dot(vector(own, Z), apply(rotation, vector(other, Z)))
        angle = _angle(along + across)
        if flips and angle > _FLIP_ANGLE and angle - _angle(along - across) > _FLIP_GAIN:
            moved = add(first_mean, apply(rotation, add(vector(other, CENTRE), second_mean, -1.0)), 1.0)
            apart = add(vector(own, CENTRE), moved, -1.0)
            if dot(apart, apart) < _FLIP_DISTANCE**2:
                angle = _angle(along - across)
        total += angle * angle
        if total > limit:
            return math.inf
    return math.sqrt(total) / size


@inline
def _angle(trace: float) -> float:
    return math.acos(min(max((trace - 1) / 2, -1.0), 1.0))


@inline
def _axes(pose: Floats) -> Matrix:
    return vector(pose, X), vector(pose, Y), vector(pose, Z)


@inline
def _shift_seen_from(own: Floats, other: Floats) -> Vector:
    return apply(_axes(own), add(vector(other, CENTRE), vector(own, CENTRE), -1.0))


@helper
def _measure_two(a1: Floats, a2: Floats, b1: Floats, b2: Floats) -> float:
    """Two bases cannot be superposed by their centres, so each is seen from the other."""
    trace = 0.0
    for axis in (X, Y, Z):
        trace += dot(apply(_axes(a1), vector(a2, axis)), apply(_axes(b1), vector(b2, axis)))
    turn = _angle(trace) ** 2
    u1 = add(_shift_seen_from(a1, a2), _shift_seen_from(b1, b2), -1.0)
    u2 = add(_shift_seen_from(a2, a1), _shift_seen_from(b2, b1), -1.0)
    return (math.sqrt(dot(u1, u1) + turn) + math.sqrt(dot(u2, u2) + turn)) / (4 * math.sqrt(2))


@inline
def extend_fit(sums: Floats, count: int, own: Floats, other: Floats, limit: float) -> bool:
    """Add one more matched base to the `count` in `sums[count]`, into `sums[count + 1]`.

    False if (n D)^2 must then exceed `limit`, whichever bases follow. The bound fits the centres together
    with the y axes: a base turns by at least as much as its y axis moves, even if it is flipped.
    """
    before, after = sums[count], sums[count + 1]
    a, b = vector(own, CENTRE), vector(other, CENTRE)
    moments = add_outer((vector(before, 0), vector(before, 3), vector(before, 6)), a, b, 1.0)
    moments = add_outer(moments, vector(own, Y), vector(other, Y), 1.0)
    own_sum, other_sum = add(vector(before, 9), a, 1.0), add(vector(before, 12), b, 1.0)
    squares = before[15] + dot(a, a) + dot(b, b) + 2
    share = 1 / (count + 1)
    spread = squares - share * (dot(own_sum, own_sum) + dot(other_sum, other_sum))
    # The margin covers rounding, and axes that are not exactly of length 1.
    if overlap_is_below(add_outer(moments, own_sum, other_sum, -share), (spread - limit) / 2 - 1e-3):
        return False
    after[0], after[1], after[2] = moments[0]
    after[3], after[4], after[5] = moments[1]
    after[6], after[7], after[8] = moments[2]
    after[9], after[10], after[11] = own_sum
    after[12], after[13], after[14] = other_sum
    after[15] = squares
    return True
