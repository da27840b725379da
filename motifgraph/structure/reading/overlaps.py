"""Nucleotides that lie on top of others, and so cannot be there at the same time."""

import numpy as np

from motifgraph._kernels.arrays import Bools, Floats, Ints, norms, offsets
from motifgraph.graph.coordinates import SLOT, Geometry
from motifgraph.structure.geometry.neighbours import close_pairs

#: Bases whose centres are nearer than this cannot both be there. Stacked ones are over 3 A apart.
OVERLAP = 2.5
#: The RMSD up to which a nucleotide is a copy of another.
_SAME_PLACE = 1.5


def lesser_states(geometry: Geometry, order: Ints, linked: Bools, chains: Ints, occupancy: Floats) -> Bools:
    """Along `order`, the nucleotides that lie on top of more occupied ones. `linked` runs along it too.

    A chain goes as a whole if half of its bases do, and so does a strand. Otherwise a nucleotide goes if it
    is partly occupied and lies on another chain, or if its C1' too lies on the other's. A rough model must
    not lose its worst nucleotides, so a mere clash of bases takes no strand, and a fully occupied nucleotide
    that is linked goes only as a copy. Among equals the longer strand stays, or else the earlier.
    """
    centres, chains, occupancy = geometry.centres[order], chains[order], occupancy[order]
    i, j = close_pairs(centres, centres, OVERLAP)
    i, j = i[i != j], j[i != j]
    lesser = np.zeros(len(order), bool)
    if not i.size:
        return lesser
    apart = norms(geometry.atoms[order[i]] - geometry.atoms[order[j]])
    differ = np.nansum(apart**2 - _SAME_PLACE**2, axis=1) > 0
    # A rough model may push two successive nucleotides together. Unlike a copy, one is turned.
    pushed = differ & (np.abs(order[i] - order[j]) == 1) & (chains[i] == chains[j])
    i, j, differ = i[~pushed], j[~pushed], differ[~pushed]
    has_base = np.isfinite(centres[:, 0])
    strands = offsets(~linked[:-1])
    lengths = np.bincount(strands)[strands]
    sugars = geometry.atoms[order, SLOT["C1'"]]
    coincide = norms(sugars[i] - sugars[j]) <= OVERLAP
    partial = np.minimum(occupancy[i], occupancy[j]) < 1

    for groups, counts in (chains, True), (strands, coincide | partial):
        across = (groups[i] != groups[j]) & counts
        standing = np.zeros(len(order), bool)
        rivals = [groups == group for group in np.unique(groups[i[across]]).tolist()]
        for own in sorted(rivals, key=lambda own: (-round(float(occupancy[own].mean()), 2), -own.sum())):
            covered = np.unique(i[across & own[i] & standing[j]])
            if covered.size and 2 * len(covered) >= (has_base & own & ~lesser).sum():
                lesser |= own
            if groups is chains:
                lesser[covered[occupancy[covered] < 1]] = True
            standing |= own & ~lesser

    rank = np.argsort(np.lexsort((order, -lengths, -occupancy.round(2))))
    beaten = coincide & (partial | ~differ | (lengths[i] == 1)) & (rank[i] > rank[j]) & ~lesser[j]
    lesser[i[beaten]] = True
    return lesser
