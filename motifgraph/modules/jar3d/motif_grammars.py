"""The grammar of a library's motif, from isostericity blended with what its instances show."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from motifgraph._kernels.arrays import Floats
from motifgraph.alphabet import BREAK, encode_loop
from motifgraph.graph import labels
from motifgraph.modules.instances import Contacts, Example, list_examples
from motifgraph.modules.isostericity import substitutions
from motifgraph.modules.jar3d.grammar import Factor, Grammar, Insertion, Node
from motifgraph.motifs.motif import Motif

_DELETION_PER_BASE = 0.005
_PSEUDOCOUNT, _OTHER_PAIRING = 0.5, 0.1
#: With this many instances, observed pair frequencies count as much as isostericity.
_EVEN_BLEND = 100
#: How much a conserved contact with the backbone favours the observed base. Class 0 suits any base.
_FAVOUR = {labels.CODES[f"{n}{kind}"]: times for kind, times in (("BPh", 7), ("BR", 5)) for n in range(1, 10)}
#: The lengths of an insertion that none of 1, 2, 3, 4 or more instances has.
_UNSEEN = [(0.99, 0.01, 1e-4), (0.992, 0.008, 5e-5), (0.994, 0.006, 3e-5), (0.996, 0.004, 1e-5)]
_UNSEEN += [(0.998, 0.002, 1e-5)]
#: A cluster is scored in every spacing of its positions. Past this many, its widest pair is left out.
_MOST_LAYOUTS = 400
_BREAK_TABLE = np.diag(np.arange(5) == BREAK).astype(float)
_NO_INSERTION_LETTERS = np.array([0.25] * 4 + [0])


def estimate_grammars(motifs: Sequence[Motif]) -> list[Grammar]:
    """A motif whose every instance has an unknown base gets none."""
    contacts: dict[int, Contacts] = {}
    return [
        Grammar(motif.id, motif.name, Estimator(motif, examples).nodes(), tuple(e.text for e in examples))
        for motif in motifs
        if (examples := list_examples(motif, contacts))
    ]


class Estimator:
    """The tables of a motif's positions, which include the breaks."""

    def __init__(self, motif: Motif, examples: Sequence[Example]) -> None:
        self.examples = examples
        self.letters = np.array([encode_loop(example.text)[example.core] for example in examples])
        self.size = self.letters.shape[1]
        self.breaks = np.flatnonzero(self.letters[0] == BREAK).tolist()
        bases = [position for position in range(self.size) if position not in self.breaks]
        self.pairs = {(bases[i], bases[j]): name for i, name, j in motif.interactions if name in labels.PAIRS}
        self.closing = {(0, self.size - 1), *((at - 1, at + 1) for at in self.breaks)}
        seen = Counter(
            contact
            for example in examples
            for contact in {(i, _FAVOUR[code], j) for i, code, j in example.contacts if code in _FAVOUR}
        )
        self.favour = [1] * self.size
        for (position, times, _), count in seen.items():
            if 2 * count > len(examples):
                self.favour[position] = max(self.favour[position], times)
        #: What each example has between a position and the next.
        self.inserted = [
            [example.text[example.core[at] + 1 : example.core[at + 1]] for example in examples]
            for at in range(self.size - 1)
        ]

    def nodes(self) -> tuple[Node, ...]:
        return tuple(self._nodes())

    def _nodes(self) -> Iterator[Node]:
        pairs, low, high = dict(self.pairs), 0, self.size - 1
        while low <= high:
            left, right = self._grow(pairs, low, high)
            members = [*range(low, left), *range(right + 1, high + 1)]
            own = [pair for pair in pairs if pair[0] in members]
            node = self._block(members, left - low, own)
            if node.layouts > _MOST_LAYOUTS and (optional := set(own) - self.closing):
                del pairs[max(optional, key=lambda pair: (pair[1] - pair[0], pair))]
                continue
            inside = (
                self._insertion(left - 1) if low < left <= high and left <= right + 1 else None,
                self._insertion(right) if left <= right < high else None,
            )
            if (node.left, node.right) == (1, 1):
                yield replace(node, inside=inside)
            else:
                yield from (node, Node(inside=inside))
            low, high = left, right

    def _grow(self, pairs: dict[tuple[int, int], str], low: int, high: int) -> tuple[int, int]:
        """The first and last position that remain after the next node, which no pair may leave."""
        halfway = self.breaks[0] if len(self.breaks) == 1 else None

        def closure(left: int, right: int) -> tuple[int, int]:
            while outside := [
                j if left <= j <= right else i
                for i, j in pairs
                if (left <= i <= right) != (left <= j <= right) and low <= i
            ]:
                at = outside[0]
                if (at - left < right - at) if halfway is None else at < halfway:
                    left = at + 1
                else:
                    right = at - 1
            return left, right

        options = [closure(low + 1, high)] if low != halfway or low == high else []
        if high != halfway:
            options.append(closure(low, high - 1))
        return max(options, key=lambda rest: rest[1] - rest[0])

    def _block(self, members: list[int], left: int, pairs: list[tuple[int, int]]) -> Node:
        place = {position: index for index, position in enumerate(members)}
        factors = [Factor(place[i], place[j], _padded(self.pair_table(i, j))) for i, j in pairs]
        norm = _normaliser(factors) if len(factors) > 1 else 1.0
        for position in sorted(place.keys() - {end for pair in pairs for end in pair}):
            table = _BREAK_TABLE if position in self.breaks else _padded(np.diag(self.base_table(position)))
            factors.append(Factor(place[position], place[position], table))
        within = {
            place[position]: insertion
            for position in members[:-1]
            if place[position] != left - 1 and any(self.inserted[position])
            if (insertion := self._insertion(position))
        }
        expected = sum(len(text) for index in within for text in self.inserted[members[index]])
        required = not self.closing.isdisjoint(pairs) or members[0] in self.breaks
        deletion = 0 if required else _DELETION_PER_BASE ** (len(members) + expected / len(self.examples))
        return Node(left, len(members) - left, tuple(factors), norm, deletion, within)

    def pair_table(self, i: int, j: int) -> Floats:
        family = self.pairs[i, j]
        expected, observed = np.zeros((4, 4)), np.zeros((4, 4))
        for example, (a, b) in zip(self.examples, self.letters[:, [i, j]].tolist()):
            observed[a, b] += 1
            if (i, j) in self.closing or (i, labels.CODES[family], j) in example.contacts:
                weights = substitutions(family)[a, b].copy()
                weights[a] *= self.favour[i]
                weights[:, b] *= self.favour[j]
                expected += weights / weights.sum()
            else:
                expected[a, b] += _OTHER_PAIRING
        share = len(self.examples) / (len(self.examples) + _EVEN_BLEND)
        table: Floats = (1 - share) * expected / expected.sum() + share * observed / observed.sum()
        return table

    def base_table(self, position: int) -> Floats:
        counts = np.bincount(self.letters[:, position], minlength=4) + _PSEUDOCOUNT / self.favour[position]
        table: Floats = counts / counts.sum()
        return table

    def _insertion(self, position: int) -> Insertion | None:
        """Between this position and the next."""
        if position in self.breaks or position + 1 in self.breaks:
            return None
        texts, count = self.inserted[position], len(self.examples)
        if not any(texts):
            unseen = _UNSEEN[min(count, len(_UNSEEN)) - 1]
            return Insertion([chance / sum(unseen) for chance in unseen], _NO_INSERTION_LETTERS)
        seen = np.bincount(list(map(len, texts)))
        lengths = np.convolve(seen, [1 / (20 * count), 1, 1 / (20 * count), 1 / (400 * count)])[1:]
        lengths[lengths == 0] = 1 / (8000 * count)
        letters = np.bincount(encode_loop("".join(texts)), minlength=4) + _PSEUDOCOUNT
        return Insertion((lengths / lengths.sum()).tolist(), np.append(letters / letters.sum(), 0))


def _padded(table: Floats) -> Floats:
    padded = np.zeros((5, 5))
    padded[:4, :4] = table
    return padded


def _normaliser(factors: Sequence[Factor]) -> float:
    """The product of the tables, summed over all bases at their places, one place after another."""
    parts = [(table, [first, second]) for first, second, table in factors]
    while places := Counter(place for _, axes in parts for place in axes):
        place = min(places, key=places.__getitem__)
        touching = [part for part in parts if place in part[1]]
        kept = sorted({axis for _, axes in touching for axis in axes} - {place})
        order = [*kept, place]
        operands: list[Any] = [
            each for table, axes in touching for each in (table, list(map(order.index, axes)))
        ]
        summed = np.einsum(*operands, list(range(len(kept))))
        parts = [part for part in parts if place not in part[1]] + [(summed, kept)]
    return math.prod(float(table) for table, _ in parts)
