"""The first filter of a search: local Forward scores of the profile, on one stretch in each SIMD lane."""

from typing import Any

import numpy as np

from motifgraph.arrays import Floats, Ints
from motifgraph.covariance.base_lanes import choice_of, choose, zeroed_lanes
from motifgraph.covariance.profile import DELETE, INSERT, MATCH, Profile
from motifgraph.folding.algebra import plus, plus_lanes, times
from motifgraph.folding.lanes import WIDE, at, load_wide, put, store
from motifgraph.jit import inline, kernel

#: A peak is the best score within this many residues on either side.
_REACH = 24
#: Most members are whole, so the first and last columns get this share more of the starts and of the ends.
END_SHARE = 0.2
# A row of the table: four odds, then these.
_INSERT_ON, _INSERT_OFF, _DELETE_ON, _DELETE_OFF, _ROW = range(4, 9)


def filter_table(profile: Profile, background: Floats) -> Floats:
    """The profile's columns against a background, given as odds to the null.

    Each state is held relative to the one way into it from a match, which leaves five products a cell.
    """
    t = np.maximum(profile.transitions[1:], 1e-4)
    onward = t[:, MATCH, MATCH]
    table = np.zeros((len(t), _ROW))
    table[:, :4] = profile.odds[:4, 1:].T / background * onward[:, None]
    table[[0, -1], :4] *= 1 + len(t) * END_SHARE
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
        upper = lower = zero, zero, zero
        for k in range(columns):
            # The bases are loaded again and again, to leave the registers to the sums.
            here = 2 * WIDE * k
            cell = load_wide(state, here), load_wide(state, here + WIDE)
            cell, upper = _cell(table, k, load_wide(bases, now), entry, cell, upper)
            cell, lower = _cell(table, k, load_wide(bases, now + WIDE), entry, cell, lower)
            store(state, here, cell[0])
            store(state, here + WIDE, cell[1])
        store(sums, row * WIDE, upper[2])
        store(sums, (row + 1) * WIDE, lower[2])
        if plus_lanes(lower[2]) > 1e20:
            for lane in range(WIDE):
                if sums[(row + 1) * WIDE + lane] > 1e18:
                    for k in range(2 * columns):
                        state[k * WIDE + lane] *= 1e-3


def find_peaks(table: Floats, codes: Ints, least: float) -> tuple[Ints, Floats]:
    """Where local alignments of at least so many bits end, and their scores."""
    warm_up = min(2 * len(table) // _ROW + 20, 500)
    stride = max(-(-(len(codes) - warm_up) // WIDE), 1)
    sums = np.empty((stride + warm_up + 1) // 2 * 2 * WIDE, np.float32)
    bases = np.zeros(WIDE * stride + warm_up + 3, np.uint8)
    bases[: len(codes)] = codes
    if bases.max() > 3:
        # An IUPAC code becomes a base that depends, as if by chance, on its position.
        unsure = np.flatnonzero(bases > 3)
        bases[unsure] = (unsure * unsure * 2654435761 >> 23) & 3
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
