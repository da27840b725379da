"""How well one alignment recovers the base pairs of another."""

import numpy as np


def implied_pairs(alignment):
    """Every (row, residue, residue) that the nested pairs of SS_cons imply."""
    partner = alignment.partner()
    left = np.flatnonzero(partner > np.arange(len(partner)))
    positions, occupied = np.cumsum(alignment.occupied, axis=1), alignment.occupied
    rows, pairs = np.nonzero(occupied[:, left] & occupied[:, partner[left]])
    first, second = positions[rows, left[pairs]], positions[rows, partner[left[pairs]]]
    return set(zip(rows.tolist(), first.tolist(), second.tolist()))


def pair_accuracy(truth, found):
    """Sensitivity and positive predictive value, for alignments of the same rows."""
    wanted, got = implied_pairs(truth), implied_pairs(found)
    return len(wanted & got) / max(len(wanted), 1), len(wanted & got) / max(len(got), 1)
