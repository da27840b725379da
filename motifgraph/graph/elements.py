"""Secondary structure elements: stems and the loops between them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints, run_starts


class Element(NamedTuple):
    """A stem or a loop. A loop includes its closing pairs, so elements overlap at the ends of stems."""

    #: "stem", "exterior", "HL", "IL", "J3", "J4", ...
    type: str
    #: Nucleotide indices, each strand 5' to 3'. The last of one strand pairs with the first of the next.
    strands: tuple[range, ...]

    @property
    def indices(self) -> list[int]:
        return [index for strand in self.strands for index in strand]


def loop_type(strand_count: int) -> str:
    return {1: "HL", 2: "IL"}.get(strand_count, f"J{strand_count}")


def find_elements(partner: Ints, chains: Ints) -> tuple[Element, ...]:
    """Exterior loops, then closed loops in the order of their first nucleotide, then stems."""
    position = np.arange(len(partner))
    opens = partner > position
    # stacked[i]: the pair at i continues into the pair at i + 1.
    stacked = np.zeros(len(partner), bool)
    stacked[:-1] = (partner[1:] >= 0) & (partner[:-1] == partner[1:] + 1) & (opens[:-1] == opens[1:])
    stacked[:-1] &= (chains[:-1] == chains[1:]) & (chains[partner[:-1]] == chains[partner[1:]])
    outer = np.flatnonzero(opens & ~np.roll(stacked, 1))
    inner = np.flatnonzero(opens & ~stacked)
    stems = [
        Element("stem", (range(i, k + 1), range(j - k + i, j + 1)))
        for i, k, j in zip(outer.tolist(), inner.tolist(), partner[outer].tolist())
    ]
    return (*_find_faces(partner, chains, np.flatnonzero((partner >= 0) & ~stacked)), *stems)


def _find_faces(partner: Ints, chains: Ints, helix_ends: Ints) -> Iterator[Element]:
    """Walk 3' to the next paired nucleotide, cross to its partner, and repeat."""
    chain_starts = np.flatnonzero(run_starts(chains))
    chain_last = (np.append(chain_starts[1:], len(chains)) - 1)[chains].tolist()
    paired = np.append(np.flatnonzero(partner >= 0), len(partner))
    next_paired = paired[np.searchsorted(paired, np.arange(len(partner) + 1))].tolist()
    partners = partner.tolist()
    pending = set(helix_ends.tolist())

    def walk(start: int, search_from: int) -> tuple[range, ...]:
        strands = []
        while (end := next_paired[search_from]) <= chain_last[start]:
            strands.append(range(start, end + 1))
            start, search_from = partners[end], partners[end] + 1
            if start not in pending:
                return tuple(strands)
            pending.remove(start)
        return (*strands, range(start, chain_last[start] + 1))

    for start in chain_starts.tolist():
        yield Element("exterior", walk(start, start))
    for start in helix_ends.tolist():
        if start in pending:
            pending.remove(start)
            strands = walk(start, start + 1)
            yield Element(loop_type(len(strands)), strands)


def element_memberships(elements: tuple[Element, ...], size: int) -> Ints:
    """(size, 3): the elements that hold each nucleotide. One that is in fewer than three repeats one."""
    nucleotides = np.array([index for element in elements for index in element.indices], int)
    owners = np.repeat(np.arange(len(elements)), [sum(map(len, element.strands)) for element in elements])
    order = np.argsort(nucleotides, kind="stable")
    bounds = np.searchsorted(nucleotides[order], np.arange(size + 1))
    memberships: Ints = owners[order][np.minimum(bounds[:-1, None] + np.arange(3), bounds[1:, None] - 1)]
    return memberships
