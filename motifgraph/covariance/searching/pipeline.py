"""One model's hits in one stretch of sequence: by two filters and banded Inside, or by exact scan."""

import bisect
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.alphabet import SHARES
from motifgraph.covariance.aligning.banded_inside import I_LOW, J_LOW, with_free_root
from motifgraph.covariance.aligning.banded_parser import (
    MAX_CELLS,
    Parser,
    ParseTarget,
    end_weights,
    root_cells,
)
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.searching.exact_scan import CEILING, ExactScanner, ScanTables
from motifgraph.covariance.searching.forward_filter import filter_table, find_peaks
from motifgraph.covariance.searching.window_filter import window_scores

# A local alignment ends in a peak, and the hit is taken to cover the residue this far before it.
_ANCHOR = 5
# A first Inside pass has narrow bands. A promising hit is scored again, in wide ones and in less sequence.
_LOOSE, _NARROW, _WIDE, _MARGIN = 0.025, 1e-3, 1e-5, 12
_PROMISING_PROFILE, _PROMISING = 14.0, 12.0
# Cells of a chart for each consensus column: for a doubtful candidate, a promising one, and the second pass.
_FEW_CELLS, _MORE_CELLS, _MANY_CELLS = 120, 1500, 6000
_MOST_CELLS = MAX_CELLS // 3
# Chance seldom gives the profile so many bits. If the hit is then poor, or shorter than this share of the
# model, narrow bands may have cut it, and the whole window is scored again in wide ones.
_STRONG_PROFILE, _WHOLE = 20.0, 0.9
# Peaks of the first filter, in bits: those above the highest threshold are always examined. So are the best
# few of the doubtful ones in each batch, down to the lowest threshold.
LOWEST_PEAK, _HIGHEST_PEAK, _DOUBTFUL, _FEW_PEAKS = 5.0, 12.0, 16.0, 4
# Hits with so many bits are taken as real, and later candidates keep clear of them.
_SURE = 25.0
# The second filter looks this far to either side of a peak; to skip so many residues costs about 35 bits.
# It is in single precision, and a window passes if it comes within the slack of what is needed.
_SCREEN_REACH, _SLACK = 400, 0.5


class Span(NamedTuple):
    score: float
    start: int
    stop: int
    #: The composition correction, which has been taken off the score.
    bias: float = 0.0
    #: The 5' end, and the 3' end, is missing.
    cut: tuple[bool, bool] = (False, False)


def window_threshold(peak_threshold: float) -> float:
    """The bits that the whole profile needs around a peak. Where peaks are scarce, it may have fewer."""
    return peak_threshold - min(max(10.5 - peak_threshold, 0), 2)


def composition(gc: float) -> Floats:
    return np.array([(1 - gc) / 2, gc / 2, gc / 2, (1 - gc) / 2])


def bias_bits(model: CovarianceModel, counts: Floats) -> Floats:
    """[..., base] counts: what a hit loses for being explained by its composition alone."""
    shares = counts / np.maximum(counts.sum(-1, keepdims=True), 1e-9)
    bits = (counts * np.log2(np.maximum(shares, 1e-9) / model.null)).sum(-1)
    result: Floats = np.logaddexp2(0, bits + np.log2(max(model.bias_odds, 1e-300)))
    return result


def without_overlaps(spans: list[Span]) -> list[Span]:
    """Best first, each unless it overlaps a better one."""
    kept: list[Span] = []
    taken: list[tuple[int, int]] = []
    for span in sorted(spans, key=lambda span: (-span.score, span.start)):
        at = bisect.bisect(taken, (span.stop, -1))
        if not at or taken[at - 1][1] <= span.start:
            taken.insert(at, (span.start, span.stop))
            kept.append(span)
    return kept


