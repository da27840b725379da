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
from motifgraph.modules.sequences_or_alignments import format_strands
from motifgraph.tables import Results, Table

#: Hits merge if each strand starts within this many columns.
_TOLERANCE = 5
_FEWEST_ROWS = 3
_COLUMNS = ("id", "module", "positions", "score", "probability", "evalue", "sequence")


class ModuleHit(NamedTuple):
    """A place where a sequence can form a module.

    Attributes
    ----------
    id, module
        The names of the record and of the module.
    nodes
        The index of each node's base in the sequence, from 0, or None for a gap.
    sequence
        Each node's letter, with `.` for a gap and `*` between strands.
    score
        Log-odds in bits, against the sequence's composition.
    probability
        That the module's pairs form while its other bases stay unpaired.
    evalue
        How many placements would score as well by chance, whatever their probability.
    strand
        With "-" the hit is in the reverse complement. Its nodes still count along the given sequence.

    Examples
    --------
    >>> [hit] = mg.scan("GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC", "kink-turn")
    >>> hit.strands, hit.sequence
    ((range(3, 12), range(22, 28)), 'GCGAA.GAAC*GGGAGC')
    """

    id: str
    module: str
    nodes: tuple[int | None, ...]
    sequence: str
    score: float
    probability: float
    evalue: float
    strand: str = "+"

    @property
    def strands(self) -> tuple[range, ...]:
        """The indices of each strand, from 0, in the module's order."""
        bases, strands = (at for at in self.nodes if at is not None), []
        for letters in self.sequence.replace(".", "").split("*"):
            own = [next(bases) for _ in letters]
            strands.append(range(min(own), max(own) + 1))
        return tuple(strands)

    @property
    def starts(self) -> tuple[int, ...]:
        """The lowest index of each strand."""
        return tuple(strand.start for strand in self.strands)


class Cluster(NamedTuple):
    """The hits of one module whose strands start within five columns of each other in an alignment.

    Attributes
    ----------
    id, module
        The names of the alignment and of the module.
    strands, sequence
        The commonest columns of the strands, from 0, and the commonest letters.
    score, probability, evalue
        The hits' mean score in bits, their mean probability and their median E-value.
    fraction
        The share of the rows that have a hit here.
    mutual_information
        Between the letters of the module's pairs where they are canonical, as a share of the most possible.
    hits
        One for each row that has any, with positions in that row's own sequence.

    Examples
    --------
    >>> [cluster] = mg.scan("sarcin.sto", "G-bulge", min_score=5)
    >>> cluster.fraction, [hit.id for hit in cluster.hits]
    (1.0, ['1Q9A', '430D', '6ZU5'])
    """

    id: str
    module: str
    strands: tuple[range, ...]
    sequence: str
    score: float
    probability: float
    evalue: float
    fraction: float
    mutual_information: float
    hits: tuple[ModuleHit, ...]


class ModuleHits(Results[ModuleHit | Cluster]):
    """What `scan` returns: a list of `ModuleHit` for sequences, or of `Cluster` for alignments, 5' to 3'.

    Attributes
    ----------
    failures
        One message for each record that could not be read.

    Examples
    --------
    >>> found = mg.scan({"good": "GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC", "typo": "ACJU"}, "kink-turn")
    >>> found.table()["positions"], found.failures
    (['4-12,23-28'], ("record typo: 'J' at position 3 is not a base or an IUPAC code",))
    """

    def table(self, hits: bool = False) -> Table:
        """The table of `scan`. With `hits`, each cluster's hits are listed in its place."""
        clusters = [each for each in self if isinstance(each, Cluster)]
        if not clusters:
            rows = ((*_cells(each), each.strand) for each in self if isinstance(each, ModuleHit))
            return Table.from_rows((*_COLUMNS, "strand"), rows)
        if hits:
            members = ((*_cells(hit), each.id, _cells(each)[2]) for each in clusters for hit in each.hits)
            return Table.from_rows((*_COLUMNS, "alignment", "columns"), members)
        summaries = (
            (*_cells(each), len(each.hits), round(each.fraction, 3), round(each.mutual_information, 3))
            for each in clusters
        )
        return Table.from_rows((*_COLUMNS, "count", "fraction", "mutual_information"), summaries)


def _cells(found: ModuleHit | Cluster) -> tuple[object, ...]:
    """With the strands from 5' to 3'."""
    numbers = round(found.score, 2), float(f"{found.probability:.3g}"), float(f"{found.evalue:.3g}")
    strands = sorted(zip(found.strands, found.sequence.split("*")), key=lambda strand: strand[0].start)
    positions, letters = zip(*(strands[::-1] if getattr(found, "strand", "") == "-" else strands))
    return found.id, found.module, format_strands(positions), *numbers, "*".join(letters).replace(".", "")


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
