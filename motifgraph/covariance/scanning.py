"""CYK or Inside scores of every stretch of a sequence, with no filter.

A deck holds one state's odds as [length, start], so that a whole row is computed in SIMD lanes.
"""

from typing import Any, NamedTuple

import numpy as np

from motifgraph.arrays import Floats, Ints
from motifgraph.covariance.alphabet import SYMBOLS
from motifgraph.covariance.grammar import Grammar, make_grammar
from motifgraph.covariance.lengths import length_bands
from motifgraph.covariance.model import CovarianceModel
from motifgraph.covariance.tree import BEGR, BIF, END, IL, IR, ML, MP, MR, SILENT, SLOTS
from motifgraph.errors import InputError
from motifgraph.folding.algebra import best, plus, times
from motifgraph.folding.lanes import LANES, at, emits, load, put, spread, store
from motifgraph.jit import helper, inline, kernel

#: Single precision holds scores up to here, in bits. Higher ones come out as about this.
CEILING = 100
MAX_BYTES = 4 << 30
_FLOOR = 1e-30
# A local end is longer than this once in ten million parses.
_LONGEST_END = 150
# Two sets of split states, the two insert states, the root, and then the waiting right branches.
_INSERTS, _ROOT, _WAITING = 8, 10, 11


class Scan(NamedTuple):
    #: For each start: the best score in bits, and the length that has it.
    scores: Floats
    lengths: Ints
    #: The sum of the odds of all stretches.
    total: float


