"""Parsing one sequence with one model: bands, then scores, posteriors and the best alignment."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph.alphabet import MISSING
from motifgraph.covariance.aligning.banded_inside import (
    FIRST,
    I_HIGH,
    I_LOW,
    J_HIGH,
    J_LOW,
    Chart,
    fill_inside,
    lay_out,
)
from motifgraph.covariance.aligning.banded_outside import fill_outside
from motifgraph.covariance.aligning.cyk_traceback import trace_back
from motifgraph.covariance.aligning.hmm_bands import bands_above, gap_posteriors, profile_rows
from motifgraph.covariance.covariance_model import CovarianceModel
from motifgraph.covariance.guide_tree import SILENT, SLOTS
from motifgraph.covariance.model_odds import ModelOdds, Purpose, make_grammar
from motifgraph.covariance.profile import make_profile
from motifgraph.errors import InputError

#: A cell takes 96 bytes, with its outside weights.
MAX_CELLS = 20_000_000
#: Residues times consensus columns; each takes up to 56 bytes.
MAX_AREA = 50_000_000
#: Boundaries that the profile finds less likely than this are left out of the bands.
THRESHOLD = 1e-7
#: The odds that an end of a sequence is cut off, somewhere within the model.
_TRUNCATION = 0.2
# Bands are narrowed, as far as this threshold, while the chart has more cells than is comfortable.
_LOOSEST, _COMFORTABLE_CELLS = 1e-3, 4_000_000
_NONE = np.zeros((0, 0))


class ParseTarget(NamedTuple):
    """A sequence between two MISSING symbols, and [boundary] the weights of starting and stopping there."""

    symbols: Ints
    starts: Floats
    stops: Floats
    pairing: Floats = _NONE


class Parse(NamedTuple):
    #: In bits against the null model: of all parses (Inside), or of the best one (CYK).
    score: float
    #: For each residue: 2 x column + 1 if it matches a consensus column, or else 2 x its gap.
    places: Ints
    #: For each residue: the posterior probability of that place, if it was asked for.
    confidence: Floats | None


class Parser:
    """A model in one mode."""

    def __init__(self, model: CovarianceModel, local: bool, purpose: Purpose = "align") -> None:
        self.model = model
        self.grammar = make_grammar(model, local, purpose)
        self.profile = make_profile(model, self.grammar)
        self._rows = profile_rows(self.profile)

    def target(self, codes: Ints, cut: tuple[bool, bool], anywhere: bool = False) -> ParseTarget:
        """`cut` says which ends may be missing. With `anywhere`, a parse need not cover the sequence."""
        symbols = np.full(len(codes) + 2, MISSING, np.uint8)
        symbols[1:-1] = codes
        starts, stops = np.zeros((2, len(symbols) + 1))
        starts[1 : -1 if anywhere else 2] = stops[1 if anywhere else -2 : -1] = 1
        starts[0], stops[-1] = (allowed * _TRUNCATION / len(self.model) for allowed in cut)
        return ParseTarget(symbols, starts, stops)

    def chances(self, target: ParseTarget, least: float = -np.inf) -> tuple[float, Floats]:
        """The profile's score, and its chances for `bands` unless the score is below `least`."""
        if len(target.symbols) * len(self.model) > MAX_AREA:
            raise self._too_large(target)
        return gap_posteriors(self._rows, target.symbols, target.starts, target.stops, least)

    def bands(
        self, chances: Floats, threshold: float, cells: int = _COMFORTABLE_CELLS, loosest: float = _LOOSEST
    ) -> Ints:
        """The boxes of a chart with these bands, or with narrower ones if it would have too many cells."""
        while True:
            boxes = lay_out(self.grammar.inner, bands_above(chances, threshold))
            if threshold > 0.2 or boxes[-1, FIRST] <= (cells if threshold < loosest else MAX_CELLS):
                return boxes
            threshold *= 3

    def no_bands(self, target: ParseTarget) -> Ints:
        ends = [int(not target.starts[0]), len(target.symbols) - (not target.stops[-1])]
        return lay_out(self.grammar.inner, np.tile(ends, (len(self.model) + 1, 1)))

    def _too_large(self, target: ParseTarget) -> InputError:
        return InputError(
            f"aligning {len(target.symbols) - 2:,} residues to {len(self.model):,} columns needs over 2 GB; "
            "keep the bands on, and use `cm search` to find the family in a long sequence"
        )

    def fill(self, target: ParseTarget, boxes: Ints, best: bool) -> Chart:
        return self._fill(self.grammar, target, boxes, best, _NONE, np.zeros(0))

    def _fill(
        self, grammar: ModelOdds, target: ParseTarget, boxes: Ints, best: bool, gains: Floats, skipped: Floats
    ) -> Chart:
        if boxes[-1, FIRST] > MAX_CELLS:
            raise self._too_large(target)
        cells, scales = np.zeros((boxes[-1, FIRST], SLOTS)), np.zeros(len(boxes))
        lengths = grammar.extension ** np.arange(len(target.starts))
        chart = Chart(target.symbols, boxes, cells, scales, gains, target.pairing, lengths, skipped, best)
        fill_inside(grammar, chart)
        return chart

    def parse(
        self,
        target: ParseTarget,
        *,
        banded: bool = True,
        cyk: bool = False,
        confidence: bool = True,
        threshold: float = THRESHOLD,
    ) -> Parse:
        """The alignment with the most residues expected to be right or, with `cyk`, the likeliest parse."""
        boxes = self.bands(self.chances(target)[1], threshold) if banded else self.no_bands(target)
        chart = self.fill(target, boxes, best=cyk)
        score = total_score(chart, target)
        if score == -np.inf:
            raise InputError("the model cannot generate this sequence")
        if cyk:
            places = self.places(self.grammar, chart, target)
            if not confidence:
                return Parse(score, _plain(places), None)
            chart = self.fill(target, boxes, best=False)
        posterior, ended, seen = self.posteriors(chart, target)
        del chart
        # A residue in a local end is an insert, in whichever gap.
        posterior[:, ::2] += ended[:, None]
        if not cyk:
            places = self._most_accurate(target, posterior, ended, seen)
        places = _plain(places)
        return Parse(score, places, posterior[np.arange(1, len(places) + 1), places])

    def posteriors(self, chart: Chart, target: ParseTarget) -> tuple[Floats, Floats, Floats]:
        """The results of `fill_outside`, with `ended` summed."""
        rows, size = len(target.starts), len(self.model) + 1
        out, weights = np.zeros(chart.cells.shape), end_weights(chart, target)
        out[1 : weights.size + 1, SILENT] = (weights / (weights * root_cells(chart)).sum()).ravel()
        posterior, ended, seen = np.zeros((rows, 2 * size)), np.zeros(rows), np.zeros((rows, size))
        fill_outside(self.grammar, chart, out, posterior, ended, seen)
        return posterior, np.maximum(ended.cumsum(), 0), seen

    @cached_property
    def _indifferent(self) -> ModelOdds:
        """The grammar with weights so near 1 that they only break ties."""
        return self.grammar.flattened(1e-4)

    def _most_accurate(self, target: ParseTarget, posterior: Floats, ended: Floats, seen: Floats) -> Ints:
        """The sum of posteriors is greatest where the product of their exponentials is, so CYK finds it."""
        rate = min(1, 400 / len(ended))
        gains, likely = np.ones(posterior.shape), posterior > 1e-4
        likely[[0, -2]] = False
        gains[likely] = np.exp(rate * posterior[likely])
        skipped = np.exp(rate * np.cumsum(np.r_[0, 0, ended[1:-2], 0]))
        target = ParseTarget(target.symbols, np.sign(target.starts), np.sign(target.stops))
        for threshold in (1e-3, 1e-6, 1e-12):
            chart = self._fill(self._indifferent, target, self.bands(seen, threshold), True, gains, skipped)
            if total_score(chart, target) > -np.inf:
                break
        return self.places(self._indifferent, chart, target)

    @staticmethod
    def places(grammar: ModelOdds, chart: Chart, target: ParseTarget) -> Ints:
        """Those of the residues in the best parse: -1 outside it, and less in a local end."""
        weights = end_weights(chart, target) * root_cells(chart)
        i, j = divmod(int(weights.argmax()), weights.shape[1])
        places = np.full(len(target.symbols), -1)
        trace_back(grammar, chart, chart.boxes[0, I_LOW] + i, chart.boxes[0, J_LOW] + j, places)
        return places[1:-1]


def _plain(places: Ints) -> Ints:
    return np.where(places < 0, -2 - places, places)


def root_cells(chart: Chart) -> Floats:
    """[i - lowest i, j - lowest j]: the scaled weight of the whole model between two boundaries."""
    return chart.cells[1 : chart.boxes[1, FIRST], SILENT].reshape(
        chart.boxes[0, I_HIGH] - chart.boxes[0, I_LOW] + 1, -1
    )


def end_weights(chart: Chart, target: ParseTarget) -> Floats:
    box = chart.boxes[0]
    return np.outer(target.starts[box[I_LOW] : box[I_HIGH] + 1], target.stops[box[J_LOW] : box[J_HIGH] + 1])


def total_score(chart: Chart, target: ParseTarget) -> float:
    weights = end_weights(chart, target) * root_cells(chart)
    total = weights.max() if chart.best else weights.sum()
    return float(np.log2(total) + chart.scales[0]) if total > 0 else -np.inf
