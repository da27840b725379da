"""The table of pair geometries: a box and a set of hydrogen bonds for each cluster of published pairs."""

import numpy as np

from motifgraph.graph import labels
from motifgraph.structure.annotation import pairs
from motifgraph.structure.annotation.hydrogen_bonds import bond_names

#: Instances of one family are separate geometries if they lie farther apart than this in x and y,
LINK = 1.5
#: or if they fall into two halves whose means do.
SEPARATION = 2.2
#: Smaller clusters are not halved. Larger ones are canonical pairs, which have one geometry.
FEWEST, MOST = 10, 1000
#: Rarer bonds are not listed.
LISTED_SHARE = 0.1


def fit_geometries(samples):
    """One row for each cluster of true pairs of a family, or of near pairs where it has no true one."""
    table = []
    for code, bases in enumerate(pairs.COMBINATIONS):
        own = samples.take((samples.combination == code) & (labels.KIND[samples.label] == labels.Kind.PAIR))
        for family in labels.PAIRS:
            true, near = (own.take(own.label == labels.CODES[name]) for name in (family, "n" + family))
            name, instances = (family, true) if len(true.label) else ("n" + family, near)
            cluster = split_clusters(instances.quantities[:2].T)
            if family == "cSS":
                # Its two orientations, cSs and csS, touch in x and y but are separate geometries.
                cluster = 2 * cluster + (instances.quantities[0] + instances.quantities[1] > 1.5)
            table += [
                describe(bases, name, instances.take(cluster == part), near) for part in np.unique(cluster)
            ]
    return table


def split_clusters(points):
    """Single linkage, by spreading the lowest index; then each long cluster is halved."""
    if not 0 < len(points) <= MOST:
        return np.zeros(len(points), int)
    linked = np.linalg.norm(points[:, None] - points, axis=2) < LINK
    cluster = np.arange(len(points))
    while ((lowest := np.where(linked, cluster, len(points)).min(axis=1)) != cluster).any():
        cluster = lowest
    for part in np.flatnonzero(np.bincount(cluster) >= FEWEST):
        rows = np.flatnonzero(cluster == part)
        cluster[rows[far_half(points[rows])]] = cluster.max() + 1
    return cluster


def far_half(points):
    """One side of a two-means split along the longest axis, or no points if the sides lie close."""
    centred = points - points.mean(axis=0)
    along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
    side = along > 0
    for _ in range(8):
        side = along > (along[side].mean() + along[~side].mean()) / 2
    return side & (along[side].mean() - along[~side].mean() > SEPARATION)


def describe(bases, family, instances, near):
    count = len(instances.label)
    middle = np.angle(np.exp(1j * instances.quantities[pairs.ANGLE]).mean())
    values = unwrapped(instances.quantities, middle)
    low, high = values.min(axis=1), values.max(axis=1)
    held = (instances.bonds < 0).sum(axis=1)
    bonded = (near.bonds[held >= pairs.EXPECTED_SHARE * count] < 0).all(axis=0)
    names = bond_names(bases)
    return {
        "bases": bases,
        "family": family,
        "count": count,
        **dict(zip(pairs.QUANTITIES, np.array([low, values.mean(axis=1), high]).T.round(3).tolist())),
        "room": room_around(low, high, unwrapped(near.quantities[:, bonded], middle)).round(3).tolist(),
        "bonds": {
            names[slot]: [int(held[slot]), round(float(instances.bonds[slot].max()), 2)]
            for slot in np.flatnonzero(held >= LISTED_SHARE * count)
        },
    }


def unwrapped(quantities, middle):
    values = quantities.astype(float)
    values[pairs.ANGLE] = middle + pairs.wrapped(values[pairs.ANGLE] - middle)
    return values


def room_around(low, high, near):
    """(2, 6): from each face of the box to the first near pair that lies beyond that face alone."""
    excess = np.array([low[:, None] - near, near - high[:, None]])
    excess[0, pairs.GAP] = -1
    beyond = (excess > 0) & ((excess > 0).sum(axis=(0, 1)) == 1)
    widest = 1 / pairs.SCALE[:, 0]
    return np.where(beyond, excess, np.inf).min(axis=2, initial=np.inf).clip(0.02 * widest, widest)