class Scanner:
    """`boost` shifts the range of glocal scores that can be told apart down by so many bits."""

    def __init__(self, model: CovarianceModel, local: bool, boost: float = 0.0, banded: bool = True) -> None:
        self.model, self.boost, tree = model, boost, model.tree
        self.grammar = make_grammar(model, local, "search")
        self.grammar.transitions[:, :IL] *= 2 ** (boost / tree.links.any((1, 2)).sum())
        self.bands = np.tile([0, model.window], (len(tree), SLOTS, 1))
        if banded:
            self.bands = length_bands(tree, model.transitions, (1e-9 if local else 1e-7,))[0]
        if local:
            self.bands[:, :, 0], self.bands[:, :, 1] = 0, self.bands[:, :, 1] + _LONGEST_END
        self.bands[~tree.states] = (1, 0)
        self.decks = (
            _WAITING + 1 + int(np.cumsum((tree.kinds == BEGR)[::-1] * 1 - (tree.kinds == BIF)[::-1]).max())
        )
        self.block = max(3 * model.window, 600) if model.window < 1000 else 2 * model.window

    def scan(self, codes: Ints, cyk: bool = False) -> Scan:
        """Any length of sequence, in overlapping blocks. `total` is of the last block."""
        longest = min(self.model.window, len(codes))
        stride = (min(self.block, len(codes)) // LANES + 5) * LANES
        if 4 * self.decks * (longest + 1) * stride > MAX_BYTES:
            raise InputError(
                f"{self.model.name}: scanning without the filter needs over {MAX_BYTES >> 30} GB"
            )
        decks = np.zeros(self.decks * (longest + 1) * stride + LANES, np.float32)
        decks = decks[-(decks.ctypes.data // 4) % LANES :]
        odds, lengths, total = np.zeros(len(codes)), np.zeros(len(codes), np.int64), 0.0
        for start in range(0, len(codes), self.block - longest):
            part = slice(start, start + self.block)
            total = _scan(
                self.grammar, self.bands, codes[part], longest, stride, cyk, decks, odds[part], lengths[part]
            )
            if part.stop >= len(codes):
                break
        return Scan(np.log2(odds + 1e-300) - self.boost, lengths, total)


@inline
def _add(a: Floats, b: Floats, cyk: bool) -> Floats:
    return best(a, b) if cyk else plus(a, b)  # type: ignore[no-any-return]


def capped(lanes: Any) -> Any:
    return np.minimum(lanes, np.float32(2.0**CEILING))


@emits(capped, lambda lanes: lanes)
def _capped(context: Any, builder: Any, call: Any, values: Any) -> Any:
    ceiling = values[0].type([2.0**CEILING] * LANES)
    return builder.select(builder.fcmp_ordered("<", values[0], ceiling), values[0], ceiling)


@inline
def _gather(
    decks: Floats, sources: Ints, weights: Floats, live: int, i: int, start: Any, cyk: bool
) -> tuple[Any, Any]:
    """The weighted sums of some rows, for two sets of lanes."""
    first = second = start
    if cyk:
        for k in range(live):
            first = best(first, times(load(decks, at(sources, k) + i), at(weights, k)))
            second = best(second, times(load(decks, at(sources, k) + i + LANES), at(weights, k)))
    else:
        for k in range(live):
            first = plus(first, times(load(decks, at(sources, k) + i), at(weights, k)))
            second = plus(second, times(load(decks, at(sources, k) + i + LANES), at(weights, k)))
    return first, second


@helper
def _emit_row(
    decks: Floats,
    target: int,
    count: int,
    sources: Ints,
    weights: Floats,
    live: int,
    start: Any,
    emitted: Floats,
    emission: int,
    cyk: bool,
) -> None:
    for i in range(0, count, 2 * LANES):
        first, second = _gather(decks, sources, weights, live, i, start, cyk)
        store(decks, target + i, capped(times(first, load(emitted, emission + i))))
        store(decks, target + i + LANES, capped(times(second, load(emitted, emission + i + LANES))))


@helper
def _pair_row(emitted: Floats, is_symbol: Floats, kinds: int, stride: int, d: int, count: int) -> None:
    """The odds of pairing each position with the one d - 1 further on."""
    for i in range(0, count + LANES, LANES):
        odds = spread(np.float32(0))
        for k in range(kinds):
            odds = plus(
                odds, times(load(emitted, (SLOTS + k) * stride + i), load(is_symbol, k * stride + i + d - 1))
            )
        store(emitted, MP * stride + i, odds)


@helper
def _bifurcate(
    decks: Floats,
    target: int,
    left: int,
    right: int,
    ranges: tuple[int, int, int, int],
    d: int,
    count: int,
    stride: int,
    cyk: bool,
) -> None:
    low, high = max(ranges[0], d - ranges[3]), min(ranges[1], d - ranges[2])
    for i in range(0, count, 2 * LANES):
        first = second = spread(np.float32(_FLOOR))
        for k in range(low, high + 1):
            here, there = left + k * stride + i, right + (d - k) * stride + i + k
            first = _add(first, times(load(decks, here), load(decks, there)), cyk)
            second = _add(second, times(load(decks, here + LANES), load(decks, there + LANES)), cyk)
        store(decks, target + i, capped(first))
        store(decks, target + i + LANES, capped(second))


@kernel
def _scan(
    g: Grammar,
    bands: Ints,
    codes: Ints,
    longest: int,
    stride: int,
    cyk: bool,
    decks: Floats,
    odds: Floats,
    lengths: Ints,
) -> float:
    size, deck = len(codes), (longest + 1) * stride
    root, waiting, end = _ROOT * deck, _WAITING, 0.0
    sources, weights = np.zeros(SLOTS, np.int64), np.zeros(SLOTS, np.float32)
    # Rows of odds by position: for each slot, and for a pair with each symbol on its right.
    emitted, is_symbol = (
        np.ones((SLOTS + SYMBOLS) * stride, np.float32),
        np.zeros(SYMBOLS * stride, np.float32),
    )
    present, kinds = np.zeros(SYMBOLS, np.int64), 0
    for symbol in range(SYMBOLS):
        found = False
        for p in range(size):
            if codes[p] == symbol:
                is_symbol[kinds * stride + p], found = 1, True
        present[kinds], kinds = symbol, kinds + found
    looping = np.ones(longest + 1)
    for d in range(longest):
        looping[d + 1] = looping[d] * g.extension
    for p in range(deck):
        put(decks, root + p, 0)
    for n in range(len(g.kinds) - 1, -1, -1):
        own, below = 4 * (n & 1), 4 * (~n & 1)
        for slot in (ML, MR, IL, IR):
            for p in range(size if bands[n, slot, 1] else 0):
                put(emitted, slot * stride + p, g.singles[n, slot, at(codes, p)])
        for k in range(kinds if bands[n, MP, 1] else 0):
            for p in range(size):
                put(emitted, (SLOTS + k) * stride + p, g.pairs[n, at(codes, p), present[k]])
        waiting -= g.kinds[n] == BIF
        for d in range(min(longest, size) + 1):
            count = size - d + 1
            for slot in range(SLOTS - 1, -1, -1):
                if not bands[n, slot, 0] <= d <= bands[n, slot, 1] or (d and not bands[n, slot, 1]):
                    continue
                left, right = np.int64(slot in (MP, ML, IL)), np.int64(slot in (MP, MR, IR))
                rest, live = d - left - right, 0
                if slot >= IL:
                    target = (_INSERTS + slot - IL) * deck + (d & 3 if longest > 3 else d) * stride
                else:
                    target = (waiting if g.kinds[n] == BEGR else own + slot) * deck + d * stride
                if g.kinds[n] == BIF:
                    other = g.right_child[n]
                    ranges = (
                        bands[n + 1, SILENT, 0],
                        bands[n + 1, SILENT, 1],
                        bands[other, SILENT, 0],
                        bands[other, SILENT, 1],
                    )
                    _bifurcate(
                        decks, target, (below + SILENT) * deck, waiting * deck, ranges, d, count, stride, cyk
                    )
                else:
                    for y in range(SLOTS):
                        owner = n + (y < IL)
                        if (
                            g.transitions[n, slot, y]
                            and max(bands[owner, y, 0], 0) <= rest <= bands[owner, y, 1]
                        ):
                            row = rest & 3 if y >= IL and longest > 3 else rest
                            sources[live] = (
                                (below + y if y < IL else _INSERTS + y - IL) * deck + row * stride + left
                            )
                            weights[live], live = g.transitions[n, slot, y], live + 1
                    end = g.exits[n] * looping[rest] if slot == g.main[n] and rest >= 0 else 0.0
                    start = spread(np.float32(max(end, _FLOOR, g.kinds[n] == END and d == 0)))
                    emission = slot * stride + (d - 1 if slot in (MR, IR) and d else 0)
                    if slot == MP and rest >= 0:
                        _pair_row(emitted, is_symbol, kinds, stride, d, count)
                    _emit_row(decks, target, count, sources, weights, live, start, emitted, emission, cyk)
                entry = np.float32(g.entries[n] if n else not g.local)
                if entry and slot == g.main[n]:
                    for i in range(0, count, LANES):
                        cell = root + d * stride + i
                        store(
                            decks, cell, _add(load(decks, cell), times(load(decks, target + i), entry), cyk)
                        )
        waiting += g.kinds[n] == BEGR
    total_odds = 0.0
    for d in range(1, min(longest, size) + 1):
        for i in range(size - d + 1):
            value = at(decks, root + d * stride + i)
            total_odds += value
            if value > odds[i]:
                odds[i], lengths[i] = value, d
    return total_odds
