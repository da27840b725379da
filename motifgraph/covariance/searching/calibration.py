"""E-values: how often chance gives each score, in one search and in general for a model's file."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._runtime.parallel import parallel_map
from motifgraph.alphabet import SHARES
from motifgraph.covariance.covariance_model import CovarianceModel, Tail
from motifgraph.covariance.files.cm_reader import ModelInput, read_model
from motifgraph.covariance.searching.exact_scan import ExactScanner
from motifgraph.covariance.searching.importance_sampling import Draws, draw_stretches
from motifgraph.covariance.searching.pipeline import Pipeline, bias_bits, composition, scanned_spans

#: The background of a stored calibration, as {GC content: share}.
GENOMES = {0.3: 0.15, 0.4: 0.3, 0.5: 0.3, 0.6: 0.2, 0.7: 0.05}
#: Inside scores are log odds, so in theory their tail halves with each bit.
IDEAL_SLOPE = float(np.log(2))
# About one residue in 2 ** (s + this) starts a chance hit of s bits.
_USUAL_RARITY = 6.0
_NOMINAL_RESIDUES = 1_600_000
# Hits within about so many bits of a score tell how rare it is.
_SMOOTHING = 3.5
# Among hits that pass the filter, poor scores fall off no faster than this.
_BULK_SLOPE = 0.33
_TRIES, _FILTERED_DRAWS, _EXACT_DRAWS, _STORED_DRAWS = 2000, 24, 120, 300
# Cells that one glocal simulation may fill.
_GLOCAL_WORK = 1e10


class Curve(NamedTuple):
    """Chance hits per residue: `bulk` reach 0 bits and `tail` reach `knee`; then they fall by `slope`."""

    bulk: float
    knee: float
    tail: float
    slope: float

    def rate(self, score: float) -> float:
        slope = self.slope if score > self.knee else np.log(self.bulk / self.tail) / self.knee
        return float(self.tail * np.exp(min(slope * (self.knee - score), 100)))


def _rate(
    scanner: ExactScanner, draws: Draws, eligible: Ints, score: float, count: int, cyk: bool = False
) -> float:
    """Chance hits per residue that reach a score, from the smoothed density of those near it."""
    rate = 0.0
    for draw, weight in draws.thinned(eligible, score + 4 * cyk, count):
        codes = draws.sequence(draw)
        scan = scanner.scan(codes)
        scored = scanner.scan(codes, cyk=True) if cyk else scan
        start = int(scored.scores.argmax())
        counts = SHARES[codes[start : start + scored.lengths[start]]].sum(0)
        above = scored.scores[start] - bias_bits(scanner.model, counts) - score
        nearness = np.exp(-0.5 * ((above - 1 / IDEAL_SLOPE) / _SMOOTHING) ** 2) / np.sqrt(2 * np.pi)
        rate += weight / max(scan.total, 2 ** draws.scores[draw]) * 2**above * nearness
    # A model too small to reach the score gives no draws; it is then given the usual rate.
    return float(rate / _SMOOTHING / IDEAL_SLOPE) or 2 ** -(score + _USUAL_RARITY)


def chance_curve(
    pipeline: Pipeline,
    contents: dict[float, float],
    residues: int,
    threshold: float | None,
    observed: Floats,
    seed: int,
) -> Curve:
    """What a pipeline finds by chance at these GC contents, with peaks above `threshold` or no filter.

    The tail comes from sampling. A filter removes most poor hits, by a share that sampling cannot tell, so
    their number is taken from the `observed` scores between 0 bits and the tail, nearly all due to chance.
    """
    model = pipeline.model
    knee = max(np.log2(max(residues, 1) / 3) - _USUAL_RARITY, 8)
    slope = min(model.tails["LI"].slope, IDEAL_SLOPE) if model.tails else IDEAL_SLOPE
    draws = draw_stretches(pipeline.parser.grammar, contents, knee, _TRIES * (1 if threshold else 3), seed)
    scanner, eligible = ExactScanner(model, True, banded=False), np.arange(len(draws.scores))
    if threshold is None:
        tail = _rate(scanner, draws, eligible, knee, _EXACT_DRAWS)
        return Curve(tail * np.exp(slope * knee), knee, tail, slope)
    if len(draws.codes):
        gc = float(np.clip(sum(content * share for content, share in contents.items()), 0.2, 0.8))
        anchors = np.maximum(pipeline.peaks(draws.codes, gc, threshold)[0], 0)
        eligible = np.unique(np.searchsorted(draws.bounds, anchors, "right") - 1)
    tail = _rate(scanner, draws, eligible, knee, _FILTERED_DRAWS)
    poor = max(((observed >= 0) & (observed < knee)).sum(), 1) / residues
    # Where the composition is against the model, too few draws pass for their rate to be trusted alone.
    tail = max(tail, min(poor * np.exp(-_BULK_SLOPE * knee), 2 ** -(knee + _USUAL_RARITY)))
    return Curve(tail + min(max(poor, tail), tail * np.exp(slope * knee)), knee, tail, slope)


def calibrate(model: ModelInput, *, seed: int = 0, threads: int | None = None) -> CovarianceModel:
    """Add the E-value parameters that Infernal's `cmsearch` and `cmscan` need, as `cm calibrate` does.

    They describe the scores of chance hits in genomes of 30% to 70% GC. Our own `search` does not need them.
    They come from simulations, which take some seconds even for a small model.

    Parameters
    ----------
    model
        A model, or a file with one. For a file with several, calibrate each of `read_models(path)`.
    seed
        Fixes the random sequences, and so the result.
    threads
        How many cores to use. The default is all.

    Returns
    -------
    CovarianceModel
        A copy with four exponential `tails`: for local and glocal mode, by CYK and by Inside.

    Examples
    --------
    >>> model = mg.covariance.calibrate(mg.covariance.build("sarcin.sto"))
    >>> sorted(model.tails)
    ['GC', 'GI', 'LC', 'LI']
    """
    chosen = read_model(model)
    scanner = ExactScanner(chosen, True)

    def fit(mode: str) -> Tail:
        cyk = mode[1] == "C"
        return _local_tail(scanner, cyk, seed) if mode[0] == "L" else _glocal_tail(chosen, cyk, seed)

    modes = ("GC", "GI", "LC", "LI")
    return replace(chosen, tails=dict(zip(modes, parallel_map(fit, modes, threads))))


def local_tail(model: CovarianceModel, seed: int) -> Tail:
    """The stored tail of local Inside scores, or else a new one."""
    return model.tails["LI"] if model.tails else _local_tail(ExactScanner(model, True), False, seed)


def _tail(slope: float, score: float, rate: float) -> Tail:
    """The tail through one point, with Infernal's customary counts."""
    hits, fitted = _NOMINAL_RESIDUES // 5, 1200
    origin = score + np.log(rate * _NOMINAL_RESIDUES / hits) / slope
    threshold = origin + np.log(hits / fitted) / slope
    return Tail(slope, float(origin), float(threshold), _NOMINAL_RESIDUES, hits, fitted / hits)


