"""Hits of modules, and their clusters across the rows of an alignment."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Ints
from motifgraph.alignments import Alignment
from motifgraph.alphabet import MODULE_LETTERS
from motifgraph.modules.rmdetect.bayesian_network import COMPLEMENTARY, Module

#: Hits merge if each strand starts within this many columns.
_TOLERANCE = 5
_FEWEST_ROWS = 3


class ModuleHit(NamedTuple):
    id: str
    module: str
    #: The index of each node's base in the sequence, from 0, or None for a gap.
    nodes: tuple[int | None, ...]
    #: Each node's letter, with . for a gap and * between strands.
    sequence: str
    #: Log-odds in bits, against the sequence's composition.
    score: float
    #: That the module's pairs form while its other bases stay unpaired.
    probability: float
    #: How many placements would score as well by chance, whatever their probability.
    evalue: float
    #: With "-" the hit is in the reverse complement. Its nodes still count along the given sequence.
    strand: str = "+"

    @property
    def strands(self) -> tuple[range, ...]:
        """In the module's order."""
        bases, strands = (at for at in self.nodes if at is not None), []
        for letters in self.sequence.replace(".", "").split("*"):
            own = [next(bases) for _ in letters]
            strands.append(range(min(own), max(own) + 1))
        return tuple(strands)

    @property
    def starts(self) -> tuple[int, ...]:
        return tuple(strand.start for strand in self.strands)


class Cluster(NamedTuple):
    #: The alignment's name.
    id: str
    module: str
    #: The commonest columns of the strands, from 0, and the commonest letters.
    strands: tuple[range, ...]
    sequence: str
    #: Means over the hits, and their median E-value.
    score: float
    probability: float
    evalue: float
    #: The share of the rows that have a hit here.
    fraction: float
    #: Between the letters of the module's pairs where they are canonical, as a share of the most possible.
    mutual_information: float
    #: One for each row that has any, with positions in that row's own sequence.
    hits: tuple[ModuleHit, ...]


def cluster_hits(
    alignment: Alignment, rows: Sequence[Sequence[ModuleHit]], modules: Sequence[Module], min_fraction: float
) -> list[Cluster]:
    """From 5' to 3'. A cluster needs three rows, or all of a smaller alignment."""
    columns = [np.flatnonzero(row).tolist() for row in alignment.occupied]
    least = max(min(_FEWEST_ROWS, len(rows)), min_fraction * len(rows) - 1e-9)
    clusters = []
    for module in modules:
        placed = [
            (hit, tuple(range(own[strand[0]], own[strand[-1]] + 1) for strand in hit.strands))
            for own, hits in zip(columns, rows)
            for hit in hits
            if hit.module == module.name
        ]
        placed.sort(key=lambda pair: -pair[0].score)
        for members in _groups(np.array([[strand.start for strand in strands] for _, strands in placed])):
            best = {placed[member][0].id: placed[member] for member in reversed(members)}
            if len(best) >= least:
                clusters.append(_describe(alignment, module, [best[n] for n in alignment.names if n in best]))
    return sorted(clusters, key=lambda cluster: min(strand.start for strand in cluster.strands))


def _groups(starts: Ints) -> Iterator[list[int]]:
    """The commonest starts take all that lie near them, and so on with the rest."""
    free = np.ones(len(starts), bool)
    for centre, _ in Counter(map(tuple, starts.tolist())).most_common():
        distances = abs(starts - centre).max(axis=1)
        if free[distances.argmin()]:
            members = np.flatnonzero(free & (distances <= _TOLERANCE))
            free[members] = False
            yield members.tolist()


def _describe(
    alignment: Alignment, module: Module, placed: list[tuple[ModuleHit, tuple[range, ...]]]
) -> Cluster:
    hits = tuple(hit for hit, _ in placed)
    return Cluster(
        alignment.name,
        module.name,
        Counter(strands for _, strands in placed).most_common(1)[0][0],
        Counter(hit.sequence for hit in hits).most_common(1)[0][0],
        fmean(hit.score for hit in hits),
        fmean(hit.probability for hit in hits),
        median(hit.evalue for hit in hits),
        len(hits) / len(alignment),
        _mutual_information(module, hits),
        hits,
    )


def _mutual_information(module: Module, hits: Sequence[ModuleHit]) -> float:
    rows = [list(map(MODULE_LETTERS.index, hit.sequence.replace("*", ""))) for hit in hits]
    pairs, total = module.required + module.optional, 0.0
    for i, j in pairs:
        first, second = Counter(row[i] for row in rows), Counter(row[j] for row in rows)
        for (a, b), count in Counter((row[i], row[j]) for row in rows).items():
            if COMPLEMENTARY[a, b]:
                total += count / len(rows) * math.log2(count * len(rows) / (first[a] * second[b]))
    return total / (2 * len(pairs)) if pairs else 0.0
