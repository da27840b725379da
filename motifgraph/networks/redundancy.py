"""Groups of near-identical chains, and which of them discovery uses."""

import functools
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools, Ints
from motifgraph.networks.catalogue import Chain
from motifgraph.networks.pairings import Pairings
from motifgraph.search import colours

#: The share of the shorter chain that must be identical. It must also be half as long as the other.
IDENTITY = 0.9
#: A chain is aligned with the few group leaders that share the most words with it.
_WORD, _CANDIDATES = 8, 3
#: An alignment of longer chains would take gigabytes, so these are grouped only if they are equal.
_MAX_ALIGNED = 15_000


class Redundancy(NamedTuple):
    chains: tuple[Chain, ...]
    #: Per nucleotide: a number that it shares with its counterparts in near-identical chains.
    positions: Ints
    #: Per nucleotide: its chain is a representative.
    used: Bools


def find_redundancy(pairings: Pairings, identity: float | None) -> Redundancy:
    """The chain with the most pairs leads each group. Without `identity`, every chain stands alone."""
    bounds, chain_of = pairings.chain_bounds.tolist(), pairings.chains
    pairs = pairings.edges[pairings.edges[:, 2] != colours.BACKBONE]
    paired = np.bincount(chain_of[pairs[:, :2]].ravel(), minlength=len(bounds) - 1).tolist()
    names = ["|".join(map(str, pairings.units[start].molecule)).rstrip("|") for start in bounds[:-1]]
    order = sorted(range(len(names)), key=lambda chain: (-paired[chain], names[chain]))
    leaders, positions = list(range(len(names))), np.arange(bounds[-1])
    if identity is not None:
        groups = _Groups(identity)
        for chain in order:
            start, stop = bounds[chain : chain + 2]
            leaders[chain], positions[start:stop] = groups.add(chain, start, pairings.sequence[start:stop])
    used = _with_contacts(set(leaders), pairs, chain_of, positions, np.argsort(order).tolist())
    chains = tuple(
        Chain(name, bounds[chain + 1] - bounds[chain], names[leaders[chain]], chain in used)
        for chain, name in enumerate(names)
    )
    return Redundancy(chains, positions, np.isin(chain_of, list(used)))


class _Groups:
    def __init__(self, identity: float) -> None:
        self._identity = identity
        self._known: dict[str, tuple[int, Ints]] = {}
        self._leaders_by_word: dict[str, list[str]] = {}

    def add(self, chain: int, start: int, sequence: str) -> tuple[int, Ints]:
        """The leader of this chain's group, and the position of each nucleotide."""
        if sequence not in self._known:
            words = dict.fromkeys(sequence[k : k + _WORD] for k in range(len(sequence) - _WORD + 1))
            positions = np.arange(start, start + len(sequence))
            shared = Counter(leader for word in words for leader in self._leaders_by_word.get(word, ()))
            likely = [
                each for each, n in shared.most_common() if self._may_match(sequence, each, n / len(words))
            ]
            for leader in likely[:_CANDIDATES]:
                if (aligned := self._align(sequence, leader)) is not None:
                    chain, theirs = self._known[leader]
                    positions[aligned[0]] = theirs[aligned[1]]
                    break
            else:
                for word in words:
                    self._leaders_by_word.setdefault(word, []).append(sequence)
            self._known[sequence] = chain, positions
        return self._known[sequence]

    def _may_match(self, own: str, other: str, shared: float) -> bool:
        """Scattered differences leave `intact` of the words. Real ones, which cluster, leave more."""
        short, long = sorted((len(own), len(other)))
        intact = self._identity**_WORD * short / len(own)
        return long <= min(2 * short, _MAX_ALIGNED) and shared >= 0.7 * intact - 2 * _WORD / len(own)

    def _align(self, own: str, other: str) -> Ints | None:
        """(2, n): the aligned places, if enough of them are identical."""
        places: Ints = _aligner().align(own, other)[0].indices
        places = places[:, (places >= 0).all(axis=0)]
        same = sum(own[i] == other[j] for i, j in places.T.tolist())
        return places if same >= self._identity * min(len(own), len(other)) else None


@functools.cache
def _aligner() -> Any:
    from Bio import Align

    # Long gaps are cheap, since models lack whole stretches that were not observed.
    return Align.PairwiseAligner(  # type: ignore[no-untyped-call]
        match_score=1, mismatch_score=-1, open_gap_score=-4, extend_gap_score=-0.1, end_gap_score=0
    )


def _with_contacts(
    leaders: set[int], pairs: Ints, chain_of: Ints, positions: Ints, rank: list[int]
) -> set[int]:
    """Add the chains of each contact between chains that those already taken mostly lack."""
    between = pairs[chain_of[pairs[:, 0]] != chain_of[pairs[:, 1]]]
    contacts: dict[tuple[int, int], set[tuple[int, int]]] = {}
    duplexes = set()
    for (a, b), (i, j), reach in zip(
        np.sort(chain_of[between[:, :2]]).tolist(),
        np.sort(positions[between[:, :2]]).tolist(),
        colours.REACH[between[:, 2]].tolist(),
    ):
        contacts.setdefault((a, b), set()).add((i, j))
        if reach == colours.LOCAL:
            duplexes.add((a, b))
    used, seen = set(leaders), set[tuple[int, int]]()
    for chains in sorted(
        contacts,
        key=lambda ends: (not leaders.issuperset(ends), -len(contacts[ends]), [rank[e] for e in ends]),
    ):
        if 2 * len(contacts[chains] & seen) < len(contacts[chains]):
            used.update(chains)
            seen |= contacts[chains]
    # A helix is of no use without its other strand.
    return used.union(*(chains for chains in duplexes if not used.isdisjoint(chains)))
