"""A consensus structure for an alignment that has none."""

from collections.abc import Sequence

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints
from motifgraph.alphabet import CAN_PAIR, MISSING, UNKNOWN, decode
from motifgraph.folding import ensemble, nussinov

#: Left residues, right residues, and the probability of each of these pairs.
FoldedPairs = tuple[Ints, Ints, Floats]

# Residues cubed that may be folded for one alignment, and the most rows.
_FOLDING_WORK, _FOLDED_ROWS = 2e10, 60
_LONGEST_FOLD = 4000
# A pair's score: its share of the folds, plus its bits, less its share of mismatches and a penalty.
_BITS, _MISMATCH, _PAIR_PENALTY = 2.0, 0.6, 0.2


def fold_pairs(codes: Ints) -> FoldedPairs:
    if not 4 < len(codes) <= _LONGEST_FOLD:
        return np.zeros(0, int), np.zeros(0, int), np.zeros(0)
    first, second, chance = ensemble(decode(np.minimum(codes, UNKNOWN))).pairs
    return first[chance > 0.002], second[chance > 0.002], chance[chance > 0.002]


def mutual_information(columns: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """[column, column]: bits of mutual information above the background, and the share of mismatches.

    Only rows with bases in both columns count, and the bits are scaled by their share.
    """
    shares = (weights / weights.sum()).astype(np.float32)
    has = [(columns == base).astype(np.float32) for base in range(4)]

    def joint(first: Floats, second: Floats) -> Floats:
        table: Floats = (first.T * shares) @ second
        return table

    def weighted_log(values: Floats) -> Floats:
        result: Floats = values * np.log2(np.maximum(values, 1e-9))
        return result

    known = sum(has[1:], has[0])
    both = joint(known, known)
    bits, fitting = np.zeros_like(both), np.zeros_like(both)
    for x in range(4):
        margin = weighted_log(joint(has[x], known))
        bits -= margin + margin.T
        for y in range(4):
            together = joint(has[x], has[y])
            bits += weighted_log(together)
            fitting += together * CAN_PAIR[x, y]
    bits += weighted_log(both)
    # Related rows make all variable columns look dependent, so take off the average product.
    np.fill_diagonal(bits, 0)
    bits -= np.outer(bits.mean(0), bits.mean(0)) / max(bits.mean(), 1e-6)
    filled = shares @ known
    return bits, (filled[:, None] + filled) / 2 - fitting


def consensus_structure(
    codes: Ints,
    consensus: Bools,
    weights: Floats,
    folds: Sequence[tuple[int, FoldedPairs]],
) -> Ints:
    """Each consensus column's partner or -1, given the folds of some rows.

    Covariation alone says nothing about conserved pairs, and folding alone is often wrong; the Nussinov
    recursion maximises the sum of both.
    """
    size, ranks = int(consensus.sum()), np.where(consensus, np.cumsum(consensus) - 1, -1)
    folded = np.zeros((size + 1, size + 1), np.float32)
    for row, (first, second, chance) in folds:
        columns = ranks[codes[row] != MISSING]
        folded[columns[first], columns[second]] += weights[row] * chance
    folded /= max(sum(weights[row] for row, _ in folds), 1e-9)
    bits, mismatches = mutual_information(codes[:, consensus], weights)
    scores = np.triu(folded[:-1, :-1] + _BITS * bits - _MISMATCH * mismatches, 1).astype(float)
    # Pairs come in stacks, so each shares its score with the better of its two neighbours.
    padded = np.pad(scores, 1)
    stacked = np.maximum(padded[:-2, 2:], padded[2:, :-2])
    return nussinov(0.65 * scores + 0.35 * np.minimum(stacked, scores + 0.6) - _PAIR_PENALTY)[0]


def infer_structure(codes: Ints, consensus: Bools, weights: Floats) -> Ints:
    count = int(np.clip(_FOLDING_WORK / int(consensus.sum()) ** 3, 2, _FOLDED_ROWS))
    rows = np.unique(np.linspace(0, len(codes) - 1, count).astype(int)).tolist()
    folds = [(row, fold_pairs(codes[row][codes[row] != MISSING])) for row in rows]
    return consensus_structure(codes, consensus, weights, folds)
