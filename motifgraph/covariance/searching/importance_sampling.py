"""Drawing the random stretches that score highly, far more often than chance would.

A stretch x and a parse p are drawn in proportion to Q(x) odds(x, p), where Q is a background. If Z is the
sum of the odds of all stretches and parses around a hit, the weights of the draws that give hits, each
divided by its Z, add up to the number of hits per residue of Q.
"""

# Kernels have only the legacy generator, which Numba keeps apart for each thread.
# ruff: noqa: NPY002

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, offsets
from motifgraph._kernels.jit import helper, kernel
from motifgraph.covariance.guide_tree import BIF, END, IL, IR, ML, MP, MR, SILENT, SLOTS
from motifgraph.covariance.model_odds import ModelOdds
from motifgraph.covariance.searching.pipeline import composition

_FLANK, _LONGEST = 12, 300
# The score of a hit is typically this much above that of one of its parses.
_PARSE_GAP, _PARSE_SPREAD = 5.0, 4.0
_FLATTENING, _DAMPING = 0.9, 0.98


class Draws(NamedTuple):
    #: Each stretch between random flanks, end to end, and where each starts.
    codes: Ints
    bounds: Ints
    weights: Floats
    #: The score of each parse, in bits.
    scores: Floats

    def sequence(self, draw: int) -> Ints:
        return self.codes[self.bounds[draw] : self.bounds[draw + 1]]

    def thinned(self, eligible: Ints, score: float, count: int) -> list[tuple[int, float]]:
        """Some draws, whose hits will score about `score`, with weights that make up for the others."""
        eligible = eligible[np.argsort(self.scores[eligible])]
        scores, weights = self.scores[eligible], self.weights[eligible]
        # Each class of scores gets its share of the draws, however much weight it has.
        classes = np.clip((scores - score) // 3 + 15, 0, 30).astype(int)
        wanted = np.exp(-0.5 * ((scores + _PARSE_GAP - score) / _PARSE_SPREAD) ** 2) + 0.02
        proposal = weights * wanted / np.bincount(classes, weights)[classes]
        if not len(eligible):
            return []
        step = proposal.sum() / count
        chosen, times = np.unique(
            np.searchsorted(np.cumsum(proposal), (np.arange(count) + 0.5) * step), return_counts=True
        )
        return list(
            zip(eligible[chosen].tolist(), (weights[chosen] * times * step / proposal[chosen]).tolist())
        )


@helper
def _pick(weights: Floats, variate: float) -> int:
    total, chosen = 0.0, 0
    for k in range(len(weights)):
        total += weights[k]
    variate *= total
    for k in range(len(weights)):
        if weights[k] > 0:
            chosen, variate = k, variate - weights[k]
            if variate <= 0:
                break
    return chosen


@kernel
def _draw(
    g: ModelOdds,
    tilt: Floats,
    seed: int,
    highest: float,
    room: int,
    codes: Ints,
    lengths: Ints,
    scores: Floats,
) -> float:
    """Fill in draws whose residues are weighted by `tilt`, and return the total weight of all parses.

    A draw that grows too long, or better than `highest`, is given up and keeps length 0.
    """
    np.random.seed(seed)
    size, again = len(g.kinds), g.extension * tilt.sum()
    emitting, choices = np.zeros((size, SLOTS, 16)), np.zeros((size, SLOTS, SLOTS + 1))
    totals, starts = np.zeros((size + 1, SLOTS)), np.zeros(size)
    for n in range(size - 1, -1, -1):
        for slot in range(SLOTS - 1, -1, -1):
            emitted = 1.0 if slot == SILENT else 0.0
            for k in range(16 if slot == MP else 0 if slot == SILENT else 4):
                odds = g.pairs[n, k >> 2, k & 3] * tilt[k >> 2] if slot == MP else g.singles[n, slot, k]
                emitting[n, slot, k] = odds * tilt[k & 3]
                emitted += emitting[n, slot, k]
            onward = choices[n, slot, SLOTS] = g.exits[n] / (1 - again) if slot == g.main[n] else 0.0
            for y in range(SLOTS):
                onward += g.transitions[n, slot, y] * totals[n + (y < IL), y]
            totals[n, slot] = (
                emitted * onward / (1 - emitted * g.transitions[n, slot, slot] if slot >= IL else 1)
            )
            for y in range(SLOTS):
                choices[n, slot, y] = g.transitions[n, slot, y] * totals[n + (y < IL), y]
        if g.kinds[n] == BIF or g.kinds[n] == END:
            totals[n, SILENT] = (
                totals[n + 1, SILENT] * totals[g.right_child[n], SILENT] if g.kinds[n] == BIF else 1
            )
        starts[n] = g.entries[n] * totals[n, g.main[n]]
    # What is still to be written: a base, or 4 + a right branch.
    stack, first = np.zeros(size + room + 2, np.int64), _FLANK
    for draw in range(len(lengths)):
        n = _pick(starts, np.random.random())
        slot, odds, length, depth = g.main[n], g.entries[n], 0, 0
        while length + depth < room and odds < 2.0**highest:
            ended = g.kinds[n] == END
            if g.kinds[n] == BIF:
                stack[depth], depth, n = 4 + g.right_child[n], depth + 1, n + 1
            elif not ended:
                k = (
                    0
                    if slot == SILENT
                    else _pick(emitting[n, slot, : 16 if slot == MP else 4], np.random.random())
                )
                odds *= (
                    g.pairs[n, k >> 2, k & 3]
                    if slot == MP
                    else 1.0
                    if slot == SILENT
                    else g.singles[n, slot, k]
                )
                if slot in (MP, ML, IL):
                    codes[first + length], length = k >> 2 if slot == MP else k, length + 1
                if slot in (MP, MR, IR):
                    stack[depth], depth = k & 3, depth + 1
                y = _pick(choices[n, slot], np.random.random())
                ended, odds = y == SLOTS, odds * (g.exits[n] if y == SLOTS else g.transitions[n, slot, y])
                while ended and length + depth < room and np.random.random() < again:
                    codes[first + length] = _pick(tilt, np.random.random())
                    length, odds = length + 1, odds * g.extension
                n, slot = n + (y < IL), y
            if ended:
                while depth and stack[depth - 1] < 4:
                    codes[first + length], length, depth = stack[depth - 1], length + 1, depth - 1
                if not depth:
                    lengths[draw], scores[draw] = length, np.log2(odds)
                    for p in range(_FLANK):
                        codes[first - 1 - p] = _pick(tilt, np.random.random())
                        codes[first + length + p] = _pick(tilt, np.random.random())
                    first += length + 2 * _FLANK if length else 0
                    break
                depth -= 1
                n, slot = stack[depth] - 4, g.main[0]
    return float(starts.sum())


def draw_stretches(
    grammar: ModelOdds, contents: dict[float, float], score: float, count: int, seed: int
) -> Draws:
    """About `count` tries at parses of up to about `score` bits. `contents` is {GC content: share}."""
    random, columns, pools = np.random.default_rng(seed), int(grammar.outer[0, 1]), []
    # Flatter odds make the poor parses common that chance hits consist of. The weights undo this.
    flat = grammar.flattened(_FLATTENING)
    for gc, share in contents.items():
        tries = int(count * share**0.5 / sum(other**0.5 for other in contents.values())) + 20
        codes = np.empty((tries + 1) * (_LONGEST + 2 * _FLANK), np.uint8)
        lengths, scores = np.zeros(tries, np.int64), np.zeros(tries)
        # Each residue is damped, or else nearly every draw would be a whole member of the family.
        whole = _draw(flat, composition(gc), 0, 0.0, _LONGEST, codes, lengths[:0], scores)
        damping = min(float(np.clip(whole, 1e-300, 1e300)) ** (-1 / columns) * _DAMPING, 1.0)
        tilt, highest = composition(gc) * damping, _FLATTENING * (score + 10)
        total = _draw(flat, tilt, int(random.integers(1 << 31)), highest, _LONGEST, codes, lengths, scores)
        lengths, scores = lengths[lengths > 0], scores[lengths > 0] / _FLATTENING
        weights = share * total / tries * damping**-lengths * np.exp2((1 - _FLATTENING) * scores)
        lengths += 2 * _FLANK
        pools.append((codes[: lengths.sum()], lengths, weights, scores))
    codes, lengths, weights, scores = map(np.concatenate, zip(*pools))
    return Draws(codes, offsets(lengths), weights, scores)
