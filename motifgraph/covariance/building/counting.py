"""From the rows of an alignment to weighted counts of a model's emissions and transitions."""

from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints
from motifgraph.alphabet import IUPAC_CODES, MISSING, SHARES
from motifgraph.covariance.guide_tree import IL, IR, ML, MP, MR, SILENT, SLOTS, GuideTree

# A row with fewer residues than this share of the median is a fragment: its end gaps are no deletions.
_FRAGMENT = 0.6
_CELLS_PER_BLOCK = 1 << 20


class Counts(NamedTuple):
    """Laid out like the probabilities of a `CovarianceModel`."""

    transitions: Floats
    pairs: Floats
    singles: Floats


def covered(codes: Ints) -> Bools:
    """[row, column]: anywhere but beyond the ends of a fragment."""
    present = codes != MISSING
    lengths = present.sum(1)
    whole = lengths >= _FRAGMENT * np.median(lengths)
    between = np.logical_or.accumulate(present, 1) & np.logical_or.accumulate(present[:, ::-1], 1)[:, ::-1]
    result: Bools = between | whole[:, None]
    return result


def sequence_weights(codes: Ints) -> Floats:
    """Position-based weights (Henikoff and Henikoff 1994) from the well-filled columns, with a mean of 1."""
    filled = (codes != MISSING).mean(0)
    codes = codes[:, filled >= min(0.5, filled.max())]
    earned = np.zeros(len(codes))
    copies = np.stack([(codes == base).sum(0) for base in range(4)])
    worth = 1 / np.maximum(copies * (copies > 0).sum(0), 1)
    for base in range(4):
        earned += (codes == base) @ worth[base]
    weights = earned / np.maximum((codes < 4).sum(1), 1)
    return weights / weights.mean() if weights.any() else np.ones(len(codes))


def consensus_columns(codes: Ints, weights: Floats) -> Bools:
    """Those in which at least half of the weight is residues."""
    filled = np.einsum("r,rc->c", weights, codes != MISSING)
    result: Bools = (filled > 0) & (filled >= 0.5 * np.einsum("r,rc->c", weights, covered(codes)) - 1e-9)
    return result


def consensus_pairs(partner: Ints, consensus: Bools) -> Ints:
    """A structure on all columns, as one on the consensus columns. A pair that loses a column is broken."""
    ranks = np.where(consensus, np.cumsum(consensus) - 1, -1)
    return np.where(partner >= 0, ranks[partner], -1)[consensus]


def count_parses(tree: GuideTree, codes: Ints, consensus: Bools, weights: Floats) -> Counts:
    """Each row implies one parse."""
    known, step = covered(codes)[:, consensus], max(1, _CELLS_PER_BLOCK // codes.shape[1])
    blocks = (slice(start, start + step) for start in range(0, len(codes), step))
    parts = [_count_block(tree, codes[rows], consensus, weights[rows], known[rows]) for rows in blocks]
    return Counts(*(np.sum(part, axis=0) for part in zip(*parts)))


def _count_block(tree: GuideTree, codes: Ints, consensus: Bools, weights: Floats, known: Bools) -> Counts:
    size, nodes = len(tree), np.arange(len(tree))
    # Index -1, for a side without a column, finds a gap that is known.
    matches = np.pad(codes[:, consensus], ((0, 0), (0, 1)), constant_values=MISSING).astype(int)
    left, right = matches[:, tree.columns[:, 0]], matches[:, tree.columns[:, 1]]
    slots = np.array([MP, ML, MR, SILENT])[2 * (left == MISSING) + (right == MISSING)]
    known = np.pad(known, ((0, 0), (0, 1)), constant_values=True)
    known = known[:, tree.columns[:, 0]] & known[:, tree.columns[:, 1]]
    before = np.pad(np.cumsum((codes != MISSING) & ~consensus, axis=1), ((0, 0), (1, 0)))
    inserted = np.diff(before[:, np.r_[0, np.flatnonzero(consensus), len(consensus)]], axis=1)
    lengths = inserted[:, tree.inner] * tree.inserts
    following, weight = np.roll(slots, -1, axis=1), weights[:, None] * (known & np.roll(known, -1, axis=1))

    def tally(source: Ints | int, target: Ints | int, times: Ints | Bools) -> Floats:
        index = np.broadcast_to((nodes * SLOTS + source) * SLOTS + target, slots.shape)
        return np.bincount(index.ravel(), (weight * times).ravel(), size * SLOTS * SLOTS).astype(float)

    on_left, on_right = lengths[:, :, 0] > 0, lengths[:, :, 1] > 0
    after_left = np.where(on_right, IR, following)
    transitions = tally(slots, np.where(on_left, IL, after_left), np.ones(1, bool))
    transitions += tally(IL, IL, lengths[:, :, 0] - on_left) + tally(IL, after_left, on_left)
    transitions += tally(IR, IR, lengths[:, :, 1] - on_right) + tally(IR, following, on_right)
    index = (nodes * IUPAC_CODES + left) * IUPAC_CODES + right
    seen = np.bincount(index.ravel(), (weights[:, None] * known).ravel(), size * IUPAC_CODES**2)
    table = seen.reshape(size, IUPAC_CODES, IUPAC_CODES)
    singles = np.zeros((size, SLOTS, 4))
    singles[:, ML], singles[:, MR] = table[:, :, MISSING] @ SHARES, table[:, MISSING] @ SHARES
    return Counts(
        transitions.reshape(size, SLOTS, SLOTS) * tree.open_links, SHARES.T @ table @ SHARES, singles
    )
