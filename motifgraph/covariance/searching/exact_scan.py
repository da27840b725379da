"""CYK or Inside scores of every stretch of a sequence, with no filter.

Each state's odds are a matrix of [length, start], so that a whole row is computed in SIMD lanes.
"""

from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.algebra import best, plus, times
from motifgraph._kernels.arrays import Floats, Ints, aligned
from motifgraph._kernels.jit import helper, inline, kernel
from motifgraph._kernels.lanes import LANES, at, emits, load, put, spread, store
from motifgraph.alphabet import IUPAC_CODES
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.guide_tree import BEGR, BIF, END, IL, IR, ML, MP, MR, SILENT, SLOTS
from motifgraph.covariance.lengths import length_bands
from motifgraph.covariance.model_odds import ModelOdds, make_grammar
from motifgraph.errors import InputError

#: Single precision holds scores up to here, in bits. Higher ones come out as about this.
CEILING = 100
MAX_BYTES = 4 << 30
_FLOOR = 1e-30
# A local end is longer than this once in ten million parses.
_LONGEST_END = 150
# The matrices after those of the split states. The last is the first of the waiting right branches.
_BRANCHING, _INSERTS, _ROOT, _WAITING = 4, 5, 7, 8


class ScanTables(NamedTuple):
    #: For each start: the best score in bits, and the length that has it.
    scores: Floats
    lengths: Ints
    #: The sum of the odds of all stretches.
    total: float


class _ScanWork(NamedTuple):
    """The tables for one block of `size` residues. A row has `stride` cells, and a matrix `area`."""

    size: int
    longest: int
    stride: int
    area: int
    cyk: bool
    matrices: Floats
    #: Rows of odds by position: for each slot, and for a pair with each `present` symbol on its right.
    emitted: Floats
    present: Ints
    is_symbol: Floats
    #: [length]: the weight of a local end.
    looping: Floats
    #: The rows that a state adds up, and their weights.
    sources: Ints
    weights: Floats


