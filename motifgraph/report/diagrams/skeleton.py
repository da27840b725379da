"""The nested pairs that a diagram is laid out on."""

from collections.abc import Iterator

import numpy as np

from motifgraph.alphabet import CAN_PAIR, encode_bases
from motifgraph.graph.nesting import nest_pairs
from motifgraph.report.diagrams.sketch import Sketch


class _Loops:
    """Names the loop that a nucleotide lies in, while pairs are added.

    The name is the sum, over the pairs (i, j) around it, of size^2 + i, and is kept in a Fenwick tree. Two
    loops at one depth differ, since the pairs around only the later one all start later.
    """

    def __init__(self, size: int) -> None:
        self._sums = [0] * (size + 1)

    def add(self, i: int, j: int) -> None:
        size = len(self._sums)
        for node, weight in (i + 1, size**2 + i), (j + 1, -(size**2) - i):
            while node < size:
                self._sums[node] += weight
                node += node & -node

    def name(self, index: int) -> int:
        total = 0
        while index:
            total += self._sums[index]
            index &= index - 1
        return total


def skeleton(sketch: Sketch) -> list[int]:
    """Each nucleotide's partner on a rung, or -1: the nested canonical pairs, and others that fit between."""
    size, bases = len(sketch.letters), encode_bases(sketch.letters.upper())
    strand = np.cumsum([0, *(not onward for onward in sketch.linked)]).tolist()
    spanning = [
        link for link in sketch.links
        if link.is_pair and not link.long_range
        and (link.second - link.first > 2 or strand[link.first] != strand[link.second])
    ]  # fmt: skip
    canonical = [(i, j) for i, label, j, _ in spanning if label == "cWW" and CAN_PAIR[bases[i], bases[j]]]
    first, second = np.array(canonical, int).reshape(-1, 2).T
    partner, loops = [-1] * size, _Loops(size)
    kept = nest_pairs(first, second, size)
    for i, j in zip(first[kept].tolist(), second[kept].tolist()):
        partner[i], partner[j] = j, i
        loops.add(i, j)
    # Pairs of two sugar edges lie across the groove rather than in the stack, so they come last.
    for i, label, j, _ in sorted(
        spanning, key=lambda link: (link.label != "cWW", link.label[1:] == "SS", link.first - link.second)
    ):
        if (
            partner[i] < 0
            and partner[j] < 0
            and (j - i > 3 or label != "cSH")
            and loops.name(i) == loops.name(j)
        ):
            partner[i], partner[j] = j, i
            loops.add(i, j)
    return partner


def face(partner: list[int], start: int, stop: int) -> Iterator[int]:
    """From `start`: each unpaired nucleotide and each first one of a branch, until the loop ends."""
    while start < stop and not 0 <= partner[start] < start:
        yield start
        start = max(start, partner[start]) + 1
