"""A layout for networks and other loose sets of nucleotides: strands stand side by side, up or down."""

import numpy as np

from motifgraph._kernels.arrays import Array, Floats
from motifgraph.report.diagrams.sketch import RUNG, Sketch

_COLUMN, _ROW = RUNG + 0.7, 1.7
_SWEEPS = 2


def column_layout(sketch: Sketch) -> list[complex]:
    """Strands are placed one by one where they cost least, and then moved again while that helps."""
    pieces = _pieces(sketch)
    joins = [(piece.stop - 1, piece.stop, 1.5) for piece in pieces if sketch.linked[piece.stop - 1]]
    joins += [
        (link.first, link.second, 4.0 if link.label == "cWW" else 1.0 if link.is_pair else 0.4)
        for link in sketch.links
    ]
    table = np.array(joins).reshape(-1, 3)
    ends, weights = table[:, :2].astype(int), table[:, 2]
    points = np.zeros(len(sketch.letters), complex)
    placed = np.zeros(len(points), bool)
    owner = np.repeat(np.arange(len(pieces)), list(map(len, pieces)))
    order: list[range] = []
    while len(order) < len(pieces):
        reach = weights * (placed[ends].any(axis=1) if order else 1)
        pull = np.bincount(owner[ends].ravel(), np.repeat(reach, 2), len(pieces))
        order.append(pieces[int(np.argmax(np.where(placed[[piece.start for piece in pieces]], -1, pull)))])
        _settle(order[-1], points, placed, ends, weights)
    for piece in order * _SWEEPS * (len(pieces) > 2):
        _settle(piece, points, placed, ends, weights)
    # The first strand comes first from the left.
    return list((-points.conj() if points[0].real > points.real.mean() else points).tolist())


def _pieces(sketch: Sketch) -> list[range]:
    """The strands, each cut where it turns back to pair with itself."""
    stops = {strand.stop for strand in sketch.strands()}
    for i, _, j, _ in sorted(
        (link for link in sketch.links if link.is_pair), key=lambda link: link.second - link.first
    ):
        if j - i > 2 and not any(i < stop <= j for stop in stops):
            stops.add((i + j + 1) // 2)
    ordered = sorted(stops)
    return list(map(range, [0, *ordered], ordered))


def _settle(piece: range, points: Array, placed: Array, ends: Array, weights: Floats) -> None:
    own = slice(piece.start, piece.stop)
    placed[own] = False
    others, run = points[placed], 1j * _ROW * np.arange(len(piece))
    placed[own] = True
    if not len(others):
        points[own] = run
        return
    columns = np.arange(others.real.min() - _COLUMN, others.real.max() + 1.1 * _COLUMN, _COLUMN)
    rows = np.arange(others.imag.min() - _ROW * (len(piece) + 1), others.imag.max() + 2.1 * _ROW, _ROW / 2)
    corners = (columns[:, None] + 1j * rows).reshape(-1, 1)
    options = np.concatenate([corners + run, corners + run[::-1]])
    options = options[np.abs(options[:, :, None] - others).min(axis=(1, 2)) > 1.4 * _ROW]
    trial = np.tile(points, (len(options), 1))
    trial[:, own] = options
    active = placed[ends].all(axis=1)
    start, stop = trial[:, ends[active, 0]], trial[:, ends[active, 1]]
    span = stop - start
    cost = (np.abs(span) + 0.7 * np.abs(span.imag) + 2 * (span.real == 0)) @ weights[active]
    # Only the cheapest few can win once lines over letters are counted.
    best = np.argsort(cost, kind="stable")[:12]
    along = (trial[best][:, None, placed] - start[best, :, None]) / span[best, :, None]
    over = (along.real > 0.05) & (along.real < 0.95) & (np.abs(along.imag * span[best, :, None]) < 0.45)
    points[own] = options[best[np.argmin(cost[best] + 2.5 * over.sum(axis=(1, 2)))]]
