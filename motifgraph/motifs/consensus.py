"""The interactions that a motif's instances agree on, and the signature that spells out its pairs."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph.graph import labels
from motifgraph.motifs.aligning.loop_table import LoopTable

_TRUE_VOTE, _NEAR_VOTE, _QUORUM = 6, 4, 3


def consensus_interactions(
    table: LoopTable, nucleotides: Ints, lengths: Sequence[int]
) -> tuple[tuple[int, str, int], ...]:
    """For (instances, positions) nucleotides: the commonest true label of two positions, if enough have it.

    Its near form counts two thirds. Closing pairs are always cWW.
    """
    count, size = nucleotides.shape
    first, second = np.triu_indices(size, 1)
    found = table.contacts[table.contact_rows[nucleotides[:, first]] + nucleotides[:, second]]
    kinds = len(labels.NAMES)
    touching = np.flatnonzero(found.any(axis=0))
    keys = np.arange(len(touching)) * kinds + found[:, touching]
    votes = np.bincount(keys.ravel(), minlength=len(touching) * kinds).reshape(-1, kinds)
    true_votes = votes * (labels.IS_PAIR | labels.IS_STACK)
    winner, true = true_votes.argmax(axis=1), true_votes.max(axis=1)
    near = (votes * (labels.IS_NEAR & (winner[:, None] == labels.WITHOUT_NEAR))).sum(axis=1)
    kept = (true > 0) & (_TRUE_VOTE * true + _NEAR_VOTE * near > _QUORUM * count)
    agreed = dict(
        zip(zip(first[touching[kept]].tolist(), second[touching[kept]].tolist()), winner[kept].tolist())
    )
    for end in accumulate(lengths):
        agreed[(end - 1, end) if end < size else (0, size - 1)] = labels.CWW
    return tuple((i, labels.NAMES[label], j) for (i, j), label in sorted(agreed.items()))


def signature(interactions: Sequence[tuple[int, str, int]], lengths: Sequence[int]) -> str:
    """The pairs from both ends inwards, with L or R for an unpaired position (F outside internal loops)."""
    size = sum(lengths)
    pairs = {(i, j): name for i, name, j in interactions if name in labels.PAIRS}
    unpaired = set(range(size)) - {position for pair in pairs for position in pair}
    parts = [pairs.pop((0, size - 1))]
    for step in range(size):
        for side, position in enumerate((step, size - 1 - step)):
            own = sorted((pair for pair in pairs if pair[side] == position), reverse=bool(side))
            parts += [pairs.pop(pair) for pair in own]
            if position in unpaired:
                unpaired.remove(position)
                parts.append("LR"[side] if len(lengths) == 2 else "F")
    return "-".join(parts)
