"""Forward and Backward with a model's profile, and the bands that they give.

Each state has its own row of gaps, so that all but the chain of deletions is computed in SIMD lanes.
"""

from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.algebra import plus, plus_lanes, times
from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.lanes import LANES, at, load, put, spread, store
from motifgraph.covariance.profile import DELETE, INSERT, MATCH, Profile

# The rows of `Rows.table` after the nine of the transitions. Each symbol has a row of odds.
_ENTRIES, _EXITS, _ODDS = range(9, 12)
# The rows of the scratch array. The last two hold three states each.
_JUMPS, _MATCHING, _SKIPPING, _BACKWARD, _SCRATCH_ROWS = 0, 1, 2, 3, 9


class ProfileRows(NamedTuple):
    """A profile for the kernels: rows of `size` gaps, padded with zeros to `stride`."""

    size: int
    stride: int
    table: Floats
    skips: Ints
    skip_weights: Floats
    extension: float


def profile_rows(profile: Profile) -> ProfileRows:
    size = len(profile.transitions)
    rows = np.vstack([profile.transitions.reshape(size, 9).T, profile.entries, profile.exits, profile.odds])
    stride = (size // LANES + 2) * LANES
    table = np.pad(rows, ((0, 0), (0, stride - size))).ravel()
    return ProfileRows(size, stride, table, profile.skips.ravel(), profile.skip_weights, profile.extension)


@inline
def _move(r: ProfileRows, source: int, target: int) -> int:
    """Where the row of a transition starts."""
    return (3 * source + target) * r.stride


@inline
def _weighted(table: Floats, start: int, step: int, m: Any, i: Any, d: Any) -> Any:
    """The sum of three states, each times its row of transitions; these lie `step` apart."""
    total = plus(times(m, load(table, start)), times(i, load(table, start + step)))
    return plus(total, times(d, load(table, start + 2 * step)))


@inline
def _rescaling(weight: float) -> float:
    """The bits by which to shrink a row of this total weight."""
    return float(np.log2(weight)) if weight > 1e20 or 1e-300 < weight < 1e-20 else 0.0


@helper
def _forward_row(
    r: ProfileRows, f: Floats, row: int, work: Floats, symbol: int, start: float, shrink: float
) -> float:
    """Fill the three states at `row` from those before them, and return their total weight."""
    size, stride, t, before = r.size, r.stride, r.table, row - 3 * r.stride
    matching, skipping = _MATCHING * stride, _SKIPPING * stride
    for g in range(0, size, LANES):
        m, i, d = load(f, before + g), load(f, before + stride + g), load(f, before + 2 * stride + g)
        store(
            f, row + stride + g, times(_weighted(t, _move(r, MATCH, INSERT) + g, 3 * stride, m, i, d), shrink)
        )
        store(
            work,
            matching + g + 1,
            times(_weighted(t, _move(r, MATCH, MATCH) + g, 3 * stride, m, i, d), shrink),
        )
        store(work, _JUMPS + g, 0.0)
    for e in range(len(r.skip_weights)):
        skipped = at(work, skipping + e) + at(r.skip_weights, e) * at(f, before + at(r.skips, 2 * e))
        skipped, end = skipped * (r.extension * shrink), _JUMPS + at(r.skips, 2 * e + 1)
        put(work, skipping + e, skipped)
        put(work, end, at(work, end) + skipped)
    put(work, _JUMPS, at(work, _JUMPS) + start)
    origin = at(work, _JUMPS) + at(f, row + stride)
    leaving = total = spread(0.0)
    for g in range(0, size, LANES):
        m = plus(
            times(load(work, matching + g), load(t, (_ODDS + symbol) * stride + g)), load(work, _JUMPS + g)
        )
        m, i = plus(times(load(t, _ENTRIES * stride + g), origin), m), load(f, row + stride + g)
        leaving, total = plus(times(m, load(t, _EXITS * stride + g)), leaving), plus(total, plus(m, i))
        opening = plus(
            times(m, load(t, _move(r, MATCH, DELETE) + g)), times(i, load(t, _move(r, INSERT, DELETE) + g))
        )
        store(f, row + g, m)
        store(f, row + 2 * stride + g, opening)
    put(f, row + size - 1, at(f, row + size - 1) + plus_lanes(leaving))
    deleting = 0.0
    for g in range(size):
        following = plus(times(deleting, at(t, _move(r, DELETE, DELETE) + g)), at(f, row + 2 * stride + g))
        put(f, row + 2 * stride + g, deleting)
        deleting = following
    return float(plus_lanes(plus(total, leaving)))


@helper
def _backward_row(
    r: ProfileRows, work: Floats, row: int, after: int, symbol: int, stop: float, shrink: float
) -> float:
    """Fill the three states at `row` from those at `after`, and return their total weight."""
    size, stride, t = r.size, r.stride, r.table
    matching, skipping, deletes = _MATCHING * stride, _SKIPPING * stride, row + 2 * r.stride
    for g in range(0, size, LANES):
        odds = times(load(t, (_ODDS + symbol) * stride + g + 1), shrink)
        store(work, matching + g, times(load(work, after + g + 1), odds))
        store(work, after + stride + g, times(load(work, after + stride + g), shrink))
        store(work, _JUMPS + g, 0.0)
    put(work, matching + size - 1, stop)
    for e in range(len(r.skip_weights)):
        skipped = (at(work, skipping + e) + at(work, after + at(r.skips, 2 * e + 1))) * (r.extension * shrink)
        start = _JUMPS + at(r.skips, 2 * e)
        put(work, skipping + e, skipped)
        put(work, start, at(work, start) + at(r.skip_weights, e) * skipped)
    deleting = stop
    put(work, deletes + size, stop)
    for g in range(size - 1, -1, -1):
        closing = at(t, _move(r, DELETE, MATCH) + g) * at(work, matching + g)
        closing += at(t, _move(r, DELETE, INSERT) + g) * at(work, after + stride + g)
        deleting = plus(times(deleting, at(t, _move(r, DELETE, DELETE) + g)), closing)
        put(work, deletes + g, deleting)
    g = size - 1
    final = stop * (at(t, _move(r, MATCH, MATCH) + g) + at(t, _move(r, MATCH, DELETE) + g))
    final += at(t, _move(r, MATCH, INSERT) + g) * at(work, after + stride + g) + at(work, _JUMPS + g)
    entering = total = spread(0.0)
    for g in range(0, size, LANES):
        onward = load(work, matching + g), load(work, after + stride + g), load(work, deletes + g + 1)
        m = plus(
            _weighted(t, _move(r, MATCH, MATCH) + g, stride, onward[0], onward[1], onward[2]),
            load(work, _JUMPS + g),
        )
        m = plus(times(load(t, _EXITS * stride + g), final), m)
        i = _weighted(t, _move(r, INSERT, MATCH) + g, stride, onward[0], onward[1], onward[2])
        entering, total = plus(times(m, load(t, _ENTRIES * stride + g)), entering), plus(total, plus(m, i))
        store(work, row + g, m)
        store(work, row + stride + g, i)
    for state in (MATCH, INSERT):
        put(work, row + state * stride, at(work, row + state * stride) + plus_lanes(entering))
    return float(plus_lanes(plus(total, entering)))


def gap_posteriors(
    r: ProfileRows, symbols: Ints, starts: Floats, stops: Floats, least: float
) -> tuple[float, Floats]:
    """The Forward score in bits and, if it reaches `least`, [boundary, gap] the chance of being there.

    Boundary p lies before symbol p. A parse runs between any two, with weights `starts` and `stops`. The
    first and last boundaries stand for missing ends, in which any number of columns may pass.
    """
    # NumPy asks for huge pages, which a kernel's own arrays do not get.
    forward = np.empty((len(symbols) + 1) * 3 * r.stride)
    return _both_ways(r, forward, symbols, starts, stops, least)


@kernel
def _both_ways(
    r: ProfileRows, f: Floats, symbols: Ints, starts: Floats, stops: Floats, least: float
) -> tuple[float, Floats]:
    last, size, stride = len(symbols), r.size, r.stride
    first_row, last_row = (0 if starts[0] else 1), (last if stops[last] else last - 1)
    work, scales = np.zeros(_SCRATCH_ROWS * stride), np.zeros(last + 2)
    for g in range(3 * stride):
        f[g] = starts[0] if g < size else 0.0
    total, shrink = -np.inf, 1.0
    for p in range(1, last_row + 1):
        row, ending = 3 * stride * p, 0.0
        start = starts[p] * 2.0 ** -scales[p] if starts[p] else 0.0
        step = _rescaling(_forward_row(r, f, row, work, symbols[p - 1], start, shrink))
        if p == last:
            for g in range(size):
                ending += f[row + g]
        else:
            for state in range(3):
                ending += f[row + state * stride + size - 1] * (
                    1 - r.table[_move(r, state, INSERT) + size - 1]
                )
        if ending * stops[p] > 0:
            total = np.logaddexp2(total, np.log2(ending * stops[p]) + scales[p])
        scales[p + 1], shrink = scales[p] + step, 2.0**-step if step else 1.0
    if not total >= least:
        return total, np.zeros((0, size))

    chances, work, scale, shrink = np.zeros((last + 1, size)), np.zeros(len(work)), 0.0, 1.0
    row, after = _BACKWARD * stride, (_BACKWARD + 3) * stride
    for p in range(last_row, first_row - 1, -1):
        row, after, weight = after, row, stops[p] * 2.0**-scale
        if p == last:
            for g in range(size):
                work[row + g] = weight
        else:
            weight = _backward_row(r, work, row, after, symbols[p], weight, shrink)
        if p == 0:
            # A missing start leads straight to a match.
            for g in range(size):
                onward = r.table[_move(r, MATCH, MATCH) + g] * work[_MATCHING * stride + g]
                work[row + g] = onward if g < size - 1 else 0.0
        share, here, out = 2.0 ** min(scales[p] + scale - total, 900.0), 3 * stride * p, chances[p]
        for g in range(size):
            both = at(f, here + g) * at(work, row + g) + at(f, here + stride + g) * at(work, row + stride + g)
            put(out, g, (both + at(f, here + 2 * stride + g) * at(work, row + 2 * stride + g)) * share)
        step = _rescaling(weight)
        scale, shrink = scale + step, 2.0**-step if step else 1.0
    # Whichever column a partial parse starts or stops at, its outermost gap is in the missing end.
    chances[0, 0], chances[last, size - 1] = chances[0].sum(), chances[last].sum()
    return total, chances


@kernel
def bands_above(chances: Floats, threshold: float) -> Ints:
    """[gap, end]: the first and last boundary likelier than `threshold`, widened until a parse must exist."""
    rows, size = chances.shape
    low, high = np.full(size, rows), np.full(size, -1)
    for p in range(rows):
        for g in range(size):
            if chances[p, g] > threshold:
                low[g], high[g] = min(low[g], p), p
    for g in (0, size - 1):
        # The likeliest start and stop, and room for the outermost columns, which a hit cannot delete.
        best = 0
        for p in range(rows):
            if chances[p, g] > chances[best, g]:
                best = p
        for step in range(2):
            gap, p = (g - step, max(best - step, 0)) if g else (step, min(best + step, rows - 1))
            low[gap], high[gap] = min(low[gap], p), max(high[gap], p)
    bands = np.empty((size, 2), np.int64)
    for g in range(size - 2, -1, -1):
        low[g] = min(low[g], low[g + 1])
    for g in range(size):
        high[g] = max(high[g], low[g], high[max(g - 1, 0)], low[min(g + 1, size - 1)] - 1)
        bands[g, 0], bands[g, 1] = low[g], high[g]
    return bands
