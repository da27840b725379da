"""Aligning the sequences of two chains, where residues may be missing at any break in a backbone."""

import functools
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints
from motifgraph._kernels.jit import kernel
from motifgraph._kernels.vectors import add, dot, vector
from motifgraph.alphabet import encode_bases
from motifgraph.errors import InputError

MAX_CELLS = 1_000_000_000
MATCH, MISMATCH, GAP_OPEN, GAP_EXTEND = 8, -8, -32, -4
#: A gap at a break costs next to nothing, however long: those residues were just not seen.
_OPEN_AT_BREAK = -1
_UNKNOWN = 4
#: In square angstroms: from here on, one place is as far as another.
_FAR = 400
_NO_POINTS = np.zeros((0, 3))
_NEVER = -(1 << 60)
_PAIRED, _SKIP_FIRST, _SKIP_SECOND, _FIRST_GOES_ON, _SECOND_GOES_ON = 0, 1, 2, 4, 8


class ChainSequence(NamedTuple):
    """A chain or a part of one, as far as alignment can tell it from others."""

    sequence: str
    #: One byte per nucleotide: it is bonded to the next.
    linked: bytes


class ChainAlignment(NamedTuple):
    score: int
    mismatches: int
    #: The places that are aligned, in the first chain and in the second.
    first: Ints
    second: Ints


@functools.lru_cache(1024)
def align(first: ChainSequence, second: ChainSequence) -> ChainAlignment:
    return align_in_space(first, second, _NO_POINTS, _NO_POINTS)


def align_in_space(
    first: ChainSequence, second: ChainSequence, first_points: Floats, second_points: Floats
) -> ChainAlignment:
    """Where the sequences leave a choice, as in a run of one base, these superposed positions decide."""
    sizes = len(first.sequence), len(second.sequence)
    if first.sequence == second.sequence:
        return ChainAlignment(MATCH * sizes[0], 0, np.arange(sizes[0]), np.arange(sizes[0]))
    if sizes[0] * sizes[1] > MAX_CELLS:
        raise InputError(f"chains of {sizes[0]} and {sizes[1]} nucleotides are too long to align")
    own, other = encode_bases(first.sequence), encode_bases(second.sequence)
    own_links, other_links = (np.frombuffer(chain.linked, bool) for chain in (first, second))
    score, partner = align_chains(own, own_links, other, other_links, first_points, second_points)
    places = np.flatnonzero(partner >= 0)
    own, other = own[places], other[partner[places]]
    mismatches = np.count_nonzero((own != other) & (np.maximum(own, other) < _UNKNOWN))
    return ChainAlignment(score, int(mismatches), places, partner[places])


@kernel
def align_chains(
    first: Ints,
    first_linked: Bools,
    second: Ints,
    second_linked: Bools,
    first_points: Floats,
    second_points: Floats,
) -> tuple[int, Ints]:
    """The best score with overhangs free, and each base's partner in `second` or -1 (Gotoh 1982)."""
    # With points, each pair earns up to _FAR for being close. All that together is less than one unit.
    unit = _FAR * min(len(first_points), len(second_points)) + 1
    in_chain, at_break = (GAP_OPEN * unit, GAP_EXTEND * unit), (_OPEN_AT_BREAK, 0)
    moves = np.empty((len(first), len(second)), np.uint8)
    best, skipping_first = np.zeros(len(second) + 1, np.int64), np.full(len(second), _NEVER)
    score, last_i, last_j = 0, -1, -1
    for i in range(len(first)):
        diagonal, skipping_second = 0, _NEVER
        open_second, extend_second = in_chain if first_linked[i] else at_break
        for j in range(len(second)):
            open_first, extend_first = in_chain if second_linked[j] else at_break
            move = _FIRST_GOES_ON * (skipping_first[j] + extend_first > best[j + 1] + open_first)
            move += _SECOND_GOES_ON * (skipping_second + extend_second > best[j] + open_second)
            skipping_first[j] = max(skipping_first[j] + extend_first, best[j + 1] + open_first)
            skipping_second = max(skipping_second + extend_second, best[j] + open_second)
            unknown = (first[i] == _UNKNOWN) != (second[j] == _UNKNOWN)
            paired = diagonal + unit * (0 if unknown else MATCH if first[i] == second[j] else MISMATCH)
            if unit > 1:
                apart = add(vector(first_points[i], 0), vector(second_points[j], 0), -1.0)
                paired += int(max(_FAR - dot(apart, apart), 0.0))
            diagonal, value = best[j + 1], max(paired, skipping_first[j], skipping_second)
            best[j + 1] = value
            moves[i, j] = move + (
                _PAIRED if value == paired else _SKIP_FIRST if value == skipping_first[j] else _SKIP_SECOND
            )
            if value > score and (i == len(first) - 1 or j == len(second) - 1):
                score, last_i, last_j = value, i, j
    partner = np.full(len(first), -1)
    i, j, state = last_i, last_j, -1
    while i >= 0 and j >= 0:
        move = moves[i, j]
        state = move & 3 if state < 0 else state
        if state == _PAIRED:
            partner[i] = j
            i, j, state = i - 1, j - 1, -1
        elif state == _SKIP_FIRST:
            i, state = i - 1, state if move & _FIRST_GOES_ON else -1
        else:
            j, state = j - 1, state if move & _SECOND_GOES_ON else -1
    return score // unit, partner