def _local_tail(scanner: ExactScanner, cyk: bool, seed: int) -> Tail:
    levels, rates = np.array([11.0, 16.0, 21.0]), []
    for level in levels:
        draws = draw_stretches(scanner.grammar, GENOMES, level, 10 * _TRIES, seed)
        rates.append(_rate(scanner, draws, np.arange(len(draws.scores)), level, _STORED_DRAWS, cyk))
    slope = float(np.clip(-np.polyfit(levels, np.log(rates), 1)[0], 0.3, 1.0))
    return _tail(slope, levels.mean(), np.exp(np.log(rates).mean()))


def _glocal_tail(model: CovarianceModel, cyk: bool, seed: int) -> Tail:
    """Whole-model hits in random sequence are nothing like the model's own, so they are simulated."""
    random = np.random.default_rng(seed)

    def sequence(gc: float, length: float) -> np.ndarray:
        return random.choice(4, int(length), p=composition(gc)).astype(np.uint8)

    scanner, pilot = ExactScanner(model, False), sequence(0.5, 2 * len(model) + 100)
    while scanner.scan(pilot, cyk).scores.max() + scanner.boost < -30 and scanner.boost < 4 * len(model):
        scanner = ExactScanner(model, False, scanner.boost + 60)
    cells = np.diff(np.minimum(scanner.bands, model.window)).clip(0).sum() + 1
    residues = int(np.clip(_GLOCAL_WORK / cells, 60 * len(model), _NOMINAL_RESIDUES))
    scores = []
    for gc, share in GENOMES.items():
        codes = sequence(gc, share * residues)
        scan = scanner.scan(codes, cyk)
        scores += [
            span.score for span in scanned_spans(model, codes, scan, float(np.quantile(scan.scores, 0.9)))
        ]
    top = np.sort(scores)[::-1][: max(min(len(scores) // 2, 100), residues // 4000, 2)]
    slope = 1 / max(float((top[:-1] - top[-1]).mean()), 0.5)
    return _tail(slope, top[-1], len(top) / residues)
