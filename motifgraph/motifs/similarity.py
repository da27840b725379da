"""How the instances of one motif relate to each other."""

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.matching.linkage import average_linkage
from motifgraph.motifs.motif import Instance, Motif
from motifgraph.motifs.rules import Rules
from motifgraph.structure.geometry.discrepancy import discrepancies, poses_of


def ordered_similarity(motif: Motif, rules: Rules, most: int = 200) -> tuple[list[Instance], Floats]:
    """The instances, ordered so that neighbours are alike, and the discrepancies between their cores.

    Of over `most`, it takes an even sample from the exemplar to the farthest.
    """
    if len(motif) == 1:
        return [motif.exemplar], np.zeros((1, 1))
    sample = np.linspace(0, len(motif) - 1, min(most, len(motif))).round().astype(int)
    chosen = [motif.instances[row] for row in sample]
    poses = np.vstack([poses_of(each.loop.source.coordinates, each.core_indices) for each in chosen])
    rows = np.arange(len(poses)).reshape(len(chosen), -1)
    matrix = discrepancies(poses, rows, rows, rules.forgives_flips(motif.strand_lengths))
    first, second = np.triu_indices(len(chosen), 1)
    runs = {row: [row] for row in range(len(chosen))}
    for merge in average_linkage(len(chosen), np.column_stack([first, second]), matrix[first, second]):
        left, right = runs[merge.first], runs.pop(merge.second)
        ways = [(a, b) for a in (left, left[::-1]) for b in (right, right[::-1])]
        left, right = min(ways, key=lambda way: matrix[way[0][-1], way[1][0]])
        runs[merge.first] = left + right
    return [chosen[row] for row in runs[0]], matrix[np.ix_(runs[0], runs[0])]
