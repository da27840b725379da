"""The dot plot: pair probabilities above the diagonal, and one structure below it."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from motifgraph._kernels.arrays import Floats, Ints
from motifgraph._runtime.files import PathLike
from motifgraph._runtime.outputs import replacing
from motifgraph.errors import InputError
from motifgraph.folding.restraints import parse_nested

if TYPE_CHECKING:
    from motifgraph.folding.ensembles import Ensemble

FORMATS = ("svg", "pdf", "png")
_MOST_LETTERS = 120
# Beyond this length one base is less than a pixel, so the squares grow to stay visible.
_MOST_CELLS = 500
_MOST_VECTOR_SQUARES = 20_000
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2


def draw_dot_plot(ensemble: "Ensemble", structure: str | None = None, cutoff: float = 1e-5) -> Figure:
    """A square's area is its pair's probability. Below the diagonal is `structure`, or else the centroid."""
    length = len(ensemble.sequence)
    partner = parse_nested(structure or ensemble.centroid, length)
    paired = np.flatnonzero(partner > np.arange(length))
    first, second, probability = ensemble.pairs.at_least(cutoff)
    side = max(1, length / _MOST_CELLS)

    figure = Figure(figsize=(8, 8), layout="constrained")
    axes = figure.subplots()
    axes.add_collection(_squares(second, first, side * np.sqrt(probability), "#1b4f8a"))
    axes.add_collection(_squares(paired, partner[paired], np.full(len(paired), side), "#c4541c"))
    axes.axline((0, 0), slope=1, color="0.7", linewidth=0.5)
    axes.set(xlim=(0.5, length + 0.5), ylim=(length + 0.5, 0.5), aspect="equal")
    axes.set_xlabel("position; probabilities above the diagonal, one structure below")
    axes.set_title(f"{ensemble.id}: {ensemble.energy:.2f} kcal/mol", parse_math=False)
    axes.grid(color="0.92", linewidth=0.5)
    axes.set_axisbelow(True)
    for axis in axes.xaxis, axes.yaxis:
        axis.set_major_locator(MaxNLocator(integer=True))
    if length <= _MOST_LETTERS:
        for edge in axes.secondary_xaxis("top"), axes.secondary_yaxis("right"):
            edge.set_ticks(range(1, length + 1), list(ensemble.sequence))
            edge.tick_params(length=0, labelsize=min(10, 520 / length))
    return figure


def write_dot_plot(
    ensemble: "Ensemble", path: PathLike, structure: str | None = None, cutoff: float = 1e-5
) -> None:
    """`draw_dot_plot` to a file, whose extension gives the format."""
    format = Path(path).suffix.lower()[1:]
    if format not in FORMATS:
        raise InputError(f"{path}: the extension names no format; choose from {', '.join(FORMATS)}")
    figure = draw_dot_plot(ensemble, structure, cutoff)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=format, dpi=200)


def _squares(columns: Ints, rows: Ints, sides: Floats, colour: str) -> PolyCollection:
    corners = np.stack([columns, rows], 1)[:, None] + 1 + sides[:, None, None] * _CORNERS
    return PolyCollection(
        list(corners), facecolors=colour, linewidths=0, rasterized=len(sides) > _MOST_VECTOR_SQUARES
    )
