"""The first filter of a search: local Forward scores of the profile, on one stretch in each SIMD lane.

For residue i and column k, in odds, with the columns of `filter_table`:

    match(i, k)  = odds(k, residue i) * (entry + onward(i - 1, k - 1))
    onward(i, k) = match(i, k) + insert(i, k) * insert_off(k) + delete(i, k) * delete_off(k)
    insert(i, k) = match(i - 1, k) + insert(i - 1, k) * insert_on(k)
    delete(i, k) = match(i, k - 1) + delete(i, k - 1) * delete_on(k - 1)
    sum(i)       = sum over k of match(i, k)

`entry` is spread evenly over the stretches of columns.
"""

from typing import Any

import numpy as np

from motifgraph._kernels.algebra import plus, plus_lanes, times
from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._kernels.jit import inline, kernel
from motifgraph._kernels.lanes import WIDE, at, load_wide, put, store
from motifgraph.alphabet import BASES
from motifgraph.covariance.profile import DELETE, INSERT, MATCH, Profile
from motifgraph.covariance.searching.base_lanes import choice_of, choose, zeroed_lanes

#: A peak is the best score within this many residues on either side.
_REACH = 24
#: Most members are whole, so the first and last columns get this share more of the starts and of the ends.
END_SHARE = 0.2
# A row of the table: the odds of each base, then the weights of extending and of leaving each kind of gap.
_BASES = len(BASES)
_INSERT_ON, _INSERT_OFF, _DELETE_ON, _DELETE_OFF, _ROW = range(_BASES, _BASES + 5)
#: The place of the sum among a row's three running values.
_SUM = 2
#: Transitions are divided by each other, so none may be zero.
_LEAST_TRANSITION = 1e-4
#: Lest single precision overflow: once the lanes' sums pass the first in all, each lane above the second
#: shrinks by the third. Such a score is far above any threshold.
_TOTAL_CEILING, _LANE_CEILING, _SHRINKAGE = 1e20, 1e18, 1e-3
#: Each lane starts early, so that alignments which cross into its stretch count: by twice the profile's
#: columns and a margin, up to a limit.
_WARM_UP_MARGIN, _LONGEST_WARM_UP = 20, 500
#: The kernel rounds its rows up to a pair, and reads the next pair ahead.
_READ_AHEAD = 3
#: Knuth's multiplicative hash, and the first of the two bits that are taken from it.
_HASH_FACTOR, _HASH_SHIFT = 2654435761, 23


def filter_table(profile: Profile, background: Floats) -> Floats:
    """The profile's columns against a background, given as odds to the null.

    Each state is held relative to the one way into it from a match, which leaves five products a cell.
    """
    t = np.maximum(profile.transitions[1:], _LEAST_TRANSITION)
    onward = t[:, MATCH, MATCH]
    table = np.zeros((len(t), _ROW))
    table[:, :_BASES] = profile.odds[:_BASES, 1:].T / background * onward[:, None]
    table[[0, -1], :_BASES] *= 1 + len(t) * END_SHARE
    table[:, _INSERT_ON] = t[:, INSERT, INSERT]
    table[:, _INSERT_OFF] = t[:, MATCH, INSERT] / onward * t[:, INSERT, MATCH]
    opening = t[:, MATCH, DELETE] / onward
    table[1:, _DELETE_ON] = t[1:, DELETE, DELETE] * opening[:-1] / opening[1:]
    table[1:, _DELETE_OFF] = t[1:, DELETE, MATCH] * opening[:-1]
    return table.astype(np.float32).ravel()


@inline
def _cell(table: Floats, k: int, bases: Any, entry: Any, above: Any, row: Any) -> tuple[Any, Any]:
    """Column k of a row: what it hands down to the next row, and on to its own next column."""
    (reached, insert), (arriving, delete, total), base = above, row, _ROW * k
    match = times(choose(table, base, bases), reached)
    below = plus(arriving, entry), plus(times(insert, at(table, base + _INSERT_ON)), match)
    arriving = plus(times(insert, at(table, base + _INSERT_OFF)), match)
    arriving = plus(times(delete, at(table, base + _DELETE_OFF)), arriving)
    return below, (arriving, plus(times(delete, at(table, base + _DELETE_ON)), match), plus(total, match))


