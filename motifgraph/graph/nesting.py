"""Which canonical pairs form the secondary structure, and what crosses them."""

from bisect import bisect_left

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph._runtime.grouping import grouped


def nest_pairs(first: Ints, second: Ints, size: int) -> Bools:
    """Which pairs (first < second) are nested: the shortest first, but for strays.

    A short lone pair would make a pseudoknot of any helix that it crosses. So in each knot, lone pairs are
    taken last if that nests at least twice as many pairs.
    """
    accepted = nest_greedily(first, second, size)
    if accepted.all():
        return accepted
    stacked = _are_stacked(first, second, size)
    if stacked[accepted].all() or accepted[stacked].all():
        return accepted
    other = _helices_first(first, second, stacked, size)
    rows = np.flatnonzero(accepted != other)
    knots = _knots(first[rows], second[rows])
    rows = rows[np.bincount(knots, np.where(other[rows], 1, -2))[knots] >= 0]
    accepted[rows] = other[rows]
    return accepted


def _helices_first(first: Ints, second: Ints, stacked: Bools, size: int) -> Bools:
    accepted = np.zeros(len(first), bool)
    accepted[stacked] = nest_greedily(first[stacked], second[stacked], size)
    partner = _partners(first[accepted], second[accepted], size)
    lone = np.flatnonzero(~stacked & (partner[first] < 0) & (partner[second] < 0))
    lone = lone[crossing_numbers(first[lone], second[lone], partner, np.zeros(size, int)) == 0]
    accepted[lone] = nest_greedily(first[lone], second[lone], size)
    return accepted


def _knots(first: Ints, second: Ints) -> Ints:
    """A label for each pair, which it shares with those that it crosses or touches."""
    count = len(first)
    # At a shared base, ends come in the order that makes their pairs cross.
    ends = np.lexsort((np.append(second, first), np.repeat([0, 1], count), np.append(first, second)))
    opened: list[int] = []
    place, knots = [0] * count, np.zeros(count, int)
    #: The unfinished knots: where each starts in `opened`, and how many of its pairs are open.
    stack: list[list[int]] = []
    for end in ends.tolist():
        if end < count:
            place[end] = len(opened)
            stack.append([len(opened), 1])
            opened.append(end)
            continue
        while stack[-1][0] > place[end - count]:
            still_open = stack.pop()[1]
            stack[-1][1] += still_open
        stack[-1][1] -= 1
        if not stack[-1][1]:
            start = stack.pop()[0]
            knots[opened[start:]] = opened[start]
            del opened[start:]
    return knots


def _are_stacked(first: Ints, second: Ints, size: int) -> Bools:
    """Whether (i + 1, j - 1) or (i - 1, j + 1) is a pair too."""
    keys = first.astype(np.int64) * (size + 1) + second
    ordered = np.append(np.sort(keys), -1)
    inner, outer = (
        ordered[np.searchsorted(ordered[:-1], near)] == near for near in (keys + size, keys - size)
    )
    stacked: Bools = inner | outer & (first > 0)
    return stacked


def _partners(first: Ints, second: Ints, size: int) -> Ints:
    partner = np.full(size, -1, np.int64)
    partner[first], partner[second] = second, first
    return partner


def nest_greedily(first: Ints, second: Ints, size: int) -> Bools:
    """Accept pairs (first < second) shortest first, unless they cross or touch one already accepted."""
    accepted = np.zeros(len(first), bool)
    # An accepted pair hides its whole interval from the longer ones that follow: they may span it,
    # and cross it exactly when one of their ends is hidden.
    visible = bytearray(b"\1") * size
    order = np.lexsort((first, second - first))
    for row, i, j in zip(order.tolist(), first[order].tolist(), second[order].tolist()):
        if visible[i] and visible[j]:
            accepted[row] = True
            while i >= 0:
                visible[i] = 0
                i = visible.find(1, i, j + 1)
    return accepted


def nested_partners(first: Ints, second: Ints, chains: Ints) -> Ints:
    """Each nucleotide's partner in the secondary structure, or -1, given the canonical pairs.

    A pair between two chains is kept if neither end lies under a pair of its own chain, and if it belongs
    to the largest antiparallel series between those two chains. A lone pair gives way to such a helix too.
    """
    size, between = len(chains), chains[first] != chains[second]
    within = np.flatnonzero(~between)
    within = within[nest_pairs(first[within], second[within], size)]
    if not between.any():
        return _partners(first[within], second[within], size)

    def exposed(own: Ints) -> Bools:
        """The pairs between chains that lie under none of these."""
        partner = _partners(first[own], second[own], size)
        free = (enclosing_counts(partner) == 0) & (partner < 0)
        found: Bools = between & free[first] & free[second]
        return found

    if within.size:
        stacked = np.zeros(len(first), bool)
        for kind in between, ~between:
            stacked[kind] = _are_stacked(first[kind], second[kind], size)
        duplex = stacked & exposed(within[stacked[within]])
        ends = np.sort(np.append(first[duplex], second[duplex]))
        covers = np.searchsorted(ends, first[within]) < np.searchsorted(ends, second[within], "right")
        within = within[~covers]
    partner, offered = _partners(first[within], second[within], size), exposed(within)
    between_chains = sorted(zip(first[offered].tolist(), second[offered].tolist()))
    by_chains = grouped(((chains[i], chains[j]), (i, j)) for i, j in between_chains)
    for pairs in sorted(by_chains.values(), key=len, reverse=True):
        for i, j in _longest_antiparallel([(i, j) for i, j in pairs if partner[i] < 0 and partner[j] < 0]):
            partner[i], partner[j] = j, i
    return partner


def _longest_antiparallel(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest series with i strictly rising and j strictly falling, by patience sorting."""
    tails: list[int] = []
    ranks = []
    for _, j in pairs:
        ranks.append(bisect_left(tails, -j))
        tails[ranks[-1] : ranks[-1] + 1] = [-j]
    series: list[tuple[int, int]] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks)):
        if rank == len(tails) - len(series) - 1:
            series.append(pair)
    return series


def enclosing_counts(partner: Ints) -> Ints:
    """How many pairs strictly enclose each position."""
    position = np.arange(len(partner))
    opens, closes = partner > position, (partner >= 0) & (partner < position)
    counts: Ints = np.cumsum(opens) - np.cumsum(closes) - opens
    return counts


def crossing_numbers(source: Ints, target: Ints, partner: Ints, chains: Ints) -> Ints:
    """How many nested pairs of its own chain each interaction crosses; 0 between chains."""
    partner = np.where((partner >= 0) & (chains[partner] == chains), partner, -1)
    depth = enclosing_counts(partner)
    crossing = np.zeros(len(source), np.int64)
    rows = np.flatnonzero(chains[source] == chains[target])
    i, j = np.minimum(source, target)[rows], np.maximum(source, target)[rows]
    # The shallowest depth from i to j counts the pairs that enclose both. A sparse table finds it.
    shared = depth[i]
    window, width = depth, 1
    while (wide := np.flatnonzero(j - i + 1 >= 2 * width)).size:
        window, width = np.minimum(window[:-width], window[width:]), 2 * width
        shared[wide] = np.minimum(window[i[wide]], window[j[wide] + 1 - width])
    touching = ((partner[j] >= 0) & (partner[j] < i)).astype(int) + (partner[i] > j)
    crossing[rows] = np.where(i == j, 0, depth[i] + depth[j] - 2 * shared - touching)
    return crossing
