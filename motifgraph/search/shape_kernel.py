"""The kernel of the search by shape: backtracking that can pause and resume.

A hit's error is the sum of its squared centre distances and angles. Each test here is a lower bound on the
error of the bases placed so far, so none loses a hit that keeps within the limits.
"""

import math
from typing import NamedTuple

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.vectors import add, dot, vector
from motifgraph.structure.geometry.discrepancy import CENTRE, extend_fit, measure

#: Fields of the state.
ROOT, DEPTH, FOUND, WORK = range(4)
#: Covers rounding.
_MARGIN = 1e-3


class ShapeSearch(NamedTuple):
    #: The structure's bases by rising x, and then the query's in the order in which they are placed.
    poses: Floats
    query: Ints
    #: (3, structure's bases): their centres.
    axes: Floats
    #: Between the query's centres.
    distances: Floats
    #: A base may take a place of the query if its kind is among that place's bits.
    masks: Ints
    kinds: Ints
    cutoff: float
    #: Per place: the most error that it and the places before it may have.
    limits: Floats
    state: Ints
    #: Per place: the bases at a fitting distance from the first, their number or -1, and the next to try.
    candidates: Ints
    counts: Ints
    cursors: Ints
    chosen: Ints
    sums: Floats
    hits: Ints
    values: Floats


@kernel
def advance(scan: ShapeSearch, steps: int) -> bool:
    """Go on for about this many steps, or until the results need collecting. True once all is searched."""
    return _advance(scan, steps)


@helper
def _advance(scan: ShapeSearch, steps: int) -> bool:
    state, chosen, size = scan.state, scan.chosen, len(scan.query)
    root, depth, found, work = state[ROOT], state[DEPTH], 0, 0
    while work < steps and found < len(scan.values) and (depth or root < len(scan.kinds)):
        work += 1
        if depth == 0:
            if scan.masks[0] & scan.kinds[root]:
                for place in range(size):
                    scan.counts[place] = -1
                chosen[0], scan.cursors[1], depth = root, 0, 1
                extend_fit(scan.sums, 0, scan.poses[scan.query[0]], scan.poses[root], math.inf)
            root += 1
        elif scan.counts[depth] < 0:
            work += _gather(scan, depth)
        elif scan.cursors[depth] == scan.counts[depth]:
            depth -= 1
        else:
            chosen[depth] = scan.candidates[depth, scan.cursors[depth]]
            scan.cursors[depth] += 1
            limit = scan.limits[depth] + _MARGIN
            if not _distances_fit(scan, depth, limit):
                continue
            work += 4
            # The discrepancy of two bases is not that of a superposition.
            if size > 2 and not extend_fit(
                scan.sums, depth, scan.poses[scan.query[depth]], scan.poses[chosen[depth]], limit
            ):
                continue
            if depth + 1 < size:
                depth += 1
                scan.cursors[depth] = 0
                continue
            work += 4 * size
            scan.values[found] = measure(scan.poses, scan.query, chosen, False, scan.cutoff + 1e-6)
            if scan.values[found] < math.inf:
                for place in range(size):
                    scan.hits[found, place] = chosen[place]
                found += 1
    state[ROOT], state[DEPTH], state[FOUND], state[WORK] = root, depth, found, work
    return bool(depth == 0 and root == len(scan.kinds))


@inline
def _gather(scan: ShapeSearch, place: int) -> int:
    """List the candidates for a place, from the slab of bases whose x is near the first one's."""
    xs, ys, zs, root = scan.axes[0], scan.axes[1], scan.axes[2], scan.chosen[0]
    # Two centres that are off by e and f change their distance by at most e + f.
    tolerance = math.sqrt(2 * (scan.limits[place] + _MARGIN))
    least, reach = max(scan.distances[0, place] - tolerance, 0.0), scan.distances[0, place] + tolerance
    x, y, z, count = xs[root], ys[root], zs[root], 0
    start, stop = _count_below(xs, x - reach), _count_below(xs, x + reach)
    xs, ys, zs = xs[start:stop], ys[start:stop], zs[start:stop]
    for index in range(stop - start):
        squared, other = (xs[index] - x) ** 2 + (ys[index] - y) ** 2 + (zs[index] - z) ** 2, start + index
        if reach**2 >= squared >= least**2 and other != root and scan.masks[place] & scan.kinds[other]:
            scan.candidates[place, count] = other
            count += 1
    scan.counts[place] = count
    return (stop - start) >> 3


@inline
def _count_below(rising: Floats, value: float) -> int:
    low, high = 0, len(rising)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if rising[middle] < value else (low, middle)
    return low


@inline
def _distances_fit(scan: ShapeSearch, depth: int, limit: float) -> bool:
    own = vector(scan.poses[scan.chosen[depth]], CENTRE)
    for place in range(depth - 1, 0, -1):
        apart = add(own, vector(scan.poses[scan.chosen[place]], CENTRE), -1.0)
        error = math.sqrt(dot(apart, apart)) - scan.distances[depth, place]
        if error * error > 2 * limit or scan.chosen[place] == scan.chosen[depth]:
            return False
    return True