@kernel
def _forward(table: Floats, codes: Ints, stride: int, sums: Floats) -> None:
    """sums[row, lane]: the odds of all local alignments that end at residue lane x stride + row.

    Rows go two at a time, since one alone would wait for its chain of deletions.
    """
    columns = len(table) // _ROW
    state, bases = zeroed_lanes(2 * columns), np.zeros(4 * WIDE, np.int32)
    entry, zero = np.float32(2 / (columns * (columns + 1))), load_wide(state, 0)
    for row in range(-2, len(sums) // WIDE, 2):
        # Gathered ahead, since reading lanes just after writing them one by one stalls.
        now, ahead = (row & 2) * WIDE, (~row & 2) * WIDE
        for lane in range(WIDE):
            put(bases, ahead + lane, choice_of(at(codes, lane * stride + row + 2)))
            put(bases, ahead + WIDE + lane, choice_of(at(codes, lane * stride + row + 3)))
        if row < 0:
            continue
        # For each of the two rows: `onward` of the last column, `delete`, and the sum so far.
        upper = lower = zero, zero, zero
        for k in range(columns):
            # The bases are loaded again and again, to leave the registers to the sums.
            here = 2 * WIDE * k
            cell = load_wide(state, here), load_wide(state, here + WIDE)
            cell, upper = _cell(table, k, load_wide(bases, now), entry, cell, upper)
            cell, lower = _cell(table, k, load_wide(bases, now + WIDE), entry, cell, lower)
            reached, insert = cell
            store(state, here, reached)
            store(state, here + WIDE, insert)
        store(sums, row * WIDE, upper[_SUM])
        store(sums, (row + 1) * WIDE, lower[_SUM])
        if plus_lanes(lower[_SUM]) > _TOTAL_CEILING:
            for lane in range(WIDE):
                if sums[(row + 1) * WIDE + lane] > _LANE_CEILING:
                    for k in range(2 * columns):
                        state[k * WIDE + lane] *= _SHRINKAGE


def find_peaks(table: Floats, codes: Ints, least: float) -> tuple[Ints, Floats]:
    """Where local alignments of at least so many bits end, and their scores."""
    warm_up = min(2 * len(table) // _ROW + _WARM_UP_MARGIN, _LONGEST_WARM_UP)
    stride = max(-(-(len(codes) - warm_up) // WIDE), 1)
    sums = np.empty((stride + warm_up + 1) // 2 * 2 * WIDE, np.float32)
    bases = np.zeros(WIDE * stride + warm_up + _READ_AHEAD, np.uint8)
    bases[: len(codes)] = codes
    if bases.max() >= _BASES:
        # An IUPAC code becomes a base that depends, as if by chance, on its position.
        unsure = np.flatnonzero(bases >= _BASES)
        bases[unsure] = (unsure * unsure * _HASH_FACTOR >> _HASH_SHIFT) % _BASES
    _forward(table, bases, stride, sums)
    found = np.flatnonzero(sums[: (stride + warm_up) * WIDE] >= 2.0**least)
    rows, lanes = np.divmod(found, WIDE)
    positions = lanes * stride + rows
    kept = np.flatnonzero(((rows >= warm_up) | (lanes == 0)) & (positions < len(codes)))
    kept = kept[np.argsort(positions[kept])]
    positions, scores = positions[kept], np.log2(sums[found[kept]])
    peak = np.ones(len(kept), bool)
    for shift in range(1, _REACH + 1):
        near = positions[shift:] - positions[:-shift] <= _REACH
        if not near.any():
            break
        rising = scores[shift:] > scores[:-shift]
        peak[:-shift] &= ~(near & rising)
        peak[shift:] &= ~near | rising
    return positions[peak], scores[peak]
