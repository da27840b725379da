"""Scanning sequences and alignments for modules (RMDetect: Cruz and Westhof 2011)."""

import functools
import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._runtime.checkpoints import resumable
from motifgraph._runtime.parallel import parallel_map
from motifgraph.alignments import Alignment
from motifgraph.alphabet import BASES, encode_module, reverse_complement
from motifgraph.errors import InputError
from motifgraph.folding.ensembles import Ensemble, ensemble
from motifgraph.modules.rmdetect.bayesian_network import COMPLEMENTARY, Module
from motifgraph.modules.rmdetect.evalues import ScoreTail
from motifgraph.modules.rmdetect.module_files import ModuleInput, open_modules
from motifgraph.modules.rmdetect.module_hits import ModuleHit, ModuleHits, cluster_hits
from motifgraph.modules.rmdetect.placements import Placer
from motifgraph.modules.sequences_or_alignments import open_source
from motifgraph.sequences import Record, SequenceInput

WINDOW, LEAST_PROBABILITY, LEAST_FRACTION = 150, 0.001, 0.25
MAX_WINDOW = 2000
#: Few RNAs are longer, so an input that has a longer record is taken for a genome.
LONGEST_TRANSCRIPT = 30_000
_WINDOWS_PER_JOB = 40
#: Added to each base's count, lest a short sequence make its rarest base look telling.
_PSEUDOCOUNT = 1
_log = logging.getLogger(__name__)


class _Job(NamedTuple):
    """Some windows of one strand of a record."""

    number: int
    strand: str
    length: int
    composition: Floats
    starts: Sequence[int]
    #: From the first window to the last.
    text: str


