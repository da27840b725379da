"""What a diagram shows, apart from where."""

from collections import Counter
from itertools import compress, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Bools
from motifgraph.graph import labels
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.motifs.motif import Motif

if TYPE_CHECKING:
    from motifgraph.networks.catalogue import Rin

_SEQUENCES_ASKED = 50
#: The width of a base pair. Neighbours in a strand are 1 apart.
RUNG = 2.0


class SketchLine(NamedTuple):
    first: int
    label: str
    second: int
    long_range: bool = False

    @property
    def is_pair(self) -> bool:
        return self.label in labels.PAIRS


class Sketch(NamedTuple):
    #: Per nucleotide: its letter, its number, its tooltip, and whether the backbone goes on to the next.
    letters: str
    numbers: list[str]
    titles: list[str]
    linked: list[bool]
    links: list[SketchLine]

    def strands(self) -> list[range]:
        stops = [index + 1 for index, onward in enumerate(self.linked) if not onward]
        return list(map(range, [0, *stops], stops))


def _typical(sequences: list[str]) -> str:
    """The commonest base of each column alone could put two bases in a pair that none makes."""
    counts = [Counter(column) for column in zip(*sequences)]
    return max(sequences, key=lambda sequence: sum(count[base] for count, base in zip(counts, sequence)))


def sketch_of_rin(rin: "Rin") -> Sketch:
    """Numbered as in its notation, with the most typical sequence of its first occurrences."""
    order = [node for strand in rin.network.strands for node in strand]
    place = {node: row for row, node in enumerate(order)}
    sequences = [
        "".join(units[node].residue if units[node].residue in ("A", "C", "G", "U") else "N" for node in order)
        for units in islice(compress(rin.occurrences, rin.representative), _SEQUENCES_ASKED)
    ]
    links = [
        SketchLine(place[i], label, place[j], far) if place[i] < place[j]
        else SketchLine(place[j], labels.NAMES[labels.REVERSE[labels.CODES[label]]], place[i], far)
        for i, j, label, far in rin.network.pairs
    ]  # fmt: skip
    numbers = [str(node + 1) for node in order]
    linked = [node != strand[-1] for strand in rin.network.strands for node in strand]
    return Sketch(_typical(sequences or ["N" * len(order)]), numbers, numbers, linked, links)


def sketch_of_motif(motif: Motif) -> Sketch:
    """The core, numbered from 1, with its most typical sequence and its consensus pairs."""
    letters = _typical([instance.core_sequence for instance in motif.instances])
    numbers = [str(position) for position in range(1, len(letters) + 1)]
    linked = [place + 1 < length for length in motif.strand_lengths for place in range(length)]
    links = [SketchLine(*interaction) for interaction in motif.interactions]
    return Sketch(letters, numbers, numbers, linked, [link for link in links if link.is_pair])


def sketch_of(graph: InteractionGraph, *, stacks: bool = False, long_range: Bools | None = None) -> Sketch:
    """The pairs of a graph, near ones included. A modified nucleotide has a small letter."""
    kinds = labels.KIND[graph.label]
    shown = kinds == labels.Kind.PAIR
    if stacks:
        # Neighbours nearly always stack, and the backbone already joins them.
        shown |= labels.IS_STACK[graph.label] & ~(
            graph.linked[graph.source] & (graph.target == graph.source + 1)
        )
    far = np.zeros(len(shown), bool) if long_range is None else long_range
    columns = (column[shown].tolist() for column in (graph.source, graph.label, graph.target, far))
    several = len({(unit.chain, unit.symmetry) for unit in graph.units}) > 1
    starts = [True, *(~graph.linked[:-1]).tolist()]
    return Sketch(
        "".join(
            base if unit.residue in (base, "D" + base) else base.lower()
            for unit, base in zip(graph.units, graph.sequence)
        ),
        [
            f"{unit.chain + ':' if several and start else ''}{unit.number}{unit.insertion}"
            for unit, start in zip(graph.units, starts)
        ],
        list(map(str, graph.units)),
        graph.linked.tolist(),
        [SketchLine(i, labels.NAMES[label], j, flag) for i, label, j, flag in zip(*columns)],
    )