class ExactScanner:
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
        self.matrix_count = (
            _WAITING + 1 + int(np.cumsum((tree.kinds == BEGR)[::-1] * 1 - (tree.kinds == BIF)[::-1]).max())
        )
        self.block = max(4 * model.window, 800) if model.window < 1000 else 2 * model.window

    def scan(self, codes: Ints, cyk: bool = False) -> ScanTables:
        """Any length of sequence, in overlapping blocks. `total` is of the last block."""
        longest = min(self.model.window, len(codes))
        stride = (min(self.block, len(codes)) // LANES + 5) * LANES
        area = (longest + 4) * stride
        if 4 * self.matrix_count * area > MAX_BYTES:
            raise InputError(
                f"{self.model.name}: scanning without the filter needs over {MAX_BYTES >> 30} GB"
            )
        matrices = aligned(self.matrix_count * area, np.float32, np.zeros)
        emitted, is_symbol = np.ones((2, (SLOTS + IUPAC_CODES) * stride), np.float32)
        looping = self.grammar.extension ** np.arange(longest + 1)
        scratch = np.zeros(SLOTS, np.int64), np.zeros(SLOTS, np.float32)
        odds, lengths, total = np.zeros(len(codes)), np.zeros(len(codes), np.int64), 0.0
        for start in range(0, len(codes), self.block - longest):
            part = slice(start, start + self.block)
            size, present = len(codes[part]), np.flatnonzero(np.bincount(codes[part]))
            work = _ScanWork(
                size,
                min(longest, size),
                stride,
                area,
                cyk,
                matrices,
                emitted,
                present,
                is_symbol,
                looping,
                *scratch,
            )
            total = _scan(self.grammar, self.bands, codes[part], work, odds[part], lengths[part])
            if part.stop >= len(codes):
                break
        return ScanTables(np.log2(odds + 1e-300) - self.boost, lengths, total)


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
def _three_terms(w: _ScanWork, k: int) -> Any:
    rows, weights = w.sources, w.weights
    return (
        at(rows, k),
        at(rows, k + 1),
        at(rows, k + 2),
        at(weights, k),
        at(weights, k + 1),
        at(weights, k + 2),
    )


@inline
def _add_terms(total: Any, matrices: Floats, terms: Any, i: int, cyk: bool) -> Any:
    total = _add(total, times(load(matrices, terms[0] + i), terms[3]), cyk)
    total = _add(total, times(load(matrices, terms[1] + i), terms[4]), cyk)
    return _add(total, times(load(matrices, terms[2] + i), terms[5]), cyk)


@inline
def _combine(w: _ScanWork, target: int, emission: int, count: int, start: Any, six: bool, cyk: bool) -> None:
    """The weighted sum of three or six rows. With their number fixed, the weights stay in registers."""
    first, second = _three_terms(w, 0), _three_terms(w, 3)
    for i in range(0, count, LANES):
        total = _add_terms(start, w.matrices, first, i, cyk)
        if six:
            total = _add_terms(total, w.matrices, second, i, cyk)
        store(w.matrices, target + i, capped(times(total, load(w.emitted, emission + i))))


@inline
def _pair_row(emitted: Floats, is_symbol: Floats, kinds: int, stride: int, d: int, count: int) -> None:
    """The odds of pairing each position with the one d - 1 further on."""
    for i in range(0, count + LANES, LANES):
        odds = spread(np.float32(0))
        for k in range(kinds):
            odds = plus(
                odds, times(load(emitted, (SLOTS + k) * stride + i), load(is_symbol, k * stride + i + d - 1))
            )
        store(emitted, MP * stride + i, odds)


@inline
def _bifurcate(g: ModelOdds, bands: Ints, w: _ScanWork, n: int, target: int, right: int, d: int) -> None:
    matrices, stride, other = w.matrices, w.stride, g.right_child[n]
    left = SILENT * w.area
    low = max(bands[n + 1, SILENT, 0], d - bands[other, SILENT, 1])
    high = min(bands[n + 1, SILENT, 1], d - bands[other, SILENT, 0])
    for i in range(0, w.size - d + 1, 2 * LANES):
        first = second = spread(np.float32(_FLOOR))
        row = _row_of(g, w, n + 1, SILENT, low)
        for k in range(low, high + 1):
            here, there = row + i, right + (d - k) * stride + i + k
            row = left if row == left + (w.longest + 3) * stride else row + stride
            first = _add(first, times(load(matrices, here), load(matrices, there)), w.cyk)
            second = _add(second, times(load(matrices, here + LANES), load(matrices, there + LANES)), w.cyk)
        store(matrices, target + i, capped(first))
        store(matrices, target + i + LANES, capped(second))


@inline
def _row_of(g: ModelOdds, w: _ScanWork, n: int, slot: int, d: int) -> int:
    """To stay in the cache, row d replaces row d - 3 of the next node, and inserts keep four rows."""
    if slot >= IL:
        return (_INSERTS + slot - IL) * w.area + (d & 3) * w.stride
    row = np.uint32(d + 3 * n) % np.uint32(w.longest + 4)
    return (_BRANCHING if g.kinds[n] == BIF else slot) * w.area + int(np.int64(row)) * w.stride


@inline
def _fill_row(g: ModelOdds, bands: Ints, w: _ScanWork, n: int, slot: int, d: int, target: int) -> None:
    left, right = int(slot in (MP, ML, IL)), int(slot in (MP, MR, IR))
    rest, live, count = d - left - right, 0, w.size - d + 1
    for y in range(SLOTS):
        owner = n + (y < IL)
        if g.transitions[n, slot, y] and bands[owner, y, 0] <= rest <= bands[owner, y, 1]:
            put(w.sources, live, _row_of(g, w, owner, y, rest) + left)
            put(w.weights, live, g.transitions[n, slot, y])
            live += 1
    end = g.exits[n] * at(w.looping, rest) if slot == g.main[n] and rest >= 0 else 0.0
    start = spread(np.float32(max(end, _FLOOR, g.kinds[n] == END and d == 0)))
    if slot == MP and rest >= 0:
        _pair_row(w.emitted, w.is_symbol, len(w.present), w.stride, d, count)
    emission = slot * w.stride + (d - 1 if slot in (MR, IR) and d else 0)
    for k in range(live, SLOTS):
        put(w.sources, k, at(w.sources, 0))
        put(w.weights, k, 0)
    # Each call has constant flags, and becomes a loop of its own.
    if w.cyk:
        _combine(w, target, emission, count, start, True, True)
    elif live > 3:
        _combine(w, target, emission, count, start, True, False)
    else:
        _combine(w, target, emission, count, start, False, False)


@helper
def _fill_node(g: ModelOdds, bands: Ints, codes: Ints, w: _ScanWork, n: int, waiting: int) -> None:
    """`waiting` is where the latest right branch is kept, or where this one is to be."""
    for slot in (ML, MR, IL, IR):
        for p in range(w.size if bands[n, slot, 1] else 0):
            put(w.emitted, slot * w.stride + p, g.singles[n, slot, at(codes, p)])
    for k in range(len(w.present) if bands[n, MP, 1] else 0):
        for p in range(w.size):
            put(w.emitted, (SLOTS + k) * w.stride + p, g.pairs[n, at(codes, p), w.present[k]])
    entry = np.float32(g.entries[n] if n else not g.local)
    for d in range(w.longest + 1):
        for slot in range(SLOTS - 1, -1, -1):
            if not bands[n, slot, 0] <= d <= bands[n, slot, 1]:
                continue
            target = waiting + d * w.stride if g.kinds[n] == BEGR and slot < IL else _row_of(g, w, n, slot, d)
            if g.kinds[n] == BIF:
                _bifurcate(g, bands, w, n, target, waiting, d)
            else:
                _fill_row(g, bands, w, n, slot, d, target)
            for i in range(0, w.size - d + 1 if entry and slot == g.main[n] else 0, LANES):
                cell, entering = _ROOT * w.area + d * w.stride + i, times(load(w.matrices, target + i), entry)
                store(w.matrices, cell, _add(load(w.matrices, cell), entering, w.cyk))


@kernel
def _scan(g: ModelOdds, bands: Ints, codes: Ints, w: _ScanWork, odds: Floats, lengths: Ints) -> float:
    root, waiting, total = _ROOT * w.area, _WAITING, 0.0
    for p in range(w.area):
        put(w.matrices, root + p, 0)
    for k in range(len(w.present)):
        for p in range(w.size):
            w.is_symbol[k * w.stride + p] = codes[p] == w.present[k]
    for n in range(len(g.kinds) - 1, -1, -1):
        waiting -= g.kinds[n] == BIF
        _fill_node(g, bands, codes, w, n, waiting * w.area)
        waiting += g.kinds[n] == BEGR
    for d in range(1, w.longest + 1):
        for i in range(w.size - d + 1):
            value = at(w.matrices, root + d * w.stride + i)
            total += value
            if value > odds[i]:
                odds[i], lengths[i] = value, d
    return total