def window_starts(length: int, window: int = WINDOW) -> list[int]:
    """Windows overlap by half, and the last ends with the sequence."""
    return [*range(0, length - window, window // 2), max(length - window, 0)]


@functools.lru_cache(64)
def _prepared(module: Module) -> tuple[Placer, ScoreTail]:
    return Placer(module), ScoreTail(module)


class ModuleScanner:
    def __init__(
        self, modules: Sequence[Module], window: int, min_score: float | None, min_probability: float
    ) -> None:
        longest = max(map(len, modules))
        if not longest < window <= MAX_WINDOW:
            raise InputError(f"the window must be from {longest + 1} to {MAX_WINDOW}, not {window}")
        if not 0 < min_probability <= 1:
            raise InputError(f"the least probability must be above 0 and at most 1, not {min_probability}")
        if min_score is not None and np.isnan(min_score):
            raise InputError("the least score must be a number")
        self.modules, self.window, self.min_probability = modules, window, min_probability
        self._least = [module.threshold if min_score is None else min_score for module in modules]

    def scan(
        self, records: Sequence[Record], threads: int | None, both_strands: bool = False
    ) -> list[list[ModuleHit]]:
        """The hits of each record, by position."""
        found: list[list[ModuleHit]] = [[] for _ in records]
        jobs = list(self._jobs(records, "+-"[: 1 + both_strands]))
        for job, (hits, crowded) in zip(
            jobs, parallel_map(self._run, jobs, threads, task="scanning"), strict=True
        ):
            name = records[job.number].id
            found[job.number] += (
                hit._replace(id=name, evalue=hit.evalue * (1 + both_strands)) for hit in hits
            )
            for module, start in crowded:
                _log.warning(
                    "%s: %s fits too often from %d on, so hits may be missing; raise the least score",
                    *(name, module, start + 1),
                )
        return [
            sorted(_distinct(sorted(hits, key=_merit)), key=lambda hit: (min(hit.starts), hit.module))
            for hits in found
        ]

    def _jobs(self, records: Sequence[Record], strands: str) -> Iterator[_Job]:
        for (number, record), strand in product(enumerate(records), strands):
            sequence = record.sequence if strand == "+" else reverse_complement(record.sequence)
            counts = np.array([sequence.count(base) for base in BASES]) + _PSEUDOCOUNT
            starts = window_starts(len(sequence), self.window) if sequence else []
            for first in range(0, len(starts), _WINDOWS_PER_JOB):
                own = starts[first : first + _WINDOWS_PER_JOB]
                text = sequence[own[0] : own[-1] + self.window]
                yield _Job(number, strand, len(sequence), counts / counts.sum(), own, text)

    def _run(self, job: _Job) -> tuple[list[ModuleHit], list[tuple[str, int]]]:
        """The hits, as yet without an id; and the windows in which a module's search stopped early."""
        prepared = list(map(_prepared, self.modules))
        tables = [placer.tables(job.composition) for placer, _ in prepared]
        hits, crowded = [], []
        for start in job.starts:
            text = job.text[start - job.starts[0] :][: self.window]
            # Where each base of the window lies in the given sequence.
            given = range(job.length)[:: 1 if job.strand == "+" else -1][start : start + self.window]
            folded, codes = ensemble(text), encode_module(text)
            may_pair = folded.probabilities >= self.min_probability
            for module, (placer, tail), own, least in zip(self.modules, prepared, tables, self._least):
                places, scores, complete = placer.place(codes, own, may_pair, least)
                if not complete:
                    crowded.append((module.name, min(given)))
                for row, score, probability in self._formed(module, folded, codes, places, scores):
                    nodes = tuple(given[at] if at >= 0 else None for at in row)
                    letters = "*".join(
                        "".join(text[row[node]] if row[node] >= 0 else "." for node in strand)
                        for strand in module.strands
                    )
                    chances = tail.placements(job.length, self.window, self.window // 2)
                    evalue = chances * tail.chance(score, job.composition)
                    hits.append(
                        ModuleHit("", module.name, nodes, letters, score, probability, evalue, job.strand)
                    )
        return hits, crowded

    def _formed(
        self, module: Module, folded: Ensemble, codes: Ints, places: Ints, scores: Floats
    ) -> Iterator[tuple[list[int], float, float]]:
        """The placements whose pairs are likely enough together, less those that shift a better one."""
        taken: list[list[set[int]]] = []
        for row, score in zip(places.tolist(), scores.tolist()):
            strands = [{row[node] for node in strand} - {-1} for strand in module.strands]
            if any(_overlap(strands, other) for other in taken):
                continue
            pairs = [(row[i], row[j]) for i, j in module.required]
            unpaired = [row[i] for i in module.unpaired]
            for i, j in ((row[i], row[j]) for i, j in module.optional):
                if i >= 0 and j >= 0 and COMPLEMENTARY[codes[i], codes[j]]:
                    pairs.append((i, j))
                else:
                    unpaired += i, j
            unpaired = [at for at in unpaired if at >= 0]
            # No joint probability exceeds that of any of its parts, and those are known already.
            parts = chain(
                (folded.probabilities[pair] for pair in pairs), (folded.unpaired[at] for at in unpaired)
            )
            if all(part >= self.min_probability for part in parts):
                # The last digits of a vectorised sum can differ from run to run.
                probability = float(f"{folded.joint_probability(pairs, unpaired):.8g}")
                if probability >= self.min_probability:
                    taken.append(strands)
                    yield row, score, probability


def _overlap(first: Sequence[set[int]], second: Sequence[set[int]]) -> bool:
    return all(any(strand & other for other in second) for strand in first)


def _merit(hit: ModuleHit) -> tuple[float, float]:
    return -round(hit.score, 9), -hit.probability


def _distinct(hits: Iterable[ModuleHit]) -> Iterator[ModuleHit]:
    """Of hits that two windows share, or that overlap on every strand, the first."""
    holders: dict[tuple[str, str, int], list[list[set[int]]]] = {}
    for hit in hits:
        strands, kind = list(map(set, hit.strands)), (hit.module, hit.strand)
        if not any(_overlap(strands, other) for at in strands[0] for other in holders.get((*kind, at), ())):
            for at in chain.from_iterable(strands):
                holders.setdefault((*kind, at), []).append(strands)
            yield hit


@resumable()
def scan(
    source: "SequenceInput | Alignment",
    modules: ModuleInput = None,
    *,
    window: int = WINDOW,
    min_score: float | None = None,
    min_probability: float = LEAST_PROBABILITY,
    min_fraction: float = LEAST_FRACTION,
    both_strands: bool | None = None,
    threads: int | None = None,
) -> ModuleHits:
    """Find 3D modules, such as kink-turns, in sequences or alignments, as the command `scan` does.

    A hit needs bases that suit the module's Bayesian network, and pairs that form together in the folding
    ensemble (RMDetect: Cruz and Westhof 2011). Of hits that overlap on every strand, the best is kept.

    Parameters
    ----------
    source
        Anything that `sequences.Sequences` takes, or an `Alignment`. Stockholm, Clustal and FASTA with gaps
        are read as alignments.
    modules
        Whatever `modules.open_modules` takes. The default is G-bulge, kink-turn, C-loop and tandem-GA.
    window
        How many bases are folded together, up to 2,000. Windows overlap by half.
    min_score
        The least score of a hit, in bits. The default is each module's own threshold.
    min_probability
        The least probability that a hit's pairs form while its other bases stay unpaired.
    min_fraction
        The least share of an alignment's rows in a cluster, which also needs three rows if there are so many.
    both_strands
        Scan the reverse complements too. By default they are if any sequence has over 30,000 bases; those of
        an alignment never are.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    ModuleHits
        The hits in each sequence, or the clusters in each alignment.

    Examples
    --------
    >>> [(hit.module, round(hit.score)) for hit in mg.scan("GGCGCGAAGAACCGCUUCGGCGGGGAGCGCC")]
    [('kink-turn', 16)]
    """
    scanner = ModuleScanner(open_modules(modules), window, min_score, min_probability)
    opened = open_source(source)
    if isinstance(opened, list):
        if both_strands:
            raise InputError("an alignment is scanned on its given strand only")
        found = (
            cluster_hits(one, _scan_rows(scanner, one, threads), scanner.modules, min_fraction)
            for one in opened
        )
        return ModuleHits(chain.from_iterable(found))
    records = list(opened.noting_repeats())
    if both_strands is None:
        both_strands = any(len(record.sequence) > LONGEST_TRANSCRIPT for record in records)
    return ModuleHits(chain.from_iterable(scanner.scan(records, threads, both_strands)), opened.failures)


def _scan_rows(scanner: ModuleScanner, alignment: Alignment, threads: int | None) -> list[list[ModuleHit]]:
    """The hits of each row. Rows with the same sequence are scanned once."""
    texts = [text.translate(str.maketrans("TXI", "UNN")) for text in alignment.sequences]
    records = [Record(name, text) for text, name in dict(zip(texts, alignment.names)).items()]
    found = {record.sequence: hits for record, hits in zip(records, scanner.scan(records, threads))}
    return [[hit._replace(id=name) for hit in found[text]] for name, text in zip(alignment.names, texts)]