def scanned_spans(model: CovarianceModel, codes: Ints, scan: ScanTables, least: float) -> list[Span]:
    starts = np.flatnonzero((scan.scores >= least) & (scan.lengths > 0))
    stops = starts + scan.lengths[starts]
    before = np.vstack([np.zeros(4), SHARES[codes].cumsum(0)])
    biases = bias_bits(model, before[stops] - before[starts])
    columns = (scan.scores[starts] - biases, starts, stops, biases)
    return without_overlaps([Span(*row) for row in zip(*(column.tolist() for column in columns))])


def _better(first: Span | None, second: Span | None) -> Span | None:
    return second if not first or (second and second.score > first.score - 0.01) else first


@dataclass
class Pipeline:
    model: CovarianceModel

    def __post_init__(self) -> None:
        self.parser = Parser(self.model, True, "search")

    @cached_property
    def scanner(self) -> ExactScanner:
        return ExactScanner(self.model, True)

    @cached_property
    def _allowance(self) -> float:
        """A family such as tRNA is known mostly by its pairs, and its members leave lower peaks."""
        odds = self.parser.profile.odds[:4, 1:]
        bits = (self.model.null @ (odds * np.log2(odds))).sum()
        return float(np.clip((44 - bits) / 4, 0, 2.7))

    def peaks(self, codes: Ints, gc: float, least: float = LOWEST_PEAK) -> tuple[Ints, Floats]:
        """Residues that a hit may cover, and their scores against the sequence's own composition."""
        table = filter_table(self.parser.profile, composition(gc) / self.model.null)
        positions, scores = find_peaks(table, codes, least)
        return positions - _ANCHOR, scores

    def threshold(self, heights: Floats) -> float:
        """How high a peak must be among these, to be examined."""
        doubtful = np.sort(heights[heights < _DOUBTFUL])[::-1]
        if len(doubtful) <= _FEW_PEAKS:
            return LOWEST_PEAK
        return min(float(doubtful[_FEW_PEAKS]), _HIGHEST_PEAK - self._allowance)

    def examine(
        self, codes: Ints, anchors: Ints, cut: tuple[bool, bool], gc: float, least: float
    ) -> list[Span]:
        """The hits around the anchors, which are given best first. `cut`: the record ends on each side."""
        skew = np.log2(composition(gc) / self.model.null) @ SHARES.T
        spans: list[Span] = []
        sure = [(-1, 0), (len(codes), len(codes) + 1)]
        reach = min(self.model.window, _SCREEN_REACH)
        scores = window_scores(self.parser.profile, codes, anchors, reach)
        for anchor, screened in zip(anchors.tolist(), scores.tolist()):
            at = bisect.bisect(sure, (anchor, len(codes) + 2))
            if sure[at - 1][1] <= anchor:
                low = max(sure[at - 1][1], anchor + 1 - self.model.window)
                high = min(sure[at][0], anchor + self.model.window)
                # Where the model's composition is rare, chance hits score less, and so may those that pass.
                needed = least + skew[codes[max(anchor - 20, low) : anchor + _ANCHOR]].sum() / 2
                if screened < needed - _SLACK:
                    continue
                span = self._best_span(codes, low, anchor, high, cut, needed)
                if span:
                    spans.append(span)
                    if span.score >= _SURE:
                        sure.insert(at, (span.start, span.stop))
        return without_overlaps(spans)

    def _target(
        self, codes: Ints, low: int, anchor: int | None, high: int, cut: tuple[bool, bool]
    ) -> ParseTarget:
        """The stretches from `low` to `high` that cover the anchor, if there is one."""
        ends = (cut[0] and low == 0, cut[1] and high == len(codes))
        target = self.parser.target(codes[low:high], ends, anywhere=True)
        if anchor is not None:
            target.starts[anchor - low + 2 :] = target.stops[: anchor - low + 2] = 0
        return target

    def _best_span(
        self, codes: Ints, low: int, anchor: int, high: int, cut: tuple[bool, bool], least: float
    ) -> Span | None:
        """The best hit from `low` to `high` around the anchor, if the profile has `least` bits."""
        target = self._target(codes, low, anchor, high, cut)
        bits, chances = self.parser.chances(target, least)
        if not len(chances):
            return None
        bands = (_NARROW, _MORE_CELLS) if bits > _PROMISING_PROFILE else (_LOOSE, _FEW_CELLS)
        span = self._banded_span(target, low, chances, *bands)
        whole = span and span.score >= _PROMISING and span.stop - span.start >= _WHOLE * len(self.model)
        strong = bits > _STRONG_PROFILE
        if strong and not whole:
            span = _better(span, self._banded_span(target, low, chances, _WIDE, _MANY_CELLS))
        if not span or (span.score < _PROMISING and not strong):
            return span
        low, high = max(low, span.start - _MARGIN), min(high, span.stop + _MARGIN)
        # A strong hit raises peaks beyond its own end, and is not to be stretched to cover them.
        target = self._target(codes, low, None, high, cut)
        bits, chances = self.parser.chances(target)
        # The profile takes in one strand of a helix, which the model cannot. The hit may then be a part.
        part = bits > max(span.score + span.bias, _STRONG_PROFILE) and (high - low) ** 2 < _MOST_CELLS
        return _better(span, self._banded_span(target, low, chances, _WIDE, _MANY_CELLS, part))

    def _banded_span(
        self, target: ParseTarget, low: int, chances: Floats, threshold: float, cells: int, part: bool = False
    ) -> Span | None:
        """The best hit in a target that starts at `low`, in bands narrowed to so many cells a column."""
        boxes = self.parser.bands(chances, threshold, min(cells * len(self.model), _MOST_CELLS), 1)
        boxes = with_free_root(boxes) if part else boxes
        chart = self.parser.fill(target, boxes, best=False)
        weights = end_weights(chart, target) * root_cells(chart)
        if not weights.max() > 0:
            return None
        i, j = divmod(int(weights.argmax()), weights.shape[1])
        score = np.log2(weights[i, j]) + chart.scales[0]
        i, j, codes = i + int(boxes[0, I_LOW]), j + int(boxes[0, J_LOW]), target.symbols[1:-1]
        start, stop = max(i - 1, 0), min(j - 1, len(codes))
        bias = float(bias_bits(self.model, SHARES[codes[start:stop]].sum(0)))
        return Span(float(score - bias), low + start, low + stop, bias, (i == 0, j == len(target.symbols)))

    def exact(self, codes: Ints, cut: tuple[bool, bool], least: float) -> list[Span]:
        """Every stretch is scored. Those too good for the scanner, or cut off, are then parsed in bands."""
        scan = self.scanner.scan(codes)
        spans = scanned_spans(self.model, codes, scan, least)
        saturated = [span for span in spans if span.score + span.bias > CEILING - 15]
        anchors = [(span.start + span.stop) // 2 for span in saturated]
        if saturated:
            peaks = self.peaks(codes, 0.5)[0].tolist()
            anchors += [at for at in peaks if any(span.start <= at < span.stop for span in saturated)]
        anchors += [anchor for anchor, is_cut in zip((0, len(codes) - 1), cut) if is_cut]
        return without_overlaps(spans + self.examine(codes, np.array(anchors, int), cut, 0.5, -np.inf))

    def columns(self, codes: Ints, cut: tuple[bool, bool]) -> tuple[int, int]:
        """The first and last consensus column, from 1, in the best parse of a hit."""
        target = self.parser.target(codes, cut)
        chart = self.parser.fill(
            target, self.parser.bands(self.parser.chances(target)[1], _NARROW / 10), best=True
        )
        places = self.parser.places(self.parser.grammar, chart, target)
        matched = places[(places > 0) & (places % 2 == 1)] // 2 + 1
        return (int(matched.min()), int(matched.max())) if matched.size else (1, len(self.model))
