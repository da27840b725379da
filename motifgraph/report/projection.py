"""Superposed structures as a flat picture, with the atoms from which a page can rebuild them in 3D."""

import base64
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from motifgraph._kernels.arrays import Bools, Floats
from motifgraph.graph.coordinates import FIRST_BASE_SLOT, SLOT
from motifgraph.graph.interaction_graph import InteractionGraph
from motifgraph.report.diagrams.svg import BASE_COLOURS, FAINT

MOST_SHOWN = 12
_MOST_NUCLEOTIDES, _MOST_IN_ONE_STACK, _TILT = 3000, 20, 0.4
_TRACE = [SLOT[name] for name in ("P", "O5'", "C5'", "C4'", "C3'", "O3'")]
#: The outline of each base, and the stem that joins it to the backbone.
_RINGS = (
    np.array([[0, 1, 2, 8, 3, 4, 7, 9, 6], [0, 1, 3, 4, 7, 6, 6, 6, 6]] * 2 + [[0] * 9]) + FIRST_BASE_SLOT
)
_STEM = [SLOT["C4'"], SLOT["O4'"], SLOT["C1'"], FIRST_BASE_SLOT]
_COLOURS = [BASE_COLOURS[base] for base in "ACGU"]
_STEPS_PER_ANGSTROM = 50


class View(NamedTuple):
    picture: Markup
    #: Per structure: a letter per atom for its base, P for phosphorus or - for other backbone;
    #: and int16 coordinates in base 64.
    models: list[tuple[str, str]]
    shown: int


def view_of(graphs: Sequence[InteractionGraph]) -> View:
    """The first few of some superposed graphs. The first is bold, and decides the direction of view."""
    graphs = graphs[: max(1, min(MOST_SHOWN, _MOST_NUCLEOTIDES // len(graphs[0])))]
    first = graphs[0].coordinates.atoms.reshape(-1, 3)
    first = first[np.isfinite(first[:, 0])].astype(float)
    middle = first.mean(axis=0)
    axes = _viewing_axes(first - middle, graphs[0])
    placed = [(graph.coordinates.atoms - middle) @ axes for graph in graphs]
    flat = np.concatenate(placed).reshape(-1, 3)[:, :2] * (10, -10)
    low, high = np.nanmin(flat, axis=0) - 15, np.nanmax(flat, axis=0) + 15
    layers = [
        f'<g stroke-width="{2.5 if rank == 0 else 1.2}" opacity="{1 if rank == 0 else 0.3}">'
        f"{_outline(graph, atoms)}</g>"
        for rank, (graph, atoms) in reversed(list(enumerate(zip(graphs, placed))))
    ]
    box = " ".join(f"{value:.0f}" for value in (*low, *(high - low)))
    picture = f'<svg viewBox="{box}" role="img" aria-label="3D projection" fill="none" fill-opacity=".3"'
    picture += f' stroke-linejoin="round">{"".join(layers)}</svg>'
    return View(Markup(picture), list(map(_pack, graphs, placed)), len(graphs))


def _viewing_axes(atoms: Floats, graph: InteractionGraph) -> Floats:
    """Right, up and towards the eye. A small motif has its stack upright, and is seen a little from above."""
    axes = np.linalg.eigh(atoms.T @ atoms)[1][:, ::-1]
    if len(graph) <= _MOST_IN_ONE_STACK:
        normals = np.nan_to_num(graph.coordinates.frames[:, :, 2])
        up = np.linalg.eigh(normals.T @ normals)[1][:, -1]
        level = atoms - np.outer(atoms @ up, up)
        right = np.linalg.eigh(level.T @ level)[1][:, -1]
        up = np.cos(_TILT) * up + np.sin(_TILT) * np.cross(up, right)
        axes = np.column_stack([right, up, up])
    return np.column_stack([axes[:, 0], axes[:, 1], np.cross(axes[:, 0], axes[:, 1])])


def _path(points: Floats, moves: Bools) -> str:
    """Through (n, 3) points, lifting the pen where `moves` is true. Absent points are passed over."""
    present = np.isfinite(points[:, 0])
    strokes = np.cumsum(moves)[present]
    pattern = "".join(np.where(np.diff(strokes, prepend=-1), "M%d %d", " %d %d").tolist())
    return pattern % tuple((points[present, :2] * (10, -10)).round().astype(int).ravel().tolist())


def _outline(graph: InteractionGraph, atoms: Floats) -> str:
    lifts = np.zeros((len(graph), len(_TRACE) + len(_STEM)), bool)
    lifts[:, 0], lifts[:, len(_TRACE)] = ~np.roll(graph.linked, 1), True
    backbone = _path(atoms[:, _TRACE].reshape(-1, 3), lifts[:, : len(_TRACE)].ravel())
    backbone += _path(atoms[:, _STEM].reshape(-1, 3), lifts[:, len(_TRACE) :].ravel())
    rings = np.take_along_axis(atoms, _RINGS[graph.bases][:, :, None], axis=1)[..., :2] * (10, -10)
    whole = np.isfinite(rings).all(axis=(1, 2))
    shapes = ["", "", "", "", ""]
    for base, corners in zip(
        graph.bases[whole].tolist(), rings[whole].round().astype(int).reshape(-1, 18).tolist()
    ):
        shapes[base] += ("M" + "%d " * 18 + "Z") % tuple(corners)
    bases = (
        f'<path d="{shape}" stroke="{colour}" fill="{colour}"/>'
        for shape, colour in zip(shapes, _COLOURS)
        if shape
    )
    return f'<path d="{backbone}" stroke="{FAINT}"/>' + "".join(bases)


def _pack(graph: InteractionGraph, atoms: Floats) -> tuple[str, str]:
    present = np.isfinite(atoms[..., 0])
    kinds = np.where(np.arange(atoms.shape[1]) < FIRST_BASE_SLOT, 5, graph.bases[:, None])
    kinds[:, SLOT["P"]] = 6
    steps = np.clip(atoms[present] * _STEPS_PER_ANGSTROM, -32000, 32000).round().astype("<i2")
    letters = np.frombuffer(b"ACGUN-P", "S1")[kinds[present]]
    return letters.tobytes().decode(), base64.b64encode(steps.tobytes()).decode()
