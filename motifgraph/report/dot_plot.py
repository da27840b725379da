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
    """Draw pair probabilities above the diagonal, as the areas of squares, and one structure below it.

    Parameters
    ----------
    ensemble
        A result of `ensemble`.
    structure
        The dot-bracket to show below the diagonal; by default the centroid.
    cutoff
        The lowest probability that is drawn.

    Returns
    -------
    matplotlib.figure.Figure
        Its positions count from 1.

    Examples
    --------
    >>> from motifgraph.report.dot_plot import draw_dot_plot
    >>> draw_dot_plot(mg.ensemble("GGGGAAAACCCC")).axes[0].get_title()
    'sequence: -5.51 kcal/mol'
    """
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
    """Write the picture of `draw_dot_plot` to a file.

    Parameters
    ----------
    ensemble
        A result of `ensemble`.
    path
        A .svg, .pdf or .png file.
    structure
        The dot-bracket to show below the diagonal; by default the centroid.
    cutoff
        The lowest probability that is drawn.

    Examples
    --------
    >>> from pathlib import Path
    >>> from motifgraph.report.dot_plot import write_dot_plot
    >>> write_dot_plot(mg.ensemble("GGGGAAAACCCC"), "dots.pdf")
    >>> Path("dots.pdf").read_bytes()[:4]
    b'%PDF'
    """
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
