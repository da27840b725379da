"""The nested set of pairs with the highest total score (Nussinov), by candidate lists."""

import numpy as np

from motifgraph._kernels.arrays import Array, Floats, Ints, offsets
from motifgraph._kernels.jit import helper, kernel
from motifgraph._kernels.lanes import at, put
from motifgraph.alphabet import CAN_PAIR, encode_bases
from motifgraph.errors import InputError
from motifgraph.folding.model import MIN_HAIRPIN
from motifgraph.folding.workers import stop_if_abandoned
from motifgraph.sequences import clean_sequence

MAX_LENGTH = 10_000
_SLICE = 50_000_000


def nussinov(scores: str | Array, min_loop: int = MIN_HAIRPIN) -> tuple[Ints, float]:
    """The nested set of pairs with the highest total score (Nussinov's algorithm).

    Parameters
    ----------
    scores
        A square matrix, of which the upper triangle is read, or a sequence, whose AU, GC and GU pairs
        score 1. Only pairs with a positive score form. At most 10,000 positions.
    min_loop
        The fewest positions between the two of a pair.

    Returns
    -------
    partner, score
        Each position's partner, from 0, or -1; and the sum of the pairs' scores.

    Examples
    --------
    >>> partner, score = mg.nussinov("GAGAAAACUC")
    >>> partner.tolist(), score
    ([9, 8, 7, -1, -1, -1, -1, 2, 1, 0], 3.0)
    """
    if len(scores) > MAX_LENGTH:
        raise InputError(f"{len(scores):,} positions are more than the limit of {MAX_LENGTH:,}")
    if isinstance(scores, str):
        bases = encode_bases(clean_sequence(scores))
        scores = CAN_PAIR[bases[:, None], bases]
    matrix = np.asarray(scores)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"the scores must be a square matrix, not of shape {matrix.shape}")
    if min_loop < 0:
        raise InputError(f"the smallest loop cannot be {min_loop}")
    first, second = np.nonzero(np.triu(~(matrix <= 0), min_loop + 1))
    values = matrix[first, second].astype(float)
    if not np.isfinite(values).all():
        row = np.flatnonzero(~np.isfinite(values))[0]
        raise InputError(f"the score at [{first[row]}, {second[row]}] is {values[row]}")
    return best_nesting(len(matrix), first, second, values)


def best_nesting(length: int, first: Ints, second: Ints, scores: Floats) -> tuple[Ints, float]:
    """`nussinov` for a list of pairs (first < second) with positive scores. Memory is linear in the list."""
    order = np.lexsort((-first, second))
    by_end = offsets(np.bincount(second, minlength=length))
    # Each 5' position has room to keep all its pairs as candidates.
    starts = offsets(np.bincount(first, minlength=length))
    lists = (starts, starts.copy(), np.empty(len(first), np.int64), np.empty(len(first)))
    openers, scores, best = first[order].astype(np.int64), scores[order].astype(float), np.zeros(length + 2)
    end = 0
    while end < length:
        stop_if_abandoned()
        end = _find_candidates(lists, by_end, openers, scores, best, end)
    partner = np.full(length, -1)
    return partner, _trace(lists, best, np.empty(length + 2, np.int64), partner)


_Lists = tuple[Ints, Ints, Ints, Floats]


@helper
def _best_from(lists: _Lists, best: Floats, i: int, j: int) -> int:
    """Set `best[i]` for the interval i..j from the shorter ones, and return the candidate it uses or -1."""
    starts, stops, closers, totals = lists
    value, chosen, slot = at(best, i + 1), -1, at(starts, i)
    while slot < at(stops, i) and at(closers, slot) <= j:
        total = at(totals, slot) + at(best, at(closers, slot) + 1)
        if total > value:
            value, chosen = total, slot
        slot += 1
    put(best, i, value)
    return chosen


@helper
def _scan(lists: _Lists, best: Floats, low: int, j: int) -> None:
    put(best, j + 1, 0.0)
    for i in range(j, low - 1, -1):
        _best_from(lists, best, i, j)


@kernel
def _find_candidates(lists: _Lists, by_end: Ints, openers: Ints, scores: Floats, best: Floats, j: int) -> int:
    """Keep the pairs that beat every split of their interval, for 3' ends from j until a slice is done."""
    starts, stops, closers, totals = lists
    work = 0
    while j < by_end.size - 1 and work < _SLICE:
        row, stop = at(by_end, j), at(by_end, j + 1)
        if row < stop:
            low = at(openers, stop - 1)
            _scan(lists, best, low + 1, j - 1)
            for pair in range(row, stop):
                put(scores, pair, at(scores, pair) + at(best, at(openers, pair) + 1))
            put(best, j, 0.0)
            put(best, j + 1, 0.0)
            for i in range(j - 1, low - 1, -1):
                _best_from(lists, best, i, j)
                work += 1 + at(stops, i) - at(starts, i)
                if at(openers, row) == i:
                    if at(scores, row) > at(best, i):
                        put(best, i, at(scores, row))
                        put(closers, at(stops, i), j)
                        put(totals, at(stops, i), at(scores, row))
                        put(stops, i, at(stops, i) + 1)
                    row += 1
        j += 1
    return j


@kernel
def _trace(lists: _Lists, best: Floats, pending: Ints, partner: Ints) -> float:
    closers, score, top = lists[2], 0.0, 1
    put(pending, 0, -1)
    while top:
        top -= 1
        opener = at(pending, top)
        i, j = opener + 1, (at(partner, opener) if opener >= 0 else partner.size) - 1
        _scan(lists, best, i, j)
        if opener < 0:
            score = at(best, 0)
        while i < j:
            slot = _best_from(lists, best, i, j)
            if slot >= 0:
                put(partner, i, at(closers, slot))
                put(partner, at(closers, slot), i)
                put(pending, top, i)
                top += 1
                i = at(closers, slot)
            i += 1
    return score


def format_brackets(partner: Ints) -> str:
    """Dot-bracket notation for nested pairs.

    Parameters
    ----------
    partner
        An array of each position's partner, from 0, or -1. Pairs must not cross.

    Returns
    -------
    str
        A symbol for each position.

    Examples
    --------
    >>> mg.folding.format_brackets(mg.nussinov("GAGAAAACUC")[0])
    '(((....)))'
    """
    side = np.where(partner < 0, 0, np.where(partner > np.arange(len(partner)), 1, 2))
    return np.frombuffer(b".()", np.uint8)[side].tobytes().decode()
