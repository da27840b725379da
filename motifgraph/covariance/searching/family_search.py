"""`search`: cutting sequences into batches for the pipeline, and giving the hits their E-values."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints, offsets
from motifgraph._runtime.checkpoints import resumable
from motifgraph._runtime.parallel import parallel_map
from motifgraph._runtime.progress import Counted
from motifgraph.alphabet import COMPLEMENT, encode_iupac, reverse_complement
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.files.cm_reader import ModelInput, as_models
from motifgraph.covariance.searching.calibration import chance_curve, local_tail
from motifgraph.covariance.searching.family_hits import FamilyHit, FamilyHits
from motifgraph.covariance.searching.pipeline import Pipeline, Span, window_threshold, without_overlaps
from motifgraph.errors import InputError
from motifgraph.sequences import Record, SequenceInput, Sequences

#: Residues per job.
_BATCH, _EXACT_BATCH = 250_000, 20_000
#: GC content is taken over stretches of this length, in so many steps.
_STRETCH, _STEPS = 500, 50
_COMPLEMENTS = COMPLEMENT.tobytes().ljust(256)


class _Piece(NamedTuple):
    """Part of a record. It answers for the hits around `own`; the rest is overlap with its neighbours."""

    number: int
    record: Record
    start: int
    stop: int
    own: range


class _Batch(NamedTuple):
    pieces: list[_Piece]
    #: The pieces end to end, and the reverse complement of that.
    strands: tuple[Ints, Ints]
    bounds: Ints
    #: [step]: how many residues lie in stretches of each GC content.
    contents: Floats

    @property
    def residues(self) -> int:
        return sum(len(piece.own) for piece in self.pieces)


@resumable()
def search(
    models: ModelInput,
    sequences: SequenceInput,
    *,
    evalue: float = 10.0,
    min_score: float | Literal["gathering"] | None = None,
    exact: bool = False,
    both_strands: bool = True,
    background: Literal["target", "stored"] = "target",
    name: str | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> FamilyHits:
    """Find members of each model's family in sequences or genomes, as `cm search` does.

    Stretches that pass two profile HMM filters are scored by the Inside algorithm in local mode. Hits of one
    model on one strand do not overlap. A model needs no calibration, since each search finds its own
    E-values.

    Parameters
    ----------
    models
        A model, several, or a file of them.
    sequences
        A file, a sequence, or anything else that `sequences.Sequences` takes.
        It is read one record at a time.
    evalue
        Report hits up to this E-value.
    min_score
        Report hits of at least so many bits instead, or with "gathering" those that reach their model's GA.
    exact
        Turn the filters off, which is far slower.
    both_strands
        Search the reverse complements too.
    background
        E-values are for the composition of the sequences ("target"), or from the model's own calibration, as
        Infernal's are ("stored").
    name
        Use only the model with this name or accession.
    seed
        Fixes the random sequences behind the E-values.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    FamilyHits
        By model, and best first.

    Examples
    --------
    >>> model = mg.covariance.build("sarcin.sto")
    >>> [hit[:5] for hit in mg.covariance.search(model, "genome.fa", evalue=0.001)]
    [('sarcin', 'rrna', 2524, 2550, '+')]
    """
    if not evalue > 0:
        raise InputError("the E-value threshold must be above 0")
    pipelines = [Pipeline(model) for model in as_models(models, name)]
    floors = [_least_score(pipeline.model, min_score) for pipeline in pipelines]
    overlap = max(pipeline.model.window for pipeline in pipelines)
    contents, residues = np.zeros(_STEPS + 1), 0
    # For each model, the mean of 2 ** -threshold times the residues, to which chance hits are proportional.
    leniency = np.zeros(len(pipelines))

    source, size = Sequences.of(sequences), max(_EXACT_BATCH if exact else _BATCH, 8 * overlap)

    def count_jobs() -> int:
        records = (record for record in source.again() if isinstance(record, Record))
        return sum(map(bool, _batched_pieces(records, size, overlap))) * len(pipelines)

    def jobs() -> Iterator[tuple[_Batch, int, int]]:
        nonlocal contents, residues
        for batch in map(_batch, _batched_pieces(source.noting_repeats(), size, overlap)):
            contents += batch.contents
            residues += batch.residues * (1 + both_strands)
            yield from ((batch, index, residues) for index in range(len(pipelines)))

    candidates: list[dict[tuple[int, int, str], dict[Span, str]]] = [defaultdict(dict) for _ in pipelines]
    run = partial(_search_batch, pipelines, floors, evalue, exact, 1 + both_strands)
    for index, passing, found in parallel_map(run, Counted(jobs(), count_jobs), threads, task="searching"):
        leniency[index] += passing
        for key, span, letters in found:
            candidates[index][key][span] = letters

    def report(index: int) -> list[FamilyHit]:
        pipeline, floor, hits = pipelines[index], floors[index], []
        if not candidates[index]:
            return []
        threshold = None if exact else float(np.log2(residues / leniency[index]))
        observed = np.array([span.score for spans in candidates[index].values() for span in spans])
        chance = (
            local_tail(pipeline.model, seed)
            if background == "stored"
            else chance_curve(pipeline, _mixture(contents), residues, threshold, observed, seed)
        )
        for (_, strand, target), spans in candidates[index].items():
            for span in without_overlaps(list(spans)):
                expected = chance.rate(span.score) * residues
                if expected <= evalue if floor is None else span.score >= floor:
                    hits.append(_hit(pipeline, target, strand, span, spans[span], expected))
        return sorted(hits, key=lambda hit: -hit.score)

    reports = parallel_map(report, range(len(pipelines)), threads)
    return FamilyHits(chain.from_iterable(reports), source.failures)


def _hit(pipeline: Pipeline, target: str, strand: int, span: Span, letters: str, evalue: float) -> FamilyHit:
    place = target, span.start + 1, span.stop, "+-"[strand]
    columns = pipeline.columns(encode_iupac(letters), span.cut)
    cut = "5'" * span.cut[0] + "3'" * span.cut[1]
    return FamilyHit(pipeline.model.name, *place, span.score, evalue, span.bias, *columns, cut, letters)


def _search_batch(
    pipelines: list[Pipeline],
    floors: list[float | None],
    evalue: float,
    exact: bool,
    strands: int,
    job: tuple[_Batch, int, int],
) -> tuple[int, float, list[tuple[tuple[int, int, str], Span, str]]]:
    """A job is a batch, the index of a model, and the residues so far. Gives its leniency and its hits."""
    batch, index, so_far = job
    floor, found, passing = floors[index], [], 0.0
    # No background makes chance hits so rare that a lower score could be reported.
    least = max(np.log2(so_far / evalue) - 16, 0) if floor is None else floor
    least = least if exact else min(least, 0)
    for strand in range(strands):
        threshold, spans = _spans(pipelines[index], batch, strand, exact, least)
        passing += batch.residues * 2**-threshold
        for (number, record, *_), span in spans:
            if span.score >= least:
                found.append(((number, strand, record.id), *_located(span, record.sequence, strand)))
    return index, passing, found


def _least_score(model: CovarianceModel, min_score: float | str | None) -> float | None:
    if min_score != "gathering":
        return None if min_score is None else float(min_score)
    if "GA" not in model.header:
        raise InputError(f"the model {model.name} has no gathering threshold (GA)")
    return float(model.header["GA"])


def _located(span: Span, sequence: str, strand: int) -> tuple[Span, str]:
    """The span on the forward strand, and its own letters."""
    if not strand:
        return span, sequence[span.start : span.stop]
    start, stop = len(sequence) - span.stop, len(sequence) - span.start
    return span._replace(start=start, stop=stop), reverse_complement(sequence[start:stop])


def _batched_pieces(records: Iterable[Record], size: int, overlap: int) -> Iterator[list[_Piece]]:
    pieces: list[_Piece] = []
    filled = 0
    for number, record in enumerate(records):
        length = len(record.sequence)
        step = -(-length // -(-length // size))
        for start in range(0, length, step):
            own = range(start, min(start + step, length))
            if filled + len(own) > size:
                yield pieces
                pieces, filled = [], 0
            pieces.append(
                _Piece(number, record, max(start - overlap, 0), min(own.stop + overlap, length), own)
            )
            filled += len(own)
    yield pieces


def _batch(pieces: list[_Piece]) -> _Batch:
    codes = encode_iupac("".join(piece.record.sequence[piece.start : piece.stop] for piece in pieces))
    reverse = np.frombuffer(bytearray(codes[::-1].tobytes()).translate(_COMPLEMENTS), np.uint8)
    starts = np.arange(0, len(codes), _STRETCH)
    known = np.add.reduceat(codes < 4, starts, dtype=np.uint16)
    strong = np.add.reduceat((codes == 1) | (codes == 2), starts, dtype=np.uint16)
    # A short stretch says little, and counts as if filled up with even sequence.
    steps = np.rint((strong + (_STRETCH - known) / 2) / _STRETCH * _STEPS).astype(int)
    bounds = offsets([piece.stop - piece.start for piece in pieces])
    return _Batch(
        pieces, (codes, reverse), bounds, np.bincount(steps, known + 1e-9, _STEPS + 1).astype(float)
    )


def _mixture(contents: Floats) -> dict[float, float]:
    """{GC content: share}, in a few classes."""
    levels = np.clip(np.arange(_STEPS + 1) / _STEPS, 0.1, 0.9)
    classes = np.rint(levels / 0.06).astype(int)
    shares, sums = np.bincount(classes, contents), np.bincount(classes, contents * levels)
    return {
        float(sums[k] / shares[k]): float(shares[k] / shares.sum())
        for k in np.flatnonzero(shares > 1e-4 * shares.sum())
    }


def _spans(
    pipeline: Pipeline, batch: _Batch, strand: int, exact: bool, least: float
) -> tuple[float, list[tuple[_Piece, Span]]]:
    """The filter's threshold, and the hits. Their positions count along the strand of the whole record."""
    codes, pieces, bounds = batch.strands[strand], batch.pieces, batch.bounds
    if strand:
        pieces, bounds = pieces[::-1], bounds[-1] - bounds[::-1]
    gc = float(np.clip(np.average(np.arange(_STEPS + 1) / _STEPS, weights=batch.contents), 0.2, 0.8))
    threshold, anchors, found = 0.0, bounds[:-1], []
    if not exact:
        anchors, heights = pipeline.peaks(codes, gc)
        threshold = pipeline.threshold(heights)
        anchors, heights = anchors[heights > threshold], heights[heights > threshold]
    splits = np.searchsorted(anchors, bounds)
    for k in np.flatnonzero(np.diff(splits)).tolist():
        piece, part = pieces[k], codes[bounds[k] : bounds[k + 1]]
        length = len(piece.record.sequence)
        offset, first = (
            (length - piece.stop, length - piece.own.stop) if strand else (piece.start, piece.own.start)
        )
        cut = offset == 0, offset + len(part) == length
        own = range(first - offset, first - offset + len(piece.own))
        if not exact:
            ranked = splits[k] + np.argsort(-heights[splits[k] : splits[k + 1]], kind="stable")
            peaks = anchors[ranked] - bounds[k]
            peaks = peaks[(own.start <= peaks) & (peaks < own.stop)]
            spans = pipeline.examine(part, peaks, cut, gc, window_threshold(threshold))
        else:
            spans = [span for span in pipeline.exact(part, cut, least) if span.start in own]
        found += [
            (piece, span._replace(start=span.start + offset, stop=span.stop + offset)) for span in spans
        ]
    return threshold, found
