"""The second filter of a search: the whole profile's score around peaks, with a window in each SIMD lane."""

import numpy as np

from motifgraph._kernels.algebra import plus, times
from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import inline, kernel
from motifgraph._kernels.lanes import WIDE, at, load_wide, store
from motifgraph.alphabet import UNKNOWN
from motifgraph.covariance.profile import DELETE, INSERT, MATCH, Profile
from motifgraph.covariance.searching.base_lanes import choice_of, choose, zeroed_lanes

# A row of the table: the odds of four bases and of N, nine transitions, an entry and an exit.
_N_ODDS, _MOVES, _ENTRY, _EXIT, _ROW = 4, 5, 14, 15, 16
# Each gap holds its three states and the local ends that lead to it.
_SKIPPING, _GAP = 3 * WIDE, 4 * WIDE
# Parses go on starting after the anchor with this weight, which keeps clear of slow subnormal numbers.
_LATE_START = 1e-15


def window_scores(profile: Profile, codes: Ints, anchors: Ints, reach: int) -> Floats:
    """The Forward bits of the stretches within `reach` of each anchor that cover it, for a search's profile.

    They are infinite at an end of the sequence, near an IUPAC code other than N, and on overflow.
    """
    scores = np.full(len(anchors), np.inf)
    inner = np.flatnonzero((reach <= anchors) & (anchors < len(codes) - reach))
    if not len(inner):
        return scores
    odds, moves = profile.odds[[0, 1, 2, 3, UNKNOWN]], profile.transitions.reshape(-1, 9).T
    table = np.column_stack([*odds, *moves, profile.entries, profile.exits]).astype(np.float32).ravel()
    skips, weights = profile.skips.ravel() * _GAP, profile.skip_weights.astype(np.float32)
    sums = np.empty(WIDE, np.float32)
    for first in range(0, len(inner), WIDE):
        group = inner[first : first + WIDE]
        windows = codes[np.arange(-reach, reach)[:, None] + np.resize(anchors[group], WIDE)]
        bases, known = choice_of(windows.astype(np.int32) & 3), (windows < UNKNOWN).astype(np.float32)
        _sum_parses(table, skips, weights, np.float32(profile.extension), bases.ravel(), known.ravel(), sums)
        sums[np.isnan(sums) | (windows > UNKNOWN).any(0)] = np.inf
        scores[group] = np.log2(sums[: len(group)])
    return scores


@inline
def _into(table: Floats, row: int, target: int, m: Floats, i: Floats, d: Floats) -> Floats:
    """What a gap's three states hand on to one kind of state."""
    moves = row + _MOVES + target
    total = plus(times(m, at(table, moves + 3 * MATCH)), times(i, at(table, moves + 3 * INSERT)))
    result: Floats = plus(times(d, at(table, moves + 3 * DELETE)), total)
    return result


@kernel
def _sum_parses(
    table: Floats,
    skips: Ints,
    weights: Floats,
    extension: np.float32,
    bases: Ints,
    known: Floats,
    sums: Floats,
) -> None:
    gaps, rows = len(table) // _ROW, len(bases) // WIDE
    state = zeroed_lanes(4 * gaps)
    total = zero = load_wide(state, 0)
    for row in range(rows):
        for e in range(len(weights)):
            end = at(skips, 2 * e + 1) + _SKIPPING
            skipped = times(load_wide(state, at(skips, 2 * e)), at(weights, e))
            store(state, end, plus(skipped, load_wide(state, end)))
        start, base = np.float32(1 if 2 * row < rows else _LATE_START), load_wide(bases, row * WIDE)
        is_base = load_wide(known, row * WIDE)
        is_n = plus(times(is_base, np.float32(-1)), np.float32(1))
        m, arriving, deleting, leaving = plus(zero, start), zero, zero, zero
        for g in range(gaps):
            here, line = g * _GAP, g * _ROW
            skipping = times(load_wide(state, here + _SKIPPING), extension)
            if g:
                odds = plus(times(choose(table, line, base), is_base), times(is_n, at(table, line + _N_ODDS)))
                m = plus(times(odds, arriving), skipping)
                m = plus(m, at(table, line + _ENTRY) * start)
            leaving = plus(times(m, at(table, line + _EXIT)), leaving)
            above = load_wide(state, here), load_wide(state, here + WIDE), load_wide(state, here + 2 * WIDE)
            arriving = _into(table, line, MATCH, above[0], above[1], above[2])
            inserting = _into(table, line, INSERT, above[0], above[1], above[2])
            store(state, here, m)
            store(state, here + WIDE, inserting)
            store(state, here + 2 * WIDE, deleting)
            store(state, here + _SKIPPING, skipping)
            deleting = _into(table, line, DELETE, m, inserting, deleting)
        if 2 * row >= rows:
            total = plus(plus(total, leaving), plus(m, load_wide(state, (gaps - 1) * _GAP + 2 * WIDE)))
    store(sums, 0, total)
